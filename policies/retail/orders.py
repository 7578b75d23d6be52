"""What may be done to an order, and where its money may go."""

import re

from workfloor.policies.retail.values import Values
from workfloor.policies.rules import Case, Chapter
from workfloor.shared_state.changes import Change
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.service.tables import ADDRESS

wishes = Chapter[Values](
    "What the caller wants",
    "A product comes in several versions, called items, each with its own options, price and stock. Callers seldom "
    "know ids, and may have several orders of one product, so look through all their orders.\n\n"
    "A caller says yes to whatever you set out, trusting that it is what they asked for. So never fill in a choice "
    "that is theirs. Ask which order and which items they mean, what they want instead, and which payment method. "
    "Before a cancellation, a return or an exchange, also ask why: the answer may call for a human agent.",
)

pending = Chapter[Values](
    "Orders that have not arrived",
    "While its status is `pending`, an order can be cancelled, sent to another address, moved to another of the "
    "customer's payment methods, or have items changed for in-stock items of the same products. A `processed` order "
    "is being packed or is on its way, and nothing can be done to it until it is delivered.\n\n"
    "Only a whole order can be cancelled: no item can be taken out of one, or added. The reason is `ordered by "
    "mistake` if the caller never meant to order it, and `no longer needed` for any other change of heart.\n\n"
    "An account's address and its orders' addresses are separate. Change only those that the caller asks for.",
)


@pending.rule(
    t.orders,
    "Changing an order's items locks it: its status becomes `pending (item modified)`, and after that it is not "
    "cancelled, and its items, address and payment are not changed. So make any other change to it first, and change "
    "all the items at once.",
)
def locked_by_item_change(case: Case[Values], change: Change) -> str | None:
    if change.was("status") == t.MODIFIED and change.changed("method_id", *ADDRESS):
        return f"The items of {change.id} had been changed."
    return None


@pending.rule(
    (t.orders, t.customers),
    "Write an address as the caller gives it: the number and street in address1, any apartment, unit or suite in "
    "address2 (which is otherwise empty), the state as two letters, a zip code of five digits, and the country as USA.",
)
def address_form(case: Case[Values], change: Change) -> str | None:
    if not change.changed(*ADDRESS):
        return None
    forms = {"state": "[A-Z]{2}", "zip": "[0-9]{5}", "country": "USA"}
    wrong = [name for name, form in forms.items() if not re.fullmatch(form, change.row[name].upper())]
    return f"The {wrong[0]} is written as {change.row[wrong[0]]!r}." if wrong else None


@pending.rule(t.orders, "No order is sent to {unserved}. An account's own address may be in any state or territory.")
def ship_where_we_serve(case: Case[Values], change: Change) -> str | None:
    if change.changed(*ADDRESS) and change.row["state"].upper() in case.policy.unserved:
        return f"{change.id} would go to {change.row['state']}."
    return None


delivered = Chapter[Values](
    "Delivered orders",
    "While its status is `delivered`, an order can have items returned, or exchanged for in-stock items of the same "
    "products. It gets one return or one exchange, never both and never a second, so cover all the items at once. If "
    "a caller wants both on one order, tell them first that this cannot be done, and let them choose.",
)


@delivered.rule(t.lines, "Final-sale products are neither returned nor exchanged. They are: {final_sale}.")
def final_sale_stays_sold(case: Case[Values], change: Change) -> str | None:
    if not (change.became("returned", True) or change.changed("exchanged_for_id")):
        return None
    product = case.state.get(t.products, case.state.get(t.items, change.row["item_id"])["product_id"])
    return f"The {product['name']} is final sale." if product["name"] in case.policy.final_sale else None


@delivered.rule(
    t.orders,
    "If the items to be returned from one order cost the customer more than {return_limit} together, return none of "
    "them: a human agent takes over.",
)
def large_returns_go_to_humans(case: Case[Values], change: Change) -> str | None:
    if not change.became("status", t.RETURNING):
        return None
    cents = sum(line["price_cents"] for line in case.state.find(t.lines, order_id=change.id, returned=True))
    return f"The return is worth ${cents / 100:,.2f}." if cents > case.policy.return_limit_cents else None


money = Chapter[Values](
    "Money",
    "An order shows what the customer paid for each item, which may not be today's price. A refund is what was paid. "
    "The difference in a change or an exchange is today's price of the new items less what was paid for the old. If "
    "the customer owes it, any of their payment methods may pay. If it is zero, name the method that pays for the "
    "order. A gift card pays only a sum that its balance covers in full. A cancellation refunds what paid.\n\n"
    "You cannot give discounts, split a payment, add a payment method or place an order.",
)


@money.rule(t.orders, "The refund for a return, or of a difference in the customer's favour, goes only {refunds_go}.")
def refund_where_allowed(case: Case[Values], change: Change) -> str | None:
    order = change.row
    if not change.changed("settled_by_id") or order["settled_by_id"] == order["method_id"]:
        return None
    method = case.state.get(t.methods, order["settled_by_id"])
    if method["source"] == "gift_card" and case.policy.refunds_to_gift_cards:
        return None
    is_refund = (
        order["status"] == t.RETURNING
        or (order["difference_cents"] or 0) < 0
        or any(entry["cents"] for entry in case.new(t.transactions, order_id=change.id, kind="refund"))
    )
    return f"{method['code']} does not pay for {change.id}." if is_refund else None
