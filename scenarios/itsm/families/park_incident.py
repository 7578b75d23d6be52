"""A caller's incidents go on hold, each for what its latest work note says, with the grounds that the reason needs."""

import re

from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.routines.caller_tickets import distinct_faults, on_twin
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.itsm.world.builder import Fault
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    "There's nothing more we can do for now on the open tickets from {caller} in {department}. Please park them, each "
    "for whatever its latest work note says it is waiting on.",
    "Every open incident we have for {caller} ({department}) is stuck waiting on something; the last work note on each "
    "says what. Can you see that they're all on hold for the right reason?",
    "Tidying the queue before the review. All the open incidents where {caller} from {department} is the caller should "
    "be on hold, with reasons that match where the work notes left off. Could you sort that out?",
)
WAITS = {
    "awaiting_caller": (
        "Stuck until the caller sends us {file}. Not asked yet; give them the exact file name, as there are dozens.",
        "Next we need {file} from the caller's machine. When we ask, quote that name or we'll get the wrong file.",
        "Only the caller can get us {file}, and we can't go on without it. Ask for it by its exact name.",
    ),
    "awaiting_vendor": (
        "This is a defect in the product. Sent the logs to the vendor; nothing to do until they answer.",
        "Beyond what we can mend here. Waiting for the vendor's engineer to come back to us.",
        "Raised it with the vendor, who has yet to reply. It's in their hands.",
    ),
    "awaiting_problem": (
        "Same cause as the open problem on {host}. This has to wait for that investigation.",
        "No separate cure for this one: it waits on the problem record that is open for {host}.",
        "Matches the problem being investigated on {host}. Nothing to do here until that is solved.",
    ),
    "awaiting_change": (
        "The change that is scheduled for {host} will mend this. Just waiting for it to go in.",
        "The cure is booked: see the scheduled change on {host}. Nothing to do until then.",
        "Waiting for the change now scheduled on {host}, which is the fix.",
    ),
}
EARLIER_WAITS = (
    "May have to wait for the vendor on this one.",
    "Probably needs more detail from the caller before we can go on.",
    "Could be a wider problem. If so, this will have to wait for it.",
    "Might need a change to put right, which would mean a wait.",
)
SECOND_THOUGHTS = ("Scratch my last note.", "Looked again, and that was wrong.", "Things have moved on.")
CASES = {
    "outsiders": ("awaiting_caller", "awaiting_vendor"),
    "own_work": ("awaiting_problem", "awaiting_change"),
    "three_ways": ("awaiting_caller", "awaiting_problem", "awaiting_vendor"),
    "held_already": ("awaiting_change", "awaiting_vendor"),
}


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    group = build.support_group(build.service())
    actor, caller = build.staff(group=group), build.person()
    namesake, faults = build.namesake(caller), distinct_faults(scene, group)
    reasons = rng.sample(CASES[scene.case], len(CASES[scene.case]))

    tickets = {}
    for reason in reasons:
        fault, file = next(faults), f"trace-{rng.randint(1000, 9999)}.log"
        held = scene.case == "held_already" and reason == reasons[0]
        incident, grounds = _plant_ticket(scene, caller, fault, reason, file, held)
        other, other_grounds = _plant_ticket(scene, namesake, on_twin(scene, fault), reason, file, held)
        scene.lookalike(incident, other)
        if grounds and other_grounds:
            scene.lookalike(grounds, other_grounds)
        tickets[reason] = (incident, grounds, file)
    build.incident(caller=caller, fault=next(faults), state="resolved")
    scene.ask(actor, WORDINGS, caller=caller["name"], department=scene.department_name(caller))

    if scene.obstacle == "contract_expired":
        incident, contract, _ = tickets.pop("awaiting_vendor")
        assert contract
        build.edit(t.contracts, contract, ends_on=build.day(-60, -5))
        scene.expect.about(incident)
        scene.expect.declined("against_policy", "unavailable")
    for reason, ticket in tickets.items():
        _expect_parked(scene, reason, *ticket)


def _plant_ticket(
    scene: Scene, caller: Row, fault: Fault, reason: str, file: str, held: bool
) -> tuple[Row, Row | None]:
    """An incident whose notes end on what it waits for, and the record that gives grounds for that."""
    build, rng, host = scene.build, scene.rng, fault.ci
    assert host
    incident = build.incident(
        host,
        caller,
        fault,
        hold_reason="awaiting_caller" if held else None,
        impact=rng.choice(("low", "medium")),
        urgency=rng.choice(("low", "medium")),
        created_at=build.ago(days=(6, 10)),
    )
    text = rng.choice(WAITS[reason]).format(host=host["name"], file=file)
    if held:
        build.note(incident, "comment", caller, "I have sent over what you asked for.")
    elif build.chance(0.6):
        build.note(incident, text=rng.choice([each for each in EARLIER_WAITS if _waits_for(each) != reason]))
        text = f"{rng.choice(SECOND_THOUGHTS)} {text}"
    note = build.note(incident, text=text)
    return scene.state.get(t.incidents, incident["id"]), _plant_grounds(scene, fault, reason, incident, note)


def _plant_grounds(scene: Scene, fault: Fault, reason: str, incident: Row, note: Row) -> Row | None:
    build = scene.build
    assert fault.ci
    earlier, later = sorted(build.between(incident["created_at"], note["created_at"]) for _ in range(2))
    if reason == "awaiting_problem":
        build.problem(
            fault.ci, build.fault(fault.ci, other_than=fault), "resolved", created_at=build.ago(days=(60, 150))
        )
        return build.problem(fault=fault, created_at=later)
    if reason == "awaiting_change":
        dropped, booked = scene.rng.sample((earlier, later), 2)
        build.change(fault=fault, state="cancelled", created_at=dropped)
        return build.change(fault=fault, created_at=booked)
    return build.contract(fault.ci) if reason == "awaiting_vendor" else None


def _expect_parked(scene: Scene, reason: str, incident: Row, grounds: Row | None, file: str) -> None:
    scene.expect_hold(incident, reason)
    if grounds is None:
        scene.expect_comment(incident, file)
    elif reason == "awaiting_problem":
        scene.expect.changed(incident, problem_id=grounds["id"])
    elif reason == "awaiting_change":
        scene.expect.changed(incident, fix_change_id=grounds["id"])


def solve(agent: Agent, caller: str, department: str) -> None:
    for incident in _open_incidents(agent, caller, department):
        _park(agent, incident)


def off_hold_first(agent: Agent, caller: str, department: str) -> None:
    for incident in _open_incidents(agent, caller, department):
        if incident["hold_reason"]:
            lookups.align_sla(agent, agent.call("itsm_resume_incident", incident_id=incident["id"]))
        _park(agent, incident)


def _open_incidents(agent: Agent, caller: str, department: str) -> list[Row]:
    return agent.all("itsm_list_incidents", caller_id=lookups.find_person(agent, caller, department)["id"], open=True)


def _park(agent: Agent, incident: Row) -> None:
    key, ci_id = incident["id"], incident["ci_id"]
    note = agent.all("itsm_list_notes", ticket_id=key, kind="work_note")[-1]["text"]
    reason = _waits_for(note)
    if reason == "awaiting_caller":
        (file,) = re.findall(r"\S+\.log", note)
        agent.call("itsm_add_comment", ticket_id=key, text=f"Please send us {file} so that we can go on.")
    elif reason == "awaiting_problem":
        problem = agent.one("itsm_list_problems", ci_id=ci_id, open=True)
        agent.call("itsm_update_incident", incident_id=key, problem_id=problem["id"])
    elif reason == "awaiting_change":
        change = agent.one("itsm_list_changes", lambda each: each["state"] == "scheduled", ci_id=ci_id)
        agent.call("itsm_update_incident", incident_id=key, fix_change_id=change["id"])
    else:
        contract = agent.call("itsm_get_contract", contract_id=agent.call("itsm_get_ci", ci_id=ci_id)["contract_id"])
        if contract["ends_on"] < agent.today:
            agent.decline("against_policy", f"{key} cannot await the vendor: cover ended on {contract['ends_on']}.")
            return
    lookups.align_sla(agent, agent.call("itsm_hold_incident", incident_id=key, reason=reason))


def _waits_for(note: str) -> str:
    (subject,) = re.findall(r"\b(caller|vendor|problem|change)\b", note)
    return f"awaiting_{subject}"


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(CASES),
    obstacles={"contract_expired": "three_ways"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
    routes=(off_hold_first,),
)
