"""The arithmetic of an SLA's clock. With None for its hours, a clock never stops."""

from datetime import timedelta

from workfloor.shared_state import clock
from workfloor.shared_state.hours import BusinessHours


def falls_due(hours: BusinessHours | None, start: str, minutes: int) -> str:
    """When a clock that runs from `start` has used up the minutes."""
    return hours.add(start, minutes) if hours else clock.shift(start, minutes=minutes)


def falls_due_after_pause(hours: BusinessHours | None, due_at: str, paused_at: str, resumed_at: str) -> str:
    """The due time that gives a paused clock back what it had left. One that had run out stays overdue."""
    if due_at <= paused_at or paused_at == resumed_at:
        return due_at
    if hours:
        left = hours.between(paused_at, due_at)
    else:
        left = (clock.parse(due_at) - clock.parse(paused_at)) // timedelta(minutes=1)
    return falls_due(hours, resumed_at, left)
