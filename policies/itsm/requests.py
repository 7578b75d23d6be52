"""Rules for catalogue requests, and for approvals of any kind."""

from workfloor.policies.itsm.common import ItsmCase, missing_approvals
from workfloor.policies.itsm.values import ItsmValues
from workfloor.policies.rules import Chapter
from workfloor.shared_state.changes import Change
from workfloor.shared_state.company.tables import departments, groups, users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import ticket
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

chapter = Chapter[ItsmValues](
    "Requests and approvals",
    "What one person needs at one time goes on one request. A request whose total is over {manager_limit} needs the "
    "approval of the line manager of the person it is for. Over {head_limit}, it also needs that of their department's "
    "head. Access to a restricted group also needs the approval of that group's manager, whatever the total.\n\n"
    "For requests and changes alike: nobody is asked twice. Where the approver is the person that the request is for, "
    "or who raised the change, their line manager approves instead. Where the approver has a delegation that covers "
    "today, ask the delegate instead, unless the request is for the delegate or the delegate raised the change. An "
    "approval that was given before a delegation began stands.",
)


def request_approvers(state: State, policy: ItsmValues, request: Row) -> list[str]:
    """Whose approval a request needs, before any stand-in is considered."""
    person = state.get(users, request["requested_for_id"])
    due = []
    if request["total_cents"] > policy.manager_limit_cents:
        due.append(person["manager_id"])
    if request["total_cents"] > policy.head_limit_cents:
        due.append(state.get(departments, person["department_id"])["head_id"])
    for line in state.find(t.request_items, request_id=request["id"]):
        group_id = state.get(t.catalog_items, line["item_id"])["access_group_id"]
        if group_id and line["state"] != "cancelled" and (group := state.get(groups, group_id))["restricted"]:
            due.append(group["manager_id"])
    return [each for each in dict.fromkeys(due) if each]


@chapter.rule(
    t.requests, "An employee orders only for themselves or for a direct report. IT staff may order for anyone."
)
def order_for_your_own_people(case: ItsmCase, change: Change) -> str | None:
    if change.created and case.role == "employee":
        person = case.state.get(users, change.row["requested_for_id"])
        if case.actor not in (person["id"], person["manager_id"]):
            return f"{person['id']} does not report to you."
    return None


@chapter.follow_up(t.request_items, "On making a request or adding to it, ask for each approval that it needs.")
def send_request_for_approval(case: ItsmCase, change: Change) -> str | None:
    # A free item leaves the request's own row as it was, so the duty hangs on the first item added.
    request = case.state.get(t.requests, change.row["request_id"])
    if request["state"] == "open" and case.new(t.request_items, request_id=request["id"])[:1] == [change.row]:
        unasked = _lacking(case, request, "pending", "approved")
        if unasked:
            return f"{', '.join(unasked)} was not asked to approve {request['id']}."
    return None


@chapter.rule(t.approvals, "Nobody approves a request that is for them or a change that they raised.")
def no_self_approval(case: ItsmCase, change: Change) -> str | None:
    if change.became("state", "approved"):
        record = ticket(case.state, change.row["ticket_id"])
        if case.actor == record.get("requested_for_id", record["created_by_id"]):
            return f"{record['id']} is your own."
    return None


@chapter.rule(
    t.request_items, "Nothing on a request is fulfilled until every approval that the request needs has been given."
)
def fulfil_when_approved(case: ItsmCase, change: Change) -> str | None:
    if change.became("state", "fulfilled"):
        request = case.state.get(t.requests, change.row["request_id"])
        if missing := _lacking(case, request, "approved"):
            return f"{request['id']} lacks the approval of {', '.join(missing)}."
    return None


def _lacking(case: ItsmCase, request: Row, *states: str) -> list[str]:
    due = request_approvers(case.state, case.policy, request)
    return missing_approvals(case.state, request, due, request["requested_for_id"], *states)
