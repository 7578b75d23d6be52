"""Giving work to groups and people."""

from collections.abc import Sequence

from workfloor.servers.records import require_active, require_state
from workfloor.servers.tool import Context
from workfloor.shared_state.company.tables import groups, users
from workfloor.shared_state.schema import Row


def check_assignment(context: Context, group_id: str | None, assignee_id: str | None) -> None:
    """Raises Invalid if work is being given to a group or a person that is no longer active."""
    require_active(context, groups, group_id)
    require_active(context, users, assignee_id)


def check_edit(context: Context, before: Row, after: Row, open_states: Sequence[str]) -> None:
    """Raises Invalid if work that is no longer open was edited, or was given to someone inactive."""
    require_state(before, "be edited", *open_states)
    check_assignment(
        context, *(after[name] if after[name] != before[name] else None for name in ("group_id", "assignee_id"))
    )
