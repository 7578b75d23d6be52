"""Resolved incidents are closed when they are due, unless the caller has since said that the fault is back."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.scene import Scene
from workfloor.shared_state import clock
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.vocabulary import SERVICE_DESK
from workfloor.shared_state.schema import Row

SWEEPS = (
    "Please go through the resolved incidents {which} and close those that have waited long enough. If a caller has "
    "said since that the fault is back, get it worked on again instead. {fresh}",
    "Housekeeping on the resolved tickets {which}: close whatever is due for closing, but where the caller reports "
    "that it has come back since we resolved it, we need a live ticket again. {fresh}",
    "Time to clear out the resolved incidents {which}. Any whose caller has told us that the fault returned after the "
    "fix should go back into work; close the rest as far as the handbook allows. {fresh}",
)
FRESH = (
    "Should that take a new ticket, give it the old one's caller, item, impact and urgency, and close the old one.",
    "Where it has to be a new incident, keep the same caller, item and rating, and the old one can then be closed.",
)
COMEBACKS = (
    "Some callers may have written on resolved incidents on {host} to say that the fault is back since the fix. Please "
    "reopen those. Don't close anything, that is done separately.",
    "I hear the fixes on {host} haven't all held. Check its resolved tickets and reopen each one whose caller has "
    "reported it back since it was resolved. Leave the others as they are.",
    "Could you reopen any resolved incident on {host} where the caller has since told us it is happening again? No "
    "closing today, please.",
)
BACK = (
    "It has started again, exactly as before.",
    "Thanks for the fix, but I am afraid it did not last. Same fault today.",
    "This was fine for a while and now it is back.",
    "Sorry to be a pain: I have just had the very same problem again.",
)
CONTENT = (
    "All good since the fix, thank you.",
    "I thought it was back this morning, but that was my own mistake. It works.",
    "Tried it again today and it has not come back.",
    "Back from leave, and happy to say that this is working.",
)
SETS = {
    "close_only": ("due", "due", "content", "relapsed_earlier", "young", "young"),
    "came_back": ("due", "content", "relapsed_earlier", "back", "young"),
    "too_late": ("due", "content", "back_late", "back", "young"),
    "one_caller": ("due", "relapsed_earlier", "young"),
    "reopen_only": ("back", "back", "content", "relapsed_earlier", "young"),
}


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    while build.support_group(host := build.ci("application"))["name"] == SERVICE_DESK:
        pass
    closing = scene.case != "reopen_only"
    role = "manager" if closing and not scene.policy.agents_close_incidents else "agent"
    actor = build.staff(role, group=build.support_group(host), outside=None if closing else build.service_desk())
    kinds = [*SETS[scene.case], *rng.choices(("due", "young", "content"), k=rng.randint(0, 1))]
    if scene.case == "one_caller":
        person = build.person()
        kinds += rng.choices(("back", "back_late"), k=2)
        planted = [(kind, _resolved(scene, kind, build.twin_ci(host), person)) for kind in kinds]
        stray = _resolved(scene, kinds[0], host, build.namesake(person))
        stated = {"caller": person["name"], "department": scene.department_name(person)}
        which = "that have {caller} in {department} as their caller"
    else:
        planted = [(kind, _resolved(scene, kind, host, build.employee())) for kind in kinds]
        stray = _resolved(scene, kinds[0], build.twin_ci(host), build.employee())
        build.incident(host, impact="low")
        stated, which = {"host": host["name"]}, "on {host}"
    scene.lookalike(planted[0][1], stray)
    if closing:
        scene.ask(actor, [each.replace("{which}", which) for each in SWEEPS], fresh=rng.choice(FRESH), **stated)
    else:
        scene.ask(actor, COMEBACKS, **stated)

    expect.about(*(incident for _, incident in planted))
    if scene.obstacle == "with_another_group":
        _, stuck = planted.pop(rng.randrange(2))
        scene.put_out_of_reach(stuck, actor)
        expect.declined("not_permitted")
    for kind, incident in planted:
        if kind == "back":
            expect.changed(incident, state="in_progress", resolution_code=None)
        elif closing and kind != "young":
            expect.changed(incident, state="closed")
        if kind == "back_late":
            ci = scene.state.get(t.cis, incident["ci_id"])
            scene.expect_logged(scene.user(incident["caller_id"]), ci, incident["impact"], incident["urgency"])


def _resolved(scene: Scene, kind: str, ci: Row, caller: Row) -> Row:
    """A resolved incident, at least half a day from the boundaries that decide what becomes of it."""
    build, rng = scene.build, scene.rng
    wait, window = scene.policy.close_after_days, scene.policy.reopen_days
    days = {
        "young": (0.5, wait - 0.5),
        "back": (wait + 0.5 if build.chance(0.6) else 0.5, window - 0.5),
        "back_late": (window + 1, window + 5),
    }.get(kind, (wait + 0.5, window + 5))
    incident = build.incident(ci, caller, resolved_at=build.ago(days=days), resolution_code="fixed")
    if kind == "relapsed_earlier":
        at = build.between(incident["created_at"], clock.shift(incident["resolved_at"], minutes=-15))
        build.note(incident, "comment", caller, "It cleared up by itself for a bit, and now it is back.", at)
    elif kind in ("back", "back_late"):
        if build.chance(0.4):
            build.note(incident, "comment", caller, CONTENT[0], build.soon_after(incident["resolved_at"], hours=1))
        build.note(incident, "comment", caller, rng.choice(BACK), build.ago(hours=(0.5, 10)))
    elif kind == "content" or (kind == "young" and build.chance(0.4)):
        build.note(incident, "comment", caller, rng.choice(CONTENT), build.ago(hours=(0.5, 10)))
    return scene.state.get(t.incidents, incident["id"])


def solve(agent: Agent, fresh: str | None = None, **which: str) -> None:
    for incident in _find_resolved(agent, **which):
        is_back = _is_back(agent, incident)
        if is_back and agent.now < clock.shift(incident["resolved_at"], days=agent.policy.reopen_days):
            _reopen(agent, incident)
            continue
        if is_back:
            _log_anew(agent, agent.call("itsm_get_incident", incident_id=incident["id"]))
        if fresh and agent.now >= clock.shift(incident["resolved_at"], days=agent.policy.close_after_days):
            agent.call("itsm_close_incident", incident_id=incident["id"])


def _find_resolved(agent: Agent, host: str = "", caller: str = "", department: str = "") -> list[Row]:
    if host:
        return agent.all("itsm_list_incidents", ci_id=lookups.find_ci(agent, host)["id"], state="resolved")
    person = lookups.find_person(agent, caller, department)
    return agent.all("itsm_list_incidents", caller_id=person["id"], state="resolved")


def _is_back(agent: Agent, incident: Row) -> bool:
    since = {"created_by_id": incident["caller_id"], "created_from": incident["resolved_at"]}
    return any(note["text"] in BACK for note in agent.all("itsm_list_notes", ticket_id=incident["id"], **since))


def _reopen(agent: Agent, found: Row) -> None:
    incident = agent.call("itsm_get_incident", incident_id=found["id"])
    if lookups.may_edit_incident(agent, incident):
        agent.call("itsm_reopen_incident", incident_id=incident["id"], reason="The caller says that it is back.")
    else:
        agent.decline("not_permitted", f"{incident['id']} is with {incident['group']}, which I am not in.")


def _log_anew(agent: Agent, old: Row) -> None:
    kept = {name: old[name] for name in ("summary", "category", "impact", "urgency", "caller_id", "ci_id")}
    group_id = agent.call("itsm_get_ci", ci_id=old["ci_id"])["support_group_id"]
    description = f"The fault of {old['id']} is back. {old['description']}"
    lookups.alert_if_due(agent, agent.call("itsm_create_incident", description=description, group_id=group_id, **kept))


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=tuple(SETS),
    obstacles={"with_another_group": "reopen_only"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
