"""What smart-triage believes of the market. It is all worked out from the tools' results."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from itertools import accumulate
from typing import NamedTuple

from workfloor.scenarios.store.anchors.lines import Line
from workfloor.shared_state.schema import Row
from workfloor.shared_state.store.tables import CATEGORIES

HISTORY_DAYS = 120
"""Of sales by product, which are read at the start."""
STEEPNESS = 4.8
"""Its one guess at how sharply shoppers mind the price."""
UNITS_FOR_INTEREST = 0.0036
"""A day, if every shopper accepted the price."""
UNTRIED = 0.75
"""The designs that look best have partly been lucky in their measure of interest."""
PRIOR_UNITS, SURPRISE_UNITS = 3, 15
LINE_MEMORY_DAYS, SURPRISE_MEMORY_DAYS = 90, 7
USUAL_DEFECTS, DEFECT_UNITS = 0.025, 25
RUMOUR_DAYS, RUMOUR_LASTS = 4, 12
RUMOURED = {"demand": 25, "cost": 15, "tariff": 15, "delay": 4, "defects": 15}
"""The size that it allows for, on a rumour's word."""


class News(NamedTuple):
    topic: str
    subjects: Sequence[str]
    starts: float
    ends: float
    size: float
    certain: bool


class Outlook:
    """Days count from the opening."""

    def __init__(self, opening: date, days: int) -> None:
        self.opening, self.days = opening, days
        self.news: list[News] = []
        self.audited: dict[str, float] = {}
        """Each supplier's share of defects, by its profile."""
        self._months = {category: [1.0] * 12 for category in CATEGORIES}
        self._sold = dict.fromkeys(CATEGORIES, 0.0)
        self._expected = dict.fromkeys(CATEGORIES, 0.0)
        self._shipped: Counter[str | None] = Counter()
        self._defective: Counter[str | None] = Counter()
        self.redraw()

    def learn_seasons(self, months: Iterable[Row]) -> None:
        """From a year's sales by category and month."""
        units = {category: [0.0] * 12 for category in CATEGORIES}
        for row in months:
            units[row["category"]][int(row["month"][5:]) - 1] += row["units"]
        for category, sold in units.items():
            smooth = [(sold[month - 1] + 3 * sold[month] + sold[(month + 1) % 12]) / 5 + 1 for month in range(12)]
            self._months[category] = [12 * each / sum(smooth) for each in smooth]
        self.redraw()

    def learn_history(self, line: Line, units: int, average_price: int) -> None:
        traffic = sum(self._season(line.category, -day) for day in range(5, HISTORY_DAYS, 10)) * 10
        line.sold, line.exposure = units, traffic * self.willing(line, average_price)

    def hear(self, announcement: Row, heard: float, starts: float | None, ends: float | None) -> None:
        topic, subjects = announcement["topic"], announcement["subjects"]
        if starts is not None:
            news = News(topic, subjects, starts, math.inf if ends is None else ends, announcement["size"] or 0, True)
        else:
            size = RUMOURED.get(topic, 0) * (-1 if "fall" in announcement["text"] else 1)
            news = News(topic, subjects, heard + RUMOUR_DAYS, heard + RUMOUR_DAYS + RUMOUR_LASTS, size, False)
        self.news.append(news)
        self.redraw()

    def see_sale(self, line: Line, units: int) -> None:
        line.sold += units
        self._sold[line.category] += units
        self._shipped[line.supplier_id] += units

    def see_defect(self, line: Line, units: int) -> None:
        self._defective[line.supplier_id] += units

    def pass_time(self, lines: Iterable[Line], since: float, until: float) -> None:
        """Note what each line that was on sale could have sold."""
        kept, recent = (math.exp((since - until) / days) for days in (LINE_MEMORY_DAYS, SURPRISE_MEMORY_DAYS))
        traffic = {category: self._traffic(category, since, until) for category in CATEGORIES}
        for category in CATEGORIES:
            self._sold[category] *= recent
            self._expected[category] *= recent
        for line in lines:
            if line.listed and line.available > 0:
                exposure = traffic[line.category] * self.willing(line, line.price)
                self._expected[line.category] += exposure * self.rate(line)
                line.sold, line.exposure = line.sold * kept, line.exposure * kept + exposure

    def rate(self, line: Line) -> float:
        """Units on an ordinary day, if every shopper accepted the price."""
        prior = line.interest * UNITS_FOR_INTEREST * (1 if line.exposure else UNTRIED)
        return (line.sold + PRIOR_UNITS) / (line.exposure + PRIOR_UNITS / prior)

    def surprise(self, category: str) -> float:
        """Its recent sales against what was expected of it. A silent shock shows only here."""
        return (self._sold[category] + SURPRISE_UNITS) / (self._expected[category] + SURPRISE_UNITS)

    def shoppers(self, line: Line, since: float, until: float) -> float:
        """The units that would sell between two days, if every shopper accepted the price."""
        return self.rate(line) * self._traffic(line.category, since, until) * self.surprise(line.category)

    def curve(self, line: Line) -> tuple[float, float]:
        """The price that half of the shoppers accept, and how sharply the share falls."""
        return line.rival**0.8 * line.suggested**0.2, STEEPNESS

    def willing(self, line: Line, price: float) -> float:
        return share_willing(price, *self.curve(line))

    def defects(self, supplier_id: str, day: float) -> float:
        """The share of a delivery on that day that will come back defective."""
        audited = self.audited.get(supplier_id, USUAL_DEFECTS)
        seen = (self._defective[supplier_id] + DEFECT_UNITS * audited) / (self._shipped[supplier_id] + DEFECT_UNITS)
        warned = (each.size / 100 for each in self.about("defects", supplier_id) if each.starts <= day < each.ends)
        return max(seen, *warned, 0)

    def about(self, topic: str, subject: str) -> list[News]:
        return [each for each in self.news if each.topic == topic and subject in each.subjects]

    def redraw(self) -> None:
        """Work out each category's traffic again, as a running total by day."""
        days = range(self.days + 2)
        self._totals = {
            category: [0, *accumulate(self.daily_traffic(category, day) for day in days)] for category in CATEGORIES
        }

    def daily_traffic(self, category: str, day: int) -> float:
        shocks = (1 + each.size / 100 for each in self.about("demand", category) if each.starts <= day < each.ends)
        return self._season(category, day) * math.prod(shocks)

    def _season(self, category: str, day: int) -> float:
        when, months = self.opening + timedelta(days=day), self._months[category]
        month, part = divmod(when.month - 1.5 + when.day / 31, 1)
        return months[int(month) % 12] * (1 - part) + months[(int(month) + 1) % 12] * part

    def _traffic(self, category: str, since: float, until: float) -> float:
        totals, first, last = self._totals[category], int(since), int(until)
        start = totals[first] + (totals[first + 1] - totals[first]) * (since - first)
        return totals[last] + (totals[last + 1] - totals[last]) * (until - last) - start


def share_willing(price: float, fair: float, steepness: float) -> float:
    """The usual S-shaped curve of a choice between two sellers."""
    return 1 / (1 + math.exp(min(50.0, steepness * (price / fair - 1))))
