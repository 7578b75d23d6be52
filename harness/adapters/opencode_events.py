"""Reading a user turn from the messages that OpenCode stored and the events that it printed."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from workfloor.harness.adapters.harness import SERVER
from workfloor.harness.adapters.opencode_store import Message
from workfloor.harness.adapters.programs import Exit, json_lines, last_words
from workfloor.harness.attempts import Attempt, Step, Stop, ToolUse, Usage

_Json = dict[str, Any]

_PREFIX = f"{SERVER}_"
_GRADED: dict[str, Stop] = {
    "ContextOverflowError": "context",
    "MessageOutputLengthError": "context",
    "ContentFilterError": "finished",
}
_UNPARSED = re.compile(r"JSON parsing failed: Text: (.*)\.\nError message:", re.DOTALL)
_CALL_IN_SUMMARY = "Tool call not allowed while generating summary"


def read_attempt(ended: Exit, messages: Sequence[Message], model: str, own_tools: Collection[str]) -> Attempt:
    """`messages` are those of this turn, and `own_tools` what OpenCode may run besides the episode's tools."""
    steps = list(_steps(filter(_is_reply, messages), model))
    if foreign := _foreign(messages, own_tools):
        attempt = Attempt("error", error=f"OpenCode used tools of its own: {', '.join(foreign)}.", spoilt=True)
    elif ended.status is None:
        attempt = _cut_short(ended, messages)
    else:
        attempt = _ending(ended, messages)
    return replace(attempt, model=model, steps=steps, usage=[step.usage for step in steps if step.usage])


def _is_reply(message: Message) -> bool:
    # The message is stored before the request is sent.
    return message.info["role"] == "assistant" and bool(message.parts)


def _steps(replies: Iterable[Message], model: str) -> Iterator[Step]:
    subagents: dict[str, str] = {}
    for reply in replies:
        role = subagents.setdefault(reply.session, f"subagent {len(subagents) + 1}") if reply.of_subagent else None
        yield Step(
            "agent",
            _text(reply, "text"),
            _text(reply, "reasoning") or None,
            [_use(part) for part in reply.parts_of("tool")],
            _usage(model, reply.info["tokens"]),
            "summary" if reply.info.get("summary") else role,
        )


def _text(message: Message, kind: str) -> str:
    return "\n".join(part["text"] for part in message.parts_of(kind))


def _use(part: _Json) -> ToolUse:
    name, state = part["tool"], part["state"]
    arguments, failed = state.get("input", {}), state["status"] == "error"
    if name == "invalid" and "tool" in arguments:
        # OpenCode puts this in place of a call that it cannot make, and keeps the arguments only in its complaint.
        written = _UNPARSED.search(str(arguments.get("error")))
        name, arguments, failed = str(arguments["tool"]), written[1] if written else {}, True
    return ToolUse(
        part["callID"], name.removeprefix(_PREFIX), arguments, state.get("output", state.get("error")), failed
    )


def _usage(model: str, tokens: _Json) -> Usage | None:
    read, written = tokens["cache"]["read"], tokens["cache"]["write"]
    usage = Usage(model, tokens["input"] + read + written, tokens["output"] + tokens["reasoning"], read, written)
    return usage if usage.input_tokens or usage.output_tokens else None


def _foreign(messages: Sequence[Message], own_tools: Collection[str]) -> list[str]:
    """OpenCode does not say what it offered the model, so this goes by what ran."""
    calls = (part for message in messages for part in message.parts_of("tool"))
    ran = {call["tool"] for call in calls if call["state"]["status"] == "completed"}
    if any(message.parts_of("file") for message in messages):
        ran.add("read")
    return sorted(name for name in ran - {"invalid", *own_tools} if not name.startswith(_PREFIX))


def _ending(ended: Exit, messages: Sequence[Message]) -> Attempt:
    # Not by the exit status, which is 1 even after an overflow that a summary mended.
    last = next((message for message in reversed(messages) if not message.of_subagent), None)
    if last and (error := last.info.get("error")):
        return _failure(error)
    if last and last.info.get("finish") == "length":
        return Attempt("context")
    if last and last.info.get("finish") not in (None, "tool-calls") and not last.parts_of("tool"):
        return Attempt(answer=_text(last, "text"))
    if printed := _printed(ended, "error"):
        return _failure(printed["error"])
    said = last_words(replace(ended, stdout=""), 1000)
    return Attempt("error", error=f"OpenCode exited with status {ended.status} and no answer: {said}")


def _failure(error: _Json) -> Attempt:
    if stop := _GRADED.get(error["name"]):
        return Attempt(stop)
    about = error.get("data") or {}
    message = about.get("message") or error["name"]
    if message.startswith(_CALL_IN_SUMMARY):
        return Attempt("context")
    status = f" ({about['statusCode']})" if about.get("statusCode") else ""
    attempt = Attempt("error", error=f"OpenCode failed{status}: {message}")
    with suppress(KeyError, ValueError):
        attempt = replace(attempt, retry_after=float(about["responseHeaders"]["retry-after"]))
    return attempt


def _cut_short(ended: Exit, messages: Sequence[Message]) -> Attempt:
    retry = _printed(ended, "retry")
    times = (time for message in messages for time in message.info["time"].values())
    if retry and max(times, default=0) <= retry["timestamp"]:
        error = f"The model's API was failing ({retry['message']}) when the time ran out."
        return Attempt("error", error=error, retry_after=(retry["next"] - retry["timestamp"]) / 1000)
    if not any(map(_is_reply, messages)):
        return Attempt("error", error="The model had not replied when the time ran out.")
    return Attempt("time")


def _printed(ended: Exit, kind: str) -> _Json | None:
    """The last event of a kind."""
    return next((event for event in reversed(list(json_lines(ended.stdout))) if event.get("type") == kind), None)
