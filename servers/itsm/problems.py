"""Problems: the causes behind repeated incidents."""

from typing import Annotated

from workfloor.policies.itsm.roles import READ_IT, WORK_TICKETS
from workfloor.servers.arguments import Edits
from workfloor.servers.itsm.base import NEWEST_FIRST, check_assignment, server
from workfloor.servers.itsm.tickets import Reason, after_reassignment, note_automatically
from workfloor.servers.records import Records, advance, one_of
from workfloor.servers.tool import Context
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.vocabulary import OPEN_PROBLEM
from workfloor.shared_state.schema import Row

Problem = Annotated[str, Edits(t.problems)]


def _after_edit(context: Context, before: Row, after: Row) -> None:
    after_reassignment(context, before, after)
    if (before["root_cause"], before["workaround"]) != (after["root_cause"], after["workaround"]):
        known = after["root_cause"] and after["workaround"]
        with context.state.automatically():
            context.state.update(t.problems, after["id"], state="known_error" if known else "investigating")


(
    Records(
        server,
        t.problems,
        "problem",
        "problems",
        READ_IT,
        filters=("state", "ci_id", "service_id", "group_id", "assignee_id", "fix_change_id", "created_at"),
        switches={"open": one_of("state", OPEN_PROBLEM)},
        brief=("id", "summary", "state", "ci_id", "group_id", "assignee_id", "fix_change_id", "created_at"),
        order=NEWEST_FIRST,
    )
    .offer_list("Find problems, newest first.")
    .offer_get("Its incidents are found with itsm_list_incidents, and linked with itsm_update_incident.")
    .offer_update(
        WORK_TICKETS,
        "Edit or assign an open problem. With a root cause and a workaround it becomes a known error by itself.",
        *("summary", "description", "group_id", "assignee_id", "root_cause", "workaround", "fix_change_id"),
        then=_after_edit,
    )
)


@server.adds(WORK_TICKETS)
def create_problem(
    context: Context,
    summary: Annotated[str, t.problems["summary"]],
    description: Annotated[str, t.problems["description"]],
    ci_id: Annotated[str, t.problems["ci_id"]],
    group_id: Annotated[str, t.problems["group_id"]],
    assignee_id: Annotated[str | None, t.problems["assignee_id"]] = None,
) -> Row:
    """Raise a problem. Link each of its incidents to it with itsm_update_incident."""
    check_assignment(context, group_id, assignee_id)
    problem = context.state.insert(
        t.problems,
        summary=summary,
        description=description,
        ci_id=ci_id,
        service_id=context.state.get(t.cis, ci_id)["service_id"],
        group_id=group_id,
        assignee_id=assignee_id,
        created_by_id=context.actor,
    )
    return context.view.get(t.problems, problem["id"])


@server.changes(WORK_TICKETS)
def resolve_problem(context: Context, problem_id: Problem) -> Row:
    """Resolve an open problem for good. Its incidents are not touched."""
    now = context.state.now
    return advance(context, t.problems, problem_id, "be resolved", OPEN_PROBLEM, state="resolved", resolved_at=now)


@server.changes(WORK_TICKETS)
def cancel_problem(context: Context, problem_id: Problem, reason: Reason) -> Row:
    """Cancel, for good, a problem that was raised by mistake. Its incidents are not touched."""
    note_automatically(context, problem_id, f"Cancelled: {reason}")
    return advance(context, t.problems, problem_id, "be cancelled", OPEN_PROBLEM, state="cancelled")
