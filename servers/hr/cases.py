"""HR cases, from opening to closing."""

from collections.abc import Sequence
from typing import Annotated, Literal

from workfloor.policies.hr.roles import BROWSE, CLOSE_CASES, READ_HR, SELF_SERVICE, WORK_CASES
from workfloor.servers.company.messages import comment_automatically, write_note
from workfloor.servers.company.work import check_assignment, check_edit
from workfloor.servers.hr.base import Case, Reason, open_case, server
from workfloor.servers.hr.consequences import add_reader, wind_up, working_state
from workfloor.servers.records import NEWEST_FIRST, Records, Switch, advance, one_of, require_active
from workfloor.servers.tool import Context
from workfloor.shared_state.company.queries import group_named
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.leave import due_day
from workfloor.shared_state.hr.queries import route, service_of
from workfloor.shared_state.hr.vocabulary import DATED_KINDS, OPEN_CASE, SERVICE_CENTRE, WORKABLE_CASE
from workfloor.shared_state.schema import Row

_LONG = ("description", "resolution", "closed_at", "updated_at", "reopen_count")

_cases = Records(
    server,
    t.cases,
    "case",
    "cases",
    BROWSE,
    filters=(
        *("service_id", "subject_id", "opened_for_id", "state", "group_id", "assignee_id", "restricted", "escalated"),
        *("due_on", "resolved_at", "created_at"),
    ),
    switches={
        "open": one_of("state", OPEN_CASE),
        "unassigned": Switch("t.assignee_id IS NULL", "Whether it has no assignee."),
    },
    brief=tuple(name for name in t.cases.names if name not in _LONG),
    order=NEWEST_FIRST,
)
_cases.offer_list("Find the cases that you can see, newest first. Descriptions and resolutions are not included.")
_cases.offer_get("Its notes, tasks and approvals have list tools of their own.")
Records(server, t.cases, "case", "cases", READ_HR, _cases.filters, _cases.switches).offer_count(
    "state", "service_id", "group_id", "assignee_id"
)


@server.adds(SELF_SERVICE)
def create_case(
    context: Context,
    service_id: Annotated[str, t.cases["service_id"]],
    subject_id: Annotated[str, t.cases["subject_id"]],
    summary: Annotated[str, t.cases["summary"]],
    description: Annotated[str, t.cases["description"]],
    opened_for_id: Annotated[str | None, t.cases["opened_for_id"], "Who asked for it. You, if left out."] = None,
    group_id: Annotated[str | None, t.cases["group_id"]] = None,
    assignee_id: Annotated[str | None, t.cases["assignee_id"]] = None,
    priority: Annotated[str | None, t.cases["priority"]] = None,
    effective_on: Annotated[str | None, t.cases["effective_on"]] = None,
    claimed_cents: Annotated[int, t.cases["claimed_cents"]] = 0,
) -> Row:
    """Open a case. For someone outside HR, the system routes it and sets its priority. For HR staff it does neither:
    unless they say otherwise, the case goes to the HR Service Centre at normal priority. Services of the kinds
    onboarding, transfer, offboarding, pay and benefits need effective_on, and a claim needs claimed_cents. The due day
    is derived. A concern is restricted, and staff who open one for someone else become its reader. No approval is
    asked for, and no task is made."""
    state, opened_for_id = context.state, opened_for_id or context.actor
    service, subject = state.get(t.services, service_id), state.get(users, subject_id)
    require_active(context, t.services, service_id)
    require_active(context, users, subject_id)
    require_active(context, users, opened_for_id)
    check_assignment(context, group_id, assignee_id)
    _check_details(service, effective_on, claimed_cents)
    is_handled_concern = service["kind"] == "concern" and opened_for_id != context.actor
    if is_handled_concern and subject_id == context.actor:
        raise Invalid("You cannot open a concern about yourself for someone else. They or a colleague must open it.")
    if WORK_CASES not in context.view.role.permissions:
        group_id, priority = route(state, service, subject_id), "high" if subject["vip"] else "normal"
    case = state.insert(
        t.cases,
        summary=summary,
        description=description,
        service_id=service_id,
        subject_id=subject_id,
        opened_for_id=opened_for_id,
        priority=priority or "normal",
        group_id=group_id or group_named(state, SERVICE_CENTRE)["id"],
        assignee_id=assignee_id,
        effective_on=effective_on,
        claimed_cents=claimed_cents,
        due_on=due_day(state, service, subject_id, state.today, effective_on),
        created_by_id=context.actor,
    )
    with state.automatically():
        state.update(t.cases, case["id"], state=working_state(case), restricted=service["kind"] == "concern")
    if is_handled_concern:
        add_reader(context, case["id"])
    return context.view.get(t.cases, case["id"])


@server.changes(WORK_CASES)
def update_case(
    context: Context,
    case_id: Case,
    summary: Annotated[str | None, t.cases["summary"]] = None,
    description: Annotated[str | None, t.cases["description"]] = None,
    service_id: Annotated[str | None, t.cases["service_id"], "Only from one question service to another."] = None,
    group_id: Annotated[str | None, t.cases["group_id"]] = None,
    assignee_id: Annotated[str | None, t.cases["assignee_id"]] = None,
    priority: Annotated[str | None, t.cases["priority"]] = None,
    effective_on: Annotated[str | None, t.cases["effective_on"]] = None,
    clear: Annotated[Sequence[Literal["assignee_id"]], "Fields to empty."] = (),
) -> Row:
    """Edit, move or assign an open case. Fields that are left out keep their values. A new service or effective day
    moves the due day; it does not route the case or move its tasks' days. A new group drops the assignee, unless you
    give one. A ready case that gets an assignee is in progress, and is ready again if it loses them. If you move a
    restricted case out of your own sight, you become its reader."""
    state = context.state
    texts = {"summary": summary, "description": description, "effective_on": effective_on}
    given = {**texts, "service_id": service_id, "group_id": group_id, "assignee_id": assignee_id, "priority": priority}
    values = {name: value for name, value in given.items() if value is not None or name in clear}
    if clear and assignee_id:
        raise Invalid("assignee_id is both set and cleared. Do one or the other.")
    if not values:
        raise Invalid("Give at least one field to change.")
    before = state.get(t.cases, case_id)
    after = before | values
    check_edit(context, before, after, OPEN_CASE)
    service = service_of(state, after)
    if after["service_id"] != before["service_id"]:
        if not service["kind"] == service_of(state, before)["kind"] == "question":
            raise Invalid(
                "The service can change only from one question to another. A concern that was filed as a question "
                "keeps its service and is restricted. For any other, cancel the case and open another."
            )
        require_active(context, t.services, service_id)
    if effective_on:
        _check_details(service, effective_on, before["claimed_cents"])
    state.update(t.cases, case_id, **values)
    with state.automatically():
        if (after["service_id"], after["effective_on"]) != (before["service_id"], before["effective_on"]):
            _redate(context, after, service)
        if after["group_id"] != before["group_id"] and not assignee_id:
            state.update(t.cases, case_id, assignee_id=None)
    return _handed_over(context, before)


@server.changes(WORK_CASES)
def suspend_case(
    context: Context,
    case_id: Case,
    reason: Annotated[str, t.cases["suspend_reason"]],
    comment: Annotated[str, t.notes["text"], "What is awaited. It is added as a comment."],
) -> Row:
    """Suspend a case that is ready or in progress. Its due day does not move, and a reply does not resume it."""
    suspended = {"state": "suspended", "suspend_reason": reason, "suspended_at": context.state.now}
    case = advance(context, t.cases, case_id, "be suspended", WORKABLE_CASE, **suspended)
    comment_automatically(context, t.notes, case_id, comment)
    return case


@server.changes(WORK_CASES)
def resume_case(context: Context, case_id: Case) -> Row:
    """Resume a suspended case. It is then in progress, or ready if it has no assignee."""
    resumed = {
        "state": working_state(context.state.get(t.cases, case_id)),
        "suspend_reason": None,
        "suspended_at": None,
    }
    return advance(context, t.cases, case_id, "be resumed", ("suspended",), **resumed)


@server.changes(WORK_CASES)
def escalate_case(
    context: Context, case_id: Case, reason: Annotated[Reason, "Why. It is added as a work note."]
) -> Row:
    """Escalate an open case, once. It moves along its group's escalation path, loses its assignee and becomes high
    priority. Nobody is told. If that takes a restricted case out of your sight, you become its reader."""
    state, case = context.state, open_case(context, case_id, "be escalated")
    if case["escalated"]:
        raise Invalid(f"{case_id} has been escalated already.")
    path = state.first(t.escalation_paths, from_group_id=case["group_id"])
    if path is None:
        raise Invalid(f"{case['group_id']} has no escalation path, so its cases cannot be escalated.")
    state.update(t.cases, case_id, escalated=True)
    with state.automatically():
        write_note(context, t.notes, case_id, "work_note", f"Escalated: {reason}")
        state.update(t.cases, case_id, group_id=path["to_group_id"], assignee_id=None, priority="high")
    return _handed_over(context, case)


@server.changes(WORK_CASES)
def resolve_case(context: Context, case_id: Case, resolution: Annotated[str, t.cases["resolution"]]) -> Row:
    """Resolve a case that is ready or in progress. Its open tasks stay open, and nothing is applied, issued or paid."""
    resolved = {"state": "resolved", "resolution": resolution, "resolved_at": context.state.now}
    return advance(context, t.cases, case_id, "be resolved", WORKABLE_CASE, **resolved)


@server.changes(SELF_SERVICE)
def reopen_case(context: Context, case_id: Case, reason: Reason) -> Row:
    """Reopen a resolved case. It is then in progress, or ready if it has no assignee. Its due day does not move."""
    case = context.state.get(t.cases, case_id)
    cleared = {"resolution": None, "resolved_at": None, "reopen_count": case["reopen_count"] + 1}
    reopened = advance(context, t.cases, case_id, "be reopened", ("resolved",), state=working_state(case), **cleared)
    comment_automatically(context, t.notes, case_id, f"Reopened: {reason}")
    return reopened


@server.changes(CLOSE_CASES)
def close_case(context: Context, case_id: Case) -> Row:
    """Close a resolved case for good. No survey is sent."""
    return advance(context, t.cases, case_id, "be closed", ("resolved",), state="closed", closed_at=context.state.now)


@server.changes(SELF_SERVICE)
def cancel_case(context: Context, case_id: Case, reason: Reason) -> Row:
    """Cancel an open case for good. Its pending approvals are withdrawn, its open tasks are cancelled, and a job
    change, salary or bank account that still waits is dropped. What has been carried out already stays."""
    advance(context, t.cases, case_id, "be cancelled", OPEN_CASE, state="cancelled")
    wind_up(context.state, case_id)
    comment_automatically(context, t.notes, case_id, f"Cancelled: {reason}")
    return context.view.get(t.cases, case_id)


def _check_details(service: Row, effective_on: str | None, claimed_cents: int) -> None:
    kind = service["kind"]
    for name, value, is_needed in (
        ("effective_on", effective_on, kind in DATED_KINDS),
        ("claimed_cents", claimed_cents, kind == "claim"),
    ):
        if is_needed and not value:
            raise Invalid(f"A case for {service['id']}, which is of the kind {kind}, needs {name}.")
        if value and not is_needed:
            raise Invalid(f"A case for {service['id']}, which is of the kind {kind}, has no {name}. Leave it out.")


def _redate(context: Context, case: Row, service: Row) -> None:
    state, effective_on = context.state, case["effective_on"]
    due_on = due_day(state, service, case["subject_id"], case["created_at"][:10], effective_on)
    state.update(t.cases, case["id"], due_on=due_on)
    for salary in state.find(t.salaries, case_id=case["id"]):
        if salary["state"] == "proposed":
            state.update(t.salaries, salary["id"], effective_on=effective_on)


def _handed_over(context: Context, before: Row) -> Row:
    """The case as the agent sees it, once its state and its readers have followed its assignee and its group."""
    state, case = context.state, context.state.get(t.cases, before["id"])
    if case["state"] in WORKABLE_CASE and case["assignee_id"] != before["assignee_id"]:
        with state.automatically():
            state.update(t.cases, case["id"], state=working_state(case))
    if not context.view.among(t.cases, [case["id"]], ("id",)):
        add_reader(context, case["id"])
    return context.view.get(t.cases, case["id"])
