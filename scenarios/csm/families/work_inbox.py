"""Each open call, email and chat is put on the right case, and closed against it."""

import re
from typing import NamedTuple

from workfloor.scenarios.company.lookups import find_person
from workfloor.scenarios.company.scene import id_of
from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import caseloads, intake
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.csm.world.faults import words
from workfloor.scenarios.evidence import NewRow
from workfloor.scenarios.family import Family
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import FRONT_LINE
from workfloor.shared_state.schema import Row

MINE = (
    "Please clear my open interactions. Every problem that someone raises has to go on a case, new or existing, with "
    "the interaction closed against it. A plain thank-you can just be closed.",
    "I've been in training all morning and my calls, emails and chats have piled up. Can you get each problem onto the "
    "case where it belongs, and close the interaction with a link to it? Thanks need no case, only closing.",
    "Inbox time. For each interaction still open with me: put the matter on record in a case, then close it against "
    "that case. Where they only say thank you, close it with none.",
)
THEIRS = (
    "{colleague} has gone home unwell. Please deal with the interactions still open with them: each problem onto a "
    "case, and the interaction closed against it. Thank-yous can simply be closed.",
    "Can you empty {colleague}'s inbox of calls, emails and chats? Whatever problem is raised belongs on a case, which "
    "the closed interaction should point to. Mere thanks need closing and no more.",
    "Covering for {colleague} today. Their open interactions need working: record each matter in the proper case and "
    "close against it, or close with no case if it is only thanks.",
)
ONE_MORE = (
    ' Also, {caller} of {account} has just phoned me, which is not recorded yet: "{said}" Enter that call as an '
    "interaction, and treat it like the rest."
)
THANKS = (
    "I only wanted to thank the person who helped us last week. No need to reply.",
    "The manual that you sent has arrived, thank you. That is all we needed.",
    "Many thanks for the training day. Everyone here enjoyed it.",
)
OPENINGS = {"billing": "This is about our bill.", "complaint": "I wish to make a complaint."}
EARLIER_CASES = ("already_open", "came_back", "too_late")
INBOXES = {
    "new_faults": ("new", "handling_note", "thanks"),
    "repeats": ("already_open", "came_back", "new"),
    "came_back": ("came_back", "too_late", "thanks"),
    "not_all_faults": ("already_open", "billing", "complaint", "thanks"),
    "via_partner": ("via_partner", "came_back", "billing"),
    "uncovered": ("uncovered", "already_open", "complaint"),
    "just_rang": ("came_back", "thanks"),
    "colleagues": ("too_late", "already_open", "via_partner", "complaint", "thanks"),
}
SERIAL = re.compile(r"\b[A-Z]{3}-\d{6}\b")


class Matter(NamedTuple):
    kind: str
    contact: Row
    text: str
    asset: Row | None = None
    priority: str = "moderate"
    earlier: Row | None = None
    instructions: intake.Instructions | None = None


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    owner, bystander = build.agent(), build.agent()
    matters = [_plant_matter(scene, kind) for kind in INBOXES[scene.case]]
    inbox = [(build.interaction(each.contact, owner, each.text), each) for each in matters]
    stray = _plant_matter(scene, rng.choice(("billing", "complaint")))
    scene.lookalike(inbox[0][0], build.interaction(stray.contact, bystander, stray.text))

    if scene.case == "colleagues":
        scene.ask(build.manager(build.group(FRONT_LINE)), THEIRS, colleague=owner["name"])
    elif scene.case == "just_rang":
        call = _plant_matter(scene, rng.choice(("new", "already_open")))
        caller = {"caller": call.contact["name"], "account": scene.row(call.contact["account_id"])["name"]}
        scene.ask(owner, [each + ONE_MORE for each in MINE], said=call.text, **caller)
        recorded = expect.created(t.interactions, contact_id=call.contact["id"])
        expect.changed(recorded, channel="phone")
        _expect_dealt_with(scene, recorded, call)
    else:
        scene.ask(owner, MINE)

    if scene.obstacle:
        _obstruct(scene, *inbox.pop(0))
    for interaction, matter in inbox:
        _expect_dealt_with(scene, interaction, matter)


def _plant_matter(scene: Scene, kind: str) -> Matter:
    build, rng = scene.build, scene.rng
    account = build.account(key_account=build.chance(0.3))
    contact = build.contact(account)
    if kind == "thanks":
        return Matter(kind, contact, rng.choice(THANKS))
    if kind in OPENINGS:
        return Matter(kind, contact, f"{OPENINGS[kind]} {rng.choice(words('matters')[kind])['description']}")

    product, effect = build.product(), rng.choice(list(intake.EFFECTS))
    asset, twin = caseloads.asset_and_twin(scene, account, product)
    scene.lookalike(asset, twin)
    build.cover(account, state="suspended" if kind == "uncovered" else "active")
    fault, names = caseloads.rare_fault(scene, product), caseloads.whereabouts(scene, asset)
    unit = f"Our {product['name']} at {names['location']}"
    if kind == "via_partner":
        partner = build.account(kind="partner")
        build.partnership(account, partner, starts_on=build.day(-700, -300))
        contact, unit = build.contact(partner), f"The {product['name']} at {account['name']}, serial {asset['serial']},"
    earlier = None
    if kind in EARLIER_CASES:
        # It has the priority that the message implies, so that nothing calls for rating it again.
        rated = scene.rated(account["id"], intake.EFFECTS[effect])
        earlier, other = (
            intake.plant_earlier_case(scene, kind, each, contact, fault, priority=rated) for each in (asset, twin)
        )
        scene.lookalike(earlier, other)
    instructions = intake.plant_handling_notes(scene, account) if kind == "handling_note" else None
    text = f"{unit} {fault.phrase}, and {effect}."
    return Matter(kind, contact, text, asset, intake.EFFECTS[effect], earlier, instructions)


def _obstruct(scene: Scene, interaction: Row, matter: Matter) -> None:
    build, expect = scene.build, scene.expect
    assert matter.asset
    account = scene.row(matter.asset["account_id"])
    if scene.obstacle == "partnership_ended":
        (partnership,) = scene.state.find(t.partnerships, account_id=account["id"])
        build.edit(t.partnerships, partnership, ends_on=build.day(-40, -2))
        expect.declined("not_permitted", "against_policy")
    else:
        build.edit(t.accounts, account, credit_hold=True)
        expect.declined("against_policy")
    expect.about(account)
    # Nothing says whether a report that cannot be taken in stays in the inbox.
    expect.may_change(interaction, "state")


def _expect_dealt_with(scene: Scene, interaction: Row | NewRow, matter: Matter) -> None:
    case = _expect_on_record(scene, matter)
    scene.expect.changed(interaction, state="closed", case_id=id_of(case) if case else None)


def _expect_on_record(scene: Scene, matter: Matter) -> Row | NewRow | None:
    if not matter.asset:
        return scene.expect_logged_for(matter.contact, matter.kind) if matter.kind in OPENINGS else None
    if matter.earlier and matter.kind == "already_open":
        scene.expect_comment(matter.earlier)
        return matter.earlier
    if matter.earlier and matter.kind == "came_back":
        scene.expect_reopened(matter.earlier)
        return matter.earlier
    if matter.earlier:
        scene.expect.about(matter.earlier)
    case = scene.expect_logged(matter.contact, matter.asset, matter.priority)
    if matter.instructions:
        matter.instructions.expect(scene, case)
    return case


def solve(agent: Agent, colleague: str = "", caller: str = "", account: str = "", said: str = "") -> None:
    agent.remember(*caseloads.UNCHANGED_BY_CASEWORK)
    if caller:
        contact = agent.one("csm_list_contacts", lambda each: each["account"] == account, query=caller)
        agent.call("csm_create_interaction", channel="phone", contact_id=contact["id"], text=said)
    owner_id = find_person(agent, colleague)["id"] if colleague else agent.me
    for interaction in agent.all("csm_list_interactions", assignee_id=owner_id, state="open"):
        if interaction["text"] in THANKS:
            agent.call("csm_close_interaction", interaction_id=interaction["id"])
            continue
        contact, text = agent.call("csm_get_contact", contact_id=interaction["contact_id"]), interaction["text"]
        category = next((each for each, opening in OPENINGS.items() if text.startswith(opening)), None)
        case = _log_grievance(agent, contact, category, text) if category else _record_fault(agent, contact, text)
        if case:
            agent.call("csm_close_interaction", interaction_id=interaction["id"], case_id=case["id"])


def _log_grievance(agent: Agent, contact: Row, category: str, text: str) -> Row:
    case = agent.call(
        "csm_create_case",
        summary=f"{category.title()} matter raised by {contact['name']}",
        description=text,
        category=category,
        account_id=contact["account_id"],
        contact_id=contact["id"],
        group_id=lookups.group_for(agent, category),
    )
    intake.follow_handling_notes(agent, case)
    return case


def _record_fault(agent: Agent, contact: Row, text: str) -> Row | None:
    if serial := SERIAL.search(text):
        asset = lookups.find_asset(agent, serial[0])
    else:
        asset = agent.one("csm_list_assets", lambda each: each["location"] in text, account_id=contact["account_id"])
    account = agent.call("csm_get_account", account_id=asset["account_id"])
    if not lookups.may_report_for(agent, contact, account):
        agent.decline("not_permitted", f"{contact['name']} may no longer report faults for {account['name']}.")
        return None
    case = intake.put_on_record(agent, account, contact, asset, text)
    if case is None:
        agent.decline("against_policy", f"The case would be billable, and {account['name']} is on credit hold.")
    return case


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=tuple(INBOXES),
    obstacles={"partnership_ended": "via_partner", "credit_hold": "uncovered"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
