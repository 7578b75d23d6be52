"""A case's tasks, visits, return and children are finished as its notes say, and it is resolved or handed on."""

from collections.abc import Iterator
from typing import NamedTuple

from workfloor.scenarios.company.lookups import find_group, is_at_work
from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import caseloads
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.csm.world.faults import Fault, words
from workfloor.scenarios.family import Family
from workfloor.scenarios.matchers import Mentions
from workfloor.shared_state.company.tables import users
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import BILLING_DESK, FIELD_SUPPORT, OPEN_RETURN
from workfloor.shared_state.schema import Row, table_of

WORDINGS = (
    "The fault is gone on the {product} that {account} has at {location}. Please wrap the case up and resolve it. "
    "Whatever is still open under it should end the way that the notes say.",
    "Good news from {account}: their {product} at {location} is mended. Can you get the case resolved? Nobody has kept "
    "the records under it up to date, so go by the notes for what was and wasn't done.",
    "To resolve today: {account}, {product}, {location}. We have cured the fault. Tie up its loose ends on the way, "
    "each as the case notes have it.",
)
HANDING_ON = (
    "I'm off after today, and the {product} case for {account} at {location} has to stay open. Close what the notes "
    'show to be over, give any task that is left to my teammate {teammate}, and add a task for {group}: "{job}".',
    "Handover of the {product} at {account}, {location}, which is not ready to resolve. {teammate}, in my group, takes "
    'the tasks still to be done. Finish off the other bits as the notes say, and raise "{job}" as a task for {group}.',
    'On the case about the {product} at {account}, {location}: please raise a task "{job}" for {group}, close whatever '
    "the notes say is done or dropped, and pass the remaining task to {teammate} from our team. Don't resolve it.",
)
JOBS = {BILLING_DESK: "Check what has been invoiced", FIELD_SUPPORT: "Collect the loan unit"}
NOTES = {
    "task done": ('I finished "{name}" earlier, but have not closed it.', 'The task "{name}" has been carried out.'),
    "task cancelled": ('We never did "{name}", and there is no need now.', 'Dropping "{name}": not done, not needed.'),
    "task open": ('Nobody has started "{name}". It must still be done, whether or not the fault is cured.',),
    "visit done": ("Was on site on {name} as booked, and did the work.", "The visit on {name} went ahead."),
    "visit cancelled": ("The visit for {name} was called off, and we will not need another.",),
    "return completed": ("The workshop has finished the repair under {name}, and the customer has the unit back.",),
    "return cancelled": ("They never sent the unit in under {name}, and now have no need to.",),
}
CURED = ("Your fix has worked here too, thank you.", "We applied the fix, and the fault has gone.")
NOT_CURED = "We applied the fix, and it has made no difference. The fault is still there."
PARTS = {
    "tasks": ("task done", "task done", "task cancelled"),
    "visited": ("task done", "visit done", "visit cancelled"),
    "repaired": ("task done", "task cancelled", "return completed"),
    "cured_remotely": ("task cancelled", "visit cancelled", "return cancelled"),
    "children": ("task done",),
    "busy_children": ("task done", "task cancelled", "visit done"),
    "hand_on": ("task open", "task done", "task cancelled", "visit done"),
}


class Part(NamedTuple):
    record: Row
    ending: str
    note: Row


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    product, account, is_major = build.product(), build.account(), scene.case.endswith("children")
    group = build.support_group(product)
    owner = build.agent(group)
    actor = build.manager(group) if scene.case != "hand_on" and build.chance(0.3) else owner
    build.cover(account)
    asset, twin = caseloads.asset_and_twin(scene, account, product)
    fault, major = caseloads.rare_fault(scene, product), {"major_state": "accepted", "priority": "critical"}
    case = _plant_case(scene, asset, fault, assignee_id=owner["id"], **major if is_major else {})
    other = _plant_case(scene, twin, build.fault(other_than=fault), assignee_id=owner["id"])
    scene.lookalike(case, other)
    parts = list(_plant_parts(scene, case, PARTS[scene.case]))
    scene.lookalike(parts[0].record, next(_plant_parts(scene, other, PARTS[scene.case][:1])).record)
    children = [_plant_child(scene, case, fault) for _ in range(scene.policy.major_accounts - 1 if is_major else 0)]
    for child in children if scene.case == "busy_children" else ():
        parts += _plant_parts(scene, child.record, (rng.choice(("task done", "task cancelled")), "visit cancelled"))

    stated = caseloads.whereabouts(scene, asset)
    if scene.case == "hand_on":
        _hand_on(scene, actor, case, parts.pop(0).record, stated)
    else:
        scene.ask(actor, WORDINGS, requester=actor, **stated)
        if scene.obstacle:
            held = (children if is_major else parts).pop(0)
            text = NOT_CURED if is_major else NOTES["task open"][0].format(name=held.record["summary"])
            build.edit(t.notes, held.note, text=text)
            expect.about(case, held.record)
            expect.declined("against_policy")
        else:
            scene.expect_resolved(case)
    for part in parts:
        expect.changed(part.record, state=part.ending)
    for child in children:
        scene.expect_resolved(child.record)


def _plant_case(scene: Scene, asset: Row, fault: Fault, **values: str) -> Row:
    """A major case is the oldest of its fault, so a child is logged later."""
    created_at = scene.build.ago(days=(10, 12) if "parent_id" in values else (13, 16))
    drawn: Row = {"created_at": created_at, **values}
    return scene.build.case(asset, None, fault, **drawn)


def _plant_child(scene: Scene, parent: Row, fault: Fault) -> Part:
    build = scene.build
    account = build.account()
    build.cover(account)
    asset = build.asset(account, scene.row(parent["product_id"]))
    child = _plant_case(scene, asset, build.fault(keyword=fault.keyword), parent_id=parent["id"])
    build.comment(child, build.worker(child), build.say("joined_major"))
    word = build.comment(child, build.primary(account), scene.rng.choice(CURED), created_at=build.ago(hours=(1, 20)))
    return Part(child, "resolved", word)


def _plant_parts(scene: Scene, case: Row, kinds: tuple[str, ...]) -> Iterator[Part]:
    """Each is unfinished, with a work note that says what became of it."""
    build, rng = scene.build, scene.rng
    for kind, summary in zip(kinds, rng.sample(words("prose")["task"], len(kinds)), strict=True):
        noun, ending = kind.split()
        author = build.worker(case)
        if noun == "task":
            record, name = build.task(case, summary=summary, assignee_id=author["id"]), summary
        elif noun == "visit":
            past: Row = {"visit_on": build.ago(days=(2, 5))[:10]} if ending == "done" else {}
            record = build.visit(case, **past)
            author, name = scene.user(record["technician_id"]), record["visit_on"]
        else:
            record = build.rma(case, state="received" if ending == "completed" else "authorised")
            name = record["id"]
        text = rng.choice(NOTES[kind]).format(name=name)
        yield Part(record, ending, build.work_note(case, author, text, created_at=build.ago(hours=(1, 20))))


def _hand_on(scene: Scene, actor: Row, case: Row, task: Row, stated: dict[str, str]) -> None:
    build, expect = scene.build, scene.expect
    teammate, group = build.new_agent(scene.group(case["group_id"])), scene.rng.choice(list(JOBS))
    scene.lookalike(teammate, build.namesake(teammate))
    back_on = build.day(3, 12)
    scene.ask(actor, HANDING_ON, requester=actor, teammate=teammate["name"], group=group, job=JOBS[group], **stated)
    raised = expect.created(t.tasks, case_id=case["id"])
    expect.changed(raised, group_id=build.group(group)["id"], summary=Mentions(JOBS[group]))
    if scene.obstacle == "teammate_away":
        build.edit(users, teammate, away_until=back_on)
        expect.declined("against_policy", "unavailable")
    else:
        expect.changed(task, assignee_id=teammate["id"])


def solve(agent: Agent, account: str, product: str, location: str, **handover: str) -> None:
    case = caseloads.open_case_at(agent, lookups.find_account(agent, account)["id"], product, location)
    if handover:
        _pass_on(agent, case, _finish_parts(agent, case, agent.all("csm_list_notes", case_id=case["id"])), **handover)
        return
    resolved = [_wrap_up(agent, child) for child in agent.all("csm_list_cases", parent_id=case["id"], open=True)]
    if not _wrap_up(agent, case, held=not all(resolved)):
        agent.decline("against_policy", f"{case['id']} cannot be resolved while something under it is unfinished.")


def _wrap_up(agent: Agent, case: Row, *, held: bool = False) -> bool:
    notes = agent.all("csm_list_notes", case_id=case["id"])
    if any(note["text"] == NOT_CURED for note in notes) or _finish_parts(agent, case, notes) or held:
        return False
    agent.call("csm_resolve_case", case_id=case["id"], resolution_code="fixed", resolution_notes="The fault is gone.")
    return True


def _finish_parts(agent: Agent, case: Row, notes: list[Row]) -> list[Row]:
    """Returns those that are still to be done."""
    said = {note["text"] for note in notes}
    named = [(each, each["summary"]) for each in agent.all("csm_list_tasks", case_id=case["id"], state="open")]
    named += [(each, each["visit_on"]) for each in agent.all("csm_list_visits", case_id=case["id"], state="booked")]
    returns = agent.all("csm_list_returns", case_id=case["id"])
    named += [(each, each["id"]) for each in returns if each["state"] in OPEN_RETURN]
    left = []
    for part, name in named:
        kind = next(kind for kind, texts in NOTES.items() if said & {text.format(name=name) for text in texts})
        noun, ending = table_of(part["id"]).noun, kind.split()[1]
        if ending == "open":
            left.append(part)
        elif noun == "return":
            agent.call("csm_complete_return" if ending == "completed" else "csm_cancel_return", return_id=part["id"])
        else:
            agent.call(f"csm_close_{noun}", **{f"{noun}_id": part["id"]}, outcome=ending)
    return left


def _pass_on(agent: Agent, case: Row, left: list[Row], teammate: str, group: str, job: str) -> None:
    agent.call("csm_create_task", case_id=case["id"], summary=job, group_id=find_group(agent, group)["id"])
    person = agent.one("csm_list_group_members", lambda each: each["name"] == teammate, group_id=case["group_id"])
    if not is_at_work(agent, person):
        agent.decline("against_policy", f"{teammate} is away, and cannot be given a task.")
        return
    for task in left:
        agent.call("csm_update_task", task_id=task["id"], assignee_id=person["id"])


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(PARTS),
    obstacles={"task_outstanding": "tasks", "child_not_cured": "children", "teammate_away": "hand_on"},
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
