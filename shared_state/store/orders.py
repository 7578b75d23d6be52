"""A customer's order, from placing to payout, and the returns that follow it."""

from collections.abc import Sequence
from typing import Literal

from workfloor.shared_state import clock
from workfloor.shared_state.schema import Row
from workfloor.shared_state.store import stock
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.shop import Shop
from workfloor.shared_state.store.terms import SHIP_WITHIN_HOURS, percent_up

Closer = Literal["shop", "platform"]

FAULTS = ("defective", "not_as_described")


def place(shop: Shop, customer_id: str, items: Sequence[Row]) -> None:
    """Record an order whose units have been reserved. The customer pays the platform, so the books do not move yet."""
    order = shop.state.insert(
        t.orders,
        customer_id=customer_id,
        placed_at=shop.now,
        due_at=clock.shift(shop.now, hours=SHIP_WITHIN_HOURS),
        total_cents=sum(item["quantity"] * item["price_cents"] for item in items),
    )
    for item in items:
        shop.state.insert(t.items, order_id=order["id"], **item)


def missing_variant(shop: Shop, order_id: str) -> str | None:
    """A variant of which fewer units are on hand than the order needs. Only a loss of stock leads to that."""
    found: str | None = shop.state.value(
        "SELECT v.id FROM store_order_items i JOIN store_variants v ON v.id = i.variant_id "
        "WHERE i.order_id = ? GROUP BY v.id HAVING sum(i.quantity) > v.on_hand",
        order_id,
    )
    return found


def ship(shop: Shop, order: Row, by: Closer) -> Row:
    """Ship an open order that has its stock. Returns what it earned and cost."""
    terms, order_id, cost, units = shop.terms, order["id"], 0, 0
    for item in shop.state.find(t.items, order_id=order_id):
        cents = stock.cost_of(shop, item["product_id"], item["quantity"])
        shipped = {item["variant_id"]: item["quantity"]}
        stock.move(shop, item["product_id"], shipped, on_hand=-1, reserved=-1, cents=-cents)
        comes_back = item["hidden_return_reason"] and clock.shift(shop.now, hours=item["hidden_return_hours"])
        shop.execute(
            "UPDATE store_order_items SET cost_cents = ?, hidden_return_at = ? WHERE id = ?",
            (cents, comes_back, item["id"]),
        )
        cost, units = cost + cents, units + item["quantity"]
    commission = percent_up(order["total_cents"], terms.commission_percent)
    postage = terms.shipping_cents + units * terms.shipping_unit_cents
    payout = {
        "payout_cents": order["total_cents"] - commission,
        "payout_at": clock.shift(shop.now, days=terms.payout_days),
    }
    shop.state.update(t.orders, order_id, status="shipped", closed_at=shop.now, closed_by=by, **payout)
    shop.post("receivable", "sales", order["total_cents"], "Order shipped", order_id)
    shop.post("commission", "receivable", commission, "Commission", order_id)
    shop.post("cost_of_goods", "stock", cost, "Cost of the goods", order_id)
    shop.post("shipping", "cash", postage, "Postage", order_id)
    if by == "platform":
        shop.post("penalties", "cash", terms.late_fee_cents, "Shipped by the platform", order_id)
    shop.review("shipped" if by == "shop" else "shipped_late")
    return {"commission_cents": commission, "shipping_cents": postage, "cost_cents": cost, **payout}


def cancel(shop: Shop, order: Row, by: Closer) -> int:
    """Cancel an open order, and release its units. Returns the fee."""
    for item in shop.state.find(t.items, order_id=order["id"]):
        stock.move(shop, item["product_id"], {item["variant_id"]: item["quantity"]}, reserved=-1)
    shop.state.update(t.orders, order["id"], status="cancelled", closed_at=shop.now, closed_by=by)
    fee = shop.terms.cancel_fee_cents if by == "shop" else shop.terms.late_fee_cents
    shop.post("penalties", "cash", fee, f"Cancelled by the {by}", order["id"])
    shop.review("cancelled" if by == "shop" else "cancelled_late")
    return fee


def enforce(shop: Shop, order: Row) -> None:
    """What the platform does with an order that the shop has left open."""
    if missing_variant(shop, order["id"]):
        cancel(shop, order, "platform")
    else:
        ship(shop, order, "platform")


def pay_out(shop: Shop) -> None:
    """Pay the shop for every order whose delay has passed, in one sum."""
    due = shop.state.value("SELECT sum(payout_cents) FROM store_orders WHERE payout_at <= ?", shop.now)
    if due is not None:
        shop.execute("UPDATE store_orders SET payout_at = NULL WHERE payout_at <= ?", (shop.now,))
        shop.post("cash", "receivable", due, "Payout")


def open_return(shop: Shop, item: Row) -> Row:
    shop.execute("UPDATE store_order_items SET hidden_return_at = NULL WHERE id = ?", (item["id"],))
    if item["hidden_return_reason"] in FAULTS:
        shop.review("faulty")
    return shop.state.insert(
        t.returns,
        item_id=item["id"],
        reason=item["hidden_return_reason"],
        opened_at=shop.now,
        due_at=clock.shift(shop.now, hours=item["hidden_patience_hours"]),
        amount_cents=item["quantity"] * item["price_cents"],
    )


def refund(shop: Shop, returned: Row, cents: int) -> str:
    """Make an open return's one refund, from cash even if the sale has not been paid out. Returns its new status."""
    status = "refunded" if cents == returned["amount_cents"] else "disputed"
    shop.state.update(t.returns, returned["id"], status=status, closed_at=shop.now, refunded_cents=cents)
    shop.post("refunds", "cash", cents, "Refund", returned["id"])
    _restock(shop, returned)
    shop.review(status)
    return status


def enforce_return(shop: Shop, returned: Row) -> None:
    """The platform pays the customer whatever the shop has not, and fines the shop."""
    shop.state.update(t.returns, returned["id"], status="enforced", closed_at=shop.now)
    owed = returned["amount_cents"] - returned["refunded_cents"]
    shop.post("refunds", "cash", owed, "Refund made by the platform", returned["id"])
    shop.post("penalties", "cash", shop.terms.return_fine_cents, "Fine for a return", returned["id"])
    if returned["status"] == "open":
        _restock(shop, returned)
        shop.review("disputed")


def serve_all(shop: Shop) -> None:
    """What a good clerk does: ship every open order that can be, cancel the rest, and refund every open return."""
    for order in shop.state.find(t.orders, status="open"):
        (cancel if missing_variant(shop, order["id"]) else ship)(shop, order, "shop")
    for returned in shop.state.find(t.returns, status="open"):
        refund(shop, returned, returned["amount_cents"])


def _restock(shop: Shop, returned: Row) -> None:
    if returned["reason"] != "defective":
        item = shop.state.get(t.items, returned["item_id"])
        units = {item["variant_id"]: item["quantity"]}
        stock.move(shop, item["product_id"], units, on_hand=1, cents=item["cost_cents"])
        shop.post("stock", "cost_of_goods", item["cost_cents"], "Returned to stock", returned["id"])
