"""How one role is told of the tools that it cannot call, and of the calls that another has made."""

from collections.abc import Iterable

from pydantic_core import to_json

from workfloor.harness.attempts import ToolUse
from workfloor.harness.models.model import Tools

CUT = " [... cut to fit ...] "


def catalogue(tools: Tools) -> str:
    return "\n".join(
        f"- {tool['name']}({', '.join(tool['inputSchema'].get('properties', ()))}): {tool['description']}"
        for tool in tools.listed
    )


def account(calls: Iterable[ToolUse], most: int | None = None) -> str:
    """To keep within about `most` characters, the longest lines are cut to one length."""
    lines = [_line(call) for call in calls]
    if most is not None:
        longest = _fair_share([len(line) for line in lines], most - len(lines))
        lines = [shortened(line, longest) for line in lines]
    return "\n".join(lines) or "(no calls)"


def report(text: str) -> str:
    return text.strip() or "(no report)"


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def shortened(text: str, most: int) -> str:
    """The end is kept too, since it holds a message's question and a list's paging."""
    if len(text) <= most:
        return text
    kept = max(most - len(CUT), 0)
    return text[: kept - kept // 5] + CUT + text[len(text) - kept // 5 :]


def written(call: ToolUse) -> str:
    """A call's arguments, as text."""
    return call.arguments if isinstance(call.arguments, str) else to_json(call.arguments).decode()


def _line(call: ToolUse) -> str:
    return f"- {call.name} {written(call)} -> {'FAILED: ' if call.failed else ''}{call.result}"


def _fair_share(lengths: list[int], total: int) -> int:
    """The greatest length that any may keep, if all are to fit in the total."""
    for place, length in enumerate(sorted(lengths)):
        if length > (share := total // (len(lengths) - place)):
            return share
        total -= length
    return max(lengths, default=0)
