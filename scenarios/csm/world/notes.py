"""Makes what hangs on any case: notes, notifications, SLAs, tasks and watchers."""

from typing import Any

from workfloor.scenarios.csm.world.cover import CoverBuilder
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.csm import slas
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import OPEN_CASE
from workfloor.shared_state.schema import Row


class NoteBuilder(CoverBuilder):
    def comment(self, case: Row, author: Row, text: str | None = None, **values: Any) -> Row:
        """A comment by a user or a contact. By default it is small talk, within a day of the case's last note.

        The first by a user is the case's response, and completes its response SLA.
        """
        by_staff = users.owns(author["id"])
        text = text or self.say_on(case, "staff_comment" if by_staff else "customer_comment")
        note = self.add_note(t.notes, case, **{"kind": "comment", "text": text, "created_by_id": author["id"]} | values)
        if by_staff and not self.state.get(t.cases, case["id"])["responded_at"]:
            answered = self.edit(t.cases, case, responded_at=note["created_at"])
            if sla := slas.live_sla(self.state, case["id"], "response"):
                # It may have been started after this comment's time, to keep it from being overdue.
                self.state.delete(t.case_slas, sla["id"])
                self.sla(answered, "response", answered["created_at"], late=False)
        return note

    def work_note(self, case: Row, author: Row, text: str | None = None, **values: Any) -> Row:
        """By default it asks nothing of anyone, and comes within a day of the case's last note."""
        drawn = {"kind": "work_note", "text": text or self.say("work_note"), "created_by_id": author["id"]}
        return self.add_note(t.notes, case, **drawn | values)

    def say_on(self, case: Row, topic: str, **facts: object) -> str:
        """A wording that may greet the case's contact. `question` and `reminder` are for one that awaits them."""
        return self.say(topic, first=self.state.get(t.contacts, case["contact_id"])["name"].split()[0], **facts)

    def worker(self, case: Row) -> Row:
        """Whoever has the case, or else a bystander from its group."""
        return self.state.get(users, case["assignee_id"]) if case["assignee_id"] else self.member(case["group_id"])

    def notification(self, record: Row, recipient_id: str, topic: str, sender_id: str, at: str) -> Row:
        """A message about a case or an account. The topic is `alert`, `escalation`, `major`, `credit` or `hold`."""
        return self.add(
            t.notifications,
            record_id=record["id"],
            recipient_id=recipient_id,
            subject=self.say(f"{topic}_subject", id=record["id"]),
            body=self.say(f"{topic}_body", id=record["id"]),
            created_by_id=sender_id,
            created_at=at,
        )

    def task(self, case: Row, **values: Any) -> Row:
        """An open task, by default with the case's group, and assigned to a member of its own group."""
        group_id, state = values.get("group_id") or case["group_id"], values.get("state", "open")
        drawn = self._span_of_part(case, values, finished=state != "open") | {
            "case_id": case["id"],
            "summary": self.say("task"),
            "group_id": group_id,
            "assignee_id": self.member(group_id)["id"],
            "close_notes": None if state == "open" else self.say(f"task_{state}"),
        }
        return self.add(t.tasks, **drawn | values)

    def watcher(self, case: Row, contact: Row) -> Row:
        return self.add(t.watchers, case_id=case["id"], contact_id=contact["id"])

    def sla(self, case: Row, kind: str, start: str, late: bool | None = None) -> Row | None:
        """The SLA that the case's priority and tier call for, if any, at the stage that the case has reached.

        One that is not to be `late` starts later if it must, and one that is to be falls due sooner if it must.
        """
        if not (definition := slas.definition_for(self.state, case, kind)):
            return None
        stage = self._stage(case, definition)
        end = stage.get("stopped_at") or stage.get("paused_at") or self.now
        drawn = slas.new_sla(self.state, case, definition, start)
        if late is False and drawn["due_at"] <= end:
            restart = self.between(clock.shift(end, minutes=-(definition["minutes"] * 2 // 3)), end)
            drawn = slas.new_sla(self.state, case, definition, restart)
        elif late and drawn["due_at"] >= end:
            drawn["due_at"] = clock.shift(start, minutes=self.minutes_between(start, end) * 2 // 3)
        return self.add(t.case_slas, **drawn | stage)

    def _stage(self, case: Row, definition: Row) -> Row:
        if definition["kind"] == "response" and case["responded_at"]:
            return {"stage": "completed", "stopped_at": case["responded_at"]}
        if case["state"] not in OPEN_CASE:
            stage = "cancelled" if case["state"] == "cancelled" else "completed"
            return {"stage": stage, "stopped_at": self.ended(case)}
        if case["state"] == "awaiting_info" and definition["pauses"]:
            return {"stage": "paused", "paused_at": case["responded_at"]}
        return {"stage": "running"}

    def _span_of_part(self, case: Row, values: Row, *, finished: bool) -> Row:
        """Who raised a part of the case and when, and when it was finished. Both fall while the case was open."""
        ended = values.get("closed_at") or self.ended(case)
        begun = case["responded_at"] or case["created_at"]
        created_at = values.get("created_at") or self.soon_after(begun, hours=6, before=ended)
        return {
            "created_by_id": self.worker(case)["id"],
            "created_at": created_at,
            "closed_at": self.between(created_at, ended) if finished else None,
        }
