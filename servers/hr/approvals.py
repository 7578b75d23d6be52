"""Approvals of cases and leave requests."""

from typing import Annotated, Literal

from workfloor.policies.hr.roles import BROWSE, SELF_SERVICE
from workfloor.servers.arguments import Edits
from workfloor.servers.company import approvals
from workfloor.servers.hr.base import server
from workfloor.servers.hr.consequences import recount_leave, wind_up, working_state
from workfloor.servers.records import NEWEST_FIRST, Records, require_state
from workfloor.servers.tool import Context
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import ticket
from workfloor.shared_state.hr.vocabulary import OPEN_CASE, WORKABLE_CASE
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
).offer_list("List the approvals of cases and leave requests, newest first.")


@server.adds(SELF_SERVICE)
def request_approval(
    context: Context,
    ticket_id: Annotated[str, Edits(t.TICKETS, "A case or a leave request.")],
    approver_id: Annotated[str, t.approvals["approver_id"]],
) -> Row:
    """Ask exactly this person to approve a pending leave request, or an open case that is not suspended. The case then
    awaits approval. The approver can read the record, unless it is restricted. Delegations are not applied for you."""
    state, is_case = context.state, t.cases.owns(ticket_id)
    allowed = (*WORKABLE_CASE, "awaiting_approval") if is_case else ("pending",)
    require_state(ticket(state, ticket_id), "be sent for approval", *allowed)
    approval = approvals.ask(context, t.approvals, ticket_id, approver_id)
    if is_case:
        with state.automatically():
            state.update(t.cases, ticket_id, state="awaiting_approval")
    return approval


@server.changes(SELF_SERVICE)
def decide_approval(
    context: Context,
    approval_id: Annotated[str, Edits(t.approvals, only=approvals.ADDRESSED_TO_ME)],
    decision: Literal["approved", "rejected"],
    comment: Annotated[str | None, t.approvals["comment"]] = None,
) -> Row:
    """Decide, for good, a pending approval that is addressed to you. Approving the last one that is pending approves
    the leave, or sends the case back to be worked; nothing is applied, issued or paid. Rejecting it rejects the whole
    leave request or case, with the same consequences as cancelling."""
    state = context.state
    approval = approvals.decide(context, t.approvals, approval_id, decision, comment)
    record = ticket(state, approval["ticket_id"])
    if t.cases.owns(record["id"]):
        _settle_case(state, record, decision)
    else:
        _settle_leave(state, record, decision)
    return approval


@server.changes(SELF_SERVICE)
def withdraw_approval(context: Context, approval_id: Annotated[str, Edits(t.approvals)]) -> Row:
    """Take back a pending approval of a case or leave request that you may edit, so that someone else can be asked. A
    case with none left pending goes back to be worked. Leave stays pending."""
    approval = approvals.withdraw(context, t.approvals, approval_id)
    if t.cases.owns(approval["ticket_id"]):
        _release(context.state, context.state.get(t.cases, approval["ticket_id"]))
    return approval


def _settle_case(state: State, case: Row, decision: str) -> None:
    require_state(case, f"be {decision}", *OPEN_CASE)
    if decision == "approved":
        _release(state, case)
        return
    with state.automatically():
        state.update(t.cases, case["id"], state="rejected")
    wind_up(state, case["id"])


def _settle_leave(state: State, leave: Row, decision: str) -> None:
    require_state(leave, f"be {decision}", "pending")
    if decision == "rejected":
        approvals.withdraw_automatically(state, t.approvals, leave["id"])
    if not _is_awaited(state, leave["id"]):
        with state.automatically():
            state.update(t.leave_requests, leave["id"], state=decision)
        recount_leave(state, leave["id"])


def _release(state: State, case: Row) -> None:
    if case["state"] == "awaiting_approval" and not _is_awaited(state, case["id"]):
        with state.automatically():
            state.update(t.cases, case["id"], state=working_state(case))


def _is_awaited(state: State, ticket_id: str) -> bool:
    return any(each["state"] == "pending" for each in state.find(t.approvals, ticket_id=ticket_id))
