"""The things that go wrong, with the words that go with each."""

from dataclasses import dataclass
from typing import Any

from workfloor.scenarios.company.planter import read_words
from workfloor.shared_state.schema import Row


def words(name: str) -> dict[str, Any]:
    return read_words(__file__, name)


@dataclass(frozen=True)
class Fault:
    """One symptom of one item or service."""

    keyword: str
    """In lower case. Every summary and description of this fault holds it, as does the phrase, and no other's does."""
    category: str
    phrase: str
    """How someone would say it, after a subject: f"{ci['name']} {fault.phrase}"."""
    summary: str
    description: str
    root_cause: str
    workaround: str
    fix: str
    """An instruction, such as "Replace the feed rollers."."""
    kind: str
    """The kind of item that has it. A whole service has the faults of an application."""
    service: Row
    ci: Row | None
