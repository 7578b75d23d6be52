"""The scene of an HR task: the builder, and expectations that many families share. Call those after `ask`."""

import random
from collections.abc import Sequence
from typing import Any

from workfloor.policies.hr import dues
from workfloor.scenarios.company.scene import CompanyScene, id_of
from workfloor.scenarios.evidence import NewRow
from workfloor.scenarios.hr.world.builder import Builder
from workfloor.scenarios.matchers import OneOf
from workfloor.shared_state import clock
from workfloor.shared_state.company.queries import approver_for
from workfloor.shared_state.company.tables import departments
from workfloor.shared_state.hr import queries
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import leave_type, working_days
from workfloor.shared_state.hr.vocabulary import WORKABLE_CASE
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State


class Scene(CompanyScene):
    NOTES = t.notes
    NOTIFICATIONS = t.notifications

    def __init__(self, state: State, rng: random.Random, case: str, obstacle: str | None) -> None:
        super().__init__(state, rng, case, obstacle)
        self.build = Builder(state, rng)
        self.policy = self.build.policy

    def head_of(self, person: Row) -> str:
        """The id of the head of the person's department."""
        return str(self.state.get(departments, person["department_id"])["head_id"])

    def in_days(self, days: int) -> str:
        return clock.shift_day(self.state.today, days)

    def expect_case(self, service: Row, subject: Row | NewRow, opened_for: Row, **values: Any) -> NewRow:
        """A case is opened, routed and given its priority, and by default is left open and unassigned.

        Give `state=` if approvals or more work follow, and `effective_on=` or `claimed_cents=` if its kind has them.
        For a subject who is new, give `group_id=`, from `queries.route_in`.
        """
        case = self.expect.created(t.cases, service_id=service["id"], subject_id=id_of(subject))
        opened: Row = {"opened_for_id": opened_for["id"], "priority": "normal"}
        if not isinstance(subject, NewRow):
            opened["group_id"] = queries.route(self.state, service, subject["id"])
            opened["priority"] = "high" if subject["vip"] else "normal"
        if service["kind"] == "concern":
            opened["restricted"] = True
        state = values.pop("state", OneOf(*WORKABLE_CASE))
        self.expect.changed(case, **opened | values)
        self.expect.changed(case, state=state)
        return case

    def expect_approvals(self, ticket: Row | NewRow, due: Sequence[str], subject: Row) -> list[NewRow]:
        """Each person due to approve, or whoever stands in for them, is asked once."""
        asked = dict.fromkeys(approver_for(self.state, each, subject["id"], self.state.today) for each in due)
        return [self.expect.created(t.approvals, ticket_id=id_of(ticket), approver_id=each) for each in asked]

    def expect_leave(self, person: Row, kind: str, starts_on: str, ends_on: str) -> NewRow:
        """Leave is booked, and its approvals are asked for. Days off at either end may be in it or not."""
        offer, days = leave_type(self.state, kind), working_days(self.state, person["id"], starts_on, ends_on)
        leave = self.expect.created(
            t.leave_requests,
            user_id=person["id"],
            type_id=offer["id"],
            starts_on=self._or_days_off(person, days[0], -1),
            ends_on=self._or_days_off(person, days[-1], 1),
        )
        self.expect.changed(leave, state="pending" if offer["needs_approval"] else "approved")
        planned = {"user_id": person["id"], "type_id": offer["id"], "days": len(days)}
        self.expect_approvals(leave, dues.leave_approvers(self.state, self.policy, planned), person)
        return leave

    def expect_cancelled(self, ticket: Row) -> None:
        """A case or leave is cancelled. Its approvals and tasks may be wound up by hand first, to the same end."""
        is_suspended = ticket.get("suspend_reason") is not None
        self.expect.changed(ticket, state="cancelled", **({"suspend_reason": None} if is_suspended else {}))
        for approval in self.state.find(t.approvals, ticket_id=ticket["id"]):
            if approval["state"] == "pending":
                self.expect.changed(approval, state="withdrawn")
        for task in queries.open_tasks(self.state, ticket["id"]):
            self.expect.changed(task, state="cancelled")

    def expect_launch(self, case: Row | NewRow, service: Row, stage: int) -> Row:
        """The activity set of this stage is launched. Returns the set."""
        (activity_set,) = self.state.find(t.activity_sets, service_id=service["id"], stage=stage)
        self.expect.created(t.launches, case_id=id_of(case), set_id=activity_set["id"])
        return activity_set

    def expect_set_done(self, case: Row, activity_set: Row) -> None:
        """The required tasks of a set that the agent launches are done. Its optional ones may be closed or not."""
        for planned in queries.tasks_of_set(self.state, case, activity_set["id"]):
            identity = {name: planned[name] for name in ("case_id", "set_id", "summary")}
            if planned["required"]:
                self.expect.changed(self.expect.created(t.tasks, **identity), state="done")
            else:
                self.expect.may_touch(t.tasks, **identity)

    def expect_document_request(self, person: Row | NewRow, type_id: str) -> NewRow:
        request = self.expect.created(t.documents, user_id=id_of(person), type_id=type_id)
        self.expect.changed(request, state="requested", due_on=self.in_days(self.policy.document_days))
        return request

    def expect_review(self, document: Row, decision: str) -> None:
        """A submitted document is verified, or rejected and requested again."""
        self.expect.changed(document, state=decision)
        if decision == "rejected":
            self.expect_document_request(self.user(document["user_id"]), document["type_id"])

    def pay_run(self, person: Row, not_before: str = "") -> str:
        """The id of the run that takes a change which is made today."""
        run = queries.next_pay_run(self.state, person["id"], self.state.today, not_before)
        if run is None:
            raise LookupError(f"No pay run is left for {person['id']}.")
        return str(run["id"])

    def _or_days_off(self, person: Row, day: str, step: int) -> OneOf:
        """A working day, or any of the days off that run on from it in one direction."""
        days = [day]
        while not working_days(self.state, person["id"], beside := clock.shift_day(days[-1], step), beside):
            days.append(beside)
        return OneOf(*days)
