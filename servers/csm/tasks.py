"""The tasks of cases."""

from typing import Annotated, Literal

from workfloor.policies.csm.roles import READ_ALL, WORK_CASES
from workfloor.servers.arguments import Edits
from workfloor.servers.company.work import check_assignment, check_edit
from workfloor.servers.csm.base import Case, open_case, server
from workfloor.servers.records import Records, advance
from workfloor.servers.tool import Context
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.schema import Row

(
    Records(server, t.tasks, "task", "tasks", READ_ALL, filters=("case_id", "state", "group_id", "assignee_id"))
    .offer_list("List the tasks of cases.")
    .offer_update(
        WORK_CASES,
        "Edit or assign an open task. A new group keeps the assignee.",
        *("summary", "group_id", "assignee_id"),
        then=lambda context, before, after: check_edit(context, before, after, ("open",)),
    )
)


@server.adds(WORK_CASES)
def create_task(
    context: Context,
    case_id: Case,
    summary: Annotated[str, t.tasks["summary"]],
    group_id: Annotated[str, t.tasks["group_id"]],
    assignee_id: Annotated[str | None, t.tasks["assignee_id"]] = None,
) -> Row:
    """Add a task to an open case, for any group. Nobody is told."""
    open_case(context, case_id, "get a task")
    check_assignment(context, group_id, assignee_id)
    work = {"summary": summary, "group_id": group_id, "assignee_id": assignee_id}
    task = context.state.insert(t.tasks, case_id=case_id, created_by_id=context.actor, **work)
    return context.view.get(t.tasks, task["id"])


@server.changes(WORK_CASES)
def close_task(
    context: Context,
    task_id: Annotated[str, Edits(t.tasks)],
    outcome: Annotated[Literal["done", "cancelled"], "Cancelled means that it was not done and is not needed."],
    notes: Annotated[str | None, t.tasks["close_notes"]] = None,
) -> Row:
    """Close an open task for good. Its case is not touched."""
    now = context.state.now
    return advance(context, t.tasks, task_id, "be closed", ("open",), state=outcome, close_notes=notes, closed_at=now)
