"""What hangs on any ticket: notes, tasks, watchers and notifications."""

from typing import Annotated, Literal

from workfloor.policies.itsm.roles import BROWSE, READ_IT, SELF_SERVICE, WORK_TICKETS
from workfloor.servers.arguments import Edits
from workfloor.servers.company.messages import comment_automatically, notify, write_note
from workfloor.servers.company.work import check_edit
from workfloor.servers.itsm.base import NEWEST_FIRST, check_assignment, server
from workfloor.servers.records import Records, advance, require_active, require_state
from workfloor.servers.tool import Context
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import ticket
from workfloor.shared_state.itsm.vocabulary import OPEN_CHANGE, OPEN_INCIDENT, OPEN_PROBLEM
from workfloor.shared_state.schema import Column, Row

Ticket = Annotated[str, t.notes["ticket_id"]]
Reason = Annotated[str, Column("reason", "text", "Why. It is added to the ticket as a comment.", maximum=1000)]

_OPEN = {"INC": OPEN_INCIDENT, "PRB": OPEN_PROBLEM, "CHG": OPEN_CHANGE, "REQ": ("open",)}


def after_reassignment(context: Context, before: Row, after: Row) -> None:
    """Raises Invalid if a ticket or task that is no longer open was edited, or was given to someone inactive."""
    check_edit(context, before, after, _OPEN.get(before["id"][:3], ("open",)))


def note_automatically(context: Context, ticket_id: str, text: str) -> None:
    comment_automatically(context, t.notes, ticket_id, text)


Records(
    server, t.notes, "note", "notes", BROWSE, filters=("ticket_id", "kind", "created_by_id", "created_at")
).offer_list("Read the comments and work notes of a ticket, oldest first.")
(
    Records(server, t.tasks, "task", "tasks", READ_IT, filters=("ticket_id", "state", "group_id", "assignee_id"))
    .offer_list("List the tasks of incidents, problems, changes and requests.")
    .offer_update(
        WORK_TICKETS,
        "Edit or assign an open task.",
        *("summary", "group_id", "assignee_id", "due_at"),
        then=after_reassignment,
    )
)
(
    Records(
        server,
        t.watchers,
        "watcher",
        "watchers",
        READ_IT,
        filters=("ticket_id", "user_id"),
        validate=lambda context, watcher: require_active(context, users, watcher["user_id"]),
    )
    .offer_list("List who watches which tickets.")
    .offer_create(
        WORK_TICKETS,
        "Have a person watch a ticket. An employee can then read that incident or request.",
        *("ticket_id", "user_id"),
        verb="add",
    )
    .offer_remove(WORK_TICKETS, "Stop a person watching a ticket.")
)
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
def add_comment(context: Context, ticket_id: Ticket, text: Annotated[str, t.notes["text"]]) -> Row:
    """Add a comment, which the caller or requester reads, to any ticket that you can see. It cannot be taken back."""
    return write_note(context, t.notes, ticket_id, "comment", text)


@server.adds(WORK_TICKETS)
def add_work_note(context: Context, ticket_id: Ticket, text: Annotated[str, t.notes["text"]]) -> Row:
    """Add a note, which only IT staff read, to any ticket. It cannot be taken back."""
    return write_note(context, t.notes, ticket_id, "work_note", text)


@server.adds(WORK_TICKETS)
def send_notification(
    context: Context,
    recipient_id: Annotated[str, t.notifications["recipient_id"]],
    ticket_id: Annotated[str, t.notifications["ticket_id"]],
    subject: Annotated[str, t.notifications["subject"]],
    body: Annotated[str, t.notifications["body"]],
) -> Row:
    """Send one person a message about a ticket. It cannot be taken back."""
    return notify(context, t.notifications, recipient_id, ticket_id, subject, body)


@server.adds(WORK_TICKETS)
def create_task(
    context: Context,
    ticket_id: Annotated[str, Edits(t.TICKETS)],
    summary: Annotated[str, t.tasks["summary"]],
    group_id: Annotated[str, t.tasks["group_id"]],
    assignee_id: Annotated[str | None, t.tasks["assignee_id"]] = None,
    due_at: Annotated[str | None, t.tasks["due_at"]] = None,
) -> Row:
    """Add a task to an open ticket, for any group."""
    require_state(ticket(context.state, ticket_id), "get a task", *_OPEN[ticket_id[:3]])
    check_assignment(context, group_id, assignee_id)
    task = context.state.insert(
        t.tasks,
        ticket_id=ticket_id,
        summary=summary,
        group_id=group_id,
        assignee_id=assignee_id,
        due_at=due_at,
        created_by_id=context.actor,
    )
    return context.view.get(t.tasks, task["id"])


@server.changes(WORK_TICKETS)
def close_task(
    context: Context,
    task_id: Annotated[str, Edits(t.tasks)],
    outcome: Annotated[Literal["done", "cancelled"], "Cancelled means that it was not done and is not needed."],
    notes: Annotated[str | None, t.tasks["close_notes"]] = None,
) -> Row:
    """Close an open task for good."""
    now = context.state.now
    return advance(context, t.tasks, task_id, "be closed", ("open",), state=outcome, close_notes=notes, closed_at=now)
