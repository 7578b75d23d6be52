"""Carrying out a study: each of its cells as a run of its own, in a folder of the study's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rich.console import Console

from workfloor.harness.agents import SCRIPTS, require_prices
from workfloor.harness.progress import run_with_progress
from workfloor.harness.reports.files import list_cells
from workfloor.harness.reports.statistics import DETECTION_ASSUMPTIONS, smallest_detectable_difference
from workfloor.harness.runner import Pace, open_player, require_same_tasks
from workfloor.harness.settings import Settings
from workfloor.harness.store import STORE, read_run
from workfloor.harness.study_cells import Cell, beside
from workfloor.harness.study_values import key_of
from workfloor.harness.terminal import plain
from workfloor.scenarios.stored import content_version
from workfloor.shared_state.errors import InputError, VersionError

_OF_THE_EPISODE = ("trials", "rules", "tools", "strict", "split", "max_calls", "plan", "max_prompts", "term_timeout")
"""The settings that have no bearing on whether an agent starts."""


@dataclass(frozen=True)
class Standing:
    """How far a cell has come."""

    cell: Cell
    folder: Path
    done: int = 0
    """Episodes that have a grade."""
    spent_usd: float = 0

    @property
    def left(self) -> int:
        return self.cell.episodes - self.done


async def survey(cells: Sequence[Cell], out: Path, pace: Pace) -> list[Standing]:
    """What the study's folder holds of each cell. Nothing is started or written.

    Raises:
        InputError: A folder cannot be taken up, or a limit on money lacks a price.
    """
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give --out a folder for the study's runs.")
    if (out / STORE).exists():
        raise InputError(f"{out} holds a single run. Give --out a folder for the study's runs.")
    if pace.max_run_cost is not None:
        for cell in cells:
            with cell.place.blamed(f"In the cell {cell.name}: "):
                require_prices(cell.settings, "--max-run-cost")
    return [await _standing(cell, out / cell.name) for cell in cells]


async def run_study(file: Path, cells: Sequence[Cell], out: Path, pace: Pace, console: Console) -> None:
    """Play what is left of each cell in turn. Here `pace.max_run_cost` is for all the cells together.

    Raises:
        InputError: A cell's folder or agent cannot be used. Every one is checked before the first episode.
    """
    out = out.absolute()
    standings = await survey(cells, out, pace)
    with beside(file):
        await _check_agents([each.cell for each in standings if each.left], pace)
        list_cells(out, (cell.name for cell in cells))
        spent, cut_short = sum(each.spent_usd for each in standings), False
        for number, before in enumerate(standings, 1):
            cell = before.cell
            is_free = cell.settings.agent in SCRIPTS and not cell.settings.asks_side_models
            limit = None if is_free else pace.max_run_cost
            if before.left and limit is not None and spent >= limit:
                cut_short = True
                continue
            heading = f"Cell {number} of {len(cells)}: {cell.name}{'' if before.left else ' is done'}"
            console.print(plain(heading, "bold"), soft_wrap=True)
            if before.left:
                own_limit = None if limit is None else limit - spent + before.spent_usd
                await run_with_progress(cell.settings, before.folder, replace(pace, max_run_cost=own_limit), console)
                after = await _standing(cell, before.folder)
                spent += after.spent_usd - before.spent_usd
                cut_short |= bool(after.left) and limit is not None and spent >= limit
    if cut_short:
        console.print(f"The study has spent ${spent:,.2f} in all, so it stops short of its end.", style="yellow")
        console.print("Raise --max-run-cost to go on.", style="yellow")


def outline(standings: Sequence[Standing]) -> dict[str, Any]:
    """What a dry run shows."""
    designs = {_design(each.cell.settings): each.cell for each in standings}
    return {
        "cells": [
            {
                "name": each.cell.name,
                "folder": str(each.folder),
                "settings": {key_of(name): value for name, value in each.cell.settings.chosen().items()},
                "episodes": each.cell.episodes,
                "done": each.done,
            }
            for each in standings
        ],
        "episodes": sum(each.cell.episodes for each in standings),
        "done": sum(each.done for each in standings),
        "detection": [_detection(cell) for cell in designs.values()],
        "assumptions": DETECTION_ASSUMPTIONS,
    }


async def _standing(cell: Cell, folder: Path) -> Standing:
    if not (folder / STORE).exists():
        return Standing(cell, folder)
    run = await read_run(folder)
    if run.settings != cell.settings:
        raise InputError(f"{folder} holds a run with other settings than its cell's. Move it, or give another --out.")
    if run.content_version != content_version():
        raise VersionError(
            f"{folder} was run on content version {run.content_version}, and this Workfloor has {content_version()}, "
            "so its tasks may differ. It can still be reported on. Give another --out for a new study."
        )
    require_same_tasks(run, cell.tasks)
    done = sum(record.outcome != "error" for record in run.records)
    return Standing(cell, folder, done, run.spent_usd)


async def _check_agents(cells: Sequence[Cell], pace: Pace) -> None:
    defaults = {name: getattr(Settings, name) for name in _OF_THE_EPISODE}
    firsts: dict[Settings, Cell] = {}
    for cell in cells:
        firsts.setdefault(replace(cell.settings, pattern="*", **defaults), cell)
    for cell in firsts.values():
        with cell.place.blamed(f"In the cell {cell.name}: "):
            async with open_player(cell.settings, pace):
                pass


def _design(settings: Settings) -> tuple[str, str | None, int]:
    return settings.pattern, settings.split, settings.trials


def _detection(cell: Cell) -> dict[str, Any]:
    sizes = list(Counter((task.domain, task.family) for task in cell.tasks).values())
    return {
        "tasks": cell.settings.pattern,
        "split": cell.settings.split,
        "trials": cell.settings.trials,
        "task_count": len(cell.tasks),
        "family_count": len(sizes),
        "smallest_detectable_difference": smallest_detectable_difference(sizes, cell.settings.trials),
    }
