"""The steps of a case from being worked to being closed, and what the customer then thinks of it."""

from typing import Annotated

from workfloor.policies.csm.roles import BROWSE, CLOSE_CASES, GIVE_VERDICT, SELF_SERVICE, WORK_CASES
from workfloor.servers.company.messages import comment_automatically
from workfloor.servers.csm.base import Case, open_case, server
from workfloor.servers.csm.messages import record_response
from workfloor.servers.csm.slas import start_automatically, stop_automatically
from workfloor.servers.records import NEWEST_FIRST, Records, advance, require_state
from workfloor.servers.tool import Context
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import OPEN_CASE, SLA_KINDS
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Column, Row

Reason = Annotated[str, Column("reason", "text", "Why. It is added to the case as a comment.", maximum=1000)]

_NOT_BEGUN = ((t.tasks, "open"), (t.visits, "booked"), (t.returns, "authorised"))

Records(
    server, t.surveys, "survey", "surveys", BROWSE, filters=("case_id", "score", "created_at"), order=NEWEST_FIRST
).offer_list("List how satisfied customers were with their cases, newest first.")


@server.changes(WORK_CASES)
def request_information(
    context: Context,
    case_id: Case,
    question: Annotated[str, t.notes["text"], "It is added to the case as a comment."],
) -> Row:
    """Ask the customer something about a case that is new or in progress. It then awaits information. The question
    counts as a response, as any staff comment does. The resolution SLA is not paused."""
    _comment(context, case_id, question)
    return advance(context, t.cases, case_id, "await information", ("new", "in_progress"), state="awaiting_info")


@server.changes(WORK_CASES)
def resume_case(context: Context, case_id: Case) -> Row:
    """Put a case that awaits information back in progress. A paused SLA is not resumed."""
    return advance(context, t.cases, case_id, "be resumed", ("awaiting_info",), state="in_progress")


@server.changes(WORK_CASES)
def resolve_case(
    context: Context,
    case_id: Case,
    resolution_code: Annotated[str, t.cases["resolution_code"]],
    resolution_notes: Annotated[str, t.cases["resolution_notes"], "What was done. The customer reads this."],
) -> Row:
    """Resolve an open case, even one that awaits information. Its running and paused SLAs complete by themselves. Its
    children, tasks, returns, visits and escalation are not touched."""
    stop_automatically(context.state, case_id, "completed", *SLA_KINDS)
    return advance(
        context,
        t.cases,
        case_id,
        "be resolved",
        OPEN_CASE,
        state="resolved",
        resolution_code=resolution_code,
        resolution_notes=resolution_notes,
        resolved_at=context.state.now,
    )


@server.changes(SELF_SERVICE)
def reopen_case(context: Context, case_id: Case, reason: Reason) -> Row:
    """Put a resolved case back in progress, with the group and assignee that it had. If it has an entitlement, a new
    resolution SLA starts by itself."""
    case = context.state.get(t.cases, case_id)
    _comment(context, case_id, f"Reopened: {reason}")
    start_automatically(context.state, case, "resolution")
    return advance(
        context,
        t.cases,
        case_id,
        "be reopened",
        ("resolved",),
        state="in_progress",
        resolution_code=None,
        resolution_notes=None,
        resolved_at=None,
        reopen_count=case["reopen_count"] + 1,
    )


@server.changes(SELF_SERVICE)
def cancel_case(context: Context, case_id: Case, reason: Reason) -> Row:
    """Cancel, for good, an open case that is withdrawn or was logged by mistake. Its SLAs stop, and its open tasks,
    booked visits and authorised returns are cancelled by themselves. Its children, credits, escalation and any return
    that has been received are not touched."""
    state = context.state
    open_case(context, case_id, "be cancelled")
    _comment(context, case_id, f"Cancelled: {reason}")
    stop_automatically(state, case_id, "cancelled", *SLA_KINDS)
    with state.automatically():
        for table, waiting in _NOT_BEGUN:
            for part in state.find(table, case_id=case_id, state=waiting):
                state.update(table, part["id"], state="cancelled", closed_at=state.now)
    state.update(t.cases, case_id, state="cancelled", closed_at=state.now)
    return context.view.get(t.cases, case_id)


@server.changes(CLOSE_CASES)
def close_case(context: Context, case_id: Case) -> Row:
    """Close a resolved case for good. Its escalation is not touched."""
    return _close(context, case_id, "be closed")


@server.changes(GIVE_VERDICT)
def accept_solution(context: Context, case_id: Case) -> Row:
    """Agree that a resolved case is solved. This closes it for good."""
    return _close(context, case_id, "have its solution accepted")


@server.adds(GIVE_VERDICT)
def submit_survey(
    context: Context,
    case_id: Case,
    score: Annotated[int, t.surveys["score"]],
    comment: Annotated[str | None, t.surveys["comment"]] = None,
) -> Row:
    """Say how satisfied you are with a resolved or closed case. A case takes one answer, which cannot be changed."""
    state = context.state
    require_state(state.get(t.cases, case_id), "be rated", "resolved", "closed")
    if answered := state.first(t.surveys, case_id=case_id):
        raise Invalid(f"The survey of {case_id} has been answered already, in {answered['id']}. It cannot be changed.")
    survey = state.insert(t.surveys, case_id=case_id, score=score, comment=comment, created_by_id=context.actor)
    return context.view.get(t.surveys, survey["id"])


def _comment(context: Context, case_id: str, text: str) -> None:
    comment_automatically(context, t.notes, case_id, text)
    record_response(context, case_id)


def _close(context: Context, case_id: str, doing: str) -> Row:
    return advance(context, t.cases, case_id, doing, ("resolved",), state="closed", closed_at=context.state.now)
