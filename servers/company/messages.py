"""Notes and notifications, on a domain's own tables. Its tools give the signatures and the descriptions."""

from workfloor.servers.records import require_active
from workfloor.servers.tool import Context
from workfloor.shared_state.company.parts import part_of
from workfloor.shared_state.schema import Row, Table, table_of


def write_note(context: Context, notes: Table, record_id: str, kind: str, text: str) -> Row:
    return context.view.get(notes, _insert_note(context, notes, record_id, kind, text))


def comment_automatically(context: Context, notes: Table, record_id: str, text: str) -> None:
    """Keep the reason that a tool was given as a comment of the system's own."""
    with context.state.automatically():
        _insert_note(context, notes, record_id, "comment", text)


def notify(context: Context, notifications: Table, recipient_id: str, record_id: str, subject: str, body: str) -> Row:
    """Raises Invalid if the recipient is no longer active."""
    require_active(context, table_of(recipient_id), recipient_id)
    sent = context.state.insert(
        notifications,
        recipient_id=recipient_id,
        subject=subject,
        body=body,
        created_by_id=context.actor,
        **part_of(notifications, record_id),
    )
    return context.view.get(notifications, sent["id"])


def _insert_note(context: Context, notes: Table, record_id: str, kind: str, text: str) -> str:
    note = context.state.insert(notes, kind=kind, text=text, created_by_id=context.actor, **part_of(notes, record_id))
    return str(note["id"])
