"""A month and a year in the store under smart-triage, from the start of the episode to its grade."""

import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

import psutil

import workfloor
from workfloor.scenarios.store.anchors import REFERENCE, anchor_for
from workfloor.scenarios.store.world.build import build_image

MONTH, YEAR = "store/steady/7", "store/full-year/7"
ROUNDS = 3


class Costs(NamedTuple):
    """Seconds of CPU, the best of the rounds."""

    month: float
    year: float
    month_replayed: float
    build: float
    year_bytes: int
    """The most that was resident at the end of any window or after grading, in a process of its own."""


def measure() -> Costs:
    calls = workfloor.solve(MONTH)

    def replay() -> None:
        with workfloor.start(MONTH) as episode:
            for call in calls:
                episode.call(call.tool, call.arguments)
            episode.grade()

    jobs = (lambda: play(MONTH), lambda: play(YEAR), replay, lambda: build_image(7, "2026-03-02T08:00:00Z"))
    rounds = [[_cpu(job) for job in jobs] for _ in range(ROUNDS)]
    month, year, replayed, build = map(min, zip(*rounds, strict=True))
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        return Costs(month, year, replayed, build, fresh.submit(play, YEAR).result())


def play(task_id: str) -> int:
    """Returns the most memory that was seen."""
    process, most = psutil.Process(), 0
    with workfloor.start(task_id) as episode:
        anchor = anchor_for(REFERENCE, episode)
        while anchor.play_window():
            most = max(most, process.memory_info().rss)
        if episode.grade().outcome != "pass":
            raise RuntimeError(f"{REFERENCE} did not pass {task_id}.")
        return max(most, process.memory_info().rss)


def _cpu(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start
