"""Whether a duty has been met. Each function takes the domain's own table, as `company.parts` declares it."""

from collections.abc import Mapping, Sequence
from typing import Any

from workfloor.policies.rules import Case
from workfloor.shared_state.company.parts import part_of
from workfloor.shared_state.company.queries import approver_for
from workfloor.shared_state.schema import Row, Table, table_of
from workfloor.shared_state.state import State


def notified(case: Case[Any], notifications: Table, person_id: str, record_id: str) -> bool:
    """Whether the person was told, or needs no telling: they are the actor, or have left and cannot be reached."""
    if person_id == case.actor or not case.state.get(table_of(person_id), person_id)["active"]:
        return True
    return bool(case.new(notifications, recipient_id=person_id, **part_of(notifications, record_id)))


def commented(case: Case[Any], notes: Table, record_id: str, containing: str = "") -> bool:
    """Whether the record has a new comment. `containing` is in capitals, as an id is."""
    comments = case.new(notes, kind="comment", **part_of(notes, record_id))
    return any(containing in comment["text"].upper() for comment in comments)


def missing_approvals(
    state: State, approvals: Table, record_id: str, due: Sequence[str], interested: str, *states: str
) -> list[str]:
    """Those of the people due to approve for whom the record has no approval in one of the states."""
    held = [each for each in state.find(approvals, **part_of(approvals, record_id)) if each["state"] in states]
    return [
        approver_for(state, person, interested, state.today)
        for person in due
        if not any(
            approval["approver_id"] == approver_for(state, person, interested, approval["created_at"][:10])
            for approval in held
        )
    ]


def work_kept(state: State, open_states: Mapping[Table, Sequence[str]], user_id: str, group_id: str) -> list[Row]:
    """A group's open work that is still assigned to the person."""
    return [
        work
        for table, states in open_states.items()
        for work in state.find(table, assignee_id=user_id)
        if work["group_id"] == group_id and work["state"] in states
    ]
