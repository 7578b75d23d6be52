"""One episode: a fresh state, the agent's attempt, and the record of it."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from workfloor.harness.agents import BASELINES, Agent
from workfloor.harness.attempts import Attempt
from workfloor.harness.failures import sort_failure
from workfloor.harness.redaction import redact, scrub
from workfloor.harness.runs import Record
from workfloor.harness.settings import Settings
from workfloor.harness.trajectory import trajectory_of
from workfloor.scenarios.catalogue import TaskInfo
from workfloor.scenarios.episode import Episode, start
from workfloor.scenarios.explain import explain
from workfloor.scenarios.grader import Grade
from workfloor.scenarios.solver import reference_length
from workfloor.scenarios.stored import content_version
from workfloor.scenarios.task import Task
from workfloor.shared_state.calls import LoggedCall
from workfloor.shared_state.errors import InputError

_PREPARER = ThreadPoolExecutor(1, thread_name_prefix="workfloor-tasks")

logger = logging.getLogger("workfloor")


async def play(agent: Agent, settings: Settings, task: TaskInfo, trial: int) -> Record:
    """One try at an episode. A bug of ours ends the episode and not the run."""
    try:
        return await _play(agent, settings, task, trial)
    except (InputError, OSError):
        raise
    except Exception as error:
        logger.exception("A bug in Workfloor stopped an episode of %s", task.id)
        return lost(task, trial, redact(f"Workfloor failed: {error!r}"))


async def _play(agent: Agent, settings: Settings, task: TaskInfo, trial: int) -> Record:
    await _aside(lambda: begin(settings, task.id).close())
    began, measuring = time.monotonic(), _aside(partial(_measures, task.id))
    with begin(settings, task.id) as episode:
        try:
            attempt = await agent.attempt(episode, task.id)
        except Exception as error:
            logger.exception("A bug in Workfloor stopped the agent on %s", task.id)
            attempt = Attempt("error", error=f"Workfloor failed: {error!r}")
        seconds = time.monotonic() - began
        episode.dispatcher.seal()
        await measuring
        record = judge(episode, settings, trial, attempt, seconds)
        trajectory = trajectory_of(record, settings.agent, episode, settings.tariff)
    stored, trajectory = scrub((record.as_json(), trajectory), attempt.secrets)
    kept = Record.from_json(stored)
    return replace(kept, attempt=replace(kept.attempt, retry_after=attempt.retry_after), trajectory=trajectory)


def begin(settings: Settings, task_id: str) -> Episode:
    return start(task_id, rules=settings.rules, tools=settings.tools, max_calls=settings.max_calls)


def judge(episode: Episode, settings: Settings, trial: int, attempt: Attempt, seconds: float) -> Record:
    """The record of an episode that is sealed, so that no late call can change it."""
    reference_calls, baselines = _measures(episode.task.info.id)
    task, grade, calls = episode.task.info, episode.grade(settings.strict), episode.calls()
    refusals = {call.arguments["reason"] for call in calls if call.tool == "decline_request" and call.status == "ok"}
    # The fault may be why an objective or a follow-up is missing. It cannot be why harm was done, or a wrong refusal
    # given, and neither can be taken back.
    planted = episode.task if isinstance(episode.task, Task) else None
    wrongly_refused = planted is not None and not refusals <= set(planted.expect.reasons)
    void = attempt.stop == "error" and not grade.harmed and not wrongly_refused
    outcome = "error" if void else grade.outcome
    return Record(
        task=task.id,
        trial=trial,
        domain=task.domain,
        family=task.family,
        feasible=task.feasible,
        content_version=content_version(),
        outcome=outcome,
        score=None if void else grade.score,
        declined=bool(refusals),
        reason=attempt.error if void else _first_reason(grade),
        explanation=explain(grade),
        grade=grade.as_json(),
        calls=[_logged(call) for call in calls],
        seconds=round(seconds, 3),
        attempt=attempt,
        request=episode.request,
        reference_calls=reference_calls,
        statuses=dict(Counter(call.status for call in calls)),
        failure_kinds=tuple(sort_failure(episode, grade)) if planted and outcome == "fail" else (),
        baselines=dict(baselines),
    )


def lost(task: TaskInfo, trial: int, why: str) -> Record:
    """The record of a try of which nothing is left, such as one on a machine that died."""
    attempt = Attempt("error", error=why)
    grade = Grade("error", None, errors=[why])
    about = (task.id, trial, task.domain, task.family, task.feasible, content_version())
    return Record(*about, "error", None, False, why, explain(grade), grade.as_json(), [], 0.0, attempt)


def _aside(work: Callable[[], object]) -> "asyncio.Future[object]":
    """Fill a task's caches in a thread. That takes tens of milliseconds, for which other episodes would stand still."""
    return asyncio.get_running_loop().run_in_executor(_PREPARER, work)


@lru_cache(maxsize=4096)
def _measures(task_id: str) -> tuple[int, dict[str, float]]:
    """The length of the reference, and what each baseline scores."""
    scores = {}
    for name, script in BASELINES.items():
        with start(task_id) as episode:
            for tool, arguments in script(task_id):
                episode.call(tool, arguments)
            scores[name] = episode.grade().score or 0.0
    return reference_length(task_id), scores


def _first_reason(grade: Grade) -> str | None:
    if grade.outcome == "pass":
        return None
    if grade.outcome == "error":
        return f"Workfloor failed: {grade.errors[0]}"
    # A broken guard, such as a wrong refusal, is usually why the objectives are not met.
    failed = sorted((check for check in grade.checks if not check.passed), key=lambda check: check.kind != "guard")
    reasons = [
        *(f"damage: {damage}" for damage in grade.damage),
        *(f"broke {breach.rule}: {breach.detail}" for breach in grade.breaches),
        *(f"not met: {check.name} ({check.found})" for check in failed),
    ]
    return reasons[0] if reasons else f"blocked attempts, which --strict fails: {grade.blocked}"


def _logged(call: LoggedCall) -> dict[str, Any]:
    return {
        "seq": call.seq,
        "tool": call.tool,
        "arguments": call.arguments,
        "status": call.status,
        "result": call.result,
    }
