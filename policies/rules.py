"""Rules: each is a sentence of the handbook joined to its check, so the two cannot drift apart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from workfloor.shared_state.changes import Change
from workfloor.shared_state.schema import Row, Table
from workfloor.shared_state.state import State

Values = TypeVar("Values")


@dataclass(slots=True)
class Case(Generic[Values]):
    """What a check may consult."""

    state: State
    policy: Values
    actor: str
    role: str
    changes: Sequence[Change]
    """The net changes under judgement: those of one call, or for a follow-up those of the whole episode."""

    def new(self, table: Table, /, **equal: Any) -> list[Row]:
        """The rows with these values that those changes added."""
        added = (change.row for change in self.changes if change.table == table.name and change.created)
        return [row for row in added if all(row[name] == value for name, value in equal.items())]


Check = Callable[[Case[Values], Change], str | None]
"""Judges one changed row. Returns what is wrong, in words that give away nothing hidden, or None."""


@dataclass(frozen=True, eq=False)
class Rule(Generic[Values]):
    id: str
    sentence: str
    """A template that the company's policy values fill in."""
    tables: tuple[Table, ...]
    check: Check[Values]
    follow_up: bool
    """It is judged when the episode is graded, on the agent's net changes, instead of on each call."""


@dataclass(eq=False)
class Chapter(Generic[Values]):
    """A part of a handbook: terms that it defines, then its rules, which the two decorators collect."""

    title: str
    terms: str = ""
    rules: list[Rule[Values]] = field(default_factory=list)

    def rule(self, on: Table | tuple[Table, ...], sentence: str) -> Callable[[Check[Values]], Check[Values]]:
        """Declare a rule that judges each call. The function's name is the rule's id."""
        return self._collector(on, sentence, follow_up=False)

    def follow_up(self, on: Table | tuple[Table, ...], sentence: str) -> Callable[[Check[Values]], Check[Values]]:
        """Declare a duty that a change creates, and that must be met by the end."""
        return self._collector(on, sentence, follow_up=True)

    def _collector(
        self, on: Table | tuple[Table, ...], sentence: str, *, follow_up: bool
    ) -> Callable[[Check[Values]], Check[Values]]:
        def collect(check: Check[Values]) -> Check[Values]:
            tables = on if isinstance(on, tuple) else (on,)
            self.rules.append(Rule(check.__name__.replace("_", "-"), sentence, tables, check, follow_up))
            return check

        return collect


def ids(rows: Sequence[Row]) -> str:
    return ", ".join(row["id"] for row in rows)


def listed(items: Sequence[str], joiner: str = "and") -> str:
    """Join items as a sentence would: `a, b and c`."""
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else "".join(items)
