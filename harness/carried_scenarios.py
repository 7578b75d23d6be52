"""A user's scenarios go with a run, into its folder and to its workers, so that no other home needs their files."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from workfloor.harness.anchored import STORE
from workfloor.harness.runs import Run
from workfloor.scenarios.catalogue import TaskInfo
from workfloor.scenarios.store import library
from workfloor.scenarios.store.keeping import write_whole

FOLDER = "scenarios"


def scenario_texts(tasks: Iterable[TaskInfo]) -> dict[str, str]:
    """Those of a user's own among the tasks' scenarios, by name."""
    names = {task.family for task in tasks if task.domain == STORE and library.is_users(task.family)}
    if not names:
        return {}
    # Other runs need neither YAML nor the market.
    from workfloor.scenarios.store.file_format import as_text

    return {name: as_text(scenario) for name in names if (scenario := library.find_scenario(name))}


def learn_scenarios(texts: Mapping[str, str]) -> None:
    for name, text in texts.items():
        library.recall(name, _path(Path(), name), text.encode())


def keep_scenarios(folder: Path, tasks: Iterable[TaskInfo]) -> None:
    for name, text in scenario_texts(tasks).items():
        write_whole(_path(folder, name), text)


def recall_scenarios(run: Run) -> None:
    """Raises InputError if a copy has been changed. One that is missing may still be in the home folder."""
    for name in {record.family for record in run.records if record.domain == STORE}:
        if library.is_users(name) and (path := _path(run.folder, name)).is_file():
            library.recall(name, path, path.read_bytes())


def _path(folder: Path, name: str) -> Path:
    return folder / FOLDER / f"{name}.yaml"
