"""Makes what hangs on a case or a leave request: notes, notifications and approvals."""

from typing import Any

from workfloor.policies.hr.dues import case_approvers, leave_approvers
from workfloor.scenarios.hr.world.records import RecordBuilder
from workfloor.shared_state.company.queries import approver_for
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import balance_for, refresh_balance
from workfloor.shared_state.hr.queries import person_of
from workfloor.shared_state.schema import Row, table_of


class TicketBuilder(RecordBuilder):
    def fresh(self, row: Row) -> Row:
        """The row as it is now."""
        return self.state.get(table_of(row["id"]), row["id"])

    def note(
        self, ticket: Row, kind: str = "comment", author: Row | None = None, text: str | None = None, **values: Any
    ) -> Row:
        """A `comment` or `work_note`, within a day of the last note and before the ticket was resolved.

        By default it is small talk from whoever has the ticket. Give `created_at` for one after a suspension or a
        resolution.
        """
        author_id = author["id"] if author else self.worker(ticket)
        waiting = author_id in (ticket.get("opened_for_id"), ticket.get("user_id"))
        text = text or self.say("asker_comment" if waiting and kind == "comment" else kind)
        return self.add_note(t.notes, ticket, **{"kind": kind, "text": text, "created_by_id": author_id} | values)

    def notification(self, ticket: Row, recipient_id: str, **values: Any) -> Row:
        """A notification from whoever has the ticket, by default one that says only that there is news."""
        drawn = {
            "ticket_id": ticket["id"],
            "recipient_id": recipient_id,
            "subject": self.say("notification_subject", ticket=ticket["id"]),
            "body": self.say("notification", ticket=ticket["id"]),
            "created_by_id": self.worker(ticket),
            "created_at": self.soon_after(ticket["created_at"], hours=4, before=self.ended(ticket)),
        }
        return self.add(t.notifications, **drawn | values)

    def approval(self, ticket: Row, approver_id: str, state: str = "pending", **values: Any) -> Row:
        """One approval, asked for when the ticket was raised. The ticket's state is left alone."""
        return self.add_approval(t.approvals, ticket, approver_id, state, **values)

    def approvals(self, ticket: Row, state: str = "pending") -> list[Row]:
        """All the approvals that a ticket needs, in that state. Add a case's job change or proposal first.

        A pending one goes to whoever decides today, and any other to whoever did on the day. If they are `rejected`,
        the first is and the rest are withdrawn. The ticket's state is set to match: read it again with `fresh`.
        """
        ticket = self.fresh(ticket)
        is_case = table_of(ticket["id"]) is t.cases
        due = (case_approvers if is_case else leave_approvers)(self.state, self.policy, ticket)
        day = self.state.today if state == "pending" else ticket["created_at"][:10]
        asked = dict.fromkeys(approver_for(self.state, each, person_of(ticket), day) for each in due)
        made = [
            self.approval(ticket, approver_id, "withdrawn" if place and state == "rejected" else state)
            for place, approver_id in enumerate(asked)
        ]
        if made:
            (self._settle_case if is_case else self._settle_leave)(ticket, state)
        return made

    def worker(self, ticket: Row) -> str:
        """The id of a ticket's assignee, or else of someone in HR who could be looking at it."""
        if "group_id" not in ticket:
            return str(self.clerk(other_than=ticket["user_id"])["id"])
        return str(ticket["assignee_id"] or self.member(ticket["group_id"], other_than=ticket["subject_id"])["id"])

    def _settle_case(self, case: Row, outcome: str) -> None:
        if outcome == "pending":
            self.edit(t.cases, case, state="awaiting_approval")
        elif outcome == "rejected":
            at = self.state.find(t.approvals, ticket_id=case["id"], state="rejected")[0]["decided_at"]
            self.edit(t.cases, case, state="rejected", closed_at=at, updated_at=max(at, case["updated_at"]))
        elif case["state"] == "awaiting_approval":
            self.edit(t.cases, case, state="in_progress" if case["assignee_id"] else "ready")

    def _settle_leave(self, leave: Row, outcome: str) -> None:
        if outcome not in ("withdrawn", leave["state"]) and leave["state"] != "cancelled":
            self.edit(t.leave_requests, leave, state=outcome)
            if balance := balance_for(self.state, leave):
                refresh_balance(self.state, balance)
