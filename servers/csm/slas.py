"""SLA definitions, and the response and resolution clocks that run on cases."""

from typing import Annotated

from workfloor.policies.csm.roles import READ_ALL, WORK_CASES
from workfloor.servers.arguments import Edits, reads
from workfloor.servers.csm.base import Case, open_case, server
from workfloor.servers.records import Records, Switch, require_active, require_state
from workfloor.servers.tool import Context
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.slas import definition_for, due_after_pause, live_sla, new_sla
from workfloor.shared_state.csm.vocabulary import LIVE_SLA
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

Sla = Annotated[str, Edits(t.case_slas)]

Records(
    server, t.sla_definitions, "sla_definition", "sla_definitions", READ_ALL, ("kind", "priority", "tier", "active")
).offer_list("List the time that each priority and tier allows, including definitions that are no longer active.")
Records(
    server,
    t.case_slas,
    "sla",
    "slas",
    READ_ALL,
    filters=("case_id", "kind", "stage", "due_at"),
    switches={"overdue": Switch("t.stage = 'running' AND t.due_at < :now", "Whether it is running and past due.")},
).offer_list("List the SLAs of cases. A completed one was late if it stopped after it was due.")


@server.adds(WORK_CASES)
def start_sla(context: Context, case_id: Case, definition_id: Annotated[str, reads(t.sla_definitions)]) -> Row:
    """Start an SLA on an open case that has an entitlement, and no running or paused SLA of that kind. It runs from
    now, in the entitlement's hours. A case that has been responded to takes no response SLA."""
    state = context.state
    case, definition = open_case(context, case_id, "get an SLA"), state.get(t.sla_definitions, definition_id)
    require_active(context, t.sla_definitions, definition_id)
    if case["entitlement_id"] is None:
        raise Invalid(
            f"{case_id} has no entitlement, and an SLA runs in the hours of one. Set it first, if one is due."
        )
    if definition["kind"] == "response" and case["responded_at"]:
        raise Invalid(f"{case_id} was responded to at {case['responded_at']}, so it needs no response SLA.")
    if live := live_sla(state, case_id, definition["kind"]):
        raise Invalid(f"{case_id} already has the {live['kind']} SLA {live['id']}. Cancel it first.")
    sla = state.insert(t.case_slas, **new_sla(state, case, definition, state.now))
    return context.view.get(t.case_slas, sla["id"])


@server.changes(WORK_CASES)
def cancel_sla(context: Context, sla_id: Sla) -> Row:
    """Cancel a running or paused SLA for good. No other starts in its place."""
    require_state(context.state.get(t.case_slas, sla_id), "be cancelled", *LIVE_SLA, column="stage")
    context.state.update(t.case_slas, sla_id, stage="cancelled", paused_at=None, stopped_at=context.state.now)
    return context.view.get(t.case_slas, sla_id)


@server.changes(WORK_CASES)
def pause_sla(context: Context, sla_id: Sla) -> Row:
    """Stop the clock of a running SLA. Its case is not touched."""
    require_state(context.state.get(t.case_slas, sla_id), "be paused", "running", column="stage")
    context.state.update(t.case_slas, sla_id, stage="paused", paused_at=context.state.now)
    return context.view.get(t.case_slas, sla_id)


@server.changes(WORK_CASES)
def resume_sla(context: Context, sla_id: Sla) -> Row:
    """Restart the clock of a paused SLA, with the time that it had left. Its case is not touched."""
    state = context.state
    sla = state.get(t.case_slas, sla_id)
    require_state(sla, "be resumed", "paused", column="stage")
    state.update(t.case_slas, sla_id, stage="running", paused_at=None, due_at=due_after_pause(state, sla, state.now))
    return context.view.get(t.case_slas, sla_id)


def start_automatically(state: State, case: Row, *kinds: str) -> None:
    with state.automatically():
        for kind in kinds:
            if definition := definition_for(state, case, kind):
                state.insert(t.case_slas, **new_sla(state, case, definition, state.now))


def stop_automatically(state: State, case_id: str, stage: str, *kinds: str) -> None:
    with state.automatically():
        for kind in kinds:
            if sla := live_sla(state, case_id, kind):
                # Time spent paused must not make it look late.
                due_at = due_after_pause(state, sla, state.now) if sla["paused_at"] else sla["due_at"]
                state.update(t.case_slas, sla["id"], stage=stage, due_at=due_at, paused_at=None, stopped_at=state.now)
