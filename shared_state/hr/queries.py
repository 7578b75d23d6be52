"""Questions about people and cases that HR's tools, rules and history all ask."""

from workfloor.shared_state import clock
from workfloor.shared_state.company.queries import assigned_role
from workfloor.shared_state.company.tables import groups, sites, users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.vocabulary import EMPLOYEE_RELATIONS, OPEN_CASE, SERVICE_CENTRE, STAFF_ROLES
from workfloor.shared_state.schema import Row, table_of
from workfloor.shared_state.state import State


def ticket(state: State, ticket_id: str) -> Row:
    return state.get(table_of(ticket_id), ticket_id)


def person_of(record: Row) -> str:
    """The id of the person whom a case, a leave request or a personal record is about."""
    return str(record.get("subject_id") or record["user_id"])


def is_staff(state: State, user_id: str) -> bool:
    return assigned_role(state, user_id, "hr") in STAFF_ROLES


def country_of(state: State, user_id: str) -> str:
    return str(state.get(sites, state.get(users, user_id)["site_id"])["country"])


def profile_of(state: State, user_id: str) -> Row | None:
    return state.first(t.profiles, user_id=user_id)


def service_of(state: State, case: Row) -> Row:
    return state.get(t.services, case["service_id"])


def is_eligible(user: Row, offer: Row, day: str) -> bool:
    """Whether a person meets, on that day, the conditions of a service or a type of leave."""
    if offer["employees_only"] and user["employment"] != "employee":
        return False
    return not offer["min_service_days"] or clock.shift_day(user["started_on"], offer["min_service_days"]) <= day


def may_ask(service: Row, subject: Row, asker_id: str) -> bool:
    allowed = {
        "subject": (subject["id"],),
        "line_manager": (subject["manager_id"],),
        "either": (subject["id"], subject["manager_id"]),
        "anyone": (asker_id,),
    }
    return asker_id in allowed[service["asked_by"]]


def route(state: State, service: Row, subject_id: str, *, restricted: bool = False) -> str:
    """The id of the group that a case belongs to."""
    if restricted or service["kind"] == "concern":
        return str(state.find(groups, name=EMPLOYEE_RELATIONS)[0]["id"])
    return route_in(state, service, country_of(state, subject_id))


def route_in(state: State, service: Row, country: str) -> str:
    """The id of the group that the routing rules give."""
    group_id = state.value(
        "SELECT group_id FROM hr_routing_rules WHERE centre_id = ? AND active AND coalesce(service_id, ?2) = ?2 "
        "AND coalesce(country, ?3) = ?3 ORDER BY +rank LIMIT 1",
        *(service["centre_id"], service["id"], country),
    )
    return str(group_id or state.find(groups, name=SERVICE_CENTRE)[0]["id"])


def has_skill(state: State, user_id: str, skill_id: str | None) -> bool:
    return skill_id is None or state.first(t.user_skills, user_id=user_id, skill_id=skill_id) is not None


def open_cases(state: State, **equal: object) -> list[Row]:
    return [case for case in state.find(t.cases, **equal) if case["state"] in OPEN_CASE]


def open_tasks(state: State, case_id: str) -> list[Row]:
    return [task for task in state.find(t.tasks, case_id=case_id) if task["state"] == "open"]


def sets_of(state: State, service_id: str) -> list[Row]:
    """A service's activity sets, in order."""
    return sorted(state.find(t.activity_sets, service_id=service_id), key=lambda each: each["stage"])


def sets_to_launch(state: State, case: Row) -> list[Row]:
    launched = {launch["set_id"] for launch in state.find(t.launches, case_id=case["id"])}
    return [each for each in sets_of(state, case["service_id"]) if each["id"] not in launched]


def tasks_of_set(state: State, case: Row, set_id: str) -> list[Row]:
    """The values of the tasks that launching a set makes: one for each active activity that fits the subject."""
    subject, country = state.get(users, case["subject_id"]), country_of(state, case["subject_id"])
    profile = profile_of(state, subject["id"])
    location = profile["work_location"] if profile else None
    owners = {"subject": subject["id"], "line_manager": subject["manager_id"], "group": None}
    return [
        {
            "case_id": case["id"],
            "set_id": set_id,
            "assignee_id": owners[activity["owner"]],
            "due_on": clock.shift_day(case["effective_on"], activity["due_day"]),
            **{name: activity[name] for name in ("summary", "required", "group_id", "document_type_id")},
        }
        for activity in state.find(t.activities, set_id=set_id)
        if activity["active"]
        and activity["country"] in (None, country)
        and activity["work_location"] in (None, location)
    ]


def valid_document(state: State, user_id: str, type_id: str) -> Row | None:
    """A verified document of this type that has not expired."""
    held = (each for each in state.find(t.documents, user_id=user_id) if each["type_id"] == type_id)
    today = state.today
    return next((each for each in held if each["state"] == "verified" and (each["expires_on"] or today) >= today), None)


def current_salary(state: State, user_id: str) -> Row | None:
    return next((each for each in state.find(t.salaries, user_id=user_id) if each["state"] == "current"), None)


def next_pay_run(state: State, user_id: str, day: str, not_before: str = "") -> Row | None:
    """The first run of the person's country that still takes changes on that day, and pays no earlier than another."""
    runs = state.query(
        "SELECT * FROM hr_pay_runs WHERE country = ? AND cutoff_on >= ? AND pays_on >= ? ORDER BY pays_on LIMIT 1",
        *(country_of(state, user_id), day, not_before),
    )
    return runs[0] if runs else None


def claims_paid(state: State, user_id: str, year: str) -> int:
    """The cents of the payments for claims that were made to a person in a year."""
    paid = (each for each in state.find(t.payments, user_id=user_id) if each["kind"] == "claim")
    return sum(each["amount_cents"] for each in paid if each["created_at"].startswith(year))


def cover_for(state: State, user_id: str, plan: Row) -> str:
    """The widest cover that a person's dependants allow on a plan."""
    relations = {each["relation"] for each in state.find(t.dependants, user_id=user_id)}
    if not (relations and plan["covers_dependants"]):
        return "single"
    return "family" if "child" in relations else "couple"
