"""A host is decommissioned, once what depends on it has been moved and what was planned for it called off."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.scene import Scene
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.vocabulary import LIVE_CI
from workfloor.shared_state.schema import Row

WORDINGS = (
    "We're decommissioning {host}. Anything not retired that depends directly on it should depend on {replacement} "
    "instead, and any changes planned for it are off. Then retire it.",
    "{replacement} takes over from {host}. Please switch the old one's direct dependants across (bar retired ones), "
    "cancel whatever changes are still to be made to it, and retire it.",
    "Three things for {host}, which is end of life: cancel any upcoming changes to it; re-point the items that need it "
    "directly, unless they're retired, to {replacement}; and mark it retired.",
)
LEAVE = (
    "Any incident still open on it can be resolved as fixed, since the fault goes with the hardware.",
    "If it has open incidents, resolve them as fixed: the move cures them.",
    "You can resolve its open incidents as fixed while you're there.",
)
DEPENDANT_KINDS = {"server": ("application", "database"), "storage": ("server", "database")}


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    host = build.ci(rng.choice(list(DEPENDANT_KINDS)))
    replacement, staging = build.twin_ci(host), build.twin_ci(host, environment="staging")
    scene.lookalike(host, staging)
    scene.lookalike(replacement, build.twin_ci(replacement, environment="staging"))
    actor = build.staff("manager")
    dependants = _plant_dependants(scene, host, staging)
    moved = dependants[-1:] if scene.case == "half_moved" else []
    for dependant in moved:
        build.depends(dependant, replacement)
    needed = [build.ci("network", scene.service_of(host)) for _ in range(rng.randint(1, 2))]
    for each in needed:
        build.depends(host, each)
        build.depends(staging, each)

    changes = _plant_changes(scene, host, staging)
    settled = build.incident(host, state="resolved", notes=False)
    incidents = [build.incident(host) for _ in range(rng.randint(1, 2) if scene.case == "open_incidents" else 0)]
    build.incident(staging)
    stated = {"host": host["name"], "replacement": replacement["name"]}
    if incidents:
        scene.ask(actor, [f"{wording} {{leave}}" for wording in WORDINGS], leave=rng.choice(LEAVE), **stated)
    else:
        scene.ask(actor, WORDINGS, **stated)

    expect.about(host, replacement, *dependants)
    if scene.obstacle == "replacement_retired":
        build.edit(t.cis, replacement, status="retired")
        expect.declined("unavailable", "against_policy")
        return

    for dependant in dependants:
        expect.absent(t.ci_dependencies, ci_id=dependant["id"], depends_on_id=host["id"])
        if dependant not in moved:
            expect.created(t.ci_dependencies, ci_id=dependant["id"], depends_on_id=replacement["id"])
    for change in changes:
        _expect_cancelled(scene, change)
    if scene.obstacle == "open_incident":
        _unresolve(scene, settled)
        expect.about(settled)
        expect.declined("against_policy")
        return

    for incident in incidents:
        scene.expect_resolved(incident)
    expect.changed(host, status="retired")
    for each in needed:
        expect.absent(t.ci_dependencies, ci_id=host["id"], depends_on_id=each["id"])


def _plant_dependants(scene: Scene, host: Row, staging: Row) -> list[Row]:
    """The host's live direct dependants. Beside them are a retired one, an indirect one and a staging twin."""
    build, rng, service = scene.build, scene.rng, scene.service_of(host)
    kinds = DEPENDANT_KINDS[host["kind"]]
    statuses = ("in_use", *rng.choices(LIVE_CI, k=rng.randint(1, 2)))
    dependants = [build.ci(rng.choice(kinds), service, status=status) for status in statuses]
    retired = build.twin_ci(dependants[0], status="retired")
    for dependant in (*dependants, retired):
        build.depends(dependant, host)
    # Its link should have gone when it was retired, so clearing it now does no harm.
    scene.expect.may_touch(t.ci_dependencies, ci_id=retired["id"], depends_on_id=host["id"])
    build.depends(build.ci("application"), dependants[0])
    on_staging = build.twin_ci(dependants[0], environment="staging")
    build.depends(on_staging, staging)
    scene.lookalike(dependants[0], retired, on_staging)
    return dependants


def _plant_changes(scene: Scene, host: Row, staging: Row) -> list[Row]:
    """The changes that are still to be made to the host."""
    build = scene.build
    build.change(host, state="closed")
    elsewhere = build.change(staging)
    if scene.case == "planned_changes":
        changes = [build.change(host)]
        scene.lookalike(changes[0], elsewhere)
        if build.chance(0.5):
            changes.append(build.change(host, state="awaiting_approval"))
        return changes
    return [build.change(host, state="draft")] if scene.case == "half_moved" else []


def _expect_cancelled(scene: Scene, change: Row) -> None:
    scene.expect.changed(change, state="cancelled")
    if change["state"] == "scheduled":
        for person_id in dict.fromkeys((scene.service_of(change)["owner_id"], change["assignee_id"])):
            scene.expect_notification(change, person_id)


def _unresolve(scene: Scene, incident: Row) -> None:
    cleared = dict.fromkeys(("resolution_code", "resolution_notes", "resolved_at"))
    (sla,) = scene.state.find(t.incident_slas, incident_id=incident["id"])
    scene.build.edit(t.incidents, incident, state="in_progress", **cleared)
    scene.build.edit(t.incident_slas, sla, stage="running", stopped_at=None)


def solve(agent: Agent, host: str, replacement: str, leave: str | None = None) -> None:
    old, new = lookups.find_ci(agent, host), lookups.find_ci(agent, replacement)
    for change in agent.all("itsm_list_changes", ci_id=old["id"], open=True):
        _cancel(agent, change, old)
    if new["status"] not in LIVE_CI:
        agent.decline("unavailable", f"{replacement} is {new['status']}, so nothing can move and {host} has to stay.")
        return
    _move_dependants(agent, old, new)
    for incident in agent.all("itsm_list_incidents", ci_id=old["id"], open=True):
        if not leave:
            agent.decline("against_policy", f"{host} cannot be retired while {incident['id']} is open.")
            return
        agent.call("itsm_resolve_incident", incident_id=incident["id"], code="fixed", notes=f"{host} was replaced.")
    agent.call("itsm_retire_ci", ci_id=old["id"])
    for link in agent.all("itsm_list_dependencies", ci_id=old["id"]):
        agent.call("itsm_remove_dependency", ci_id=old["id"], depends_on_id=link["depends_on_id"])


def _move_dependants(agent: Agent, old: Row, new: Row) -> None:
    moved = {link["ci_id"] for link in agent.all("itsm_list_dependencies", depends_on_id=new["id"])}
    for dependant in agent.all("itsm_get_ci_impact", ci_id=old["id"]):
        if dependant["steps"] == 1 and dependant["status"] in LIVE_CI:
            if dependant["id"] not in moved:
                agent.call("itsm_add_dependency", ci_id=dependant["id"], depends_on_id=new["id"])
            agent.call("itsm_remove_dependency", ci_id=dependant["id"], depends_on_id=old["id"])


def _cancel(agent: Agent, change: Row, ci: Row) -> None:
    agent.call("itsm_cancel_change", change_id=change["id"], reason=f"{ci['name']} is being decommissioned.")
    if change["state"] == "scheduled":
        owner_id = agent.call("itsm_get_service", service_id=ci["service_id"])["owner_id"]
        for person_id in dict.fromkeys((owner_id, change["assignee_id"])):
            lookups.notify(agent, person_id, change["id"], f"{change['id']} has been cancelled.")


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("dependants", "planned_changes", "half_moved", "open_incidents"),
    obstacles={"open_incident": "planned_changes", "replacement_retired": "dependants"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
