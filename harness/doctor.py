"""Checking that an agent can start, reach its model and make one call, before a run is spent on it."""

from contextlib import AbstractAsyncContextManager
from dataclasses import asdict, dataclass, replace
from typing import Any

from workfloor.harness.agents import SCRIPTS, check_agent, kind_of, open_speaker
from workfloor.harness.attempts import Attempt
from workfloor.harness.conversation import Speaker, converse, limits_of
from workfloor.harness.play import begin
from workfloor.harness.redaction import redact
from workfloor.harness.settings import Settings
from workfloor.scenarios.catalogue import tasks
from workfloor.shared_state.errors import InputError

MESSAGE = (
    "This is only a test of the connection, so change nothing, whatever the assignment says. "
    "Call the get_assignment tool once, and then reply with the name of the company."
)
MOST_REPLIES = 6
STORE_TASK = "store/final-clearance/1"


@dataclass(frozen=True)
class Finding:
    check: str
    ok: bool
    detail: str

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


async def examine(settings: Settings) -> list[Finding]:
    """The checks in order, up to the first that fails.

    Raises:
        InputError: There is no such agent, or a setting does not suit it.
    """
    store_only = kind_of(settings.agent).store_only
    if store_only:
        settings = replace(settings, pattern=STORE_TASK, split=None)
    check_agent(settings)
    if settings.agent in SCRIPTS:
        where = " It plays only store tasks." if store_only else ""
        return [Finding("set-up", True, f"{settings.agent} is a script, and needs no program, key or model.{where}")]
    try:
        async with _open_for_a_call(settings) as speaker:
            return await _try_a_call(speaker, settings)
    except InputError as error:
        return [Finding("set-up", False, redact(str(error)))]


def _open_for_a_call(settings: Settings) -> AbstractAsyncContextManager[Speaker]:
    if settings.agent != "triage-plus-model" or not settings.model:
        return open_speaker(settings)
    # Its routine would play the whole term, perhaps with no request. React asks through the same client.
    return open_speaker(replace(settings, agent="react"))


async def _try_a_call(speaker: Speaker, settings: Settings) -> list[Finding]:
    limits = replace(limits_of(settings), replies=MOST_REPLIES)
    # Some endpoints take only so many tools, so it is the task with the most.
    widest = max(tasks(settings.pattern), key=lambda task: _tool_count(settings, task.id))
    with begin(settings, widest.id) as episode:
        async with speaker.open(episode) as conversation:
            attempt = await converse(conversation, MESSAGE, limits, lambda _: None)
        made, offered = [call.tool for call in episode.calls() if call.status == "ok"], len(episode.tools())
    findings = [Finding("set-up", True, f"{' '.join(filter(None, [settings.agent, attempt.harness_version]))} starts.")]
    if attempt.stop == "error":
        findings.append(Finding("model", False, attempt.error or "The agent failed."))
    elif attempt.stop == "context":
        findings.append(Finding("model", False, f"Its context is too small for {offered} tools. Try --tools needed."))
    else:
        findings.append(Finding("model", True, _describe_model(attempt)))
        if made:
            findings.append(Finding("tool call", True, f"It called {made[0]}, of {offered} tools."))
        else:
            ending = f"It said: {attempt.answer[:300]}" if attempt.answer else f"Its stop was {attempt.stop!r}."
            findings.append(Finding("tool call", False, f"No call reached the server. {ending}"))
    return [replace(each, detail=redact(each.detail, attempt.secrets)) for each in findings]


def _tool_count(settings: Settings, task_id: str) -> int:
    with begin(settings, task_id) as episode:
        return len(episode.dispatcher.effects())


def _describe_model(attempt: Attempt) -> str:
    if attempt.input_tokens is None:
        return "The agent ran, and reported no tokens."
    cost = (
        "Its price is not known; --price gives one."
        if attempt.cost_usd is None
        else f"That cost ${attempt.cost_usd:.4f}."
    )
    return f"{attempt.model or 'It'} replied: {attempt.input_tokens:,} tokens in, {attempt.output_tokens:,} out. {cost}"
