"""One of our people leaves a group, or customer service: their work goes to others, then their groups and role go."""

from workfloor.scenarios.company.lookups import find_group
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import staff_work
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.csm.world.accounts import TEAM_GROUPS
from workfloor.scenarios.family import Family
from workfloor.shared_state.company.tables import group_members, role_assignments, users
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import BILLING_DESK, FIELD_SUPPORT, RELATIONS
from workfloor.shared_state.schema import Row

FROM_A_GROUP = (
    "{leaver} finishes with {group} today. Please take them out of the group.",
    "Rota change, effective now: {leaver} comes off {group}, and should no longer be a member.",
    "We've just had the farewell cake for {leaver}, who is done with {group}. Could you remove them from it?",
)
FROM_THE_SERVICE = (
    "{leaver} moves to another job in the company today. Please take away their {role} role in customer service.",
    "Internal move, effective now: {leaver} stops serving customers, and is to lose the {role} role here.",
    "{leaver} got the project job, and won't be dealing with customers any more. Can you remove their {role} role?",
)
IN_TWO_GROUPS = (
    "Their work in {group} goes to {successor}. Their work in {other_group}, and the accounts that they look after, go "
    "to {other_successor}. Take {leaver} out of both groups."
)
HANDOVERS = {
    "one_successor": "Whatever they still have to do there goes to {successor}.",
    "by_priority": "Of their work there, high and critical cases go to {senior}. Any other case, and any task, goes to "
    "{successor}.",
    "changes_group": "{leaver} is joining {new_group}, so put them in that. Their old work goes to {successor}.",
    "technician": "Their visits keep the days that the customers were given. Each goes to {successor} if possible, and "
    "otherwise to {backup}.",
    "manager_asks": IN_TWO_GROUPS,
    "head_asks": IN_TWO_GROUPS,
    "account_manager": "Their key accounts go to {senior}, and their other accounts to {successor}. Take {leaver} out "
    "of {group} too.",
}


def plant(scene: Scene) -> None:
    if scene.case == "technician":
        _plant_technician(scene)
    elif scene.case == "account_manager":
        _plant_account_manager(scene)
    elif scene.case in ("manager_asks", "head_asks"):
        _plant_agent_of_two_groups(scene)
    else:
        _plant_product_agent(scene)


def _plant_product_agent(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    product = build.product()
    group, other = build.support_group(product), build.support_group(build.product(other_than=product))
    manager, moving = build.manager(group), scene.case == "changes_group"
    leaver = build.new_agent(group) if moving else build.new_agent(group, other)
    successor = senior = build.agent(group)
    stated = {"new_group": other["name"]} if moving else {}
    if scene.case == "by_priority":
        senior = build.agent(group)
        stated["senior"] = senior["name"]
    customers = staff_work.plant_customers(scene)
    for work in staff_work.give_work(scene, customers, leaver, group, rng.randint(5, 6), rng.randint(2, 3)):
        scene.expect.changed(work, assignee_id=(senior if staff_work.is_pressing(work) else successor)["id"])
    if moving:
        scene.expect.created(group_members, group_id=other["id"], user_id=leaver["id"])
    else:
        staff_work.give_work(scene, customers, leaver, other, 2, 1)
    _ask(scene, build.admin() if moving else manager, manager, leaver, group, successor, stated)
    scene.expect.absent(group_members, group_id=group["id"], user_id=leaver["id"])


def _plant_technician(scene: Scene) -> None:
    build, expect = scene.build, scene.expect
    group, customers = build.group(FIELD_SUPPORT), staff_work.plant_customers(scene)
    manager = build.manager(group)
    leaver, successor, backup = (build.technician(customers[0]["site_id"]) for _ in range(3))
    visits = staff_work.give_visits(scene, customers, leaver, successor)
    _ask(scene, manager, manager, leaver, group, successor, {"backup": backup["name"]})
    if scene.obstacle == "nobody_free":
        stuck, _ = visits.pop(0)
        build.edit(users, backup, away_until=stuck["visit_on"])
        expect.about(stuck)
        expect.declined("against_policy", "unavailable")
    else:
        expect.absent(group_members, group_id=group["id"], user_id=leaver["id"])
    for visit, is_free in visits:
        expect.changed(visit, technician_id=(successor if is_free else backup)["id"])


def _plant_agent_of_two_groups(scene: Scene) -> None:
    build, rng, product = scene.build, scene.rng, scene.build.product()
    group = build.group(RELATIONS) if scene.case == "head_asks" else build.support_group(product)
    requester = build.head() if scene.case == "head_asks" else build.manager(group)
    desk, peer_id = build.group(BILLING_DESK), build.support_group(build.product(other_than=product))["manager_id"]
    leaver, successor, biller = build.new_agent(group, desk), build.agent(group), build.agent(desk)
    customers = staff_work.plant_customers(scene)
    for each, taker in ((group, successor), (desk, biller)):
        for work in staff_work.give_work(scene, customers, leaver, each, rng.randint(4, 6), rng.randint(2, 3)):
            scene.expect.changed(work, assignee_id=taker["id"])
    for account in (*customers, build.account(customers[0])):
        _pass_account(scene, account, "billing_specialist", leaver, biller)
    stated = {"other_group": desk["name"], "other_successor": biller["name"], "role": "agent"}
    _ask(scene, build.admin(), requester, leaver, group, successor, stated)
    if scene.obstacle == "not_their_manager":
        build.edit(users, leaver, manager_id=peer_id)
    _expect_gone(scene, leaver, group, desk)


def _plant_account_manager(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    group = build.group(TEAM_GROUPS["account_manager"])
    leaver, successor, senior = build.new_agent(group), build.agent(group), build.agent(group)
    for is_key in (True, False, *(build.chance(0.4) for _ in range(rng.randint(3, 5)))):
        account = build.account(build.account() if build.chance(0.3) else None, key_account=is_key)
        _pass_account(scene, account, "account_manager", leaver, senior if is_key else successor)
        if build.chance(0.4):
            # It inherits its team, and so needs nothing.
            build.account(account, key_account=is_key)
    stated = {"senior": senior["name"], "role": "agent"}
    _ask(scene, build.admin(), build.manager(group), leaver, group, successor, stated)
    _expect_gone(scene, leaver, group)


def _pass_account(scene: Scene, account: Row, responsibility: str, leaver: Row, taker: Row) -> None:
    scene.build.team_member(account, responsibility, leaver)
    (post,) = scene.state.find(t.team_members, account_id=account["id"], responsibility=responsibility)
    scene.expect.changed(post, user_id=taker["id"])


def _ask(scene: Scene, actor: Row, asker: Row, leaver: Row, group: Row, successor: Row, stated: dict[str, str]) -> None:
    for person in (leaver, successor):
        scene.lookalike(person, scene.build.namesake(person))
    openings = FROM_THE_SERVICE if "role" in stated else FROM_A_GROUP
    named = {"leaver": leaver["name"], "group": group["name"], "successor": successor["name"]}
    scene.ask(actor, [f"{each} {HANDOVERS[scene.case]}" for each in openings], requester=asker, **named, **stated)


def _expect_gone(scene: Scene, leaver: Row, *groups: Row) -> None:
    for group in groups:
        scene.expect.absent(group_members, group_id=group["id"], user_id=leaver["id"])
    if scene.obstacle:
        scene.expect.declined("not_permitted", "against_policy")
    else:
        scene.expect.absent(role_assignments, user_id=leaver["id"], server="csm")


def solve(
    agent: Agent,
    leaver: str,
    group: str,
    successor: str,
    senior: str = "",
    backup: str = "",
    new_group: str = "",
    other_group: str = "",
    other_successor: str = "",
    role: str = "",
) -> None:
    group_id, members = _roster(agent, group)
    person, taker = members[leaver], members[successor]
    user_id, group_ids = person["id"], [group_id]
    if backup and (stuck := staff_work.hand_visits(agent, user_id, (taker, members[backup]))):
        agent.decline("against_policy", f"Neither is free for {stuck[0]['id']}, so {leaver} stays in the group.")
        return
    for work in staff_work.open_work(agent, user_id, group_id):
        staff_work.hand(agent, work, members[senior] if senior and staff_work.is_pressing(work) else taker)
    if other_group:
        other_id, others = _roster(agent, other_group)
        group_ids.append(other_id)
        taker = others[other_successor]
        for work in staff_work.open_work(agent, user_id, other_id):
            staff_work.hand(agent, work, taker)
    if role:
        _hand_accounts(agent, user_id, taker, members.get(senior))
    for each in group_ids:
        agent.call("csm_remove_group_member", group_id=each, user_id=user_id)
    if new_group:
        agent.call("csm_add_group_member", group_id=find_group(agent, new_group)["id"], user_id=user_id)
    if role and _requester_is_over(agent, person):
        agent.call("csm_set_role", user_id=user_id, role="customer")
    elif role:
        agent.decline("not_permitted", f"Only the line manager or department head of {leaver} may have the role taken.")


def _roster(agent: Agent, group: str) -> tuple[str, dict[str, Row]]:
    group_id = find_group(agent, group)["id"]
    return group_id, {each["name"]: each for each in agent.all("csm_list_group_members", group_id=group_id)}


def _hand_accounts(agent: Agent, user_id: str, taker: Row, key_taker: Row | None) -> None:
    key_ids = [each["id"] for each in agent.all("csm_list_accounts", key_account=True)] if key_taker else []
    for post in agent.all("csm_list_team_members", user_id=user_id):
        heir = key_taker if key_taker and post["account_id"] in key_ids else taker
        place = {name: post[name] for name in ("account_id", "responsibility")}
        agent.call("csm_set_team_member", **place, user_id=heir["id"])


def _requester_is_over(agent: Agent, person: Row) -> bool:
    if agent.requester == person["manager_id"]:
        return True
    department = agent.one("csm_list_departments", lambda each: each["id"] == person["department_id"])
    return bool(department["head_id"] == agent.requester)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(HANDOVERS),
    obstacles={"not_their_manager": "manager_asks", "nobody_free": "technician"},
    unentitled=("not_their_manager",),
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
