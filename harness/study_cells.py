"""From a study's file to its cells: the cross, less what is excluded, with each cell's name."""

import hashlib
import json
import math
import os
import re
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from workfloor.harness.agents import SCRIPTS, check_agent, without_idle_switches
from workfloor.harness.runner import chosen_tasks
from workfloor.harness.settings import Settings
from workfloor.harness.study_values import key_of, read_mapping, read_value, read_values
from workfloor.harness.study_yaml import Item, Place, read_yaml
from workfloor.harness.terms import with_timeout
from workfloor.scenarios.catalogue import TaskInfo
from workfloor.shared_state.errors import InputError
from workfloor.shared_state.storage import home

MOST_COMBINATIONS = 1000
"""Before any are excluded or merged."""

_LONGEST_LABEL = 80
_NOT_IN_LABEL = ("agent", "model", "pattern", "base_url", "user_base_url", "judge_base_url", "command", "price")

_Axes = dict[str, list[Any]]


@dataclass(frozen=True)
class Cell:
    """One combination of a study, which is an ordinary run."""

    name: str
    settings: Settings
    tasks: list[TaskInfo]
    place: Place
    """Of its agent."""

    @property
    def episodes(self) -> int:
        return len(self.tasks) * self.settings.trials


def read_cells(file: Path) -> list[Cell]:
    """Raises InputError, with the line and the key, for all that is wrong with a study short of starting its agents."""
    top = read_mapping(read_yaml(file), also=["exclude"])
    with beside(file):
        return _cells(file, top)


@contextmanager
def beside(file: Path) -> Iterator[None]:
    """Work in the file's folder. Its paths then hold as written, so a run stores none of this machine's."""
    if os.environ.get("WORKFLOOR_HOME"):
        os.environ["WORKFLOOR_HOME"] = str(home())
    with chdir(file.parent):
        yield


def _cells(file: Path, top: dict[str, Item]) -> list[Cell]:
    agents, exclusions = top.pop("agent", None), top.pop("exclude", None)
    shared = _axes(top)
    if agents is None:
        raise InputError(f"{file} names no agent. Add a line such as `agent: [react, codex]`.")
    crosses = [(entry.place, _axes_of_agent(entry, shared)) for entry in agents.each()]
    _require_few(file, [axes for _, axes in crosses])

    places: dict[Settings, Place] = {}
    for place, axes in crosses:
        for values in product(*axes.values()):
            with place.blamed():
                places.setdefault(_simplest(Settings(**dict(zip(axes, values, strict=True)))), place)
    excluded = {each for rule in (exclusions.each() if exclusions else ()) for each in _excluded(rule, list(places))}
    if exclusions and len(excluded) == len(places):
        raise exclusions.place.error("It excludes every cell.")

    cells = []
    tasks: dict[tuple[str, str | None], list[TaskInfo]] = {}
    for settings in (each for each in places if each not in excluded):
        name, selection = name_of(settings), (settings.pattern, settings.split)
        with places[settings].blamed(f"In the cell {name}: "):
            check_agent(settings)
            tasks[selection] = tasks.get(selection) or chosen_tasks(settings)
        cells.append(Cell(name, settings, tasks[selection], places[settings]))
    return cells


def name_of(settings: Settings) -> str:
    """A folder's name. It depends on nothing but the settings that are not at their defaults.

    So it stays the same as the study grows. The hash tells apart what the label loses: case, marks and long values.
    """
    chosen = settings.chosen()
    switches = (
        key_of(name) if value is True else f"{key_of(name)}-{str(value).removesuffix('.0')}"
        for name, value in sorted(chosen.items())
        if name not in _NOT_IN_LABEL
    )
    # Windows keeps names such as `con.py` for itself, so no dot is left in the first part.
    agent = re.split(r"[/\\]", settings.agent)[-1].replace(".py:", "-").replace(".", "-")
    parts = (
        re.sub(r"[^a-z0-9.+]+", "-", part.lower()).strip("-.")
        for part in (agent, settings.model or "", *switches, settings.pattern)
    )
    label = "_".join(filter(None, parts))[:_LONGEST_LABEL].rstrip("_-.")
    return f"{label or 'cell'}_{hashlib.sha256(json.dumps(chosen, sort_keys=True).encode()).hexdigest()[:8]}"


def _axes(items: dict[str, Item]) -> _Axes:
    return {name: read_values(name, item) for name, item in items.items()}


def _axes_of_agent(entry: Item, shared: _Axes) -> _Axes:
    own = read_mapping(entry, also=["name"]) if entry.is_mapping else {"agent": entry}
    if ("name" in own) == ("agent" in own):
        raise entry.place.error("An entry names its agent once, as in `- name: codex`, with its settings below that.")
    named = own.pop("name", None) or own.pop("agent")
    axes = {"agent": [read_value("agent", each) for each in named.each()], **shared, **_axes(own)}
    if "pattern" not in axes:
        raise entry.place.error("It has no tasks. Add a line such as `tasks: smoke`.")
    return axes


def _require_few(file: Path, crosses: list[_Axes]) -> None:
    count = sum(math.prod(map(len, axes.values())) for axes in crosses)
    if count > MOST_COMBINATIONS:
        widest = max(crosses, key=lambda axes: math.prod(map(len, axes.values())))
        sizes = ", ".join(f"{key_of(name)} has {len(values)}" for name, values in widest.items() if len(values) > 1)
        raise InputError(
            f"{file} crosses into {count:,} combinations, and a study may have {MOST_COMBINATIONS:,}. "
            f"Shorten a list{f' ({sizes})' if sizes else ''}, or split the study."
        )


def _simplest(settings: Settings) -> Settings:
    settings = without_idle_switches(settings)
    # A number that the file gives is read as a float, which the default is not.
    if isinstance(settings.timeout, float):
        settings = with_timeout(settings, settings.timeout)
    if settings.agent not in SCRIPTS:
        return settings
    return replace(settings, model=None, base_url=settings.base_url if settings.asks_side_models else None)


def _excluded(rule: Item, cells: list[Settings]) -> list[Settings]:
    """The cells that have one of the rule's values for each of its keys."""
    items = read_mapping(rule)
    if not items:
        raise rule.place.error("An exclusion needs a setting, as in `- {agent: codex, tools: all}`.")
    for name, item in items.items():
        wanted, present = read_values(name, item), dict.fromkeys(getattr(each, name) for each in cells)
        cells = [each for each in cells if getattr(each, name) in wanted]
        if not cells:
            listed = ", ".join("default" if value is None else str(value) for value in list(present)[:10])
            raise item.place.error(f"This exclusion matches no cell. Those that it could match have: {listed}.")
    return cells
