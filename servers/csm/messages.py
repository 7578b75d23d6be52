"""Comments, work notes, notifications and watchers."""

from typing import Annotated

from workfloor.policies.csm.roles import BROWSE, SELF_SERVICE, WORK_CASES
from workfloor.servers.company.messages import notify, write_note
from workfloor.servers.csm.base import is_customer, server
from workfloor.servers.csm.slas import stop_automatically
from workfloor.servers.records import NEWEST_FIRST, Records
from workfloor.servers.tool import Context
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.schema import Row

AnyCase = Annotated[str, t.notes["case_id"]]
Text = Annotated[str, t.notes["text"]]


def record_response(context: Context, case_id: str) -> None:
    """What follows from a comment, if it is by staff."""
    if is_customer(context):
        return
    state = context.state
    stop_automatically(state, case_id, "completed", "response")
    if state.get(t.cases, case_id)["responded_at"] is None:
        with state.automatically():
            state.update(t.cases, case_id, responded_at=state.now)


Records(
    server, t.notes, "note", "notes", BROWSE, filters=("case_id", "kind", "created_by_id", "created_at")
).offer_list("Read the comments and work notes of a case, oldest first.")
Records(
    server, t.notifications, "notification", "notifications", BROWSE, ("record_id", "recipient_id"), order=NEWEST_FIRST
).offer_list("List the notifications that have been sent, newest first.")
(
    Records(server, t.watchers, "watcher", "watchers", BROWSE, ("case_id", "contact_id"), active=("contact_id",))
    .offer_list("List which contacts watch which cases.")
    .offer_create(
        SELF_SERVICE,
        "Put a contact on a case's watch list. This sends no notification.",
        *("case_id", "contact_id"),
        verb="add",
    )
    .offer_remove(SELF_SERVICE, "Take a contact off a case's watch list.")
)


@server.adds(SELF_SERVICE)
def add_comment(context: Context, case_id: AnyCase, text: Text) -> Row:
    """Add a comment, which the customer reads, to any case that you can see. It cannot be taken back, and leaves the
    case in its state. A comment by staff counts as the case's response, and completes its response SLA."""
    record_response(context, case_id)
    return write_note(context, t.notes, case_id, "comment", text)


@server.adds(WORK_CASES)
def add_work_note(context: Context, case_id: AnyCase, text: Text) -> Row:
    """Add a note, which only staff read, to any case. It cannot be taken back, and does not count as a response."""
    return write_note(context, t.notes, case_id, "work_note", text)


@server.adds(WORK_CASES)
def send_notification(
    context: Context,
    recipient_id: Annotated[str, t.notifications["recipient_id"]],
    record_id: Annotated[str, t.notifications["record_id"]],
    subject: Annotated[str, t.notifications["subject"]],
    body: Annotated[str, t.notifications["body"]],
) -> Row:
    """Send one person a message about a case or an account. It cannot be taken back, and does not count as a
    response."""
    return notify(context, t.notifications, recipient_id, record_id, subject, body)
