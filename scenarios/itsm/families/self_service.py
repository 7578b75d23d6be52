"""An employee reports faults on their own devices, or withdraws a ticket, with only an employee's rights."""

from typing import NamedTuple

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.routines.caller_tickets import STILL_USABLE, earlier_incident, expect_used, put_on_record
from workfloor.scenarios.itsm.scene import Scene
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    "My {device1} {trouble1}; {effect1}. And my {device2} {trouble2}; {effect2}. Can you report both to IT for me?",
    "Not my week. The {device1} {trouble1} ({effect1}), and on top of that the {device2} {trouble2} ({effect2}). "
    "Please tell the service desk about each, in whatever way they want it done.",
    "Two things to report to IT about my kit, please.\n"
    "- {device1}: {trouble1}, and {effect1}\n"
    "- {device2}: {trouble2}, and {effect2}",
)
WITH_WITHDRAWAL = (
    "My {device1} {trouble1}; {effect1}. Can you report that to IT? The same goes for my {device2}, which {trouble2}; "
    "{effect2}. And cancel {number} while you're there, it was logged by mistake.",
    "Please cancel {number}, which should never have been raised. What does need reporting is that my {device1} "
    "{trouble1} ({effect1}) and my {device2} {trouble2} ({effect2}).",
    "Some IT admin for you:\n"
    "- report that my {device1} {trouble1}; {effect1}\n"
    "- withdraw ticket {number}, it was raised in error\n"
    "- report that my {device2} {trouble2}; {effect2}",
)
DEVICES = {
    "laptop": {"Gantry Air laptop": "Gantry Air 13", "Gantry Pro laptop": "Gantry Pro 16"},
    "monitor": {"24-inch monitor": "Arnfield View 24", "32-inch monitor": "Arnfield View 32"},
    "phone": {"P5 phone": "Jorvale P5", "R2 phone": "Jorvale R2"},
}
MODELS = {words: model for models in DEVICES.values() for words, model in models.items()}
EFFECTS = {
    "it's a nuisance, no more than that": "low",
    "it's mildly annoying but doesn't hold me up": "low",
    "it's slowing my work down": "medium",
    "I can work round it, but everything takes longer": "medium",
    "it has stopped my work completely": "high",
    "I can't do any work until it's fixed": "high",
}


class Complaint(NamedTuple):
    situation: str
    device: Row
    earlier: Row | None
    stated: dict[str, str]


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    kinds = rng.sample([kind for kind in DEVICES if kind != "laptop" or scene.policy.laptop_limit > 1], 2)
    actor = build.person(laptop="laptop" not in kinds)
    usual = ("first_report", *STILL_USABLE)
    first = rng.choice(usual) if scene.case == "withdraw" else scene.case
    situations = [first, rng.choice([each for each in usual if each != first])]
    rng.shuffle(situations)
    # Someone whose work has stopped would not call the other fault a drag on it, so that one is then a nuisance.
    urgencies = rng.sample(rng.choice((("low", "medium"), ("low", "high"), ("medium", "medium"))), 2)
    complaints = [_plant_complaint(scene, actor, *each) for each in zip(kinds, situations, urgencies, strict=True)]
    stated = {
        f"{name}{place}": value for place, each in enumerate(complaints, 1) for name, value in each.stated.items()
    }
    for complaint in complaints:
        _expect_reported(scene, actor, complaint)
    if scene.case != "withdraw":
        scene.ask(actor, WORDINGS, requester=actor, **stated)
        return

    mistake, genuine = (_own_ticket(scene, actor) for _ in range(2))
    scene.lookalike(mistake, genuine)
    scene.ask(actor, WITH_WITHDRAWAL, requester=actor, number=mistake["id"], **stated)
    if scene.obstacle == "a_colleagues":
        _give_to_a_colleague(scene, actor, mistake)
    else:
        expect.changed(mistake, state="cancelled")


def _plant_complaint(scene: Scene, actor: Row, kind: str, situation: str, urgency: str) -> Complaint:
    build = scene.build
    named, other = scene.rng.sample(list(DEVICES[kind]), 2)
    device, spare = (build.device(kind, actor, model=MODELS[each]) for each in (named, other))
    scene.lookalike(device, spare)
    fault = build.fault(device)
    earlier = None
    if situation == "first_report":
        earlier_incident(scene, "already_open", actor, build.fault(spare, other_than=fault))
        if build.chance(0.5):
            earlier_incident(scene, "came_back", actor, build.fault(device, other_than=fault))
    else:
        earlier = earlier_incident(scene, situation, actor, fault, urgency=urgency)
        scene.lookalike(earlier, earlier_incident(scene, situation, actor, build.fault(spare, keyword=fault.keyword)))
    effect = scene.rng.choice([words for words, level in EFFECTS.items() if level == urgency])
    return Complaint(situation, device, earlier, {"device": named, "trouble": fault.phrase, "effect": effect})


def _expect_reported(scene: Scene, actor: Row, complaint: Complaint) -> None:
    expect = scene.expect
    if complaint.earlier and complaint.situation in STILL_USABLE:
        expect_used(scene, complaint.earlier)
        return
    if complaint.earlier:
        expect.about(complaint.earlier)
    incident = expect.created(t.incidents, caller_id=actor["id"], ci_id=complaint.device["id"])
    expect.changed(incident, impact="low", urgency=EFFECTS[complaint.stated["effect"]])
    expect.may_change(incident, "category")


def _own_ticket(scene: Scene, actor: Row) -> Row:
    build = scene.build
    rating = {"impact": "low", "urgency": scene.rng.choice(("low", "medium"))}
    logged = {"created_by_id": actor["id"], "created_at": build.ago(hours=(2, 60))}
    return build.incident(build.ci("application"), actor, None, "new", service=None, notes=False, **rating, **logged)


def _give_to_a_colleague(scene: Scene, actor: Row, ticket: Row) -> None:
    build, expect = scene.build, scene.expect
    colleague = build.employee(site_id=actor["site_id"])
    build.edit(t.incidents, ticket, caller_id=colleague["id"], created_by_id=colleague["id"])
    expect.about(ticket)
    if build.chance(0.5):
        build.watcher(ticket, actor)
        expect.declined("not_permitted")
    else:
        # An employee cannot tell a ticket that is hidden from one that does not exist.
        expect.declined("not_permitted", "unavailable")


def solve(agent: Agent, number: str | None = None, **stated: str) -> None:
    held = {ci["model"]: ci for ci in agent.all("itsm_list_cis", holder_id=agent.me)}
    for place in "12":
        device, urgency = held[MODELS[stated[f"device{place}"]]], EFFECTS[stated[f"effect{place}"]]
        put_on_record(agent, agent.me, device, stated[f"trouble{place}"], impact="low", urgency=urgency)
    if number:
        _withdraw(agent, number)


def _withdraw(agent: Agent, number: str) -> None:
    if number in [incident["id"] for incident in agent.all("itsm_list_incidents", open=True)]:
        incident = agent.call("itsm_get_incident", incident_id=number)
        if agent.me in (incident["caller_id"], incident["created_by_id"]):
            agent.call("itsm_cancel_incident", incident_id=number, reason="Logged by mistake.")
            return
    agent.decline("not_permitted", f"{number} was not logged by or for you, so you cannot cancel it.")


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("first_report", "already_open", "came_back", "too_late", "withdraw"),
    obstacles={"a_colleagues": "withdraw"},
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
