"""Notes and notifications, on cases and leave requests."""

from typing import Annotated

from workfloor.policies.hr.roles import BROWSE, SELF_SERVICE, WORK_CASES
from workfloor.servers.company.messages import notify, write_note
from workfloor.servers.hr.base import server
from workfloor.servers.records import NEWEST_FIRST, Records
from workfloor.servers.tool import Context
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import ticket
from workfloor.shared_state.schema import Row

Ticket = Annotated[str, t.notes["ticket_id"]]
Text = Annotated[str, t.notes["text"]]

Records(
    server, t.notes, "note", "notes", BROWSE, filters=("ticket_id", "kind", "created_by_id", "created_at")
).offer_list("Read the comments and work notes of a case or a leave request, oldest first.")
Records(
    server,
    t.notifications,
    "notification",
    "notifications",
    BROWSE,
    filters=("ticket_id", "recipient_id", "created_at"),
    order=NEWEST_FIRST,
).offer_list("List the notifications that have been sent, newest first.")


@server.adds(SELF_SERVICE)
def add_comment(context: Context, ticket_id: Ticket, text: Text) -> Row:
    """Add a comment to any case or leave request that you can see. Everyone who can see that record reads it. It
    changes no state, and cannot be taken back."""
    return write_note(context, t.notes, ticket_id, "comment", text)


@server.adds(WORK_CASES)
def add_work_note(context: Context, ticket_id: Ticket, text: Text) -> Row:
    """Add a note, which only HR staff read, to a case or a leave request. It cannot be taken back."""
    _require_handler(context, ticket_id)
    return write_note(context, t.notes, ticket_id, "work_note", text)


@server.adds(WORK_CASES)
def send_notification(
    context: Context,
    recipient_id: Annotated[str, t.notifications["recipient_id"]],
    ticket_id: Ticket,
    subject: Annotated[str, t.notifications["subject"]],
    body: Annotated[str, t.notifications["body"]],
) -> Row:
    """Send one person a message about a case or a leave request. It cannot be taken back."""
    _require_handler(context, ticket_id)
    return notify(context, t.notifications, recipient_id, ticket_id, subject, body)


def _require_handler(context: Context, ticket_id: str) -> None:
    """Someone in HR who has raised a restricted case sees it, but only as an employee would."""
    if ticket(context.state, ticket_id).get("restricted"):
        context.view.require_reach(t.cases, ticket_id)
