"""The money of an order: its history of payments and refunds, and the gift cards that they move."""

import json

from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.retail.forms import dollars, in_order
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

PAYMENT, REFUND = "payment", "refund"


def history(state: State, order: Row) -> list[Row]:
    return in_order(state, t.transactions, order_id=order["id"])


def shares(entries: list[Row]) -> dict[str, int]:
    """The cents that each method has net paid. Together they are what the order has cost.

    A refund to a method that had not paid that much comes off the shares of those that paid first.
    """
    net: dict[str, int] = {}
    for entry in entries:
        cents = entry["cents"] if entry["kind"] == PAYMENT else -entry["cents"]
        net[entry["method_id"]] = net.get(entry["method_id"], 0) + cents
    refunded_elsewhere = -sum(cents for cents in net.values() if cents < 0)
    owed = {}
    for method_id, cents in net.items():
        if cents > refunded_elsewhere:
            owed[method_id] = cents - refunded_elsewhere
        refunded_elsewhere = max(0, refunded_elsewhere - max(0, cents))
    return owed


def falls_short(method: Row, amount: float) -> bool:
    """Whether it is a gift card that holds less than this many dollars."""
    return method["source"] == "gift_card" and dollars(method["balance_cents"]) < amount


def spelling(amount: float, cents: int) -> str | None:
    """The JSON of an amount that its cents would not give back: one with noise, the integer 0, or -0.0."""
    text = json.dumps(amount)
    return None if text == json.dumps(dollars(cents)) else text


def post(state: State, order: Row, kind: str, cents: int, method_id: str, spelt: str | None = None) -> None:
    """Add a payment or a refund to the order's history. A gift card's balance moves at once."""
    position = max((entry["position"] + 1 for entry in history(state, order)), default=0)
    method = state.get(t.methods, method_id)
    with state.automatically():
        entry = {"kind": kind, "cents": cents, "spelling": spelt, "method_id": method_id}
        state.insert(t.transactions, order_id=order["id"], position=position, **entry)
        if method["source"] == "gift_card":
            balance = method["balance_cents"] + (cents if kind == REFUND else -cents)
            state.update(t.methods, method_id, balance_cents=balance)
