"""What the chapters of the service desk's handbook share."""

from workfloor.policies.itsm.values import ItsmValues
from workfloor.policies.rules import Case
from workfloor.shared_state.company.queries import delegate_of
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

ItsmCase = Case[ItsmValues]


def notified(case: ItsmCase, user_id: str, ticket_id: str) -> bool:
    """Whether the person was told, or needs no telling: they are the actor, or have left and cannot be reached."""
    if user_id == case.actor or not case.state.get(users, user_id)["active"]:
        return True
    return bool(case.new(t.notifications, recipient_id=user_id, ticket_id=ticket_id))


def commented(case: ItsmCase, ticket_id: str, containing: str = "") -> bool:
    comments = case.new(t.notes, ticket_id=ticket_id, kind="comment")
    return any(containing in comment["text"].upper() for comment in comments)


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


def approver_for(state: State, due: str, interested: str, day: str) -> str:
    """Who is asked on that day for an approval due from one person, on a ticket in which another has an interest."""
    if due == interested:
        due = state.get(users, due)["manager_id"] or due
    delegate = delegate_of(state, due, day)
    return delegate if delegate and delegate != interested else due


def missing_approvals(state: State, ticket: Row, due: list[str], interested: str, *states: str) -> list[str]:
    """Those of the people due to approve for whom the ticket has no approval in one of the states."""
    held = [approval for approval in state.find(t.approvals, ticket_id=ticket["id"]) if approval["state"] in states]
    return [
        approver_for(state, person, interested, state.today)
        for person in due
        if not any(
            approval["approver_id"] == approver_for(state, person, interested, approval["created_at"][:10])
            for approval in held
        )
    ]
