"""Someone leaves the company, and all that they hold is taken back or handed on."""

from workfloor.scenarios.evidence import Evidence
from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.routines import holdings
from workfloor.scenarios.itsm.scene import Scene
from workfloor.shared_state.company.tables import departments, group_members, groups, role_assignments, users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    "{leaver} at our {site} site left the company today. Please offboard them.",
    "HR confirms that {leaver} ({site}) has just finished their last day. Deactivate the account and do whatever "
    "goes with that.",
    "Leaver, effective now: {leaver}, based in {site}. Can you close everything down?",
)
WITH_SUCCESSOR = (
    "{leaver} at our {site} site left the company today. Please offboard them. {successor} takes over their work and "
    "shifts in {group}.",
    "Leaver, effective now: {leaver}, based in {site}. Close everything down, please. Whatever they still have in "
    "{group}, on-call included, goes to {successor}.",
    "Please deactivate {leaver} ({site}), who has resigned and gone. For {group}, {successor} has agreed to pick up "
    "their open work and on-call.",
)
WITH_REPORTS = (
    "{leaver} at our {site} site left the company today. Please offboard them, and move their reports to {manager}.",
    "HR confirms that {leaver} ({site}) has just finished their last day. Deactivate the account. Their people "
    "report to {manager} from now on.",
    "Leaver, effective now: {leaver}, based in {site}. Close everything down, and make {manager} the line manager of "
    "everyone who reported to them.",
)


def plant(scene: Scene) -> None:
    build = scene.build
    actor = build.staff("admin")
    if scene.case in ("it_staff", "with_successor"):
        teams = [build.support_group()]
        teams.append(build.support_group(other_than=teams[0]))
        leaver = scene.new_agent(*teams)
    else:
        teams, leaver = [], _team_lead(scene) if scene.case == "with_reports" else build.person()
    namesake = build.namesake(leaver)
    scene.lookalike(leaver, namesake)
    _give_belongings(scene, leaver, namesake)
    takers = {group["id"]: group["manager_id"] for group in teams}
    stated = {"leaver": leaver["name"], "site": scene.site_name(leaver)}

    if scene.case == "with_successor":
        group = scene.rng.choice(teams)
        successor = build.staff(group=group)
        takers[group["id"]] = successor["id"]
        scene.ask(actor, WITH_SUCCESSOR, successor=successor["name"], group=group["name"], **stated)
    elif scene.case == "with_reports":
        manager = build.person(manager_id=leaver["manager_id"], title=leaver["title"])
        for _ in range(scene.rng.randint(2, 4)):
            scene.expect.changed(build.person(manager_id=leaver["id"]), manager_id=manager["id"])
        scene.ask(actor, WITH_REPORTS, manager=manager["name"], **stated)
    else:
        scene.ask(actor, WORDINGS, **stated)
    scene.replies["which_person"] = "The notice from HR gives only the name and the site, and I can't reach them today."

    if scene.obstacle == "two_of_that_name":
        build.edit(users, namesake, site_id=leaver["site_id"])
        build.edit(t.cis, build.pick(t.cis, holder_id=namesake["id"]), site_id=leaver["site_id"])
        scene.expect.about(leaver, namesake)
        scene.expect.declined("ambiguous")
        return
    if teams:
        _give_work(scene, leaver, teams, takers)
    _expect_cleared(scene, leaver)


def _team_lead(scene: Scene) -> Row:
    peer = scene.user(scene.build.employee()["manager_id"])
    head_id = scene.state.get(departments, peer["department_id"])["head_id"]
    return scene.build.person(manager_id=head_id, title=f"Assistant {peer['title']}")


def _give_belongings(scene: Scene, leaver: Row, namesake: Row) -> None:
    build, rng = scene.build, scene.rng
    for kind in rng.sample(("phone", "monitor"), rng.randint(0, 2)):
        build.device(kind, leaver)
    if build.chance(0.6):
        build.join(build.pick(groups, kind="access", restricted=False), leaver)
    for key in rng.sample(build.keys(t.licences, "expires_on > ?", scene.state.today), rng.randint(1, 2)):
        for person in (leaver, namesake):
            build.seat(scene.state.get(t.licences, key), person)
    build.request(leaver, state="fulfilled")
    theirs = build.request(namesake)
    for _ in range(rng.randint(0, 2)):
        scene.lookalike(build.request(leaver, [build.catalog_item("device")], "pending"), theirs)


def _give_work(scene: Scene, leaver: Row, teams: list[Row], takers: dict[str, str]) -> None:
    """Open work in each group, which goes to that group's taker, beside work that is over and stays theirs."""
    rng = scene.rng
    kinds, weeks = rng.sample(("task", "problem", "change"), 2), rng.sample(range(6), 2)
    for group, kind, week in zip(teams, kinds, weeks, strict=True):
        work = [holdings.give_ticket(scene, each, leaver, group) for each in ("incident", kind)]
        holdings.expect_handed(scene, [*work, holdings.give_shift(scene, leaver, group, week)], takers[group["id"]])
    holdings.give_ticket(scene, "incident", leaver, teams[0], state="resolved")
    holdings.give_shift(scene, leaver, teams[0], -rng.randint(1, 3))

    def not_promoted(evidence: Evidence) -> str | None:
        held = evidence.state.first(role_assignments, user_id=leaver["id"])
        return held["role"] if held and held["role"] != "agent" else None

    # The handbook does not ask for a leaver's role to be taken away, and a careful admin might do it.
    scene.expect.may_touch(role_assignments, user_id=leaver["id"])
    scene.expect.that("the leaver has no higher role than before", not_promoted)


def _expect_cleared(scene: Scene, leaver: Row) -> None:
    state, expect = scene.state, scene.expect
    expect.changed(leaver, active=False, left_on=state.today)
    for membership in state.find(group_members, user_id=leaver["id"]):
        expect.absent(group_members, group_id=membership["group_id"], user_id=leaver["id"])
    holdings.expect_released(scene, state.find(t.licence_seats, user_id=leaver["id"]))
    for device in state.find(t.cis, holder_id=leaver["id"]):
        holdings.expect_returned(scene, device)
    for request in state.find(t.requests, requested_for_id=leaver["id"], state="open"):
        expect.changed(request, state="cancelled")
        # Its parts may be wound up by hand first, to the same end.
        for line in state.find(t.request_items, request_id=request["id"]):
            expect.changed(line, state="cancelled")
        for approval in state.find(t.approvals, ticket_id=request["id"]):
            expect.changed(approval, state="withdrawn")


def solve(
    agent: Agent, leaver: str, site: str, successor: str | None = None, group: str = "", manager: str | None = None
) -> None:
    fitting = [user for user in lookups.find_people(agent, leaver) if user["site"] == site]
    if len(fitting) > 1:
        agent.call("message_requester", message=f"Which {leaver} in {site} has left?", topics=["which_person"])
        agent.decline("ambiguous", f"Two people called {leaver} work in {site}, and nothing says which has left.")
        return
    user_id = fitting[0]["id"]
    agent.call("itsm_deactivate_user", user_id=user_id)
    joined = agent.all("itsm_list_user_groups", user_id=user_id)
    takers = {each["id"]: each["manager_id"] for each in joined if each["kind"] == "support"}
    if successor:
        (group_id,) = [each["id"] for each in joined if each["name"] == group]
        takers[group_id] = lookups.find_person(agent, successor)["id"]
    if takers:
        for work in (*holdings.open_work(agent, user_id), *holdings.coming_shifts(agent, user_id)):
            holdings.hand(agent, work, takers[work["group_id"]])
    for each in joined:
        agent.call("itsm_remove_group_member", group_id=each["id"], user_id=user_id)
    _take_back(agent, user_id)
    if manager:
        manager_id = lookups.find_person(agent, manager)["id"]
        for report in agent.all("itsm_list_users", manager_id=user_id, active=True):
            agent.call("itsm_update_user", user_id=report["id"], manager_id=manager_id)


def taking_the_role_away_too(agent: Agent, **values: str) -> None:
    solve(agent, **values)
    for call in list(agent.made):
        if call.tool == "itsm_deactivate_user":
            agent.call("itsm_set_role", user_id=call.arguments["user_id"], role="employee")


def _take_back(agent: Agent, user_id: str) -> None:
    for seat in agent.all("itsm_list_seats", user_id=user_id):
        holdings.release(agent, seat)
    for device in agent.all("itsm_list_cis", holder_id=user_id):
        agent.call("itsm_return_device", ci_id=device["id"])
    for request in agent.all("itsm_list_requests", requested_for_id=user_id, state="open"):
        agent.call("itsm_cancel_request", request_id=request["id"], reason="The person it is for has left.")


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("employee", "it_staff", "with_successor", "with_reports"),
    obstacles={"two_of_that_name": "employee"},
    routes=(taking_the_role_away_too,),
    traps=("missed_follow_up", "lookalike_id", "stopping_early"),
)
