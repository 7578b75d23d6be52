"""The tasks of a case, the activity sets that make them, and the job change of a transfer."""

from typing import Annotated, Literal

from pydantic_core import to_json

from workfloor.policies.hr.roles import BROWSE, LEAD, MANAGE_PEOPLE, SELF_SERVICE, WORK_CASES
from workfloor.servers.arguments import Edits
from workfloor.servers.company.directory import check_manager
from workfloor.servers.company.work import check_assignment, check_edit
from workfloor.servers.hr.base import Case, open_case, server
from workfloor.servers.paging import RESULT_BYTES
from workfloor.servers.records import NEWEST_FIRST, Records, advance, require_active
from workfloor.servers.tool import Context
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import tasks_of_set
from workfloor.shared_state.hr.vocabulary import LIFECYCLE
from workfloor.shared_state.schema import Row

_NO_OWNER = "A task needs a group or an assignee. Give group_id, assignee_id or both."
_LAUNCHED = ("id", "summary", "required", "group_id", "assignee_id", "document_type_id")


def _check_task_edit(context: Context, before: Row, after: Row) -> None:
    check_edit(context, before, after, ("open",))
    if not (after["group_id"] or after["assignee_id"]):
        raise Invalid(_NO_OWNER)


(
    Records(
        server,
        t.tasks,
        "task",
        "tasks",
        BROWSE,
        filters=("case_id", "state", "group_id", "assignee_id", "set_id", "required", "due_on"),
    )
    .offer_list("List the tasks of cases, oldest first.")
    .offer_update(
        WORK_CASES,
        "Edit or assign an open task. A new group does not drop its assignee.",
        *("summary", "group_id", "assignee_id", "due_on"),
        then=_check_task_edit,
    )
)
Records(server, t.launches, "launch", "launches", BROWSE, ("case_id",), order=NEWEST_FIRST).offer_list(
    "List the activity sets that have been launched on cases, newest first."
)
Records(
    server, t.job_changes, "job_change", "job_changes", BROWSE, ("case_id", "state"), order=NEWEST_FIRST
).offer_list("List the job changes of transfer cases, newest first.")


@server.adds(WORK_CASES)
def create_task(
    context: Context,
    case_id: Case,
    summary: Annotated[str, t.tasks["summary"]],
    group_id: Annotated[str | None, t.tasks["group_id"]] = None,
    assignee_id: Annotated[str | None, t.tasks["assignee_id"]] = None,
    due_on: Annotated[str | None, t.tasks["due_on"]] = None,
    required: Annotated[bool, t.tasks["required"]] = True,
    document_type_id: Annotated[str | None, t.tasks["document_type_id"]] = None,
) -> Row:
    """Add a task to an open case, for a group, a person or both. Its assignee can then read the case and its comments,
    unless the case is restricted. No document is requested."""
    open_case(context, case_id, "get a task")
    if not (group_id or assignee_id):
        raise Invalid(_NO_OWNER)
    check_assignment(context, group_id, assignee_id)
    task = context.state.insert(
        t.tasks,
        case_id=case_id,
        summary=summary,
        group_id=group_id,
        assignee_id=assignee_id,
        due_on=due_on,
        required=required,
        document_type_id=document_type_id,
        created_by_id=context.actor,
    )
    return context.view.get(t.tasks, task["id"])


@server.changes(SELF_SERVICE)
def close_task(
    context: Context,
    task_id: Annotated[str, Edits(t.tasks)],
    outcome: Annotated[Literal["done", "cancelled"], "Cancelled means that it was not done and is not needed."],
    notes: Annotated[str | None, t.tasks["close_notes"]] = None,
) -> Row:
    """Close an open task for good. Its case is not touched, and no activity set is launched."""
    now = context.state.now
    return advance(context, t.tasks, task_id, "be closed", ("open",), state=outcome, close_notes=notes, closed_at=now)


@server.adds(WORK_CASES)
def launch_activity_set(context: Context, case_id: Case, set_id: Annotated[str, t.launches["set_id"]]) -> Row:
    """Launch one of its service's activity sets on an open case, once and for good. A task is made for each activity
    that fits the subject's country and the work location in their profile. No document is requested."""
    state, case = context.state, open_case(context, case_id, "launch an activity set", *LIFECYCLE)
    if state.get(t.activity_sets, set_id)["service_id"] != case["service_id"]:
        raise Invalid(f"{set_id} is not a set of {case['service_id']}, which is the service of {case_id}.")
    if state.first(t.launches, case_id=case_id, set_id=set_id):
        raise Invalid(f"{set_id} has been launched on {case_id} already.")
    launch = state.insert(t.launches, case_id=case_id, set_id=set_id)
    with state.automatically():
        made = [
            state.insert(t.tasks, **each, created_by_id=context.actor) for each in tasks_of_set(state, case, set_id)
        ]
    tasks = context.view.among(t.tasks, [task["id"] for task in made], _LAUNCHED)
    result = context.view.get(t.launches, launch["id"]) | {"task_count": len(tasks), "tasks": tasks}
    while len(to_json(result)) > RESULT_BYTES:
        tasks.pop()
    return result


@server.adds(LEAD)
def plan_job_change(
    context: Context,
    case_id: Case,
    manager_id: Annotated[str, t.job_changes["manager_id"]],
    title: Annotated[str | None, t.job_changes["title"], "The new job title. The present one, if left out."] = None,
    site_id: Annotated[str | None, t.job_changes["site_id"], "The new site. The present one, if left out."] = None,
) -> Row:
    """Say what job the subject of an open transfer case moves to. The new department is the new manager's. A case has
    one job change, which cannot be edited. Nothing changes until it is applied, and no approval is asked for."""
    state = context.state
    subject = state.get(users, open_case(context, case_id, "get a job change", "transfer")["subject_id"])
    if planned := state.first(t.job_changes, case_id=case_id):
        raise Invalid(f"{case_id} has {planned['id']} already. For a different move, cancel the case and open another.")
    if not subject["manager_id"]:
        raise Invalid(f"{subject['id']} has no line manager, so they cannot be transferred.")
    _check_move(context, subject["id"], manager_id)
    change = state.insert(
        t.job_changes,
        case_id=case_id,
        title=title or subject["title"],
        manager_id=manager_id,
        department_id=state.get(users, manager_id)["department_id"],
        site_id=site_id or subject["site_id"],
        from_manager_id=subject["manager_id"],
    )
    return context.view.get(t.job_changes, change["id"])


@server.changes(MANAGE_PEOPLE)
def apply_job_change(context: Context, job_change_id: Annotated[str, Edits(t.job_changes)]) -> Row:
    """Apply the planned job change of an open case. The person's title, manager, department and site change at once.
    Their groups, pending approvals and benefits are not moved, and the case is not resolved."""
    state = context.state
    change = advance(context, t.job_changes, job_change_id, "be applied", ("planned",), state="applied")
    subject_id = open_case(context, change["case_id"], "have its job change applied")["subject_id"]
    _check_move(context, subject_id, change["manager_id"])
    job = {name: change[name] for name in ("title", "manager_id", "department_id", "site_id")}
    with state.automatically():
        state.update(users, subject_id, **job)
    return change


def _check_move(context: Context, user_id: str, manager_id: str) -> None:
    require_active(context, users, user_id)
    require_active(context, users, manager_id)
    check_manager(context, {"id": user_id, "manager_id": manager_id})
