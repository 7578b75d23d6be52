"""Stock: what there is, and getting rid of it."""

from typing import Annotated, Literal

from workfloor.policies.store.roles import BROWSE, TRADE
from workfloor.servers.store.base import (
    AVAILABLE,
    MOST_ROWS,
    PRODUCTS_WITH_SALES,
    SOLD,
    AnyVariant,
    Category,
    Limit,
    ListingStatus,
    Offset,
    ProductId,
    Quantity,
    grid,
    server,
    variants_of,
    with_costs,
)
from workfloor.servers.tool import Context
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row
from workfloor.shared_state.store import stock
from workfloor.shared_state.store.purchases import UNIT_CENTS
from workfloor.shared_state.store.shop import Shop

_SOURCE = f"""{PRODUCTS_WITH_SALES}
    CROSS JOIN store_skus k ON k.id = p.sku_id CROSS JOIN store_suppliers s ON s.id = k.supplier_id"""
_ORDERS = {
    "sales": f"{SOLD} DESC, p.id",
    "cover": f"({AVAILABLE} + p.incoming + 0.5) / ({SOLD} + 0.01), p.id",
    "id": "p.id",
}


@server.reads(BROWSE)
def list_inventory(
    context: Context,
    status: ListingStatus | None = None,
    category: Category = None,
    sort: Annotated[Literal["sales", "cover", "id"], "cover puts first what will run out soonest."] = "sales",
    limit: Limit = MOST_ROWS,
    offset: Offset = 0,
) -> Row:
    """List each product's stock and recent sales. Units that are available are on hand and not reserved for an order.
    A role that buys also gets the SKU that it was last bought as, with today's terms; unit_cents is null if that SKU
    can no longer be ordered. list_products has the titles, and get_product the stock of each variant."""
    costs = {
        "stock_cents": "p.stock_cents",
        "sku_id": "k.id",
        "supplier_id": "s.id",
        "unit_cents": f"iif(k.withdrawn OR s.status = 'failed', NULL, {UNIT_CENTS})",
        "minimum_order": "k.minimum_order",
        "lead_days": "s.lead_days",
    }
    columns = {
        "product_id": "p.id",
        "available": AVAILABLE,
        "reserved": "p.reserved",
        "incoming": "p.incoming",
        "sold_30_days": SOLD,
        "price_cents": "p.price_cents",
        **with_costs(context, costs),
    }
    filters = {"p.status = :value": status, "d.category = :value": category}
    return grid(context, columns, _SOURCE, filters, _ORDERS[sort], limit, offset)


@server.changes(TRADE)
def dispose_stock(context: Context, product_id: ProductId, quantity: Quantity, variant_id: AnyVariant = None) -> Row:
    """Sell available units of a product to a liquidator, for cash now and less than their salvage value. With no
    variant, the most overstocked go first."""
    units = stock.surplus(variants_of(context, product_id, variant_id), quantity)
    if (found := sum(units.values())) < quantity:
        raise Invalid(f"{variant_id or product_id} has {found} units available, which is fewer than {quantity}.")
    cost, proceeds = stock.dispose(Shop(context.state), product_id, units)
    return {"product_id": product_id, "quantity": quantity, "cost_cents": cost, "proceeds_cents": proceeds}
