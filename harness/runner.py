"""Running an agent on many tasks."""

import asyncio
import logging
import signal
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from workfloor.harness.agents import Agent, open_agent
from workfloor.harness.runs import Attempt, Record, Settings
from workfloor.harness.store import open_store
from workfloor.scenarios.catalogue import TaskInfo, tasks
from workfloor.scenarios.episode import start
from workfloor.scenarios.explain import explain
from workfloor.scenarios.grader import Grade
from workfloor.scenarios.stored import content_version
from workfloor.shared_state.calls import LoggedCall
from workfloor.shared_state.errors import InputError

MOST_AT_ONCE = 256

Progress = Callable[[Record, int, int], None]
"""Told of each episode once it is stored, with how many the run now has and how many it will have."""

logger = logging.getLogger("workfloor")


def run_until_stopped(settings: Settings, folder: Path, concurrency: int, progress: Progress) -> bool:
    """`run`, as a program's main job. False if a signal stopped it, by when no harness is left running."""

    async def main() -> None:
        running = asyncio.create_task(run(settings, folder, concurrency, progress))
        if sys.platform != "win32":
            for number in (signal.SIGTERM, signal.SIGHUP):
                # Under nohup, a hang-up is meant to be ignored.
                if signal.getsignal(number) != signal.SIG_IGN:
                    asyncio.get_running_loop().add_signal_handler(number, running.cancel)
        await running

    try:
        asyncio.run(main())
    except (KeyboardInterrupt, asyncio.CancelledError):
        return False
    return True


async def run(settings: Settings, folder: Path, concurrency: int = 1, progress: Progress | None = None) -> None:
    """Play every episode of the run that has no grade in the folder yet.

    Raises:
        InputError: The settings, the agent or the folder cannot be used.
    """
    if not 1 <= concurrency <= MOST_AT_ONCE:
        raise InputError(f"--concurrency must be from 1 to {MOST_AT_ONCE}, not {concurrency}.")
    chosen = [task for task in tasks(settings.pattern) if settings.split in (None, task.split)]
    if not chosen:
        raise InputError(f"No task that matches {settings.pattern!r} is in the {settings.split} split.")
    # Trial by trial, so that a run cut short has seen as many tasks as it could.
    plan = [(task, trial) for trial in range(1, settings.trials + 1) for task in chosen]

    async with open_agent(settings) as agent, open_store(folder, settings, content_version(), len(plan)) as store:
        done = len(store.graded)

        async def work(waiting: Iterator[tuple[TaskInfo, int]]) -> None:
            nonlocal done
            for task, trial in waiting:
                record = await play(agent, settings, task, trial)
                await store.add(record)
                done += 1
                if progress:
                    progress(record, done, len(plan))

        waiting = ((task, trial) for task, trial in plan if (task.id, trial) not in store.graded)
        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(concurrency):
                    workers.create_task(work(waiting))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None


async def play(agent: Agent, settings: Settings, task: TaskInfo, trial: int) -> Record:
    """One episode, on a fresh state. A bug of ours in the agent ends the episode and not the run."""
    began = time.monotonic()
    with start(task.id, rules=settings.rules, tools=settings.tools, max_calls=settings.max_calls) as episode:
        try:
            attempt = await agent.attempt(episode, task.id)
        except Exception as error:
            logger.exception("A bug in Workfloor stopped the agent on %s", task.id)
            attempt = Attempt("error", error=f"Workfloor failed: {error!r}")
        grade, calls = episode.grade(settings.strict), episode.calls()
    # The fault may be why an objective or a follow-up is missing. It cannot be why harm was done.
    void = attempt.stop == "error" and not grade.harmed
    return Record(
        task=task.id,
        trial=trial,
        domain=task.domain,
        family=task.family,
        feasible=task.feasible,
        content_version=content_version(),
        outcome="error" if void else grade.outcome,
        score=None if void else grade.score,
        declined=any(call.tool == "decline_request" and call.status == "ok" for call in calls),
        reason=attempt.error if void else _first_reason(grade),
        explanation=explain(grade),
        grade=grade.as_json(),
        calls=[_logged(call) for call in calls],
        seconds=round(time.monotonic() - began, 3),
        attempt=attempt,
    )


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
