"""Seeds HR's files and six months of its work, as its handbook would have had it done."""

import random

from workfloor.scenarios.hr.world.absences import seed_leave
from workfloor.scenarios.hr.world.builder import Builder
from workfloor.scenarios.hr.world.casework import seed_cases, seed_surveys
from workfloor.scenarios.hr.world.foundations import countries, seed_foundations
from workfloor.scenarios.hr.world.lifecycle import seed_lifecycle, seed_payouts
from workfloor.scenarios.hr.world.people import HUNDRED_DOLLARS, VETERAN_DAYS
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.queries import is_staff
from workfloor.shared_state.hr.vocabulary import WEEKDAYS
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State


def seed(state: State, rng: random.Random) -> None:
    build = Builder(state, rng)
    seed_foundations(build)
    _knowledge(build)
    everyone = state.find(users)
    for person in everyone:
        _file(build, person)
    veteran = clock.shift_day(state.today, -VETERAN_DAYS)
    served = [each for each in everyone if each["active"] and each["manager_id"] and not is_staff(state, each["id"])]
    # The directory keeps no past managers, so those who move or leave have no other cases that could contradict it.
    movers = seed_lifecycle(build, [each for each in served if each["started_on"] <= veteran])
    settled = [each for each in served if each["started_on"] <= veteran and each["id"] not in movers]
    seed_leave(build, [each for each in everyone if each["id"] not in movers])
    seed_payouts(build)
    seed_cases(build, settled)
    seed_surveys(build)
    _papers(build, settled)


def _knowledge(build: Builder) -> None:
    services = build.state.find(t.services, active=True)
    for service in services:
        if build.chance(0.25):
            old = build.article(service, "retired")
            build.edit(t.articles, old, updated_at=build.article(service, replaces_id=old["id"])["published_at"])
        else:
            build.article(service)
    for name in ("Payslip question", "Benefits question", "Leave question"):
        for country in build.rng.sample(countries(build), 2):
            build.article(name, country=country)
    for service in build.rng.sample(services, 4):
        build.article(service, audience="hr")
    guides = build.state.find(t.articles, state="published", audience="everyone", country=None)
    for state, guide in zip(("draft", "in_review", "in_review"), build.rng.sample(guides, 3), strict=True):
        body = f"{guide['body']} {build.say('revision')}"
        build.article(build.state.get(t.services, guide["service_id"]), state, replaces_id=guide["id"], body=body)


def _file(build: Builder, person: Row) -> None:
    profile = build.hr_file(person, rest_day=build.rng.choice(WEEKDAYS) if build.chance(0.1) else None)
    salary = build.salary(person)
    if person["started_on"] < clock.shift_day(salary["effective_on"], -400) and build.chance(0.3):
        floor = build.state.get(t.grades, profile["grade_id"])["band_min_cents"]
        before = max(floor, salary["salary_cents"] - build.rng.randint(8, 14) * HUNDRED_DOLLARS)
        since = f"{clock.shift_day(salary['effective_on'], -365)[:8]}01"
        build.add(t.salaries, user_id=person["id"], salary_cents=before, effective_on=since, state="past")
        build.set_salary(person, previous_cents=before)
    if build.chance(0.55):
        build.emergency_contact(person)
    if person["employment"] == "contractor":
        return
    household = build.weighted({(): 13, ("partner",): 3, ("child",): 1, ("partner", "child"): 2})
    for relation in household:
        build.dependant(person, relation)
    state = "active" if person["active"] else "ended"
    medical = build.plan(person, covers_dependants=bool(household) or build.chance(0.5))
    build.enrolment(person, plan_id=medical["id"], state=state)
    for kind, share in (("pension", 0.35), ("dental", 0.15)):
        if build.chance(share):
            build.enrolment(person, kind, state=state)


def _papers(build: Builder, people: list[Row]) -> None:
    """The documents that belong to no case: those on file, those being renewed, and those of leavers."""
    chosen = build.rng.sample(people, 130)
    for person in chosen[:110]:
        build.document(person, "Signed contract")
        if build.chance(0.4):
            build.document(person, "Right to work", expires_on=build.day(45, 1500))
    for person in chosen[110:]:
        build.document(person, "Right to work", expires_on=build.day(10, 40))
        course = build.weighted({"requested": 3, "submitted": 2, "rejected": 1})
        if course == "rejected":
            stale = {"expires_on": build.day(-300, -30), "created_at": build.ago(days=(7, 12))}
            build.document(person, "Right to work", "rejected", **stale)
        build.document(person, "Right to work", "requested" if course == "rejected" else course)
    for leaver in build.state.find(users, active=False):
        held = build.chance(0.12)
        build.document(leaver, "Signed contract", legal_hold=held)
        kind = build.document_type(build.rng.choice(("Sick note", "Course receipt", "Birth or marriage certificate")))
        expired = clock.shift_day(leaver["left_on"], kind["keep_days"]) < build.state.today
        state = "purged" if expired and not held and build.chance(0.7) else "verified"
        build.document(leaver, kind["name"], state, legal_hold=held)
