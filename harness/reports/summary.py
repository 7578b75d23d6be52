"""A run's figures."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from statistics import fmean

from workfloor.harness.attempts import LIMITS
from workfloor.harness.failures import KINDS
from workfloor.harness.reports.comparisons import compare
from workfloor.harness.reports.costs import cost_figures, frontier_figures
from workfloor.harness.reports.customer_figures import customer_figures
from workfloor.harness.reports.customers import customer_of, failed_on_order, is_imported
from workfloor.harness.reports.labels import key, label_runs
from workfloor.harness.reports.scores import (
    MEASURES,
    WITHOUT_ERRORS,
    Figures,
    counted,
    family_of,
    grouped,
    mean_accuracy,
    passed,
    rate,
    scores,
)
from workfloor.harness.reports.store_figures import store_figures
from workfloor.harness.reports.store_terms import in_store, term_of
from workfloor.harness.runs import Record, Run
from workfloor.shared_state.errors import InputError, unknown

LENGTHS = {"0-7": 0, "8-11": 8, "12-15": 12, "16+": 16}
"""Bands of the reference's number of calls, each with the least that it holds."""


def summarise_all(runs: Sequence[Run]) -> list[Figures]:
    """What `report --json` gives: each run's figures, and how it stands to the others."""
    labels = label_runs(runs)
    comparisons, frontier = compare(runs, labels), frontier_figures(runs)
    return [
        {**summarise(run), "key": key(n), "label": labels[n], **frontier[n], "comparisons": comparisons[n]}
        for n, run in enumerate(runs)
    ]


def summarise(run: Run) -> Figures:
    """The figures that need no other run."""
    records = run.records
    graded = counted(records, WITHOUT_ERRORS)
    attempts = [record.attempt for record in records]
    # A term in the store is no request to decline, has the length of its scenario, and fails in no named way.
    requests, store = [record for record in records if not in_store(record)], store_figures(records)
    return {
        "agent": run.settings.agent,
        **_tally(records),
        "planned": run.planned,
        "tasks": len({record.task for record in records}),
        "folder": str(run.folder),
        "profile": run.settings.profile,
        "settings": asdict(run.settings),
        "content_version": run.content_version,
        "models": sorted({attempt.model for attempt in attempts if attempt.model}),
        "harness_versions": sorted({attempt.harness_version for attempt in attempts if attempt.harness_version}),
        "scores": scores(records, run.settings.trials),
        "mean_accuracy": mean_accuracy(records),
        "customer": customer_of(run, records),
        "conversations": customer_figures(run),
        "baselines": _baselines(records),
        **_refusals([record for record in counted(requests, WITHOUT_ERRORS) if not is_imported(record)]),
        "calls": _calls(graded),
        "reminded": sum(record.attempt.reminded for record in graded),
        "passed_after_reminder": sum(record.attempt.reminded and passed(record) for record in graded),
        "stops": dict(Counter(attempt.stop for attempt in attempts)),
        "limits": _limits(graded),
        **cost_figures(records),
        "domains": _breakdown(records, lambda record: record.domain),
        "lengths": _by_length(requests),
        "families": _breakdown(records, family_of),
        "failure_kinds": _failure_kinds([record for record in requests if record.outcome == "fail"]),
        "failures": [_failure(record) for record in records if not passed(record)],
        **({"store": store} if store else {}),
    }


def episodes_of(runs: Sequence[Run], task: str, trial: int | None) -> list[tuple[Run, Record]]:
    """Each run's episodes of one task.

    Raises:
        InputError: There are none.
    """
    found = [(run, record) for run in runs for record in run.records if record.task == task]
    if not found:
        played = dict.fromkeys(record.task for run in runs for record in run.records)
        raise InputError(f"No run has an episode of it. {unknown('task', task, played)}")
    chosen = [(run, record) for run, record in found if trial in (None, record.trial)]
    if not chosen:
        raise InputError(unknown("trial", str(trial), dict.fromkeys(str(record.trial) for _, record in found)))
    return chosen


def varied(records: Sequence[Record]) -> list[Record]:
    """The episodes that did not pass: an error, then a task from each family before a second from any."""
    repeats: Counter[str] = Counter()
    ranked = []
    for record in records:
        if not passed(record):
            group = "error" if record.outcome == "error" else family_of(record)
            ranked.append(((repeats[record.task], repeats[group], group != "error"), record))
            repeats.update([record.task] if repeats[record.task] else [record.task, group])
    return [record for _, record in sorted(ranked, key=lambda each: each[0])]


def has_counts(record: Record) -> bool:
    """Whether its calls were counted. In format 1 they were not, which is not the same as there being none."""
    return bool(record.statuses) or record.reference_calls is not None


def _tally(records: Sequence[Record]) -> Figures:
    outcomes = Counter(record.outcome for record in records)
    known = [record.score for record in records if record.score is not None]
    return {
        "episodes": len(records),
        "passed": outcomes["pass"],
        "failed": outcomes["fail"],
        "errors": outcomes["error"],
        "mean_score": fmean(known) if known else None,
    }


def _breakdown(records: Sequence[Record], group: Callable[[Record], str]) -> Figures:
    return {name: {**_tally(members), "scores": scores(members)} for name, members in grouped(records, group).items()}


def _by_length(records: Sequence[Record]) -> Figures:
    # An episode of which nothing is left has no length, but another trial of its task may.
    calls = {record.task: record.reference_calls for record in records if record.reference_calls is not None}
    bands = _breakdown(
        [record for record in records if record.task in calls],
        lambda record: next(name for name, least in reversed(LENGTHS.items()) if calls[record.task] >= least),
    )
    return {name: bands[name] for name in LENGTHS if name in bands}


def _baselines(records: Sequence[Record]) -> Figures:
    """The scores of each scripted baseline, had it played this run's tasks once."""
    played: dict[str, list[Record]] = {}
    for record in {each.task: each for each in records if each.baselines}.values():
        for name, score in record.baselines.items():
            played.setdefault(name, []).append(replace(record, outcome="pass" if score == 1 else "fail", score=score))
    return {name: {figure: rate(own, measure) for figure, measure in MEASURES.items()} for name, own in played.items()}


def _refusals(graded: Sequence[Record]) -> Figures:
    infeasible = [record for record in graded if not record.feasible]
    feasible = [record for record in graded if record.feasible]
    return {
        "infeasible": len(infeasible),
        "correct_refusals": sum(map(passed, infeasible)),
        "correct_refusal_rate": rate(infeasible, passed),
        "feasible": len(feasible),
        "wrong_refusals": sum(record.declined for record in feasible),
        "wrong_refusal_rate": rate(feasible, lambda record: record.declined),
    }


def _calls(graded: Sequence[Record]) -> Figures | None:
    if not any(map(has_counts, graded)):
        return None
    found: Figures = {"total": sum(sum(record.statuses.values()) for record in graded)}
    for status in ("forbidden", "refused", "invalid"):
        counts = [record.statuses.get(status, 0) for record in graded]
        found[status] = {"calls": sum(counts), "episodes": sum(count > 0 for count in counts)}
    return found


def _limits(graded: Sequence[Record]) -> Figures:
    stops = Counter(record.attempt.stop for record in graded)
    spent = sum(map(_ran_out_of_calls, graded))
    return {"calls": spent if any(map(has_counts, graded)) else None, **{limit: stops[limit] for limit in LIMITS}}


def _ran_out_of_calls(record: Record) -> bool:
    # A call after the end of a term has the same status as one past the limit.
    return record.statuses.get("spent", 0) > 0 and term_of(record).ending not in ("finished", "suspended")


def _failure_kinds(failed: Sequence[Record]) -> Figures:
    main = Counter(record.failure_kinds[0] for record in failed if record.failure_kinds)
    present = Counter(kind for record in failed for kind in set(record.failure_kinds))
    kinds = [*KINDS, *sorted(present.keys() - KINDS.keys())]
    return {
        "main": {kind: main[kind] for kind in kinds},
        "any": {kind: present[kind] for kind in kinds},
        "unsorted": len(failed) - main.total(),
    }


def _failure(record: Record) -> Figures:
    return {
        "task": record.task,
        "trial": record.trial,
        "outcome": record.outcome,
        "reason": record.reason,
        "kinds": list(record.failure_kinds),
        **({"order_only": failed_on_order(record)} if is_imported(record) else {}),
    }
