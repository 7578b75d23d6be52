"""The commands that run agents and report on them.

Each imports what it needs when it is called, so that the other commands start quickly.
"""

from pathlib import Path
from typing import Annotated

import typer

from workfloor._cli.output import AsJson, say_json
from workfloor.shared_state.errors import InputError


def run(
    pattern: Annotated[str, typer.Argument(help="A task's id, or a pattern such as 'itsm/*'.")],
    agent: Annotated[str, typer.Option(help="claude-code, reference, do-nothing or always-decline.")],
    out: Annotated[Path, typer.Option(help="The run's folder: new, empty, or holding this same run.")],
    model: Annotated[str | None, typer.Option(help="The model that the harness uses.")] = None,
    trials: Annotated[int, typer.Option(help="Episodes for each task.")] = 1,
    rules: Annotated[str, typer.Option(help="audit lets a breach through and fails it; enforce refuses it.")] = "audit",
    tools: Annotated[str, typer.Option(help="The tool set: all or core.")] = "all",
    strict: Annotated[bool, typer.Option("--strict", help="Fail an episode for a blocked attempt.")] = False,
    split: Annotated[str | None, typer.Option(help="Only the tasks of this split: train or test.")] = None,
    max_calls: Annotated[int | None, typer.Option(help="The budget of calls for each episode.")] = None,
    timeout: Annotated[float, typer.Option(help="Seconds that a harness has for each episode.")] = 900,
    concurrency: Annotated[int, typer.Option(help="Episodes at a time.")] = 4,
    base_url: Annotated[str | None, typer.Option(help="The model's endpoint, if not the harness's own.")] = None,
    as_json: AsJson = False,
) -> None:
    """Run an agent on tasks and grade each episode. The same command resumes it."""
    from workfloor.harness import runner
    from workfloor.harness.report_text import Terminal, show_progress
    from workfloor.harness.runs import Settings

    settings = Settings(pattern, agent, model, trials, rules, tools, strict, split, max_calls, timeout, base_url)
    errors = Terminal(stderr=True)
    if not runner.run_until_stopped(settings, out, concurrency, lambda *step: show_progress(errors, *step)):
        errors.print("Stopped. The same command resumes the run.")
        raise typer.Exit(130)
    report([out], as_json=as_json)


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Folders made by `workfloor run`.")],
    task: Annotated[str | None, typer.Option(help="Explain this task's episodes, call by call.")] = None,
    trial: Annotated[int | None, typer.Option(help="With --task: only this trial.")] = None,
    as_json: AsJson = False,
) -> None:
    """Compare runs, or explain one task's episodes."""
    import asyncio

    from workfloor.harness.report import episodes_of, summarise
    from workfloor.harness.report_text import Terminal, show_episodes, show_runs
    from workfloor.harness.store import read_run

    if trial is not None and task is None:
        raise InputError("--trial needs --task.")
    runs = [asyncio.run(read_run(folder, logs_of=task)) for folder in folders]
    if task is None and as_json:
        say_json([summarise(each) for each in runs])
    elif task is None:
        show_runs(Terminal(), runs)
    elif as_json:
        found = episodes_of(runs, task, trial)
        say_json([{"folder": str(each.folder), **record.as_json()} for each, record in found])
    else:
        show_episodes(Terminal(), episodes_of(runs, task, trial))


def demo() -> None:
    """Watch a careful and a careless scripted agent work one task. Needs no key and no network."""
    import asyncio

    from workfloor.harness.demo import show_demo
    from workfloor.harness.report_text import Terminal

    asyncio.run(show_demo(Terminal()))
