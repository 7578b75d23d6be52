"""What a check may read: the state before and after, and the call log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from workfloor.scenarios.matchers import Matcher
from workfloor.shared_state.calls import LoggedCall
from workfloor.shared_state.changes import Change, net
from workfloor.shared_state.schema import Row, Table, table_of
from workfloor.shared_state.state import State


@dataclass(eq=False)
class NewRow:
    """A row that the agent is to add, known by its content. As a value in another check, it stands for the row's id."""

    table: Table
    identity: Mapping[str, Any]
    named: set[str] = field(default_factory=set)
    """The columns that the family has spoken for."""

    def __str__(self) -> str:
        return f"the new {self.table.noun}"


class Evidence:
    def __init__(
        self, state: State, changes: Sequence[Change], calls: Sequence[LoggedCall], expected: Sequence[NewRow]
    ) -> None:
        self.state, self.changes, self.calls = state, changes, calls
        self.net = {change.id: change for change in net(changes)}
        self.bound: dict[NewRow, Row] = {}
        for wanted in expected:
            self._bind(wanted)

    def after(self, record: Row | NewRow) -> Row | None:
        """The record as it is now, or None if it is gone or was never made."""
        if isinstance(record, NewRow):
            return self.bound.get(record)
        if change := self.net.get(record["id"]):
            return change.after
        return self.state.get(table_of(record["id"]), record["id"])

    def before(self, key: str) -> Row | None:
        """The record as it was at the start, or None if it is new."""
        change = self.net.get(key)
        return change.before if change else self.state.first(table_of(key), id=key)

    def arguments(self, tool: str) -> list[dict[str, Any]]:
        """The arguments of each call to a tool that went through."""
        return [call.arguments for call in self.calls if call.tool == tool and call.status == "ok"]

    def fits(self, row: Row, values: Mapping[str, Any]) -> bool:
        return all(self.accepts(expected, row[name]) for name, expected in values.items())

    def accepts(self, expected: Any, value: Any) -> bool:
        if isinstance(expected, NewRow):
            return expected in self.bound and bool(self.bound[expected]["id"] == value)
        return expected.accepts(value) if isinstance(expected, Matcher) else bool(expected == value)

    def _bind(self, wanted: NewRow) -> None:
        claimed = {row["id"] for row in self.bound.values()}
        fitting = [
            change.row
            for change in self.net.values()
            if change.table == wanted.table.name
            and change.created
            and not is_void(wanted.table, change.row)
            and change.id not in claimed
            and self.fits(change.row, wanted.identity)
        ]
        if fitting:
            self.bound[wanted] = fitting[0]


def is_void(table: Table, row: Row) -> bool:
    return bool(table.void) and all(row[name] == value for name, value in table.void.items())
