"""A grade in plain text."""

from typing import TYPE_CHECKING

from workfloor.shared_state.changes import Change
from workfloor.shared_state.schema import TABLES

if TYPE_CHECKING:
    from workfloor.scenarios.grader import Grade


def explain(grade: "Grade") -> str:
    """The verdict, check by check, then any damage and broken rules, then the diff."""
    score = "no score" if grade.score is None else f"score {grade.score:.2f}"
    sections = {
        "Workfloor's own failures": grade.errors,
        "Checks": [
            f"[{'ok' if check.passed else 'FAILED'}] {check.name}"
            + (" (guard)" if check.kind == "guard" else "")
            + ("" if check.passed else f"\n      found: {check.found}")
            for check in grade.checks
        ],
        "Score": grade.notes,
        "Damage": grade.damage,
        "Rules broken": [f'{each.rule}: {each.detail}\n      "{each.sentence}"' for each in grade.breaches],
        "Changes": [describe_change(change) for change in grade.changes],
    }
    lines = [f"{grade.outcome.upper()}: {score}, {grade.calls} calls, {grade.blocked} blocked"]
    for title, entries in sections.items():
        if entries:
            lines += ["", title, *(f"  {entry}" for entry in entries)]
    return "\n".join(lines)


def describe_change(change: Change) -> str:
    """One line of a diff."""
    table = TABLES[change.table]
    if change.before and change.after:
        names = [name for name in change.columns() if name != "updated_at"]
        edits = (f"{name} {_brief(change.before[name])} -> {_brief(change.after[name])}" for name in names)
        return f"~ {table.noun} {change.id}: {', '.join(edits)}"
    shown = {
        name: value for name, value in change.row.items() if value is not None and name not in {"id", *table.stamps}
    }
    values = ", ".join(f"{name} {_brief(value)}" for name, value in shown.items())
    return f"{'+' if change.after else '-'} {table.noun} {change.id}: {values}"


def _brief(value: object) -> str:
    if value is None:
        return "empty"
    text = str(value)
    return (
        text
        if text.isprintable() and " " not in text and len(text) <= 50
        else repr(text[:50] + "..." * (len(text) > 50))
    )
