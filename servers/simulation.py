"""What the dispatcher asks of a world that moves as the agent spends operations."""

from typing import Protocol

from workfloor.shared_state.schema import Row


class Simulation(Protocol):
    """It keeps nothing between calls, since other processes may be serving the same state."""

    @property
    def over(self) -> bool:
        """Whether the horizon is spent."""

    def charge(self, *, free: bool) -> None:
        """Set the state's clock for a call, and take its operation.

        Raises:
            Spent: The horizon is spent, and the call is not free.
        """

    def react(self) -> float:
        """Move the world on, if it is time to. Returns the reward for that step."""

    def header(self) -> Row:
        """What every result carries, in under 200 bytes as JSON."""
