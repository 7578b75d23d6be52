"""One caller's incidents: what became of a fault that they reported before, and a caseload with a single group."""

from collections.abc import Iterator
from typing import Any

from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.itsm.world.builder import Fault
from workfloor.scenarios.itsm.world.faults import words
from workfloor.shared_state import clock
from workfloor.shared_state.itsm.vocabulary import OPEN_INCIDENT
from workfloor.shared_state.schema import Row

STILL_USABLE = ("already_open", "came_back")
"""The situations in which the earlier incident is used, and no new one is logged."""


def earlier_incident(scene: Scene, situation: str, caller: Row, fault: Fault, **rating: Any) -> Row:
    """A report of the fault that is `already_open`, may be reopened as it `came_back`, or is `too_late` for that."""
    build, policy = scene.build, scene.policy
    past: Row
    if situation == "already_open":
        past = {"state": scene.rng.choice(("new", "in_progress")), "created_at": build.ago(days=(1, 6))}
    elif situation == "came_back":
        past = {"state": "resolved", "resolved_at": build.ago(days=(0.5, policy.reopen_days - 0.6))}
    elif build.chance(0.6):
        past = {"state": "resolved", "resolved_at": build.ago(days=(policy.reopen_days + 1, policy.reopen_days + 4))}
    else:
        past = {"state": "closed", "resolved_at": build.ago(days=(policy.close_after_days + 1, policy.reopen_days + 4))}
    if "resolved_at" in past:
        past["resolution_code"] = "fixed"
    return build.incident(fault.ci, caller, fault, **rating | past)


def expect_used(scene: Scene, incident: Row) -> None:
    """A new report of its fault goes on this incident, as a comment if it is open and otherwise by reopening it."""
    if incident["state"] in OPEN_INCIDENT:
        scene.expect.about(incident)
        scene.expect_comment(incident)
    else:
        scene.expect.changed(incident, state="in_progress", resolution_code=None)


def put_on_record(agent: Agent, caller_id: str, ci: Row, trouble: str, **values: str) -> Row | None:
    """Comment, reopen or log, as the handbook has it. Returns the incident if it is a new one."""
    symptom = next(each for each in words("faults")[ci["kind"]] if each["phrase"] == trouble)
    report = f"{ci['name']} {trouble}."
    earlier = agent.all("itsm_list_incidents", caller_id=caller_id, ci_id=ci["id"])
    for incident in earlier:
        if incident["state"] in OPEN_INCIDENT:
            agent.call("itsm_add_comment", ticket_id=incident["id"], text=f"Reported again: {report}")
            return None
    since = clock.shift(agent.now, days=-agent.policy.reopen_days)
    for incident in earlier:
        recent = incident["state"] == "resolved" and incident["resolved_at"] > since
        if recent and symptom["keyword"] in incident["summary"].lower():
            agent.call("itsm_reopen_incident", incident_id=incident["id"], reason=report)
            return None
    told = {"summary": report, "description": report, "category": symptom["category"]}
    return agent.call("itsm_create_incident", caller_id=caller_id, ci_id=ci["id"], **told, **values)


def distinct_faults(scene: Scene, group: Row) -> Iterator[Fault]:
    """Faults on new applications that the group supports. No two are alike, so none reads as a duplicate."""
    build = scene.build
    keywords = [each["keyword"] for each in words("faults")["application"]]
    scene.rng.shuffle(keywords)
    for keyword in keywords:
        yield build.fault(build.ci("application", build.service(support_group_id=group["id"])), keyword=keyword)


def on_twin(scene: Scene, fault: Fault) -> Fault:
    """The same fault on a new item with nearly the same name."""
    assert fault.ci
    return scene.build.fault(scene.build.twin_ci(fault.ci), keyword=fault.keyword)
