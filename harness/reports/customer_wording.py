"""What a report says in words of customers, judges and imported tasks."""

from collections.abc import Iterator, Mapping, Sequence

from workfloor.harness.reports import store_wording, wording
from workfloor.harness.reports.customers import failed_on_order, marks_of
from workfloor.harness.reports.scores import WITHOUT_ERRORS, Figures
from workfloor.harness.runs import Record, Run
from workfloor.harness.terminal import shorten

ORDER_ONLY = "only the order of a list differs"
STATE_ONLY = "Only the state was graded: the verdict needs a judge, and the run had no --judge-model."

_LONGEST_NAME = 40
_WHY_APART = {
    "customers": "A score depends on who plays the customer",
    "judges": "A verdict depends on whether a model judged it, and which",
}


def customer(figures: Figures) -> str:
    if figures["kind"] == "model":
        return f"customer {shorten(figures['model'], _LONGEST_NAME)}"
    return "scripted customer" if figures["kind"] == "scripted" else "no customer"


def reason(record: Record) -> str | None:
    """Why an episode of any domain did not pass."""
    why = store_wording.reason(record)
    return "; ".join(filter(None, (ORDER_ONLY, why))) if failed_on_order(record) else why


def on_the_verdict(record: Record) -> str:
    """What to know of an imported task's verdict. Nothing, for any other task."""
    marks = marks_of(record)
    notes = (
        (STATE_ONLY, marks.state_only),
        (f"{ORDER_ONLY.capitalize()}.", failed_on_order(record)),
        ("A do-nothing agent passes this task where there is no judge.", marks.idle_passes),
    )
    return " ".join(note for note, applies in notes if applies)


def why_apart(run: Run, baseline: Run, tasks: Mapping[str, str]) -> str:
    """Of the tasks that `customers.apart` gives."""
    what = next(iter(tasks.values()))
    if what == "customers":
        now, then = (each.settings.user_model or "no --user-model" for each in (run, baseline))
    else:
        now, then = (each.settings.judge_model or "no --judge-model" for each in (run, baseline))
    return f"{_WHY_APART[what]}: the run had {now}, and the baseline {then}."


def cautions(summaries: Sequence[Figures]) -> Iterator[str]:
    for what, why in _WHY_APART.items():
        pairs = [
            f"{summary['key']}-{other['key']}"
            for place, summary in enumerate(summaries)
            for other in summary["comparisons"][place:]
            if other["not_compared"] and other["not_compared"]["differ"] == what
        ]
        if pairs:
            tasks = "conversation tasks" if what == "customers" else "a domain that needs a judge"
            yield f"The {what} differ in {', '.join(pairs)}. {why}, so no difference is given on {tasks}."
    lines = [(each["key"], name, line) for each in summaries for name, line in each["conversations"].items()]
    if keys := dict.fromkeys(key for key, _, line in lines if line["customer"]["kind"] == "none"):
        yield (
            f"With no --user-model, nobody played the customer in the imported tasks of {', '.join(keys)}. So the "
            "figures are not comparable with published ones."
        )
    for key, name, line in lines:
        if line.get("state_only_tasks"):
            yield (
                f"In {key}, only the state was graded for {line['state_only_tasks']} of "
                f"{wording.count(line['tasks'], f'{name} task')}, whose verdict needs --judge-model. So the figures "
                "can be too high."
            )
        trials, longest = list(line["scores"][WITHOUT_ERRORS]["pass_hat_k"].items())[-1]
        if longest and longest["tasks"] < line["tasks"] and trials != "1":
            left_out = wording.count(line["tasks"] - longest["tasks"], f"{name} task")
            yield f"In {key}, pass^{trials} leaves out {left_out} with fewer than {trials} graded trials."
