"""Winding the shop up: what it is worth once every obligation is met and its goods are sold for salvage."""

from workfloor.shared_state.store import orders
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.shop import GOODS, Shop
from workfloor.shared_state.store.terms import percent_up

_TO_COME_BACK = """
    SELECT coalesce(sum(quantity * price_cents), 0),
        coalesce(sum(cost_cents) FILTER (WHERE hidden_return_reason != 'defective'), 0)
    FROM store_order_items WHERE hidden_return_at > ''
"""


def settled_value(shop: Shop) -> int:
    """The net assets after a settlement now, which is undone."""
    with shop.state.savepoint(keep=False):
        settle(shop)
        return shop.net_assets


def settle(shop: Shop) -> None:
    state = shop.state
    for order in state.find(t.orders, status="open"):
        orders.enforce(shop, order)
    for returned in state.find(t.returns, status=("open", "disputed")):
        orders.enforce_return(shop, returned)
    # What has been sold comes back whether or not the shop is still there. Nobody could have refunded it in time.
    refunds, restocked = shop.execute(_TO_COME_BACK).fetchone()
    shop.post("refunds", "cash", refunds, "Items still to come back")
    shop.post("stock", "cost_of_goods", restocked, "Items still to come back")
    for account in GOODS:
        loss = percent_up(shop.balance(account), 100 - shop.terms.salvage_percent)
        shop.post("write_downs", account, loss, "Written down to salvage value")
