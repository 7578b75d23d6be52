"""Requests that list their items, one to a line. A solver reads the list back with the form that wrote it."""

import re
import string
from collections.abc import Iterable, Mapping


def write_items(form: str, items: Iterable[Mapping[str, object]]) -> str:
    return "\n".join(f"- {form.format_map(item)}" for item in items)


def read_items(form: str, text: str) -> list[dict[str, str]]:
    parts = string.Formatter().parse(form)
    pattern = "".join(re.escape(literal) + (f"(?P<{name}>.+?)" if name else "") for literal, name, _, _ in parts)
    return [match.groupdict() for match in re.finditer(rf"^- {pattern}$", text, re.MULTILINE)]
