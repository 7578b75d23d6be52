"""What the chapters of the service desk's handbook share."""

from workfloor.policies.company import duties
from workfloor.policies.itsm.values import ItsmValues
from workfloor.policies.rules import Case
from workfloor.shared_state.company.queries import approver_for as approver_for
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

ItsmCase = Case[ItsmValues]


def notified(case: ItsmCase, user_id: str, ticket_id: str) -> bool:
    """Whether the person was told, or needs no telling: they are the actor, or have left and cannot be reached."""
    return duties.notified(case, t.notifications, user_id, ticket_id)


def commented(case: ItsmCase, ticket_id: str, containing: str = "") -> bool:
    return duties.commented(case, t.notes, ticket_id, containing)


def released(case: ItsmCase, reason: str, link: str, key: str) -> list[Row]:
    """The incidents that were on hold awaiting this problem or change, and are no longer, as they are now."""
    return [
        change.row
        for change in case.changes
        if change.table == t.incidents.name
        and change.was("hold_reason") == reason != change.row["hold_reason"]
        and change.was(link) == key == change.row[link]
        and not change.changed("reopen_count")
    ]


def missing_approvals(state: State, ticket: Row, due: list[str], interested: str, *states: str) -> list[str]:
    """Those of the people due to approve for whom the ticket has no approval in one of the states."""
    return duties.missing_approvals(state, t.approvals, ticket["id"], due, interested, *states)
