"""How a turn of Codex's ended, from its rollout files and what `codex exec --json` printed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from workfloor.harness.adapters.codex_rollouts import Thread
from workfloor.harness.adapters.codex_steps import NAMESPACE, read_steps, tools_in
from workfloor.harness.adapters.programs import Exit, json_lines, last_words
from workfloor.harness.attempts import Attempt
from workfloor.harness.models.faults import read_failure
from workfloor.harness.models.model import ModelError

_Item = Mapping[str, Any]

# No setting removes these. They reach only the episode's server.
_RESOURCE_TOOLS = frozenset({"list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"})
_NATIVE_TOOLS = frozenset(
    {
        *("exec", "wait", "tool_search", "update_plan", "collaboration", "list_agent_models", "clock"),
        *("send_message_to_user_async", "send_user_message_async", "request_user_input_async"),
    }
)
_ALLOWED = {"controlled": _RESOURCE_TOOLS | {NAMESPACE}, "native": _RESOURCE_TOOLS | _NATIVE_TOOLS | {NAMESPACE}}
"""Tools, and whole namespaces."""
_FOREIGN_DEEDS = ("CommandExecution", "FileChange", "ImageView", "ImageGeneration", "WebSearch")
_DECLARED_TO_SCRIPTS = re.compile(r"^declare const tools: \{ (\w+)\(", re.MULTILINE)


def read_attempt(ended: Exit, threads: Sequence[Thread], profile: str) -> Attempt:
    """The account of one turn. The main thread is the first."""
    steps = read_steps(threads)
    main = threads[0] if threads else Thread(None, [])
    if foreign := sorted({name for thread in threads for name in _foreign(thread, _ALLOWED[profile])}):
        ending = replace(_fault(f"Codex offered the model tools of its own: {', '.join(foreign)}."), spoilt=True)
    elif results := _events(main, "task_complete"):
        ending = _subagents_fault(threads[1:]) or _ending(results[-1])
    else:
        ending = _cut_short(ended, replied=bool(steps))
    models = (line["payload"].get("model") for line in main.lines if line.get("type") == "turn_context")
    return replace(ending, model=next(models, None), steps=steps, usage=[step.usage for step in steps if step.usage])


def _events(thread: Thread, kind: str) -> list[_Item]:
    return [line["payload"] for line in thread.lines if line.get("payload", {}).get("type") == kind]


def _fault(error: str) -> Attempt:
    return Attempt("error", error=error)


def _ending(result: _Item) -> Attempt:
    if not (error := result.get("error")):
        return Attempt(answer=result.get("last_agent_message") or "")
    if error.get("codex_error_info") == "context_window_exceeded":
        return Attempt("context")
    # Codex knows only OpenAI's wording, and quotes what another server said.
    try:
        read_failure(400, error["message"])
    except ModelError as failure:
        return Attempt("context") if failure.kind == "context" else _fault(f"Codex failed: {error['message']}")
    return Attempt()


def _subagents_fault(subagents: Sequence[Thread]) -> Attempt | None:
    """Their parent is told, and goes on as if the work could not be done."""
    last_results = (result for thread in subagents for result in _events(thread, "task_complete")[-1:])
    return next((ending for ending in map(_ending, last_results) if ending.stop == "error"), None)


def _cut_short(ended: Exit, *, replied: bool) -> Attempt:
    events = list(json_lines(ended.stdout))
    last = events[-1] if events else {}
    if ended.status is not None:
        if "required MCP servers failed to initialize" in ended.stderr:
            return _fault("Codex never listed the episode's tools.")
        said = last["error"]["message"] if last.get("type") == "turn.failed" else last_words(ended)
        return _fault(f"Codex exited with status {ended.status} and no result: {said}")
    if last.get("type") == "error":
        return _fault(f"The model's API was failing when the time ran out: {last.get('message')}")
    return Attempt("time") if replied else _fault("The model had not replied when the time ran out.")


def _foreign(thread: Thread, allowed: frozenset[str]) -> Iterator[str]:
    """Codex records the tools on offer only for its newer models, so what was done is looked at too."""
    for listing in (*_events(thread, "additional_tools"), *_events(thread, "tool_search_output")):
        for namespace, tool in tools_in(listing):
            name = tool.get("name", tool["type"])
            offered = [name if namespace in (None, "functions") else f"{namespace}__{name}"]
            if name == "exec":
                offered += _DECLARED_TO_SCRIPTS.findall(tool.get("description", ""))
            yield from (each for each in offered if not {each, each.rpartition("__")[0]} & allowed)
    deeds = (event["item"].get("type") for event in _events(thread, "item_completed"))
    yield from (deed for deed in deeds if deed in _FOREIGN_DEEDS)
