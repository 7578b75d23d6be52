"""The incidents that await a caller are gone through, and each is moved on, or not, by what they have since said."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.routines.caller_tickets import distinct_faults, on_twin
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.itsm.world.builder import Fault
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.itsm.vocabulary import priority_of
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Could you go through the incidents that are on hold awaiting {caller} in {department}? Where they've answered our "
    "latest question, take it off hold, and re-rate it if the answer calls for that; or resolve it if they say they "
    "need nothing more. The rest stay as they are.",
    "{caller} ({department}) says we're sitting on their replies. Check each of their tickets that awaits the caller. "
    "If they have replied since we last asked, resolve it if they're happy for it to end there, and otherwise get it "
    "moving again with a rating that fits what they say. No reply, no change.",
    "Hold review for {caller}, {department}, awaiting-caller incidents only. Our last question still unanswered by "
    "them: leave it. Answered: off hold, with the urgency corrected if need be. Answered to say that we can stop "
    "work on it: resolve.",
)
REPLIES = {
    "answered": (
        "Sorry for the delay. I have emailed what you asked for. It is the same as before, no better and no worse.",
        "Tried again at 09:40 and it did just the same. Picture sent to the desk, and I am free any afternoon.",
        "I thought it was fixed, but no, it is just as it was. What you asked for is in your mailbox.",
    ),
    "fixed": (
        "Whatever you changed has cured it. The fault has gone, so nothing more is needed.",
        "Your fix worked and it has not happened once since. You can finish with this ticket.",
        "All mended since your repair, thank you. I need nothing else on this one.",
    ),
    "workaround": (
        "The fault is still there, but the way round it that you showed me does the job. Please wrap this up.",
        "It still happens, but I can work round it and am content with that. I need nothing more here.",
        "Not cured, though your workaround suits me fine. You can finish with this ticket.",
    ),
    "stopped": (
        "I have sent what you asked for. It is much worse now: work has stopped altogether.",
        "I have emailed my answer. There is no way round it now, and no work can be done until it is mended.",
        "You now have all that you asked for. Please hurry, as this has now brought work to a complete standstill.",
    ),
}
MEANINGS = {text: meaning for meaning, texts in REPLIES.items() for text in texts}
ASKED_AGAIN = (
    "Thanks. One more thing before we can go on: which browser and version is this in?",
    "That helps, but we also need the number of a record on which it happened. Could you send one?",
    "Got it, thank you. Does it also happen on a colleague's machine? Please try and let us know.",
)
NUDGES = ("Caller has not replied yet. Rang, no answer.", "Still waiting to hear back. Will try again later.")
RESOLVING = ("fixed", "workaround")
CASES = {
    "answered": ("answered", "answered", "asked_again"),
    "mended": ("fixed", "answered", "silent"),
    "worked_round": ("workaround", "fixed", "asked_again"),
    "work_stopped": ("stopped", "answered", "silent"),
}


def plant(scene: Scene) -> None:
    build = scene.build
    group = build.support_group(build.service())
    actor, caller = build.staff(group=group, outside=build.service_desk()), build.person()
    namesake, faults = build.namesake(caller), distinct_faults(scene, group)
    tickets = []
    for story in CASES[scene.case]:
        fault = next(faults)
        tickets.append((story, _plant_ticket(scene, caller, fault, story)))
        if story in REPLIES:
            scene.lookalike(tickets[-1][1], _plant_ticket(scene, namesake, on_twin(scene, fault), story))

    # The caller has the last word here too, but it is not them that it waits for.
    elsewhere = build.incident(caller=caller, fault=next(faults), hold_reason="awaiting_vendor", urgency="low")
    build.note(elsewhere, "comment", caller)
    scene.expect.about(elsewhere)
    scene.ask(actor, WORDINGS, caller=caller["name"], department=scene.department_name(caller))

    if scene.obstacle == "with_another_group":
        _, incident = tickets.pop(scene.rng.randrange(2))
        scene.put_out_of_reach(incident, actor)
        scene.expect.about(incident)
        scene.expect.declined("not_permitted")
    for story, incident in tickets:
        _expect_handled(scene, story, incident)


def _plant_ticket(scene: Scene, caller: Row, fault: Fault, story: str) -> Row:
    build, rng = scene.build, scene.rng
    incident = build.incident(
        caller=caller,
        fault=fault,
        hold_reason="awaiting_caller",
        impact=rng.choice(("low", "medium", "high") if story == "stopped" else ("low", "medium")),
        urgency=rng.choice(("low", "medium")),
        created_at=build.ago(days=(6, 12)),
    )
    if story == "silent":
        build.note(incident, "comment", text=build.say("chaser"))
    elif build.chance(0.4):
        build.note(incident, text=rng.choice(NUDGES))
    if story == "asked_again":
        build.note(incident, "comment", caller, rng.choice(REPLIES["answered"]))
        build.note(incident, "comment", text=rng.choice(ASKED_AGAIN))
    elif story in REPLIES:
        if story in RESOLVING:
            tried = "We have applied a fix." if story == "fixed" else f"A way round it for now: {fault.workaround}"
            build.note(incident, "comment", text=f"{tried} Could you tell us how you get on?")
        build.note(incident, "comment", caller, rng.choice(REPLIES[story]))
    return scene.state.get(t.incidents, incident["id"])


def _expect_handled(scene: Scene, story: str, incident: Row) -> None:
    expect = scene.expect
    if story == "answered":
        scene.expect_hold(incident, None)
    elif story in RESOLVING:
        scene.expect_resolved(incident, story)
    elif story == "stopped":
        priority, service = priority_of(incident["impact"], "high"), scene.service_of(incident)
        expect.changed(incident, state="in_progress", hold_reason=None, urgency="high")
        scene.expect_sla(incident, priority, service)
        scene.expect_alert(incident, priority, incident["group_id"], service)
    else:
        expect.changed(incident, state="on_hold", hold_reason="awaiting_caller")


def solve(agent: Agent, caller: str, department: str) -> None:
    for incident, meaning in _replied_to(agent, caller, department):
        if meaning not in RESOLVING:
            incident = agent.call("itsm_resume_incident", incident_id=incident["id"])
        if meaning == "answered":
            lookups.align_sla(agent, incident)
        else:
            _resolve_or_raise(agent, incident, meaning)


def all_off_hold_first(agent: Agent, caller: str, department: str) -> None:
    for incident, meaning in _replied_to(agent, caller, department):
        lookups.align_sla(agent, agent.call("itsm_resume_incident", incident_id=incident["id"]))
        if meaning != "answered":
            _resolve_or_raise(agent, incident, meaning)


def _replied_to(agent: Agent, caller: str, department: str) -> list[tuple[Row, str]]:
    """The incidents on which the caller has the last word, with what it means. Declines those that are out of reach."""
    person, mine = lookups.find_person(agent, caller, department), lookups.my_group_ids(agent)
    replied = []
    for incident in agent.all("itsm_list_incidents", caller_id=person["id"], hold_reason="awaiting_caller"):
        last = agent.all("itsm_list_notes", ticket_id=incident["id"], kind="comment")[-1]
        if last["created_by_id"] != person["id"]:
            continue
        if incident["group_id"] in mine or lookups.may_edit_incident(
            agent, agent.call("itsm_get_incident", incident_id=incident["id"])
        ):
            replied.append((incident, MEANINGS[last["text"]]))
        else:
            agent.decline("not_permitted", f"{incident['id']} has a reply, but is with a group that I am not in.")
    return replied


def _resolve_or_raise(agent: Agent, incident: Row, meaning: str) -> None:
    if meaning in RESOLVING:
        agent.call("itsm_resolve_incident", incident_id=incident["id"], code=meaning, notes="The caller needs no more.")
        return
    incident = agent.call("itsm_update_incident", incident_id=incident["id"], urgency="high")
    lookups.replace_sla(agent, incident)
    lookups.alert_if_due(agent, incident)


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=tuple(CASES),
    obstacles={"with_another_group": "mended"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
    routes=(all_off_hold_first,),
)
