"""What triage-plus-model knows that it could not read from the shop again, were its episode taken up after a crash."""

from pydantic import BaseModel


class Memory(BaseModel):
    """Days count from the opening."""

    began: float | None = None
    """The day on which the agent first had the episode."""
    raised: dict[str, float] = {}
    """The day on which each exception was last dealt with, by its key."""
    holds: dict[str, float] = {}
    """The day until which the routine leaves something of a product as the model left it."""
    exceptions: int = 0
    decisions: list[str] = []
    """The latest, as the model is shown them."""
    notes: str = ""
    """The model's own."""
