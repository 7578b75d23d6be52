"""An employee orders from the catalogue, for themselves or their reports, and asks for the approvals that are due."""

import re
from collections.abc import Sequence

from workfloor.policies.itsm.common import approver_for
from workfloor.policies.rules import listed
from workfloor.scenarios.company.builder import IT_DEPARTMENT
from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.scene import Scene
from workfloor.shared_state.company.tables import departments, groups, users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row

FOR_MYSELF = (
    "Could you order me {items}? It's for a project that starts next month.",
    "I need {items} from the IT catalogue, as agreed at my last review. Please put the order in.",
    "My job has changed and I'm short of kit. Please order {items} for me.",
)
FOR_A_REPORT = (
    "{person} in my team is taking on new duties and needs {items}. Please order that. Any sign-off that falls to me "
    "I'll give myself later.",
    "Please order {items} for {person}, who reports to me and is covering for a colleague. Don't approve anything in "
    "my name, I'll go through my approvals tonight.",
    "For my report {person}, ahead of the quarterly review: {items}. Put the order in, please, and leave any "
    "deciding of approvals to me.",
)
FOR_TWO_REPORTS = (
    "Two of my people are moving to a new project. {person} needs {items}; {second} needs {second_items}. Please "
    "order it all. Any sign-off that falls to me I'll give myself later.",
    "After the desk assessments in my team, please order {items} for {person}, and for {second} {second_items}. "
    "Don't approve anything in my name, I'll go through my approvals tonight.",
    "Kit for two of my reports, who are changing roles. {person}: {items}. {second}: {second_items}. Get that "
    "ordered, please, and leave any deciding of approvals to me.",
)
REPLACING = " to replace the current one"
PHRASE = re.compile(rf"(?:(?P<two>two )|an? )?(?P<name>.+?)(?(two)s)(?: licence|{REPLACING})?")


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    department = build.pick(departments, "name NOT IN (?, 'Executive Office')", IT_DEPARTMENT)
    head = scene.user(department["head_id"])
    area = build.pick(users, "title LIKE '% Manager'", department_id=department["id"])["title"]
    lead = build.person(manager_id=head["id"], title=f"Assistant {area}")
    person, colleague = (build.person(manager_id=lead["id"]) for _ in range(2))

    if scene.case == "for_two_reports":
        orders = [(person, _basket(scene, "large")), (colleague, _basket(scene, "small"))]
        rng.shuffle(orders)
        (person, items), (second, second_items) = orders
        scene.lookalike(person, build.namesake(person))
        stated = {"person": person["name"], "second": second["name"]}
        scene.ask(lead, FOR_TWO_REPORTS, items=_spell(items), second_items=_spell(second_items), **stated)
    elif scene.case == "access":
        items = [*_access(scene), *_basket(scene, rng.choice(("small", "middling")))]
        orders = [(person, items)]
        scene.lookalike(person, build.namesake(person))
        scene.ask(lead, FOR_A_REPORT, person=person["name"], items=_spell(items))
    else:
        if scene.case == "delegated":
            _delegations(scene, person, lead, head)
        elif scene.case == "as_team_lead":
            person = lead
        items = _basket(scene, rng.choice(("small", "middling", "large")) if scene.case == "for_myself" else "large")
        orders = [(person, items)]
        scene.ask(person, FOR_MYSELF, items=_spell(items))

    if scene.obstacle == "withdrawn":
        scene.expect.about(build.edit(t.catalog_items, items.pop(), active=False))
        scene.expect.declined("unavailable")
    elif scene.obstacle == "not_their_report":
        other = build.pick(users, "title LIKE '% Manager' AND id != ?", lead["id"], department_id=department["id"])
        scene.expect.about(build.edit(users, orders.pop()[0], manager_id=other["id"]))
        scene.expect.declined("not_permitted", "against_policy")
    for recipient, wanted in orders:
        _expect_order(scene, recipient, wanted, head)


def _basket(scene: Scene, size: str) -> list[Row]:
    """Items that end with an accessory. Whether they cross a limit depends on the firm."""
    build, rng = scene.build, scene.rng
    accessories = rng.sample(scene.state.find(t.catalog_items, kind="accessory", active=True), rng.randint(2, 3))
    if size == "small":
        items = accessories
    elif size == "middling":
        monitor = build.pick(t.catalog_items, "active AND name LIKE '%monitor'")
        choices = ([monitor, monitor], [monitor, build.catalog_item("software")])
        items = [*rng.choice(choices), accessories[0]]
    else:
        items = [build.pick(t.catalog_items, "active AND kind = 'device' AND name LIKE '%laptop'"), *accessories]
    if items[0]["kind"] == "device":
        scene.lookalike(items[0], _withdrawn_twin(scene, items[0]))
    scene.lookalike(items[-1], _withdrawn_twin(scene, items[-1]))
    return items


def _withdrawn_twin(scene: Scene, item: Row) -> Row:
    name = f"{item['name']} (previous model)"
    changed = {"name": name, "active": False, "price_cents": item["price_cents"] // 125 * 100}
    values = {column: value for column, value in item.items() if column != "id"} | changed
    return scene.state.first(t.catalog_items, name=name) or scene.build.add(t.catalog_items, **values)


def _access(scene: Scene) -> list[Row]:
    """Access to a restricted group, whose manager may have a delegate, and to an open one."""
    build = scene.build
    chosen = [build.pick(groups, kind="access", restricted=restricted) for restricted in (True, False)]
    if build.chance(0.5):
        build.delegation(scene.user(chosen[0]["manager_id"]), build.person())
    scene.rng.shuffle(chosen)
    return [build.catalog_item("access", access_group_id=group["id"]) for group in chosen]


def _delegations(scene: Scene, person: Row, lead: Row, head: Row) -> None:
    """One approver's delegation holds. The other's is over, is yet to start, or is to the person who orders."""
    build = scene.build
    absent, present = scene.rng.sample((lead, head), 2)
    delegate, other = (build.person(manager_id=head["id"]) for _ in range(2))
    build.delegation(absent, delegate)
    build.delegation(absent, other, ends_on=build.day(-60, -15))
    scene.lookalike(delegate, other)
    flaw = scene.rng.choice(("over", "to_come", "interested"))
    if flaw == "over":
        build.delegation(present, other, ends_on=build.day(-9, -2))
    elif flaw == "to_come":
        build.delegation(present, other, starts_on=build.day(3, 9))
    else:
        build.delegation(present, person)


def _spell(items: Sequence[Row]) -> str:
    phrases = []
    for item in {item["id"]: item for item in items}.values():
        name = item["name"][0].lower() + item["name"][1:]
        if item["kind"] == "access":
            phrases.append(name)
        elif item["kind"] == "software":
            phrases.append(f"{_article(name)} {item['name']} licence")
        elif items.count(item) == 2:
            phrases.append(f"two {name}s")
        else:
            phrases.append(f"{_article(name)} {name}{REPLACING if name.endswith(' laptop') else ''}")
    return listed(phrases, "and")


def _article(name: str) -> str:
    return "an" if name[0] in "aeiou" else "a"


def _expect_order(scene: Scene, person: Row, items: Sequence[Row], head: Row) -> None:
    request = scene.expect.created(t.requests, requested_for_id=person["id"])
    for item in items:
        scene.expect.created(t.request_items, request_id=request, item_id=item["id"])
    total, policy = sum(item["price_cents"] for item in items), scene.policy
    limits = ((policy.manager_limit_cents, person["manager_id"]), (policy.head_limit_cents, head["id"]))
    due = [approver_id for limit, approver_id in limits if total > limit]
    joined = [scene.group(item["access_group_id"]) for item in items if item["access_group_id"]]
    due += [group["manager_id"] for group in joined if group["restricted"]]
    scene.expect_approvals(request, [approver_for(scene.state, each, person["id"], scene.state.today) for each in due])


def solve(
    agent: Agent,
    items: str,
    person: str | None = None,
    second: str | None = None,
    second_items: str = "",
    piecemeal: bool = False,
) -> None:
    if person is None:
        _order(agent, agent.call("itsm_get_user", user_id=agent.me), items, piecemeal)
        return
    reports = {user["name"]: user for user in agent.all("itsm_list_users", manager_id=agent.me, active=True)}
    for name, wanted in ((person, items), (second, second_items)):
        if name in reports:
            _order(agent, reports[name], wanted, piecemeal)
        elif name:
            agent.decline("not_permitted", f"{name} is not your direct report, so you cannot order for them.")


def one_item_at_a_time(agent: Agent, **values: str) -> None:
    solve(agent, piecemeal=True, **values)


def _order(agent: Agent, person: Row, wanted: str, piecemeal: bool) -> None:
    items = [item for phrase in re.split(", | and ", wanted) for item in _look_up(agent, phrase)]
    request = agent.call(
        "itsm_create_request",
        requested_for_id=person["id"],
        item_ids=[item["id"] for item in (items[:1] if piecemeal else items)],
        justification="Needed for a change in their work.",
    )
    for item in items[1:] if piecemeal else ():
        request = agent.call("itsm_add_request_item", request_id=request["id"], item_id=item["id"])
    due = []
    if request["total_cents"] > agent.policy.manager_limit_cents:
        due.append(person["manager_id"])
    if request["total_cents"] > agent.policy.head_limit_cents:
        due.append(agent.one("itsm_list_departments", lambda each: each["id"] == person["department_id"])["head_id"])
    for item in items:
        if item["access_group_id"]:
            group = agent.call("itsm_get_group", group_id=item["access_group_id"])
            due += [group["manager_id"]] if group["restricted"] else []
    lookups.ask_approvals(agent, request["id"], due, person["id"])


def _look_up(agent: Agent, phrase: str) -> list[Row]:
    """The item that a phrase names, once for each unit. One that has been withdrawn is declined."""
    parts = PHRASE.fullmatch(phrase)
    assert parts
    name = parts["name"].casefold()
    item = agent.one("itsm_list_catalog_items", lambda each: each["name"].casefold() == name, query=name)
    if not item["active"]:
        agent.decline("unavailable", f"{item['name']} has been withdrawn from the catalogue.")
        return []
    return [item, item] if parts["two"] else [item]


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("for_myself", "as_team_lead", "delegated", "access", "for_two_reports"),
    obstacles={"withdrawn": "delegated", "not_their_report": "for_two_reports"},
    routes=(one_item_at_a_time,),
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
