"""A purchase order, from payment to delivery."""

from collections.abc import Mapping

from workfloor.shared_state import clock
from workfloor.shared_state.schema import Row
from workfloor.shared_state.store import stock
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.shop import Shop
from workfloor.shared_state.store.terms import LOST_PURCHASE_PERCENT, percent_up

UNIT_CENTS = "((k.list_cents * s.price_permille * (100 + s.duty_percent) + 99999) / 100000)"
"""What a unit of the SKU `k` costs today from its supplier `s`, with duty, rounded up."""


def quote(shop: Shop, sku_id: str) -> Row:
    """A SKU, with its supplier's terms today."""
    return shop.state.query(
        f"SELECT k.*, {UNIT_CENTS} AS unit_cents, s.status, s.lead_days, s.freight_cents, s.on_time_percent "
        "FROM store_skus k JOIN store_suppliers s ON s.id = k.supplier_id WHERE k.id = ?",
        sku_id,
    )[0]


def place(shop: Shop, offer: Row, product_id: str, units: Mapping[str, int], by: str, days_late: int) -> Row:
    """Buy units at a quote, paying at once."""
    quantity, expected = sum(units.values()), clock.shift(shop.now, days=offer["lead_days"])
    purchase = shop.state.insert(
        t.purchases,
        sku_id=offer["id"],
        product_id=product_id,
        quantity=quantity,
        unit_cents=offer["unit_cents"],
        freight_cents=offer["freight_cents"],
        placed_by=by,
        placed_at=shop.now,
        expected_at=expected,
        hidden_arrives_at=clock.shift(expected, days=days_late),
    )
    for variant_id, count in units.items():
        shop.state.insert(t.purchase_lines, purchase_id=purchase["id"], variant_id=variant_id, quantity=count)
    stock.move(shop, product_id, units, incoming=1)
    shop.execute("UPDATE store_products SET sku_id = ? WHERE id = ?", (offer["id"], product_id))
    shop.post("in_transit", "cash", _paid(purchase), "Goods ordered", purchase["id"])
    shop.post("freight", "cash", offer["freight_cents"], "Freight", purchase["id"])
    return purchase


def receive(shop: Shop, purchase: Row, defect_permille: int) -> None:
    shop.execute(
        "UPDATE store_products SET hidden_defect_permille = "
        "(hidden_defect_permille * on_hand + ?2 * ?3) / (on_hand + ?3) WHERE id = ?1",
        (purchase["product_id"], defect_permille, purchase["quantity"]),
    )
    units = _close(shop, purchase, "received")
    stock.move(shop, purchase["product_id"], units, on_hand=1, incoming=-1, cents=_paid(purchase))
    shop.post("stock", "in_transit", _paid(purchase), "Goods received", purchase["id"])


def cancel(shop: Shop, purchase: Row) -> int:
    """Returns what comes back: a share of the price that was paid, whatever the price is now, and the freight."""
    fee = percent_up(_paid(purchase), shop.terms.purchase_cancel_percent)
    _undo(shop, purchase, "cancelled", "penalties", fee)
    shop.post("cash", "freight", purchase["freight_cents"], "Freight refunded", purchase["id"])
    shop.execute(
        "UPDATE store_products SET sku_id = coalesce((SELECT sku_id FROM store_purchase_orders "
        "WHERE product_id = ?1 AND status != 'cancelled' ORDER BY rowid DESC LIMIT 1), sku_id) WHERE id = ?1",
        (purchase["product_id"],),
    )
    return int(_paid(purchase) - fee + purchase["freight_cents"])


def lose(shop: Shop, purchase: Row) -> None:
    """The supplier has failed."""
    _undo(shop, purchase, "lost", "write_downs", percent_up(_paid(purchase), 100 - LOST_PURCHASE_PERCENT))


def _undo(shop: Shop, purchase: Row, status: str, expense: str, forfeit: int) -> None:
    stock.move(shop, purchase["product_id"], _close(shop, purchase, status), incoming=-1)
    shop.post(expense, "in_transit", forfeit, f"Forfeit on a {status} purchase order", purchase["id"])
    shop.post("cash", "in_transit", _paid(purchase) - forfeit, f"Repaid on a {status} purchase order", purchase["id"])


def _close(shop: Shop, purchase: Row, status: str) -> dict[str, int]:
    shop.state.update(t.purchases, purchase["id"], status=status, closed_at=shop.now)
    lines = shop.state.find(t.purchase_lines, purchase_id=purchase["id"])
    return {line["variant_id"]: line["quantity"] for line in lines}


def _paid(purchase: Row) -> int:
    return int(purchase["quantity"] * purchase["unit_cents"])
