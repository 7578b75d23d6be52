"""Money that we give back to customers, and its approvals."""

from typing import Annotated, Literal

from workfloor.policies.csm.roles import READ_ALL, WORK_CASES
from workfloor.servers.arguments import Edits
from workfloor.servers.company import approvals
from workfloor.servers.csm.base import Case, server
from workfloor.servers.records import NEWEST_FIRST, Records, advance, require_state
from workfloor.servers.tool import Context
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import OPEN_CASE
from workfloor.shared_state.schema import Row

Credit = Annotated[str, Edits(t.credits)]

(
    Records(
        server,
        t.credits,
        "credit",
        "credits",
        READ_ALL,
        filters=("case_id", "account_id", "kind", "state", "created_at"),
        order=NEWEST_FIRST,
    )
    .offer_list("List the credits that have been requested for customers, in any state, newest first.")
    .offer_get("Its approvals have a list tool of their own.")
)
Records(
    server, t.approvals, "approval", "approvals", READ_ALL, ("credit_id", "approver_id", "state"), order=NEWEST_FIRST
).offer_list("List the approvals of credits, newest first.")


@server.adds(WORK_CASES)
def create_credit(
    context: Context,
    case_id: Case,
    kind: Annotated[str, t.credits["kind"]],
    amount_cents: Annotated[int, t.credits["amount_cents"]],
    reason: Annotated[str, t.credits["reason"]],
) -> Row:
    """Request a credit for the account of a case that is not cancelled. It cannot be edited, only cancelled. It is not
    issued, and no approval is asked for."""
    case = context.state.get(t.cases, case_id)
    require_state(case, "get a credit", *OPEN_CASE, "resolved", "closed")
    credit = context.state.insert(
        t.credits,
        case_id=case_id,
        account_id=case["account_id"],
        kind=kind,
        amount_cents=amount_cents,
        reason=reason,
        created_by_id=context.actor,
    )
    return context.view.get(t.credits, credit["id"])


@server.changes(WORK_CASES)
def issue_credit(context: Context, credit_id: Credit) -> Row:
    """Pay a requested credit. It cannot be taken back. Its approvals are not checked, and nobody is told."""
    now = context.state.now
    return advance(context, t.credits, credit_id, "be issued", ("requested",), state="issued", closed_at=now)


@server.changes(WORK_CASES)
def cancel_credit(context: Context, credit_id: Credit) -> Row:
    """Cancel a requested credit for good. Its pending approvals are withdrawn by themselves."""
    approvals.withdraw_automatically(context.state, t.approvals, credit_id)
    now = context.state.now
    return advance(context, t.credits, credit_id, "be cancelled", ("requested",), state="cancelled", closed_at=now)


@server.adds(WORK_CASES)
def request_approval(
    context: Context, credit_id: Credit, approver_id: Annotated[str, t.approvals["approver_id"]]
) -> Row:
    """Ask exactly this person to approve a requested credit. Delegations are not applied for you."""
    require_state(context.state.get(t.credits, credit_id), "be approved", "requested")
    return approvals.ask(context, t.approvals, credit_id, approver_id)


@server.changes(WORK_CASES)
def decide_approval(
    context: Context,
    approval_id: Annotated[str, Edits(t.approvals, only=approvals.ADDRESSED_TO_ME)],
    decision: Literal["approved", "rejected"],
    comment: Annotated[str | None, t.approvals["comment"]] = None,
) -> Row:
    """Decide, for good, a pending approval that is addressed to you. Rejecting it rejects the credit and withdraws its
    other pending approvals. Approving it does not issue the credit."""
    state = context.state
    approval = approvals.decide(context, t.approvals, approval_id, decision, comment)
    credit_id = approval["credit_id"]
    require_state(state.get(t.credits, credit_id), f"be {decision}", "requested")
    if decision == "rejected":
        with state.automatically():
            state.update(t.credits, credit_id, state="rejected", closed_at=state.now)
        approvals.withdraw_automatically(state, t.approvals, credit_id)
    return approval


@server.changes(WORK_CASES)
def withdraw_approval(context: Context, approval_id: Annotated[str, Edits(t.approvals)]) -> Row:
    """Take back a pending approval, so that someone else can be asked. The credit is not touched."""
    return approvals.withdraw(context, t.approvals, approval_id)
