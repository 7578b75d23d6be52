"""Approvals of changes and requests."""

from typing import Annotated, Literal

from workfloor.policies.itsm.roles import BROWSE, SELF_SERVICE
from workfloor.servers.arguments import Edits
from workfloor.servers.company import approvals
from workfloor.servers.itsm.base import NEWEST_FIRST, server
from workfloor.servers.records import Records, require_state
from workfloor.servers.tool import Context
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import ticket
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

Records(
    server,
    t.approvals,
    "approval",
    "approvals",
    BROWSE,
    filters=("ticket_id", "approver_id", "state"),
    order=NEWEST_FIRST,
).offer_list("List the approvals of changes and requests, newest first.")


@server.adds(SELF_SERVICE)
def request_approval(
    context: Context,
    ticket_id: Annotated[str, Edits((t.changes, t.requests))],
    approver_id: Annotated[str, t.approvals["approver_id"]],
) -> Row:
    """Ask exactly this person to approve a change or a request. Delegations are not applied for you."""
    state, is_change = context.state, t.changes.owns(ticket_id)
    require_state(
        ticket(state, ticket_id), "be approved", *(("draft", "awaiting_approval") if is_change else ("open",))
    )
    approval = approvals.ask(context, t.approvals, ticket_id, approver_id)
    if is_change:
        with state.automatically():
            state.update(t.changes, ticket_id, state="awaiting_approval")
    return approval


@server.changes(SELF_SERVICE)
def decide_approval(
    context: Context,
    approval_id: Annotated[str, Edits(t.approvals, only=approvals.ADDRESSED_TO_ME)],
    decision: Literal["approved", "rejected"],
    comment: Annotated[str | None, t.approvals["comment"]] = None,
) -> Row:
    """Decide, for good, a pending approval that is addressed to you. Rejecting it rejects the whole change or request.
    Approving it neither schedules nor fulfils anything."""
    state = context.state
    approval = approvals.decide(context, t.approvals, approval_id, decision, comment)
    table = t.changes if t.changes.owns(approval["ticket_id"]) else t.requests
    undecided = ("draft", "awaiting_approval", "scheduled") if table is t.changes else ("open",)
    require_state(state.get(table, approval["ticket_id"]), f"be {decision}", *undecided)
    if decision == "rejected":
        with state.automatically():
            state.update(table, approval["ticket_id"], state="rejected", closed_at=state.now)
        wind_up(state, approval["ticket_id"])
    return approval


@server.changes(SELF_SERVICE)
def withdraw_approval(context: Context, approval_id: Annotated[str, Edits(t.approvals)]) -> Row:
    """Take back a pending approval of a change or request that you may edit, so that someone else can be asked."""
    return approvals.withdraw(context, t.approvals, approval_id)


def wind_up(state: State, ticket_id: str) -> None:
    """Withdraw the pending approvals of a change or request that will not go ahead, and cancel its open parts."""
    approvals.withdraw_automatically(state, t.approvals, ticket_id)
    with state.automatically():
        for table, column in ((t.tasks, "ticket_id"), (t.request_items, "request_id")):
            for part in state.find(table, **{column: ticket_id}):
                if part["state"] == "open":
                    state.update(table, part["id"], state="cancelled", closed_at=state.now)
