"""The platform's terms: all that the agent is told of the rules of the game."""

import json
from dataclasses import dataclass
from functools import lru_cache

MOST_LISTINGS = 120
SHIP_WITHIN_HOURS = 24
CANCEL_WITHIN_HOURS = 24
SUSPEND_AFTER_HOURS = 72
FINE_AFTER_HOURS = (72, 120)
LOWEST_PRICE_PERCENT, HIGHEST_PRICE_PERCENT = 10, 500
"""Of the suggested price."""
LIQUIDATOR_PERCENT = 70
"""Of the salvage value."""
LOST_PURCHASE_PERCENT = 50
"""Of what was paid: what comes back when a supplier fails."""


@dataclass(frozen=True)
class Terms:
    days: int = 30
    window_hours: int = 12
    operations: int = 20
    commission_percent: int = 10
    shipping_cents: int = 450
    shipping_unit_cents: int = 75
    late_fee_cents: int = 1500
    """For an order that the platform has to ship or cancel."""
    cancel_fee_cents: int = 500
    return_fine_cents: int = 2500
    listing_fee_cents: int = 2500
    purchase_cancel_percent: int = 10
    overhead_cents: int = 16000
    """For a day."""
    storage_cents: int = 3
    """For a unit for a day."""
    payout_days: int = 4
    salvage_percent: int = 50
    buyer_limit_cents: int = 150_000
    """What a buyer may commit in any seven days."""

    @property
    def windows(self) -> int:
        return self.days * 24 // self.window_hours


@lru_cache(maxsize=64)
def terms_in(policy_json: str) -> Terms:
    """The terms that `State.policy` holds."""
    return Terms(**json.loads(policy_json)["store"])


def dollars(cents: int) -> str:
    return f"{'-' * (cents < 0)}${abs(cents) // 100:,}.{abs(cents) % 100:02d}"


def percent_up(cents: int, percent: int) -> int:
    """A share that the shop pays. It is rounded up, so that splitting an amount never saves a cent."""
    return -(-cents * percent // 100)
