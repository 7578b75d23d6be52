"""Sourcing: suppliers, what they offer, and purchase orders."""

from typing import Annotated, Literal

from workfloor.policies.store.roles import BUY, BUYER
from workfloor.servers.arguments import reads
from workfloor.servers.store.base import (
    MOST_ROWS,
    AnyProduct,
    AnyVariant,
    Category,
    Limit,
    Offset,
    Quantity,
    grid,
    holds_words,
    pick,
    server,
    variants_of,
)
from workfloor.servers.store.market.model import market_of
from workfloor.servers.store.market.suppliers import days_late
from workfloor.servers.store.market.world import rival_price_today
from workfloor.servers.tool import Context
from workfloor.shared_state import clock
from workfloor.shared_state.errors import Forbidden, Invalid
from workfloor.shared_state.schema import Row, choice, integer
from workfloor.shared_state.store import listings, purchases, stock
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.purchases import UNIT_CENTS
from workfloor.shared_state.store.shop import Shop
from workfloor.shared_state.store.terms import CANCEL_WITHIN_HOURS, dollars

SkuId = Annotated[str, reads(t.skus)]
AnySupplier = Annotated[str | None, reads(t.suppliers)]

_WITH_SUPPLIER = "CROSS JOIN store_suppliers s ON s.id = k.supplier_id"
_EVERY_OFFER = f"""store_designs d CROSS JOIN store_skus k ON k.design_id = d.id {_WITH_SUPPLIER}
    LEFT JOIN store_products p ON p.design_id = d.id"""
_OUR_OFFERS = f"""store_products p CROSS JOIN store_designs d ON d.id = p.design_id
    CROSS JOIN store_skus k ON k.design_id = d.id {_WITH_SUPPLIER}"""
_ON_OFFER = "NOT k.withdrawn AND s.status = 'active'"
_OFFER = {
    "sku_id": "k.id",
    "supplier_id": "s.id",
    "unit_cents": UNIT_CENTS,
    "minimum_order": "k.minimum_order",
    "lead_days": "s.lead_days",
    "freight_cents": "s.freight_cents",
}
_ORDERS = {
    "interest": "d.interest DESC, d.id, unit_cents, k.id",
    "margin": "d.interest * (d.suggested_cents - unit_cents) DESC, k.id",
    "cost": "unit_cents, k.id",
    "lead": "s.lead_days, d.interest DESC, k.id",
}
_PROFILE = (
    *("name", "country", "status", "lead_days", "freight_cents", "on_time_percent", "defect_permille"),
    *("price_permille", "duty_percent"),
)


@server.reads(BUY)
def search_supply_catalog(
    context: Context,
    query: Annotated[str | None, "Words that the design's name must hold."] = None,
    category: Category = None,
    supplier_id: AnySupplier = None,
    product_id: AnyProduct = None,
    ours: Annotated[bool | None, "True for designs that the shop has as products, and false for the others."] = None,
    max_lead_days: Annotated[int | None, integer("", maximum=365)] = None,
    sort: Annotated[
        Literal["interest", "margin", "cost", "lead"], "margin is interest times the suggested price less the cost."
    ] = "interest",
    limit: Limit = MOST_ROWS,
    offset: Offset = 0,
) -> Row:
    """Search the SKUs that can be ordered today. unit_cents includes duty. Interest is the marketplace's rough measure
    of searches for a design over a year, whatever the season; a line that scores 100 sells about five units a month
    at a usual price. Among the shop's own designs, a row leaves out the name and the category."""
    own = bool(ours or product_id)
    design = {} if own else {"name": "d.name", "category": "d.category"}
    columns = {
        **_OFFER,
        "product_id": "p.id",
        **design,
        "suggested_cents": "d.suggested_cents",
        "interest": "d.interest",
    }
    filters = {
        _ON_OFFER: True,
        "d.category = :value": category,
        "s.id = :value": supplier_id,
        "p.id = :value": product_id,
        "(p.id IS NOT NULL) = :value": ours,
        "s.lead_days <= :value": max_lead_days,
        **holds_words("d.name", query),
    }
    return grid(context, columns, _OUR_OFFERS if own else _EVERY_OFFER, filters, _ORDERS[sort], limit, offset)


@server.reads(BUY)
def supply_product_detail(context: Context, sku_id: SkuId) -> Row:
    """Get the design behind a SKU, the lowest price at which rivals sell it, and every offer of it that can be
    ordered today."""
    shop, state = Shop(context.state), context.state
    design = state.get(t.designs, state.get(t.skus, sku_id)["design_id"])
    product = state.first(t.products, design_id=design["id"])
    columns = _OFFER | {name: f"s.{name}" for name in ("on_time_percent", "defect_permille")}
    filters = {_ON_OFFER: True, "d.id = :value": design["id"]}
    offers = grid(context, columns, _EVERY_OFFER, filters, _ORDERS["cost"], MOST_ROWS, 0)
    return {
        **pick(design, "name", "category", *listings.FACTS, "colours", "sizes", "suggested_cents", "interest"),
        "rival_cents": rival_price_today(shop, market_of(state), design["id"]),
        "product_id": product and product["id"],
        "offers": pick(offers, "columns", "items"),
    }


@server.reads(BUY)
def supplier_profile(context: Context, supplier_id: AnySupplier = None) -> Row:
    """Get one supplier's terms and record, or with no id, every supplier's. defect_permille is from its last audit,
    and can be out of date. price_permille is today's prices against its list prices."""
    columns = {"supplier_id": "s.id"} | {name: f"s.{name}" for name in _PROFILE}
    return grid(context, columns, "store_suppliers s", {"s.id = :value": supplier_id}, "s.id", MOST_ROWS, 0)


@server.adds(BUY)
def place_purchase_order(context: Context, sku_id: SkuId, quantity: Quantity, variant_id: AnyVariant = None) -> Row:
    """Buy units of a design that the shop has as a product, from any of its suppliers, paying now. With no variant,
    which is usual, they are spread over colours and sizes by shoppers' shares, filling the gaps first."""
    shop, state = Shop(context.state), context.state
    offer = available_quote(shop, sku_id)
    product = state.first(t.products, design_id=offer["design_id"])
    if product is None:
        raise Invalid(f"The shop has no product of this design. List it first, with list_supply_product on {sku_id}.")
    if quantity < offer["minimum_order"]:
        raise Invalid(f"The minimum order for {sku_id} is {offer['minimum_order']} units, not {quantity}.")
    variants = variants_of(context, product["id"], variant_id)
    total = quantity * offer["unit_cents"] + offer["freight_cents"]
    _require_within_limit(context, shop, total)
    shop.require_cash(total, "This purchase order")
    late = days_late(market_of(state), offer, shop.now)
    purchase = purchases.place(shop, offer, product["id"], stock.spread(variants, quantity), context.actor, late)
    return {
        "purchase_order_id": purchase["id"],
        **pick(purchase, "product_id", "quantity", "unit_cents", "freight_cents", "expected_at"),
        "total_cents": total,
    }


@server.changes(BUY)
def cancel_purchase_order(context: Context, purchase_order_id: Annotated[str, reads(t.purchases)]) -> Row:
    """Cancel a purchase order in its first 24 hours. What was paid comes back, less a fee."""
    shop, purchase = Shop(context.state), context.state.get(t.purchases, purchase_order_id)
    if purchase["status"] != "placed":
        raise Invalid(f"{purchase_order_id} is {purchase['status']} already.")
    if (left := clock.shift(purchase["placed_at"], hours=CANCEL_WITHIN_HOURS)) <= shop.now:
        raise Invalid(f"{purchase_order_id} left the supplier at {left}, and can no longer be cancelled.")
    return {"purchase_order_id": purchase_order_id, "repaid_cents": purchases.cancel(shop, purchase)}


@server.reads(BUY)
def list_purchase_orders(
    context: Context,
    status: Annotated[str, choice("status", (*t.PURCHASE_STATUSES, "any"))] = "placed",
    product_id: AnyProduct = None,
    limit: Limit = MOST_ROWS,
    offset: Offset = 0,
) -> Row:
    """List purchase orders, newest first. One that is still placed after its expected time is late."""
    columns = {"purchase_order_id": "o.id", "product_id": "o.product_id", "supplier_id": "k.supplier_id"}
    columns |= {name: f"o.{name}" for name in ("quantity", "unit_cents", "status", "expected_at", "closed_at")}
    filters = {"o.status = :value": None if status == "any" else status, "o.product_id = :value": product_id}
    source = "store_purchase_orders o CROSS JOIN store_skus k ON k.id = o.sku_id"
    return grid(context, columns, source, filters, "o.rowid DESC", limit, offset)


def available_quote(shop: Shop, sku_id: str) -> Row:
    """Raises Invalid if the SKU can no longer be ordered."""
    offer = purchases.quote(shop, sku_id)
    if offer["status"] == "failed" or offer["withdrawn"]:
        why = f"{offer['supplier_id']} has ceased trading" if offer["status"] == "failed" else "it has been withdrawn"
        raise Invalid(f"{sku_id} cannot be ordered: {why}. supply_product_detail gives the other offers of its design.")
    return offer


def _require_within_limit(context: Context, shop: Shop, cents: int) -> None:
    if context.view.role.name != BUYER:
        return
    committed = context.state.value(
        "SELECT coalesce(sum(quantity * unit_cents + freight_cents), 0) FROM store_purchase_orders "
        "WHERE placed_by = ? AND placed_at > ? AND status != 'cancelled'",
        context.actor,
        clock.shift(shop.now, days=-7),
    )
    if committed + cents > (limit := shop.terms.buyer_limit_cents):
        raise Forbidden(
            f"The buyer role may commit {dollars(limit)} in any seven days. {dollars(committed)} is committed, and "
            f"this purchase order is for {dollars(cents)}."
        )
