"""Makes what hangs on any ticket: notes, tasks, approvals, watchers and notifications."""

from collections.abc import Sequence
from typing import Any

from workfloor.policies.itsm.common import approver_for
from workfloor.scenarios.itsm.world.estate import EstateBuilder
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row, table_of


class TicketBuilder(EstateBuilder):
    def note(
        self,
        ticket: Row,
        kind: str = "work_note",
        author: Row | None = None,
        text: str | None = None,
        at: str | None = None,
        **values: Any,
    ) -> Row:
        """A `comment` or `work_note`. By default it is small talk from whoever has the ticket, after its last note."""
        author_id = author["id"] if author else self._worker(ticket)
        at = at or self.next_note_at(t.notes, ticket)
        waiting = author_id in (ticket.get("caller_id"), ticket.get("requested_for_id"))
        text = text or self.say("caller_comment" if waiting and kind == "comment" else kind)
        drawn = {"kind": kind, "text": text, "created_by_id": author_id, "created_at": at}
        return self.add_note(t.notes, ticket, **drawn | values)

    def task(self, ticket: Row, state: str = "open", **values: Any) -> Row:
        """A task on a ticket, by default with the ticket's group and assigned to one of its members."""
        group_id = values.get("group_id") or ticket.get("group_id") or self.service_desk()["id"]
        ended = self.ended(ticket)
        created_at = values.get("created_at") or self.soon_after(ticket["created_at"], hours=8, before=ended)
        drawn = {
            "ticket_id": ticket["id"],
            "summary": self.say(f"{table_of(ticket['id']).noun}_task"),
            "state": state,
            "group_id": group_id,
            "assignee_id": self.member(group_id)["id"],
            "due_at": ticket.get("ends_at") or (clock.shift(created_at, days=5) if self.chance(0.5) else None),
            "created_by_id": self._worker(ticket),
            "created_at": created_at,
        }
        if state != "open":
            drawn["closed_at"] = self.soon_after(created_at, hours=72, before=ended)
            drawn["close_notes"] = self.say(f"task_{state}")
        return self.add(t.tasks, **drawn | values)

    def approval(self, ticket: Row, approver: Row, state: str = "pending", **values: Any) -> Row:
        """An approval of a change or request, asked for when the ticket was raised. The ticket is left as it is."""
        return self.add_approval(t.approvals, ticket, approver["id"], state, **values)

    def watcher(self, ticket: Row, user: Row | None = None) -> Row:
        """Have someone, by default a bystander, watch a ticket."""
        return self.add(t.watchers, ticket_id=ticket["id"], user_id=(user or self.anyone(ticket["created_at"]))["id"])

    def notification(self, ticket: Row, recipient_id: str, **values: Any) -> Row:
        """A notification about a ticket, sent soon after it was raised."""
        drawn = {
            "recipient_id": recipient_id,
            "ticket_id": ticket["id"],
            "subject": f"{ticket['id']}: {ticket.get('summary', 'your request')}"[:160],
            "body": self.say("notification", ticket=ticket["id"]),
            "created_by_id": self._worker(ticket),
            "created_at": self.soon_after(ticket["created_at"], hours=0.25, before=self.ended(ticket)),
        }
        return self.add(t.notifications, **drawn | values)

    def _ask(self, ticket: Row, due: Sequence[str], interested: str, outcome: str) -> None:
        """Add the approvals that are due, from stand-ins where the handbook says so. One rejection is enough."""
        asked = dict.fromkeys(approver_for(self.state, each, interested, ticket["created_at"][:10]) for each in due)
        for place, key in enumerate(asked):
            self.approval(
                ticket, self.state.get(users, key), "withdrawn" if place and outcome == "rejected" else outcome
            )

    def _worker(self, ticket: Row) -> str:
        return str(ticket.get("assignee_id") or self.member(ticket.get("group_id") or self.service_desk()["id"])["id"])
