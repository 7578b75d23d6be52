"""The scores of some episodes, each with its interval, and each both without errors and with errors as failures."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any, TypeVar

from workfloor.harness.reports.customers import is_imported
from workfloor.harness.reports.statistics import estimate, mean_composite, pass_hat_k
from workfloor.harness.reports.store_terms import all_in_store
from workfloor.harness.runs import Record

Figures = dict[str, Any]
"""Ready to be written as JSON."""

Measure = Callable[[Record], float]

WITHOUT_ERRORS, ERRORS_AS_FAILURES = "without_errors", "errors_as_failures"
TREATMENTS = (WITHOUT_ERRORS, ERRORS_AS_FAILURES)

_Item = TypeVar("_Item")


def passed(record: Record) -> bool:
    return record.outcome == "pass"


def scored(record: Record) -> float:
    return record.score or 0.0


MEASURES: dict[str, Measure] = {"pass_at_1": passed, "mean_score": scored}


def scores(records: Sequence[Record], trials: int | None = None) -> Figures:
    """With `trials`, also pass^k for each k up to it."""
    found: Figures = {}
    for treatment in TREATMENTS:
        kept = counted(records, treatment)
        found[treatment] = {name: rate(kept, measure) for name, measure in MEASURES.items()}
        if trials is not None:
            found[treatment]["pass_hat_k"] = _reliability(kept, trials)
    return found


def mean_accuracy(records: Sequence[Record]) -> Figures:
    """The share of episodes that passed. It is pass^1 wherever the tasks have equal trials."""
    kept = {treatment: counted(records, treatment) for treatment in TREATMENTS}
    return {treatment: fmean(map(passed, own)) if own else None for treatment, own in kept.items()}


def counted(records: Iterable[Record], treatment: str) -> list[Record]:
    return [record for record in records if treatment == ERRORS_AS_FAILURES or record.outcome != "error"]


def rate(records: Sequence[Record], measure: Measure) -> Figures | None:
    """The mean over tasks, so that a task with more trials weighs no more. None if there are no episodes."""
    tasks = by_task(records)
    means = {task: fmean(map(measure, episodes)) for task, episodes in tasks.items()}
    return _composite(means, tasks) if measure is scored and all_in_store(records) else _estimated(means, tasks, 1)


def by_task(records: Iterable[Record]) -> dict[str, list[Record]]:
    return grouped(records, lambda record: record.task)


def in_families(values: Mapping[str, float], tasks: Mapping[str, Sequence[Record]]) -> list[list[float]]:
    """Each task's value, with those of its family. An imported task was written by itself, and so stands alone."""
    families = grouped(values, lambda task: task if is_imported(tasks[task][0]) else family_of(tasks[task][0]))
    return [[values[task] for task in members] for members in families.values()]


def family_of(record: Record) -> str:
    return f"{record.domain}/{record.family}"


def grouped(items: Iterable[_Item], key: Callable[[_Item], str]) -> dict[str, list[_Item]]:
    groups: dict[str, list[_Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _reliability(records: Sequence[Record], trials: int) -> Figures:
    tasks = by_task(records)
    curves = {task: pass_hat_k(sum(map(passed, episodes)), len(episodes)) for task, episodes in tasks.items()}
    return {
        str(k): _estimated({task: curve[k - 1] for task, curve in curves.items() if len(curve) >= k}, tasks, k)
        for k in range(1, trials + 1)
    }


def _composite(values: Mapping[str, float], tasks: Mapping[str, Sequence[Record]]) -> Figures | None:
    found = mean_composite(in_families(values, tasks), fmean(map(len, tasks.values())))
    if found is None:
        return None
    return asdict(found) if found.tasks > 1 else {**asdict(found), "low": None, "high": None}


def _estimated(values: Mapping[str, float], tasks: Mapping[str, Sequence[Record]], k: int) -> Figures | None:
    trials = fmean(len(tasks[task]) for task in values) / k if values else 1
    found = estimate(in_families(values, tasks), trials)
    return None if found is None else asdict(found)
