"""The scene of a customer service task: the builder, and expectations that many families share.

Call the `expect_` methods after `ask`, and after any obstacle has been put in place.
"""

import random
from collections import Counter
from typing import Any, NamedTuple

from workfloor.policies.csm.credits import credit_approvers
from workfloor.scenarios.company.scene import CompanyScene, id_of
from workfloor.scenarios.csm.world.builder import Builder
from workfloor.scenarios.evidence import Evidence, NewRow
from workfloor.scenarios.matchers import OneOf
from workfloor.shared_state.company.queries import approver_for
from workfloor.shared_state.csm import queries
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.slas import definition_for, live_sla
from workfloor.shared_state.csm.vocabulary import PRIORITIES, SLA_KINDS
from workfloor.shared_state.schema import Row, table_of
from workfloor.shared_state.state import State

BEING_WORKED = OneOf("new", "in_progress")


class Cover(NamedTuple):
    entitlement_id: str | None
    billable: bool


class Scene(CompanyScene):
    NOTES, NOTIFICATIONS = t.notes, t.notifications

    def __init__(self, state: State, rng: random.Random, case: str, obstacle: str | None) -> None:
        super().__init__(state, rng, case, obstacle)
        self.build = Builder(state, rng)
        self.policy = self.build.policy
        self._taken: Counter[str | None] = Counter()
        """How many cases the work expected so far puts on each entitlement."""

    def row(self, key: str) -> Row:
        """Any record, as it is now."""
        return self.state.get(table_of(key), key)

    def responsible(self, account: Row, responsibility: str) -> Row:
        return self.row(str(queries.responsible(self.state, account["id"], responsibility)))

    def rated(self, account_id: str, priority: str) -> str:
        """The priority of a technical case, once a key account's floor is allowed for."""
        floor = self.policy.key_priority if self.row(account_id)["key_account"] else PRIORITIES[0]
        return max(priority, floor, key=PRIORITIES.index)

    def cover_for(self, asset: Row, but_for: str | None = None) -> Cover:
        """The cover of the next case on the asset. Raises ValueError if two entitlements come equal first."""
        state, asset = self.state, self.row(asset["id"])
        usable = [
            each
            for each in queries.usable_entitlements(state, asset, state.today, but_for)
            if not each["monthly_cap"]
            or queries.cases_used(state, each["id"], state.today, but_for) + self._taken[each["id"]]
            < each["monthly_cap"]
        ]
        if not usable:
            return Cover(None, not queries.under_warranty(asset, state.today))
        (best,) = self.policy.preferred(usable)
        return Cover(best["id"], False)

    def expect_logged(self, contact: Row, asset: Row, priority: str) -> NewRow:
        """Staff log a technical case, whose effect on the customer calls for this priority."""
        case = self.expect.created(t.cases, asset_id=asset["id"])
        self.expect.changed(case, contact_id=contact["id"], state=BEING_WORKED)
        self.expect_placed(case, asset, priority)
        return case

    def expect_logged_for(self, contact: Row, category: str) -> NewRow:
        """Staff log a billing case or a complaint, for the contact's own account."""
        case = self.expect.created(t.cases, account_id=contact["account_id"], asset_id=None)
        self.expect.changed(case, contact_id=contact["id"], category=category, state=BEING_WORKED)
        self.expect.changed(case, group_id=queries.group_for(self.state, category, None), priority="moderate")
        return case

    def expect_placed(self, case: Row | NewRow, asset: Row, priority: str, *, alert: bool = True) -> None:
        """A technical case is rated, covered and routed, with its SLAs and any alert, as when it is taken in.

        Cases take up room under a cap in the order of these calls.
        """
        priority = self.rated(asset["account_id"], priority)
        cover = self.cover_for(asset, None if isinstance(case, NewRow) else case["id"])
        self._taken[cover.entitlement_id] += 1
        group_id = queries.group_for(self.state, "technical", asset["product_id"])
        self.expect.changed(case, priority=priority)
        self.expect.changed(case, **cover._asdict())
        self.expect.changed(case, group_id=group_id)
        self.expect_slas(case, priority=priority, entitlement_id=cover.entitlement_id)
        if alert:
            self.expect_alert(case, priority, asset["account_id"], group_id)

    def expect_priority(self, case: Row, priority: str) -> None:
        """The case ends with exactly this priority, with its SLAs and, if that is a rise, any alert."""
        self.expect.changed(case, priority=priority)
        self.expect_slas(case, priority=priority)
        if PRIORITIES.index(priority) > PRIORITIES.index(case["priority"]):
            self.expect_alert(case, priority, case["account_id"], case["group_id"])

    def expect_alert(self, case: Row | NewRow, priority: str, account_id: str, group_id: str) -> None:
        if self.policy.alerts(priority):
            if self.policy.alert_contact == "group_manager":
                self.expect_notification(case, self.group(group_id)["manager_id"])
            else:
                self.expect_notification(case, self.responsible(self.row(account_id), self.policy.alert_contact)["id"])

    def expect_notification(self, ticket: Row | NewRow, recipient_id: str) -> None:
        """One notification meets every duty to tell that person about that record."""
        identity = {"record_id": id_of(ticket), "recipient_id": recipient_id}
        if not any(each.identity == identity for each in self.expect.new_rows):
            super().expect_notification(ticket, recipient_id)

    def expect_slas(self, case: Row | NewRow, **ends_with: Any) -> None:
        """The open case ends with the SLAs due for the `priority`, `entitlement_id` or `state` that it is to get."""
        final = ({"state": "new"} if isinstance(case, NewRow) else self.row(case["id"])) | ends_with
        for kind in SLA_KINDS:
            definition = definition_for(self.state, final, kind)
            stage = "paused" if definition and definition["pauses"] and final["state"] == "awaiting_info" else "running"
            sla = None if isinstance(case, NewRow) else live_sla(self.state, case["id"], kind)
            if sla and definition and sla["definition_id"] == definition["id"]:
                # Starting it afresh would hand the case time that it is not due.
                if kind == "resolution":
                    self.expect.changed(sla, stage=stage)
            else:
                self._expect_sla(case, kind, f"{definition['id']}, {stage}" if definition else "none")

    def expect_awaiting(self, case: Row) -> None:
        self.expect.changed(case, state="awaiting_info")
        self.expect_slas(case, state="awaiting_info")

    def expect_resumed(self, case: Row) -> None:
        self.expect.changed(case, state="in_progress")
        self.expect_slas(case, state="in_progress")

    def expect_reopened(self, case: Row) -> None:
        self.expect.changed(case, state="in_progress", resolution_code=None)

    def expect_resolved(self, case: Row, code: str | OneOf = "fixed") -> None:
        self.expect.changed(case, state="resolved", resolution_code=code)
        sla = live_sla(self.state, case["id"], "resolution")
        if sla and sla["stage"] == "paused":
            # Resolving completes it. Naming it lets the agent resume it on the way.
            self.expect.changed(sla, stage="completed")

    def expect_escalated(self, case: Row, reason: str) -> None:
        owner_id = self.group(case["group_id"])["manager_id"]
        escalation = self.expect.created(t.escalations, record_id=case["id"])
        self.expect.changed(escalation, reason=reason, owner_id=owner_id)
        self.expect_notification(case, owner_id)
        self.expect_priority(case, max(case["priority"], "high", key=PRIORITIES.index))

    def expect_child(self, case: Row, parent: Row) -> None:
        self.expect.changed(case, parent_id=parent["id"])
        self.expect_comment(case)

    def expect_credit(self, case: Row, kind: str, amount_cents: int) -> NewRow:
        """The actor creates a credit, and either asks for its approvals or issues it."""
        actor = self.request.actor if self.request else ""
        credit = self.expect.created(t.credits, case_id=case["id"], kind=kind)
        due = credit_approvers(self.state, self.policy, {"case_id": case["id"], "amount_cents": amount_cents})
        self.expect.changed(credit, amount_cents=amount_cents)
        for approver_id in dict.fromkeys(approver_for(self.state, each, actor, self.state.today) for each in due):
            self.expect.created(t.approvals, credit_id=credit, approver_id=approver_id)
        if not due:
            self.expect_issued(credit, case)
        return credit

    def expect_issued(self, credit: Row | NewRow, case: Row) -> None:
        self.expect.changed(credit, state="issued")
        self.expect_notification(case, self.build.primary(self.row(case["account_id"]))["id"])

    def _expect_sla(self, case: Row | NewRow, kind: str, due: str) -> None:
        def test(evidence: Evidence) -> str | None:
            row = evidence.after(case)
            if row is None:
                return "there is no such case"
            sla = live_sla(evidence.state, row["id"], kind)
            live = f"{sla['definition_id']}, {sla['stage']}" if sla else "none"
            return None if live == ("none" if kind == "response" and row["responded_at"] else due) else live

        self.expect.may_touch(t.case_slas, case_id=id_of(case), kind=kind)
        unless = ", unless it has been responded to" if kind == "response" else ""
        self.expect.that(f"the live {kind} SLA of {id_of(case)} is {due}{unless}", test)
