"""Which imported tasks there are: `tau2/retail/N` and `tau2/airline/N`, with τ²-bench's own numbers."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from workfloor.scenarios.catalogue import TaskInfo
from workfloor.scenarios.tau2 import library
from workfloor.scenarios.tau2.definitions import Definition, read_splits, read_tasks
from workfloor.scenarios.tau2.library import DOMAINS, Edition
from workfloor.shared_state.errors import DamagedStateError, InputError, VersionError
from workfloor.shared_state.state import State

if TYPE_CHECKING:
    from workfloor.scenarios.tau2.task import ImportedTask


def families() -> Sequence[str]:
    return DOMAINS


def pinned(family: str) -> Sequence[int]:
    edition = library.editions().get(family)
    return list(_definitions(edition)) if edition else ()


def describe(family: str, number: int) -> TaskInfo | None:
    if family not in DOMAINS:
        return None
    splits = _splits(library.edition_of(family))
    if number not in splits:
        raise InputError(
            f"There is no task tau2/{family}/{number}. The import has {len(splits)} {family} tasks, "
            f"numbered from {min(splits)} to {max(splits)}."
        )
    # The verdict takes no notice of a decline, so no task asks for one.
    return TaskInfo(f"tau2/{family}/{number}", "tau2", family, number, splits[number], True)


def load(info: TaskInfo) -> "ImportedTask":
    return _task(library.edition_of(info.family), info)


def recall(family: str, stored: State, path: Path) -> None:
    from workfloor.scenarios.tau2.worlds import DIGEST

    try:
        made_with = stored.meta(DIGEST)
    except (ValueError, TypeError):
        made_with = None
    if family not in DOMAINS or not isinstance(made_with, str):
        raise DamagedStateError(f"{path} is damaged: it does not say which imported data it was made with.")
    if made_with != (now := library.edition_of(family).digest):
        raise VersionError(
            f"{path} was made with other imported data ({made_with[:16]}) than is imported now ({now}). "
            "To replay or grade it, import that data again with `workfloor import tau2 DIR`."
        )


@cache
def _definitions(edition: Edition) -> Mapping[int, Definition]:
    return read_tasks(json.loads(library.read(edition, library.TASKS)))


@cache
def _splits(edition: Edition) -> Mapping[int, str]:
    return read_splits(json.loads(library.read(edition, library.SPLITS)), _definitions(edition))


@cache
def _task(edition: Edition, info: TaskInfo) -> "ImportedTask":
    # Listing the tasks needs neither the servers nor the grader.
    from workfloor.scenarios.tau2.task import ImportedTask

    return ImportedTask(info, edition, _definitions(edition)[info.number])
