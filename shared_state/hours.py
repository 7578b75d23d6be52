"""Arithmetic on business hours."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

from workfloor.shared_state import clock


@dataclass(frozen=True)
class BusinessHours:
    """The first days of each week between two local hours, less the holidays."""

    time_zone: str
    opens: int
    closes: int
    holidays: frozenset[str] = frozenset()
    days: int = 5
    """How many days a week, from Monday."""

    def add(self, start: str, minutes: int) -> str:
        """The moment at which so many business minutes have passed."""
        left = timedelta(minutes=minutes)
        periods = self._periods(clock.parse(start))
        while True:
            begins, ends = next(periods)
            if left <= ends - begins:
                return clock.write(begins + left)
            left -= ends - begins

    def between(self, start: str, end: str) -> int:
        """The whole business minutes from one moment to a later one."""
        until, total = clock.parse(end), timedelta()
        for begins, ends in self._periods(clock.parse(start)):
            if begins >= until:
                break
            total += min(ends, until) - begins
        return total // timedelta(minutes=1)

    def _periods(self, start: datetime) -> Iterator[tuple[datetime, datetime]]:
        zone = clock.zone(self.time_zone)
        day = start.astimezone(zone).date()
        while True:
            if day.weekday() < self.days and day.isoformat() not in self.holidays:
                opens = datetime.combine(day, time(self.opens), zone).astimezone(UTC)
                closes = datetime.combine(day, time(self.closes), zone).astimezone(UTC)
                if closes > start:
                    yield max(opens, start), closes
            day += timedelta(days=1)
