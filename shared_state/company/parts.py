"""Tables that several company servers have alike. The shared tools, rules and makers rely on their columns.

Each takes `on`, the column that names the record which a row is a part of.
"""

from typing import Any

from workfloor.shared_state.company.columns import CREATED, CREATOR
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.schema import Column, Row, Table, choice, line, moment, paragraph, ref, stamp

_RECIPIENT = ref("recipient_id", users)


def part_of(table: Table, record_id: Any) -> Row:
    """The value that makes a row of the table a part of a record."""
    return {str(table.parent): record_id}


def notes_table(name: str, prefix: str, on: Column, creator: Column = CREATOR) -> Table:
    """Comments, which the person being served reads, and work notes, which only staff do."""
    columns = (on, choice("kind", ("comment", "work_note")), paragraph("text"), creator, CREATED)
    return Table(name, prefix, "note", *columns, parent=on.name, lasting=True)


def notifications_table(name: str, prefix: str, on: Column, recipient: Column = _RECIPIENT) -> Table:
    columns = (recipient, on, line("subject"), paragraph("body"), CREATOR, CREATED)
    return Table(name, prefix, "notification", *columns, parent=on.name, lasting=True)


def approvals_table(name: str, prefix: str, on: Column) -> Table:
    return Table(
        name,
        prefix,
        "approval",
        on,
        ref("approver_id", users),
        choice("state", ("pending", "approved", "rejected", "withdrawn"), default="pending", indexed=True),
        stamp(paragraph("comment", optional=True)),
        stamp(moment("decided_at", optional=True)),
        CREATED,
        parent=on.name,
        lasting=True,
        void={"state": "withdrawn"},
    )
