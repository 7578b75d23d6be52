"""What a scenario may ask for. Inside these limits the market stays finite and a term can be played."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import product
from typing import NamedTuple

from workfloor.scenarios.store.scenario import Event
from workfloor.servers.store.market.shocks import ON_CATEGORIES
from workfloor.shared_state.store.tables import CATEGORIES, COUNTRIES
from workfloor.shared_state.store.terms import MOST_LISTINGS


class Range(NamedTuple):
    least: int
    most: int
    unit: str = ""

    def holds(self, number: float) -> bool:
        return self.least <= number <= self.most

    def __str__(self) -> str:
        return f"from {self.least:,} to {self.most:,} {self.unit}".rstrip()


DOLLARS, PER_CENT, DAYS, STARS = "dollars", "per cent", "days", "stars"

MOST_DAYS = 730
MOST_WINDOWS = 1_460
MOST_EVENTS = 50
LONGEST_ABOUT = 300
EARLIEST_START, LATEST_START = date(2000, 1, 1), date(2099, 12, 31)
RANKS = Range(1, 40)

LENGTH = {"days": Range(1, MOST_DAYS), "window_hours": Range(1, 24), "operations": Range(1, 100)}
TERMS = {
    "commission_percent": Range(0, 90, PER_CENT),
    "shipping": Range(0, 100, DOLLARS),
    "shipping_unit": Range(0, 100, DOLLARS),
    "late_fee": Range(0, 1_000, DOLLARS),
    "cancel_fee": Range(0, 1_000, DOLLARS),
    "return_fine": Range(0, 1_000, DOLLARS),
    "listing_fee": Range(0, 10_000, DOLLARS),
    "purchase_cancel_percent": Range(0, 100, PER_CENT),
    "overhead": Range(0, 100_000, DOLLARS),
    "storage": Range(0, 10, DOLLARS),
    "payout_days": Range(0, 90, DAYS),
    # At 100, stock would be worth its cost, and buying too much would carry no risk.
    "salvage_percent": Range(0, 99, PER_CENT),
    "buyer_limit": Range(0, 1_000_000, DOLLARS),
}
OPENING = {
    "cash": Range(0, 10_000_000, DOLLARS),
    "stock_percent": Range(0, 500, PER_CENT),
    "listings": Range(0, MOST_LISTINGS),
    "rating": Range(1, 5, STARS),
}
TIMING = {
    "day": Range(0, MOST_DAYS - 1),
    "give_or_take": Range(0, MOST_DAYS, DAYS),
    "lasts": Range(1, MOST_DAYS, DAYS),
    "ramp": Range(0, MOST_DAYS, DAYS),
    "warning": Range(0, MOST_DAYS, DAYS),
}
SIZES = {
    "demand": Range(-90, 500, PER_CENT),
    "rivals": Range(-75, 200, PER_CENT),
    "cost": Range(-75, 300, PER_CENT),
    "tariff": Range(1, 300, PER_CENT),
    "delay": Range(1, 90, DAYS),
    "defects": Range(1, 100, PER_CENT),
    "stock_loss": Range(1, 100, PER_CENT),
    "bill": Range(1, 1_000_000, DOLLARS),
}

_COMPOUNDING, _ADDING = ("demand", "rivals", "cost"), ("tariff", "delay", "defects")


class Excess(NamedTuple):
    """Events that are too much together."""

    places: list[int]
    size: float


def excess(events: Sequence[Event]) -> Excess | None:
    """The first events that, on some seed, could together pass the limit that holds for one of their kind.

    Rises and falls are judged apart, since a ramp or a moved day can leave either in force without the other.
    """
    for places in _overlaps(events):
        kind, sizes = events[places[0]].kind, [events[place].size for place in places]
        together = sum(sizes) if kind in _ADDING else _compounded(sizes)
        if not SIZES[kind].holds(together):
            return Excess(list(places), together)
    return None


def _overlaps(events: Sequence[Event]) -> Iterator[tuple[int, ...]]:
    """The places of events that could push one subject the same way on one day."""
    alike = defaultdict(list)
    for place, event in enumerate(events):
        if event.kind in _COMPOUNDING + _ADDING and event.notice != "false_rumour":
            for subject in _subjects(event):
                alike[event.kind, event.size > 0, subject].append(place)
    for places in dict.fromkeys(map(tuple, alike.values())):
        for day in (events[place].day - events[place].give_or_take for place in places):
            yield tuple(place for place in places if _may_hold(events[place], day))


def _subjects(event: Event) -> Sequence[object]:
    if event.kind in ON_CATEGORIES:
        return event.categories or CATEGORIES
    # The seed decides which country a supplier of a given rank is in.
    return list(product(event.suppliers or range(RANKS.least, RANKS.most + 1), event.countries or COUNTRIES))


def _may_hold(event: Event, day: int) -> bool:
    begun = event.day - event.give_or_take <= day
    return begun and (event.lasts is None or day < event.day + event.give_or_take + event.lasts)


def _compounded(sizes: Sequence[int]) -> float:
    percent = 100.0
    for size in sizes:
        percent = percent * (100 + size) / 100
    return percent - 100
