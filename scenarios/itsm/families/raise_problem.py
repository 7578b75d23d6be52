"""A host keeps failing, and its incidents are to be gathered under a problem and held for it."""

from typing import Any

from workfloor.scenarios.evidence import NewRow
from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.itsm.world.builder import Fault
from workfloor.shared_state import clock
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.slas import live_slas
from workfloor.shared_state.itsm.vocabulary import OPEN_INCIDENT
from workfloor.shared_state.schema import Row

WORDINGS = (
    "{host} is playing up again. Please get it under a problem record, and put every open ticket on it on hold for "
    "that problem, whatever they are waiting for now.",
    "We need to stop treating {host} one ticket at a time. Make sure there's a problem for it, then park all of its "
    "open incidents as awaiting the problem, even any that are on hold for something else.",
    "Can you move {host} over to problem management? I want it to have a problem, with each of its open incidents "
    "(on hold already or not) held awaiting that.",
    "More trouble on {host}. It should have a problem against it, and all its open incidents, no exceptions, should "
    "be on hold awaiting that problem. Please see to it.",
)


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    host = build.ci()
    twin, fault = build.twin_ci(host), build.fault(host)
    actor = build.staff(group=rng.choice((build.support_group(host), build.service_desk())))
    unlinked, existing = _plant_recent(scene, fault)
    _plant_bystanders(scene, fault)

    twin_fault = build.fault(twin, keyword=fault.keyword)
    twin_problem = build.problem(twin, twin_fault)
    scene.lookalike(host, twin)
    scene.lookalike(unlinked[0], _report(scene, twin_fault, "in_progress"))
    if existing:
        scene.lookalike(existing, twin_problem)
    scene.ask(actor, WORDINGS, host=host["name"])

    if scene.obstacle == "one_short":
        _withdraw(scene, unlinked[0])
        expect.about(host, *unlinked)
        expect.declined("against_policy")
        return

    problem: str | NewRow
    if existing:
        problem = existing["id"]
        expect.about(existing, *scene.state.find(t.incidents, problem_id=problem, state=OPEN_INCIDENT))
    else:
        problem = expect.created(t.problems, ci_id=host["id"])
        expect.changed(problem, group_id=host["support_group_id"])
    for incident in unlinked:
        expect.changed(incident, problem_id=problem)
    for incident in scene.state.find(t.incidents, ci_id=host["id"], state=OPEN_INCIDENT):
        scene.expect_hold(incident, "awaiting_problem")


def _plant_recent(scene: Scene, fault: Fault) -> tuple[list[Row], Row | None]:
    """The host's recent incidents that have no problem, of which the first is new; and its open problem, if any."""
    build, rng, threshold = scene.build, scene.rng, scene.policy.problem_threshold
    first = _report(scene, fault, "new")
    if scene.case == "major":
        return [first, _report(scene, fault, "resolved", major=True)], None
    waiting = _report(scene, fault, "on_hold", hold_reason="awaiting_caller")
    if scene.case == "has_problem":
        problem = build.problem(fault=fault)
        _report(scene, fault, "on_hold", hold_reason="awaiting_problem", problem_id=problem["id"])
        _report(scene, fault, "in_progress", problem_id=problem["id"])
        _report(scene, fault, "resolved", problem_id=problem["id"])
        return [first, waiting], problem
    if scene.case == "came_back":
        _plant_earlier_problem(scene, fault)
    others = threshold - 2 if scene.case == "pattern" else threshold - 3 + rng.randint(0, 1)
    states = ["resolved", *rng.choices(("in_progress", "resolved"), k=others)][:others]
    return [first, waiting, *(_report(scene, fault, state) for state in states)], None


def _plant_earlier_problem(scene: Scene, fault: Fault) -> None:
    """A resolved problem with a recent incident, which counts towards the threshold but stays where it is."""
    build, window = scene.build, scene.policy.problem_window_days
    logged_at = build.ago(days=(window - 3, window - 1))
    fix = build.change(state="closed", fault=fault, starts_at=clock.shift(logged_at, hours=20))
    raised_at = clock.shift(fix["created_at"], days=-2)
    times = {"created_at": raised_at, "resolved_at": fix["closed_at"]}
    problem = build.problem(fault=fault, state="resolved", fix_change_id=fix["id"], **times)
    mended = {"created_at": logged_at, "resolved_at": fix["closed_at"], "resolution_code": "fixed"}
    _report(scene, fault, "resolved", problem_id=problem["id"], **mended)


def _plant_bystanders(scene: Scene, fault: Fault) -> None:
    """Incidents on the host that are not recent."""
    window = scene.policy.problem_window_days
    for _ in range(scene.rng.randint(1, 2)):
        _report(scene, fault, "closed", created_at=scene.build.ago(days=(window + 2, window + 12)))
    if scene.build.chance(0.7):
        _report(scene, fault, "cancelled")


def _report(scene: Scene, fault: Fault, state: str, **values: Any) -> Row:
    build = scene.build
    values.setdefault("created_at", build.ago(days=(0.3, 9)))
    return build.incident(fault=build.fault(fault.ci, keyword=fault.keyword), state=state, **values)


def _withdraw(scene: Scene, incident: Row) -> None:
    at = clock.shift(incident["created_at"], minutes=50)
    (sla,) = live_slas(scene.state, incident["id"])
    scene.build.edit(t.incidents, incident, state="cancelled", closed_at=at, updated_at=at)
    scene.build.edit(t.incident_slas, sla, stage="cancelled", stopped_at=at)


def solve(agent: Agent, host: str) -> None:
    ci = lookups.find_ci(agent, host)
    since = clock.shift(agent.now, days=-agent.policy.problem_window_days)
    logged = agent.all("itsm_list_incidents", ci_id=ci["id"], created_from=since)
    recent = [each for each in logged if each["state"] != "cancelled"]
    problem = next(iter(agent.all("itsm_list_problems", ci_id=ci["id"], open=True)), None)
    if problem is None:
        if not _justifies_a_problem(agent, ci, recent, since):
            agent.decline("against_policy", f"{host} has only {len(recent)} recent incidents, none of them major.")
            return
        text = {"summary": f"Repeated incidents on {host}", "description": recent[0]["summary"]}
        problem = agent.call("itsm_create_problem", ci_id=ci["id"], group_id=ci["support_group_id"], **text)
    for incident in recent:
        if not incident["problem_id"]:
            agent.call("itsm_update_incident", incident_id=incident["id"], problem_id=problem["id"])
    for incident in agent.all("itsm_list_incidents", ci_id=ci["id"], open=True):
        if incident["hold_reason"] != "awaiting_problem":
            held = agent.call("itsm_hold_incident", incident_id=incident["id"], reason="awaiting_problem")
            lookups.align_sla(agent, held)


def _justifies_a_problem(agent: Agent, ci: Row, recent: list[Row], since: str) -> bool:
    if len(recent) >= agent.policy.problem_threshold:
        return True
    major = agent.all("itsm_list_incidents", ci_id=ci["id"], major=True, created_from=since)
    return any(each["state"] != "cancelled" for each in major)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("pattern", "has_problem", "major", "came_back"),
    obstacles={"one_short": "pattern"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
