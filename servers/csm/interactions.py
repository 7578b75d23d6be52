"""Calls, emails and chats from contacts, before they have led to anything."""

from typing import Annotated

from workfloor.policies.csm.roles import READ_ALL, WORK_CASES
from workfloor.servers.arguments import Edits
from workfloor.servers.csm.base import server
from workfloor.servers.records import Records, advance, require_active
from workfloor.servers.tool import Context
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.schema import Row

Records(
    server,
    t.interactions,
    "interaction",
    "interactions",
    READ_ALL,
    filters=("contact_id", "state", "assignee_id", "case_id", "channel"),
).offer_list("Read the calls, emails and chats that have come from contacts, oldest first.")


@server.adds(WORK_CASES)
def create_interaction(
    context: Context,
    channel: Annotated[str, t.interactions["channel"]],
    contact_id: Annotated[str, t.interactions["contact_id"]],
    text: Annotated[str, t.interactions["text"]],
) -> Row:
    """Record that a contact has been in touch. The interaction is open, and yours to deal with. No case is logged."""
    require_active(context, t.contacts, contact_id)
    interaction = context.state.insert(
        t.interactions, channel=channel, contact_id=contact_id, text=text, assignee_id=context.actor
    )
    return context.view.get(t.interactions, interaction["id"])


@server.changes(WORK_CASES)
def close_interaction(
    context: Context,
    interaction_id: Annotated[str, Edits(t.interactions)],
    case_id: Annotated[str | None, t.interactions["case_id"]] = None,
) -> Row:
    """Close an open interaction for good, against a case if there is one. Nothing is copied to the case."""
    linked = {"case_id": case_id} if case_id else {}
    now = context.state.now
    return advance(
        context, t.interactions, interaction_id, "be closed", ("open",), state="closed", closed_at=now, **linked
    )
