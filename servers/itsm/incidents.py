"""Incidents, from logging to closing."""

from typing import Annotated

from workfloor.policies.itsm.roles import (
    ADMINISTER,
    BROWSE,
    CLOSE_INCIDENTS,
    DECLARE_MAJOR,
    READ_IT,
    SELF_SERVICE,
    WORK_TICKETS,
)
from workfloor.servers.arguments import Edits
from workfloor.servers.itsm.base import NEWEST_FIRST, check_assignment, server
from workfloor.servers.itsm.slas import start_automatically, stop_automatically
from workfloor.servers.itsm.tickets import Reason, note_automatically
from workfloor.servers.records import Records, Switch, advance, one_of, require_active, require_state
from workfloor.servers.tool import Context
from workfloor.shared_state.company.queries import is_member
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import group_named
from workfloor.shared_state.itsm.vocabulary import OPEN_INCIDENT, SERVICE_DESK, priority_of
from workfloor.shared_state.schema import Row

Incident = Annotated[str, Edits(t.incidents)]

_LINKS = ("problem_id", "fix_change_id", "caused_by_change_id")
_BREACHED = "t.id IN (SELECT incident_id FROM itsm_incident_slas WHERE stage = 'running' AND due_at < :now)"


def _after_edit(context: Context, before: Row, after: Row) -> None:
    state = context.state
    changed = {name: value for name, value in after.items() if value != before[name] and name != "updated_at"}
    if not changed.keys() <= set(_LINKS):
        require_state(before, "have anything but its problem or changes edited", *OPEN_INCIDENT)
    check_assignment(context, changed.get("group_id"), changed.get("assignee_id"))
    require_active(context, users, changed.get("caller_id"))
    require_active(context, t.services, changed.get("service_id"))
    if parent_id := changed.get("parent_id"):
        _check_parent(context, after["id"], parent_id)
    derived: Row = {"priority": priority_of(after["impact"], after["urgency"])}
    if after["ci_id"] and changed.keys() & {"ci_id", "service_id"}:
        derived["service_id"] = _service_of(context, after["ci_id"], changed.get("service_id"))
        require_active(context, t.services, derived["service_id"])
    if "caller_id" in changed:
        derived["site_id"] = state.get(users, after["caller_id"])["site_id"]
    if "group_id" in changed and "assignee_id" not in changed and not _stays(context, after):
        state.update(t.incidents, after["id"], assignee_id=None)
    if changed.get("assignee_id") and after["state"] == "new":
        derived["state"] = "in_progress"
    with state.automatically():
        state.update(t.incidents, after["id"], **derived)


def _stays(context: Context, incident: Row) -> bool:
    return bool(incident["assignee_id"]) and is_member(context.state, incident["assignee_id"], incident["group_id"])


def _check_parent(context: Context, incident_id: str, parent_id: str) -> None:
    if parent_id == incident_id:
        raise Invalid("An incident cannot be its own parent.")
    if grandparent := context.state.get(t.incidents, parent_id)["parent_id"]:
        raise Invalid(f"{parent_id} is itself a child of {grandparent}. A child cannot have children.")
    if context.state.first(t.incidents, parent_id=incident_id):
        raise Invalid(f"{incident_id} has children, so it cannot become one. Move them first.")


def _service_of(context: Context, ci_id: str, claimed: str | None) -> str:
    service_id: str = context.state.get(t.cis, ci_id)["service_id"]
    if claimed and claimed != service_id:
        raise Invalid(f"{ci_id} is a part of {service_id}, not of {claimed}. Leave service_id out.")
    return service_id


def _check_outage(context: Context, outage: Row) -> None:
    if max(outage["starts_at"], outage["ends_at"] or "") > context.state.now:
        raise Invalid(f"An outage cannot start or end in the future. It is now {context.state.now}.")


(
    Records(
        server,
        t.incidents,
        "incident",
        "incidents",
        BROWSE,
        filters=(
            *("state", "priority", "category", "caller_id", "site_id", "service_id", "ci_id", "group_id"),
            *("assignee_id", "parent_id", *_LINKS, "hold_reason", "major", "created_at", "resolved_at"),
        ),
        switches={
            "open": one_of("state", OPEN_INCIDENT),
            "unassigned": Switch("t.assignee_id IS NULL", "Whether it has no assignee."),
            "breached": Switch(_BREACHED, "Whether its SLA is running and overdue."),
        },
        brief=(
            *("id", "summary", "state", "hold_reason", "priority", "caller_id", "service_id", "ci_id", "group_id"),
            *("assignee_id", "parent_id", "problem_id", "created_at", "resolved_at"),
        ),
        order=NEWEST_FIRST,
    )
    .offer_list("Find incidents, newest first. Descriptions and notes are not included.")
    .offer_get("Its notes, tasks, SLAs and outages have list tools of their own.")
    .offer_count("state", "priority", "category", "site_id", "service_id", "ci_id", "group_id", "assignee_id")
    .offer_update(
        WORK_TICKETS,
        "Edit, rate, assign or link an incident. Priority follows impact and urgency, and the service follows the "
        "item; the SLA is not touched. Assigning a new incident to a person puts it in progress. A new group drops an "
        "assignee who is not in it. Once it is no longer open, only its problem and changes can be set.",
        *("summary", "description", "impact", "urgency", "category", "caller_id", "service_id", "ci_id"),
        *("group_id", "assignee_id", "parent_id", *_LINKS),
        then=_after_edit,
    )
)
_TEMPLATE = ("name", "description", "category", "impact", "urgency", "service_id")
(
    Records(
        server,
        t.incident_templates,
        "incident_template",
        "incident_templates",
        READ_IT,
        filters=("service_id", "active"),
        key="template_id",
    )
    .offer_list("Find the usual category, service and rating for common faults.")
    .offer_create(ADMINISTER, "Add an incident template.", *_TEMPLATE)
    .offer_update(ADMINISTER, "Edit an incident template.", *_TEMPLATE, "active")
)
(
    Records(server, t.incident_cis, "incident_ci", "incident_cis", READ_IT, filters=("incident_id", "ci_id"))
    .offer_list("List the items that incidents affect, besides the item at fault.")
    .offer_create(WORK_TICKETS, "List an item as affected by an incident.", "incident_id", "ci_id", verb="add")
    .offer_remove(WORK_TICKETS, "Take an item off an incident's affected items.")
)
(
    Records(
        server,
        t.outages,
        "outage",
        "outages",
        READ_IT,
        filters=("incident_id", "service_id", "starts_at"),
        switches={"ended": Switch("t.ends_at IS NOT NULL", "Whether it has an end.")},
        order=NEWEST_FIRST,
        validate=_check_outage,
    )
    .offer_list("List outages of services, newest first.")
    .offer_create(
        WORK_TICKETS, "Record that a service is or was down.", "incident_id", "service_id", "starts_at", "ends_at"
    )
    .offer_update(WORK_TICKETS, "Record the end of an outage, or correct its times.", "starts_at", "ends_at")
)


@server.adds(SELF_SERVICE)
def create_incident(
    context: Context,
    summary: Annotated[str, t.incidents["summary"]],
    description: Annotated[str, t.incidents["description"]],
    category: Annotated[str, t.incidents["category"]],
    impact: Annotated[str, t.incidents["impact"]],
    urgency: Annotated[str, t.incidents["urgency"]],
    caller_id: Annotated[str, t.incidents["caller_id"]],
    ci_id: Annotated[str | None, t.incidents["ci_id"]] = None,
    service_id: Annotated[str | None, t.incidents["service_id"], "Needed if there is no item."] = None,
    group_id: Annotated[str | None, t.incidents["group_id"], "The Service Desk, if left out."] = None,
    assignee_id: Annotated[str | None, t.incidents["assignee_id"]] = None,
    caused_by_change_id: Annotated[str | None, t.incidents["caused_by_change_id"]] = None,
) -> Row:
    """Log an incident on a configuration item or, failing that, on a service. Its priority is derived and its SLA
    starts by itself."""
    state = context.state
    service_id = _service_of(context, ci_id, service_id) if ci_id else service_id
    if service_id is None:
        raise Invalid("Give ci_id, or service_id if no item is known.")
    require_active(context, t.services, service_id)
    require_active(context, users, caller_id)
    check_assignment(context, group_id, assignee_id)
    incident = state.insert(
        t.incidents,
        summary=summary,
        description=description,
        state="in_progress" if assignee_id else "new",
        priority=priority_of(impact, urgency),
        impact=impact,
        urgency=urgency,
        category=category,
        caller_id=caller_id,
        site_id=state.get(users, caller_id)["site_id"],
        service_id=service_id,
        ci_id=ci_id,
        group_id=group_id or group_named(state, SERVICE_DESK)["id"],
        assignee_id=assignee_id,
        caused_by_change_id=caused_by_change_id,
        created_by_id=context.actor,
    )
    start_automatically(state, incident)
    return context.view.get(t.incidents, incident["id"])


@server.changes(WORK_TICKETS)
def hold_incident(context: Context, incident_id: Incident, reason: Annotated[str, t.incidents["hold_reason"]]) -> Row:
    """Put an open incident on hold, or change the reason for its hold. The SLA is not touched."""
    return advance(
        context, t.incidents, incident_id, "be put on hold", OPEN_INCIDENT, state="on_hold", hold_reason=reason
    )


@server.changes(WORK_TICKETS)
def resume_incident(context: Context, incident_id: Incident) -> Row:
    """Take an incident off hold. It is then in progress, or new if it has no assignee. The SLA is not touched."""
    active = _active_state(context.state.get(t.incidents, incident_id))
    return advance(context, t.incidents, incident_id, "be taken off hold", ("on_hold",), state=active, hold_reason=None)


@server.changes(WORK_TICKETS)
def resolve_incident(
    context: Context,
    incident_id: Incident,
    code: Annotated[str, t.incidents["resolution_code"]],
    notes: Annotated[str, t.incidents["resolution_notes"], "What was done. The caller reads this."],
) -> Row:
    """Resolve an open incident, on hold or not. Its SLA completes by itself. Its children are not touched."""
    stop_automatically(context.state, incident_id, "completed")
    return advance(
        context,
        t.incidents,
        incident_id,
        "be resolved",
        OPEN_INCIDENT,
        state="resolved",
        hold_reason=None,
        resolution_code=code,
        resolution_notes=notes,
        resolved_at=context.state.now,
    )


@server.changes(SELF_SERVICE)
def reopen_incident(context: Context, incident_id: Incident, reason: Reason) -> Row:
    """Reopen a resolved incident whose fault has come back. A new SLA starts by itself."""
    incident = context.state.get(t.incidents, incident_id)
    start_automatically(context.state, incident)
    note_automatically(context, incident_id, f"Reopened: {reason}")
    return advance(
        context,
        t.incidents,
        incident_id,
        "be reopened",
        ("resolved",),
        state=_active_state(incident),
        resolution_code=None,
        resolution_notes=None,
        resolved_at=None,
        reopen_count=incident["reopen_count"] + 1,
    )


@server.changes(CLOSE_INCIDENTS)
def close_incident(context: Context, incident_id: Incident) -> Row:
    """Close a resolved incident for good."""
    return advance(
        context, t.incidents, incident_id, "be closed", ("resolved",), state="closed", closed_at=context.state.now
    )


@server.changes(SELF_SERVICE)
def cancel_incident(context: Context, incident_id: Incident, reason: Reason) -> Row:
    """Cancel, for good, an open incident that was logged by mistake. Its SLA is cancelled by itself."""
    stop_automatically(context.state, incident_id, "cancelled")
    note_automatically(context, incident_id, f"Cancelled: {reason}")
    now = context.state.now
    return advance(
        context,
        t.incidents,
        incident_id,
        "be cancelled",
        OPEN_INCIDENT,
        state="cancelled",
        hold_reason=None,
        closed_at=now,
    )


@server.changes(DECLARE_MAJOR)
def declare_major_incident(context: Context, incident_id: Incident) -> Row:
    """Mark an open incident as major. Nobody is told, and no outage is recorded."""
    return advance(context, t.incidents, incident_id, "be declared major", OPEN_INCIDENT, major=True)


def _active_state(incident: Row) -> str:
    return "in_progress" if incident["assignee_id"] else "new"
