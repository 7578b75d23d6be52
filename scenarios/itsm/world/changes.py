"""Makes changes, blackouts and problems."""

from typing import Any

from workfloor.policies.itsm.changes import change_approvers
from workfloor.scenarios.itsm.world.faults import Fault, words
from workfloor.scenarios.itsm.world.tickets import TicketBuilder
from workfloor.shared_state import clock
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import blackouts_during, live_dependants
from workfloor.shared_state.itsm.vocabulary import OPEN_CHANGE, OPEN_PROBLEM
from workfloor.shared_state.schema import Row

_APPROVALS = {
    "awaiting_approval": "pending",
    "scheduled": "approved",
    "implementing": "approved",
    "closed": "approved",
    "rejected": "rejected",
    "cancelled": "withdrawn",
}


class ChangeBuilder(TicketBuilder):
    def change(
        self,
        ci: Row | None = None,
        kind: str = "normal",
        state: str = "scheduled",
        *,
        fault: Fault | None = None,
        approvals: bool = True,
        **values: Any,
    ) -> Row:
        """A change with its affected items, and the approvals that fit its state unless `approvals=False`.

        It is to a new item unless one is given, and is worded as the fix of `fault` if that is. Without `starts_at`
        it gets a slot clear of blackouts and other changes: past if it is over, around now if it is implementing, and
        otherwise beyond the lead time. A closed change was successful unless `close_code="failed"`.
        """
        ci = ci or (fault and fault.ci) or self.ci()
        group_id = values.get("group_id") or ci["support_group_id"]
        notice = self.policy.lead_days if kind == "normal" else 0
        minutes = self.rng.choice((60, 120, 120, 180, 240))
        if "starts_at" in values:
            starts_at = values["starts_at"]
        elif "ends_at" in values:
            starts_at = clock.shift(values["ends_at"], minutes=-minutes)
        elif state == "implementing":
            starts_at, minutes = f"{self.ago(hours=(0.2, 1))[:13]}:00:00Z", self.rng.choice((180, 240))
        else:
            starts_at = self._free_slot(ci, minutes, *self._season(state, notice, values.get("created_at")))
        ends_at = values.get("ends_at") or clock.shift(starts_at, minutes=minutes)
        latest = clock.shift(min(clock.shift(starts_at, days=-notice), self.now), hours=-1)
        earliest = clock.shift(latest, days=-0.1 if kind == "emergency" else -8)
        created_at = values.get("created_at") or self.between(earliest, latest)
        drawn = self._change_words(ci, kind, fault, values.get("template_id")) | {
            "kind": kind,
            "state": state,
            "risk": "low" if kind == "standard" else self.weighted({"low": 4, "medium": 4, "high": 2}),
            "ci_id": ci["id"],
            "service_id": ci["service_id"],
            "group_id": group_id,
            "assignee_id": self.member(group_id)["id"],
            "starts_at": starts_at,
            "ends_at": ends_at,
            "created_by_id": self.member(group_id)["id"],
            "created_at": created_at,
        }
        if state == "closed":
            code = values.get("close_code", "successful")
            closed_at = self.soon_after(min(ends_at, self.now), hours=3)
            drawn |= {"close_code": code, "close_notes": self.say(f"change_{code}"), "closed_at": closed_at}
        elif state not in OPEN_CHANGE:
            drawn["closed_at"] = self.soon_after(created_at, hours=40, before=min(starts_at, self.now))
        drawn["updated_at"] = (drawn | values).get("closed_at") or self.soon_after(created_at, hours=30)
        change = self.add(t.changes, **drawn | values)
        for dependant in live_dependants(self.state, ci["id"]):
            self.add(t.change_cis, change_id=change["id"], ci_id=dependant["id"])
        if approvals and state in _APPROVALS:
            due = change_approvers(self.state, self.policy, change)
            self._ask(change, due, change["created_by_id"], _APPROVALS[state])
            decided = [each["decided_at"] or "" for each in self.state.find(t.approvals, ticket_id=change["id"])]
            change = self.edit(t.changes, change, updated_at=max([change["updated_at"], *decided]))
        return change

    def blackout(self, service: Row | None = None, **values: Any) -> Row:
        """A blackout window of one service, or of all if none is given. By default, 2-4 days some weeks ahead."""
        days = self.rng.randint(2, 4)
        if "ends_at" in values:
            starts_at = clock.shift(values["ends_at"], days=-days)
        else:
            starts_at = values.get("starts_at") or f"{self.day(10, 40)}T00:00:00Z"
        drawn = {
            "name": self.say("service_blackout", service=service["name"]) if service else self.say("blackout"),
            "service_id": service and service["id"],
            "starts_at": starts_at,
            "ends_at": clock.shift(starts_at, days=days),
        }
        return self.add(t.blackouts, **drawn | values)

    def problem(
        self, ci: Row | None = None, fault: Fault | None = None, state: str = "investigating", **values: Any
    ) -> Row:
        """A problem, on a new item unless one is given. Link incidents to it with `incident(problem_id=...)`.

        A known error has its root cause and workaround. So has a resolved one, and also a successful fix change.
        """
        ci = ci or (fault and fault.ci) or self.ci()
        fault = fault or self.fault(ci)
        group_id = values.get("group_id") or ci["support_group_id"]
        created_at = values.get("created_at") or self.ago(days=(2, 25) if state in OPEN_PROBLEM else (30, 150))
        drawn = {
            "summary": self.say("problem_summary", summary=fault.summary),
            "description": f"{self.say('problem_description')} {fault.description}",
            "state": state,
            "ci_id": ci["id"],
            "service_id": ci["service_id"],
            "group_id": group_id,
            "assignee_id": self.member(group_id)["id"],
            "created_by_id": self.member(group_id)["id"],
            "created_at": created_at,
            "updated_at": self.soon_after(created_at, hours=96),
        }
        if state in ("known_error", "resolved"):
            drawn |= {"root_cause": fault.root_cause, "workaround": fault.workaround}
        if state == "resolved":
            fixed_at = created_at
            if "fix_change_id" not in values:
                fix = self.change(ci, state="closed", fault=fault, created_at=self.soon_after(created_at, hours=48))
                drawn["fix_change_id"], fixed_at = fix["id"], fix["closed_at"]
            drawn["resolved_at"] = drawn["updated_at"] = values.get("resolved_at") or self.soon_after(
                fixed_at, hours=48
            )
        return self.add(t.problems, **drawn | values)

    def _change_words(self, ci: Row, kind: str, fault: Fault | None, template_id: str | None) -> Row:
        if kind == "standard":
            wanted = {"id": template_id} if template_id else {"ci_kind": ci["kind"], "active": True}
            template = self.pick(t.change_templates, **wanted)
            return {
                "summary": f"{template['name']} on {ci['name']}",
                "description": template["description"],
                "backout_plan": template["backout_plan"],
                "template_id": template["id"],
            }
        if fault or kind == "emergency" or ci["kind"] not in words("changes")["work"]:
            fault = fault or self.fault(ci)
            summary, description = f"Fix: {fault.summary}", f"{fault.root_cause} {fault.fix}"
        else:
            work, reason = self.rng.choice(list(words("changes")["work"][ci["kind"]].items()))
            summary, description = f"{work} on {ci['name']}", f"{reason} {self.say('change_plan')}"
        return {"summary": summary, "description": description, "backout_plan": self.say("backout_plan")}

    def _season(self, state: str, notice: int, created_at: str | None) -> tuple[str, str]:
        """The earliest and latest start that suit a change."""
        if state in OPEN_CHANGE:
            return clock.shift(self.now, days=notice + 1), clock.shift(self.now, days=notice + 24)
        latest = clock.shift(self.now, hours=-8)
        if created_at is None:
            return clock.shift(self.now, days=-170), latest
        earliest = clock.shift(created_at, days=notice, hours=1)
        return earliest if earliest < latest else created_at, min(clock.shift(earliest, days=12), latest)

    def _free_slot(self, ci: Row, minutes: int, earliest: str, latest: str) -> str:
        clash = "SELECT 1 FROM itsm_changes WHERE ci_id = ? AND +starts_at < ? AND +ends_at > ?"
        for _ in range(200):
            moment = self.between(earliest, latest)
            evening = f"{moment[:10]}T{self.rng.randint(17, 22)}:00:00Z"
            starts_at = evening if earliest <= evening <= latest else moment
            ends_at = clock.shift(starts_at, minutes=minutes)
            taken = self.state.value(clash, ci["id"], ends_at, starts_at)
            if not taken and not blackouts_during(self.state, ci["service_id"], starts_at, ends_at):
                return starts_at
        raise LookupError(f"{ci['name']} has no free slot from {earliest} to {latest}. Give `starts_at`.")
