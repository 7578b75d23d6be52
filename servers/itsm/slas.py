"""SLA definitions, and the clocks that run on incidents."""

from typing import Annotated

from workfloor.policies.itsm.roles import ADMINISTER, READ_IT, WORK_TICKETS
from workfloor.servers.arguments import Edits, reads
from workfloor.servers.itsm.base import server
from workfloor.servers.records import Records, Switch, require_active, require_state
from workfloor.servers.tool import Context
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.slas import definition_for, due_after_pause, due_at, live_slas
from workfloor.shared_state.itsm.vocabulary import LIVE_SLA, OPEN_INCIDENT
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

Sla = Annotated[str, Edits(t.incident_slas)]


def _check_only_active(context: Context, definition: Row) -> None:
    same = context.state.find(t.sla_definitions, priority=definition["priority"], tier=definition["tier"], active=True)
    if len(same) > 1:
        raise Invalid("Another definition is active for that priority and tier. Deactivate it first.")


(
    Records(
        server,
        t.sla_definitions,
        "sla_definition",
        "sla_definitions",
        READ_IT,
        filters=("priority", "tier", "active"),
        key="definition_id",
        validate=_check_only_active,
    )
    .offer_list("List SLA definitions, including those no longer active.")
    .offer_create(ADMINISTER, "Add an SLA definition.", "name", "priority", "tier", "minutes", "hours")
    .offer_update(ADMINISTER, "Rename an SLA definition, or switch it on or off.", "name", "active")
)
Records(
    server,
    t.incident_slas,
    "sla",
    "slas",
    READ_IT,
    filters=("incident_id", "definition_id", "stage", "due_at"),
    switches={"breached": Switch("t.stage = 'running' AND t.due_at < :now", "Whether it is running and overdue.")},
).offer_list("List the SLAs of incidents, with their stages and due times.")


@server.adds(WORK_TICKETS)
def start_sla(
    context: Context,
    incident_id: Annotated[str, Edits(t.incidents)],
    definition_id: Annotated[str, reads(t.sla_definitions)],
) -> Row:
    """Start an SLA, running from now, on an open incident that has no running or paused one."""
    incident = context.state.get(t.incidents, incident_id)
    require_state(incident, "get an SLA", *OPEN_INCIDENT)
    require_active(context, t.sla_definitions, definition_id)
    if live := live_slas(context.state, incident_id):
        raise Invalid(f"{incident_id} already has {live[0]['id']}, which is {live[0]['stage']}. Cancel it first.")
    sla = _start(context.state, incident, context.state.get(t.sla_definitions, definition_id))
    return context.view.get(t.incident_slas, sla["id"])


@server.changes(WORK_TICKETS)
def cancel_sla(context: Context, sla_id: Sla) -> Row:
    """Cancel a running or paused SLA, so that another can take its place."""
    require_state(context.state.get(t.incident_slas, sla_id), "be cancelled", *LIVE_SLA, column="stage")
    context.state.update(t.incident_slas, sla_id, stage="cancelled", paused_at=None, stopped_at=context.state.now)
    return context.view.get(t.incident_slas, sla_id)


@server.changes(WORK_TICKETS)
def pause_sla(context: Context, sla_id: Sla) -> Row:
    """Stop the clock of a running SLA."""
    require_state(context.state.get(t.incident_slas, sla_id), "be paused", "running", column="stage")
    context.state.update(t.incident_slas, sla_id, stage="paused", paused_at=context.state.now)
    return context.view.get(t.incident_slas, sla_id)


@server.changes(WORK_TICKETS)
def resume_sla(context: Context, sla_id: Sla) -> Row:
    """Restart the clock of a paused SLA, with the time that it had left."""
    state = context.state
    sla = state.get(t.incident_slas, sla_id)
    require_state(sla, "be resumed", "paused", column="stage")
    due = due_after_pause(state, sla, state.get(t.incidents, sla["incident_id"])["site_id"], state.now)
    state.update(t.incident_slas, sla_id, stage="running", paused_at=None, due_at=due)
    return context.view.get(t.incident_slas, sla_id)


def start_automatically(state: State, incident: Row) -> None:
    if definition := definition_for(state, incident):
        with state.automatically():
            _start(state, incident, definition)


def stop_automatically(state: State, incident_id: str, stage: str) -> None:
    with state.automatically():
        for sla in live_slas(state, incident_id):
            state.update(t.incident_slas, sla["id"], stage=stage, paused_at=None, stopped_at=state.now)


def _start(state: State, incident: Row, definition: Row) -> Row:
    return state.insert(
        t.incident_slas,
        incident_id=incident["id"],
        definition_id=definition["id"],
        started_at=state.now,
        due_at=due_at(state, definition, incident["site_id"], state.now),
    )
