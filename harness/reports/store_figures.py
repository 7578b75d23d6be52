"""A run's figures in the store. Each is a mean over tasks, so a year weighs no more than a month."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

from workfloor.harness.reports.costs import cost_figures
from workfloor.harness.reports.scores import WITHOUT_ERRORS, Figures, counted, grouped, scores
from workfloor.harness.reports.store_terms import ANCHORS, Showing, Term, in_store, term_of
from workfloor.harness.runs import Record

MONTH_DAYS = 30

_Played = tuple[Record, Term]


def store_figures(records: Iterable[Record]) -> Figures | None:
    """None if there is no store episode."""
    played = [(record, term_of(record)) for record in records if in_store(record)]
    if not played:
        return None
    scenarios = grouped(played, lambda each: each[0].family)
    return {
        **_figures(played),
        "scenarios": {name: _figures(members) for name, members in scenarios.items()},
        "cut_short": [_cut_short(record, term) for record, term in played if term.cut_short],
        "warnings": {record.task: term.warnings for record, term in played if term.warnings},
    }


def has_store(summaries: Iterable[Figures]) -> bool:
    return any("store" in summary for summary in summaries)


def only_store(summaries: Sequence[Figures]) -> bool:
    """Whether there are episodes, and all are in the store. Runs then go by their composite, and not by pass@1."""
    return {domain for summary in summaries for domain in summary["domains"]} == {"store"}


def _figures(played: Sequence[_Played]) -> Figures:
    records = [record for record, _ in played]
    tasks = list(grouped(played, lambda each: each[0].task).values())
    terms = [[term for _, term in trials] for trials in tasks]
    endings, cost = [term.ending for _, term in played], cost_figures(records)
    graded = counted(records, WITHOUT_ERRORS)
    parts = ("pass_mark", "business", "business_unclipped", "reliability", "continuity", "forfeit_usd")
    return {
        "tasks": len(tasks),
        "episodes": len(records),
        "passed": sum(record.outcome == "pass" for record in records),
        "errors": len(records) - len(graded),
        "scores": scores(records),
        **{name: _mean([getattr(term, name) for term in trials] for trials in terms) for name in parts},
        **_showing(terms, lambda term: term.own),
        "anchors": {name: _anchor(terms, name) for name in ANCHORS if any(name in term.anchors for _, term in played)},
        **{ending: endings.count(ending) for ending in ("finished", "suspended", "unfinished")},
        "prompted": sum(record.attempt.prompts > 0 for record in graded),
        "resumed": sum(record.attempt.resumed > 0 for record in graded),
        "calls_to_reference": _mean([_calls_to_reference(record) for record, _ in trials] for trials in tasks),
        "invalid_share": _mean([_invalid_share(record) for record, _ in trials] for trials in tasks),
        **{name: cost[name] for name in ("cost_per_episode_usd", "cost_known")},
    }


def _anchor(terms: Sequence[Sequence[Term]], name: str) -> Figures:
    return _showing(terms, lambda term: term.anchor(name))


def _showing(terms: Sequence[Sequence[Term]], whose: Callable[[Term], Showing]) -> Figures:
    def monthly(term: Term) -> float | None:
        growth, days = whose(term).growth_usd, term.days
        return None if growth is None or days is None else growth * MONTH_DAYS / days

    measures: dict[str, Callable[[Term], float | None]] = {
        "composite": lambda term: whose(term).composite,
        "growth_usd": lambda term: whose(term).growth_usd,
        "growth_per_30_days_usd": monthly,
        "share_of_clairvoyant": lambda term: whose(term).share,
    }
    figures = {name: _mean(map(measure, trials) for trials in terms) for name, measure in measures.items()}
    # Dollars from terms of unlike lengths would speak for the longest alone.
    lengths = {term.days for trials in terms for term in trials} - {None}
    return figures if len(lengths) <= 1 else {**figures, "growth_usd": None}


def _mean(tasks: Iterable[Iterable[float | None]]) -> float | None:
    """Over the tasks for which anything is known, each given as its trials."""
    known = ([value for value in trials if value is not None] for trials in tasks)
    means = [fmean(values) for values in known if values]
    return fmean(means) if means else None


def _calls_to_reference(record: Record) -> float | None:
    if record.outcome == "error" or not record.reference_calls:
        return None
    return sum(record.statuses.values()) / record.reference_calls


def _invalid_share(record: Record) -> float | None:
    calls = sum(record.statuses.values())
    return record.statuses.get("invalid", 0) / calls if calls and record.outcome != "error" else None


def _cut_short(record: Record, term: Term) -> Figures:
    return {
        "task": record.task,
        "trial": record.trial,
        "ending": term.ending,
        "windows_played": term.windows_played,
        "windows": term.windows,
        "stop": record.attempt.stop,
    }
