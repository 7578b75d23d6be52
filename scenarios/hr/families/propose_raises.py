"""A line manager wants rises for their people. Each takes a case, a salary within the band, and its own approvers."""

import re

from workfloor.policies.rules import listed
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines import proposals
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import delegations, users
from workfloor.shared_state.hr import queries
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.schema import Row

NAMED = (
    "I've finished my team's pay reviews. From {day}: {rises}. Please put them forward.",
    "Can you get these rises for my people on their way? {rises}. They should all run from {day}.",
    "Salary proposals for my direct reports, effective {day}: {rises}. I'd like them in front of the approvers today.",
)
REVISED = (
    "I've had second thoughts on my team's pay. From {day} I now want {rises}. One of them has a figure in already, "
    "which this replaces; start that one afresh only if you have to.",
    "Final numbers for my reports, from {day}: {rises}. Where I proposed something earlier, the new figure takes its "
    "place, on the same case if that can still be done. Please put them forward.",
)
WHOLE_TEAM = (
    "There's budget for {percent}% across my team from {day}. Please propose it for each of my direct reports who can "
    "have a rise then, and just skip anyone who can't. If it would take someone past the top of their band, stop at "
    "the top.",
    "Put forward {percent}% from {day} for those of my direct reports who qualify for a rise, capped at the band "
    "maximum. I know that some won't qualify, and I'm not asking for them.",
)
SERVICE = "Salary change"
RISE = re.compile(r"(?P<name>.+) (?:to \$(?P<dollars>[\d,]+) a year|up by (?P<percent>\d+)%)")


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    lead = build.lead()
    by_hr = scene.case in ("through_hr", "team_through_hr")
    actor = build.staff(rng.choice(("manager", "manager", "admin"))) if by_hr else lead
    head = scene.user(scene.head_of(lead))
    if build.chance(0.4) and not scene.state.first(delegations, user_id=head["id"]):
        build.delegation(head)
    day = f"{scene.in_days(rng.randint(40, 70))[:8]}01"
    (_plant_team if scene.case in ("whole_team", "team_through_hr") else _plant_named)(scene, actor, lead, day)


def _plant_named(scene: Scene, actor: Row, lead: Row, day: str) -> None:
    build, rng, limit = scene.build, scene.rng, scene.policy.raise_percent
    is_revised = scene.case in ("revised", "revised_after_approval")
    people = [build.person(manager_id=lead["id"], vip=build.chance(0.2)) for _ in range(2 if is_revised else 3)]
    first, namesake = people[0], build.namesake(people[0])
    scene.lookalike(first, namesake)
    percents = [limit + rng.randint(1, 3), rng.choice((limit, limit - 1)), rng.randint(2, limit + 3)]
    wanted = {each["id"]: _raised(scene, each, percent) for each, percent in zip(people, percents, strict=False)}
    phrases = [
        f"{each['name']} to ${wanted[each['id']] // 100:,} a year"
        if each is first or build.chance(0.4)
        else f"{each['name']} up by {percent}%"
        for each, percent in zip(people, percents, strict=False)
    ]
    rng.shuffle(phrases)
    earlier = None
    if is_revised:
        # It dates from today, so no delegation has begun or ended since its approver was asked.
        earlier = build.case(SERVICE, first, effective_on=day, created_at=build.ago(hours=(1, 3)))
        build.proposal(earlier, _raised(scene, first, 2))
        build.approvals(earlier, "pending" if scene.case == "revised" else "approved")
    scene.ask(actor, REVISED if is_revised else NAMED, requester=lead, day=day, rises=listed(phrases))

    if scene.obstacle == "not_their_report":
        build.edit(users, first, manager_id=namesake["manager_id"], department_id=namesake["department_id"])
        # Two people have the name, and neither is the report that the request speaks of.
        scene.expect.declined("not_permitted", "against_policy", "ambiguous")
    elif scene.obstacle == "raised_lately":
        build.set_salary(first, effective_on=_too_lately(scene, day))
        scene.expect.declined("against_policy")
    elif earlier and scene.case == "revised":
        scene.expect.changed(earlier, state="awaiting_approval")
        proposals.expect_entered(scene, t.salaries, earlier, first, salary_cents=wanted[first["id"]])
        scene.expect_approvals(earlier, [scene.group(earlier["group_id"])["manager_id"]], first)
    else:
        if earlier:
            scene.expect_cancelled(build.fresh(earlier))
        _expect_rise(scene, first, lead, wanted[first["id"]], day)
    for person in people[1:]:
        _expect_rise(scene, person, lead, wanted[person["id"]], day)


def _plant_team(scene: Scene, actor: Row, lead: Row, day: str) -> None:
    build, rng, policy = scene.build, scene.rng, scene.policy
    percent = policy.raise_percent + rng.choice((-2, 0, 1, 2))
    due = build.reports(lead, rng.randint(3, 4))
    build.set_salary(due[0], salary_cents=_band_top(scene, due[0]) - rng.randint(4, 9) * 10_000)
    # The gap is counted to the day of the rise, so this one qualifies although it has not passed yet.
    build.set_salary(due[1], effective_on=clock.shift_day(day, -policy.raise_gap_days - rng.randint(0, 6)))
    scene.lookalike(due[1], build.namesake(due[1]))
    for reason in rng.sample(("raised_lately", "probation", "leaving", "contractor"), 3):
        _unqualified(scene, lead, reason, day)
    scene.ask(actor, WHOLE_TEAM, requester=lead, day=day, percent=str(percent))
    for person in due:
        _expect_rise(scene, person, lead, min(_raised(scene, person, percent), _band_top(scene, person)), day)


def _unqualified(scene: Scene, lead: Row, reason: str, day: str) -> None:
    build = scene.build
    if reason == "probation":
        build.person(manager_id=lead["id"], started_on=build.day(-40, -10))
    elif reason == "contractor":
        build.person(manager_id=lead["id"], employment="contractor")
    elif reason == "leaving":
        leaver = build.person(manager_id=lead["id"], profile={"last_day_on": build.workday(50, 80)})
        build.launch(build.case("Offboarding", leaver), 1)
    else:
        build.set_salary(build.person(manager_id=lead["id"]), effective_on=_too_lately(scene, day))


def _too_lately(scene: Scene, day: str) -> str:
    """The first of a month that is past, and less than the handbook's gap before the day."""
    return f"{clock.shift_day(day, 35 - scene.policy.raise_gap_days)[:8]}01"


def _raised(scene: Scene, person: Row, percent: int) -> int:
    return int(scene.build.salary(person)["salary_cents"] * (100 + percent) // 100)


def _band_top(scene: Scene, person: Row) -> int:
    return int(scene.state.get(t.grades, scene.build.profile(person)["grade_id"])["band_max_cents"])


def _expect_rise(scene: Scene, person: Row, lead: Row, cents: int, day: str) -> None:
    service, due = scene.build.service(SERVICE), [scene.head_of(person)]
    case = scene.expect_case(service, person, lead, effective_on=day, state="awaiting_approval")
    proposals.expect_entered(scene, t.salaries, case, person, salary_cents=cents)
    if cents > _raised(scene, person, scene.policy.raise_percent):
        due.append(scene.group(queries.route(scene.state, service, person["id"]))["manager_id"])
    scene.expect_approvals(case, due, person)


def solve(agent: Agent, day: str, rises: str = "", percent: str = "") -> None:
    team = agent.all("hr_list_users", manager_id=agent.requester, active=True)
    for person in team if percent else ():
        if terms := _terms(agent, person, day):
            current, top = terms
            _propose(agent, person, min(current * (100 + int(percent)) // 100, top), day)
    for rise in filter(None, map(RISE.fullmatch, re.split(", | and ", rises))):
        report = next((each for each in team if each["name"] == rise["name"]), None)
        if report is None:
            agent.decline("not_permitted", f"Only {rise['name']}'s own line manager may ask for a rise.")
        elif not (terms := _terms(agent, report, day)):
            agent.decline("against_policy", f"{rise['name']} cannot have a rise from {day}.")
        elif rise["dollars"]:
            _propose(agent, report, int(rise["dollars"].replace(",", "")) * 100, day)
        else:
            _propose(agent, report, terms[0] * (100 + int(rise["percent"])) // 100, day)


def _terms(agent: Agent, person: Row, day: str) -> tuple[int, int] | None:
    """The salary and the top of the band, in cents, of someone who may have a rise from that day."""
    if not lookups.is_eligible(agent, person, lookups.service_named(agent, SERVICE)):
        return None
    profile = lookups.profile_of(agent, person["id"])
    if profile["last_day_on"] or profile["probation_ends_on"] >= agent.today:
        return None
    current = agent.one("hr_list_salaries", user_id=person["id"], state="current")
    if day < clock.shift_day(current["effective_on"], agent.policy.raise_gap_days):
        return None
    grade = lookups.recall_one(agent, "hr_list_grades", id=profile["grade_id"])
    return current["salary_cents"], grade["band_max_cents"]


def _propose(agent: Agent, person: Row, cents: int, day: str) -> None:
    service = lookups.service_named(agent, SERVICE)
    under_way = lookups.recall(agent, "hr_list_cases", service_id=service["id"], open=True)
    earlier = next((each for each in under_way if each["subject_id"] == person["id"]), None)
    case, asked = proposals.make_way(agent, earlier, service, person, effective_on=day)
    salary = agent.call("hr_propose_salary", case_id=case["id"], salary_cents=cents)
    proposals.ask_the_rest(agent, case, proposals.salary_approvers(agent, case, person, salary), asked)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("own_reports", "through_hr", "revised", "revised_after_approval", "whole_team", "team_through_hr"),
    obstacles={"raised_lately": "own_reports", "not_their_report": "through_hr"},
    unentitled=("not_their_report",),
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
