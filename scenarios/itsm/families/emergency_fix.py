"""An emergency change is raised to mend the open incident on a host, freeze or no freeze."""

import re
from collections.abc import Sequence

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.routines import change_calendar as calendar
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.itsm.world.faults import Fault
from workfloor.scenarios.matchers import Mentions
from workfloor.shared_state.itsm import slas
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.queries import group_named
from workfloor.shared_state.itsm.vocabulary import LEVELS, priority_of
from workfloor.shared_state.schema import Row

WORDINGS = (
    "We know how to mend the open incident on {host}. Raise an emergency change for it from {start} to {end}, {risk} "
    'risk, backout plan "{backout}". The work: {fix}{extras}',
    "Emergency change on {host} please, to fix the incident that's open on it. {fix} We start at {start} and will be "
    'done by {end}. Risk is {risk}, and the backout plan is "{backout}".{extras}',
    "The fix for the current {host} incident can't wait for the usual process, so put it in as an emergency change. "
    '{fix} Planned start {start}, planned end {end}, risk {risk}. Backout plan: "{backout}".{extras}',
)
HOLDS = (
    " Put the incident on hold awaiting the change.",
    " The incident should show as on hold for this change in the meantime.",
    " Until then, have the incident wait on hold for the change.",
)
TASK_LISTS = (" The change needs these tasks: {}.", " Add tasks to the change: {}.", " Tasks to go on the change: {}.")
TASKS = {
    "Take a backup beforehand": "Storage and Backup",
    "Drain the load balancer": "Network Operations",
    "Silence the host alarms": "Server Operations",
    "Grant temporary admin access": "Identity and Security",
    "Tell the affected teams": "Service Desk",
}
SEVERE = (("high", "high"), ("high", "medium"), ("medium", "high"))


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    service = calendar.unfrozen_service(scene)
    host = build.ci(rng.choice(("application", "database", "server", "storage")), service)
    actor = build.staff(group=build.support_group(host))
    affected = calendar.plant_dependants(scene, host)
    fault = build.fault(host)
    incident = _severe_incident(scene, host, fault, "awaiting_vendor" if scene.case == "held_for_vendor" else None)
    build.incident(host, state="closed")
    twin = build.twin_ci(host)
    scene.lookalike(host, twin)
    scene.lookalike(incident, _severe_incident(scene, twin, build.fault(twin, keyword=fault.keyword)))

    slot = calendar.period(build.ahead(hours=(2, 8)), rng.randint(1, 3))
    if scene.case == "in_a_freeze" or build.chance(0.3):
        build.blackout(service, starts_at=calendar.at(scene, -1), ends_at=calendar.at(scene, rng.randint(2, 4)))
    if scene.case == "delegated" or build.chance(0.25):
        build.delegation(calendar.board_manager(scene))
    else:
        calendar.idle_delegation(scene, calendar.board_manager(scene))

    holds = scene.case in ("hold", "held_for_vendor") or (scene.case == "tasks" and build.chance(0.5))
    tasks = rng.sample(list(TASKS), rng.randint(2, 3)) if scene.case == "tasks" else []
    risk, backout = rng.choice(LEVELS), rng.choice(calendar.BACKOUT_PLANS)
    start, end = map(calendar.spell_moment, slot.values())
    stated = {"host": host["name"], "fix": fault.fix, "start": start, "end": end, "risk": risk, "backout": backout}
    scene.ask(actor, WORDINGS, extras=_extras(scene, holds, tasks), **stated)

    if scene.obstacle == "only_moderate":
        _rate_as_moderate(scene, incident, fault)
        expect.about(incident)
        expect.declined("against_policy")
        return

    approvers = calendar.approvers_today(scene, host, "emergency", risk, actor["id"])
    change = scene.expect_change(
        host, "emergency", affected, approvers, risk=risk, backout_plan=Mentions(backout), **slot
    )
    expect.changed(incident, fix_change_id=change)
    if holds:
        scene.expect_hold(incident, "awaiting_change")
    for title in tasks:
        task = expect.created(t.tasks, ticket_id=change, summary=Mentions(title))
        expect.changed(task, group_id=group_named(scene.state, TASKS[title])["id"])


def _severe_incident(scene: Scene, host: Row, fault: Fault, hold_reason: str | None = None) -> Row:
    build, (impact, urgency) = scene.build, scene.rng.choice(SEVERE)
    caller = build.employee()
    logged = {"created_by_id": caller["id"], "created_at": build.ago(hours=(1, 9))}
    return build.incident(host, caller, fault, impact=impact, urgency=urgency, hold_reason=hold_reason, **logged)


def _extras(scene: Scene, holds: bool, tasks: Sequence[str]) -> str:
    listed = "; ".join(f'"{title}" for {TASKS[title]}' for title in tasks)
    return (scene.rng.choice(HOLDS) if holds else "") + (scene.rng.choice(TASK_LISTS).format(listed) if tasks else "")


def _rate_as_moderate(scene: Scene, incident: Row, fault: Fault) -> None:
    build, state = scene.build, scene.state
    description = f"{fault.description} {build.say('impact_medium')} {build.say('urgency_medium')}"
    rating = {"impact": "medium", "urgency": "medium", "priority": priority_of("medium", "medium")}
    incident = build.edit(t.incidents, incident, description=description, **rating)
    tier = scene.service_of(incident)["tier"]
    (definition,) = state.find(t.sla_definitions, priority=incident["priority"], tier=tier, active=True)
    (sla,) = slas.live_slas(state, incident["id"])
    due_at = slas.due_at(state, definition, incident["site_id"], sla["started_at"])
    build.edit(t.incident_slas, sla, definition_id=definition["id"], due_at=due_at)


def solve(agent: Agent, host: str, fix: str, start: str, end: str, risk: str, backout: str, extras: str) -> None:
    ci = lookups.find_ci(agent, host)
    incident = agent.one("itsm_list_incidents", ci_id=ci["id"], open=True)
    if incident["priority"] not in ("high", "critical"):
        agent.decline("against_policy", f"{incident['id']} is only of {incident['priority']} priority.")
        return
    slot = {"starts_at": calendar.read_moment(start), "ends_at": calendar.read_moment(end)}
    if agent.call("itsm_find_change_conflicts", ci_id=ci["id"], **slot)["changes"]:
        agent.decline("against_policy", f"Another change to {host} is booked for that time.")
        return
    change = agent.call(
        "itsm_create_change",
        summary=f"Fix: {incident['summary']}",
        description=fix,
        kind="emergency",
        risk=risk,
        backout_plan=backout,
        ci_id=ci["id"],
        group_id=ci["support_group_id"],
        **slot,
    )
    agent.call("itsm_update_incident", incident_id=incident["id"], fix_change_id=change["id"])
    lookups.see_change_through(agent, change)
    if "on hold" in extras:
        lookups.align_sla(agent, agent.call("itsm_hold_incident", incident_id=incident["id"], reason="awaiting_change"))
    for title, group in re.findall(r'"([^"]+)" for ([^;.]+)', extras):
        group_id = lookups.find_group(agent, group)["id"]
        agent.call("itsm_create_task", ticket_id=change["id"], summary=title, group_id=group_id)


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=("in_a_freeze", "delegated", "hold", "held_for_vendor", "tasks"),
    obstacles={"only_moderate": "delegated"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
