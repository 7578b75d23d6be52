"""An episode on disk, as a server opens it. Nothing here loads a family, so no server holds a check or a solution."""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from workfloor import policies, scenarios, servers, shared_state
from workfloor.scenarios.fingerprint import source_hash
from workfloor.servers.assignment import Assignment
from workfloor.servers.dispatcher import Dispatcher
from workfloor.shared_state import storage
from workfloor.shared_state.errors import DamagedStateError
from workfloor.shared_state.state import State

STATE_FILE = "state.db"


@dataclass(frozen=True)
class Header:
    """What an episode's file says of itself."""

    task: str
    content: str
    assignment: Assignment

    def write(self, state: State) -> None:
        state.set_meta("episode", asdict(self))

    @classmethod
    def read(cls, state: State, path: Path) -> "Header":
        """Raises DamagedStateError if the state has no header that can be read."""
        try:
            stored = state.meta("episode")
            return cls(str(stored["task"]), str(stored["content"]), Assignment(**stored["assignment"]))
        except (KeyError, TypeError, ValueError):
            raise DamagedStateError(f"{path} is damaged, or is not an episode: it has no readable task.") from None


@cache
def content_version() -> str:
    """A hash of all that decides what a task holds and how it is graded."""
    return source_hash(*(Path(package.__path__[0]) for package in (shared_state, policies, servers, scenarios)))


def open_episode(folder: Path) -> Dispatcher:
    """Resume the episode in a folder. The caller closes `dispatcher.state.connection`.

    Raises:
        InputError: There is no episode, or its file is damaged or has a newer format.
    """
    path = folder / STATE_FILE
    state = storage.open_file(path)
    try:
        with storage.reporting_damage(path):
            return Dispatcher(state, Header.read(state, path).assignment)
    except BaseException:
        state.connection.close()
        raise
