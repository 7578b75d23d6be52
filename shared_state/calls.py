"""The call log: every call of an episode, failed ones too, with what the agent was told."""

import json
import sqlite3
from dataclasses import dataclass
from typing import Any, NamedTuple


class Breach(NamedTuple):
    """A rule that was broken."""

    rule: str
    sentence: str
    detail: str


@dataclass(slots=True)
class LoggedCall:
    seq: int
    actor: str
    tool: str
    arguments_json: str
    status: str
    """`ok`; `invalid`, `forbidden` or `refused` (see `errors`); `spent` past the budget; or `bug`, which is ours."""
    result: str
    """The result as JSON, or the error's text."""
    breaches_json: str
    spent: int
    """How much of the budget had been used when this call ended."""
    last_change: int
    """The `seq` of the newest change when this call ended."""

    @property
    def arguments(self) -> dict[str, Any]:
        arguments: dict[str, Any] = json.loads(self.arguments_json)
        return arguments

    @property
    def breaches(self) -> list[Breach]:
        return [Breach(*each) for each in json.loads(self.breaches_json)] if self.breaches_json else []

    @property
    def blocked(self) -> bool:
        return self.status in ("forbidden", "refused")


def read_calls(connection: sqlite3.Connection) -> list[LoggedCall]:
    return [LoggedCall(*row) for row in connection.execute("SELECT * FROM _calls ORDER BY seq")]


def log_position(connection: sqlite3.Connection) -> tuple[int, int, int]:
    """The number of the last call, the budget spent, and the number of the last change."""
    position: tuple[int, int, int] = connection.execute(
        "SELECT coalesce(max(seq), 0), coalesce(spent, 0), (SELECT coalesce(max(seq), 0) FROM _changes) FROM _calls"
    ).fetchone()
    return position


def log_call(connection: sqlite3.Connection, call: LoggedCall) -> None:
    connection.execute(
        "INSERT INTO _calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            call.seq,
            call.actor,
            call.tool,
            call.arguments_json,
            call.status,
            call.result,
            call.breaches_json,
            call.spent,
            call.last_change,
        ),
    )
