"""Customers' orders and returns."""

import json
from typing import Annotated

from workfloor.policies.store.roles import SERVE
from workfloor.servers.arguments import reads
from workfloor.servers.store.base import MOST_ROWS, AnyProduct, Limit, Offset, grid, pick, server, with_costs
from workfloor.servers.tool import Context
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row, choice, integer
from workfloor.shared_state.store import orders
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.shop import Shop
from workfloor.shared_state.store.terms import dollars

OrderId = Annotated[str, reads(t.orders)]
ReturnId = Annotated[str, reads(t.returns)]

_UNITS = """(SELECT json_group_object(product_id, units) FROM (
    SELECT product_id, sum(quantity) AS units FROM store_order_items WHERE order_id = o.id GROUP BY +product_id))"""
_RETURNS = "store_returns r CROSS JOIN store_order_items i ON i.id = r.item_id"
# An item goes by its design's name, since a few of the titles that an agent may write would fill a result.
_ITEMS = """
    SELECT i.product_id, d.name, i.variant_id, v.colour, v.size, i.quantity, i.price_cents FROM store_order_items i
    JOIN store_products p ON p.id = i.product_id JOIN store_designs d ON d.id = p.design_id
    JOIN store_variants v ON v.id = i.variant_id
"""
_ITEMS_SHOWN = 50


@server.reads(SERVE)
def list_orders(
    context: Context,
    status: Annotated[str, choice("status", (*t.ORDER_STATUSES, "any"))] = "open",
    limit: Limit = MOST_ROWS,
    offset: Offset = 0,
) -> Row:
    """List orders, with the units of each product in them. Open ones come soonest due first, others newest first."""
    columns = {name: f"o.{name}" for name in ("status", "due_at", "total_cents")}
    columns = {"order_id": "o.id", **columns, "units": _UNITS}
    filters = {"o.status = :value": None if status == "any" else status}
    order = "o.rowid" if status == "open" else "o.rowid DESC"
    page = grid(context, columns, "store_orders o", filters, order, limit, offset)
    for row in page["items"]:
        row[-1] = json.loads(row[-1])
    return page


@server.reads(SERVE)
def get_order(context: Context, order_id: OrderId) -> Row:
    """Get an order with its customer and its items."""
    state = context.state
    order, items = state.get(t.orders, order_id), state.query(f"{_ITEMS} WHERE i.order_id = ? ORDER BY i.id", order_id)
    return {
        "order_id": order_id,
        "customer": state.get(t.customers, order["customer_id"])["name"],
        **pick(order, "status", "placed_at", "due_at", "closed_at", "closed_by", "total_cents", "payout_at"),
        "can_ship": order["status"] == "open" and not orders.missing_variant(Shop(state), order_id),
        "item_count": len(items),
        "items": items[:_ITEMS_SHOWN],
    }


@server.changes(SERVE)
def fulfill_order(context: Context, order_id: OrderId) -> Row:
    """Ship an open order, and pay its postage."""
    shop, order = Shop(context.state), _open_order(context, order_id)
    if missing := orders.missing_variant(shop, order_id):
        raise Invalid(f"{order_id} cannot be shipped: too few of {missing} are on hand. Cancel it, or wait for stock.")
    shipped = orders.ship(shop, order, "shop")
    return {
        "order_id": order_id,
        **pick(shipped, "shipping_cents", "payout_cents", "payout_at"),
        **with_costs(context, pick(shipped, "cost_cents")),
    }


@server.changes(SERVE)
def cancel_order(context: Context, order_id: OrderId) -> Row:
    """Cancel an open order and release its units, for a fee. It counts as not shipped on time."""
    return {
        "order_id": order_id,
        "fee_cents": orders.cancel(Shop(context.state), _open_order(context, order_id), "shop"),
    }


@server.reads(SERVE)
def list_returns(
    context: Context,
    status: Annotated[str, choice("status", (*t.RETURN_STATUSES, "any"))] = "open",
    product_id: AnyProduct = None,
    limit: Limit = MOST_ROWS,
    offset: Offset = 0,
) -> Row:
    """List returns. Open ones come soonest due first, and others newest first. One that was refunded in part is
    disputed, and one that the platform closed is enforced."""
    columns = {name: f"r.{name}" for name in ("status", "reason", "due_at", "amount_cents")}
    columns = {"return_id": "r.id", "product_id": "i.product_id", "quantity": "i.quantity", **columns}
    filters = {"r.status = :value": None if status == "any" else status, "i.product_id = :value": product_id}
    order = "r.due_at, r.id" if status == "open" else "r.rowid DESC"
    return grid(context, columns, _RETURNS, filters, order, limit, offset)


@server.reads(SERVE)
def get_return(context: Context, return_id: ReturnId) -> Row:
    """Get a return with its order and its item."""
    state = context.state
    returned = state.get(t.returns, return_id)
    return {
        "return_id": return_id,
        "order_id": state.get(t.items, returned["item_id"])["order_id"],
        **pick(returned, "status", "reason", "opened_at", "due_at", "closed_at", "amount_cents", "refunded_cents"),
        "item": state.query(f"{_ITEMS} WHERE i.id = ?", returned["item_id"])[0],
    }


@server.changes(SERVE)
def refund_return(
    context: Context,
    return_id: ReturnId,
    amount_cents: Annotated[int | None, integer("", "Left out, the whole amount.", minimum=1, maximum=10**8)] = None,
) -> Row:
    """Refund an open return. There is no second refund: if this one is short, the customer disputes it, and the
    platform later takes the rest and a fine."""
    returned = context.state.get(t.returns, return_id)
    if returned["status"] != "open":
        raise Invalid(f"{return_id} is {returned['status']} already. A return is refunded once.")
    cents = amount_cents or returned["amount_cents"]
    if cents > returned["amount_cents"]:
        raise Invalid(f"{return_id} is for {dollars(returned['amount_cents'])}, so no more than that can be refunded.")
    status = orders.refund(Shop(context.state), returned, cents)
    return {"return_id": return_id, "status": status, "refunded_cents": cents}


def _open_order(context: Context, order_id: str) -> Row:
    order = context.state.get(t.orders, order_id)
    if order["status"] != "open":
        raise Invalid(f"{order_id} was {order['status']} by the {order['closed_by']} at {order['closed_at']}.")
    return order
