"""Commands about the store's scenarios and their calibration."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workfloor._cli.output import FAILED, AsJson, count, say, say_json, say_table
from workfloor.shared_state.errors import InputError, unknown

if TYPE_CHECKING:
    from workfloor.scenarios.catalogue import TaskInfo
    from workfloor.scenarios.store.recalibration import Finding
    from workfloor.scenarios.store.scenario import Scenario

EVERY_TASK = "store/*"


def scenarios(
    name: Annotated[
        str | None,
        typer.Argument(help="A scenario to print. The path of your own is checked, and printed as it is read."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the store's scenarios, or print one to copy."""
    from workfloor.scenarios.store.library import built_in

    if name is not None:
        scenario = _scenario(name)
        text = _as_yaml(scenario)
        if as_json:
            say_json(_summary(scenario) | {"yaml": text})
        else:
            say(text.rstrip("\n"))
        return
    listed = [_summary(_scenario(each)) for each in built_in()]
    if as_json:
        say_json(listed)
    else:
        say_table(list(listed[0]), (list(each.values()) for each in listed))


def calibrate(
    pattern: Annotated[str, typer.Argument(help="A pattern over the store's pinned tasks, or an id.")] = EVERY_TASK,
    jobs: Annotated[int, typer.Option(min=1, max=60, metavar="N", help="How many processes play at once.")] = 1,
    check: Annotated[
        bool, typer.Option("--check", help="Also fail where the shipped calibration is missing, stale or different.")
    ] = False,
    ship: Annotated[
        bool, typer.Option("--ship", help="Rewrite the shipped calibrations, if every gate holds on every task.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Play the store's anchors afresh, set the pass marks, and enforce the gates."""
    from workfloor.scenarios.store import calibrations
    from workfloor.scenarios.store.recalibration import recalibrate, store_tasks

    if check and ship:
        raise InputError("--check compares with the file that --ship replaces. Give one of them.")
    chosen = store_tasks(pattern)
    if ship and [task.info for task in chosen] != [task.info for task in store_tasks(EVERY_TASK)]:
        raise InputError(f"--ship writes every pinned task's calibration, so its pattern must be '{EVERY_TASK}'.")
    findings = recalibrate(
        chosen, jobs=jobs, check=check, done=lambda task, nth, of: _note(f"Calibrated {task} ({nth} of {of}).")
    )
    failed = any(finding.failures for finding in findings)
    if ship and failed:
        _note("Nothing is shipped, because a gate is not met.")
    elif ship:
        calibrations.ship({finding.task: finding.calibration for finding in findings})
        _note(f"Wrote {calibrations.SHIPPED}.")
    if as_json:
        say_json([_as_json(finding) for finding in findings])
    else:
        _say_findings(findings)
    if failed:
        raise typer.Exit(FAILED)


def ensure_calibrated(info: "TaskInfo") -> None:
    """For a task of the store, do now what its first grade would have to, and say if a pass there means little."""
    from workfloor.scenarios.store import calibrations, shelf

    task = shelf.load(info)
    found = calibrations.at_hand(task)
    if found is None:
        _note(f"Calibrating {task.info.id}: each anchor plays its {count(task.scenario.terms.days, 'day')} once.")
        found = calibrations.made_and_kept(task)
    for warning in calibrations.warnings_of(task, found):
        _note(warning)


def _scenario(name: str) -> "Scenario":
    from workfloor.scenarios.store.library import built_in, find_scenario

    scenario = find_scenario(name)
    if scenario is None:
        raise InputError(f"{unknown('scenario', name, built_in())} The path of your own ends in .yaml or .yml.")
    return scenario


def _summary(scenario: "Scenario") -> dict[str, Any]:
    length = {"days": scenario.terms.days, "operations": scenario.terms.operations}
    return {"name": scenario.name, "split": scenario.split, **length, "about": scenario.about}


def _as_yaml(scenario: "Scenario") -> str:
    import yaml

    from workfloor.scenarios.store.file_format import as_document
    from workfloor.scenarios.store.library import FOLDER, built_in

    if scenario.name in built_in():
        return (FOLDER / f"{scenario.name}.yaml").read_text(encoding="utf-8")
    return f"# {scenario.name}\n{yaml.safe_dump(as_document(scenario), sort_keys=False, allow_unicode=True)}"


def _as_json(finding: "Finding") -> dict[str, Any]:
    marks = finding.calibration
    return {
        "task": finding.task,
        "pass_mark": marks.pass_mark,
        "composites": marks.composites,
        "growth_cents": {name: marks.growth(name) for name in marks.anchors},
        "failures": finding.failures,
        "warnings": marks.warnings,
    }


def _say_findings(findings: Sequence["Finding"]) -> None:
    names = list(findings[0].calibration.anchors)
    composites, growth = [], []
    for finding in findings:
        marks = finding.calibration
        composites.append([finding.task, *(f"{each:.3f}" for each in (*marks.composites.values(), marks.pass_mark))])
        growth.append([finding.task, *(f"{round(marks.growth(name) / 100):,}" for name in names)])
    say_table(("composite", *names, "pass mark"), composites)
    say()
    say_table(("growth in dollars", *names), growth)
    say()
    for finding in findings:
        for failure in finding.failures:
            say(f"FAILED {finding.task}: {failure}")
        gates = tuple(finding.calibration.gates())
        for warning in finding.calibration.warnings:
            if not warning.startswith(gates):
                say(f"WARNING {finding.task}: {warning}")
    sound = sum(not finding.failures for finding in findings)
    say(f"{sound} of {count(len(findings), 'task')} met every gate.")


def _note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
