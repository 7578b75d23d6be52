"""SLA clocks."""

from datetime import timedelta

from workfloor.shared_state import clock
from workfloor.shared_state.company.queries import business_hours
from workfloor.shared_state.itsm.tables import incident_slas, services, sla_definitions
from workfloor.shared_state.itsm.vocabulary import LIVE_SLA
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State


def definition_for(state: State, incident: Row) -> Row | None:
    """The active definition for the incident's priority and its service's tier."""
    tier = state.get(services, incident["service_id"])["tier"]
    return state.first(sla_definitions, priority=incident["priority"], tier=tier, active=True)


def live_slas(state: State, incident_id: str) -> list[Row]:
    return [sla for sla in state.find(incident_slas, incident_id=incident_id) if sla["stage"] in LIVE_SLA]


def due_at(state: State, definition: Row, site_id: str, start: str, minutes: int | None = None) -> str:
    """When a clock that runs from `start` has used up the minutes, by default all that the definition allows."""
    minutes = definition["minutes"] if minutes is None else minutes
    if definition["hours"] == "always":
        return clock.shift(start, minutes=minutes)
    return business_hours(state, site_id).add(start, minutes)


def due_after_pause(state: State, sla: Row, site_id: str, resumed_at: str) -> str:
    """The due time that gives a paused clock back what it had left. One that had run out stays overdue."""
    if sla["due_at"] <= sla["paused_at"] or sla["paused_at"] == resumed_at:
        return str(sla["due_at"])
    definition = state.get(sla_definitions, sla["definition_id"])
    if definition["hours"] == "always":
        left = (clock.parse(sla["due_at"]) - clock.parse(sla["paused_at"])) // timedelta(minutes=1)
    else:
        left = business_hours(state, site_id).between(sla["paused_at"], sla["due_at"])
    return due_at(state, definition, site_id, resumed_at, left)
