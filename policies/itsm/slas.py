"""Rules for SLAs."""

from workfloor.policies.itsm.common import ItsmCase
from workfloor.policies.itsm.values import ItsmValues
from workfloor.policies.rules import Chapter
from workfloor.shared_state.changes import Change
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import open_incidents
from workfloor.shared_state.itsm.slas import definition_for, live_slas
from workfloor.shared_state.itsm.vocabulary import OPEN_INCIDENT

chapter = Chapter[ItsmValues](
    "SLAs",
    "Hours to resolve, by service tier and priority: {sla_hours}. Each SLA definition says whether these are business "
    "hours. The system starts an SLA when an incident is logged "
    "or reopened, and stops it when the incident is resolved or cancelled. Everything in between is done by hand. An "
    "SLA is breached when it is running and its due time has passed.",
)


@chapter.follow_up(
    (t.incidents, t.services),
    "When an open incident's priority changes, or it comes under a service of another tier, cancel its SLA and start "
    "one from the active definition for the new priority and tier.",
)
def replace_sla(case: ItsmCase, change: Change) -> str | None:
    if change.table == t.services.name:
        affected = open_incidents(case.state, service_id=change.id) if change.changed("tier") else []
    elif change.row["state"] in OPEN_INCIDENT and (change.changed("priority") or _changed_tier(case, change)):
        affected = [change.row]
    else:
        affected = []
    for incident in affected:
        definition = definition_for(case.state, incident)
        live = [sla["definition_id"] for sla in live_slas(case.state, incident["id"])]
        if definition and live != [definition["id"]]:
            return f"{incident['id']} should have one live SLA, from {definition['id']}."
    return None


@chapter.follow_up(
    (t.incidents, t.incident_slas),
    "An incident's SLA is paused while it is on hold as {pausing_reasons}, and runs at all other times. Pause or "
    "resume it whenever you change the hold or replace the SLA.",
)
def pause_with_the_hold(case: ItsmCase, change: Change) -> str | None:
    if change.table == t.incidents.name:
        if not change.changed("hold_reason"):
            return None
        incident = change.row
    else:
        incident = case.state.get(t.incidents, change.row["incident_id"])
    due = "paused" if incident["hold_reason"] in case.policy.pausing_reasons else "running"
    if any(sla["stage"] != due for sla in live_slas(case.state, incident["id"])):
        return f"The SLA of {incident['id']} should be {due}."
    return None


def _changed_tier(case: ItsmCase, change: Change) -> bool:
    old, new = (case.state.get(t.services, key) for key in (change.was("service_id"), change.row["service_id"]))
    return bool(old["tier"] != new["tier"])
