"""How reference solvers find things, and the handbook's routines that many of them follow. All of it is tool calls."""

from workfloor.policies.itsm.values import ItsmValues
from workfloor.scenarios import solver
from workfloor.scenarios.company.lookups import approvers
from workfloor.scenarios.company.lookups import find_group as find_group
from workfloor.scenarios.company.lookups import find_people as find_people
from workfloor.scenarios.company.lookups import find_person as find_person
from workfloor.scenarios.company.lookups import is_at_work as is_at_work
from workfloor.scenarios.company.lookups import my_group_ids as my_group_ids
from workfloor.scenarios.itsm.world.faults import words
from workfloor.shared_state.itsm.vocabulary import (
    CHANGE_BOARD,
    LEVELS,
    LIVE_CI,
    LIVE_SLA,
    PRIORITIES,
    SERVICE_DESK,
    at_least,
)
from workfloor.shared_state.schema import Row

Agent = solver.Agent[ItsmValues]


def find_ci(agent: Agent, name: str) -> Row:
    return agent.one("itsm_list_cis", lambda ci: ci["name"] == name, query=name)


def find_service(agent: Agent, name: str) -> Row:
    return agent.one("itsm_list_services", lambda service: service["name"] == name, query=name)


def symptom_in(text: str, kind: str) -> str | None:
    """The keyword of the fault that the text describes, among those that this kind of item can have."""
    return next((plan["keyword"] for plan in words("faults")[kind] if plan["keyword"] in text.lower()), None)


def may_edit_incident(agent: Agent, incident: Row) -> bool:
    """For IT staff. The incident is a whole record, not a line of a list."""
    if agent.role != "agent" or agent.me in (incident["created_by_id"], incident["caller_id"]):
        return True
    groups = agent.all("itsm_list_user_groups", user_id=agent.me)
    return any(group["id"] == incident["group_id"] or group["name"] == SERVICE_DESK for group in groups)


def notify(agent: Agent, recipient_id: str, ticket_id: str, subject: str) -> None:
    if recipient_id != agent.me:
        body = f"{subject} See {ticket_id} for the details."
        agent.call("itsm_send_notification", recipient_id=recipient_id, ticket_id=ticket_id, subject=subject, body=body)


def live_sla(agent: Agent, incident_id: str) -> Row:
    return agent.one("itsm_list_slas", lambda sla: sla["stage"] in LIVE_SLA, incident_id=incident_id)


def replace_sla(agent: Agent, incident: Row) -> None:
    """Give an incident, as it is now, the SLA that its priority and tier call for, unless it has it."""
    tier = agent.call("itsm_get_service", service_id=incident["service_id"])["tier"]
    definition = agent.one("itsm_list_sla_definitions", priority=incident["priority"], tier=tier, active=True)
    sla = live_sla(agent, incident["id"])
    if sla["definition_id"] != definition["id"]:
        agent.call("itsm_cancel_sla", sla_id=sla["id"])
        sla = agent.call("itsm_start_sla", incident_id=incident["id"], definition_id=definition["id"])
    align_sla(agent, incident, sla)


def align_sla(agent: Agent, incident: Row, sla: Row | None = None) -> None:
    """Pause or resume the SLA as the incident's hold, as it is now, calls for."""
    sla = sla or live_sla(agent, incident["id"])
    pauses = incident["hold_reason"] in agent.policy.pausing_reasons
    if pauses != (sla["stage"] == "paused"):
        agent.call("itsm_pause_sla" if pauses else "itsm_resume_sla", sla_id=sla["id"])


def alert_if_due(agent: Agent, incident: Row) -> None:
    """Send the alert for an incident that has just been logged or raised, if its priority calls for one."""
    if incident["priority"] not in at_least(PRIORITIES, agent.policy.alert_priority):
        return
    if agent.policy.alert_contact == "on_call":
        contact = agent.call("itsm_get_on_call", group_id=incident["group_id"])["user_id"]
    elif agent.policy.alert_contact == "group_manager":
        contact = agent.call("itsm_get_group", group_id=incident["group_id"])["manager_id"]
    else:
        contact = agent.call("itsm_get_service", service_id=incident["service_id"])["owner_id"]
    notify(agent, contact, incident["id"], f"{incident['id']} is now of {incident['priority']} priority.")


def urgency_for(agent: Agent, caller: Row, urgency: str) -> str:
    """The least urgency that the handbook allows for this caller."""
    return max(urgency, agent.policy.vip_urgency, key=LEVELS.index) if caller["vip"] else urgency


def ask_approvals(agent: Agent, ticket_id: str, due: list[str], interested: str) -> None:
    """Ask each person who is due to approve, or whoever stands in for them."""
    for approver in approvers(agent, due, interested):
        agent.call("itsm_request_approval", ticket_id=ticket_id, approver_id=approver)


def see_change_through(agent: Agent, change: Row) -> None:
    """Do what raising a change calls for: list what it affects, then ask for its approvals or schedule it."""
    for dependant in agent.all("itsm_get_ci_impact", ci_id=change["ci_id"]):
        if dependant["steps"] == 1 and dependant["status"] in LIVE_CI:
            agent.call("itsm_add_change_ci", change_id=change["id"], ci_id=dependant["id"])
    if change["kind"] == "standard":
        agent.call("itsm_schedule_change", change_id=change["id"])
        return
    due = []
    if change["kind"] == "normal":
        due.append(agent.call("itsm_get_service", service_id=change["service_id"])["owner_id"])
    if change["kind"] == "emergency" or change["risk"] in at_least(LEVELS, agent.policy.board_risk):
        due.append(find_group(agent, CHANGE_BOARD)["manager_id"])
    ask_approvals(agent, change["id"], due, agent.me)
