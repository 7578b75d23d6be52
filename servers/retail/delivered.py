"""What can be done to an order that has arrived: one exchange, or one return."""

from collections.abc import Sequence
from typing import Annotated

from workfloor.policies.service.roles import SERVE
from workfloor.servers.retail import ledger, swaps
from workfloor.servers.retail.base import server
from workfloor.servers.retail.finding import OrderId, method_named, order_named
from workfloor.servers.retail.swaps import ItemIds, NewItemIds, Settling, Swap
from workfloor.servers.tool import Context
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.retail.forms import dollars, in_order, order_form
from workfloor.shared_state.schema import Row
from workfloor.shared_state.service.quirks import Quirk, quirks_in


@server.changes(SERVE)
def exchange_delivered_order_items(
    context: Context, order_id: OrderId, item_ids: ItemIds, new_item_ids: NewItemIds, payment_method_id: Settling
) -> Row:
    """Request an exchange of items of a delivered order for variants of the same products.

    An order can have one exchange or one return, so give all the items in one call. A gift card must cover any
    difference that it is to pay. Tell the customer the details and get a yes first.
    """
    state, quirks = context.state, quirks_in(context.state.policy)
    is_loose = Quirk.LOOSE_EXCHANGE in quirks
    order = order_named(state, order_id)
    if order["status"] != t.DELIVERED:
        raise Invalid("Non-delivered order cannot be exchanged")
    lines = in_order(state, t.lines, order_id=order["id"])
    swaps.require_held(lines, item_ids, quirks, "Number of {} not found.")
    swaps.require_as_many(item_ids, new_item_ids, "The number of items to be exchanged should match.")
    asked = swaps.checked_swaps(state, lines, item_ids, new_item_ids, allow_same=is_loose)
    placed = swaps.on_own_lines(lines, asked)
    priced = asked if is_loose else placed
    method = method_named(state, order, payment_method_id)
    cents = swaps.difference_cents(priced)
    if ledger.falls_short(method, dollars(cents)):
        raise Invalid("Insufficient gift card balance to pay for the price difference")
    state.update(t.orders, order["id"], status=t.EXCHANGING, settled_by_id=method["id"])
    for line, item in placed:
        state.update(t.lines, line["id"], exchanged_for_id=item["id"])
    with state.automatically():
        spelt = ledger.spelling(_shown_difference(priced, quirks), cents)
        order = state.update(t.orders, order["id"], difference_cents=cents, difference_spelling=spelt)
    if cents > 0 and method["source"] == "gift_card" and not is_loose:
        ledger.post(state, order, ledger.PAYMENT, cents, method["id"])
    t.board.record(state, "exchange", order["customer_id"], order["id"])
    return order_form(state, order)


@server.changes(SERVE)
def return_delivered_order_items(
    context: Context,
    order_id: OrderId,
    item_ids: ItemIds,
    payment_method_id: Annotated[str, "For the refund: the method that paid, or a gift card if the policy allows."],
) -> Row:
    """Request a return of items of a delivered order. No money moves until they are back.

    An order can have one return or one exchange, so give all the items in one call. Tell the customer the details and
    get a yes first.
    """
    state = context.state
    order = order_named(state, order_id)
    if order["status"] != t.DELIVERED:
        raise Invalid("Non-delivered order cannot be returned")
    method = method_named(state, order, payment_method_id)
    if method["source"] != "gift_card" and method["id"] != order["method_id"]:
        raise Invalid("Payment method should be the original payment method")
    lines = in_order(state, t.lines, order_id=order["id"])
    swaps.require_held(lines, item_ids, quirks_in(state.policy), "Some item not found")
    order = state.update(t.orders, order["id"], status=t.RETURNING, settled_by_id=method["id"])
    for line in swaps.take_lines(lines, item_ids):
        state.update(t.lines, line["id"], returned=True)
    t.board.record(state, "return", order["customer_id"], order["id"])
    return order_form(state, order)


def _shown_difference(priced: Sequence[Swap], quirks: Quirk) -> float:
    if not priced:
        return 0  # An integer, which hashes otherwise than 0.0.
    if Quirk.UNROUNDED_AMOUNT in quirks:
        # All that is left of the noise after rounding is the sign of a zero.
        return round(swaps.noisy_difference(priced), 2)
    return dollars(swaps.difference_cents(priced))
