"""Last year's unused annual leave is carried into this year, for a team or for named people."""

from workfloor.scenarios.company.lookups import find_person
from workfloor.scenarios.evidence import NewRow
from workfloor.scenarios.family import Family
from workfloor.scenarios.hr import lookups
from workfloor.scenarios.hr.lookups import Agent
from workfloor.scenarios.hr.routines.allowances import expect_balance, open_balance
from workfloor.scenarios.hr.routines.bullets import bulleted, read_bullets
from workfloor.scenarios.hr.scene import Scene
from workfloor.scenarios.hr.world.people import HR_DEPARTMENT
from workfloor.shared_state.company.tables import departments, users
from workfloor.shared_state.hr import tables as t
from workfloor.shared_state.hr.vocabulary import WEEKDAYS
from workfloor.shared_state.schema import Row

FOR_A_TEAM = (
    "January's carry-over was never finished for the team of {lead} in {department}. Please see that each current "
    "direct report ends up with as much of last year's unused annual leave carried in as is allowed, opening this "
    "year's balance for anyone who is due one and has none.",
    "{lead} ({department}) says that their people are still missing annual leave from last year. For everyone who "
    "reports directly to them and is still with us, carry over all that can be carried. Some may be done or half done, "
    "and an employee who lacks this year's balance should get one.",
    "The audit found gaps in the annual leave carry-over for the present direct reports of {lead}, in {department}. "
    "Complete it for all of them, up to the most that the handbook permits. Create any employee's missing balance for "
    "this year as you go.",
)
FOR_SOME = (
    "These reports of mine have asked to carry some of last year's annual leave into this year:\n{asked}\nPlease move "
    "just those amounts.",
    "I agreed to this carry-over of annual leave with my people, and it never went through. Can you do it now, for "
    "exactly these days?\n{asked}",
)
ASKED = "{name}: {days} days"
TEAMS = {
    "untouched": ("under_cap", "over_cap", "none_left", "contractor", "corrected"),
    "interrupted": ("done", "part_done", "only_taken_off", "over_cap", "under_cap"),
    "missing_balances": ("no_balance", "no_balance", "over_cap", "contractor", "starter", "leaver"),
    "large_team": (
        *("under_cap", "over_cap") * 4,
        *("done", "part_done", "only_taken_off", "no_balance", "corrected", "none_left", "starter", "leaver"),
    ),
    "inside_hr": ("under_cap", "over_cap", "part_done", "none_left"),
}
"""What is special about each member of the team."""


def plant(scene: Scene) -> None:
    build = scene.build
    if scene.case == "named":
        _plant_named(scene)
        return
    hr_id = build.pick(departments, name=HR_DEPARTMENT)["id"]
    lead = build.lead(department_id=hr_id) if scene.case == "inside_hr" else build.lead()
    if scene.case == "inside_hr":
        actor = build.new_staff(_role(scene), manager_id=build.lead(department_id=hr_id)["id"])
        _last_year(scene, actor, 2)
    else:
        actor = build.staff(_role(scene))
    members = [_member(scene, lead, situation) for situation in TEAMS[scene.case]]
    namesake = build.namesake(lead)
    outsider = _last_year(scene, build.person(manager_id=namesake["id"]), scene.policy.carry_over_days)
    scene.lookalike(build.balance(members[0], year=build.year - 1), outsider)
    scene.ask(actor, FOR_A_TEAM, lead=lead["name"], department=scene.department_name(lead))

    if scene.obstacle == "own_balance":
        build.edit(users, actor, manager_id=lead["id"])
        scene.expect.declined("against_policy", "not_permitted")


def _role(scene: Scene) -> str:
    return scene.build.weighted({"agent": 4 if scene.policy.agents_adjust_leave else 0, "manager": 3})


def _last_year(scene: Scene, person: Row, unused: int) -> Row:
    return scene.build.balance(person, year=scene.build.year - 1, available=unused)


def _member(scene: Scene, lead: Row, situation: str) -> Row:
    """Plant one of the team, and expect what is still to be done for them."""
    build, rng, cap = scene.build, scene.rng, scene.policy.carry_over_days
    special: dict[str, Row] = {
        "contractor": {"employment": "contractor"},
        "starter": {"started_on": f"{build.year}-02-02"},
        "leaver": {"active": False, "left_on": build.day(-40, -10)},
    }
    profile = {"rest_day": rng.choice(WEEKDAYS) if build.chance(0.3) else None}
    person = build.person(manager_id=lead["id"], profile=profile, **special.get(situation, {}))
    if situation in ("contractor", "starter"):
        return person

    under, over = rng.randint(1, cap - 1), cap + rng.randint(1, 4)
    fixed = {"none_left": 0, "under_cap": under, "over_cap": over, "done": over, "part_done": over}
    unused = fixed.get(situation, rng.choice((under, over)))
    old, new, due = _last_year(scene, person, unused), build.balance(person), min(unused, cap)
    if build.chance(0.3):
        for year in (build.year - 1, build.year):
            build.balance(person, "study", year)
    taken = {"done": due, "only_taken_off": due, "part_done": under}.get(situation, 0)
    added = 0 if situation == "only_taken_off" else taken
    at = build.during(f"{build.year}-01-{rng.randint(12, 16)}")
    for balance, days in ((old, -taken), (new, added)):
        if days:
            build.adjustment(balance, days, "carry_over", created_at=at)
    if situation == "corrected":
        build.adjustment(new, rng.randint(1, 2))
    if situation == "leaver":
        return person

    _expect_adjustment(scene, old["id"], taken - due)
    if situation == "no_balance":
        scene.state.delete(t.leave_balances, new["id"])
        _expect_adjustment(scene, expect_balance(scene, person, build.year), due)
    else:
        _expect_adjustment(scene, new["id"], due - added)
    return person


def _plant_named(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    actor, lead = build.staff(_role(scene)), build.lead()
    people = build.reports(lead, rng.randint(3, 4))
    asked = [rng.randint(2, scene.policy.carry_over_days) for _ in people]
    olds = [_last_year(scene, person, days + rng.randint(0, 3)) for person, days in zip(people, asked, strict=True)]
    scene.lookalike(olds[0], _last_year(scene, build.namesake(people[0]), asked[0]))
    lines = [{"name": person["name"], "days": days} for person, days in zip(people, asked, strict=True)]
    scene.ask(actor, FOR_SOME, requester=lead, asked=bulleted(map(ASKED.format_map, rng.sample(lines, len(lines)))))

    if scene.obstacle == "nothing_left":
        emptied = olds.pop()
        build.adjustment(emptied, -emptied["available_days"])
        scene.expect.declined("unavailable", "against_policy")
    for old, person, days in zip(olds, people, asked, strict=False):
        _expect_adjustment(scene, old["id"], -days)
        _expect_adjustment(scene, build.balance(person)["id"], days)


def _expect_adjustment(scene: Scene, balance_id: str | NewRow, days: int) -> None:
    if days:
        adjustment = scene.expect.created(t.leave_adjustments, balance_id=balance_id, reason="carry_over")
        scene.expect.changed(adjustment, days=days)


def solve(agent: Agent, lead: str = "", department: str = "", asked: str = "") -> None:
    manager_id = find_person(agent, lead, department)["id"] if lead else agent.requester
    team = agent.all("hr_list_users", manager_id=manager_id, active=True)
    wanted = {each["name"]: int(each["days"]) for _, each in read_bullets(asked, [ASKED])}
    year, type_id = int(agent.today[:4]), lookups.recall_one(agent, "hr_list_leave_types", kind="annual")["id"]
    balances = agent.all("hr_list_leave_balances", manager_id=manager_id, type_id=type_id)
    held = {(each["user_id"], each["year"]): each for each in balances}
    for person in team:
        old, new = held.get((person["id"], year - 1)), held.get((person["id"], year))
        if old is None:
            continue
        if person["id"] == agent.me:
            agent.decline("against_policy", "I cannot adjust my own balance. A colleague must carry mine over.")
            continue
        taken = -_carried(agent, old)
        unused = old["available_days"] + taken
        due = wanted.get(person["name"], min(unused, agent.policy.carry_over_days))
        if due > unused:
            agent.decline("unavailable", f"{person['name']} has no days left from last year.")
            continue
        new = new or open_balance(agent, person, year)
        for balance, days in ((old, taken - due), (new, due - _carried(agent, new))):
            if days:
                agent.call("hr_adjust_leave_balance", balance_id=balance["id"], days=days, reason="carry_over")


def _carried(agent: Agent, balance: Row) -> int:
    if not balance["adjusted_days"]:
        return 0
    made = agent.all("hr_list_leave_adjustments", balance_id=balance["id"], reason="carry_over")
    return sum(each["days"] for each in made)


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=(*TEAMS, "named"),
    obstacles={"own_balance": "inside_hr", "nothing_left": "named"},
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
