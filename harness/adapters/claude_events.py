"""Reading what Claude Code printed with `--output-format stream-json`."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from workfloor.harness.adapters.harness import SERVER
from workfloor.harness.adapters.programs import Exit, json_lines, last_words
from workfloor.harness.attempts import Attempt, Step, Stop, ToolUse, Usage, by_model

_Event = dict[str, Any]

_PREFIX = f"mcp__{SERVER}__"
_GRADED: dict[str, Stop] = {
    "max_turns": "turns",
    "prompt_too_long": "context",
    "blocking_limit": "context",
    "rapid_refill_breaker": "context",
    "malformed_tool_use_exhausted": "finished",
}
_REPLY_TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_RESULT_TOKENS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


def read_attempt(ended: Exit, transcripts: str, own_tools: Collection[str]) -> Attempt:
    """One user turn, by Claude Code's account.

    Args:
        transcripts: Its session files. A reply is printed before its tokens are counted, and stored after.
        own_tools: What it may offer the model besides the episode's tools.
    """
    events = list(json_lines(ended.stdout))
    start = next((event for event in events if event.get("subtype") == "init"), {})
    model = _plain(start["model"]) if "model" in start else None
    steps = list(_steps(events, transcripts, model))
    usage = [step.usage for step in steps if step.usage]
    # A subagent that works on after one result leads to another.
    last = next((event for event in reversed(events) if event.get("type") == "result" or _is_reply(event)), None)
    if last and last["type"] == "result":
        attempt = _ending(last, events)
        usage = _billed(events, usage) or usage
    else:
        attempt = _cut_short(ended, events)
    if foreign := [name for name in start.get("tools", []) if not name.startswith(_PREFIX) and name not in own_tools]:
        attempt = Attempt(
            "error", error=f"Claude Code offered the model tools of its own: {', '.join(foreign)}.", spoilt=True
        )
    return replace(attempt, harness_version=start.get("claude_code_version"), model=model, usage=usage, steps=steps)


def _is_reply(event: _Event) -> bool:
    # Claude Code prints an API error as a message from a made-up model.
    return event.get("type") == "assistant" and event["message"].get("model") != "<synthetic>"


def _plain(model: str) -> str:
    return model.removesuffix("[1m]")


def _steps(events: Sequence[_Event], transcripts: str, main_model: str | None) -> Iterator[Step]:
    # Each block of a reply is an event of its own.
    replies: dict[str, list[_Event]] = {}
    for event in filter(_is_reply, events):
        replies.setdefault(event["message"]["id"], []).append(event)
    stored = {event["message"]["id"]: event["message"] for event in filter(_is_reply, json_lines(transcripts))}
    results = {
        (event.get("parent_tool_use_id"), block["tool_use_id"]): block
        for event in events
        if event.get("type") == "user"
        for block in _blocks([event], "tool_result")
    }
    subagents: dict[str, str] = {}
    for key, parts in replies.items():
        message, parent = parts[-1]["message"], parts[-1].get("parent_tool_use_id")
        # A gateway may answer under another name than the one that was asked for, and priced.
        model = main_model if main_model and not parent else message["model"]
        yield Step(
            "agent",
            "\n".join(block["text"] for block in _blocks(parts, "text")),
            "\n".join(block["thinking"] for block in _blocks(parts, "thinking")) or None,
            [_use(block, results.get((parent, block["id"]))) for block in _blocks(parts, "tool_use")],
            _usage(model, (stored.get(key) or message).get("usage") or {}, _REPLY_TOKENS),
            subagents.setdefault(parent, f"subagent {len(subagents) + 1}") if parent else None,
        )


def _blocks(events: Sequence[_Event], kind: str) -> list[_Event]:
    contents = (event["message"]["content"] for event in events)
    return [block for content in contents if isinstance(content, list) for block in content if block["type"] == kind]


def _use(call: _Event, result: _Event | None) -> ToolUse:
    arguments = call["input"]
    if not isinstance(arguments, dict):
        arguments = json.dumps(arguments)
    elif isinstance(unparsed := arguments.get("__unparsedToolInput"), dict):
        arguments = str(unparsed.get("raw", ""))
    use = ToolUse(call["id"], call["name"].removeprefix(_PREFIX), arguments)
    if result is None:
        return use
    content = result.get("content") or ""
    if not isinstance(content, str):
        content = "\n".join(block["text"] if block["type"] == "text" else json.dumps(block) for block in content)
    return replace(use, result=content, failed=bool(result.get("is_error")))


def _usage(model: str, counts: Mapping[str, Any], names: Sequence[str]) -> Usage | None:
    fresh, output, read, written = (counts.get(name) or 0 for name in names)
    return Usage(model, fresh + read + written, output, read, written) if fresh or output or read or written else None


def _billed(events: Sequence[_Event], shown: Sequence[Usage]) -> list[Usage]:
    """This turn's tokens, with those of empty replies and of summaries, which no step shows."""
    # `modelUsage` takes in earlier turns, and `usage` leaves out subagents.
    counts = (each for event in events for each in event.get("model_usage_since_last_result", {}).items())
    sums = by_model(filter(None, (_usage(_plain(model), tokens, _RESULT_TOKENS) for model, tokens in counts)))
    replies = Counter(each.model for each in shown)
    return [replace(each, requests=replies[each.model] or 1) for each in sums]


def _ending(result: _Event, events: Sequence[_Event]) -> Attempt:
    if stop := _GRADED.get(result.get("terminal_reason") or ""):
        return Attempt(stop)
    if not result.get("is_error"):
        return Attempt(answer=result.get("result") or "")
    if result.get("stop_reason") == "refusal":
        return Attempt()
    said = next((event for event in reversed(events) if event.get("type") == "assistant"), {})
    if said.get("error") == "max_output_tokens":
        return Attempt("context")
    detail = result.get("result") or " ".join(result.get("errors") or []) or result.get("subtype")
    return Attempt("error", error=f"Claude Code failed: {detail}", retry_after=_wait(_failing(events)))


def _cut_short(ended: Exit, events: Sequence[_Event]) -> Attempt:
    if ended.status is not None:
        said = last_words(replace(ended, stdout=""), 1000)
        return Attempt("error", error=f"Claude Code exited with status {ended.status} and no result: {said}")
    if retry := _failing(events):
        error = (
            f"The model's API was failing ({retry.get('error_status') or retry.get('error')}) when the time ran out."
        )
        return Attempt("error", error=error, retry_after=_wait(retry))
    if not any(map(_is_reply, events)):
        return Attempt("error", error="The model had not replied when the time ran out.")
    return Attempt("time")


def _failing(events: Sequence[_Event]) -> _Event:
    """The last retry, if no reply has come since."""
    last = next((event for event in reversed(events) if _is_reply(event) or event.get("subtype") == "api_retry"), {})
    return {} if _is_reply(last) else last


def _wait(retry: _Event) -> float | None:
    return float(retry["retry_delay_ms"]) / 1000 if retry.get("error_status") == 429 else None
