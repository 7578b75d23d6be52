"""Requests that list several items, each worded from a template. A solver reads the values back out of the words."""

import re
import string
from collections.abc import Iterable, Iterator, Sequence

from workfloor.scenarios.solver import SolverError


def bulleted(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def read_bullets(text: str, templates: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """For each item, the first template that fits it, and the values that it states."""
    for line in text.splitlines():
        for template in templates:
            if found := re.fullmatch(f"- {_pattern(template)}", line):
                yield template, found.groupdict()
                break
        else:
            raise SolverError(f"No template fits {line!r}.")


def _pattern(template: str) -> str:
    parts = string.Formatter().parse(template)
    return "".join(re.escape(words) + (f"(?P<{name}>.+?)" if name else "") for words, name, _, _ in parts)
