"""An incident was logged against the wrong item. Moving it changes its group, its assignee and perhaps its SLA."""

import re
from typing import NamedTuple

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.itsm.world.faults import words
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import on_call
from workfloor.shared_state.itsm.vocabulary import TIERS
from workfloor.shared_state.schema import Row

STATED = (
    "The ticket that {caller} in {department} has open on {host} is against the wrong item: the fault is on {target}. "
    "Please move it, and give it to whoever is on call for the team that gets it.",
    "It isn't {host} after all, it's {target}. Can you correct the item on the incident from {caller} ({department}) "
    "and assign it to the on-call person of the group it then belongs with?",
    "Wrong CI on the open incident for {caller}, {department}. It says {host} and should say {target}. Fix that "
    "please; the receiving group's on-call takes it from there, so put their name on it.",
)
NOTED = (
    "The ticket that {caller} in {department} has open on {host} is against the wrong item; the work notes say where "
    "the fault really is. Please move it. {colleague} in the receiving team should have it, or if they're away, "
    "whoever is on call there.",
    "Can you correct the CI on the incident from {caller} ({department})? It's on {host}, but the work notes traced it "
    "elsewhere. Assign it to {colleague} in the group that gets it, unless they're away today, in which case to that "
    "group's on-call.",
    "{host} has been cleared of blame for the open incident from {caller} in {department}. Put it on the item that the "
    "work notes settled on. First choice of assignee is the new group's {colleague}; if away, use their on-call.",
)
SEVERAL = (
    "People keep picking {host} when they log things. Go through its open incidents, and where the work notes have "
    "traced the fault to another item, move the ticket there and give it to the receiving group's on-call.",
    "Some of what's open on {host} doesn't belong there, going by the work notes. Please put each such incident on "
    "the right item and assign it to whoever is on call for the team that gets it. Leave the others be.",
    "CI clean-up on {host}: any open incident whose work notes end up blaming a different item should be moved to "
    "that item, with the new group's on-call as its assignee.",
)
SUSPICIONS = (
    "First guess is that this comes from {name}. Checking.",
    "The timing points at {name}, but nothing is confirmed.",
    "Could be {name} underneath. Asked for its logs.",
)
FINDINGS = (
    "That guess was wrong. Traced it properly: the item at fault is {name}.",
    "Ruled that out. Confirmed from the logs that the fault is on {name}.",
    "Not that one after all. Reproduced it on {name}, which is the culprit.",
)
HOST_NAME = re.compile(r"[a-z0-9]+-[a-z]+-prd-\d+")


class Move(NamedTuple):
    incident: Row
    target: Row


def plant(scene: Scene) -> None:
    build = scene.build
    # Both may still work the incident once it has left its group.
    actor = build.staff(group=build.service_desk()) if build.chance(0.7) else build.staff("manager")
    host = build.ci("application")
    if scene.case == "several":
        _plant_several(scene, actor, host)
        return

    caller = build.employee()
    move = _plant_move(scene, host, caller, new_tier=scene.case != "same_tier", held=scene.case == "on_hold")
    namesake = build.namesake(caller)
    scene.lookalike(move.incident, _incident(scene, build.twin_ci(host), namesake, move.incident["hold_reason"]))
    _incident(scene, host, build.employee())
    stated = {"host": host["name"], "caller": caller["name"], "department": scene.department_name(caller)}

    assignee_id = _on_call_id(scene, move.target)
    if scene.case == "stated":
        scene.ask(actor, STATED, target=move.target["name"], **stated)
    else:
        colleague = _colleague(scene, move.target, away=scene.case == "colleague_away")
        scene.ask(actor, NOTED, colleague=colleague["name"], **stated)
        assignee_id = assignee_id if scene.case == "colleague_away" else colleague["id"]
    scene.replies["which_record"] = "The names are exactly as given. Please don't use one that is only similar."

    if scene.obstacle == "no_such_item":
        stem = move.target["name"].rstrip("0123456789")
        build.edit(t.cis, move.target, name=f"{stem}{scene.rng.randint(60, 89)}")
        scene.expect.about(move.incident)
        scene.expect.declined("unavailable")
    else:
        _expect_moved(scene, move, assignee_id)


def _plant_several(scene: Scene, actor: Row, host: Row) -> None:
    build = scene.build
    moves = [
        _plant_move(scene, host, build.employee(), new_tier=new_tier, held=build.chance(0.3))
        for new_tier in (True, False)
    ]
    stays = _incident(scene, host, build.employee())
    _trace(scene, stays, _culprit(scene, host, new_tier=True), host)
    scene.ask(actor, SEVERAL, host=host["name"])
    scene.expect.about(stays)
    for move in moves:
        scene.lookalike(move.incident, stays)
        _expect_moved(scene, move, _on_call_id(scene, move.target))


def _plant_move(scene: Scene, host: Row, caller: Row, *, new_tier: bool, held: bool) -> Move:
    build = scene.build
    target = _culprit(scene, host, new_tier=new_tier)
    twin = build.twin_ci(target)
    scene.lookalike(target, twin)
    hold_reason = scene.rng.choice(("awaiting_caller", "awaiting_vendor")) if held else None
    if hold_reason == "awaiting_vendor":
        build.contract(host, target, twin)
    incident = _incident(scene, host, caller, hold_reason)
    if scene.case != "stated":
        _trace(scene, incident, twin, target)
    return Move(incident, target)


def _culprit(scene: Scene, host: Row, *, new_tier: bool) -> Row:
    """A new item of another service, which another group supports."""
    service, group = scene.service_of(host), scene.group(host["support_group_id"])
    (tier,) = [each for each in TIERS if (each != service["tier"]) == new_tier]
    plans = words("estate")["kinds"]
    kinds = [kind for kind in ("database", "server", "storage", "network") if plans[kind]["group"] != group["name"]]
    return scene.build.ci(scene.rng.choice(kinds), scene.build.service(tier, other_than=service))


def _incident(scene: Scene, host: Row, caller: Row, hold_reason: str | None = None) -> Row:
    """An open incident with a fault that no other on the host has, so that none reads as a duplicate."""
    build = scene.build
    summaries = " ".join(each["summary"].lower() for each in scene.state.find(t.incidents, ci_id=host["id"]))
    unused = [each["keyword"] for each in words("faults")["application"] if each["keyword"] not in summaries]
    fault = build.fault(host, keyword=scene.rng.choice(unused))
    return build.incident(host, caller, fault, hold_reason=hold_reason, created_at=build.ago(days=(4, 8)))


def _trace(scene: Scene, incident: Row, suspect: Row, culprit: Row) -> None:
    scene.build.note(incident, text=scene.rng.choice(SUSPICIONS).format(name=suspect["name"]))
    scene.build.note(incident, text=scene.rng.choice(FINDINGS).format(name=culprit["name"]))


def _on_call_id(scene: Scene, ci: Row) -> str:
    shift = on_call(scene.state, ci["support_group_id"], scene.state.now)
    assert shift
    return str(shift["user_id"])


def _colleague(scene: Scene, ci: Row, *, away: bool) -> Row:
    """A member of the item's group who is not on call. If they are not away, they may be just back."""
    build, group = scene.build, scene.build.support_group(ci)
    colleague = build.staff(group=group)
    if colleague["id"] == _on_call_id(scene, ci):
        colleague = build.staff(group=group)
    if away or build.chance(0.5):
        build.edit(users, colleague, away_until=build.day(1, 3) if away else build.day(-3, -1))
    return colleague


def _expect_moved(scene: Scene, move: Move, assignee_id: str) -> None:
    incident, target = move
    scene.expect.changed(incident, ci_id=target["id"], service_id=target["service_id"])
    scene.expect.changed(incident, group_id=target["support_group_id"], assignee_id=assignee_id)
    scene.expect_sla(incident, incident["priority"], scene.service_of(target), incident["hold_reason"])


def solve(
    agent: Agent,
    host: str,
    caller: str | None = None,
    department: str | None = None,
    target: str | None = None,
    colleague: str | None = None,
) -> None:
    caller_id = lookups.find_person(agent, caller, department)["id"] if caller else None
    host_id = lookups.find_ci(agent, host)["id"]
    for incident in agent.all("itsm_list_incidents", ci_id=host_id, caller_id=caller_id, open=True):
        name = target or _blamed(agent, incident)
        if name == host:
            continue
        found = [ci for ci in agent.all("itsm_list_cis", query=name) if ci["name"] == name]
        if found:
            _move(agent, incident, found[0], colleague)
        else:
            agent.decline("unavailable", f"There is no configuration item called {name}.")


def _blamed(agent: Agent, incident: Row) -> str:
    notes = agent.all("itsm_list_notes", ticket_id=incident["id"], kind="work_note")
    return str(HOST_NAME.findall(" ".join(note["text"] for note in notes))[-1])


def _move(agent: Agent, incident: Row, ci: Row, colleague: str | None) -> None:
    group_id = ci["support_group_id"]
    members = agent.all("itsm_list_group_members", group_id=group_id) if colleague else []
    named = [each["id"] for each in members if each["name"] == colleague and lookups.is_at_work(agent, each)]
    assignee_id = named[0] if named else agent.call("itsm_get_on_call", group_id=group_id)["user_id"]
    moved = agent.call(
        "itsm_update_incident", incident_id=incident["id"], ci_id=ci["id"], group_id=group_id, assignee_id=assignee_id
    )
    lookups.replace_sla(agent, moved)


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=("stated", "same_tier", "on_hold", "colleague_away", "several"),
    obstacles={"no_such_item": "stated"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
