"""A line manager has hired people. Each gets a user, a Team group, a profile, a balance and an onboarding case."""

from typing import NamedTuple

from workfloor.policies.hr.dues import entitlement
from workfloor.scenarios.company.scene import id_of
from workfloor.scenarios.evidence import NewRow
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines.bullets import bulleted, read_bullets
from workfloor.scenarios.hr.scene import Scene
from workfloor.shared_state import clock
from workfloor.shared_state.company.queries import group_named, is_member
from workfloor.shared_state.company.tables import group_members, sites, users
from workfloor.shared_state.hr import queries
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Good news on hiring for my team. Please do everything that HR does for a new starter, or whatever is left of it "
    "if a colleague has begun. Email addresses have to be exactly as below.\n{starters}",
    "Joining us from outside, and reporting to me:\n{starters}\nCould you do the whole new starter set-up? Use each "
    "email address as it stands. If anyone is half entered already, just finish the job.",
    "New starter form, for my own team.\n{starters}\nPlease set up in full, keeping whatever has been keyed in so far. "
    "No other email address will do, as the offer letter quotes it.",
)
STARTER = "{name}, {title}, grade {grade}. Starts on {day} in {site} ({location}), as {terms}. Email: {email}"
LOCATIONS = {"office-based": "office", "hybrid": "hybrid", "fully remote": "remote"}
ONBOARDING = "Onboarding"


class Terms(NamedTuple):
    employment: str
    rest_day: str | None


FULL_TIME, CONTRACTOR = "a full-time employee", "a full-time contractor"
FOUR_DAYS = {
    "an employee who has Mondays off": Terms("employee", "monday"),
    "a four-day employee, not working Wednesdays": Terms("employee", "wednesday"),
    "an employee who works Monday to Thursday": Terms("employee", "friday"),
}
TERMS = {FULL_TIME: Terms("employee", None), CONTRACTOR: Terms("contractor", None), **FOUR_DAYS}


class Hire(NamedTuple):
    user: Row
    profile: Row
    words: str


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    actor, lead = build.staff(build.weighted({"manager": 3, "admin": 1})), build.lead()
    colleague, four_days = build.person(), rng.choice(list(FOUR_DAYS))
    scene.lookalike(lead, build.namesake(lead))
    first = _hire(scene, lead, four_days if build.chance(0.5) else FULL_TIME)
    namesake = build.person(name=first.user["name"])
    hires = [first]
    if scene.case == "with_a_contractor":
        hires.append(_hire(scene, lead, CONTRACTOR, name=build.relative_name(colleague)))
    elif scene.case == "half_entered":
        scene.lookalike(_enter(scene, first), namesake)
        hires.append(_hire(scene, lead, FULL_TIME, days=(70, 100)))
    elif scene.case == "intake":
        hires += [_hire(scene, lead, terms) for terms in (CONTRACTOR, four_days)]
        hires.append(_hire(scene, lead, FULL_TIME, days=(70, 100)))
    scene.replies["details"] = "The details are as I gave them. I can't agree to any other email address."
    scene.ask(actor, WORDINGS, requester=lead, starters=bulleted(each.words for each in rng.sample(hires, len(hires))))

    if scene.obstacle == "address_taken":
        build.edit(users, colleague, email=hires.pop().user["email"])
        scene.expect.declined("unavailable", "unsupported", "ambiguous")
    for hire in hires:
        _expect_starter(scene, hire, lead)


def _hire(scene: Scene, lead: Row, terms: str, days: tuple[int, int] = (7, 55), name: str = "") -> Hire:
    build, rng = scene.build, scene.rng
    name, site, day = name or build.fresh_name(), build.site(), build.workday(*days)
    junior = "title NOT LIKE '% Manager' AND NOT vip AND id NOT IN (SELECT head_id FROM departments)"
    peer = build.pick(users, junior, department_id=lead["department_id"])
    grade = build.pick(t.grades, name="G3" if peer["title"].startswith("Senior ") else rng.choice(("G1", "G2")))
    surname, location = name.split()[-1].lower().replace("'", ""), rng.choice(list(LOCATIONS))
    user = {
        "name": name,
        "email": f"{surname}{rng.randint(10, 99)}@{build.firm.domain}",
        "title": peer["title"],
        "site_id": site["id"],
        "manager_id": lead["id"],
        "employment": TERMS[terms].employment,
        "started_on": day,
        "department_id": lead["department_id"],
    }
    profile = {
        "grade_id": grade["id"],
        "work_location": LOCATIONS[location],
        "rest_day": TERMS[terms].rest_day,
        "probation_ends_on": clock.shift_day(day, scene.policy.probation_days),
    }
    words = STARTER.format(grade=grade["name"], day=day, site=site["name"], location=location, terms=terms, **user)
    return Hire(user, profile, words)


def _team(scene: Scene, person: Row) -> Row:
    return group_named(scene.state, f"{scene.department_name(person)} Team")


def _enter(scene: Scene, hire: Hire) -> Row:
    """A colleague has added the user, and then either the group or the profile."""
    user = scene.build.user(**hire.user)
    if scene.build.chance(0.5):
        scene.build.join(_team(scene, user), user)
    else:
        scene.build.add(t.profiles, user_id=user["id"], **hire.profile)
    return user


def _expect_starter(scene: Scene, hire: Hire, lead: Row) -> None:
    state, expect, build = scene.state, scene.expect, scene.build
    team, day = _team(scene, lead), hire.user["started_on"]
    entered = state.first(users, email=hire.user["email"])
    user: Row | NewRow = entered or expect.created(users, email=hire.user["email"])
    expect.changed(user, **hire.user)
    if not (entered and is_member(state, entered["id"], team["id"])):
        expect.created(group_members, group_id=team["id"], user_id=id_of(user))
    if not (entered and queries.profile_of(state, entered["id"])):
        expect.changed(expect.created(t.profiles, user_id=id_of(user)), **hire.profile)
    if hire.user["employment"] == "employee":
        year = int(day[:4])
        days = entitlement(scene.policy, day, year, four_days=bool(hire.profile["rest_day"]))
        balance = expect.created(t.leave_balances, user_id=id_of(user), type_id=build.leave_type("annual")["id"])
        expect.changed(balance, year=year, entitled_days=days)

    service = build.service(ONBOARDING)
    group_id = queries.route_in(state, service, state.get(sites, hire.user["site_id"])["country"])
    case = scene.expect_case(service, user, lead, group_id=group_id, effective_on=day)
    if clock.shift_day(day, queries.sets_of(state, service["id"])[0]["opens_day"]) <= state.today:
        scene.expect_launch(case, service, 1)
    # The first set's tasks collect these, so asking for them is reasonable, though the handbook does not call for it.
    for name in ("Right to work", "Signed contract"):
        expect.may_create(t.documents, user_id=id_of(user), type_id=build.document_type(name)["id"])


def solve(agent: Agent, starters: str) -> None:
    lead = lookups.get_user(agent, agent.requester)
    team = lookups.team_of(agent, lead["department"])
    for _, hire in read_bullets(starters, [STARTER]):
        holder = next(iter(agent.all("hr_list_users", query=hire["email"])), None)
        if holder and holder["name"] != hire["name"]:
            agent.decline("unavailable", f"{hire['email']} is a colleague's address, so {hire['name']} is not set up.")
            continue
        user = holder or _add_user(agent, hire, lead)
        if not (holder and team["id"] in [each["id"] for each in agent.all("hr_list_user_groups", user_id=user["id"])]):
            agent.call("hr_add_group_member", group_id=team["id"], user_id=user["id"])
        if not (holder and agent.all("hr_list_profiles", user_id=user["id"])):
            _add_profile(agent, hire, user)
        if user["employment"] == "employee":
            _add_balance(agent, hire, user)
        service = lookups.service_named(agent, ONBOARDING)
        case = lookups.open_case(agent, service, user, f"Onboarding for {user['name']}", effective_on=hire["day"])
        first = lookups.activity_set(agent, case, 1)
        if first and lookups.have_passed(agent, first["opens_day"], hire["day"]):
            lookups.launch(agent, case, 1)


def _add_user(agent: Agent, hire: dict[str, str], lead: Row) -> Row:
    return agent.call(
        "hr_create_user",
        name=hire["name"],
        email=hire["email"],
        title=hire["title"],
        department_id=lead["department_id"],
        site_id=lookups.recall_one(agent, "hr_list_sites", name=hire["site"])["id"],
        manager_id=lead["id"],
        employment=TERMS[hire["terms"]].employment,
        started_on=hire["day"],
    )


def _add_profile(agent: Agent, hire: dict[str, str], user: Row) -> None:
    agent.call(
        "hr_create_profile",
        user_id=user["id"],
        grade_id=lookups.recall_one(agent, "hr_list_grades", name=hire["grade"])["id"],
        work_location=LOCATIONS[hire["location"]],
        rest_day=TERMS[hire["terms"]].rest_day,
        probation_ends_on=clock.shift_day(hire["day"], agent.policy.probation_days),
    )


def _add_balance(agent: Agent, hire: dict[str, str], user: Row) -> None:
    year, annual = int(hire["day"][:4]), lookups.recall_one(agent, "hr_list_leave_types", kind="annual")
    days = entitlement(agent.policy, hire["day"], year, four_days=hire["terms"] in FOUR_DAYS)
    agent.call("hr_create_leave_balance", user_id=user["id"], type_id=annual["id"], year=year, entitled_days=days)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("one", "with_a_contractor", "half_entered", "intake"),
    obstacles={"address_taken": "with_a_contractor"},
    traps=("missed_follow_up", "skipped_lookup", "lookalike_id", "stopping_early"),
)
