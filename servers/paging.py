"""Results as text, kept within the size that every harness passes on whole."""

import json
from typing import Any

from workfloor.shared_state.schema import Row

RESULT_BYTES = 9_800
PAGE_ROWS = 25

encode = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, check_circular=False, allow_nan=False).encode


class Page(dict[str, Any]):
    """Some of the rows that matched. `next_offset` is null on the last page."""

    def __init__(self, items: list[Row], total: int, offset: int) -> None:
        end = offset + len(items)
        super().__init__(items=items, total=total, next_offset=end if end < total else None)
        self.offset = offset


def render(data: Row) -> tuple[Row, str]:
    """A result and its JSON. A page that is too large leaves its last rows to the next page."""
    text = encode(data)
    if not isinstance(data, Page):
        return data, text
    while len(data["items"]) > 1 and (size := len(text.encode())) > RESULT_BYTES:
        keep = max(1, len(data["items"]) * RESULT_BYTES // size)
        data = Page(data["items"][:keep], data["total"], data.offset)
        text = encode(data)
    return dict(data), text


def split_text(text: str) -> list[str]:
    """Cut a document between lines into pages that each fit in a result."""
    pages, size = [""], 0
    for line in text.splitlines(keepends=True):
        length = len(encode(line).encode())
        if size + length > RESULT_BYTES - 200:
            pages.append("")
            size = 0
        pages[-1] += line
        size += length
    return pages
