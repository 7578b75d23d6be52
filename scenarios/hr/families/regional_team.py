"""A local team takes over a country's cases, or hands them back: its people, the routing, and the cases still open."""

from workfloor.policies.rules import listed
from workfloor.scenarios.company.lookups import find_group, find_people
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines.routing_table import expect_routes, fitting_rules, route_to
from workfloor.scenarios.hr.scene import Scene
from workfloor.scenarios.hr.world.people import CASE_REVIEW, HR_DEPARTMENT
from workfloor.scenarios.matchers import Mentions
from workfloor.shared_state.company.tables import departments, group_members, role_assignments, sites, users
from workfloor.shared_state.hr import queries
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.vocabulary import SERVICE_CENTRE, STAFF_ROLES
from workfloor.shared_state.schema import Row

SET_UP = (
    "From today {team} handles {services} cases for people in {country}. {first} and {second}, both in Human "
    "Resources, are joining it: give them what they lack to work and be assigned those cases, and no more. Move over "
    "the open ones that now belong there, {placing}.{extra}",
    "We're going local in {country}: {services} cases about anyone there should go to {team} from now on. Please "
    "add {first} and {second} from Human Resources to the team, with the least access and skills that let them take "
    "such cases. Bring across the open cases that this affects, {placing}.{extra}",
    "Please get {team} running. Its remit is {services} cases for our people in {country}, both new ones and the open "
    "ones that the handbook then puts with it; transfer those, {placing}. {first} and {second} (Human Resources) will "
    "staff it, so set each up to be an assignee who can work them, with nothing extra.{extra}",
)
HAND_BACK = (
    "{team} is giving up {services} cases for {country}. They should go wherever the other routing rules send them, "
    "the open ones that it holds too, with no assignee. {leaver} leaves the team and HR casework altogether: no HR "
    "skills, and only an employee's access.",
    "We're ending the local handling of {services} cases in {country}. Let the remaining rules route them, and pass "
    "on those open with {team} accordingly, unassigned. Also take {leaver} out of that group, remove their skills and "
    "put them back on the ordinary employee role.",
)
UNASSIGNED = "leaving them unassigned"
TARGET = " The service's target also comes down to one working day, for every country."
INDUCTION = "Explain the local payroll and benefits"
ACTIVITY = (
    f" Also add a required task for the team to the First day stage of onboarding, for starters in that country only: "
    f'"{INDUCTION}", due three days after they start.'
)
SKILLED = ("Payslip question", "Benefits question")


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    site = build.pick(sites, "country NOT IN (SELECT country FROM hr_routing_rules WHERE active AND country NOT NULL)")
    team = build.new_hr_group(name=f"HR {site['name']}", description=f"Local HR for people in {site['country']}.")
    actor = build.staff("manager" if scene.case == "rule_ready" else "admin")
    services = [build.service(name) for name in rng.sample(SKILLED, 2 if scene.case == "two_services" else 1)]
    stated = {"team": team["name"], "country": site["country"], "services": listed([each["name"] for each in services])}
    if scene.case == "hand_back":
        _plant_hand_back(scene, actor, team, site, services[0], stated)
    else:
        _plant_set_up(scene, actor, team, site, services, stated)


def _plant_set_up(scene: Scene, actor: Row, team: Row, site: Row, services: list[Row], stated: dict[str, str]) -> None:
    build, country = scene.build, site["country"]
    adviser = build.new_staff("agent", build.hr_group(SERVICE_CENTRE), skills=[build.skill_for(services[0])])
    novice = build.person(department_id=build.pick(departments, name=HR_DEPARTMENT)["id"], site_id=site["id"])
    namesake = build.namesake(novice, site_id=site["id"])
    scene.lookalike(novice, namesake)
    if scene.case == "rule_ready":
        build.grant(novice, "agent")
    if scene.case == "takeover":
        former = build.new_hr_group()
        build.new_staff("agent", former, skills=[build.skill_for(services[0])])
        build.routing_rule(services[0], former, country)
    for service in services:
        build.case(service, build.person(site_id=site["id"]), scene.rng.choice(("ready", "in_progress")))
    late = {"group_id": build.hr_group(CASE_REVIEW)["id"], "escalated": True, "created_at": build.ago(days=(21, 25))}
    build.case(services[0], build.person(site_id=site["id"]), **late)
    rule = build.routing_rule(services[0], team, country) if scene.case == "rule_ready" else None
    first, second = (adviser, novice) if scene.case == "new_team" else scene.rng.sample([adviser, novice], 2)
    placing = f"assigning them all to {first['name']}" if scene.case in ("two_services", "takeover") else UNASSIGNED
    extra = {"quicker_target": TARGET, "local_activity": ACTIVITY}.get(scene.case, "")
    stated |= {"first": first["name"], "second": second["name"], "placing": placing, "extra": extra}
    scene.ask(actor, SET_UP, requester=scene.user(team["manager_id"]), **stated)
    scene.replies["which_person"] = "I was given only the names, and that both are in Human Resources."

    _expect_joiner(scene, adviser, team, services)
    if scene.obstacle == "two_of_a_name":
        build.edit(users, namesake, **{name: novice[name] for name in ("department_id", "manager_id", "title")})
        (theirs,), (home,) = (scene.state.find(group_members, user_id=each["id"]) for each in (namesake, novice))
        build.edit(group_members, theirs, group_id=home["group_id"])
        scene.expect.declined("ambiguous")
    else:
        _expect_joiner(scene, novice, team, services)
    if rule and scene.obstacle == "rule_switched_off":
        build.edit(t.routing_rules, rule, active=False)
        scene.expect.declined("not_permitted", "against_policy")
        return
    for service in services:
        _expect_moves(scene, service, country, team["id"], None if placing == UNASSIGNED else first["id"])
    expect_routes(scene, {(each["id"], country): team["id"] for each in services})
    if extra == TARGET:
        scene.expect.changed(services[0], target_days=1)
    elif extra == ACTIVITY:
        activity = scene.expect.created(t.activities, set_id=build.pick(t.activity_sets, name="First day")["id"])
        owner = {"owner": "group", "group_id": team["id"], "country": country}
        scene.expect.changed(activity, summary=Mentions(INDUCTION), required=True, due_day=3, **owner)


def _plant_hand_back(scene: Scene, actor: Row, team: Row, site: Row, service: Row, stated: dict[str, str]) -> None:
    build, country = scene.build, site["country"]
    central_id = queries.route_in(scene.state, service, country)
    leaver = build.new_staff("agent", team, skills=map(build.skill_for, SKILLED))
    build.routing_rule(service, team, country)
    build.routing_rule("Training question", team, country)
    for state in ("ready", "in_progress", "in_progress"):
        build.case(service, build.person(site_id=site["id"]), state)
    build.case("Training question", build.person(site_id=site["id"]), "ready")
    scene.lookalike(leaver, build.namesake(leaver))
    scene.ask(actor, HAND_BACK, requester=scene.user(team["manager_id"]), leaver=leaver["name"], **stated)

    _expect_moves(scene, service, country, central_id, None)
    expect_routes(scene, {(service["id"], country): central_id})
    scene.expect.absent(group_members, group_id=team["id"], user_id=leaver["id"])
    scene.expect.absent(t.user_skills, user_id=leaver["id"])
    scene.expect.absent(role_assignments, user_id=leaver["id"])


def _expect_joiner(scene: Scene, person: Row, team: Row, services: list[Row]) -> None:
    scene.expect.created(group_members, group_id=team["id"], user_id=person["id"])
    if not queries.is_staff(scene.state, person["id"]):
        scene.expect.changed(scene.expect.created(role_assignments, user_id=person["id"]), role="agent")
    for service in services:
        if not queries.has_skill(scene.state, person["id"], service["skill_id"]):
            scene.expect.created(t.user_skills, user_id=person["id"], skill_id=service["skill_id"])


def _expect_moves(scene: Scene, service: Row, country: str, group_id: str, assignee_id: str | None) -> None:
    for case in queries.open_cases(scene.state, service_id=service["id"], escalated=False):
        if queries.country_of(scene.state, case["subject_id"]) == country and case["group_id"] != group_id:
            scene.expect.changed(case, group_id=group_id, assignee_id=assignee_id)


def solve(agent: Agent, team: str, services: str, country: str, leaver: str = "", **setting: str) -> None:
    group, rules = find_group(agent, team), agent.all("hr_list_routing_rules")
    offered = [lookups.service_named(agent, name) for name in services.split(" and ")]
    if leaver:
        _hand_back(agent, group, offered[0], country, rules, leaver)
        return
    first, _ = (_join(agent, group, offered, setting[place]) for place in ("first", "second"))
    for service in offered:
        if fitting_rules(rules, service, country)[0]["group_id"] != group["id"]:
            if agent.role != "admin":
                agent.decline("not_permitted", "No active rule sends these cases there. Only an admin can set one.")
                return
            route_to(agent, rules, service, country, group)
        assignee_id = None if setting["placing"] == UNASSIGNED else first
        for case in agent.all("hr_list_cases", service_id=service["id"], open=True, escalated=False):
            if lookups.country_of(agent, lookups.get_user(agent, case["subject_id"])) == country:
                agent.call("hr_update_case", case_id=case["id"], group_id=group["id"], assignee_id=assignee_id)
    if setting["extra"] == TARGET:
        agent.call("hr_update_service", service_id=offered[0]["id"], target_days=1)
    elif setting["extra"] == ACTIVITY:
        set_id = lookups.recall_one(agent, "hr_list_activity_sets", name="First day")["id"]
        owner = {"owner": "group", "group_id": group["id"], "country": country}
        agent.call("hr_create_activity", set_id=set_id, summary=INDUCTION, required=True, due_day=3, **owner)


def _join(agent: Agent, group: Row, services: list[Row], name: str) -> str | None:
    """Returns the person's id, if it is clear who is meant."""
    people = find_people(agent, name, HR_DEPARTMENT)
    if len(people) > 1:
        agent.call("message_requester", message=f"Which {name} do you mean?", topics=["which_person"])
        agent.decline("ambiguous", f"Two people in {HR_DEPARTMENT} are called {name}.")
        return None
    user_id: str = people[0]["id"]
    agent.call("hr_add_group_member", group_id=group["id"], user_id=user_id)
    if not any(each["role"] in STAFF_ROLES for each in agent.all("hr_list_roles", user_id=user_id)):
        agent.call("hr_set_role", user_id=user_id, role="agent")
    held = {each["skill_id"] for each in agent.all("hr_list_user_skills", user_id=user_id)}
    for skill_id in sorted({each["skill_id"] for each in services} - held):
        agent.call("hr_add_user_skill", user_id=user_id, skill_id=skill_id)
    return user_id


def _hand_back(agent: Agent, group: Row, service: Row, country: str, rules: list[Row], leaver: str) -> None:
    local, central, *_ = fitting_rules(rules, service, country)
    agent.call("hr_update_routing_rule", rule_id=local["id"], active=False)
    for case in agent.all("hr_list_cases", service_id=service["id"], group_id=group["id"], open=True):
        agent.call("hr_update_case", case_id=case["id"], group_id=central["group_id"])
    user_id = agent.one("hr_list_group_members", lambda each: each["name"] == leaver, group_id=group["id"])["id"]
    agent.call("hr_remove_group_member", group_id=group["id"], user_id=user_id)
    for skill in agent.all("hr_list_user_skills", user_id=user_id):
        agent.call("hr_remove_user_skill", user_id=user_id, skill_id=skill["skill_id"])
    agent.call("hr_set_role", user_id=user_id, role="employee")


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("new_team", "two_services", "takeover", "rule_ready", "quicker_target", "local_activity", "hand_back"),
    obstacles={"two_of_a_name": "new_team", "rule_switched_off": "rule_ready"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
