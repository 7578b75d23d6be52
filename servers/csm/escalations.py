"""Escalations of cases and accounts, and major cases."""

from dataclasses import replace
from typing import Annotated, Literal

from workfloor.policies.csm.roles import READ_ALL, SUPERVISE, WORK_CASES
from workfloor.servers.arguments import Edits
from workfloor.servers.csm.base import Case, open_case, open_technical_case, server
from workfloor.servers.records import Records, advance, require_active
from workfloor.servers.tool import Context
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.queries import open_escalation
from workfloor.shared_state.csm.vocabulary import CASE_GROUNDS
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row

Ground = Annotated[str, replace(t.escalations["reason"], choices=CASE_GROUNDS)]
Justification = Annotated[str, t.escalations["justification"]]
Owner = Annotated[str, t.escalations["owner_id"]]

Records(
    server, t.escalations, "escalation", "escalations", READ_ALL, filters=("record_id", "state", "owner_id", "reason")
).offer_list("List the escalations of cases and accounts. An account's do not include those of its cases.")


@server.adds(WORK_CASES)
def escalate_case(
    context: Context, case_id: Case, reason: Ground, justification: Justification, owner_id: Owner
) -> Row:
    """Escalate an open case that has no open escalation. Its priority stays as it is, and nobody is told."""
    open_case(context, case_id, "be escalated")
    return _escalate(context, case_id, reason, justification, owner_id)


@server.adds(SUPERVISE)
def escalate_account(
    context: Context, account_id: Annotated[str, Edits(t.accounts)], justification: Justification, owner_id: Owner
) -> Row:
    """Escalate, as being at risk, an account that has no open escalation. Its cases are not touched, and nobody is
    told."""
    require_active(context, t.accounts, account_id)
    return _escalate(context, account_id, "account_at_risk", justification, owner_id)


@server.changes(SUPERVISE)
def close_escalation(
    context: Context,
    escalation_id: Annotated[str, Edits(t.escalations)],
    notes: Annotated[str, t.escalations["close_notes"], "How it ended."],
) -> Row:
    """Close an open escalation for good. Its case or account is not touched."""
    closed = {"state": "closed", "close_notes": notes, "closed_at": context.state.now}
    return advance(context, t.escalations, escalation_id, "be closed", ("open",), **closed)


@server.changes(WORK_CASES)
def propose_major_case(context: Context, case_id: Case) -> Row:
    """Propose an open technical case as the major case for a fault that many customers have. Nobody is told."""
    case = open_technical_case(context, case_id, "be proposed as major")
    if case["parent_id"]:
        raise Invalid(f"{case_id} is a child of {case['parent_id']}. Clear its parent_id first, or propose another.")
    if case["major_state"] in ("proposed", "accepted"):
        raise Invalid(f"{case_id} has been {case['major_state']} as a major case already.")
    context.state.update(t.cases, case_id, major_state="proposed")
    return context.view.get(t.cases, case_id)


@server.changes(SUPERVISE)
def decide_major_case(context: Context, case_id: Case, decision: Literal["accepted", "rejected"]) -> Row:
    """Decide whether an open case that has been proposed is major. Its priority and SLAs stay as they are, no case is
    linked to it, and nobody is told."""
    case = open_case(context, case_id, f"be {decision} as major")
    if case["major_state"] != "proposed":
        raise Invalid(f"{case_id} has no proposal to decide: its major_state is {case['major_state'] or 'empty'}.")
    context.state.update(t.cases, case_id, major_state=decision)
    return context.view.get(t.cases, case_id)


def _escalate(context: Context, record_id: str, reason: str, justification: str, owner_id: str) -> Row:
    require_active(context, users, owner_id)
    if earlier := open_escalation(context.state, record_id):
        raise Invalid(f"{record_id} is escalated already: {earlier['id']} is open.")
    escalation = context.state.insert(
        t.escalations,
        record_id=record_id,
        reason=reason,
        justification=justification,
        owner_id=owner_id,
        created_by_id=context.actor,
    )
    return context.view.get(t.escalations, escalation["id"])
