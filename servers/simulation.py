"""What the dispatcher asks of a world that moves as the agent spends operations."""

from dataclasses import dataclass
from typing import Protocol

from workfloor.shared_state.schema import Row


@dataclass(frozen=True)
class Term:
    """How long a task with a horizon is, and how far it has got."""

    windows: int
    operations: int
    """In each window."""
    window: int
    """The one that is open, counting from 1, or the last that was."""
    operations_left: int
    """In that window."""
    now: str


class Simulation(Protocol):
    """It keeps nothing between calls, since other processes may be serving the same state."""

    @property
    def over(self) -> bool:
        """Whether the horizon is spent."""

    def term(self) -> Term: ...

    def charge(self, *, free: bool) -> None:
        """Set the state's clock for a call, and take its operation.

        Raises:
            Spent: The horizon is spent, and the call is not free.
        """

    def react(self) -> float:
        """Move the world on, if it is time to. Returns the reward for that step."""

    def header(self) -> Row:
        """What every result carries, in under 200 bytes as JSON."""
