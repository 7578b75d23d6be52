"""A run's figures for each customer service domain, our own or imported."""

from collections.abc import Callable, Sequence

from workfloor.harness.reports.customers import (
    customer_of,
    failed_on_order,
    has_customer,
    is_imported,
    line_of,
    marks_of,
)
from workfloor.harness.reports.scores import Figures, grouped, mean_accuracy, passed, scores
from workfloor.harness.runs import Record, Run


def customer_figures(run: Run) -> Figures:
    lines = grouped(filter(has_customer, run.records), line_of)
    return {name: _figures(run, lines[name]) for name in sorted(lines)}


def _figures(run: Run, records: Sequence[Record]) -> Figures:
    def tasks(counts: Callable[[Record], bool]) -> int:
        return len({record.task for record in records if counts(record)})

    figures = {
        "customer": customer_of(run, records),
        "tasks": tasks(lambda record: True),
        "episodes": len(records),
        "passed": sum(map(passed, records)),
        "failed": sum(record.outcome == "fail" for record in records),
        "errors": sum(record.outcome == "error" for record in records),
        "mean_accuracy": mean_accuracy(records),
        "scores": scores(records, run.settings.trials),
    }
    if not is_imported(records[0]):
        return figures
    return figures | {
        "judge_model": run.settings.judge_model,
        "judged_tasks": tasks(lambda record: marks_of(record).judged),
        "state_only_tasks": tasks(lambda record: marks_of(record).state_only),
        "do_nothing_passes": tasks(lambda record: marks_of(record).idle_passes),
        "order_only_failures": sum(map(failed_on_order, records)),
    }
