"""Calibrating many tasks afresh, and holding them to the gates."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context

from workfloor.scenarios.catalogue import tasks
from workfloor.scenarios.store import calibrations, shelf
from workfloor.scenarios.store.calibration import Calibration
from workfloor.scenarios.store.gates import faults
from workfloor.scenarios.store.opening import OPENING_TIME
from workfloor.scenarios.store.task import StoreTask
from workfloor.scenarios.store.world.images import shop_image
from workfloor.shared_state.errors import InputError

SHIPPED_CLAIM = "the shipped calibration must be what the anchors now achieve"


@dataclass(frozen=True)
class Finding:
    task: str
    calibration: Calibration
    failures: list[str]


def store_tasks(pattern: str) -> list[StoreTask]:
    """Raises InputError if the pattern matches none."""
    found = [shelf.load(info) for info in tasks(pattern) if info.domain == "store"]
    if not found:
        raise InputError(f"{pattern!r} matches no task of the store, and only those are calibrated. Try 'store/*'.")
    return found


def recalibrate(
    chosen: Sequence[StoreTask], *, jobs: int, check: bool, done: Callable[[str, int, int], None]
) -> list[Finding]:
    """Play the anchors on each task, and keep the results.

    Args:
        check: Also hold each task to its shipped calibration.
        done: Told the id of each task that has been played, how many have been, and how many will be.
    """
    # The noise gate needs a scenario's pinned seeds, chosen or not. Those that were not need not be played afresh.
    every = {each.info.id: each for task in chosen for each in (task, *calibrations.siblings(task))}
    results = {key: found for key, task in every.items() if (found := calibrations.at_hand(task))}
    wanted = {task.info.id for task in chosen}
    work = in_order([task for key, task in every.items() if key in wanted or key not in results])
    for number, (task, made) in enumerate(zip(work, _calibrated(work, jobs), strict=True), 1):
        results[task.info.id] = made
        done(task.info.id, number, len(work))
    findings = []
    for task in chosen:
        own, seeds = results[task.info.id], [results[key] for key in every if every[key].scenario == task.scenario]
        claims = faults(own, seeds) | ({SHIPPED_CLAIM: _shipping_fault(task, own)} if check else {})
        findings.append(Finding(task.info.id, own, [f"{claim}: {fault}" for claim, fault in claims.items() if fault]))
    return findings


def in_order(work: Sequence[StoreTask]) -> list[StoreTask]:
    """The longest first, so that no process is left with a year while the others stand idle."""
    return sorted(work, key=lambda task: (-task.scenario.terms.days, _shop_of(task)))


def _calibrated(work: Sequence[StoreTask], jobs: int) -> Iterator[Calibration]:
    if jobs == 1:
        yield from map(calibrations.made_and_kept, work)
        return
    # A forked child would inherit open SQLite connections, which SQLite forbids.
    with ProcessPoolExecutor(min(jobs, len(work)), get_context("spawn")) as pool:
        # Tasks share shops, so each is built before any task could build it a second time.
        list(pool.map(_build, dict.fromkeys(map(_shop_of, work))))
        yield from pool.map(calibrations.made_and_kept, work)


def _shop_of(task: StoreTask) -> tuple[int, str]:
    return task.info.number, task.scenario.starts + OPENING_TIME


def _build(shop: tuple[int, str]) -> None:
    shop_image(*shop)


def _shipping_fault(task: StoreTask, fresh: Calibration) -> str | None:
    if not calibrations.shipped():
        return "the shipped file is stale, and `workfloor calibrate --ship` makes it again"
    shipped = calibrations.shipped_for(task)
    if shipped is None:
        return "none is shipped for this task"
    differing = [name for name, showing in fresh.anchors.items() if showing != shipped.anchors[name]]
    return f"it differs for {', '.join(differing)}" if differing else None
