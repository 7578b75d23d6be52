"""Cases that have grounds for escalation or only seem to, and escalating those that do."""

from collections.abc import Iterable
from typing import Any

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.scene import Scene
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.slas import live_sla
from workfloor.shared_state.csm.vocabulary import SLA_KINDS
from workfloor.shared_state.schema import Row

NEAR_MISSES = ("in_hand", "waiting", "seldom_reopened")


def covered_account(scene: Scene, parent: Row | None = None, **terms: Any) -> Row:
    """A new account whose cases get SLAs."""
    account = scene.build.account(parent)
    scene.build.cover(account, **terms)
    return account


def plant_case(scene: Scene, situation: str, asset: Row, contact: Row | None = None, **values: Any) -> Row:
    """An open case whose first ground is `situation`, or which is one of `NEAR_MISSES`. Later grounds may hold too.

    Whatever the situation, it is old enough to be idle, and was touched lately in a way that is no staff comment.
    """
    build, rng = scene.build, scene.rng
    idle, often = scene.policy.escalate_idle_days, scene.policy.escalate_reopens
    counts = {
        "sla_breach": (0, often),
        "reopened": (often, often + 1),
        "seldom_reopened": (often - 1,),
        "waiting": (0,),
    }
    drawn: Row = {
        "state": "awaiting_info" if situation == "waiting" else "in_progress",
        "priority": build.weighted({"low": 1, "moderate": 5, "high": 2, "critical": 1}),
        "reopen_count": rng.choice(counts.get(situation, (0, often - 1))),
        "created_at": build.ago(days=(idle + 4, idle + 9)),
    }
    case = build.case(asset, contact, late=situation == "sla_breach", **drawn | values)
    contact, worker = scene.row(case["contact_id"]), build.worker(case)
    for _ in range(case["reopen_count"]):
        at = build.soon_after(case["responded_at"], hours=48)
        build.comment(case, contact, f"Reopened: {build.say('came_back')}", created_at=at)
    may_be_idle = situation in ("sla_breach", "reopened") and build.chance(0.5)
    if situation not in ("inactivity", "waiting") and not may_be_idle:
        build.comment(case, worker, created_at=build.ago(days=(1.3, idle - 0.5)))
    lately = build.ago(hours=(2, 30))
    if situation == "waiting" or build.chance(0.5):
        build.work_note(case, worker, created_at=lately)
    else:
        build.comment(case, contact, "Is there any news on this?", created_at=lately)
    return scene.row(case["id"])


def plant_escalated(scene: Scene, asset: Row, **values: Any) -> Row:
    """An overdue case that has been escalated already."""
    case = plant_case(scene, "sla_breach", asset, priority="high", **values)
    scene.build.escalation(case)
    return case


def settle(scene: Scene, case: Row) -> None:
    """Turn an open case into one that has just been fixed. It changes three rows at most, so it suits an obstacle."""
    build = scene.build
    at = build.between(scene.row(case["id"])["updated_at"], build.now)
    for kind in SLA_KINDS:
        if sla := live_sla(scene.state, case["id"], kind):
            build.edit(t.case_slas, sla, stage="completed", paused_at=None, stopped_at=at)
    fixed = {"resolution_code": "fixed", "resolution_notes": "Put right, and tested with the customer."}
    build.edit(t.cases, case, state="resolved", resolved_at=at, **fixed)


def open_escalation(agent: Agent, record_id: str) -> Row | None:
    return next(iter(agent.all("csm_list_escalations", record_id=record_id, state="open")), None)


def close_escalation(agent: Agent, record_id: str) -> None:
    """Close the open escalation of a case or an account, if it has one."""
    if escalation := open_escalation(agent, record_id):
        agent.call("csm_close_escalation", escalation_id=escalation["id"], notes="Nothing is outstanding.")


def escalate_those_due(agent: Agent, cases: Iterable[Row]) -> None:
    """Escalate each of these open cases that has grounds, unless it is escalated already."""
    for each in cases:
        case = lookups.get_case(agent, each["id"])
        ground = lookups.ground_for_escalating(agent, case)
        if ground and not open_escalation(agent, case["id"]):
            lookups.escalate(agent, case, ground)
