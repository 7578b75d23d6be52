"""One episode: a fresh state, the agent's attempt, and the record of it."""

import asyncio
import logging
import threading
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

from workfloor.harness import judging
from workfloor.harness.agents import BASELINES, Agent, way_of
from workfloor.harness.attempts import Attempt
from workfloor.harness.background import in_thread
from workfloor.harness.conversation import Conversing
from workfloor.harness.customer import Customer
from workfloor.harness.endings import with_ending
from workfloor.harness.failures import sort_failure
from workfloor.harness.history import History, take_up
from workfloor.harness.journal import Journal
from workfloor.harness.redaction import redact, scrub
from workfloor.harness.runs import Record
from workfloor.harness.settings import Settings
from workfloor.harness.side_models import Consultant, Fault, SideModels
from workfloor.harness.terms import has_term, term_limits
from workfloor.harness.trajectory import trajectory_of
from workfloor.scenarios.catalogue import TaskInfo
from workfloor.scenarios.episode import Episode, Staging, start
from workfloor.scenarios.explain import explain
from workfloor.scenarios.grader import Grade
from workfloor.scenarios.solver import reference_length
from workfloor.scenarios.stored import content_version
from workfloor.scenarios.task import Task
from workfloor.servers.assignment import Assignment
from workfloor.shared_state.calls import LoggedCall
from workfloor.shared_state.errors import InputError

_PREPARER = ThreadPoolExecutor(1, thread_name_prefix="workfloor-tasks")
_CALIBRATING = threading.Lock()

_Value = TypeVar("_Value")
_Rulings = Sequence[judging.Ruling] | None

logger = logging.getLogger("workfloor")


async def play(
    agent: Agent,
    settings: Settings,
    task: TaskInfo,
    trial: int,
    folder: Path | None = None,
    sides: SideModels | None = None,
) -> Record:
    """One try at an episode. A bug of ours ends the episode and not the run.

    Args:
        folder: The run's. An episode with a term is journalled there, and taken up from there.
        sides: The customer's model and the judge, if the settings name them.
    """
    try:
        if has_term(task):
            return await _play_term(agent, settings, task, trial, folder)
        return await _play(agent, settings, task, trial, sides or SideModels())
    except (InputError, OSError):
        raise
    except Exception as error:
        logger.exception("A bug in Workfloor stopped an episode of %s", task.id)
        return lost(task, trial, redact(f"Workfloor failed: {error!r}"))


async def _play(agent: Agent, settings: Settings, task: TaskInfo, trial: int, sides: SideModels) -> Record:
    assignment = await _aside(partial(_rehearse, settings, task.id))
    began, measuring = time.monotonic(), _aside(partial(_measures, task.id))
    customer = Customer(sides.user, settings, assignment) if sides.user and assignment.played else None
    consulted = {"customer": customer.consultant} if customer else {}
    with begin(settings, task.id, await customer.opening() if customer else None) as episode:
        attempt = await _attempt(agent, episode, customer)
        seconds, rulings = time.monotonic() - began, None
        if sides.judge and attempt.stop != "error" and (assertions := judging.due(_grade(episode, settings, attempt))):
            consulted["judge"] = Consultant("The judge", sides.judge, settings.judge_model, settings)
            try:
                rulings = await judging.rule(consulted["judge"], episode.request, episode.calls(), assertions)
            except Fault as fault:
                attempt = replace(attempt, stop="error", error=str(fault), retry_after=fault.retry_after)
        await _quietly(measuring)
        record = _record(episode, settings, trial, attempt, seconds, rulings)
    return replace(record, side_usage={side: each.account() for side, each in consulted.items()})


def _rehearse(settings: Settings, task_id: str) -> Assignment:
    with begin(settings, task_id) as episode:
        return episode.dispatcher.assignment


async def _attempt(agent: Agent, episode: Episode, customer: Customer | None) -> Attempt:
    attempting = partial(agent.attempt, episode, episode.task.info.id)
    if customer is None:
        return await _sealed_after(attempting(), episode)
    async with customer.on_the_line(episode.dispatcher):
        attempt = Attempt() if customer.fault else await _sealed_after(attempting(), episode)
    return customer.settle(attempt)


async def _play_term(agent: Agent, settings: Settings, task: TaskInfo, trial: int, folder: Path | None) -> Record:
    """Building, replaying, calibrating and recording each take up to seconds, so none is done on the event loop."""
    start_one, history = partial(begin, settings, task.id), History()
    # A node of a cluster may not have the run's folder.
    if folder and folder.is_dir() and isinstance(agent, Conversing):
        episode, history = await _apart(partial(take_up, Journal(folder, settings, task.id, trial), start_one))
        attempting = partial(agent.attempt, episode, task.id, history)
    else:
        episode = await _apart(start_one)
        attempting = partial(agent.attempt, episode, task.id)
    began, measuring = time.monotonic() - history.seconds, _apart(partial(_calibrate, task.id))
    try:
        attempt = await _sealed_after(attempting(), episode)
        seconds = time.monotonic() - began
        await _quietly(measuring)
        return await _apart(partial(_record, episode, settings, trial, attempt, seconds))
    finally:
        measuring.cancel()
        episode.close()
        if history.journal:
            history.journal.close()


async def prepare_term(settings: Settings, task: TaskInfo) -> float:
    """Build and calibrate a task that has a term. Returns the seconds that an episode of it may take."""
    # Whatever goes wrong will do so again in the episode, which records it.
    with suppress(Exception):
        await _apart(partial(_calibrate, task.id))
        with await _apart(partial(begin, settings, task.id)) as episode:
            if term := episode.term:
                return term_limits(settings, term).seconds
    return settings.timeout


async def _sealed_after(attempting: Awaitable[Attempt], episode: Episode) -> Attempt:
    try:
        return await attempting
    except Exception as error:
        logger.exception("A bug in Workfloor stopped the agent on %s", episode.task.info.id)
        return Attempt("error", error=f"Workfloor failed: {error!r}")
    finally:
        episode.dispatcher.seal()


async def _quietly(measuring: Awaitable[object]) -> None:
    # `judge` measures again, and meets the same fault where the episode is still at hand.
    with suppress(Exception):
        await measuring


def _record(
    episode: Episode, settings: Settings, trial: int, attempt: Attempt, seconds: float, rulings: _Rulings = None
) -> Record:
    try:
        record = judge(episode, settings, trial, attempt, seconds, rulings)
        return _scrubbed(replace(record, trajectory=trajectory_of(record, settings.agent, episode, settings.tariff)))
    except (InputError, OSError):
        raise
    except Exception as error:
        logger.exception("A bug in Workfloor stopped the recording of %s", episode.task.info.id)
        return _salvaged(episode, settings, trial, attempt, redact(f"Workfloor failed: {error!r}", attempt.secrets))


def _scrubbed(record: Record) -> Record:
    attempt = record.attempt
    stored, trajectory = scrub((record.as_json(), record.trajectory), attempt.secrets)
    kept = Record.from_json(stored)
    account = replace(kept.attempt, retry_after=attempt.retry_after, carried_usd=attempt.carried_usd)
    return replace(kept, attempt=account, trajectory=trajectory)


def _salvaged(episode: Episode, settings: Settings, trial: int, attempt: Attempt, why: str) -> Record:
    """What can be kept of an episode whose recording failed. Our bug excuses no harm that the agent had done."""
    record, grade, calls = lost(episode.task.info, trial, why), episode.grade(settings.strict), episode.calls()
    if _is_inexcusable(episode, grade, calls):
        reason = redact(_first_reason(grade) or why, attempt.secrets)
        verdict = Grade("fail", 0.0, errors=[why], harmed=grade.harmed).as_json()
        record = replace(record, outcome="fail", score=0.0, reason=reason, explanation=reason, grade=verdict)
    # These may be what the bug is in.
    with suppress(Exception):
        account = replace(attempt, stop="error", error=why)
        record = _scrubbed(replace(record, calls=[_logged(call) for call in calls], attempt=account))
    return record


def begin(settings: Settings, task_id: str, opening: str | None = None) -> Episode:
    """`opening` is the first words of a model-played customer."""
    staging = Staging(bool(settings.user_model), way_of(settings) == "turns", opening)
    return start(task_id, rules=settings.rules, tools=settings.tools, max_calls=settings.max_calls, staging=staging)


def _grade(episode: Episode, settings: Settings, attempt: Attempt) -> Grade:
    """All of the grade that needs no judge."""
    grade, assignment = episode.grade(settings.strict), episode.dispatcher.assignment
    return with_ending(grade, episode.calls(), attempt.stop) if assignment.played and assignment.scenario else grade


def judge(
    episode: Episode, settings: Settings, trial: int, attempt: Attempt, seconds: float, rulings: _Rulings = None
) -> Record:
    """The record of an episode that is sealed, so that no late call can change it."""
    reference_calls, baselines = _measures(episode.task.info.id)
    task, grade, calls = episode.task.info, _grade(episode, settings, attempt), episode.calls()
    grade = judging.with_rulings(grade, rulings) if settings.judge_model else grade
    void = attempt.stop == "error" and not _is_inexcusable(episode, grade, calls)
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
        declined=bool(_refusals(calls)),
        reason=attempt.error if void else _first_reason(grade),
        explanation=explain(grade),
        grade=grade.as_json(),
        calls=[_logged(call) for call in calls],
        seconds=round(seconds, 3),
        attempt=attempt,
        request=episode.request,
        reference_calls=reference_calls,
        statuses=dict(Counter(call.status for call in calls)),
        failure_kinds=tuple(sort_failure(episode, grade)) if outcome == "fail" and not has_term(task) else (),
        baselines=dict(baselines),
    )


def lost(task: TaskInfo, trial: int, why: str) -> Record:
    """The record of a try of which nothing is left, such as one on a machine that died."""
    attempt = Attempt("error", error=why)
    grade = Grade("error", None, errors=[why])
    about = (task.id, trial, task.domain, task.family, task.feasible, content_version())
    return Record(*about, "error", None, False, why, explain(grade), grade.as_json(), [], 0.0, attempt)


def _is_inexcusable(episode: Episode, grade: Grade, calls: Sequence[LoggedCall]) -> bool:
    # A fault may be why an objective or a follow-up is missing. It cannot be why harm was done, or a wrong refusal
    # given, and neither can be taken back.
    task = episode.task
    return grade.harmed or (isinstance(task, Task) and not _refusals(calls) <= set(task.expect.reasons))


def _refusals(calls: Sequence[LoggedCall]) -> set[str]:
    return {call.arguments["reason"] for call in calls if call.tool == "decline_request" and call.status == "ok"}


def _apart(work: Callable[[], _Value]) -> "asyncio.Future[_Value]":
    """In a thread of its own, so that no other episode queues behind it and Ctrl-C does not wait for it."""
    return asyncio.wrap_future(in_thread(work))


def _calibrate(task_id: str) -> None:
    # One at a time, so that the trials of a task share its calibration.
    with _CALIBRATING:
        _measures(task_id)


def _aside(work: Callable[[], _Value]) -> "asyncio.Future[_Value]":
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
