"""The change log, which triggers write, and its net effect."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json

from workfloor.shared_state.schema import Row

UNLOGGED = "unlogged"
"""While `_meta` has this entry, as it does when a task is being set up, changes are not logged."""


@dataclass(slots=True)
class Change:
    """One row before and after. `before` is None for a new row, and `after` for a deleted one."""

    table: str
    id: str
    before: Row | None
    after: Row | None
    automatic: bool = False
    """The system made it as a consequence of another change."""
    seq: int = 0

    @property
    def row(self) -> Row:
        """The row as it was last seen."""
        return self.after or self.before or {}

    @property
    def created(self) -> bool:
        return self.before is None and self.after is not None

    @property
    def deleted(self) -> bool:
        return self.after is None and self.before is not None

    def was(self, column: str) -> Any:
        return self.before[column] if self.before else None

    def changed(self, *columns: str) -> bool:
        """Whether any of the columns has another value now. In a new row, whether any has a value."""
        after = self.after
        return after is not None and any(after[column] != self.was(column) for column in columns)

    def became(self, column: str, *values: object) -> bool:
        """Whether the column holds one of the values now, and held none of them before."""
        return self.after is not None and self.after[column] in values and self.was(column) not in values

    def columns(self) -> list[str]:
        """The columns that have another value now."""
        before = self.before or {}
        return [name for name, value in (self.after or {}).items() if value != before.get(name)]


def last_change(connection: sqlite3.Connection) -> int:
    return connection.execute("SELECT max(seq) FROM _changes").fetchone()[0] or 0


def read_changes(connection: sqlite3.Connection, after: int = 0) -> list[Change]:
    rows = connection.execute(
        "SELECT table_name, row_id, old_row, new_row, automatic, seq FROM _changes WHERE seq > ? ORDER BY seq", (after,)
    )
    return [
        Change(table, key, from_json(old) if old else None, from_json(new) if new else None, bool(automatic), seq)
        for table, key, old, new, automatic, seq in rows
    ]


def net(changes: Iterable[Change]) -> list[Change]:
    """One change for each row that ended otherwise than it began, in the order in which rows were first touched."""
    merged: dict[tuple[str, str], Change] = {}
    for change in changes:
        key = change.table, change.id
        if first := merged.get(key):
            automatic = first.automatic and change.automatic
            change = Change(change.table, change.id, first.before, change.after, automatic, first.seq)
        merged[key] = change
    return [change for change in merged.values() if change.before != change.after]
