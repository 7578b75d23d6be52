"""Last night's change is over, and its notes decide what becomes of it and of all that waited for it."""

from typing import Any

from workfloor.scenarios.evidence import Evidence
from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.itsm.world.builder import Fault
from workfloor.shared_state import clock
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Last night's change on {host} is over, but the paperwork isn't. Close it and its tasks as its notes say. If it "
    "worked and is the recorded fix of a problem, close that problem's tasks and resolve it too.",
    "Whoever did the change on {host} yesterday evening left notes and went to bed. Please close out the change and "
    "its tasks to match. Should it have succeeded, any problem that has it down as the fix needs resolving, tasks "
    "and all.",
    "Can you wrap up the overnight change to {host}? I haven't read how it went. Its tasks and the change itself need "
    "closing, and, only if it was a success, so does any problem whose fix it is, along with that problem's tasks.",
)

PROGRESS = (
    "Under way. The first checks look fine.",
    "The first attempt failed its checks. Trying once more before deciding whether to back out.",
    "Applied on time. Watching it before calling it either way.",
)
WORKED = (
    "All checks pass now, and the fault can no longer be reproduced. No backout needed.",
    "It is in and staying in. The symptom is gone.",
    "Watched it for a good while with no errors at all. Calling this one good.",
)
BACKED_OUT = (
    "The errors came back under load, so I put everything back as it was.",
    "No good in the end. Followed the backout plan, and we are on the old setup again.",
    "The last round of checks did not pass. Reverted before the window ran out.",
)
ALL_DONE = ("Every task on this change was carried out.", "Did all of the tasks here, but have not closed them.")
ONE_SKIPPED = (
    'Skipped "{task}", which turned out not to be needed. Every other task was carried out.',
    'All tasks here were done except "{task}". We no longer need that one.',
)
CHANGE_TASKS = ("Take a backup beforehand", "Tell the affected teams", "Warn the night shift", "Silence the monitoring")
PROBLEM_TASKS = ("Confirm that the fix has held", "Check the logs after the fix", "Retest once the change is in")
VERIFIED = ('"{task}" has been done, with a clean result.', 'Did "{task}" straight after the change. All clear.')


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    host = build.ci()
    group, twin, fault = build.support_group(host), build.twin_ci(host), build.fault(host)
    actor, engineer = build.staff(group=group), build.staff(group=group)
    worked = scene.case != "backed_out"
    change, outcomes = _last_night(scene, fault, engineer, worked)
    twin_fault = build.fault(twin, keyword=fault.keyword)
    twin_change, _ = _last_night(scene, twin_fault, engineer, build.chance(0.5))
    scene.lookalike(change, twin_change)

    waiting = [_awaiting_change(scene, fault, change) for _ in range(rng.randint(1, 2))]
    scene.lookalike(waiting[0], _awaiting_change(scene, twin_fault, twin_change))
    if scene.case == "outage":
        waiting.append(_plant_outage(scene, fault, change))
    is_its_fix = scene.case in ("worked", "backed_out")
    recurring = fault if is_its_fix else build.fault(host, other_than=fault)
    problem, task = _plant_problem(scene, recurring, change if is_its_fix else build.change(fault=recurring), engineer)
    parked = [_awaiting_problem(scene, recurring, problem) for _ in range(rng.randint(1, 2))]
    build.incident(host, fault=build.fault(host, other_than=fault), hold_reason="awaiting_caller")
    scene.ask(actor, WORDINGS, host=host["name"])

    for each, outcome in outcomes:
        expect.changed(each, state=outcome)
    expect.changed(change, state="closed", close_code="successful" if worked else "failed")
    for incident in waiting:
        if worked:
            scene.expect_resolved(incident)
        else:
            scene.expect_hold(incident, None)
    expect.about(problem, *parked)

    if scene.obstacle == "task_with_another_group":
        scene.put_out_of_reach(task, actor)
        expect.declined("not_permitted", "against_policy")
    elif worked and is_its_fix:
        expect.changed(task, state="done")
        expect.changed(problem, state="resolved")
        for incident in parked:
            scene.expect_resolved(incident)


def _last_night(scene: Scene, fault: Fault, engineer: Row, worked: bool) -> tuple[Row, list[tuple[Row, str]]]:
    """A change that is over but not closed, and each of its open tasks with the outcome that the notes give it."""
    build, rng = scene.build, scene.rng
    starts_at = f"{clock.shift_day(scene.state.today, -1)}T{rng.randint(19, 21)}:00:00Z"
    slot: Row = {"starts_at": starts_at, "ends_at": clock.shift(starts_at, hours=3)}
    change = build.change(state="implementing", fault=fault, assignee_id=engineer["id"], **slot)
    tasks = [build.task(change, summary=summary) for summary in rng.sample(CHANGE_TASKS, 2)]
    skipped = rng.choice((None, *tasks))
    texts = (
        rng.choice(PROGRESS),
        rng.choice(WORKED if worked else BACKED_OUT),
        rng.choice(ONE_SKIPPED).format(task=skipped["summary"]) if skipped else rng.choice(ALL_DONE),
    )
    for hour, text in enumerate(texts):
        build.note(change, text=text, at=clock.shift(starts_at, hours=hour, minutes=rng.randint(10, 55)))
    return change, [(task, "cancelled" if task is skipped else "done") for task in tasks]


def _awaiting_change(scene: Scene, fault: Fault, change: Row, **values: Any) -> Row:
    build = scene.build
    values.setdefault("created_at", build.between(change["created_at"], clock.shift(change["starts_at"], hours=-12)))
    again = build.fault(fault.ci, keyword=fault.keyword)
    return build.incident(fault=again, hold_reason="awaiting_change", fix_change_id=change["id"], **values)


def _awaiting_problem(scene: Scene, fault: Fault, problem: Row) -> Row:
    build = scene.build
    again, logged_at = build.fault(fault.ci, keyword=fault.keyword), build.ago(days=(2, 12))
    return build.incident(fault=again, hold_reason="awaiting_problem", problem_id=problem["id"], created_at=logged_at)


def _plant_outage(scene: Scene, fault: Fault, change: Row) -> Row:
    """A waiting incident whose outage has no end. Any end from the start of the change onwards is right."""
    logged_at = clock.shift(change["starts_at"], minutes=-scene.rng.randint(600, 900))
    incident = _awaiting_change(scene, fault, change, impact="high", urgency="medium", created_at=logged_at)
    outage = scene.build.outage(incident)

    def test(evidence: Evidence) -> str | None:
        ends_at = evidence.state.get(t.outages, outage["id"])["ends_at"]
        return None if ends_at and ends_at >= change["starts_at"] else ends_at or "it has no end"

    scene.expect.may_change(outage, "ends_at")
    scene.expect.that(f"outage {outage['id']} ends, no earlier than {change['starts_at']}", test)
    return incident


def _plant_problem(scene: Scene, fault: Fault, fix: Row, engineer: Row) -> tuple[Row, Row]:
    """The host's problem, and its open task, which can be done only once the fix is in."""
    build, rng = scene.build, scene.rng
    values = {"assignee_id": engineer["id"], "fix_change_id": fix["id"], "created_at": build.ago(days=(18, 30))}
    problem = build.problem(fault=fault, state="known_error", **values)
    task = build.task(problem, summary=rng.choice(PROBLEM_TASKS), due_at=None)
    if scene.case == "worked":
        build.note(problem, text=rng.choice(VERIFIED).format(task=task["summary"]), at=fix["ends_at"])
    return problem, task


def solve(agent: Agent, host: str) -> None:
    change = agent.one("itsm_list_changes", ci_id=lookups.find_ci(agent, host)["id"], state="implementing")
    notes = [note["text"] for note in agent.all("itsm_list_notes", ticket_id=change["id"])]
    worked = not any(text in BACKED_OUT for text in notes)
    for task in agent.all("itsm_list_tasks", ticket_id=change["id"], state="open"):
        skipped = any(wording.format(task=task["summary"]) in notes for wording in ONE_SKIPPED)
        agent.call("itsm_close_task", task_id=task["id"], outcome="cancelled" if skipped else "done")
    code = "successful" if worked else "failed"
    agent.call("itsm_close_change", change_id=change["id"], code=code, notes=" ".join(notes))
    for incident in agent.all("itsm_list_incidents", fix_change_id=change["id"], hold_reason="awaiting_change"):
        if worked:
            _resolve(agent, incident, change)
        else:
            lookups.align_sla(agent, agent.call("itsm_resume_incident", incident_id=incident["id"]))
    for problem in agent.all("itsm_list_problems", fix_change_id=change["id"], open=True) if worked else ():
        _finish_problem(agent, problem, change)


def _finish_problem(agent: Agent, problem: Row, change: Row) -> None:
    tasks, mine = agent.all("itsm_list_tasks", ticket_id=problem["id"], state="open"), lookups.my_group_ids(agent)
    for task in tasks:
        if task["group_id"] not in mine and task["created_by_id"] != agent.me:
            agent.decline("not_permitted", f"{problem['id']} stays open, as {task['id']} is with another group.")
            return
        agent.call("itsm_close_task", task_id=task["id"], outcome="done")
    agent.call("itsm_resolve_problem", problem_id=problem["id"])
    for incident in agent.all("itsm_list_incidents", problem_id=problem["id"], hold_reason="awaiting_problem"):
        _resolve(agent, incident, change)


def _resolve(agent: Agent, incident: Row, change: Row) -> None:
    agent.call("itsm_resolve_incident", incident_id=incident["id"], code="fixed", notes=f"Fixed by {change['id']}.")
    for outage in agent.all("itsm_list_outages", incident_id=incident["id"], ended=False):
        agent.call("itsm_update_outage", outage_id=outage["id"], ends_at=change["ends_at"])


def off_hold_first(agent: Agent, host: str) -> None:
    """Take the change's incidents off hold, with their SLAs, before resolving any."""
    change = agent.one("itsm_list_changes", ci_id=lookups.find_ci(agent, host)["id"], state="implementing")
    waiting = agent.all("itsm_list_incidents", fix_change_id=change["id"], hold_reason="awaiting_change")
    for incident in waiting:
        lookups.align_sla(agent, agent.call("itsm_resume_incident", incident_id=incident["id"]))
    solve(agent, host)
    if agent.call("itsm_get_change", change_id=change["id"])["close_code"] == "successful":
        for incident in waiting:
            _resolve(agent, incident, change)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("worked", "backed_out", "problem_awaits_another", "outage"),
    obstacles={"task_with_another_group": "worked"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
    routes=(off_hold_first,),
)
