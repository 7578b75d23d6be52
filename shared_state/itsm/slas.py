"""SLA clocks."""

from workfloor.shared_state.company.clocks import falls_due, falls_due_after_pause
from workfloor.shared_state.company.queries import business_hours
from workfloor.shared_state.hours import BusinessHours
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
    return falls_due(_hours(state, definition, site_id), start, minutes)


def due_after_pause(state: State, sla: Row, site_id: str, resumed_at: str) -> str:
    """The due time that gives a paused clock back what it had left. One that had run out stays overdue."""
    hours = _hours(state, state.get(sla_definitions, sla["definition_id"]), site_id)
    return falls_due_after_pause(hours, sla["due_at"], sla["paused_at"], resumed_at)


def _hours(state: State, definition: Row, site_id: str) -> BusinessHours | None:
    return None if definition["hours"] == "always" else business_hours(state, site_id)
