"""Which store tasks there are: `store/SCENARIO/SEED`, where a scenario is a name or the path of a file."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from workfloor.scenarios.catalogue import TaskInfo
from workfloor.scenarios.store.library import built_in, find_scenario, is_path, is_users
from workfloor.shared_state.errors import DamagedStateError
from workfloor.shared_state.state import State

if TYPE_CHECKING:
    from workfloor.scenarios.store.task import StoreTask

# A seed fixes the hidden market, so training on an evaluation seed would teach its answers.
SEEDS = {"test": (7, 11, 13), "train": (1, 2, 3)}


def families() -> Sequence[str]:
    return built_in()


def pinned(family: str) -> Sequence[int]:
    scenario = find_scenario(family)
    return SEEDS[scenario.split] if scenario else ()


def describe(family: str, number: int) -> TaskInfo | None:
    scenario = find_scenario(family)
    if scenario is None:
        return None
    return TaskInfo(f"store/{scenario.name}/{number}", "store", scenario.name, number, scenario.split, True)


@lru_cache(maxsize=128)
def load(info: TaskInfo) -> "StoreTask":
    # Listing the tasks needs neither the server nor the anchors.
    from workfloor.scenarios.store.task import StoreTask
    from workfloor.scenarios.store.users_task import UsersTask

    scenario = find_scenario(info.family)
    if scenario is None:
        raise KeyError(info.id)
    return UsersTask(info, scenario) if is_users(scenario.name) else StoreTask(info, scenario)


def recall(family: str, stored: State, path: Path) -> None:
    from workfloor.scenarios.store.users_task import recall_scenario

    if is_users(family):
        recall_scenario(family, stored, path)
    elif is_path(family):
        # An episode is judged by what it holds, and never by a file that it points to.
        raise DamagedStateError(f"{path} is damaged: its task names a file, and not a scenario.")
