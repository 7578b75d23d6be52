"""Every way in which an imported τ²-bench world behaves otherwise than our own, each behind its own switch.

A published τ²-bench figure counts its tools' faults as right, so imported worlds keep them all. Our own have none.
A switch that admits an empty list or a negative number works only together with `LOOSE_ARGUMENTS`.
"""

import json
from enum import Flag, auto
from functools import cache, reduce
from operator import or_

IMPORTED = "imported"
"""In an imported world's policy: its `quirks` by name, its `handbook`, and its `prompt` around `{handbook}`."""


class Quirk(Flag):
    LOOSE_ARGUMENTS = auto()
    """Only the names of arguments are checked before a tool runs. Nothing is trimmed, and null is a value."""
    TERSE_ERRORS = auto()
    """An error starts with `Error: `, and an unknown tool gets no suggestions."""

    STALE_VARIANT = auto()
    """Each changed line of an order takes the price and options of the last new item."""
    UNROUNDED_AMOUNT = auto()
    """The charge for changed items keeps its floating-point noise."""
    CHAINED_IDS = auto()
    """Lines are changed one at a time, so a later pair can hit a line that an earlier one has just changed."""
    REFUNDS_REFUNDED = auto()
    """Cancelling an order refunds every entry of its history, refunds too."""
    PAYMENT_CHANGE_NEEDS_ONE_ENTRY = auto()
    """An order's payment can be moved only while its history has one entry."""
    EMPTY_LISTS = auto()
    """A change, an exchange or a return of no items succeeds, and uses up the order's one change."""
    LOOSE_EXCHANGE = auto()
    """An exchange forgets which item is for which, takes an item for itself, and debits no gift card."""

    SEATS_NOT_MOVED = auto()
    """Only booking moves seats. Cancelling frees none, and changing flights neither takes nor frees any."""
    CANCELLED_STAYS_WRITABLE = auto()
    """A cancelled reservation can be changed, and cancelled again."""
    REPEATED_METHOD = auto()
    """A payment method that is listed twice is checked entry by entry, so a gift card can be overdrawn."""
    REFUNDS_NOT_CREDITED = auto()
    """Cancelling negates each payment, credits no gift card and restores no certificate. Booking uses one up whole."""
    ORDER_MATTERS = auto()
    """Passengers, payments and legs are kept in the order given, which the verdict then compares."""
    LITTLE_VALIDATION = auto()
    """Negative amounts, empty lists and broken routes are accepted, and counts of bags are kept as they were spelt."""
    TEXT_CONNECTIONS = auto()
    """Connections are found by comparing times as text, with no time to change planes, and only within May 2024."""
    UNDATED_OFFERS = auto()
    """A nonstop flight that a search finds has null for its date."""
    FIXED_IDS = auto()
    """There are three ids for new reservations, and three for each customer's new certificates."""


NO_QUIRKS = Quirk(0)


@cache
def quirks_in(policy_json: str) -> Quirk:
    """The switches that are on under a `State.policy`."""
    names = json.loads(policy_json).get(IMPORTED, {}).get("quirks", ())
    return reduce(or_, (Quirk[name] for name in names), NO_QUIRKS)
