"""The work that one of our own people holds, and how it is handed on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice

from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.scene import Scene
from workfloor.shared_state import clock
from workfloor.shared_state.company.queries import business_hours
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import BILLING_DESK, PRIORITIES, RELATIONS, TIERS
from workfloor.shared_state.schema import Row

_CATEGORIES = {BILLING_DESK: "billing", RELATIONS: "complaint"}


def plant_customers(scene: Scene) -> list[Row]:
    """A few covered accounts, which one site serves."""
    build = scene.build
    site_id = build.site()["id"]
    accounts = [build.account(site_id=site_id) for _ in range(3)]
    for account in accounts:
        build.cover(account, scene.rng.choice(TIERS))
    return accounts


def give_work(scene: Scene, customers: Sequence[Row], holder: Row, group: Row, cases: int, tasks: int) -> list[Row]:
    """Returns the open cases and tasks. A resolved case and a finished task of theirs stand beside them."""
    build, rng, theirs = scene.build, scene.rng, {"assignee_id": holder["id"]}

    def case(of: Row, impact: str = "moderate", **values: str) -> Row:
        account = rng.choice(customers)
        if category := _CATEGORIES.get(of["name"]):
            return build.account_case(account, category, None, responded=True, **values)
        asset = build.asset(account, build.product(support_group_id=of["id"]))
        return build.case(asset, None, None, responded=True, late=False, impact=impact, **values)

    impacts = rng.sample(PRIORITIES * 2, cases)
    work = [
        case(group, each, state=build.weighted({"in_progress": 2, "awaiting_info": 1}), **theirs) for each in impacts
    ]
    for _ in range(tasks):
        # A task belongs to its own group, whichever has its case.
        elsewhere = build.support_group(build.product())
        work.append(build.task(case(rng.choice((group, elsewhere))), group_id=group["id"], **theirs))
    build.task(case(group, state="resolved", **theirs), state="done", **theirs)
    return work


def give_visits(scene: Scene, customers: Sequence[Row], holder: Row, first_choice: Row) -> list[tuple[Row, bool]]:
    """Booked visits on different days, in order, each with whether the first choice is free. The earliest clashes."""
    build, rng, limit = scene.build, scene.rng, scene.policy.visits_per_day

    def book(technician: Row, day: str, state: str = "booked") -> Row:
        return build.visit(build.case(build.asset(rng.choice(customers))), technician, visit_on=day, state=state)

    days = sorted(rng.sample(list(islice(_visiting_days(scene, holder["site_id"]), 8)), rng.randint(5, 7)))
    full, nearly_full = rng.sample(days[1:], 2)
    booked = {full: limit, nearly_full: limit - 1}
    if build.chance(0.5):
        build.edit(users, first_choice, away_until=days[0])
    else:
        booked[days[0]] = limit
    for day in Counter(booked).elements():
        book(first_choice, day)
    for technician in (holder, first_choice):
        book(technician, nearly_full, "cancelled")
    return [(book(holder, day), day not in (days[0], full)) for day in days]


def _visiting_days(scene: Scene, site_id: str) -> Iterator[str]:
    holidays = business_hours(scene.state, site_id).holidays
    day = clock.shift_day(scene.state.today, scene.policy.visit_notice_days)
    while True:
        if date.fromisoformat(day).weekday() < 5 and day not in holidays:
            yield day
        day = clock.shift_day(day, 1)


def open_work(agent: Agent, user_id: str, group_id: str) -> list[Row]:
    theirs = {"assignee_id": user_id, "group_id": group_id}
    return [*agent.all("csm_list_cases", open=True, **theirs), *agent.all("csm_list_tasks", state="open", **theirs)]


def is_pressing(work: Row) -> bool:
    return work.get("priority") in ("high", "critical")


def hand(agent: Agent, work: Row, taker: Row) -> None:
    if t.cases.owns(work["id"]):
        agent.call("csm_update_case", case_id=work["id"], assignee_id=taker["id"])
    else:
        agent.call("csm_update_task", task_id=work["id"], assignee_id=taker["id"])


def hand_visits(agent: Agent, user_id: str, choices: Sequence[Row]) -> list[Row]:
    """Give each booked visit to the first of these technicians who is free that day. Returns those that are left."""

    def booked(technician_id: str) -> list[Row]:
        return agent.all("csm_list_visits", technician_id=technician_id, state="booked")

    diaries = {each["id"]: Counter(visit["visit_on"] for visit in booked(each["id"])) for each in choices}
    left = []
    for visit in booked(user_id):
        day = visit["visit_on"]
        present = (each["id"] for each in choices if (each["away_until"] or "") < day)
        if taker_id := next((key for key in present if diaries[key][day] < agent.policy.visits_per_day), None):
            agent.call("csm_update_visit", visit_id=visit["id"], technician_id=taker_id)
            diaries[taker_id][day] += 1
        else:
            left.append(visit)
    return left
