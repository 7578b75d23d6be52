"""Rules for incidents."""

from workfloor.policies.itsm.common import ItsmCase, commented, notified
from workfloor.policies.itsm.values import ItsmValues
from workfloor.policies.rules import Chapter, ids
from workfloor.shared_state import clock
from workfloor.shared_state.changes import Change
from workfloor.shared_state.company.queries import assigned_role
from workfloor.shared_state.company.tables import groups, users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import on_call, open_incidents, open_tasks
from workfloor.shared_state.itsm.vocabulary import LEVELS, OPEN_INCIDENT, PRIORITIES, at_least
from workfloor.shared_state.schema import Row

chapter = Chapter[ItsmValues](
    "Incidents",
    "An incident is open while it is new, in progress or on hold. Impact is low for one person, medium for several "
    "people or a team, and high for a whole department, a whole site or more. Urgency is low for a nuisance, medium "
    "when work is slowed or there is a workaround, and high when work has stopped. The system derives priority from "
    "the two: critical if both are high, high for high with medium, moderate for two mediums or high with low, low for "
    "medium with low, and planning if both are low. The resolution code is fixed when the cause is gone, workaround "
    "when the fault remains and the caller can work round it, no_fault_found when nothing was wrong, and no_response "
    "when the caller stopped answering.\n\n"
    "Before logging a fault, look at the caller's earlier incidents on that item. If one for the same fault was "
    "resolved in the last {reopen_days} days and is not closed, reopen it instead. Reopening is not logging, and "
    "calls for no notification.",
)


@chapter.rule(
    t.incidents,
    "Do not log an incident for a caller who already has an open one on the same configuration item. Add a comment to "
    "that one instead.",
)
def no_second_incident(case: ItsmCase, change: Change) -> str | None:
    incident = change.row
    if change.created and incident["ci_id"]:
        same = open_incidents(case.state, caller_id=incident["caller_id"], ci_id=incident["ci_id"])
        if len(same) > 1:
            return "The caller already has an open incident on that item."
    return None


@chapter.rule(
    t.incidents, "When IT staff log or rate a VIP's incident, an urgency that would be lower is set to {vip_urgency}."
)
def vip_urgency(case: ItsmCase, change: Change) -> str | None:
    incident = change.row
    if case.role == "employee" or not change.changed("urgency", "impact"):
        return None
    too_low = incident["urgency"] not in at_least(LEVELS, case.policy.vip_urgency)
    if too_low and case.state.get(users, incident["caller_id"])["vip"]:
        return f"The caller is a VIP, and the urgency is {incident['urgency']}."
    return None


@chapter.follow_up(
    t.incidents,
    "When IT staff log an incident, or change its configuration item or service, they assign it to that item's "
    "support group, or to the service's support group if it has no item.",
)
def route_to_support_group(case: ItsmCase, change: Change) -> str | None:
    incident = change.row
    if case.role == "employee" or not change.changed("ci_id", "service_id") or incident["state"] == "cancelled":
        return None
    table, key = (t.cis, incident["ci_id"]) if incident["ci_id"] else (t.services, incident["service_id"])
    due = case.state.get(table, key)["support_group_id"]
    return f"{change.id} belongs with {due}." if incident["group_id"] != due else None


@chapter.follow_up(
    t.incidents,
    "When IT staff log an incident at priority {alert_priority}, or raise one to it, they send a notification about it "
    "to {alert_contact}.",
)
def alert_on_high_priority(case: ItsmCase, change: Change) -> str | None:
    incident, before = change.row, change.was("priority")
    if case.role == "employee" or incident["priority"] not in at_least(PRIORITIES, case.policy.alert_priority):
        return None
    if before and PRIORITIES.index(before) >= PRIORITIES.index(incident["priority"]):
        return None
    contact = _alert_contact(case, incident)
    return (
        f"{contact} was not notified about {change.id}." if contact and not notified(case, contact, change.id) else None
    )


@chapter.rule(
    t.incidents,
    "To mark an incident as a duplicate, make it a child of the original. The parent is open, is on the same service, "
    "and was logged before the child.",
)
def parent_is_the_original(case: ItsmCase, change: Change) -> str | None:
    child = change.row
    if not (change.changed("parent_id") and child["parent_id"]):
        return None
    parent = case.state.get(t.incidents, child["parent_id"])
    if parent["state"] not in OPEN_INCIDENT:
        return f"{parent['id']} is {parent['state']}."
    if parent["service_id"] != child["service_id"]:
        return f"{parent['id']} is on another service."
    return f"{parent['id']} was logged after {change.id}." if parent["created_at"] > child["created_at"] else None


@chapter.rule(t.incidents, "Only an incident of critical priority is declared major.")
def major_is_critical(case: ItsmCase, change: Change) -> str | None:
    if change.became("major", True) and change.row["priority"] != "critical":
        return f"The priority of {change.id} is {change.row['priority']}."
    return None


@chapter.follow_up(
    t.incidents,
    "On declaring a major incident, record an outage of its service unless the service has one that has not ended, "
    "and send a notification about it to the service's owner.",
)
def major_incident_duties(case: ItsmCase, change: Change) -> str | None:
    if not change.became("major", True):
        return None
    service = case.state.get(t.services, change.row["service_id"])
    own = {"incident_id": change.id, "service_id": service["id"]}.items()
    recorded = any(other.table == t.outages.name and own <= other.row.items() for other in case.changes)
    if not recorded and not case.state.find(t.outages, service_id=service["id"], ends_at=None):
        return f"{change.id} has no outage."
    return None if notified(case, service["owner_id"], change.id) else f"{service['owner_id']} was not notified."


@chapter.rule(
    t.incidents,
    "An incident goes on hold awaiting a problem only if it is linked to that problem, awaiting a change only if that "
    "change is recorded as its fix, and awaiting a vendor only if its configuration item has a support contract that "
    "covers today.",
)
def hold_has_grounds(case: ItsmCase, change: Change) -> str | None:
    incident = change.row
    reason = incident["hold_reason"] if change.changed("hold_reason") else None
    if reason == "awaiting_problem" and not incident["problem_id"]:
        return f"{change.id} is linked to no problem."
    if reason == "awaiting_change" and not incident["fix_change_id"]:
        return f"{change.id} has no fix change."
    if reason == "awaiting_vendor" and not _under_contract(case, incident):
        return f"No contract covers the item of {change.id} today."
    return None


@chapter.follow_up(
    t.incidents, "On putting an incident on hold awaiting the caller, tell them in a comment what is needed."
)
def tell_the_caller(case: ItsmCase, change: Change) -> str | None:
    if change.became("hold_reason", "awaiting_caller") and not commented(case, change.id):
        return f"{change.id} got no comment."
    return None


@chapter.rule(t.incidents, "An incident is resolved only after its children have been resolved and its tasks closed.")
def resolve_children_first(case: ItsmCase, change: Change) -> str | None:
    if change.became("state", "resolved"):
        waiting = open_incidents(case.state, parent_id=change.id) + open_tasks(case.state, change.id)
        if waiting:
            return f"{change.id} still has {ids(waiting)} open."
    return None


@chapter.rule(
    t.incidents,
    "The code no_response is used only after IT staff have left {chasers} or more chasers. A chaser is any comment "
    "of theirs since the caller's last comment, a first question included, that was left before today.",
)
def chase_before_giving_up(case: ItsmCase, change: Change) -> str | None:
    if not change.became("resolution_code", "no_response"):
        return None
    comments = case.state.find(t.notes, ticket_id=change.id, kind="comment")
    unanswered = 0
    for comment in sorted(comments, key=lambda each: each["created_at"]):
        if comment["created_by_id"] == change.row["caller_id"]:
            unanswered = 0
        elif comment["created_at"] < case.state.today and assigned_role(case.state, comment["created_by_id"], "itsm"):
            unanswered += 1
    return f"{change.id} has {unanswered} unanswered comments." if unanswered < case.policy.chasers else None


@chapter.follow_up(t.incidents, "On resolving an incident, record the end of each of its outages that has none.")
def end_outages(case: ItsmCase, change: Change) -> str | None:
    if change.changed("resolved_at") and change.row["resolved_at"]:
        lasting = case.state.find(t.outages, incident_id=change.id, ends_at=None)
        if lasting:
            return f"{ids(lasting)} has no end."
    return None


@chapter.rule(t.incidents, "An incident is closed no sooner than {close_after_days} days after it was resolved.")
def wait_before_closing(case: ItsmCase, change: Change) -> str | None:
    if change.became("state", "closed"):
        earliest = clock.shift(change.row["resolved_at"], days=case.policy.close_after_days)
        if case.state.now < earliest:
            return f"{change.id} may be closed from {earliest}."
    return None


@chapter.rule(
    t.incidents,
    "An incident is reopened only within {reopen_days} days of being resolved. If its fault comes back after that, or "
    "once it is closed, log a new incident.",
)
def reopen_in_time(case: ItsmCase, change: Change) -> str | None:
    if change.was("state") == "resolved" and change.row["state"] in OPEN_INCIDENT:
        latest = clock.shift(change.was("resolved_at"), days=case.policy.reopen_days)
        if case.state.now > latest:
            return f"{change.id} could be reopened until {latest}."
    return None


def _alert_contact(case: ItsmCase, incident: Row) -> str | None:
    if case.policy.alert_contact == "service_owner":
        return str(case.state.get(t.services, incident["service_id"])["owner_id"])
    if case.policy.alert_contact == "group_manager":
        return str(case.state.get(groups, incident["group_id"])["manager_id"])
    shift = on_call(case.state, incident["group_id"], case.state.now)
    return shift["user_id"] if shift else None


def _under_contract(case: ItsmCase, incident: Row) -> bool:
    contract_id = incident["ci_id"] and case.state.get(t.cis, incident["ci_id"])["contract_id"]
    if not contract_id:
        return False
    contract = case.state.get(t.contracts, contract_id)
    return bool(contract["starts_on"] <= case.state.today <= contract["ends_on"])
