"""The workers of a Ray run: where they are, which gets an episode, and what happens when one is lost."""

import asyncio
import logging
from collections import Counter
from contextlib import suppress
from pathlib import Path

from workfloor.harness.cluster_link import Actor, Lost, Node, live_nodes
from workfloor.harness.cluster_worker import Orders
from workfloor.harness.play import lost
from workfloor.harness.runs import Record
from workfloor.harness.settings import Settings
from workfloor.harness.terms import has_term
from workfloor.scenarios.catalogue import TaskInfo
from workfloor.shared_state.errors import InputError

SHARED_TRIES = 2
"""After losing this many workers, an episode has one last try, on a worker of its own."""
START_SECONDS = 300
SPARE_SECONDS = 300
"""Past an episode's own time limit, after which its worker counts as lost."""
PREPARE_SECONDS = 3600
"""For building and calibrating a task with a term, which may wait for others on the same worker."""
CLOSE_SECONDS = 15

_NONE_LEFT = "No node of the Ray cluster is left. With one back, the same command resumes the run."

logger = logging.getLogger("workfloor")


class Crew:
    def __init__(self, settings: Settings, folder: Path | None = None) -> None:
        self._orders = Orders.from_here(settings, folder)
        self._started: set[Actor] = set()
        self._in_play: Counter[Actor] = Counter()
        """The workers that are ready, with how many episodes each has."""
        self._replacing: set[asyncio.Task[None]] = set()
        self._last_try = asyncio.Lock()

    async def start(self, concurrency: int) -> None:
        """Start a worker for each CPU, taking the nodes in turn, but no more workers than episodes at a time."""
        nodes = live_nodes()
        if not nodes:
            raise InputError("No node of the Ray cluster offers a CPU. Add one with `ray start --address HOST:PORT`.")
        places = [node for cpu in range(nodes[0].cpus) for node in nodes if cpu < node.cpus][:concurrency]
        started = await asyncio.gather(*map(self._start_on, places), return_exceptions=True)
        for node, worker in zip(places, started, strict=True):
            if isinstance(worker, Lost):
                raise InputError(
                    f"No worker starts on the Ray node {node.name}: {worker} "
                    "Every node needs the same Workfloor, in the Python that runs `ray start`."
                )
            if isinstance(worker, BaseException):
                raise worker
            self._in_play[worker] = 0

    async def play(self, task: TaskInfo, trial: int) -> Record:
        lost_on: set[Node] = set()
        for _ in range(SHARED_TRIES):
            worker = (await self._best_first(lost_on))[0]
            self._in_play[worker] += 1
            try:
                return await self._play_on(worker, task, trial)
            except Lost as loss:
                lost_on.add(worker.node)
                self._replace(worker, loss)
            finally:
                if worker in self._in_play:
                    self._in_play[worker] -= 1
        # An episode that kills its worker takes others with it. Alone, only the one at fault is lost again.
        async with self._last_try:
            worker = await self._start_anywhere(lost_on)
            try:
                return await self._play_on(worker, task, trial)
            except Lost as loss:
                why = f"Its Ray worker was lost {SHARED_TRIES + 1} times, last on {worker.node.name}: {loss}"
                return lost(task, trial, why)
            finally:
                await self._end(worker)

    async def close(self) -> None:
        for replacing in self._replacing:
            replacing.cancel()
        await asyncio.gather(*self._replacing, return_exceptions=True)
        await asyncio.gather(*map(self._end, self._started))

    async def _start_on(self, node: Node) -> Actor:
        worker = Actor(node)
        self._started.add(worker)
        try:
            await worker.call("open", self._orders, seconds=START_SECONDS)
        except BaseException:
            self._kill(worker)
            raise
        return worker

    async def _start_anywhere(self, suspect: set[Node]) -> Actor:
        for node in dict.fromkeys(worker.node for worker in await self._best_first(suspect)):
            with suppress(Lost):
                return await self._start_on(node)
        raise InputError(_NONE_LEFT)

    async def _best_first(self, suspect: set[Node]) -> list[Actor]:
        """The least busy, with those on a suspect node last: it may be dead, with idle workers not yet missed."""
        while not self._in_play:
            if not self._replacing:
                raise InputError(_NONE_LEFT)
            await asyncio.wait(self._replacing, return_when=asyncio.FIRST_COMPLETED)
        return sorted(self._in_play, key=lambda worker: (worker.node in suspect, self._in_play[worker]))

    async def _play_on(self, worker: Actor, task: TaskInfo, trial: int) -> Record:
        settings = self._orders.settings
        seconds = settings.timeout * (1 + bool(settings.user_model) + bool(settings.judge_model))
        if has_term(task):
            seconds = await worker.call("prepare", task, seconds=PREPARE_SECONDS)
        record: Record = await worker.call("play", task, trial, seconds=seconds + SPARE_SECONDS)
        return record

    def _replace(self, worker: Actor, loss: Lost) -> None:
        if self._in_play.pop(worker, None) is None:
            return
        logger.warning("A worker on the Ray node %s is lost, so its episodes start again. %s", worker.node.name, loss)
        # One that is only out of reach would go on spending.
        self._kill(worker)
        replacing = asyncio.create_task(self._start_again(worker.node))
        self._replacing.add(replacing)
        replacing.add_done_callback(self._replacing.discard)

    async def _start_again(self, node: Node) -> None:
        try:
            self._in_play[await self._start_on(node)] = 0
        except (Lost, InputError) as error:
            logger.warning("No new worker starts on the Ray node %s. %s", node.name, error)

    async def _end(self, worker: Actor) -> None:
        with suppress(Lost):
            await worker.call("close", seconds=CLOSE_SECONDS)
        self._kill(worker)

    def _kill(self, worker: Actor) -> None:
        self._started.discard(worker)
        worker.kill()
