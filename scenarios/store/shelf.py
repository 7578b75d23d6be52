"""Which store tasks there are: `store/SCENARIO/SEED`."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from workfloor.scenarios.catalogue import TaskInfo
from workfloor.scenarios.store.library import built_in, find_scenario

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

    scenario = find_scenario(info.family)
    if scenario is None:
        raise KeyError(info.id)
    return StoreTask(info, scenario)
