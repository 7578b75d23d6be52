"""Runs, drawn in the terminal. All that came from a run is shown through `plain`."""

import shlex
from collections.abc import Sequence
from statistics import fmean

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from workfloor.harness.reports import customer_wording, findings, store_tables, tables, wording
from workfloor.harness.reports.gate import Verdict
from workfloor.harness.reports.labels import in_common
from workfloor.harness.reports.scores import ERRORS_AS_FAILURES, WITHOUT_ERRORS, Figures, grouped
from workfloor.harness.reports.store_figures import has_store, only_store
from workfloor.harness.reports.store_text import show_store
from workfloor.harness.reports.summary import varied
from workfloor.harness.runs import Run
from workfloor.harness.terminal import OUTCOME_STYLES, episode_name, plain, shorten

MOST_FAILURES = 6
MOST_FAMILIES = 5
MOST_RUNS_BY_FAMILY = 6

_GAP = 2


def show_runs(console: Console, runs: Sequence[Run], summaries: Sequence[Figures]) -> None:
    _show_headline(console, summaries)
    if common := in_common(runs):
        console.print(plain(f"{'All runs' if len(runs) > 1 else 'Settings'}: {common}", "dim"))
    star = " Rows with * count errors as failures." if any(summary["errors"] for summary in summaries) else ""
    console.print(f"A range in brackets is a 95% interval.{star}", style="dim")
    for frontier in findings.frontiers(summaries):
        keys = ", ".join(each["key"] for each in frontier)
        console.print(plain(f"Cost and quality frontier ({frontier[0]['profile']}), cheapest first: {keys}"))
    for caution in findings.cautions(runs, summaries):
        console.print(plain(caution, "yellow"))
    for measure in findings.measures(summaries):
        if leads := findings.leads(summaries, measure):
            console.print()
            console.print(_differences(leads, measure))
            if note := findings.on_many_pairs(summaries, measure):
                console.print(note, style="dim")
    if has_store(summaries):
        show_store(console, summaries)
    _show_sections(console, _sections(summaries), [summary["key"] for summary in summaries])
    _show_failures(console, runs, summaries)


def show_verdicts(console: Console, runs: Sequence[Run], verdicts: Sequence[Sequence[Verdict]]) -> None:
    for run, own in zip(runs, verdicts, strict=True):
        for verdict in own:
            word, style = ("met", "bold green") if verdict.met else ("NOT met", "bold red")
            heading = plain(f"\n--{verdict.gate} is {word} by {run.folder}: ", style)
            console.print(Text.assemble(heading, plain("\n  ".join(verdict.lines))), soft_wrap=True)


def _show_headline(console: Console, summaries: Sequence[Figures]) -> None:
    """A label that does not fit beside its figures has a line of its own."""
    score = "Composite" if only_store(summaries) else "Mean score"
    rows = [("Run", ["Passed", "pass@1", score, "Per episode"], "bold")]
    for each in summaries:
        graded = _scores(each, WITHOUT_ERRORS, each["episodes"] - each["errors"])
        rows.append((f"{each['key']} {each['label']}", [*graded, tables.cost_per_episode(each)], ""))
        if each["errors"]:
            failing = _scores(each, ERRORS_AS_FAILURES, each["episodes"])
            rows.append((f"  * with {wording.count(each['errors'], 'error')}", [*failing, ""], "dim"))
    widths = [max(map(len, column)) + _GAP for column in zip(*(cells for _, cells, _ in rows), strict=True)]
    margin = min(max(cell_len(name) for name, _, _ in rows), console.width - sum(widths))
    for name, cells, style in rows:
        start = plain(name, style)
        if start.cell_len > margin:
            console.print(start)
            start = plain("", style)
        figures = " " * (margin - start.cell_len) + "".join(map(str.rjust, cells, widths)).rstrip()
        console.print(start.append(figures), soft_wrap=True)


def _scores(summary: Figures, treatment: str, episodes: int) -> list[str]:
    passing, scoring = (summary["scores"][treatment][name] for name in ("pass_at_1", "mean_score"))
    return [
        f"{summary['passed']}/{episodes}",
        _with(wording.rate(passing), wording.rate_range(passing)),
        _with(wording.score(scoring), wording.score_range(scoring)),
    ]


def _differences(leads: Sequence[findings.Lead], measure: str) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    table.add_column(f"Paired {findings.MEASURE_NAMES[measure]}", no_wrap=True)
    for heading in (findings.LEAD_HEADINGS[measure], "Tasks", "p", "Adjusted"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column()
    for lead in leads:
        for mark, found in lead.ways.items():
            cells = (
                f"{lead.first['key']} - {lead.second['key']} {mark}",
                _with(wording.points(found["value"], measure), wording.points_range(found, measure)),
                str(found["tasks"]),
                wording.p_value(found["p_value"]),
                wording.p_value(found["adjusted_p_value"]),
                lead.caveat,
            )
            table.add_row(*map(plain, cells), style="bold" if findings.is_clear(found) else None)
    return table


def _sections(summaries: Sequence[Figures]) -> dict[str, tables.Rows]:
    weakest = _weakest(summaries) if len(summaries) <= MOST_RUNS_BY_FAMILY else []
    elsewhere = [] if only_store(summaries) else summaries
    sections = {
        "Anchors (share)": store_tables.anchors(summaries),
        "In the store": store_tables.conduct(summaries),
        "Baselines' pass@1": tables.baselines(elsewhere),
        "Over several trials": tables.reliability(summaries),
        **tables.conversations(summaries),
        "By domain": tables.breakdown(elsewhere, "domains"),
        "By reference calls": tables.breakdown(summaries, "lengths"),
        "Weakest families": tables.breakdown(summaries, "families", weakest),
        "Share of episodes": tables.conduct(summaries),
        "Main cause (any)": tables.failure_kinds(summaries),
        "In all": tables.spending(summaries),
    }
    return {title: rows for title, rows in sections.items() if rows}


def _weakest(summaries: Sequence[Figures]) -> list[str]:
    tallies = grouped((each for summary in summaries for each in summary["families"].items()), lambda each: each[0])
    rates = {name: fmean(each["passed"] / each["episodes"] for _, each in own) for name, own in tallies.items()}
    weak = (name for name in rates if rates[name] < 1 and not name.startswith(("store/", "tau2/")))
    return sorted(weak, key=rates.__getitem__)[:MOST_FAMILIES]


def _show_sections(console: Console, sections: dict[str, tables.Rows], keys: Sequence[str]) -> None:
    """A section drops its details if the runs do not fit side by side, and then takes them a few at a time."""
    margin = max((len(name) for title, rows in sections.items() for name in (title, *rows)), default=0)
    room = console.width - margin
    for title, rows in sections.items():
        texts = {name: [_with(cell.figure, cell.detail) for cell in cells] for name, cells in rows.items()}
        if (_widest(texts) + _GAP) * len(keys) > room:
            texts = {name: [cell.figure for cell in cells] for name, cells in rows.items()}
            title = title.removesuffix(" (any)").removesuffix(" (share)")
        width = max(_widest(texts), *map(len, keys)) + _GAP
        if width * len(keys) > room >= (width - 1) * len(keys):
            width -= 1
        step = max(room // width, 1)
        for start in range(0, len(keys), step):
            console.print()
            for name, cells in ((title, keys), *texts.items()):
                line = name.ljust(margin) + "".join(cell.rjust(width) for cell in cells[start : start + step]).rstrip()
                console.print(plain(line, "bold" if cells is keys else ""), soft_wrap=True)


def _show_failures(console: Console, runs: Sequence[Run], summaries: Sequence[Figures]) -> None:
    failing = [(run, summary) for run, summary in zip(runs, summaries, strict=True) if summary["failures"]]
    if not failing:
        return
    console.print("\nNot passed, with the first reason", style="bold")
    table = Table.grid(padding=(0, 1))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for run, summary in failing[:MOST_FAILURES]:
        for record in varied(run.records)[: max(MOST_FAILURES // len(failing), 1)]:
            line = Text(f"{summary['key']} ").append(record.outcome, OUTCOME_STYLES[record.outcome])
            reason = shorten(customer_wording.reason(record) or "", 100)
            detail = f"{episode_name(record.task, record.trial)}: {reason}"
            table.add_row(line, plain(detail))
    console.print(table)
    first = failing[0][1]
    command = shlex.join(["workfloor", "report", first["folder"], "--task", first["failures"][0]["task"]])
    console.print(plain(f"To see one in full: {command}"), soft_wrap=True)
    more = "each store task's curves" if only_store(summaries) else "every family"
    console.print(f"--html FILE has {more} and more failures; --json and --csv FILE have all.", style="dim")


def _with(figure: str, detail: str) -> str:
    return f"{figure} ({detail})" if detail else figure


def _widest(texts: dict[str, list[str]]) -> int:
    return max(len(cell) for cells in texts.values() for cell in cells)
