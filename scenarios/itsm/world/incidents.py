"""Makes incidents, with their SLAs, notes and outages."""

from typing import Any

from workfloor.scenarios.itsm.world.changes import ChangeBuilder
from workfloor.scenarios.itsm.world.faults import Fault
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import groups, users
from workfloor.shared_state.itsm import slas
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import on_call, open_incidents
from workfloor.shared_state.itsm.vocabulary import (
    DEVICE_KINDS,
    LEVELS,
    OPEN_INCIDENT,
    OPEN_PROBLEM,
    PRIORITIES,
    at_least,
    priority_of,
)
from workfloor.shared_state.schema import Row

_HOURS_TO_RESOLVE = {"critical": 5, "high": 12, "moderate": 40, "low": 90, "planning": 140}
_DAYS_OLD = {"new": (0.02, 3), "in_progress": (0.1, 8), "on_hold": (1, 14), "resolved": (1, 12), "cancelled": (2, 180)}


class IncidentBuilder(ChangeBuilder):
    def incident(
        self,
        ci: Row | None = None,
        caller: Row | None = None,
        fault: Fault | None = None,
        state: str | None = None,
        *,
        service: Row | None = None,
        notes: bool = True,
        **values: Any,
    ) -> Row:
        """An incident, routed and prioritised by the handbook, with its SLA and, unless `notes=False`, its notes.

        It is on `ci` or the fault's item; on no item if only a `service` is given; and otherwise on a new item. The
        caller is by default the device's holder or a bystander. The state is `in_progress` unless a `hold_reason` or
        `resolved_at` implies another, and all but a `new` incident has an assignee. A hold gets the problem, change
        or contract that it needs, and `major=True` makes it critical, with an outage. A drawn description tells the
        impact and urgency.
        """
        if "service_id" in values:
            service = self.state.get(t.services, values["service_id"])
        ci = ci or (fault.ci if fault else None if service else self.ci())
        fault = fault or self.fault(ci or service)
        service = service or (self.state.get(t.services, ci["service_id"]) if ci else fault.service)
        state = state or _implied_state(values)
        impact = values.get("impact") or self._impact(fault, values)
        urgency = values.get("urgency") or self._urgency(values)
        times = self._times(state, priority_of(impact, urgency), values)
        if "caller_id" in values:
            caller = self.state.get(users, values["caller_id"])
        caller = caller or self._caller(ci, times["created_at"])
        if caller["vip"] and "urgency" not in values:
            urgency = max(urgency, self.policy.vip_urgency, key=LEVELS.index)
        group_id = values.get("group_id") or (ci or service)["support_group_id"]
        drawn = times | {
            "summary": fault.summary,
            "description": f"{fault.description} {self.say(f'impact_{impact}')} {self.say(f'urgency_{urgency}')}",
            "state": state,
            "priority": priority_of(impact, urgency),
            "impact": impact,
            "urgency": urgency,
            "category": fault.category,
            "caller_id": caller["id"],
            "site_id": caller["site_id"],
            "service_id": service["id"],
            "ci_id": ci and ci["id"],
            "group_id": group_id,
            "assignee_id": None if state == "new" else self.member(group_id)["id"],
            "created_by_id": caller["id"] if self.chance(0.55) else self.member(self.service_desk()["id"])["id"],
        }
        if state == "on_hold":
            drawn |= self._grounds(ci, fault, times["created_at"], values)
        elif state in ("resolved", "closed"):
            code = values.get("resolution_code") or self.weighted({"fixed": 15, "workaround": 3, "no_fault_found": 2})
            told = self.say(f"resolved_{code}", cause=fault.root_cause, fix=fault.fix, workaround=fault.workaround)
            drawn |= {"resolution_code": code, "resolution_notes": told}
        incident = self.add(t.incidents, **drawn | values)
        self._start_sla(incident)
        self._alert(incident)
        if incident["major"]:
            self.outage(incident)
            self.notification(incident, service["owner_id"], body=self.say("major", service=service["name"]))
        if notes:
            self._tell_story(incident, caller, fault)
        return self.state.get(t.incidents, incident["id"])

    def outage(self, incident: Row, **values: Any) -> Row:
        """An outage of the incident's service, from just before it was logged until it was resolved, if it has been."""
        drawn = {
            "incident_id": incident["id"],
            "service_id": incident["service_id"],
            "starts_at": clock.shift(incident["created_at"], minutes=-self.rng.randint(2, 25)),
            "ends_at": incident["resolved_at"],
        }
        return self.add(t.outages, **drawn | values)

    def _impact(self, fault: Fault, values: Row) -> str:
        if values.get("major"):
            return "high"
        return "low" if fault.kind in DEVICE_KINDS else self.weighted({"low": 9, "medium": 9, "high": 2})

    def _urgency(self, values: Row) -> str:
        return "high" if values.get("major") else self.weighted({"low": 6, "medium": 10, "high": 4})

    def _times(self, state: str, priority: str, values: Row) -> Row:
        hours, wait = _HOURS_TO_RESOLVE[priority], self.policy.close_after_days
        if values.get("created_at"):
            created_at = values["created_at"]
        elif values.get("resolved_at"):
            ended = values["resolved_at"]
            created_at = self.between(clock.shift(ended, hours=-hours), clock.shift(ended, minutes=-20))
        else:
            created_at = self.ago(days=_DAYS_OLD.get(state, (wait + 7, 180)))
        if state in OPEN_INCIDENT:
            moved_at = created_at if state == "new" else self.soon_after(created_at, hours=hours / 4)
            return {"created_at": created_at, "updated_at": moved_at}
        if state == "cancelled":
            closed_at = values.get("closed_at") or self.soon_after(created_at, hours=6)
            return {"created_at": created_at, "closed_at": closed_at, "updated_at": closed_at}
        latest = max(clock.shift(self.now, days=-wait), created_at) if state == "closed" else self.now
        resolved_at = values.get("resolved_at") or self.soon_after(created_at, hours=hours, before=latest)
        closed_at = self.soon_after(clock.shift(resolved_at, days=wait), hours=48) if state == "closed" else None
        times = {"created_at": created_at, "resolved_at": resolved_at, "closed_at": closed_at}
        return times | {"updated_at": values.get("closed_at") or closed_at or resolved_at}

    def _caller(self, ci: Row | None, at: str) -> Row:
        if ci and ci["holder_id"]:
            return self.state.get(users, ci["holder_id"])
        while True:
            caller = self.anyone(at, ci["site_id"] if ci and ci["kind"] == "printer" else None)
            if not (ci and open_incidents(self.state, caller_id=caller["id"], ci_id=ci["id"])):
                return caller

    def _grounds(self, ci: Row | None, fault: Fault, created_at: str, values: Row) -> Row:
        """The hold's reason, with the record that the handbook asks for."""
        reason = values.get("hold_reason") or "awaiting_caller"
        grounds = {"hold_reason": reason}
        if reason == "awaiting_problem" and "problem_id" not in values:
            known = self.state.first(t.problems, ci_id=ci["id"], state=OPEN_PROBLEM) if ci else None
            grounds["problem_id"] = (known or self.problem(ci or self.ci("application", fault.service), fault))["id"]
        elif reason == "awaiting_change" and "fix_change_id" not in values:
            target, raised_at = ci or self.ci("application", fault.service), self.soon_after(created_at, hours=2)
            grounds["fix_change_id"] = self.change(target, fault=fault, created_at=raised_at)["id"]
        elif reason == "awaiting_vendor" and ci and not self.state.get(t.cis, ci["id"])["contract_id"]:
            self.contract(ci)
        return grounds

    def _start_sla(self, incident: Row) -> None:
        definition = slas.definition_for(self.state, incident)
        if definition is None:
            return
        if incident["state"] == "cancelled":
            stage = {"stage": "cancelled", "stopped_at": incident["closed_at"]}
        elif incident["state"] not in OPEN_INCIDENT:
            stage = {"stage": "completed", "stopped_at": incident["resolved_at"]}
        elif incident["hold_reason"] in self.policy.pausing_reasons:
            stage = {"stage": "paused", "paused_at": incident["updated_at"]}
        else:
            stage = {"stage": "running"}
        self.add(
            t.incident_slas,
            incident_id=incident["id"],
            definition_id=definition["id"],
            started_at=incident["created_at"],
            due_at=slas.due_at(self.state, definition, incident["site_id"], incident["created_at"]),
            **stage,
        )

    def _alert(self, incident: Row) -> None:
        logged_by = incident["created_by_id"]
        if logged_by == incident["caller_id"] or incident["priority"] not in at_least(
            PRIORITIES, self.policy.alert_priority
        ):
            return
        contact = self.state.get(groups, incident["group_id"])["manager_id"]
        if self.policy.alert_contact == "service_owner":
            contact = self.state.get(t.services, incident["service_id"])["owner_id"]
        elif self.policy.alert_contact == "on_call":
            shift = on_call(self.state, incident["group_id"], incident["created_at"])
            contact = shift["user_id"] if shift else self.member(incident["group_id"])["id"]
        if contact != logged_by:
            self.notification(incident, contact, created_by_id=logged_by)

    def _tell_story(self, incident: Row, caller: Row, fault: Fault) -> None:
        if incident["state"] == "new":
            return
        moved_at = incident["resolved_at"] or incident["updated_at"]
        steps: list[tuple[str, Row | None, str]] = []
        if incident["state"] != "cancelled":
            if self.chance(0.7):
                steps.append(("work_note", None, self.say(f"triage_{fault.category}")))
            if self.chance(0.25):
                steps += [("comment", None, self.say("question")), ("comment", caller, self.say("answer"))]
        moments = sorted(self.between(incident["created_at"], moved_at) for _ in steps)
        for (kind, author, text), at in zip(steps, moments, strict=True):
            self.note(incident, kind, author, text, at)
        if reason := incident["hold_reason"]:
            self.note(
                incident, "comment" if reason == "awaiting_caller" else "work_note", None, self.say(reason), moved_at
            )
        elif incident["state"] == "cancelled":
            self.note(incident, "comment", caller, self.say("withdrawn"), moved_at)
        elif incident["resolution_code"] == "no_response":
            for days in range(self.policy.chasers, 0, -1):
                at = max(clock.shift(moved_at, days=-days), *moments, incident["created_at"])
                self.note(incident, "comment", None, self.say("chaser"), at)


def _implied_state(values: Row) -> str:
    if values.get("hold_reason"):
        return "on_hold"
    if values.get("closed_at"):
        return "closed"
    return "resolved" if values.get("resolved_at") or values.get("resolution_code") else "in_progress"
