"""A fault turns out to hit more people, which changes the incident's priority and all that hangs on it."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.scene import Scene
from workfloor.shared_state.itsm.vocabulary import priority_of
from workfloor.shared_state.schema import Row

WORDINGS = (
    "The {host} trouble that {caller} in {department} reported is bigger than we thought: {spread}. "
    "Please update the ticket.",
    "Just had a call about {host}. It isn't only {caller} ({department}) any more, {spread}. "
    "Can you bring their incident up to date?",
    "Update on the ticket from {caller} in {department} about {host}: {spread}. Nothing else about it has changed.",
)
WITH_DUPLICATES = (
    "The {host} trouble that {caller} in {department} reported is bigger than we thought: {spread}. "
    "Please update the ticket. {others}",
    "Update on the ticket from {caller} in {department} about {host}: {spread}. {others}",
)
OTHERS = (
    "The other open tickets on that same item are all duplicates of it.",
    "Anything else still open on that item is the same fault, so tidy those up as duplicates.",
)
SPREAD = {
    "the rest of their team has it too": "medium",
    "four more people have it as well": "medium",
    "the whole department has it now": "high",
    "everyone at their site is affected": "high",
}


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    host = build.ci("application")
    actor = build.staff(group=build.support_group(host))
    caller = build.employee()
    fault = build.fault(host)
    urgency = "high" if scene.case == "work_stopped" else rng.choice(("low", "medium"))
    hold_reason = "awaiting_caller" if scene.case == "on_hold" else None
    state = "on_hold" if hold_reason else "in_progress"
    rating: Row = {"impact": "low", "urgency": urgency, "created_at": build.ago(hours=(20, 70))}
    incident = build.incident(host, caller, fault, state=state, hold_reason=hold_reason, **rating)

    # A namesake has the same trouble on a host with nearly the same name.
    namesake, twin = build.namesake(caller), build.twin_ci(host)
    rating["created_at"] = build.ago(hours=(20, 70))
    scene.lookalike(incident, build.incident(twin, namesake, build.fault(twin, keyword=fault.keyword), **rating))

    spread = rng.choice([words for words, impact in SPREAD.items() if impact == "high" or scene.case != "work_stopped"])
    stated = {
        "host": host["name"],
        "caller": caller["name"],
        "department": scene.department_name(caller),
        "spread": spread,
    }
    duplicates = []
    if scene.case == "duplicates":
        for state in rng.choices(("new", "in_progress"), k=rng.randint(1, 3)):
            duplicates.append(
                build.incident(
                    host,
                    state=state,
                    fault=build.fault(host, keyword=fault.keyword),
                    created_at=build.ago(hours=(1, 19)),
                )
            )
        build.incident(host, state="resolved", created_at=build.ago(hours=(10, 19)))
        scene.ask(actor, WITH_DUPLICATES, others=rng.choice(OTHERS), **stated)
    else:
        scene.ask(actor, WORDINGS, **stated)

    if scene.obstacle == "with_another_group":
        scene.put_out_of_reach(incident, actor)
        expect.about(incident)
        expect.declined("not_permitted")
        return

    priority, service = priority_of(SPREAD[spread], urgency), scene.service_of(host)
    expect.changed(incident, impact=SPREAD[spread])
    scene.expect_sla(incident, priority, service, hold_reason)
    scene.expect_alert(incident, priority, incident["group_id"], service)
    for duplicate in duplicates:
        expect.changed(duplicate, parent_id=incident["id"])


def solve(agent: Agent, host: str, caller: str, department: str, spread: str, others: str | None = None) -> None:
    person = lookups.find_person(agent, caller, department)
    on_host = agent.all("itsm_list_incidents", ci_id=lookups.find_ci(agent, host)["id"], open=True)
    (found,) = [each for each in on_host if each["caller_id"] == person["id"]]
    incident = agent.call("itsm_get_incident", incident_id=found["id"])
    if not lookups.may_edit_incident(agent, incident):
        agent.decline("not_permitted", f"{incident['id']} is with {incident['group']}, which I am not in.")
        return
    incident = agent.call("itsm_update_incident", incident_id=incident["id"], impact=SPREAD[spread])
    lookups.replace_sla(agent, incident)
    lookups.alert_if_due(agent, incident)
    for duplicate in on_host if others else ():
        if duplicate["id"] != incident["id"]:
            agent.call("itsm_update_incident", incident_id=duplicate["id"], parent_id=incident["id"])


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("spread", "work_stopped", "on_hold", "duplicates"),
    obstacles={"with_another_group": "spread"},
    traps=("missed_follow_up", "lookalike_id", "stopping_early"),
)
