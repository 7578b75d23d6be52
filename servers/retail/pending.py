"""What can be done to an order that has not left: cancelling it, moving its payment, changing its items."""

from collections.abc import Sequence
from typing import Annotated

from workfloor.policies.service.roles import SERVE
from workfloor.servers.retail import ledger, swaps
from workfloor.servers.retail.base import server
from workfloor.servers.retail.finding import OrderId, method_named, order_named, pending_order_named
from workfloor.servers.retail.swaps import ItemIds, NewItemIds, Settling, Swap
from workfloor.servers.tool import Context
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.retail.forms import dollars, in_order, order_form
from workfloor.shared_state.schema import Row, choice
from workfloor.shared_state.service.quirks import Quirk, quirks_in
from workfloor.shared_state.state import State


@server.changes(SERVE)
def cancel_pending_order(
    context: Context,
    order_id: OrderId,
    reason: Annotated[str, choice("reason", t.CANCEL_REASONS, "The customer's reason.")],
) -> Row:
    """Cancel a whole order whose status is exactly pending, and refund it. A gift card is credited at once.

    It cannot be undone. Tell the customer the details and get a yes first.
    """
    state = context.state
    order = order_named(state, order_id)
    if order["status"] != t.PENDING:
        raise Invalid("Non-pending order cannot be cancelled")
    if reason not in t.CANCEL_REASONS:
        raise Invalid("Invalid reason")
    entries = ledger.history(state, order)
    if Quirk.REFUNDS_REFUNDED in quirks_in(state.policy):
        refunds = [(entry["method_id"], entry["cents"]) for entry in entries]
    else:
        refunds = list(ledger.shares(entries).items())
    order = state.update(t.orders, order["id"], status=t.CANCELLED, cancel_reason=reason)
    for method_id, cents in refunds:
        ledger.post(state, order, ledger.REFUND, cents, method_id)
    t.board.record(state, "cancel", order["customer_id"], order["id"])
    return order_form(state, order)


@server.changes(SERVE)
def modify_pending_order_payment(
    context: Context,
    order_id: OrderId,
    payment_method_id: Annotated[str, "The id of another of the customer's payment methods, from their details."],
) -> Row:
    """Move a pending order's payment to another method, and refund what paid before. A gift card must cover it all.

    Tell the customer the details and get a yes first.
    """
    state = context.state
    order = pending_order_named(state, order_id)
    method = method_named(state, order, payment_method_id)
    entries = ledger.history(state, order)
    if Quirk.PAYMENT_CHANGE_NEEDS_ONE_ENTRY not in quirks_in(state.policy):
        refunds = {payer: cents for payer, cents in ledger.shares(entries).items() if payer != method["id"]}
    elif [entry["kind"] for entry in entries] == [ledger.PAYMENT]:
        refunds = {entries[0]["method_id"]: entries[0]["cents"]}
    else:
        raise Invalid("There should be exactly one payment for a pending order")
    if method["id"] == order["method_id"]:
        raise Invalid("The new payment method should be different from the current one")
    total = sum(refunds.values())
    if ledger.falls_short(method, dollars(total)):
        raise Invalid("Insufficient gift card balance to pay for the order")
    order = state.update(t.orders, order["id"], method_id=method["id"])
    ledger.post(state, order, ledger.PAYMENT, total, method["id"])
    for payer, cents in refunds.items():
        ledger.post(state, order, ledger.REFUND, cents, payer)
    t.board.record(state, "order_payment", order["customer_id"], order["id"])
    return order_form(state, order)


@server.changes(SERVE)
def modify_pending_order_items(
    context: Context, order_id: OrderId, item_ids: ItemIds, new_item_ids: NewItemIds, payment_method_id: Settling
) -> Row:
    """Change items of a pending order for other variants of the same products, and charge or refund the difference.

    It works once for an order, which can then no longer be cancelled, so give all the items in one call. Tell the
    customer the details and get a yes first.
    """
    state, quirks = context.state, quirks_in(context.state.policy)
    order = order_named(state, order_id)
    if order["status"] != t.PENDING:
        raise Invalid("Non-pending order cannot be modified")
    lines = in_order(state, t.lines, order_id=order["id"])
    swaps.require_held(lines, item_ids, quirks, "{} not found")
    swaps.require_as_many(item_ids, new_item_ids, "The number of items to be exchanged should match")
    wanted = swaps.checked_swaps(state, lines, item_ids, new_item_ids, allow_same=False)
    if Quirk.CHAINED_IDS not in quirks:
        wanted = swaps.on_own_lines(lines, wanted)
    method = method_named(state, order, payment_method_id)
    cents = swaps.difference_cents(wanted)
    amount = swaps.noisy_difference(wanted) if Quirk.UNROUNDED_AMOUNT in quirks else dollars(cents)
    if ledger.falls_short(method, amount):
        raise Invalid("Insufficient gift card balance to pay for the new item")
    order = state.update(t.orders, order["id"], status=t.MODIFIED, settled_by_id=method["id"])
    _change_lines(state, order, wanted, quirks)
    kind = ledger.PAYMENT if amount > 0 else ledger.REFUND
    ledger.post(state, order, kind, abs(cents), method["id"], ledger.spelling(abs(amount), abs(cents)))
    t.board.record(state, "order_items", order["customer_id"], order["id"])
    return order_form(state, order)


def _change_lines(state: State, order: Row, wanted: Sequence[Swap], quirks: Quirk) -> None:
    for line, item in wanted:
        if Quirk.CHAINED_IDS in quirks:
            line = swaps.first_line(in_order(state, t.lines, order_id=order["id"]), line["item_id"])
        state.update(t.lines, line["id"], item_id=item["id"])
        shown = wanted[-1].item if Quirk.STALE_VARIANT in quirks else item
        with state.automatically():
            options_of = None if shown["id"] == item["id"] else shown["id"]
            state.update(t.lines, line["id"], price_cents=shown["price_cents"], options_of_id=options_of)
