"""The things that go wrong with equipment, with the words that go with each."""

from typing import Any, NamedTuple

from workfloor.scenarios.company.planter import read_words


def words(name: str) -> dict[str, Any]:
    return read_words(__file__, name)


KEYWORDS = tuple(words("faults"))


class Fault(NamedTuple):
    """One symptom, which any product can have. Nothing in it tells how badly the customer is affected."""

    keyword: str
    """In lower case. Every summary and description of this fault holds it, as does the phrase, and no other's does."""
    phrase: str
    """How someone would say it, after a subject: f"the {product['name']} {fault.phrase}"."""
    summary: str
    description: str
    fix: str
    """An instruction, such as "Replace the backup cell."."""
