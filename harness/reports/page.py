"""Runs as one HTML file that needs no script and no network."""

from collections.abc import Sequence

import jinja2

from workfloor.harness.reports import (
    charts,
    customer_wording,
    findings,
    store_charts,
    store_tables,
    store_wording,
    tables,
    wording,
)
from workfloor.harness.reports.labels import in_common
from workfloor.harness.reports.scores import Figures
from workfloor.harness.reports.store_figures import has_store, only_store
from workfloor.harness.reports.summary import varied
from workfloor.harness.runs import Run

MOST_EPISODES = 240
"""That did not pass, shared evenly among the runs."""
MOST_EPISODES_OF_A_RUN = 60
LONGEST_TEXT = 1500


def as_html(runs: Sequence[Run], summaries: Sequence[Figures]) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("workfloor.harness.reports", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(charts=charts, findings=findings, tables=tables, wording=wording)
    environment.globals.update(store_charts=store_charts, store_tables=store_tables, store_wording=store_wording)
    environment.globals.update(customer_wording=customer_wording)
    environment.filters.update(kind=wording.kind, failed_elsewhere=charts.failed_elsewhere)
    priced = [summary for summary in summaries if summary["frontier_group"] is not None]
    most = max(min(MOST_EPISODES // len(runs), MOST_EPISODES_OF_A_RUN), 1)
    page = environment.get_template("page.html.jinja").render(
        runs=summaries,
        common=in_common(runs),
        cautions=list(findings.cautions(runs, summaries)),
        paired={
            measure: leads for measure in findings.measures(summaries) if (leads := findings.leads(summaries, measure))
        },
        priced=priced,
        quality=_quality(priced),
        has_store=has_store(summaries),
        only_store=only_store(summaries),
        plots=store_charts.plots(runs, summaries),
        examples=[varied(run.records)[:most] for run in runs],
        longest_text=LONGEST_TEXT,
    )
    return wording.printable(page).encode()


def _quality(priced: Sequence[Figures]) -> str:
    if only_store(priced):
        return "The composite"
    return (
        "pass@1 (the composite, for a run of store tasks alone)"
        if any(only_store([each]) for each in priced)
        else "pass@1"
    )
