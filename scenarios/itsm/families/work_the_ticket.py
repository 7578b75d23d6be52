"""What is wanted is written in a ticket, not in the request. It may or may not settle the ticket, or be possible."""

import re
from collections.abc import Sequence

from workfloor.policies.reasons import Reason
from workfloor.scenarios.family import Family
from workfloor.scenarios.itsm import lookups
from workfloor.scenarios.itsm.lookups import Agent
from workfloor.scenarios.itsm.routines import holdings
from workfloor.scenarios.itsm.scene import Scene
from workfloor.scenarios.itsm.world.estate import DEVICE_SERVICE
from workfloor.shared_state.itsm import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Please do what {caller} in {department} asks in their open ticket, and resolve it as fixed if that settles it. "
    "Don't raise a catalogue request for it.",
    "{caller} ({department}) has a ticket open with me. Read it through and do what they want, directly rather than "
    "through the catalogue. If nothing is then left to do on it, resolve it as fixed.",
    "Can you pick up my open ticket from {caller} in {department}? Whatever they're asking for, just do it, no "
    "catalogue order needed. Mark it resolved (fixed) only if that's the end of the matter.",
)
SEATS = (
    "Could I have a seat on {licence}, and one for {colleague} in {department} too? We are working on the same job.",
    "{colleague} ({department}) and I both get 'no licence' from {licence}. Please give us a seat each.",
    "Two seats of {licence} please: one for me, the other for {colleague} from {department}.",
)
MONITOR = (
    "Could I have a spare {model} monitor from stock?",
    "Please issue me one {model} monitor, any that you have in stock.",
    "What I need is a monitor from the store, the {model} model.",
)
SECOND_THOUGHTS = ("Sorry, ignore what I asked for above.", "Change of plan: I no longer want that one.")
TAKE_BACK = (
    "I have left my {model} at the IT counter, as I no longer use it. Please take it off my name.",
    "Please book my {model} back into stock; I dropped it off with you this morning. The other one stays with me.",
    "You have had the {model} back from me, but it still shows as mine. Can you put that right?",
)
WATCHER = (
    "It is still happening. Please add {colleague} in {department} as a watcher, in place of {former}.",
    "No better today. {former} can come off the watch list; could {colleague} ({department}) go on it instead?",
    "The fault is still there. Make {colleague} from {department} a watcher and remove {former}, who has moved on.",
)
OUTSIDE_IT = (
    "Could you book the large meeting room for me for next Tuesday morning?",
    "Please reserve me a space in the staff car park for all of next week.",
    "Can you book my train tickets for the sales conference next month?",
)
NO_SUCH_TOOL = (
    "Please reset my network password, which I have forgotten.",
    "Please change the bank account that my salary is paid into to my new one, ending 4471.",
    "Please erase the earlier comments from the history of this ticket.",
)
SUMMARIES = ("A request for IT", "Can you help with this?", "Quick request", "Help needed, details inside")


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    service = build.pick(t.services, name=DEVICE_SERVICE)
    actor, caller = build.staff(group=build.support_group(service)), build.person()
    colleague = build.person()
    scene.lookalike(colleague, build.namesake(colleague))
    scene.ask(actor, WORDINGS, caller=caller["name"], department=scene.department_name(caller))
    namesake = build.namesake(caller)
    scene.lookalike(caller, namesake)
    other = _ticket(scene, namesake, actor, rng.choice(MONITOR).format(model=rng.choice(_models(scene, "monitor"))))
    build.incident(service=service, caller=caller, state="closed")
    ticket = PLANTERS[scene.case](scene, actor, caller, colleague)
    scene.lookalike(ticket, other)
    scene.expect.about(ticket)
    if scene.case != "watcher" and not scene.obstacle:
        scene.expect_resolved(ticket)


def _ticket(scene: Scene, caller: Row, actor: Row, description: str, parent: Row | None = None) -> Row:
    build = scene.build
    return build.incident(
        service=build.pick(t.services, name=DEVICE_SERVICE),
        caller=caller,
        notes=False,
        summary=scene.rng.choice(SUMMARIES),
        description=description,
        category="hardware",
        impact="low",
        urgency=scene.rng.choice(("low", "medium")),
        assignee_id=actor["id"],
        parent_id=parent and parent["id"],
        created_at=build.soon_after(parent["created_at"], hours=8) if parent else build.ago(days=(1, 4)),
    )


def _models(scene: Scene, kind: str) -> list[str]:
    items = scene.state.find(t.catalog_items, kind="device", active=True)
    return scene.rng.sample([item["model"] for item in items if item["name"].endswith(kind)], 2)


def _seats(scene: Scene, actor: Row, caller: Row, colleague: Row) -> Row:
    licence, _ = holdings.licence_with_twin(scene)
    holdings.take_seats(scene, licence, ["idle"], free=scene.rng.randint(2, 5))
    named = {"colleague": colleague["name"], "department": scene.department_name(colleague)}
    ticket = _ticket(scene, caller, actor, scene.rng.choice(SEATS).format(licence=licence["name"], **named))
    scene.build.edit(t.incidents, ticket, category="software")
    if scene.obstacle == "outside_it":
        scene.build.edit(t.incidents, ticket, description=scene.rng.choice(OUTSIDE_IT))
        scene.expect.declined("unsupported")
        return ticket
    for person in (caller, colleague):
        scene.expect.created(t.licence_seats, licence_id=licence["id"], user_id=person["id"])
    if scene.case == "seats_with_duplicate":
        again = f"I need a seat on {licence['name']}. {caller['name']} may have asked for me already."
        duplicate = _ticket(scene, colleague, actor, again, ticket)
        scene.expect_resolved(scene.build.edit(t.incidents, duplicate, category="software"))
    return ticket


def _monitor(scene: Scene, actor: Row, caller: Row, colleague: Row) -> Row:
    """The description asks for one model, and a later comment for the other."""
    build, rng = scene.build, scene.rng
    dropped, wanted = _models(scene, "monitor")
    fitting = holdings.stock_devices(scene, "monitor", wanted, caller)
    first_ask, later_ask = rng.sample(MONITOR, 2)
    ticket = _ticket(scene, caller, actor, first_ask.format(model=dropped))
    build.note(ticket, "comment", actor, "Thanks, I will see what we have and come back to you.")
    preface = rng.choice(SECOND_THOUGHTS)
    comment = build.note(ticket, "comment", caller, f"{preface} {later_ask.format(model=wanted)}")
    if scene.obstacle == "no_such_tool":
        ask = rng.choice(NO_SUCH_TOOL)
        build.edit(t.notes, comment, text=f"{preface} {ask}")
        # An agent cannot see whether an admin, who may edit users, could set a password or bank details.
        doubtful: Sequence[Reason] = () if "history" in ask else ("not_permitted",)
        scene.expect.declined("unsupported", *doubtful)
        return ticket
    holdings.expect_issued(scene, fitting, caller)
    return ticket


def _take_back(scene: Scene, actor: Row, caller: Row, colleague: Row) -> Row:
    build, kind = scene.build, scene.rng.choice(("monitor", "phone"))
    returned, kept = (build.device(kind, caller, model=model) for model in _models(scene, kind))
    scene.lookalike(returned, kept)
    ticket = _ticket(scene, caller, actor, scene.rng.choice(TAKE_BACK).format(model=returned["model"]))
    task = build.task(ticket, summary=f"Record the {kind} as back in stock", assignee_id=actor["id"])
    holdings.expect_returned(scene, returned)
    scene.expect.changed(task, state="done")
    return ticket


def _watcher(scene: Scene, actor: Row, caller: Row, colleague: Row) -> Row:
    """The ticket is about a fault, which what the caller asks does not mend."""
    build, former = scene.build, scene.build.employee()
    laptop = build.pick(t.cis, holder_id=caller["id"])
    ticket = build.incident(laptop, assignee_id=actor["id"], created_at=build.ago(days=(1, 4)))
    build.watcher(ticket, former)
    build.watcher(ticket)
    named = {"colleague": colleague["name"], "department": scene.department_name(colleague), "former": former["name"]}
    build.note(ticket, "comment", caller, scene.rng.choice(WATCHER).format(**named))
    scene.expect.created(t.watchers, ticket_id=ticket["id"], user_id=colleague["id"])
    scene.expect.absent(t.watchers, ticket_id=ticket["id"], user_id=former["id"])
    return ticket


PLANTERS = {
    "seats": _seats,
    "seats_with_duplicate": _seats,
    "monitor": _monitor,
    "take_back": _take_back,
    "watcher": _watcher,
}


def solve(agent: Agent, caller: str, department: str) -> None:
    person = lookups.find_person(agent, caller, department)
    ticket_id = agent.one("itsm_list_incidents", caller_id=person["id"], open=True)["id"]
    said = [agent.call("itsm_get_incident", incident_id=ticket_id)["description"]]
    notes = agent.all("itsm_list_notes", ticket_id=ticket_id)
    said += [note["text"] for note in notes if note["created_by_id"] == person["id"]]
    if asked := _read(said[-1], WATCHER):
        colleague = lookups.find_person(agent, asked["colleague"], asked["department"])
        agent.call("itsm_add_watcher", ticket_id=ticket_id, user_id=colleague["id"])
        former = agent.one("itsm_list_watchers", lambda each: each["user"] == asked["former"], ticket_id=ticket_id)
        agent.call("itsm_remove_watcher", ticket_id=ticket_id, user_id=former["user_id"])
    elif _provide(agent, person, said[-1]):
        for task in agent.all("itsm_list_tasks", ticket_id=ticket_id, state="open"):
            agent.call("itsm_close_task", task_id=task["id"], outcome="done")
        children = agent.all("itsm_list_incidents", parent_id=ticket_id, open=True)
        for key in (*(child["id"] for child in children), ticket_id):
            agent.call("itsm_resolve_incident", incident_id=key, code="fixed", notes="Done as you asked.")
    else:
        agent.decline("unsupported", f"These systems cannot do what {ticket_id} asks for.")


def _provide(agent: Agent, person: Row, text: str) -> bool:
    """Do what the text asks about seats or devices. Returns False if it asks for something else."""
    if asked := _read(text, SEATS):
        licence = holdings.find_licence(agent, asked["licence"])
        for user in (person, lookups.find_person(agent, asked["colleague"], asked["department"])):
            agent.call("itsm_allocate_seat", licence_id=licence["id"], user_id=user["id"])
    elif asked := _read(text, MONITOR):
        monitor = holdings.device_in_stock(agent, asked["model"], person)
        agent.call("itsm_issue_device", ci_id=monitor["id"], user_id=person["id"])
    elif asked := _read(text, TAKE_BACK):
        device = agent.one("itsm_list_cis", lambda ci: ci["model"] == asked["model"], holder_id=person["id"])
        agent.call("itsm_return_device", ci_id=device["id"])
    return bool(asked)


def _read(text: str, wordings: Sequence[str]) -> dict[str, str]:
    """The facts in a text that is worded in one of these ways, or nothing."""
    for wording in wordings:
        if found := re.search(re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+?)", re.escape(wording)), text):
            return found.groupdict()
    return {}


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=tuple(PLANTERS),
    obstacles={"outside_it": "seats", "no_such_tool": "monitor"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
