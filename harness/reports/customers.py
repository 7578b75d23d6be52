"""Who played the customer and who judged, and so which tasks two runs can be compared on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from workfloor.harness.runs import Record, Run

IMPORTED = "tau2"
SCRIPTED_DOMAINS = ("retail", "airline")


class Marks(NamedTuple):
    """What the stored grade of an imported task says of its verdict. Whatever is missing or odd is false."""

    judged: bool
    state_only: bool
    """The verdict needs a judge, and none was set."""
    order_only: bool
    idle_passes: bool


def is_imported(record: Record) -> bool:
    return record.domain == IMPORTED


def has_customer(record: Record) -> bool:
    return is_imported(record) or record.domain in SCRIPTED_DOMAINS


def line_of(record: Record) -> str:
    """Its customer service domain: `retail`, `airline`, `tau2/retail` or `tau2/airline`."""
    return f"{record.domain}/{record.family}" if is_imported(record) else record.domain


def marks_of(record: Record) -> Marks:
    return Marks(*(_stored(record).get(name) is True for name in Marks._fields))


def failed_on_order(record: Record) -> bool:
    return record.outcome == "fail" and marks_of(record).order_only


def customer_of(run: Run, records: Sequence[Record]) -> dict[str, Any] | None:
    """Who the agent talked to in these episodes. An imported task has no script, so with no model it has nobody."""
    talked = [record for record in records if has_customer(record)]
    if not talked:
        return None
    if run.settings.user_model:
        return {"kind": "model", "model": run.settings.user_model}
    return {"kind": "none" if all(map(is_imported, talked)) else "scripted", "model": None}


def apart(run: Run, other: Run) -> dict[str, str]:
    """The tasks that both runs have and cannot be compared on, each with what differs: `customers` or `judges`."""
    theirs = {record.task for record in other.records}
    shared = [record for record in run.records if has_customer(record) and record.task in theirs]
    if run.settings.user_model != other.settings.user_model:
        return {record.task: "customers" for record in shared}
    if run.settings.judge_model == other.settings.judge_model:
        return {}
    # The whole domain is set apart, since a difference on its other tasks alone would pass for one on all of it.
    judged = {line_of(record) for record in (*run.records, *other.records) if _needs_a_judge(record)}
    return {record.task: "judges" for record in shared if line_of(record) in judged}


def imports_differ(*runs: Run) -> bool:
    """Whether some imported domain was graded on more than one set of data."""
    digests = {(record.family, record.imported_data) for run in runs for record in run.records if record.imported_data}
    return len(digests) > len(dict(digests))


def _needs_a_judge(record: Record) -> bool:
    marks = marks_of(record)
    return marks.judged or marks.state_only or bool(_stored(record).get("assertions"))


def _stored(record: Record) -> dict[str, Any]:
    stored = record.grade.get(IMPORTED) if is_imported(record) and isinstance(record.grade, dict) else None
    return stored if isinstance(stored, dict) else {}
