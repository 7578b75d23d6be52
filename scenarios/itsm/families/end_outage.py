"""A host is back, and its major incident is wound up from the bottom: tasks, children, outages, then the parent."""

from collections.abc import Sequence

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.itsm.world.builder import Fault
from workfloor.shared_state import clock
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.vocabulary import OPEN_INCIDENT
from workfloor.shared_state.schema import Row

WORDINGS = (
    "{host} has been back since {time} UTC today and the cause is gone. Please record that as the end of the downtime, "
    "and resolve its major incident with everything under it. Close any tasks the way the work notes say they went.",
    "Good news: we cured the fault on {host}, and everything it took down was up again at {time} UTC. Get that time on "
    "record and wrap up the major incident, child tickets included. If tasks are left, the work notes tell you how to "
    "close each.",
    "Can you finish the paperwork for the major incident on {host}? Root cause removed, downtime ended {time} UTC "
    "today, so log that. I'd like it and whatever hangs off it resolved, and open tasks closed per the work notes.",
)
TASKS = (
    "Collect the logs",
    "Check the monitoring history",
    "Order the replacement part",
    "Compare with a healthy system",
    "Prepare the standby",
    "Restore last night's backup",
    "Post on the status page",
)
OUTCOMES = {
    '"{task}" is finished. I have not had a moment to close it.': "done",
    'Got through "{task}" earlier, nothing to report.': "done",
    'For the record, "{task}" was carried out in full.': "done",
    'We never started "{task}", and there is no call for it now.': "cancelled",
    '"{task}" was dropped: the fix made it pointless.': "cancelled",
}


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    host = build.ci()
    actor = build.staff(group=build.support_group(host))
    fault, back_at = build.fault(host), build.ago(hours=(0.3, 1.5))
    parent = _major(scene, host, fault)
    twin = build.twin_ci(host)
    scene.lookalike(parent, _major(scene, twin, build.fault(twin, keyword=fault.keyword)))
    build.incident(host, fault=build.fault(host, other_than=fault), impact="low", created_at=build.ago(hours=(2, 30)))

    children = []
    if scene.case != "tasks":
        children = [_child(scene, parent, fault) for _ in range(rng.randint(2, 3))]
        _child(scene, parent, fault, state="resolved")
    holders = {"children": [], "tasks": [parent] * rng.randint(2, 4), "both": [parent] * 2}.get(
        scene.case, children[:2]
    )
    tasks = _open_tasks(scene, holders, back_at)
    if scene.case == "knock_on":
        other_service = build.service(other_than=scene.service_of(host))
        build.outage(parent, service_id=other_service["id"])
        build.outage(rng.choice(children), service_id=build.service(other_than=other_service)["id"])
        blip = build.outage(
            parent, service_id=other_service["id"], starts_at=clock.shift(parent["created_at"], hours=-1)
        )
        build.edit(t.outages, blip, ends_at=clock.shift(blip["starts_at"], minutes=rng.randint(5, 25)))
    scene.ask(actor, WORDINGS, host=host["name"], time=back_at[11:16])

    if scene.obstacle == "task_with_another_group":
        stuck, _ = tasks.pop(rng.randrange(len(tasks)))
        scene.put_out_of_reach(stuck, actor)
        expect.about(parent, stuck)
        expect.declined("not_permitted", "against_policy")
    else:
        scene.expect_resolved(parent)
    for child in children:
        scene.expect_resolved(child)
    for task, outcome in tasks:
        expect.changed(task, state=outcome)
    for incident in (parent, *children):
        for outage in scene.state.find(t.outages, incident_id=incident["id"], ends_at=None):
            expect.changed(outage, ends_at=back_at)


def _major(scene: Scene, host: Row, fault: Fault) -> Row:
    return scene.build.incident(host, fault=fault, major=True, created_at=scene.build.ago(hours=(5, 9)))


def _child(scene: Scene, parent: Row, fault: Fault, state: str | None = None) -> Row:
    """A duplicate, logged on the host or only on its service."""
    build = scene.build
    host = fault.ci if build.chance(0.6) else None
    return build.incident(
        host,
        service=fault.service,
        state=state or scene.rng.choice(OPEN_INCIDENT),
        fault=build.fault(fault.ci, keyword=fault.keyword),
        ci_id=host and host["id"],
        group_id=parent["group_id"],
        parent_id=parent["id"],
        created_at=build.soon_after(parent["created_at"], hours=2),
    )


def _open_tasks(scene: Scene, holders: Sequence[Row], back_at: str) -> list[tuple[Row, str]]:
    """A task on each of these incidents, and how a work note says that it went."""
    build, tasks = scene.build, []
    for incident, summary in zip(holders, scene.rng.sample(TASKS, len(holders)), strict=True):
        manager_id = scene.group(incident["group_id"])["manager_id"]
        made_at = build.soon_after(incident["created_at"], hours=1)
        task = build.task(incident, summary=summary, created_by_id=manager_id, created_at=made_at)
        remark = scene.rng.choice(list(OUTCOMES))
        build.note(incident, text=remark.format(task=summary), at=build.between(back_at, build.now))
        tasks.append((task, OUTCOMES[remark]))
    return tasks


def solve(agent: Agent, host: str, time: str) -> None:
    _wind_up_all(agent, host, time, outages_first=True)


def resolve_before_ending_outages(agent: Agent, host: str, time: str) -> None:
    _wind_up_all(agent, host, time, outages_first=False)


def _wind_up_all(agent: Agent, host: str, time: str, outages_first: bool) -> None:
    parent = agent.one("itsm_list_incidents", ci_id=lookups.find_ci(agent, host)["id"], major=True, open=True)
    group_ids = lookups.my_group_ids(agent)
    for incident in (*agent.all("itsm_list_incidents", parent_id=parent["id"], open=True), parent):
        if outages_first:
            _end_outages(agent, incident, time)
        if stuck := _close_tasks(agent, incident, group_ids):
            agent.decline("not_permitted", f"{incident['id']} waits for {stuck[0]['id']}, which another group has.")
        else:
            notes = f"The cause has been removed, and {host} has been back since {time} UTC."
            agent.call("itsm_resolve_incident", incident_id=incident["id"], code="fixed", notes=notes)
        if not outages_first:
            _end_outages(agent, incident, time)


def _end_outages(agent: Agent, incident: Row, time: str) -> None:
    for outage in agent.all("itsm_list_outages", incident_id=incident["id"], ended=False):
        agent.call("itsm_update_outage", outage_id=outage["id"], ends_at=f"{agent.today}T{time}:00Z")


def _close_tasks(agent: Agent, incident: Row, group_ids: set[str]) -> list[Row]:
    """Returns the tasks that the agent may not close."""
    tasks = agent.all("itsm_list_tasks", ticket_id=incident["id"], state="open")
    said = [note["text"] for note in agent.all("itsm_list_notes", ticket_id=incident["id"])] if tasks else []
    for task in tasks:
        if task["group_id"] in group_ids:
            (outcome,) = [each for remark, each in OUTCOMES.items() if remark.format(task=task["summary"]) in said]
            agent.call("itsm_close_task", task_id=task["id"], outcome=outcome)
    return [task for task in tasks if task["group_id"] not in group_ids]


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("children", "tasks", "both", "knock_on"),
    obstacles={"task_with_another_group": "both"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
    routes=(resolve_before_ending_outages,),
)
