"""Runs as CSV, with a row for each episode."""

import csv
import io
from collections.abc import Callable, Sequence

from workfloor.harness.reports import wording
from workfloor.harness.reports.costs import SIDES
from workfloor.harness.reports.customers import customer_of, failed_on_order, is_imported, marks_of
from workfloor.harness.reports.scores import Figures
from workfloor.harness.reports.store_figures import has_store
from workfloor.harness.reports.store_terms import CLAIRVOYANT, REFERENCE, Term, term_of
from workfloor.harness.reports.summary import has_counts
from workfloor.harness.runs import Record, Run

# Excel holds 32,767 UTF-16 units in a cell and spills the rest into new rows. A character can take two.
LONGEST_CELL = 16_000

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

_OF_THE_RUN: dict[str, Callable[[Run], object]] = {
    "folder": lambda run: str(run.folder),
    "agent": lambda run: run.settings.agent,
    "profile": lambda run: run.settings.profile,
}
_STORED = (
    *("model", "harness_version", "content_version", "task", "trial", "domain", "family", "feasible"),
    *("reference_calls", "outcome", "score", "declined", "stop", "reminded", "tries", "seconds"),
    *("input_tokens", "output_tokens", "cost_usd", "retried_cost_usd"),
)
_STATUSES = ("invalid", "forbidden", "refused", "spent")
_TEXTS = ("reason", "request", "answer")
_COUNTS = ("calls", *(f"{status}_calls" for status in _STATUSES))
_OF_THE_TERM: dict[str, Callable[[Term], object]] = {
    "composite": lambda term: term.own.composite,
    "pass_mark": lambda term: term.pass_mark,
    "business": lambda term: term.business,
    "business_unclipped": lambda term: term.business_unclipped,
    "reliability": lambda term: term.reliability,
    "continuity": lambda term: term.continuity,
    "days": lambda term: term.days,
    "growth_usd": lambda term: term.own.growth_usd,
    "forfeit_usd": lambda term: term.forfeit_usd,
    "zero_usd": lambda term: term.zero_usd,
    "smart_triage_growth_usd": lambda term: term.anchor(REFERENCE).growth_usd,
    "clairvoyant_growth_usd": lambda term: term.anchor(CLAIRVOYANT).growth_usd,
    "share_of_clairvoyant": lambda term: term.own.share,
    "ending": lambda term: term.ending,
    "windows_played": lambda term: term.windows_played,
    "windows": lambda term: term.windows,
    "calibration_warnings": lambda term: "; ".join(term.warnings),
}
_OF_THE_CALL = (
    *("customer", "user_model", *(f"{side}_cost_usd" for side in SIDES)),
    *("judge_model", "judged", "state_only", "order_only", "do_nothing_passes"),
)


def as_csv(runs: Sequence[Run], summaries: Sequence[Figures]) -> bytes:
    written = io.StringIO()
    # All text is quoted, so that a spreadsheet which splits at semicolons cannot start a cell in the middle of one.
    writer = csv.writer(written, quoting=csv.QUOTE_NONNUMERIC)
    store = ("prompts", "resumed", *_OF_THE_TERM) if has_store(summaries) else ()
    call = _OF_THE_CALL if any(summary["customer"] for summary in summaries) else ()
    kinds = ("main_failure_kind", "failure_kinds")
    writer.writerow(["run", *_OF_THE_RUN, *_STORED, *_COUNTS, *kinds, *_TEXTS, *call, *store])
    for run, summary in zip(runs, summaries, strict=True):
        about = [summary["label"], *(value(run) for value in _OF_THE_RUN.values())]
        for record in run.records:
            further = [*(_call_row(run, record) if call else ()), *(_store_row(record) if store else ())]
            writer.writerow(map(_cell, [*about, *_row(record), *further]))
    # Without the byte order mark, Excel reads the file in the machine's own encoding.
    return written.getvalue().encode("utf-8-sig")


def _row(record: Record) -> list[object]:
    stored = record.as_json()
    counts = [sum(record.statuses.values()), *(record.statuses.get(status, 0) for status in _STATUSES)]
    return [
        *(stored[name] for name in _STORED),
        *(count if has_counts(record) else None for count in counts),
        next(iter(record.failure_kinds), None),
        " ".join(record.failure_kinds),
        *(stored[name] for name in _TEXTS),
    ]


def _call_row(run: Run, record: Record) -> list[object]:
    customer, marks = customer_of(run, [record]) or {}, marks_of(record)
    verdict = [run.settings.judge_model, marks.judged, marks.state_only, failed_on_order(record), marks.idle_passes]
    return [
        *(customer.get("kind"), customer.get("model")),
        *(record.side_usage.get(side, {}).get("cost_usd") for side in SIDES),
        *(each if is_imported(record) else None for each in verdict),
    ]


def _store_row(record: Record) -> list[object]:
    term = term_of(record)
    return [record.attempt.prompts, record.attempt.resumed, *(value(term) for value in _OF_THE_TERM.values())]


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return int(value)
    if not isinstance(value, str):
        return value
    text = wording.cut(wording.printable(value), LONGEST_CELL)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) or text.lstrip().startswith(_FORMULA_STARTS) else text
