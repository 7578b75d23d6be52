"""Results as text, kept within the size that every harness passes on whole."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import to_json

from workfloor.shared_state.schema import Row

RESULT_BYTES = 9_800
PAGE_ROWS = 25


class Page(dict[str, Any]):
    """Some of the rows that matched. `next_offset` is null on the last page."""

    def __init__(self, items: list[Row], total: int, offset: int) -> None:
        end = offset + len(items)
        super().__init__(items=items, total=total, next_offset=end if end < total else None)
        self.offset = offset

    def keep(self, count: int) -> None:
        """Leave all but the first rows to the next page."""
        self.update(items=self["items"][:count], next_offset=self.offset + count)


class Grid(Page):
    """A page of many short rows, which names its columns once. Each item is a list of values in their order."""

    def __init__(self, columns: Sequence[str], items: list[Any], total: int, offset: int) -> None:
        self["columns"] = list(columns)
        super().__init__(items, total, offset)


def render(data: Any) -> tuple[Any, str]:
    """A result and its JSON, or a text twice. A page that is too large leaves its last rows to the next page."""
    if isinstance(data, str):
        return data, data
    text = to_json(data)
    if not isinstance(data, Page):
        return data, text.decode()
    while len(data["items"]) > 1 and len(text) > RESULT_BYTES:
        data.keep(max(1, len(data["items"]) * RESULT_BYTES // len(text)))
        text = to_json(data)
    return dict(data), text.decode()


def split_text(text: str) -> list[str]:
    """Cut a document between lines into pages that each fit in a result."""
    pages, size = [""], 0
    for line in text.splitlines(keepends=True):
        length = len(to_json(line))
        if size + length > RESULT_BYTES - 200:
            pages.append("")
            size = 0
        pages[-1] += line
        size += length
    return pages
