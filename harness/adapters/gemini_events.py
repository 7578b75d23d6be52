"""How a turn of Gemini CLI's went, from what it printed with `--output-format stream-json` and what it recorded."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from workfloor.harness.adapters.gemini_chats import Reply
from workfloor.harness.adapters.programs import Exit, json_lines, last_words
from workfloor.harness.attempts import Attempt, Step, Stop, ToolUse, Usage, by_model

_Event = dict[str, Any]
_Ending = tuple[Stop, str | None]

# Google's words, and those of the servers that a gateway may stand for.
_OVERFLOW = re.compile(
    r"exceeds the maximum number of tokens|context[ _]?(length|window|size)|prompt is too long", re.IGNORECASE
)
_RETRY_DELAY = re.compile(r"(?:retry in|retry after) (\d+(?:\.\d+)?)s")
_FAILED_REQUEST = re.compile(r"^\[([^\]]+)\] \[WARN\] (Attempt \d+ failed.{0,200})", re.MULTILINE)
_BROKEN_STREAM = "without a finish reason"


def read_attempt(ended: Exit, replies: Sequence[Reply], log: str, allowed: Collection[str]) -> Attempt:
    """`replies` and the debug `log` are this turn's, and `allowed` names every tool that the model may have."""
    events = list(json_lines(ended.stdout))
    result = next((event for event in reversed(events) if event.get("type") == "result"), None)
    steps = [reply.step for reply in replies]
    main = [step for step in steps if not step.role]
    stop, error = _ending(result, events, main) if result else _cut_short(ended, replies, log)
    if foreign := sorted({call.name for step in steps for call in step.calls if _ran(call)} - set(allowed)):
        stop, error = "error", f"Gemini CLI let the model use tools of its own: {', '.join(foreign)}."
    usage = [step.usage for step in steps if step.usage]
    asked_for = next((event.get("model") for event in events if event.get("type") == "init"), None)
    delay = _RETRY_DELAY.search(error or "")
    return Attempt(
        stop=stop,
        answer=main[-1].message if stop == "finished" and main and not main[-1].calls else None,
        error=error,
        spoilt=bool(foreign),
        model=next((step.usage.model for step in reversed(main) if step.usage), asked_for),
        usage=(*usage, *_unrecorded(result or {}, usage)),
        steps=tuple(steps),
        retry_after=float(delay[1]) if delay else None,
    )


def _ran(call: ToolUse) -> bool:
    return call.result is not None and not call.failed


def _ending(result: _Event, events: Sequence[_Event], main: Sequence[Step]) -> _Ending:
    if fault := result.get("error"):
        if fault.get("type") == "FatalTurnLimitedError":
            return "turns", None
        message = str(fault.get("message"))
        return ("context", None) if _OVERFLOW.search(message) else ("error", f"Gemini CLI failed: {message}")
    # These tell of a loop, or of replies that stayed empty or malformed.
    remarks = [str(event.get("message")) for event in events if event.get("type") == "error"]
    if broken := next((remark for remark in remarks if _BROKEN_STREAM in remark), None):
        return "error", f"Gemini CLI failed: {broken}"
    if not remarks and (not main or main[-1].calls):
        # It ends without a word, and as a success, when it reckons that the next request will not fit.
        return "context", None
    return "finished", None


def _cut_short(ended: Exit, replies: Sequence[Reply], log: str) -> _Ending:
    if ended.status is not None:
        return "error", f"Gemini CLI exited with status {ended.status} and no result: {last_words(ended, 1000)}"
    last_reply = replies[-1].at if replies else ""
    if failures := [words for at, words in _FAILED_REQUEST.findall(log) if at > last_reply]:
        return "error", f"The model's API was failing when the time ran out: {failures[-1]}"
    return ("time", None) if replies else ("error", "The model had not replied when the time ran out.")


def _unrecorded(result: _Event, recorded: Sequence[Usage]) -> Iterator[Usage]:
    """What the turn's totals hold beyond its replies: side requests, and replies that it threw away."""
    sums = {each.model: each for each in by_model(recorded)}
    for model, total in result.get("stats", {}).get("models", {}).items():
        known = sums.get(model, Usage(model))
        # `output_tokens` leaves out thoughts, which only the total holds.
        written = max(total["output_tokens"], total["total_tokens"] - total["input_tokens"])
        rest = Usage(
            model,
            max(total["input_tokens"] - known.input_tokens, 0),
            max(written - known.output_tokens, 0),
            max(total["cached"] - known.cache_read_tokens, 0),
        )
        if rest.input_tokens or rest.output_tokens:
            yield rest
