"""The life of an approval, on a domain's own table. What follows from a decision is the domain's."""

from workfloor.policies.roles import Scope
from workfloor.servers.records import advance, require_active
from workfloor.servers.tool import Context
from workfloor.shared_state.company.parts import part_of
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row, Table
from workfloor.shared_state.state import State

ADDRESSED_TO_ME = Scope("t.approver_id = :me", "approvals addressed to you")


def ask(context: Context, approvals: Table, record_id: str, approver_id: str) -> Row:
    """Raises Invalid if the approver has left, or has been asked already."""
    require_active(context, users, approver_id)
    for asked in context.state.find(approvals, **part_of(approvals, record_id)):
        if asked["approver_id"] == approver_id and asked["state"] != "withdrawn":
            raise Invalid(f"{approver_id} has been asked already: {asked['id']} is {asked['state']}.")
    approval = context.state.insert(approvals, approver_id=approver_id, **part_of(approvals, record_id))
    return context.view.get(approvals, approval["id"])


def decide(context: Context, approvals: Table, approval_id: str, decision: str, comment: str | None) -> Row:
    decided = {"state": decision, "comment": comment, "decided_at": context.state.now}
    return advance(context, approvals, approval_id, "be decided", ("pending",), **decided)


def withdraw(context: Context, approvals: Table, approval_id: str) -> Row:
    now = context.state.now
    return advance(context, approvals, approval_id, "be withdrawn", ("pending",), state="withdrawn", decided_at=now)


def withdraw_automatically(state: State, approvals: Table, record_id: str) -> None:
    """Withdraw the pending approvals of something that will not go ahead."""
    with state.automatically():
        for approval in state.find(approvals, **part_of(approvals, record_id)):
            if approval["state"] == "pending":
                state.update(approvals, approval["id"], state="withdrawn", decided_at=state.now)
