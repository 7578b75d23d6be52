"""A change is raised for a stated time. The templates decide its kind, and the firm and the directory its approvers."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.routines import change_calendar as calendar
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.matchers import Mentions
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.vocabulary import LEVELS, LIVE_CI
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Please raise a change to {work} on {host}, from {start} to {end}. Make it a standard change if a template allows. "
    'Otherwise it is a normal one, {risk} risk, with the backout plan "{backout}".',
    "We need to {work} on {host}, starting {start} and finishing {end}. Can you put the change in? Standard if that "
    'work qualifies; if not, go normal with {risk} risk and "{backout}" as the backout plan.',
    "New change for {host}, please: {work}. Start {start}, end {end}. I can't remember whether we have a template we "
    'can use for that. If we do, use it. If not, it\'s a normal change, risk {risk}, backout plan "{backout}".',
)
# Each piece of work, with the kind of host that it is done on and the template that bears its name.
TEMPLATED = {
    "restart the application services": ("application", "Restart application services"),
    "rotate the application secrets": ("application", "Rotate application secrets"),
    "rebuild the database indexes": ("database", "Rebuild database indexes"),
    "apply the monthly patches": ("server", "Apply monthly patches"),
    "extend a volume by a tenth": ("storage", "Extend a volume"),
}
UNFIT_TEMPLATE = {
    "shrink the database files": ("database", "Shrink database files"),
    "apply the quarterly patches by hand": ("server", "Apply quarterly patches"),
    "apply this month's patches": ("storage", "Apply monthly patches"),
}
UNTEMPLATED = {
    "upgrade the runtime": ("application", None),
    "turn on encryption at rest": ("database", None),
    "add memory": ("server", None),
    "upgrade the controller firmware": ("storage", None),
}
WORK: dict[str, tuple[str, str | None]] = {**TEMPLATED, **UNFIT_TEMPLATE, **UNTEMPLATED}


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    choices = {"templated": [*TEMPLATED], "unfit_template": [*UNFIT_TEMPLATE]}
    work = rng.choice(choices.get(scene.case, [*UNFIT_TEMPLATE, *UNTEMPLATED]))
    host_kind, template_name = WORK[work]
    service = calendar.unfrozen_service(scene)
    host = build.ci(host_kind, service)
    actor = build.staff(group=build.support_group(host))
    affected = calendar.plant_dependants(scene, host)
    starts_at = calendar.at(scene, scene.policy.lead_days + rng.randint(1, 14), rng.randint(17, 21))
    slot = calendar.period(starts_at, rng.randint(1, 3))

    # Neither of these is a bar: one is to another item, and the other of another service.
    twin = build.twin_ci(host)
    scene.lookalike(host, twin)
    build.change(twin, **slot)
    blackout = calendar.blackout_elsewhere(scene, service, starts_at)

    _plant_stand_ins(scene, service, actor)
    risk, backout = rng.choice(LEVELS), rng.choice(calendar.BACKOUT_PLANS)
    start, end = map(calendar.spell_moment, slot.values())
    scene.ask(actor, WORDINGS, work=work, host=host["name"], start=start, end=end, risk=risk, backout=backout)

    if scene.obstacle == "blackout":
        build.edit(t.blackouts, blackout, service_id=rng.choice((service["id"], None)))
        expect.about(host)
        expect.declined("against_policy")
    elif scene.obstacle == "retired_host":
        build.edit(t.cis, host, status="retired")
        expect.about(host)
        expect.declined("against_policy", "unavailable")
    elif scene.case == "templated":
        (template,) = scene.state.find(t.change_templates, name=template_name)
        scene.expect_change(host, "standard", affected, (), template_id=template["id"], **slot)
    else:
        approvers = calendar.approvers_today(scene, host, "normal", risk, actor["id"])
        scene.expect_change(host, "normal", affected, approvers, risk=risk, backout_plan=Mentions(backout), **slot)


def _plant_stand_ins(scene: Scene, service: Row, actor: Row) -> None:
    build, owner = scene.build, scene.user(service["owner_id"])
    if scene.case == "delegated":
        build.delegation(owner)
    elif scene.case == "own_service":
        build.edit(t.services, service, owner_id=actor["id"])
    elif scene.case == "delegated_to_author" and owner["id"] != actor["id"]:
        build.delegation(owner, actor)
    else:
        calendar.idle_delegation(scene, owner)
    if build.chance(0.3):
        build.delegation(calendar.board_manager(scene))


def solve(agent: Agent, work: str, host: str, start: str, end: str, risk: str, backout: str) -> None:
    ci = lookups.find_ci(agent, host)
    if ci["status"] not in LIVE_CI:
        agent.decline("against_policy", f"{host} is {ci['status']}, so no change may be raised for it.")
        return
    slot = {"starts_at": calendar.read_moment(start), "ends_at": calendar.read_moment(end)}
    if bars := calendar.conflicts(agent, ci["id"], **slot):
        agent.decline("against_policy", f"That time overlaps {', '.join(bars)}.")
        return
    usable = agent.all("itsm_list_change_templates", ci_kind=ci["kind"], active=True)
    if fitting := [each for each in usable if each["name"] == WORK[work][1]]:
        terms = {"kind": "standard", "template_id": fitting[0]["id"]}
    else:
        terms = {"kind": "normal", "risk": risk, "backout_plan": backout}
    summary = f"{work.capitalize()} on {host}"
    change = agent.call(
        "itsm_create_change",
        summary=summary,
        description=f"{summary}, as requested.",
        ci_id=ci["id"],
        group_id=ci["support_group_id"],
        **slot,
        **terms,
    )
    lookups.see_change_through(agent, change)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("templated", "unfit_template", "delegated", "own_service", "delegated_to_author"),
    obstacles={"blackout": "templated", "retired_host": "delegated"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
