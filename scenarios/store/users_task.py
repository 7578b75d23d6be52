"""A task of a user's scenario, whose episodes carry that scenario, so that they can be graded without its file."""

from pathlib import Path

from workfloor.scenarios.store import library
from workfloor.scenarios.store.file_format import as_text
from workfloor.scenarios.store.task import StoreTask
from workfloor.shared_state.errors import DamagedStateError
from workfloor.shared_state.state import State

_SCENARIO = "scenario"
"""Its entry in `_meta`."""


class UsersTask(StoreTask):
    def fresh_state(self) -> State:
        state = super().fresh_state()
        state.set_meta(_SCENARIO, as_text(self.scenario))
        return state


def recall_scenario(name: str, stored: State, path: Path) -> None:
    """Raises DamagedStateError unless the episode holds the scenario that has this name."""
    try:
        library.recall(name, path, str(stored.meta(_SCENARIO)).encode())
    except (ValueError, RecursionError):
        raise DamagedStateError(f"{path} is damaged: it does not hold its scenario, {name}.") from None
