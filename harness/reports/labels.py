"""What a report calls each run."""

from collections import Counter
from collections.abc import Sequence
from string import ascii_uppercase

from workfloor.harness.reports import customer_wording
from workfloor.harness.reports.customers import customer_of
from workfloor.harness.runs import Run
from workfloor.harness.terminal import shorten

_LONGEST_VALUE = 40
_ALWAYS_NAMED = ("agent", "profile")


def label_runs(runs: Sequence[Run]) -> list[str]:
    """Each run's agent, what sets it apart from the others, its customer and its profile."""
    common = _common(runs)
    labels = [
        ", ".join([run.settings.agent, *(words for name, words in _traits(run).items() if name not in common)])
        + f" ({run.settings.profile})"
        for run in runs
    ]
    names, seen = Counter(run.folder.name for run in runs), Counter(labels)
    return [
        f"{label} in {run.folder.name if names[run.folder.name] == 1 else run.folder}" if seen[label] > 1 else label
        for run, label in zip(runs, labels, strict=True)
    ]


def in_common(runs: Sequence[Run]) -> str:
    """The settings that the labels leave out, because every run has them."""
    common = _common(runs)
    return ", ".join(words for name, words in _traits(runs[0]).items() if name in common)


def key(index: int) -> str:
    """A, B, ... Z, AA, ...: a run's name where there is no room for its label."""
    rounds, letter = divmod(index, len(ascii_uppercase))
    return (key(rounds - 1) if rounds else "") + ascii_uppercase[letter]


def _common(runs: Sequence[Run]) -> set[str]:
    first, *others = (_values(run) for run in runs)
    common = {name for name, value in first.items() if all(other.get(name) == value for other in others)}
    return common - ({"customer"} if others else {"customer", "model"})


def _values(run: Run) -> dict[str, object]:
    recorded = " + ".join(sorted({record.attempt.model for record in run.records if record.attempt.model}))
    values = {"model": recorded, **run.settings.chosen(), "content": run.content_version}
    if customer := customer_of(run, run.records):
        values.pop("user_model", None)
        values["customer"] = customer_wording.customer(customer)
    return {name: value for name, value in values.items() if name not in _ALWAYS_NAMED and value != ""}


def _traits(run: Run) -> dict[str, str]:
    return {name: _words(name, value) for name, value in _values(run).items()}


def _words(name: str, value: object) -> str:
    if value is True:
        return name
    if name == "customer":
        return str(value)
    shown = shorten(f"{value:g}" if isinstance(value, float) else str(value), _LONGEST_VALUE)
    if name == "content":
        return f"content {shown[:8]}"
    return shown if name in ("model", "pattern") else f"{name.replace('_', '-')} {shown}"
