"""Running an agent on many tasks."""

import asyncio
import atexit
import gc
import math
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from workfloor.harness.agents import SCRIPTS, check_agent, open_agent, require_prices
from workfloor.harness.carried_scenarios import keep_scenarios
from workfloor.harness.imported_data import require_same_import
from workfloor.harness.play import play
from workfloor.harness.runs import Record, Run
from workfloor.harness.settings import Settings
from workfloor.harness.side_models import open_side_models, together
from workfloor.harness.store import open_store
from workfloor.scenarios.catalogue import TaskInfo, tasks
from workfloor.scenarios.stored import content_version
from workfloor.shared_state.errors import InputError, unknown

MOST_AT_ONCE = 256
MOST_RETRIES = 10
EXECUTORS = ("local", "ray")

FIRST_WAIT_SECONDS = 1.0
"""Before the first retry of an episode. It doubles with each."""
LONGEST_WAIT_SECONDS = 900
"""An endpoint that asks for a longer rest than this is not tried again until the run is resumed."""

_UNCOUNTED = (
    "The agent or its endpoint does not report its tokens, so a limit on money cannot be kept. "
    "The run has stopped. Have it report them, or leave the limit out."
)

Progress = Callable[[Record, int, int], None]
"""Told of each episode once it is stored, with how many the run now has and how many it will have."""

Player = Callable[[TaskInfo, int], Awaitable[Record]]
"""Makes one try at a task's trial, here or on another machine."""


@dataclass(frozen=True)
class Pace:
    """How a run is carried out. None of it changes a grade, so a run may resume with another."""

    concurrency: int = 1
    retries: int = 2
    """Further tries at an episode that ends in `error`."""
    executor: str = "local"
    max_run_cost: float | None = None
    """Dollars, over every command that has added to the run, after which no episode is started."""

    def __post_init__(self) -> None:
        if not 1 <= self.concurrency <= MOST_AT_ONCE:
            raise InputError(f"--concurrency must be from 1 to {MOST_AT_ONCE}, not {self.concurrency}.")
        if not 0 <= self.retries <= MOST_RETRIES:
            raise InputError(f"--retries must be from 0 to {MOST_RETRIES}, not {self.retries}.")
        if self.executor not in EXECUTORS:
            raise InputError(unknown("executor", self.executor, EXECUTORS))
        if self.max_run_cost is not None and not 0 < self.max_run_cost < math.inf:
            raise InputError(f"--max-run-cost must be a number of dollars above 0, not {self.max_run_cost:g}.")


def until_stopped(job: Coroutine[Any, Any, None]) -> bool:
    """Do a program's main job. False if a signal stopped it, by when no harness is left running."""

    async def main() -> None:
        running = asyncio.create_task(job)
        if sys.platform != "win32":
            for number in (signal.SIGTERM, signal.SIGHUP):
                # Under nohup, a hang-up is meant to be ignored.
                if signal.getsignal(number) != signal.SIG_IGN:
                    asyncio.get_running_loop().add_signal_handler(number, running.cancel)
        await running

    # Most of what a run allocates is kept, so looking for garbage as often as Python does is a waste.
    gc.set_threshold(50_000)
    # And at exit, that would take most of a second.
    atexit.register(gc.freeze)
    try:
        asyncio.run(main())
    except (KeyboardInterrupt, asyncio.CancelledError):
        return False
    return True


def chosen_tasks(settings: Settings) -> list[TaskInfo]:
    """Raises InputError if there are none."""
    chosen = [task for task in tasks(settings.pattern) if settings.split in (None, task.split)]
    if not chosen:
        raise InputError(f"No task that matches {settings.pattern!r} is in the {settings.split} split.")
    return chosen


def require_same_tasks(run: Run, chosen: Iterable[TaskInfo]) -> None:
    """Raises InputError if the run has played a task that its pattern does not give now."""
    require_same_import(run)
    if others := {record.task for record in run.records} - {task.id for task in chosen}:
        raise InputError(
            f"{run.folder} holds episodes of {min(others)}, which {run.settings.pattern!r} no longer gives. "
            "If its scenario file was edited, undo that or give another --out."
        )


async def run(
    settings: Settings,
    folder: Path,
    concurrency: int = 1,
    progress: Progress | None = None,
    *,
    pace: Pace | None = None,
    begun: Callable[[Run], None] | None = None,
) -> None:
    """Play every episode of the run that has no grade in the folder yet.

    Args:
        pace: In place of `concurrency`, for a caller that sets more than that.
        begun: Told what the folder already holds, before any episode is played.

    Raises:
        InputError: The settings, the agent or the folder cannot be used.
    """
    pace = pace or Pace(concurrency)
    chosen = chosen_tasks(settings)
    check_agent(settings)
    if pace.max_run_cost is not None:
        require_prices(settings, "--max-run-cost")
    # Trial by trial, so that a run cut short has seen as many tasks as it could.
    plan = [(task, trial) for trial in range(1, settings.trials + 1) for task in chosen]

    async with (
        open_player(settings, pace, folder.absolute()) as player,
        open_store(folder, settings, content_version(), len(plan)) as store,
    ):
        require_same_tasks(store.run, chosen)
        keep_scenarios(folder, chosen)
        if begun:
            begun(store.run)
        earlier = {(record.task, record.trial): record for record in store.run.records}
        done, spent = len(store.graded), store.run.spent_usd
        limited = settings.agent not in SCRIPTS and bool(pace.max_run_cost or settings.max_cost)
        counted = any(record.attempt.input_tokens is not None for record in store.run.records)

        def can_afford_more() -> bool:
            return pace.max_run_cost is None or spent < pace.max_run_cost

        async def settle(task: TaskInfo, trial: int) -> Record:
            nonlocal spent
            record, retried = earlier.get((task.id, trial)), 0
            while True:
                before, record = record, await player(task, trial)
                # What a try took up from the one before has been counted already.
                taken_up = min(record.attempt.carried_usd, store.run.charge(before.attempt)) if before else 0
                spent += store.run.charge(record.attempt) + record.side_cost_usd - taken_up
                record = _after(before, record, taken_up)
                await store.add(record)
                wait = max(FIRST_WAIT_SECONDS * 2**retried, record.attempt.retry_after or 0)
                if record.outcome != "error" or retried == pace.retries:
                    return record
                if wait > LONGEST_WAIT_SECONDS or not can_afford_more():
                    return record
                await asyncio.sleep(wait)
                retried += 1

        async def work(waiting: Iterator[tuple[TaskInfo, int]]) -> None:
            nonlocal done, counted
            rest = 0.0
            for task, trial in waiting:
                if rest > LONGEST_WAIT_SECONDS or not can_afford_more():
                    return
                if rest:
                    await asyncio.sleep(rest)
                record = await settle(task, trial)
                done += 1
                if progress:
                    progress(record, done, len(plan))
                counted |= record.attempt.input_tokens is not None
                if limited and not counted and record.attempt.stop == "finished":
                    raise InputError(_UNCOUNTED)
                rest = record.attempt.retry_after or 0 if record.outcome == "error" else 0

        waiting = ((task, trial) for task, trial in plan if (task.id, trial) not in store.graded)
        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(pace.concurrency):
                    workers.create_task(work(waiting))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None


@asynccontextmanager
async def open_local_player(settings: Settings, folder: Path | None = None) -> AsyncIterator[Player]:
    """`folder` is the run's, in which long episodes are journalled."""
    async with open_side_models(settings) as sides, open_agent(settings) as agent:
        yield partial(play, agent, settings, folder=folder, sides=sides)


def open_player(settings: Settings, pace: Pace, folder: Path | None = None) -> AbstractAsyncContextManager[Player]:
    if pace.executor == "local":
        return open_local_player(settings, folder)
    from workfloor.harness.cluster import open_cluster_player

    return open_cluster_player(settings, pace.concurrency, folder)


def _after(earlier: Record | None, record: Record, taken_up: float) -> Record:
    """A new try's record, which takes the place of the one before and carries its cost."""
    if earlier is None:
        return record
    cost = earlier.spent_usd if earlier.attempt.cost_usd is None else (earlier.spent_usd or 0) - taken_up
    side_usage = together(earlier.side_usage, record.side_usage)
    return replace(record, tries=earlier.tries + 1, retried_cost_usd=cost, side_usage=side_usage)
