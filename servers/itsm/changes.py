"""Changes, and the calendar that they must fit."""

from typing import Annotated

from workfloor.policies.itsm.roles import ADMINISTER, BROWSE, PLAN, READ_IT, WORK_TICKETS
from workfloor.servers.arguments import Edits, reads
from workfloor.servers.itsm.approvals import wind_up
from workfloor.servers.itsm.base import NEWEST_FIRST, check_assignment, server
from workfloor.servers.itsm.tickets import Reason, after_reassignment, note_automatically
from workfloor.servers.records import Records, Switch, advance, check_period, one_of, require_state
from workfloor.servers.tool import Context
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import blackouts_during, booked_during
from workfloor.shared_state.itsm.vocabulary import OPEN_CHANGE
from workfloor.shared_state.schema import Row

Change = Annotated[str, Edits(t.changes)]
Start = Annotated[str, t.changes["starts_at"]]
End = Annotated[str, t.changes["ends_at"]]

_UNSCHEDULED = ("draft", "awaiting_approval")
_ENDED = {"ended": Switch("t.ends_at <= :now", "Whether it is over.")}
_BRIEF = ("id", "summary", "kind", "risk", "state", "ci_id", "group_id", "assignee_id", "starts_at", "ends_at")


def _after_edit(context: Context, before: Row, after: Row) -> None:
    after_reassignment(context, before, after)
    if before["risk"] != after["risk"]:
        require_state(before, "have its risk changed", *_UNSCHEDULED)
        if after["kind"] == "standard":
            raise Invalid("The risk of a standard change is low. If this one's is not, raise a normal change instead.")
    if (before["starts_at"], before["ends_at"]) != (after["starts_at"], after["ends_at"]):
        require_state(before, "be moved", *_UNSCHEDULED, "scheduled")
        _check_future(context, after)


def _check_future(context: Context, change: Row) -> None:
    check_period(change)
    if change["ends_at"] <= context.state.now:
        raise Invalid(f"A change cannot be planned for a time that is over. It is now {context.state.now}.")


(
    Records(
        server,
        t.changes,
        "change",
        "changes",
        BROWSE,
        filters=(
            "kind",
            "risk",
            "state",
            "ci_id",
            "service_id",
            "group_id",
            "assignee_id",
            "created_by_id",
            "starts_at",
        ),
        switches={"open": one_of("state", OPEN_CHANGE)},
        brief=(*_BRIEF, "close_code"),
        order=NEWEST_FIRST,
    )
    .offer_list("Find changes, most recently raised first.")
    .offer_get("Its approvals, tasks and affected items have list tools of their own.")
    .offer_count("kind", "risk", "state", "close_code", "service_id", "group_id")
    .offer_update(
        WORK_TICKETS,
        "Edit or assign a change that has not ended, or move one that has not started. A scheduled change stays "
        "scheduled, and its risk cannot be edited.",
        *("summary", "description", "risk", "group_id", "assignee_id", "starts_at", "ends_at", "backout_plan"),
        then=_after_edit,
    )
)
(
    Records(server, t.change_cis, "change_ci", "change_cis", READ_IT, filters=("change_id", "ci_id"))
    .offer_list("List the items that changes affect, besides the item being changed.")
    .offer_create(WORK_TICKETS, "List an item as affected by a change.", "change_id", "ci_id", verb="add")
    .offer_remove(WORK_TICKETS, "Take an item off a change's affected items.")
)
_TEMPLATE = ("name", "description", "backout_plan", "ci_kind")
(
    Records(
        server,
        t.change_templates,
        "change_template",
        "change_templates",
        READ_IT,
        filters=("ci_kind", "active"),
        key="template_id",
    )
    .offer_list("Find the templates of standard changes.")
    .offer_create(ADMINISTER, "Add a standard change template.", *_TEMPLATE)
    .offer_update(ADMINISTER, "Edit a standard change template.", *_TEMPLATE, "active")
)
(
    Records(server, t.blackouts, "blackout", "blackouts", READ_IT, switches=_ENDED, order="t.starts_at, t.id")
    .offer_list("List blackout windows, earliest first. One with no service covers every service.")
    .offer_create(
        PLAN,
        "Add a blackout window. Changes that are already planned in it are not moved.",
        *("name", "service_id", "starts_at", "ends_at"),
    )
    .offer_update(PLAN, "Rename or move a blackout window.", "name", "starts_at", "ends_at")
    .offer_delete(PLAN, "Remove a blackout window.")
)
(
    Records(
        server,
        t.maintenance_windows,
        "maintenance_window",
        "maintenance_windows",
        READ_IT,
        filters=("service_id", "starts_at"),
        switches=_ENDED,
        order="t.starts_at, t.id",
        key="window_id",
    )
    .offer_list("List the times set aside for work on services, earliest first. A blackout may overlap one.")
    .offer_create(PLAN, "Set a time aside for work on a service.", "service_id", "starts_at", "ends_at")
    .offer_delete(PLAN, "Remove a maintenance window.")
)


@server.reads(READ_IT)
def find_change_conflicts(context: Context, ci_id: Annotated[str, reads(t.cis)], starts_at: Start, ends_at: End) -> Row:
    """Get the first ten blackout windows, and scheduled or running changes to this item, that overlap a period."""
    state = context.state
    check_period({"starts_at": starts_at, "ends_at": ends_at})
    blackouts = blackouts_during(state, state.get(t.cis, ci_id)["service_id"], starts_at, ends_at)
    booked = booked_during(state, ci_id, starts_at, ends_at)
    return {
        "blackouts": context.view.among(t.blackouts, [each["id"] for each in blackouts[:10]]),
        "changes": context.view.among(t.changes, [each["id"] for each in booked[:10]], _BRIEF),
    }


@server.adds(WORK_TICKETS)
def create_change(
    context: Context,
    summary: Annotated[str, t.changes["summary"]],
    description: Annotated[str, t.changes["description"]],
    kind: Annotated[str, t.changes["kind"]],
    ci_id: Annotated[str, t.changes["ci_id"]],
    group_id: Annotated[str, t.changes["group_id"]],
    starts_at: Start,
    ends_at: End,
    risk: Annotated[str | None, t.changes["risk"], "Needed unless it is a standard change, whose risk is low."] = None,
    template_id: Annotated[str | None, t.changes["template_id"]] = None,
    assignee_id: Annotated[str | None, t.changes["assignee_id"]] = None,
    backout_plan: Annotated[str | None, t.changes["backout_plan"], "Left out, its template's, if any."] = None,
) -> Row:
    """Raise a change as a draft. Its item and kind cannot be edited afterwards. Nobody is asked to approve it yet."""
    state = context.state
    if (kind == "standard") != (template_id is not None):
        raise Invalid("A standard change needs template_id, and no other kind takes one.")
    if template_id:
        if risk not in (None, "low"):
            raise Invalid("The risk of a standard change is low. Leave risk out, or raise a normal change.")
        risk, backout_plan = "low", backout_plan or state.get(t.change_templates, template_id)["backout_plan"]
    if risk is None:
        raise Invalid("A normal or an emergency change needs a risk.")
    check_assignment(context, group_id, assignee_id)
    change = state.insert(
        t.changes,
        summary=summary,
        description=description,
        kind=kind,
        risk=risk,
        ci_id=ci_id,
        service_id=state.get(t.cis, ci_id)["service_id"],
        template_id=template_id,
        group_id=group_id,
        assignee_id=assignee_id,
        starts_at=starts_at,
        ends_at=ends_at,
        backout_plan=backout_plan,
        created_by_id=context.actor,
    )
    _check_future(context, change)
    return context.view.get(t.changes, change["id"])


@server.changes(WORK_TICKETS)
def schedule_change(context: Context, change_id: Change) -> Row:
    """Book a change for its planned time."""
    return advance(context, t.changes, change_id, "be scheduled", _UNSCHEDULED, state="scheduled")


@server.changes(WORK_TICKETS)
def start_change(context: Context, change_id: Change) -> Row:
    """Record that work on a scheduled change has begun."""
    return advance(context, t.changes, change_id, "be started", ("scheduled",), state="implementing")


@server.changes(WORK_TICKETS)
def close_change(
    context: Context,
    change_id: Change,
    code: Annotated[str, t.changes["close_code"], "Failed covers a change that was backed out."],
    notes: Annotated[str, t.changes["close_notes"]],
) -> Row:
    """Close, for good, a change that is being implemented. Its incidents and problems are not touched."""
    outcome = {"close_code": code, "close_notes": notes, "closed_at": context.state.now}
    return advance(context, t.changes, change_id, "be closed", ("implementing",), state="closed", **outcome)


@server.changes(WORK_TICKETS)
def cancel_change(context: Context, change_id: Change, reason: Reason) -> Row:
    """Cancel, for good, a change that has not started. Its pending approvals and open tasks go with it."""
    wind_up(context.state, change_id)
    note_automatically(context, change_id, f"Cancelled: {reason}")
    waiting, now = (*_UNSCHEDULED, "scheduled"), context.state.now
    return advance(context, t.changes, change_id, "be cancelled", waiting, state="cancelled", closed_at=now)
