"""How reference solvers find things, and the handbook's routines that many of them follow. All of it is tool calls."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

from workfloor.policies.hr.values import HrValues
from workfloor.scenarios import solver
from workfloor.scenarios.company.lookups import approvers, find_group, is_at_work
from workfloor.shared_state import clock
from workfloor.shared_state.hr.vocabulary import EMPLOYEE_RELATIONS, STAFF_ROLES
from workfloor.shared_state.schema import Row

Agent = solver.Agent[HrValues]

_READ: WeakKeyDictionary[Agent, dict[tuple[Any, ...], list[Row]]] = WeakKeyDictionary()


def recall(agent: Agent, tool: str, /, **filters: Any) -> list[Row]:
    """A list that the work does not change, read once. Nobody would look the sites up again for each person."""
    read, key = _READ.setdefault(agent, {}), (tool, *sorted(filters.items()))
    if key not in read:
        read[key] = agent.all(tool, **filters)
    return read[key]


def recall_one(agent: Agent, tool: str, /, **equal: Any) -> Row:
    """The row of such a list that has these values."""
    (row,) = [each for each in recall(agent, tool) if all(each[name] == value for name, value in equal.items())]
    return row


def service_named(agent: Agent, name: str) -> Row:
    return recall_one(agent, "hr_list_services", name=name)


def service_of(agent: Agent, case: Row) -> Row:
    return recall_one(agent, "hr_list_services", id=case["service_id"])


def team_of(agent: Agent, department: str) -> Row:
    return agent.one("hr_list_groups", lambda group: group["name"] == f"{department} Team", query=department)


def get_user(agent: Agent, user_id: str) -> Row:
    return agent.call("hr_get_user", user_id=user_id)


def country_of(agent: Agent, person: Row) -> str:
    return str(recall_one(agent, "hr_list_sites", id=person["site_id"])["country"])


def head_of(agent: Agent, person: Row) -> str:
    return str(recall_one(agent, "hr_list_departments", id=person["department_id"])["head_id"])


def profile_of(agent: Agent, user_id: str) -> Row:
    return agent.one("hr_list_profiles", user_id=user_id)


def balance_of(agent: Agent, user_id: str, year: int, kind: str = "annual") -> Row | None:
    type_id = recall_one(agent, "hr_list_leave_types", kind=kind)["id"]
    return next(iter(agent.all("hr_list_leave_balances", user_id=user_id, type_id=type_id, year=year)), None)


def have_passed(agent: Agent, days: int, since: str) -> bool:
    """Whether today is at least so many days after a day, or after the day of a moment."""
    return clock.shift_day(since[:10], days) <= agent.today


def is_eligible(agent: Agent, person: Row, offer: Row) -> bool:
    """For a service or a type of leave."""
    if offer["employees_only"] and person["employment"] != "employee":
        return False
    if not offer["min_service_days"]:
        return True
    started_on = person.get("started_on") or get_user(agent, person["id"])["started_on"]
    return have_passed(agent, offer["min_service_days"], started_on)


def route(agent: Agent, service: Row, subject: Row) -> str:
    """For staff: the id of the group that a case belongs to."""
    if service["kind"] == "concern":
        return str(find_group(agent, EMPLOYEE_RELATIONS)["id"])
    country = country_of(agent, subject)
    fitting = [
        rule
        for rule in recall(agent, "hr_list_routing_rules", active=True)
        if rule["centre_id"] == service["centre_id"]
        and rule["service_id"] in (None, service["id"])
        and rule["country"] in (None, country)
    ]
    return str(min(fitting, key=lambda rule: rule["rank"])["group_id"])


def open_case(agent: Agent, service: Row, subject: Row, summary: str, **values: Any) -> Row:
    """Open a case for the requester. Staff route it; for anyone else the system does."""
    if agent.role in STAFF_ROLES:
        routed = {"opened_for_id": agent.requester, "group_id": route(agent, service, subject)}
        values = routed | {"priority": "high" if subject["vip"] else None} | values
    about = {"service_id": service["id"], "subject_id": subject["id"]}
    return agent.call("hr_create_case", **about, summary=summary, **{"description": f"{summary}."} | values)


def fit_assignees(agent: Agent, case: Row, service: Row, group_id: str) -> list[Row]:
    """The members of a group to whom the handbook lets a case go."""
    barred = {case["subject_id"], case["opened_for_id"]}
    if case["restricted"]:
        barred |= {party["user_id"] for party in agent.all("hr_list_case_parties", case_id=case["id"])}
    members = recall(agent, "hr_list_group_members", group_id=group_id)
    fit = [member for member in members if is_at_work(agent, member) and member["id"] not in barred]
    if not service["skill_id"]:
        return fit
    skilled = {each["user_id"] for each in recall(agent, "hr_list_user_skills", skill_id=service["skill_id"])}
    return [member for member in fit if member["id"] in skilled]


def group_manager(agent: Agent, case: Row) -> str:
    return str(agent.call("hr_get_group", group_id=case["group_id"])["manager_id"])


def service_approver(agent: Agent, case: Row, service: Row, subject: Row) -> list[str]:
    """The approver that the service names, if any. A transfer, a large claim or a large rise needs another too."""
    if service["approver"] == "line_manager":
        return [subject["manager_id"]]
    if service["approver"] == "department_head":
        return [head_of(agent, subject)]
    return [group_manager(agent, case)] if service["approver"] == "group_manager" else []


def ask_approvals(agent: Agent, ticket_id: str, due: Sequence[str], subject_id: str) -> list[Row]:
    """Ask each person who is due to approve, or whoever stands in for them."""
    asked = approvers(agent, due, subject_id)
    return [agent.call("hr_request_approval", ticket_id=ticket_id, approver_id=each) for each in asked]


def is_approved(agent: Agent, case_id: str) -> bool:
    """Whether approvals were asked for, and all that still stand have been given."""
    return {each["state"] for each in agent.all("hr_list_approvals", ticket_id=case_id)} - {"withdrawn"} == {"approved"}


def book_leave(agent: Agent, person: Row, kind: str, starts_on: str, ends_on: str) -> Row:
    """Book it and ask for its approvals. Whether it may be booked is for the caller to settle first."""
    offer = recall_one(agent, "hr_list_leave_types", kind=kind)
    leave = agent.call(
        "hr_request_leave", user_id=person["id"], type_id=offer["id"], starts_on=starts_on, ends_on=ends_on
    )
    if offer["needs_approval"]:
        head = [head_of(agent, person)] if leave["days"] > agent.policy.long_leave_days else []
        ask_approvals(agent, leave["id"], [person["manager_id"], *head], person["id"])
    return leave


def activity_set(agent: Agent, case: Row, stage: int) -> Row | None:
    sets = recall(agent, "hr_list_activity_sets", service_id=case["service_id"])
    return next((each for each in sets if each["stage"] == stage), None)


def launch(agent: Agent, case: Row, stage: int) -> list[Row]:
    """Launch a stage of a case, and return its tasks."""
    found = activity_set(agent, case, stage)
    if found is None:
        raise solver.SolverError(f"{case['id']} has no stage {stage}.")
    tasks: list[Row] = agent.call("hr_launch_activity_set", case_id=case["id"], set_id=found["id"])["tasks"]
    return tasks


def request_document(agent: Agent, user_id: str, type_id: str) -> Row:
    due_on = clock.shift_day(agent.today, agent.policy.document_days)
    return agent.call("hr_request_document", user_id=user_id, type_id=type_id, due_on=due_on)


def review_document(agent: Agent, document: Row) -> bool:
    """Verify a submitted document, or reject it and request it again. Returns whether it was good."""
    is_good = document["name_shown"] == document["user"] and (document["expires_on"] or agent.today) >= agent.today
    agent.call("hr_review_document", document_id=document["id"], decision="verified" if is_good else "rejected")
    if not is_good:
        request_document(agent, document["user_id"], document["type_id"])
    return bool(is_good)


def pay_run(agent: Agent, person: Row, not_before: str = "") -> str:
    """The id of the first run that still takes changes, and pays no earlier than a day."""
    runs = recall(agent, "hr_list_pay_runs", country=country_of(agent, person), cutoff_from=agent.today)
    return str(min((run for run in runs if run["pays_on"] >= not_before), key=lambda run: run["pays_on"])["id"])


def notify(agent: Agent, recipient_id: str, ticket_id: str, subject: str) -> None:
    if recipient_id != agent.me:
        body = f"{subject} See {ticket_id} for the details."
        agent.call("hr_send_notification", recipient_id=recipient_id, ticket_id=ticket_id, subject=subject, body=body)


def resolve(agent: Agent, case_id: str, resolution: str = "Done as asked.") -> None:
    agent.call("hr_resolve_case", case_id=case_id, resolution=resolution)
