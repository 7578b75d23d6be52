"""Each routine asks what it needs to know, checks it against the handbook, gets a yes and makes the change."""

import re
from collections.abc import Iterator, Sequence

from workfloor.scenarios.matchers import Amount
from workfloor.scenarios.retail import phrases
from workfloor.scenarios.retail.routines.clerk import (
    Cannot,
    Clerk,
    NeedsHuman,
    cents,
    is_called,
    net_paid,
    only,
    parse_address,
    payer,
)
from workfloor.scenarios.service import phone
from workfloor.scenarios.service.phone import Heard
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.schema import Row


def cancel(clerk: Clerk) -> None:
    for order, told, _ in clerk.hear("Which order is it, and why are you cancelling?", "reason"):
        key, reason = _open_to_us(clerk, order, told, t.PENDING), phrases.CANCEL_REASONS[told["why"]]
        if "alone" in told and not all(is_called(line, told["alone"]) for line in order["items"]):
            raise Cannot("unsupported", f"{key} holds other things too, and only a whole order can be cancelled.")
        total = sum(net_paid(order).values())
        proposal = f"I will cancel {key} as {reason}, and refund {Amount(total)}."
        clerk.do(proposal, "cancel_pending_order", order_id=key, reason=reason)


def send_back(clerk: Clerk) -> int:
    """Returns the cents to be refunded."""
    refunded = 0
    question = "Which order and items are these, why are they going back, and where should the refund go?"
    for order, told, said in clerk.hear(question, "items", "reason", "payment"):
        key = _open_to_us(clerk, order, told, t.DELIVERED)
        lines = _returnable(clerk, _going_back(order, said))
        total = sum(cents(line["price"]) for line in lines)
        if total > clerk.policy.return_limit_cents:
            raise NeedsHuman(f"The caller wants to return {Amount(total)} of goods from {key}.")
        method = _settler(clerk, order, told["method"], -total)
        proposal = f"I will return the {_names(lines)} from {key}, and refund {Amount(total)} to {method}."
        items = [line["item_id"] for line in lines]
        clerk.do(proposal, "return_delivered_order_items", order_id=key, item_ids=items, payment_method_id=method)
        refunded += total
    return refunded


def swap(clerk: Clerk) -> int:
    """Change or exchange items, as the order's status allows. Returns the difference in cents."""
    question = "Which order is it, what would you like instead and why, and how should any difference be settled?"
    ((order, told, said),) = clerk.hear(question, "items", "reason", "payment")
    key = _open_to_us(clerk, order, told, t.PENDING, t.DELIVERED)
    if _going_back(order, said):
        raise Cannot("against_policy", f"{key} can have a return or an exchange, but not both.")
    swaps = list(_wanted(clerk, order, said))
    if sold_out := [line for line, item in swaps if not item["available"]]:
        refusal = Cannot("unavailable", f"The {_names(sold_out)} that you would like is out of stock.")
        if len(sold_out) == len(swaps):
            raise refusal
        phone.refuse(clerk.agent, refusal.reason, refusal.explanation)
        swaps = [(line, item) for line, item in swaps if item["available"]]
    difference = sum(cents(item["price"]) - cents(line["price"]) for line, item in swaps)
    method = _settler(clerk, order, told["method"], difference)
    is_pending = order["status"] == t.PENDING
    pairs = " and ".join(f"the {_names([line])} for {', '.join(item['options'].values())}" for line, item in swaps)
    money = f"{'charge' if difference > 0 else 'refund'} {Amount(abs(difference))} to {method}"
    clerk.do(
        f"In {key} I will {'change' if is_pending else 'exchange'} {pairs}, and {money}.",
        "modify_pending_order_items" if is_pending else "exchange_delivered_order_items",
        order_id=key,
        item_ids=[line["item_id"] for line, _ in swaps],
        new_item_ids=[item["item_id"] for _, item in swaps],
        payment_method_id=method,
    )
    return difference


def redirect(clerk: Clerk) -> None:
    ((order, told, _),) = clerk.hear("Which order is it, and where should it go?", "address")
    ship_to(clerk, order, address_meant(clerk, told, order["address"]))


def repay(clerk: Clerk) -> None:
    ((order, told, _),) = clerk.hear("Which order is it, and what should pay for it?", "payment")
    key, total = _open_to_us(clerk, order, told, t.PENDING), sum(net_paid(order).values())
    method = _settler(clerk, order, told["method"], total)
    proposal = f"I will move the payment of {Amount(total)} for {key} to {method}."
    clerk.do(proposal, "modify_pending_order_payment", order_id=key, payment_method_id=method)


def track(clerk: Clerk) -> None:
    ((order, _, _),) = clerk.hear("Which order is it?")
    if not order["fulfillments"]:
        raise Cannot("unavailable", f"{order['order_id']} has no tracking number yet.")
    clerk.answer(only(order["fulfillments"], "the parcel")["tracking_id"][0])


def address_meant(clerk: Clerk, told: Heard, present: Row) -> Row:
    if "unit" in told:
        return present | {"address2": told["unit"]}
    if "same_as" in told:
        return dict(clerk.order({"product": told["same_as"]})["address"])
    return clerk.customer["address"] if told["address"] in phrases.ACCOUNT_ADDRESS else parse_address(told["address"])


def ship_to(clerk: Clerk, order: Row, address: Row) -> None:
    key = _open_to_us(clerk, order, {}, t.PENDING)
    if address["state"] in clerk.policy.unserved:
        raise Cannot("against_policy", f"We do not ship to {clerk.policy.unserved[address['state']]}.")
    proposal = f"I will ship {key} to {', '.join(filter(None, address.values()))}."
    clerk.do(proposal, "modify_pending_order_address", order_id=key, **address)


def _open_to_us(clerk: Clerk, order: Row, told: Heard, *statuses: str) -> str:
    """The order's id, unless it is a matter for a human agent or has none of these statuses."""
    key: str = order["order_id"]
    faults = phrases.FAULTY if clerk.policy.faults_go_to_humans else ()
    if told.get("why") in (*phrases.NEVER_ARRIVED, *phrases.NOT_PLACED, *phrases.HURT_SOMEONE, *faults):
        raise NeedsHuman(f'Of {key} the caller says: "{told["why"]}".')
    if order["status"] not in statuses:
        raise Cannot("against_policy", f"I cannot do that to {key}, whose status is {order['status']}.")
    return key


def _going_back(order: Row, said: Sequence[Heard]) -> list[Row]:
    lines: list[Row] = order["items"]
    for told in said:
        if "whole" in told and any(is_called(line, told["whole"]) for line in lines):
            return [line for line in lines if not is_called(line, told.get("keeping", ""))]
    things = [thing for told in said if "returning" in told for thing in re.split(", | and ", told["returning"])]
    first_of_each = (
        next((line for line in lines if is_called(line, thing.removeprefix("the "))), None) for thing in things
    )
    return [line for line in first_of_each if line]


def _returnable(clerk: Clerk, lines: Sequence[Row]) -> list[Row]:
    kept = [line for line in lines if line["name"] in clerk.policy.final_sale]
    if kept:
        phone.refuse(clerk.agent, "against_policy", f"The {_names(kept)} is final sale, and cannot be returned.")
    return [line for line in lines if line not in kept]


def _wanted(clerk: Clerk, order: Row, said: Sequence[Heard]) -> Iterator[tuple[Row, Row]]:
    left = list(order["items"])
    for told in said:
        if "thing" not in told:
            continue
        line = left.pop(next(place for place, each in enumerate(left) if is_called(each, told["thing"])))
        variants = clerk.variants(line["product_id"])
        if "extreme" in told:
            fitting = [each for each in variants if told.get("still") in (None, *each["options"].values())]
            pick = min if told["extreme"] == phrases.CHEAPEST else max
            yield line, pick((each for each in fitting if each["available"]), key=lambda each: each["price"])
        else:
            new = set(told["wish"].split(", "))
            unlike = {each["item_id"]: {*each["options"].values()} - {*line["options"].values()} for each in variants}
            yield line, only((each for each in variants if unlike[each["item_id"]] == new), told)


def _settler(clerk: Clerk, order: Row, name: str, owed: int) -> str:
    """The id of the method that the caller named, if it may pay these cents, or be repaid them if below zero."""
    method = clerk.method(name, order)
    is_gift_card = method["source"] == "gift_card"
    if is_gift_card and cents(method["balance"]) < owed:
        raise Cannot("unavailable", f"Your gift card does not cover {Amount(owed)}.")
    if owed < 0 and method["id"] != payer(order) and not (is_gift_card and clerk.policy.refunds_to_gift_cards):
        raise Cannot("against_policy", f"A refund for {order['order_id']} cannot go to that payment method.")
    return str(method["id"])


def _names(lines: Sequence[Row]) -> str:
    return " and the ".join(line["name"].lower() for line in lines)
