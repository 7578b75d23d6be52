"""Technicians' diaries: filling them so that the first day is not to be had, and finding the first that is."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date

from workfloor.scenarios.company.lookups import find_group
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines.servicing import plant_visit
from workfloor.scenarios.csm.scene import Scene
from workfloor.shared_state import clock
from workfloor.shared_state.company.queries import business_hours
from workfloor.shared_state.company.tables import group_members, holidays
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import FIELD_SUPPORT
from workfloor.shared_state.schema import Row


def site_without_the_manager(scene: Scene) -> str:
    """At any other, it could be doubted whether the manager of field support counts as a technician."""
    manager = scene.user(scene.build.group(FIELD_SUPPORT)["manager_id"])
    return str(scene.build.site(other_than=manager["site_id"])["id"])


def crowd(scene: Scene, site_id: str, earliest: str) -> None:
    """Take up the site's first day or two. One technician has an empty diary, and is away."""
    build = scene.build
    days = _open_days(scene, site_id, earliest)
    first, second = next(days), next(days)
    technicians = _technicians(scene, site_id)
    scene.rng.shuffle(technicians)
    customer = build.account(site_id=site_id)
    build.technician(site_id, away_until=scene.rng.choice((first, second)))
    full = scene.policy.visits_per_day
    if build.chance(0.3):
        _close(scene, site_id, first)
    else:
        # Sometimes there is room for just one more, so that passing over the first day is not always right.
        _fill(scene, customer, technicians[0], first, full - build.chance(0.3))
        for technician in technicians[1:]:
            _fill(scene, customer, technician, first, full)
    _fill(scene, customer, technicians[0], second, full)
    _fill(scene, customer, technicians[1], second, full - 1)
    build.visit(build.case(build.asset(customer)), technicians[1], visit_on=second, state="cancelled")


def crowd_one(scene: Scene, technician: Row, earliest: str) -> None:
    """Take up the technician's first day or two."""
    build, site_id = scene.build, technician["site_id"]
    days = _open_days(scene, site_id, earliest)
    customer = build.account(site_id=site_id)
    for hindrance in scene.rng.sample(("holiday", "visits"), scene.rng.randint(1, 2)):
        if hindrance == "holiday":
            _close(scene, site_id, next(days))
        else:
            _fill(scene, customer, technician, next(days), scene.policy.visits_per_day)
    _fill(scene, customer, technician, next(days), scene.policy.visits_per_day - 1)


def first_opening(scene: Scene, site_id: str, earliest: str, only: Row | None = None) -> tuple[str, list[str]]:
    """The first day on which a technician of the site has room, and the ids of all who then have."""
    technicians = [only] if only else _technicians(scene, site_id)
    days = _open_days(scene, site_id, earliest)
    while True:
        day = next(days)
        booked = scene.state.find(t.visits, visit_on=day, state="booked")
        if free := _with_room(technicians, day, booked, scene.policy.visits_per_day):
            return day, free


def find_technicians(agent: Agent, site_id: str) -> list[Row]:
    members = agent.all("csm_list_group_members", group_id=find_group(agent, FIELD_SUPPORT)["id"])
    return [each for each in members if each["site_id"] == site_id and each["active"]]


def find_opening(agent: Agent, site_id: str, earliest: str, technicians: Sequence[Row]) -> tuple[str, str]:
    """The first day on which one of them has room, and that one's id."""
    days = _weekdays(earliest, {each["falls_on"] for each in agent.all("csm_list_holidays", site_id=site_id)})
    booked = agent.all("csm_list_visits", state="booked")
    while True:
        day = next(days)
        if free := _with_room(technicians, day, booked, agent.policy.visits_per_day):
            return day, free[0]


def _with_room(technicians: Sequence[Row], day: str, booked: Sequence[Row], limit: int) -> list[str]:
    load = Counter(visit["technician_id"] for visit in booked if visit["visit_on"] == day)
    return [each["id"] for each in technicians if (each["away_until"] or "") < day and load[each["id"]] < limit]


def _weekdays(day: str, closed: Collection[str]) -> Iterator[str]:
    while True:
        if date.fromisoformat(day).weekday() < 5 and day not in closed:
            yield day
        day = clock.shift_day(day, 1)


def _open_days(scene: Scene, site_id: str, earliest: str) -> Iterator[str]:
    return _weekdays(earliest, business_hours(scene.state, site_id).holidays)


def _technicians(scene: Scene, site_id: str) -> list[Row]:
    members = scene.state.find(group_members, group_id=scene.build.group(FIELD_SUPPORT)["id"])
    people = (scene.user(each["user_id"]) for each in members)
    return [each for each in people if each["site_id"] == site_id and each["active"]]


def _close(scene: Scene, site_id: str, day: str) -> None:
    scene.build.add(holidays, site_id=site_id, falls_on=day, name=scene.rng.choice(("Founders' Day", "Civic Holiday")))


def _fill(scene: Scene, customer: Row, technician: Row, day: str, count: int) -> None:
    """Bring the technician's booked visits on that day up to the count."""
    build = scene.build
    booked = scene.state.find(t.visits, technician_id=technician["id"], visit_on=day, state="booked")
    for _ in range(count - len(booked)):
        case = build.case(build.asset(customer, in_warranty=True), created_at=build.ago(days=(5, 8)))
        plant_visit(scene, case, technician, visit_on=day)
