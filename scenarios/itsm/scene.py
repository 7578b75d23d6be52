"""The scene of a service desk task: the builder, and expectations that many families share."""

import random
from collections.abc import Sequence
from typing import Any

from workfloor.scenarios.company.scene import CompanyScene, id_of
from workfloor.scenarios.evidence import Evidence, NewRow
from workfloor.scenarios.itsm.world.builder import Builder
from workfloor.scenarios.matchers import OneOf
from workfloor.shared_state.company.tables import groups
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import on_call
from workfloor.shared_state.itsm.slas import live_slas
from workfloor.shared_state.itsm.vocabulary import LEVELS, PRIORITIES, SERVICE_DESK, at_least, priority_of
from workfloor.shared_state.schema import Row, table_of
from workfloor.shared_state.state import State


class Scene(CompanyScene):
    NOTES, NOTIFICATIONS = t.notes, t.notifications

    def __init__(self, state: State, rng: random.Random, case: str, obstacle: str | None) -> None:
        super().__init__(state, rng, case, obstacle)
        self.build = Builder(state, rng)
        self.policy = self.build.policy

    def put_out_of_reach(self, work: Row, person: Row) -> None:
        """Give a ticket or a task to a support group, other than the Service Desk, that the person is not in."""
        where = "active AND name != ? AND id NOT IN (SELECT group_id FROM group_members WHERE user_id = ?)"
        group_id = self.build.pick(groups, where, SERVICE_DESK, person["id"], kind="support")["id"]
        self.build.edit(table_of(work["id"]), work, group_id=group_id, assignee_id=self.build.member(group_id)["id"])

    def new_agent(self, *teams: Row, **values: Any) -> Row:
        """A new member of IT staff with no work yet, who reports to the manager of the first of their groups."""
        person = self.build.person(manager_id=teams[0]["manager_id"], **values)
        self.build.grant(person, "agent")
        for group in teams:
            self.build.join(group, person)
        return person

    def service_of(self, record: Row) -> Row:
        return self.state.get(t.services, record["service_id"])

    def expect_resolved(self, incident: Row, code: str | OneOf = "fixed") -> None:
        self.expect.changed(incident, state="resolved", resolution_code=code, hold_reason=None)
        for sla in live_slas(self.state, incident["id"]):
            if sla["stage"] == "paused":
                # Resolving completes it. Naming it lets the agent resume it on the way.
                self.expect.changed(sla, stage="completed")

    def expect_hold(self, incident: Row, reason: str | None) -> None:
        """The incident goes on hold, or with None comes off it, and keeps its SLA, paused or running to match."""
        active = OneOf("new", "in_progress")
        self.expect.changed(incident, state="on_hold" if reason else active, hold_reason=reason)
        (sla,) = live_slas(self.state, incident["id"])
        self.expect.changed(sla, stage=self._stage(reason))

    def expect_sla(self, incident: Row | NewRow, priority: str, service: Row, hold_reason: str | None = None) -> None:
        """The incident ends with one live SLA, of this priority and the service's tier, however it got there."""
        (definition,) = self.state.find(t.sla_definitions, priority=priority, tier=service["tier"], active=True)
        for sla in () if isinstance(incident, NewRow) else live_slas(self.state, incident["id"]):
            if sla["definition_id"] == definition["id"]:
                # Starting it afresh would hand the ticket time that it is not due.
                self.expect.changed(sla, stage=self._stage(hold_reason))
                return
        due = f"{definition['id']}, {self._stage(hold_reason)}"

        def test(evidence: Evidence) -> str | None:
            row = evidence.after(incident)
            slas = live_slas(evidence.state, row["id"]) if row else []
            live = [f"{sla['definition_id']}, {sla['stage']}" for sla in slas]
            return None if live == [due] else "; ".join(live) or "no live SLA"

        self.expect.may_touch(t.incident_slas, incident_id=id_of(incident))
        self.expect.that(f"the live SLA of {id_of(incident)} is from {due}", test)

    def expect_alert(self, incident: Row | NewRow, priority: str, group_id: str, service: Row) -> None:
        """The handbook's alert, if an incident that staff log at or raise to this priority calls for one."""
        if priority in at_least(PRIORITIES, self.policy.alert_priority):
            shift = on_call(self.state, group_id, self.state.now)
            contact = {
                "on_call": shift and shift["user_id"],
                "group_manager": self.group(group_id)["manager_id"],
                "service_owner": service["owner_id"],
            }[self.policy.alert_contact]
            self.expect_notification(incident, contact)

    def expect_logged(self, caller: Row, ci: Row, impact: str, urgency: str, **values: Any) -> NewRow:
        """Staff log an incident on an item: rated, routed, with any alert. Its category is free."""
        service, priority = self.service_of(ci), priority_of(impact, urgency)
        incident = self.expect.created(t.incidents, caller_id=caller["id"], ci_id=ci["id"])
        self.expect.changed(incident, impact=impact, urgency=urgency)
        self.expect.changed(incident, group_id=ci["support_group_id"], state=OneOf("new", "in_progress"), **values)
        self.expect.may_change(incident, "category")
        self.expect.may_touch(t.incident_slas, incident_id=incident)
        self.expect_alert(incident, priority, ci["support_group_id"], service)
        return incident

    def expect_change(
        self, ci: Row, kind: str, affected: Sequence[Row], approver_ids: Sequence[str], **values: Any
    ) -> NewRow:
        """A change is raised: with its item's group, listing what it affects, and sent for approval or scheduled."""
        change = self.expect.created(t.changes, ci_id=ci["id"])
        state = "scheduled" if kind == "standard" else "awaiting_approval"
        self.expect.changed(change, kind=kind, group_id=ci["support_group_id"], **values)
        self.expect.changed(change, state=state)
        for dependant in affected:
            self.expect.created(t.change_cis, change_id=change, ci_id=dependant["id"])
        self.expect_approvals(change, approver_ids)
        return change

    def expect_approvals(self, ticket: Row | NewRow, approver_ids: Sequence[str]) -> None:
        for approver_id in dict.fromkeys(approver_ids):
            self.expect.created(t.approvals, ticket_id=id_of(ticket), approver_id=approver_id)

    def urgency_for(self, caller: Row, urgency: str) -> str:
        return max(urgency, self.policy.vip_urgency, key=LEVELS.index) if caller["vip"] else urgency

    def _stage(self, hold_reason: str | None) -> str:
        return "paused" if hold_reason in self.policy.pausing_reasons else "running"
