"""The fix for a major case is out: its children are finished first, and then the case itself."""

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import grounds, outbreaks
from workfloor.scenarios.csm.routines.outbreaks import Outbreak
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.scenarios.matchers import OneOf
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import OPEN_RETURN
from workfloor.shared_state.schema import Row

WORDINGS = (
    "The fix is out for the fault where the {product} {trouble}, and customers were asked to say on their cases "
    "whether it worked. Please resolve the major case and every other open case of that fault. Anything that was "
    "filed under it with a different fault just comes out, and stays open.",
    "Engineering has shipped the cure for the major case on the {product} (it {trouble}), and the customers' replies "
    "are on their cases. Can you resolve it, with all the open cases of the same fault? If one was put under it by "
    "mistake, detach that and leave it open.",
    "Time to wrap up the major case in which the {product} {trouble}. Everyone has had the fix and has "
    "written back, so check what they say. I want all cases of this fault resolved, the major one included, and any "
    "child that is really about something else unhooked and left open.",
)
PARTS = (
    "The tasks still open on these cases have all been carried out. Call off visits, and returns that have not reached "
    "us; a unit that is in the workshop stays there until next week.",
    "Every open task on them is done, and nobody needs a visit or has to send a unit in any more. The workshop won't "
    "finish with what it already has before next week.",
)
ESCALATIONS = (
    "Close the escalations on those that you resolve, too.",
    "None of the resolved ones should be left with an escalation open.",
)
CURED = (
    "The fix has done it. All is well here, thank you.",
    "We have run it since the fix, and the trouble has gone.",
    "Confirmed, it works as it should again.",
    "I had my doubts, but it has not gone wrong once since the fix.",
)
NOT_CURED = "We have had the fix, and it has made no difference. The trouble is just as it was."


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    product = build.new_product()
    sister, group = build.new_product(like=product), build.support_group(product)
    as_manager = scene.case == "escalated" or build.chance(0.25)
    # The front line may edit any case, but not another group's tasks.
    team = group if scene.case == "parts" else rng.choice((group, None))
    actor = build.manager(group) if as_manager else build.agent(team)
    fault, unrelated, mistaken = outbreaks.faults(scene, 3)
    stragglers = rng.randint(1, 2) if scene.case == "stragglers" else 0
    accounts = rng.randint(10, 12) if scene.case == "large" else scene.policy.major_accounts + rng.randint(1, 2)
    outbreak = outbreaks.plant_major(scene, product, fault, accounts + stragglers, stragglers)
    outbreaks.plant_bystanders(scene, outbreak, unrelated, sister)
    if build.chance(0.5):
        outbreaks.plant_major(scene, sister, fault, scene.policy.major_accounts)
    major, cases = outbreak.lead, [*outbreak.others, outbreak.lead]
    replies = [_reply(scene, case, rng.choice(CURED)) for case in cases]
    strangers = []
    if scene.case in ("stranger", "large"):
        strangers.append(outbreaks.adopt(scene, outbreaks.report(scene, product, mistaken), major))

    also: Row = {}
    parts, escalations = [], []
    if scene.case == "parts":
        also["parts"], parts = rng.choice(PARTS), _plant_parts(scene, outbreak)
    if scene.case == "escalated":
        also["escalations"] = rng.choice(ESCALATIONS)
        escalations = [_plant_escalation(scene, case) for case in (major, *rng.sample(outbreak.others, 2))]
    wordings = [wording + "".join(f" {{{name}}}" for name in also) for wording in WORDINGS]
    scene.ask(actor, wordings, product=product["name"], trouble=fault.phrase, **also)

    expect.about(*cases)
    if scene.obstacle == "not_cured":
        build.edit(t.notes, replies[0], text=NOT_CURED)
    elif scene.obstacle == "in_the_workshop":
        rma = build.edit(t.returns, parts.pop(0), state="received")
        build.edit(t.assets, scene.row(rma["asset_id"]), status="in_repair")
    if scene.obstacle:
        _expect_held_back(scene, cases.pop(0), cases.pop())
    for case in cases:
        scene.expect_resolved(case)
        if case in outbreak.others[:stragglers]:
            expect.changed(case, parent_id=OneOf(None, major["id"]))
    for case in strangers:
        expect.changed(case, parent_id=None)
    for part in parts:
        expect.changed(part, state="done" if t.tasks.owns(part["id"]) else "cancelled")
    for escalation in escalations:
        expect.changed(escalation, state="closed")


def _reply(scene: Scene, case: Row, text: str) -> Row:
    """The customer's word on the fix, which is the last on the case."""
    build = scene.build
    at = build.between(max(case["updated_at"], build.ago(hours=(3, 4))), build.now)
    return build.comment(case, scene.row(case["contact_id"]), text, created_at=at)


def _plant_parts(scene: Scene, outbreak: Outbreak) -> list[Row]:
    """The first is a return, and is the only part of the first child."""
    build, (first, *rest) = scene.build, outbreak.others
    tasked = (outbreak.lead, *scene.rng.sample(rest, 2))
    build.task(scene.rng.choice(rest), state="done")
    return [build.rma(first), build.visit(scene.rng.choice(rest)), *map(build.task, tasked)]


def _plant_escalation(scene: Scene, case: Row) -> Row:
    build = scene.build
    for sla in scene.state.find(t.case_slas, case_id=case["id"], kind="resolution"):
        scene.state.delete(t.case_slas, sla["id"])
    priority = "critical" if case["priority"] == "critical" else "high"
    build.sla(build.edit(t.cases, case, priority=priority), "resolution", case["created_at"], late=True)
    return build.escalation(case)


def _expect_held_back(scene: Scene, child: Row, major: Row) -> None:
    # Its customer has replied, so a child that awaits information may be resumed. The handbook judges its SLAs.
    waits = child["state"] == "awaiting_info"
    scene.expect.changed(child, state=OneOf("awaiting_info", "in_progress") if waits else "in_progress")
    if waits:
        scene.expect.may_touch(t.case_slas, case_id=child["id"])
    scene.expect.changed(major, state="in_progress")
    scene.expect.declined("against_policy")


def solve(agent: Agent, product: str, trouble: str, parts: str | None = None, escalations: str | None = None) -> None:
    product_id = lookups.find_product(agent, product)["id"]
    cases = outbreaks.open_cases_by_fault(agent, product_id)[str(lookups.symptom_in(trouble))]
    major = agent.one("csm_list_cases", product_id=product_id, major_state="accepted", open=True)
    for child in agent.all("csm_list_cases", parent_id=major["id"], open=True):
        if child not in cases:
            agent.call("csm_update_case", case_id=child["id"], clear=["parent_id"])
    held: list[str] = []
    for case in (*(each for each in cases if each != major), major):
        is_cured = lookups.comments(agent, case["id"])[-1]["text"] in CURED
        is_free = not parts or _finish_parts(agent, case["id"])
        if not (is_cured and is_free) or (held and case == major):
            held.append(case["id"])
            continue
        agent.call(
            "csm_resolve_case", case_id=case["id"], resolution_code="fixed", resolution_notes="The fix cured it."
        )
        if escalations:
            grounds.close_escalation(agent, case["id"])
    if held:
        agent.decline("against_policy", f"{held[0]} cannot be resolved yet, so neither can the major case.")


def _finish_parts(agent: Agent, case_id: str) -> bool:
    """Whether nothing is left unfinished."""
    for task in agent.all("csm_list_tasks", case_id=case_id, state="open"):
        agent.call("csm_close_task", task_id=task["id"], outcome="done")
    for visit in agent.all("csm_list_visits", case_id=case_id, state="booked"):
        agent.call("csm_close_visit", visit_id=visit["id"], outcome="cancelled")
    returns = [each for each in agent.all("csm_list_returns", case_id=case_id) if each["state"] in OPEN_RETURN]
    for each in returns:
        if each["state"] == "authorised":
            agent.call("csm_cancel_return", return_id=each["id"])
    return all(each["state"] == "authorised" for each in returns)


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=("children", "stranger", "stragglers", "parts", "escalated", "large"),
    obstacles={"not_cured": "children", "in_the_workshop": "parts"},
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
