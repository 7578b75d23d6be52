"""Ids, moments and random rows. A world's history and a task's planted rows both come from here, so they look alike."""

import random
import tomllib
from collections.abc import Mapping
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from workfloor.shared_state import clock
from workfloor.shared_state.schema import Row, Table
from workfloor.shared_state.state import State

T = TypeVar("T")
Span = tuple[float, float]

UNDATED_NUMBERS = (10_000, 99_999)

_MINUTE = timedelta(minutes=1)
_NUMBERS_PER_MINUTE = 4
_NUMBER_NOW = 7_000_000
_ROOM_FOR_TIES = 1_000


@cache
def read_words(beside: str, name: str) -> dict[str, Any]:
    """The content of a TOML file that lies beside a module."""
    return tomllib.loads(Path(beside).with_name(f"{name}.toml").read_text(encoding="utf-8"))


def last_number(table: Table) -> int:
    """A number that no seeded or planted id of the table exceeds."""
    return _NUMBER_NOW + _ROOM_FOR_TIES if _dating_column(table) else UNDATED_NUMBERS[1]


def _dating_column(table: Table) -> str | None:
    return next((name for name in ("created_at", "started_at") if name in table.columns), None)


class Planter:
    """Adds rows to a state, drawing from one random stream."""

    def __init__(self, state: State, rng: random.Random) -> None:
        self.state, self.rng = state, rng

    @property
    def now(self) -> str:
        return self.state.now

    def add(self, table: Table, /, **values: Any) -> Row:
        """Insert any row, and nothing that goes with it.

        A dated row's id follows from its `created_at`, by default some time in the last month. Any other id is random.
        """
        if column := _dating_column(table):
            made = values.setdefault(column, self.ago(days=(1, 30)))
            if made > self.now:
                raise ValueError(f"A {table.noun} cannot date from {made}, which is after {self.now}.")
            number = max(_NUMBER_NOW - self.minutes_between(made, self.now) * _NUMBERS_PER_MINUTE, 1)
        else:
            number = self._first_number(table) + self.rng.randint(
                UNDATED_NUMBERS[0], UNDATED_NUMBERS[1] - _ROOM_FOR_TIES
            )
        while self.state.value(f"SELECT 1 FROM {table.name} WHERE id = ?", table.id(number)):
            number += 1
        if "updated_at" in table.columns and "updated_at" not in values:
            values["updated_at"] = values.get("created_at") or self.ago(days=(2, 180))
        return self.state.insert(table, **{"id": table.id(number)} | values)

    def edit(self, table: Table, row: Row, /, **values: Any) -> Row:
        """Change a row without stamping it as updated just now, which would give it away."""
        if "updated_at" in table.columns:
            values.setdefault("updated_at", self.state.get(table, row["id"])["updated_at"])
        return self.state.update(table, row["id"], **values)

    def ago(self, *, days: Span = (0, 0), hours: Span = (0, 0)) -> str:
        """A past moment, such as `ago(days=(2, 9))`. It falls in office hours more often than not."""
        earliest = clock.shift(self.now, days=-days[1], hours=-hours[1])
        return self.between(earliest, clock.shift(self.now, days=-days[0], hours=-hours[0]))

    def ahead(self, *, days: Span = (0, 0), hours: Span = (0, 0)) -> str:
        """A future moment, on the hour if the span holds one."""
        earliest = clock.shift(self.now, days=days[0], hours=hours[0])
        moment = self.between(earliest, clock.shift(self.now, days=days[1], hours=hours[1]))
        on_the_hour = f"{moment[:13]}:00:00Z"
        return on_the_hour if on_the_hour >= earliest else moment

    def between(self, earliest: str, latest: str) -> str:
        """A whole minute between two moments, or the first if they are the wrong way round."""
        start, minutes = clock.parse(earliest), max(self.minutes_between(earliest, latest), 0)
        for _ in range(6):
            when = (start + self.rng.randint(0, minutes) * _MINUTE).replace(second=0, microsecond=0)
            if minutes < 12 * 60 or (when.weekday() < 5 and 7 <= when.hour < 19):
                break
        return max(clock.write(when), earliest)

    def soon_after(self, moment: str, *, hours: float, before: str | None = None) -> str:
        """A moment up to so many hours after another, but no later than `before`, which by default is now."""
        latest = min(clock.shift(moment, hours=hours), before or self.now)
        return self.between(min(clock.shift(moment, minutes=1), latest), latest)

    def day(self, earliest: int, latest: int) -> str:
        """A day within a range of days from today. Negative numbers are in the past."""
        return clock.shift_day(self.state.today, self.rng.randint(earliest, latest))

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.rng.choices(list(weights), list(weights.values()))[0]

    def pick(self, table: Table, where: str = "1", /, *parameters: object, **equal: Any) -> Row:
        """A random existing row that meets an SQL condition and has these values.

        Raises:
            LookupError: There is none.
        """
        keys = self.keys(table, where, *parameters, **equal)
        if not keys:
            raise LookupError(f"No {table.noun} fits: {where} {parameters} {equal}")
        return self.state.get(table, self.rng.choice(keys))

    def keys(self, table: Table, where: str = "1", /, *parameters: object, **equal: Any) -> list[str]:
        """The ids, in order, of the rows that `pick` would choose among."""
        tests = " AND ".join([f"({where})", *(f"{name} IS ?" for name in equal)])
        sql = f"SELECT id FROM {table.name} WHERE {tests} ORDER BY +id"
        return [key for (key,) in self.state.connection.execute(sql, (*parameters, *equal.values()))]

    def _first_number(self, table: Table) -> int:
        return 0

    @staticmethod
    def minutes_between(start: str, end: str) -> int:
        return (clock.parse(end) - clock.parse(start)) // _MINUTE
