"""Paired differences between runs, on the tasks that they share."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import asdict
from itertools import combinations, permutations, product
from statistics import fmean

from workfloor.harness.reports.customers import apart
from workfloor.harness.reports.labels import key
from workfloor.harness.reports.scores import (
    MEASURES,
    TREATMENTS,
    Figures,
    Measure,
    by_task,
    counted,
    in_families,
    scored,
)
from workfloor.harness.reports.statistics import COMPOSITE_STEP, holm, paired_difference
from workfloor.harness.reports.store_terms import all_in_store, in_store
from workfloor.harness.runs import Record, Run

_Tasks = dict[str, list[Record]]


def compare(runs: Sequence[Run], labels: Sequence[str]) -> list[list[Figures]]:
    """For each run, its lead over each of the others. P-values are adjusted over all pairs, one measure at a time."""
    unlike = {(own, other): apart(runs[own], runs[other]) for own, other in permutations(range(len(runs)), 2)}
    found = {(a, b): _about(runs[a], runs[b], key(b), labels[b], tasks) for (a, b), tasks in unlike.items()}
    everything = [list(run.records) for run in runs]
    measures = {name: (measure, everything) for name, measure in MEASURES.items()}
    if any(stores := [[record for record in run.records if in_store(record)] for run in runs]):
        measures["composite"] = scored, stores
    for treatment, (name, (measure, records)) in product(TREATMENTS, measures.items()):
        tasks = [by_task(counted(own, treatment)) for own in records]
        pairs = {
            (a, b): _difference(tasks[a], tasks[b], measure, unlike[a, b]) for a, b in combinations(range(len(runs)), 2)
        }
        tested = [difference for difference in pairs.values() if difference]
        for each, adjusted in zip(tested, holm([each["p_value"] for each in tested]), strict=True):
            each.update(adjusted_p_value=adjusted, pairs=len(tested))
        for (a, b), difference in pairs.items():
            found[a, b][treatment][name] = difference
            found[b, a][treatment][name] = difference and _turned(difference)
    return [[each for (own, _), each in found.items() if own == index] for index in range(len(runs))]


def _about(run: Run, other: Run, other_key: str, label: str, unlike: Mapping[str, str]) -> Figures:
    return {
        "key": other_key,
        "label": label,
        "folder": str(other.folder),
        "shared_tasks": len({each.task for each in run.records} & {each.task for each in other.records}),
        "not_compared": {"tasks": len(unlike), "differ": next(iter(unlike.values()))} if unlike else None,
        "same_profile": run.settings.profile == other.settings.profile,
        "same_content_version": run.content_version == other.content_version,
        **{treatment: {} for treatment in TREATMENTS},
    }


def _difference(first: _Tasks, second: _Tasks, measure: Measure, unlike: Container[str]) -> Figures | None:
    shared = [task for task in first if task in second and task not in unlike]
    leads = {task: fmean(map(measure, first[task])) - fmean(map(measure, second[task])) for task in shared}
    trials = fmean(min(len(first[task]), len(second[task])) for task in shared) if shared else 1
    composites = measure is scored and all_in_store(first[task][0] for task in shared)
    found = paired_difference(in_families(leads, first), trials, COMPOSITE_STEP if composites else 1)
    return None if found is None else asdict(found)


def _turned(difference: Figures) -> Figures:
    # Taken from zero, since negating a zero would give -0.0.
    return {**difference, "value": 0 - difference["value"], "low": -difference["high"], "high": -difference["low"]}
