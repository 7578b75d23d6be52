"""Returns of assets to our workshop, and visits by our technicians."""

from typing import Annotated, Literal

from workfloor.policies.csm.roles import BROWSE, WORK_CASES
from workfloor.servers.arguments import Edits
from workfloor.servers.csm.base import Case, open_technical_case, server
from workfloor.servers.records import Records, advance, require_active, require_state
from workfloor.servers.tool import Context
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import OPEN_RETURN
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row

Return = Annotated[str, Edits(t.returns)]


def _after_visit_edit(context: Context, before: Row, after: Row) -> None:
    require_state(before, "be edited", "booked")
    if after["visit_on"] != before["visit_on"]:
        _check_day(context, after["visit_on"])


def _check_day(context: Context, visit_on: str) -> None:
    if visit_on < context.state.today:
        raise Invalid(f"A visit cannot be booked in the past. Today is {context.state.today}.")


Records(server, t.returns, "return", "returns", BROWSE, filters=("case_id", "asset_id", "kind", "state")).offer_list(
    "List the returns of assets to our workshop, for repair or replacement."
)
(
    Records(
        server,
        t.visits,
        "visit",
        "visits",
        BROWSE,
        filters=("case_id", "technician_id", "state", "visit_on"),
        active=("technician_id",),
    )
    .offer_list("List the visits of our technicians to customers.")
    .offer_update(
        WORK_CASES,
        "Move a booked visit, give it to another technician, or change whether it is charged for. Nobody is told.",
        *("technician_id", "visit_on", "chargeable"),
        then=_after_visit_edit,
    )
)


@server.adds(WORK_CASES)
def create_return(
    context: Context,
    case_id: Case,
    kind: Annotated[str, t.returns["kind"]],
    chargeable: Annotated[bool, t.returns["chargeable"]],
) -> Row:
    """Authorise the return of an open technical case's asset. The asset stays in use until it is received. Nobody is
    told."""
    state = context.state
    asset_id = open_technical_case(context, case_id, "get a return")["asset_id"]
    if earlier := state.first(t.returns, asset_id=asset_id, state=OPEN_RETURN):
        raise Invalid(
            f"{asset_id} already has the return {earlier['id']}, which is {earlier['state']}. Finish it first."
        )
    require_state(state.get(t.assets, asset_id), "be returned", "in_use", column="status")
    made = state.insert(
        t.returns, case_id=case_id, asset_id=asset_id, kind=kind, chargeable=chargeable, created_by_id=context.actor
    )
    return context.view.get(t.returns, made["id"])


@server.changes(WORK_CASES)
def receive_return(context: Context, return_id: Return) -> Row:
    """Record that the asset of an authorised return has reached the workshop. The asset is then in repair, and the
    return can no longer be cancelled."""
    state = context.state
    received = advance(context, t.returns, return_id, "be received", ("authorised",), state="received")
    require_state(state.get(t.assets, received["asset_id"]), "be received", "in_use", column="status")
    with state.automatically():
        state.update(t.assets, received["asset_id"], status="in_repair")
    return received


@server.changes(WORK_CASES)
def complete_return(
    context: Context,
    return_id: Return,
    replacement_id: Annotated[
        str | None, t.returns["replacement_id"], "For a replacement: the new asset, already installed at the account."
    ] = None,
) -> Row:
    """Finish a return that has been received. A repair puts the asset back in use. A replacement leaves the old asset
    in repair, and moves no listing on a contract. The case is not touched."""
    state = context.state
    done = {"state": "completed", "replacement_id": replacement_id, "closed_at": state.now}
    completed = advance(context, t.returns, return_id, "be completed", ("received",), **done)
    old = state.get(t.assets, completed["asset_id"])
    if completed["kind"] == "replacement":
        _check_replacement(context, old, replacement_id)
    elif replacement_id:
        raise Invalid(f"{return_id} is a repair, so the customer gets the same asset back. Leave replacement_id out.")
    elif old["status"] == "in_repair":
        with state.automatically():
            state.update(t.assets, old["id"], status="in_use")
    return completed


@server.changes(WORK_CASES)
def cancel_return(context: Context, return_id: Return) -> Row:
    """Cancel, for good, a return whose asset has not been received. Nobody is told."""
    now = context.state.now
    return advance(context, t.returns, return_id, "be cancelled", ("authorised",), state="cancelled", closed_at=now)


@server.adds(WORK_CASES)
def book_visit(
    context: Context,
    case_id: Case,
    technician_id: Annotated[str, t.visits["technician_id"]],
    visit_on: Annotated[str, t.visits["visit_on"]],
    chargeable: Annotated[bool, t.visits["chargeable"]],
) -> Row:
    """Book a technician to visit the customer of an open technical case, today or later. Neither the technician's
    diary nor the site's holidays are checked, and nobody is told."""
    open_technical_case(context, case_id, "get a visit")
    require_active(context, users, technician_id)
    _check_day(context, visit_on)
    booking = {"technician_id": technician_id, "visit_on": visit_on, "chargeable": chargeable}
    visit = context.state.insert(t.visits, case_id=case_id, created_by_id=context.actor, **booking)
    return context.view.get(t.visits, visit["id"])


@server.changes(WORK_CASES)
def close_visit(
    context: Context,
    visit_id: Annotated[str, Edits(t.visits)],
    outcome: Annotated[Literal["done", "cancelled"], "A visit cannot be done before its day."],
    notes: Annotated[str | None, t.visits["close_notes"], "The customer can read this."] = None,
) -> Row:
    """Close a booked visit for good. Its case is not touched, and nobody is told."""
    closed = {"state": outcome, "close_notes": notes, "closed_at": context.state.now}
    visit = advance(context, t.visits, visit_id, "be closed", ("booked",), **closed)
    if outcome == "done" and visit["visit_on"] > context.state.today:
        raise Invalid(f"{visit_id} is booked for {visit['visit_on']}, so it cannot be done yet. It can be cancelled.")
    return visit


def _check_replacement(context: Context, old: Row, replacement_id: str | None) -> None:
    if replacement_id is None or replacement_id == old["id"]:
        raise Invalid(f"A replacement needs replacement_id: another asset, installed in place of {old['id']}.")
    new = context.state.get(t.assets, replacement_id)
    if new["status"] != "in_use" or new["account_id"] != old["account_id"]:
        raise Invalid(f"{replacement_id} is not in use at {old['account_id']}. Install the replacement there first.")
