"""What is asked of a domain that brings its own tasks, grader and proofs, in place of planted families."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from workfloor.scenarios.catalogue import TaskInfo
    from workfloor.scenarios.grader import Grade
    from workfloor.scenarios.proofs import Proof
    from workfloor.scenarios.solver import Call
    from workfloor.servers.assignment import Assignment
    from workfloor.servers.dispatcher import Dispatcher
    from workfloor.shared_state.state import State


class OwnTask(Protocol):
    @property
    def info(self) -> "TaskInfo": ...

    @property
    def assignment(self) -> "Assignment": ...

    def fresh_state(self) -> "State":
        """A private copy of the task's opening state, in no transaction."""

    def grade(self, dispatcher: "Dispatcher", *, strict: bool) -> "Grade":
        """Judge the work so far, changing nothing."""

    def solve(self) -> list["Call"]: ...

    def steps(self) -> int:
        """The length of `solve`, which may be known without solving."""

    def plan(self) -> Sequence[str]:
        """What the reference does, in sentences."""

    def prove(self) -> "Proof": ...


class Pooled:
    """A base for an own task that opens on an unchanged world, so that its episodes can share kept copies of it."""

    firm: str
    """The world's key, as `world_image` takes it."""


class Shelf(Protocol):
    """The module `workfloor.scenarios.DOMAIN.shelf`. Only `load` may build a world."""

    def families(self) -> Sequence[str]: ...

    def pinned(self, family: str) -> Sequence[int]: ...

    def describe(self, family: str, number: int) -> "TaskInfo | None":
        """None if there is no such family.

        Raises:
            InputError: It names a file that cannot be used, is not imported yet, or is finite and has no such number.
        """

    def load(self, info: "TaskInfo") -> OwnTask: ...

    def recall(self, family: str, stored: "State", path: Path) -> None:
        """Learn a family that only a stored episode may still hold.

        Raises:
            InputError: That is damaged, or the episode was made with other imported data.
        """
