"""The market's laws: how many shoppers come, and how likely each is to buy."""

import json
import math
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from typing import NamedTuple

from workfloor.servers.store.market.shocks import Shock
from workfloor.shared_state import clock
from workfloor.shared_state.state import State

MARKET = "market"
"""Its entry in `_meta`."""


class Season(NamedTuple):
    peak: int
    """The day of the year."""
    swing: float


SEASONS = {
    "Coats": Season(340, 0.55),
    "Knitwear": Season(355, 0.45),
    "Shirts": Season(150, 0.15),
    "Trousers": Season(270, 0.10),
    "Dresses": Season(160, 0.35),
    "Swimwear": Season(180, 0.70),
    "Sportswear": Season(30, 0.20),
    "Shoes": Season(255, 0.15),
}
HOLIDAY_PEAK, HOLIDAY_DAYS, HOLIDAY_LIFT = 338, 14, 0.45
WEEKDAYS = (1.05, 0.95, 0.9, 0.9, 0.95, 1.05, 1.2)
HOURS = (3, 2, 1, 1, 1, 1, 2, 3, 4, 5, 5, 6, 7, 6, 5, 5, 5, 6, 7, 8, 9, 8, 6, 4)
"""The weight of each hour of the day."""
YEARLY_GROWTH = 0.06
FASHION_SWING = 0.3
RIVAL_SWING = 0.07

USUAL_RATING = 4.7
FOR_A_STAR = 0.45
NEW_LISTING_APPEAL, SETTLING_DAYS = 0.6, 7
WILL_SUBSTITUTE = 0.7
"""The share of shoppers who take another size or colour when their own is out of stock."""
TWO_UNITS = 0.12


class Design(NamedTuple):
    """What the market knows of a design. The fields are the columns of `DESIGN_COLUMNS`."""

    id: str
    category: str
    shoppers: int
    worth_cents: int
    rival_cents: int
    steepness: int
    cycle_days: int
    phase_permille: int


DESIGN_COLUMNS = ", ".join(("d.id", "d.category", *(f"d.hidden_{name}" for name in Design._fields[2:])))


@dataclass(frozen=True)
class Market:
    seed: int
    opening: str
    shocks: tuple[Shock, ...]
    given_names: tuple[str, ...]
    family_names: tuple[str, ...]

    @cached_property
    def _opened(self) -> datetime:
        return clock.parse(self.opening)

    def day(self, moment: str) -> float:
        """Days since the opening."""
        return (clock.parse(moment) - self._opened).total_seconds() / 86_400

    def added(self, kind: str, subject: str, day: float) -> float:
        """The sizes of the shocks in force on a subject, summed."""
        return sum(each.size * each.strength(day) for each in self._on(kind, subject))

    def factor(self, kind: str, subject: str, day: float) -> float:
        """The same, for sizes that are changes in per cent."""
        return math.prod(1 + each.size * each.strength(day) / 100 for each in self._on(kind, subject))

    def traffic(self, category: str, day: float) -> float:
        """A category's shoppers on a day, against an ordinary day's, but for the day of the week."""
        of_year = (self._opened.timetuple().tm_yday + day) % 365.25
        season = SEASONS[category]
        seasonal = 1 + season.swing * math.cos(math.tau * (of_year - season.peak) / 365.25)
        holidays = 1 + HOLIDAY_LIFT * math.exp(-(((of_year - HOLIDAY_PEAK) / HOLIDAY_DAYS) ** 2))
        return seasonal * holidays * math.exp(YEARLY_GROWTH * day / 365) * self.factor("demand", category, day)

    def _on(self, kind: str, subject: str) -> list[Shock]:
        return [each for each in self.shocks if each.kind == kind and subject in each.subjects]


def market_of(state: State) -> Market:
    return _parse(state.value("SELECT value FROM _meta WHERE name = ?", MARKET))


@lru_cache(maxsize=16)
def _parse(text: str) -> Market:
    stored = json.loads(text)
    shocks = tuple(Shock(**each) for each in stored["shocks"])
    return Market(stored["seed"], stored["opening"], shocks, (*stored["given_names"],), (*stored["family_names"],))


def daily_shoppers(design: Design, day: float) -> float:
    """A design's shoppers on an ordinary day. Each design goes in and out of fashion in its own time."""
    turn = day / design.cycle_days + design.phase_permille / 1000
    return design.shoppers / 1000 * (1 + FASHION_SWING * math.sin(math.tau * turn))


def rival_price(design: Design, day: float, shock_factor: float) -> int:
    """The lowest price among rivals, which drifts, and moves in steps of 50 cents."""
    turn = 2.7 * day / design.cycle_days + 7 * design.phase_permille / 1000
    cents = design.rival_cents * (1 + RIVAL_SWING * math.sin(math.tau * turn)) * shock_factor
    return max(2, round(cents / 50)) * 50 - 1


def fair_price(design: Design, rival_cents: int) -> float:
    """Where half of the shoppers buy. They weigh what the design is worth to them against what rivals ask."""
    return float(design.worth_cents**0.4 * rival_cents**0.6)


def willing(price: float, fair: float, steepness: float) -> float:
    """The share of shoppers who accept a price."""
    return 1 / (1 + math.exp(min(50.0, steepness * (price / fair - 1))))


def shop_appeal(rating: float) -> float:
    return min(1.1, math.exp(FOR_A_STAR * (rating - USUAL_RATING)))


def listing_appeal(copy_permille: int, days_listed: float) -> float:
    settled = min(1.0, days_listed / SETTLING_DAYS)
    return copy_permille / 1000 * (NEW_LISTING_APPEAL + (1 - NEW_LISTING_APPEAL) * settled)
