"""The command that reports on runs. It imports what it needs when it is called, so that others start quickly."""

from pathlib import Path
from typing import Annotated

import typer

from workfloor._cli.output import FAILED, AsJson, say_json
from workfloor.shared_state.errors import InputError


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Folders of runs, or of studies.")],
    task: Annotated[str | None, typer.Option(help="Explain this task's episodes, call by call.")] = None,
    trial: Annotated[int | None, typer.Option(help="With --task: only this trial.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write one page, with charts.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a row for each episode.")] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a test case for each episode.")] = None,
    fail_under: Annotated[
        str | None, typer.Option(metavar="X", help="Exit 1 if pass@1 is under this, such as 0.8 or 80%.")
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="RUN", help="Exit 1 if worse than this run beyond trial noise.")
    ] = None,
    as_json: AsJson = False,
    all_calls: Annotated[
        bool, typer.Option("--all-calls", help="With --task: leave out none of a store episode's calls.")
    ] = False,
) -> None:
    """Compare runs, hold them to a gate, or explain one task's episodes."""
    if task is not None:
        others = {"--html": html, "--csv": csv, "--junit": junit, "--fail-under": fail_under, "--baseline": baseline}
        if given := [name for name, value in others.items() if value is not None]:
            raise InputError(f"{given[0]} is for whole runs. Leave out --task.")
        _explain(folders, task, trial, as_json, all_calls)
        return
    if trial is not None:
        raise InputError("--trial needs --task.")
    if all_calls:
        raise InputError("--all-calls needs --task.")

    import asyncio

    from workfloor.harness.reports import gate
    from workfloor.harness.reports.files import check_targets, run_folders, unbegun_cells, write_whole
    from workfloor.harness.reports.junit import as_junit
    from workfloor.harness.reports.page import as_html
    from workfloor.harness.reports.spreadsheet import as_csv
    from workfloor.harness.reports.summary import summarise_all
    from workfloor.harness.reports.text import show_runs, show_verdicts
    from workfloor.harness.store import read_run
    from workfloor.harness.terminal import Terminal, plain

    forms = [(path, form) for path, form in ((html, as_html), (csv, as_csv), (junit, as_junit)) if path is not None]
    check_targets([path for path, _ in forms])
    threshold = None if fail_under is None else gate.parse_threshold(fail_under)
    runs = [asyncio.run(read_run(folder)) for folder in run_folders(folders)]
    if baseline is not None and (cells := run_folders([baseline])) != [baseline]:
        raise InputError(f"--baseline takes one run, and {baseline} holds {len(cells)}. Name one, such as {cells[0]}.")
    earlier = None if baseline is None else asyncio.run(read_run(baseline))

    verdicts = [gate.judge(run, threshold, earlier) for run in runs]
    summaries = summarise_all(runs)
    for summary, own in zip(summaries, verdicts, strict=True):
        summary["gates"] = [verdict.as_json() for verdict in own]
    # Files come first, so that nothing has been printed if one cannot be written.
    write_whole({path: form(runs, summaries) for path, form in forms})
    if as_json:
        say_json(summaries)
    else:
        show_runs(Terminal(), runs, summaries)
    show_verdicts(Terminal(stderr=as_json), runs, verdicts)
    unbegun, gated = unbegun_cells(folders), any(verdicts)
    for cell in unbegun:
        Terminal(stderr=True).print(plain(f"{cell} has not been begun{', and so meets no gate' * gated}.", "yellow"))
    if (gated and unbegun) or not all(verdict.met for own in verdicts for verdict in own):
        raise typer.Exit(FAILED)


def _explain(folders: list[Path], task: str, trial: int | None, as_json: bool, all_calls: bool) -> None:
    import asyncio

    from workfloor.harness.reports.episodes import show_episodes
    from workfloor.harness.reports.files import run_folders
    from workfloor.harness.reports.summary import episodes_of
    from workfloor.harness.store import read_run
    from workfloor.harness.terminal import Terminal

    found = episodes_of([asyncio.run(read_run(folder, logs_of=task)) for folder in run_folders(folders)], task, trial)
    if as_json:
        say_json([{"folder": str(run.folder), **record.as_json()} for run, record in found])
    else:
        show_episodes(Terminal(), found, all_calls=all_calls)
