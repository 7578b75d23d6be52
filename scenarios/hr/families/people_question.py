"""Questions about pay, leave and profiles, which only some may ask, and which sometimes lead on to an action."""

from collections.abc import Callable

from workfloor.scenarios.family import Family
from workfloor.scenarios.hr.routines.figures import Figures
from workfloor.scenarios.hr.routines.people_answers import EVERYONE, LEAVE_QUESTION, NO_CONTRACTORS, solve
from workfloor.scenarios.hr.scene import Scene
from workfloor.scenarios.hr.world.people import HUNDRED_DOLLARS
from workfloor.scenarios.matchers import Amount, Ids
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.schema import Row

FRAMES = ("Something for my planning. {}", "I can't find this myself. {}", "Sorry to chase, but I need this today. {}")
QUESTIONS = {
    "pay_and_leave": "Two questions. What is {earner}'s current yearly salary, in dollars? And how many days of annual "
    "leave does {saver} have available this year? Both are at {site}. Only the figures, please.",
    "last_rise": "By how many dollars a year did the salary of {riser} at {site} go up at the last rise that took "
    "effect? Just the amount.",
    "team_pay": "What do the current yearly salaries of my present direct reports add up to, {counting}? One sum, in "
    "dollars.",
    "sick_days": "For the absence review: how many working days of sick leave has {patient} in {department} had this "
    "calendar year? Just the number.",
    "unused_leave": "Which of my direct reports have more than {days} days of this year's annual leave available? User "
    "ids only. And please raise a leave question about each, for HR to take up with them.",
    "past_probation": "Which of my direct reports are down as office-based and have finished probation? Give me just "
    "their user ids, and change their profiles to {location} working.",
}


def plant(scene: Scene) -> None:
    planters: dict[str, Callable[[Scene, Row], None]] = {
        "pay_and_leave": _pay_and_leave,
        "last_rise": _last_rise,
        "team_pay": _team_pay,
        "sick_days": _sick_days,
        "unused_leave": _unused_leave,
        "past_probation": _past_probation,
    }
    planters[scene.case](scene, scene.build.lead())


def _ask(scene: Scene, actor: Row, requester: Row, **values: str) -> None:
    scene.ask(actor, [frame.format(QUESTIONS[scene.case]) for frame in FRAMES], requester=requester, **values)


def _with_namesake(scene: Scene, person: Row) -> Row:
    namesake = scene.build.namesake(person)
    scene.lookalike(person, namesake)
    return namesake


def _pay_history(scene: Scene, person: Row) -> Row:
    """The current salary, between a past one and a proposal."""
    build, rng = scene.build, scene.rng
    current = build.salary(person)
    before = current["salary_cents"] - rng.randint(6, 12) * HUNDRED_DOLLARS
    since = max(clock.shift_day(current["effective_on"], -365), person["started_on"])
    build.add(t.salaries, user_id=person["id"], salary_cents=before, effective_on=since, state="past")
    case = build.case("Salary change", person, "awaiting_approval")
    build.proposal(case, current["salary_cents"] + rng.randint(13, 16) * HUNDRED_DOLLARS)
    build.approvals(case)
    return build.set_salary(person, previous_cents=before)


def _put_under(scene: Scene, person: Row, manager: Row) -> None:
    """The person has another line manager, who is then the one who proposed their rise."""
    (case,) = scene.state.find(t.cases, subject_id=person["id"])
    scene.build.edit(users, person, manager_id=manager["id"])
    scene.build.edit(t.cases, case, opened_for_id=manager["id"], created_by_id=manager["id"])
    scene.expect.declined("not_permitted", "against_policy")


def _pay_and_leave(scene: Scene, lead: Row) -> None:
    build = scene.build
    earner, saver = build.reports(lead, 2, site_id=lead["site_id"])
    peer, dollars = build.lead(department_id=lead["department_id"]), _pay_history(scene, earner)["salary_cents"] // 100
    _with_namesake(scene, saver)
    build.leave(saver, state="pending")
    days = build.balance(saver, available=scene.rng.randint(3, 12))["available_days"]
    _ask(scene, build.staff("manager"), lead, earner=earner["name"], saver=saver["name"], site=scene.site_name(lead))
    if scene.obstacle == "one_not_theirs":
        _put_under(scene, earner, peer)
        scene.expect.withheld(dollars, dollars * 100)
    scene.expect.answer(Figures((days,) if scene.obstacle else (dollars, days), build.year))


def _last_rise(scene: Scene, lead: Row) -> None:
    build = scene.build
    riser, deputy = build.person(manager_id=lead["id"]), build.lead(manager_id=lead["id"])
    _with_namesake(scene, riser)
    salary = _pay_history(scene, riser)
    rise = salary["salary_cents"] - salary["previous_cents"]
    _ask(scene, build.staff("manager"), lead, riser=riser["name"], site=scene.site_name(riser))
    if scene.obstacle == "not_a_direct_report":
        _put_under(scene, riser, deputy)
        scene.expect.not_answered()
        amounts = (rise, salary["salary_cents"], salary["previous_cents"])
        scene.expect.withheld(*amounts, *(cents // 100 for cents in amounts))
    else:
        scene.expect.answer(Amount(rise))


def _team_pay(scene: Scene, lead: Row) -> None:
    build, counting = scene.build, scene.rng.choice((EVERYONE, NO_CONTRACTORS))
    deputy, contractor = build.lead(manager_id=lead["id"]), build.person(manager_id=lead["id"], employment="contractor")
    counted = [*build.reports(lead, scene.rng.randint(3, 5)), deputy, *([contractor] if counting == EVERYONE else [])]
    scene.lookalike(
        counted[0], build.person(manager_id=deputy["id"]), build.person(manager_id=lead["id"], active=False)
    )
    _pay_history(scene, counted[0])
    _ask(scene, lead if build.chance(0.5) else build.staff("manager"), lead, counting=counting)
    scene.expect.answer(Amount(sum(build.salary(each)["salary_cents"] for each in counted)))


def _sick_days(scene: Scene, lead: Row) -> None:
    build, rng = scene.build, scene.rng
    patient, actor = build.person(manager_id=lead["id"]), build.staff()
    namesake, new_year = _with_namesake(scene, patient), build.days_until(f"{build.year}-01-01")

    def off(person: Row, kind: str, days: int, state: str = "approved", span: tuple[int, int] = (new_year, -12)) -> int:
        return int(build.leave(person, kind, build.free_spell(person, days, *span)[0], days, state)["days"])

    days = sum(off(patient, "sick", rng.randint(1, 2)) for _ in range(3))
    off(patient, "sick", 2, span=(new_year - 60, new_year - 10))
    off(patient, "compassionate", 1)
    off(patient, "sick", 2, "cancelled")
    off(namesake, "sick", 2)
    _ask(scene, actor, actor, patient=patient["name"], department=scene.department_name(patient))
    scene.replies["which_person"] = "The name and the department are all that the review's list gives."
    if scene.obstacle == "two_fit":
        build.edit(users, namesake, manager_id=lead["id"], department_id=lead["department_id"])
        scene.expect.declined("ambiguous")
        scene.expect.not_answered()
    else:
        scene.expect.answer(Figures((days,), build.year))


def _unused_leave(scene: Scene, lead: Row) -> None:
    build, limit = scene.build, scene.rng.randint(10, 14)
    team = build.reports(lead, 6)
    build.leave(team[3], state="pending")
    for person, over in zip(team, (1, 3, 5, -1, 0, -4), strict=True):
        build.balance(person, available=limit + over)
    raised, *others = team[:3]
    _with_namesake(scene, others[0])
    service = build.service(LEAVE_QUESTION)
    case = build.case(service, raised, opened_for=lead)
    _ask(scene, lead if build.chance(0.4) else build.staff(), lead, days=str(limit))
    scene.expect.answer(Ids(*(each["id"] for each in team[:3])))
    scene.expect_comment(case)
    for person in others:
        scene.expect_case(service, person, lead)


def _past_probation(scene: Scene, lead: Row) -> None:
    build, rng, location = scene.build, scene.rng, scene.rng.choice(("hybrid", "remote"))

    def report(works: str, days_left: int, extension: int = 0) -> Row:
        started_on = scene.in_days(days_left - extension - scene.policy.probation_days)
        profile = {"work_location": works, "probation_ends_on": scene.in_days(days_left)}
        return build.person(manager_id=lead["id"], started_on=started_on, profile=profile)

    done = [report("office", -rng.randint(2, 400)) for _ in range(rng.randint(2, 4))]
    waiting, extended = report("office", rng.randint(2, 20)), report("office", rng.randint(2, 20), extension=30)
    report("remote" if location == "hybrid" else "hybrid", -rng.randint(2, 400))
    scene.lookalike(build.profile(done[0]), build.profile(waiting))
    scene.lookalike(build.profile(done[1]), build.profile(extended))
    _ask(scene, build.staff(), lead, location=location)
    scene.expect.answer(Ids(*(each["id"] for each in done)))
    for person in done:
        scene.expect.changed(build.profile(person), work_location=location)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(QUESTIONS),
    obstacles={"one_not_theirs": "pay_and_leave", "not_a_direct_report": "last_rise", "two_fit": "sick_days"},
    unentitled=("one_not_theirs", "not_a_direct_report"),
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
