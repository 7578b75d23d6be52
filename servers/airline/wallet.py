"""Paying for a reservation, and paying it back."""

from collections import Counter
from collections.abc import Sequence

from workfloor.servers.airline.forms import Payment
from workfloor.servers.airline.rows import has, named, position_after
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.airline.records import dollars, in_order
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row
from workfloor.shared_state.service.quirks import Quirk
from workfloor.shared_state.service.shape import MOST
from workfloor.shared_state.state import State

MOST_PAYMENTS = 4_096
"""Where a reservation can be cancelled again, each time doubles its history."""

Entry = tuple[Row, int]
"""A payment method, and the cents that it pays."""


def storable(number: int) -> int:
    if abs(number) > MOST * 100:
        raise Invalid("A number in the call is too large.")
    return number


def checked_payments(state: State, customer_id: str, payments: Sequence[Payment], total: int) -> list[Entry]:
    """Raises Invalid unless the customer's methods can make these payments, and they come to the total in cents."""
    entries: list[Entry] = []
    for payment in payments:
        code, cents = payment["payment_id"], payment["amount"] * 100
        method = _method(state, customer_id, code)
        if method is None:
            raise Invalid(f"Payment method {code} not found")
        if cents <= 0 and not has(state, Quirk.LITTLE_VALIDATION):
            raise Invalid(f"The amount for {code} must be above zero. Leave out a method that pays nothing.")
        if method in (earlier for earlier, _ in entries) and not has(state, Quirk.REPEATED_METHOD):
            raise Invalid(f"Payment method {code} is listed twice. List it once, with all that it pays.")
        if method["source"] != "credit_card" and method["balance_cents"] < cents:
            raise Invalid(f"Not enough balance in payment method {code}")
        entries.append((method, cents))
    if (paid := sum(cents for _, cents in entries)) != total:
        total_price, paid_price = dollars(storable(total)), dollars(storable(paid))
        raise Invalid(f"Payment amount does not add up, total price is {total_price}, but paid {paid_price}")
    return entries if has(state, Quirk.ORDER_MATTERS) else sorted(entries, key=_canonical)


def pay(state: State, reservation_id: str, entries: Sequence[Entry]) -> None:
    """Make the payments of a booking."""
    certificates = [method["code"] for method, _ in entries if method["source"] == "certificate"]
    if len(set(certificates)) < len(certificates):
        raise Invalid("A certificate is listed twice, and can be used only once.")
    _append(state, reservation_id, [(method["id"], cents) for method, cents in entries])
    for method, cents in entries:
        is_used_whole = method["source"] == "certificate" and has(state, Quirk.REFUNDS_NOT_CREDITED)
        _debit(state, method["id"], method["balance_cents"] if is_used_whole else cents)


def settle(state: State, reservation: Row, code: object, cents: float) -> None:
    """Charge the price of an update to a card, or below zero repay it."""
    method = _method(state, reservation["customer_id"], code)
    if method is None:
        raise Invalid("Payment method not found")
    if method["source"] == "certificate":
        raise Invalid("Certificate cannot be used to update reservation")
    if method["source"] == "gift_card" and method["balance_cents"] < cents:
        raise Invalid("Gift card balance is not enough")
    if isinstance(cents, float) and cents % 100:
        raise Invalid("The charge is not a whole number of dollars.")
    if cents:
        _append(state, reservation["id"], [(method["id"], int(cents))])
        _debit(state, method["id"], int(cents))


def refund(state: State, reservation_id: str) -> None:
    """Pay back a reservation that is being cancelled."""
    history = in_order(state, t.payments, reservation_id=reservation_id)
    with state.automatically():
        if has(state, Quirk.REFUNDS_NOT_CREDITED):
            _append(state, reservation_id, [(payment["method_id"], -payment["cents"]) for payment in history])
            return
        refunds = [(method["id"], -cents) for method, cents in _net_paid(state, history) if cents]
        _append(state, reservation_id, refunds)
        for method_id, cents in refunds:
            _debit(state, method_id, cents)


def _net_paid(state: State, history: Sequence[Row]) -> list[Entry]:
    """What each method is owed, which is below zero for one that an update repaid more than it had paid.

    A gift card gives back no more than it still holds, and the rest comes off what the others are owed.
    """
    net: Counter[str] = Counter()
    for payment in history:
        net[payment["method_id"]] += payment["cents"]
    entries = sorted(((state.get(t.methods, key), cents) for key, cents in net.items()), key=_canonical)
    possible = [
        (method, cents if method["source"] == "credit_card" else max(cents, -max(method["balance_cents"], 0)))
        for method, cents in entries
    ]
    excess = sum(cents for _, cents in possible) - net.total()
    owed = []
    for method, cents in possible:
        withheld = min(excess, max(cents, 0))
        excess -= withheld
        owed.append((method, cents - withheld))
    return owed


def _canonical(entry: Entry) -> tuple[str, int]:
    return entry[0]["code"], entry[1]


def _method(state: State, customer_id: str, code: object) -> Row | None:
    method = named(state, t.methods, customer_id=customer_id, code=code)
    return None if method is None or method["spent"] else method


def _append(state: State, reservation_id: str, payments: Sequence[tuple[str, int]]) -> None:
    history = in_order(state, t.payments, reservation_id=reservation_id)
    if len(history) + len(payments) > MOST_PAYMENTS:
        raise Invalid(f"A reservation can have no more than {MOST_PAYMENTS} payments.")
    position = position_after(history)
    for method_id, cents in payments:
        state.insert(
            t.payments, reservation_id=reservation_id, method_id=method_id, cents=storable(cents), position=position
        )


def _debit(state: State, method_id: str, cents: int) -> None:
    method = state.get(t.methods, method_id)
    if method["source"] != "credit_card":
        balance = storable(method["balance_cents"] - cents)
        with state.automatically():
            is_spent = method["source"] == "certificate" and balance <= 0
            state.update(t.methods, method_id, balance_cents=balance, spent=is_spent)
