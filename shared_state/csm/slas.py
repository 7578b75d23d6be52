"""SLA clocks, which run in the hours of a case's entitlement."""

from dataclasses import replace

from workfloor.shared_state.company.clocks import falls_due, falls_due_after_pause
from workfloor.shared_state.company.queries import business_hours
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.queries import tier_of
from workfloor.shared_state.csm.vocabulary import LIVE_SLA
from workfloor.shared_state.hours import BusinessHours
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

_SCHEDULES = {"8x5": (9, 17, 5), "12x6": (7, 19, 6)}


def definition_for(state: State, case: Row, kind: str) -> Row | None:
    """The active definition for the case's priority and its entitlement's tier. A case with no entitlement has none."""
    tier = tier_of(state, case)
    return (
        state.first(t.sla_definitions, kind=kind, priority=case["priority"], tier=tier, active=True) if tier else None
    )


def live_sla(state: State, case_id: str, kind: str) -> Row | None:
    slas = state.find(t.case_slas, case_id=case_id)
    return next((sla for sla in slas if sla["kind"] == kind and sla["stage"] in LIVE_SLA), None)


def is_overdue(sla: Row, at: str) -> bool:
    return bool(sla["stage"] == "running" and sla["due_at"] < at)


def finished_late(state: State, case_id: str) -> bool:
    """Whether a resolution SLA of the case was completed after it was due."""
    return any(
        sla["kind"] == "resolution" and sla["stage"] == "completed" and sla["stopped_at"] > sla["due_at"]
        for sla in state.find(t.case_slas, case_id=case_id)
    )


def schedule(state: State, case: Row, hours: str) -> BusinessHours | None:
    """The local hours and holidays are those of the site that serves the account. None is round the clock."""
    if hours not in _SCHEDULES:
        return None
    opens, closes, days = _SCHEDULES[hours]
    local = business_hours(state, state.get(t.accounts, case["account_id"])["site_id"])
    return replace(local, opens=opens, closes=closes, days=days)


def new_sla(state: State, case: Row, definition: Row, start: str) -> Row:
    """The values of an SLA that starts then, on a case that has an entitlement."""
    hours = state.get(t.entitlements, case["entitlement_id"])["hours"]
    return {
        "case_id": case["id"],
        "definition_id": definition["id"],
        "kind": definition["kind"],
        "hours": hours,
        "started_at": start,
        "due_at": falls_due(schedule(state, case, hours), start, definition["minutes"]),
    }


def due_after_pause(state: State, sla: Row, resumed_at: str) -> str:
    """The due time that gives a paused clock back what it had left. One that had run out stays overdue."""
    hours = schedule(state, state.get(t.cases, sla["case_id"]), sla["hours"])
    return falls_due_after_pause(hours, sla["due_at"], sla["paused_at"], resumed_at)
