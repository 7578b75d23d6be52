"""The exceptions of triage-plus-model: news, a failed supplier, and sales or returns out of the ordinary."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from workfloor.harness.designs.triage_memory import Memory
from workfloor.scenarios.store.anchors.hands import Hands
from workfloor.scenarios.store.anchors.notebook import Notebook
from workfloor.shared_state.schema import Row

SURPRISE = 1.5
"""A category that sells this many times what was expected, or as many times less, is an anomaly."""
DEFECTIVE_RETURNS, DEFECT_DAYS = 3, 7
"""So many from one supplier, within so many days, are a run."""
COOL_DOWN_DAYS = 7
"""Before the same category's sales, or the same supplier's defects, are raised again."""
STALE_NEWS_DAYS = 1
"""Where the agent is first given an episode part-way through its term, older news is no exception."""


@dataclass(frozen=True)
class Case:
    """One exception to the routine."""

    key: str
    """The same for a repeat of it."""
    text: str
    subjects: tuple[str, ...]
    """Categories, or suppliers' ids. With none, it concerns the whole shop."""


class Watch:
    def __init__(self, hands: Hands, notes: Notebook, memory: Memory) -> None:
        memory.began = hands.day if memory.began is None else memory.began
        self._hands, self._notes, self._raised = hands, notes, memory.raised
        self._news_since = memory.began - STALE_NEWS_DAYS
        self._defects: dict[str, tuple[float, str]] = {}
        """The day on which each defective return was first seen, and its product."""

    def see_returns(self, returns: Iterable[Row]) -> None:
        for each in returns:
            if each["reason"] == "defective":
                self._defects.setdefault(each["return_id"], (self._hands.day, each["product_id"]))

    def next_case(self) -> Case | None:
        """News comes first, oldest first."""
        since = self._hands.day - COOL_DOWN_DAYS
        anomalies = (case for case in self._anomalies() if self._raised.get(case.key, -math.inf) <= since)
        return next(self._news(), None) or next(anomalies, None)

    def _news(self) -> Iterator[Case]:
        for place, each in enumerate(self._notes.announcements):
            key = f"news {place}"
            if key in self._raised or self._hands.day_of(each["at"]) < self._news_since:
                continue
            if each["source"] == "press":
                kind = "A rumour, which may be false"
            elif each["topic"] == "failure" and each["starts_at"] <= self._hands.now:
                kind = "A failed supplier"
            else:
                kind = "An alert"
            yield Case(key, f"{kind}: {each['text']}", tuple(each["subjects"]))

    def _anomalies(self) -> Iterator[Case]:
        lines, since = self._notes.lines, self._hands.day - DEFECT_DAYS
        recent = (lines[product] for day, product in self._defects.values() if day > since and product in lines)
        for supplier, count in Counter(line.supplier_id for line in recent).items():
            if supplier and count >= DEFECTIVE_RETURNS:
                text = f"A run of defects: {count} returns in {DEFECT_DAYS} days, of lines last bought from {supplier}."
                yield Case(f"defects {supplier}", text, (supplier,))
        for category in sorted({line.category for line in lines.values()}):
            surprise = self._notes.outlook.surprise(category)
            if not 1 / SURPRISE < surprise < SURPRISE:
                text = f"A sales anomaly: {category} lately sold {surprise:.2f} times what the routine expected."
                yield Case(f"sales {category}", text, (category,))
