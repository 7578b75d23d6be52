"""Cases that await their customers are resumed, chased or given up, and another may join them."""

from workfloor.scenarios.company.lookups import find_person
from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import caseloads
from workfloor.scenarios.csm.routines.grounds import covered_account
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.shared_state import clock
from workfloor.shared_state.company.tables import group_members
from workfloor.shared_state.csm import queries
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.schema import Row

SWEEPS = (
    "Please go through the cases assigned to {whom} that await information. Pick up again those whose question has "
    "been answered, resolve for lack of response wherever we are allowed to, and remind the rest in a comment.",
    "Too many cases with {whom} are stuck waiting on customers. If we have the answer, get the case moving. If not, "
    "resolve it as unanswered when the handbook lets us, and otherwise chase them on the case.",
    "Weekly check of the awaiting-information cases that are with {whom}:\n- got what we asked for: back in progress\n"
    "- silent, and the handbook allows it: resolve as no response\n- anything else: a reminder on the case",
)
ONE_MORE = (
    '\n\nAlso, on the case for the {product} that {account} has at {location}, ask them for the "{wanted}" in '
    "those words, and leave it waiting for their reply."
)
GIVING_UP = (
    "{account} have gone quiet on us. Resolve all their cases that await information as no response, please.",
    "I am done chasing {account}. Every case of theirs that is still waiting for an answer can be resolved as "
    "unanswered.",
    "Could you give up on the cases where we are waiting to hear from {account}? Resolve each for lack of a response.",
)
ANSWERS = {
    "When did this first happen, and how often has it since?": "The day before I wrote, and twice a day since.",
    "Which software version does the label on the back give?": "The label says version 4.2.1.",
    "Did anything change on your side just before this began?": "Yes, we moved it to another room that same week.",
    "Is it plugged into the wall, or into an extension lead?": "It is on an extension lead, with two other things.",
}
PUTTING_OFF = (
    "Sorry, I have not had time to find that out. I will write when I have.",
    "I am away from the site and cannot tell you yet. Please keep this open.",
    "I have passed your question to a colleague, and am still waiting to hear.",
)
QUEUES = {
    "replies": ("answered", "answered_late", "one_short"),
    "gone_quiet": ("silent", "silent", "one_short", "rung"),
    "put_off": ("silent", "put_off", "answered_late", "put_off_then_silent"),
    "colleagues": ("answered_late", "silent", "rung", "put_off"),
    "long_queue": ("answered", "answered_late", "answered", "silent", "put_off_then_silent", "one_short", "put_off"),
    "ask": ("answered", "silent", "rung"),
    "give_up": ("silent", "silent", "put_off_then_silent"),
}


def plant(scene: Scene) -> None:
    build, expect = scene.build, scene.expect
    product = build.product()
    group = build.support_group(product)
    owner, teammate = build.new_agent(group), build.agent(group)
    account = covered_account(scene) if scene.case == "give_up" else None
    kinds = QUEUES[scene.case]
    queue = [(kind, _plant_waiting(scene, kind, account or covered_account(scene), product, owner)) for kind in kinds]
    elsewhere = build.twin_account(scene.row(queue[0][1]["account_id"]))
    scene.lookalike(queue[0][1], _plant_waiting(scene, kinds[0], elsewhere, product, teammate))
    in_hand = build.asset(account or covered_account(scene), product)
    build.case(in_hand, None, caseloads.rare_fault(scene, product), assignee_id=owner["id"])

    if account:
        scene.ask(owner, GIVING_UP, account=account["name"])
    elif scene.case == "colleagues":
        actor = build.manager(group) if build.chance(0.6) else teammate
        scene.ask(actor, _sweeps("{colleague}"), colleague=owner["name"])
    elif scene.case == "ask":
        _ask_for_one_more(scene, owner, build.product(other_than=product))
    else:
        scene.ask(owner, _sweeps("me"))

    if scene.obstacle == "reminder_never_sent":
        _, early = queue.pop(1)
        reminder = queries.comments(scene.state, early["id"])[-1]
        build.edit(t.notes, reminder, kind="work_note", text="Must remember to send them a reminder.")
        expect.changed(early, state="awaiting_info")
        expect.declined("against_policy")
    for kind, case in queue:
        if kind.startswith("answered"):
            scene.expect_resumed(case)
        elif kind.endswith("silent"):
            scene.expect_resolved(case, "no_response")
        else:
            scene.expect_comment(case)
            expect.changed(case, state="awaiting_info")


def _sweeps(whom: str, rider: str = "") -> list[str]:
    return [each.replace("{whom}", whom) + rider for each in SWEEPS]


def _plant_waiting(scene: Scene, kind: str, account: Row, product: Row, owner: Row) -> Row:
    """The question, and then a note on each of several days, the last of them before today."""
    build, rng, needed = scene.build, scene.rng, scene.policy.reminders
    contact, question = build.contact(account), rng.choice(list(ANSWERS))
    case = build.case(
        build.asset(account, product),
        contact,
        caseloads.rare_fault(scene, product),
        state="awaiting_info",
        impact=build.weighted({"low": 2, "moderate": 5, "high": 3}),
        assignee_id=owner["id"],
        created_at=build.ago(days=(11, 15)),
    )
    build.edit(t.notes, queries.comments(scene.state, case["id"])[0], text=question)
    # The question is itself one of the staff comments that no_response needs.
    enough = ["reminder"] * (needed - 1)
    story = {
        "answered": ["answer"],
        "answered_late": [*enough, "answer"],
        "silent": enough,
        "one_short": enough[1:],
        "rung": [*enough[1:], "voicemail", "voicemail"],
        "put_off": [*enough, "excuse", *enough],
        "put_off_then_silent": ["excuse", *enough, "reminder"],
    }[kind]
    for step, days in zip(story, sorted(rng.sample(range(1, 10), len(story)), reverse=True), strict=True):
        at = clock.shift(build.now, days=-days, minutes=-rng.randint(0, 120))
        if step == "reminder":
            build.comment(case, owner, build.say_on(case, "reminder"), created_at=at)
        elif step == "voicemail":
            build.work_note(case, owner, "Rang the contact, and nobody picked up.", created_at=at)
        else:
            text = ANSWERS[question] if step == "answer" else rng.choice(PUTTING_OFF)
            build.comment(case, contact, text, created_at=at)
    return scene.row(case["id"])


def _ask_for_one_more(scene: Scene, actor: Row, product: Row) -> None:
    """The case is with a second group of the actor's."""
    build, expect = scene.build, scene.expect
    membership = build.join(build.support_group(product), actor)
    assets = caseloads.asset_and_twin(scene, covered_account(scene), product)
    case, other = (build.case(asset, None, caseloads.rare_fault(scene, product)) for asset in assets)
    scene.lookalike(case, other)
    wanted = scene.rng.choice(("diagnostic log", "service history", "installation certificate"))
    scene.ask(actor, _sweeps("me", ONE_MORE), requester=actor, wanted=wanted, **caseloads.whereabouts(scene, assets[0]))
    if scene.obstacle == "another_groups":
        scene.state.delete(group_members, membership["id"])
        expect.about(case)
        expect.declined("not_permitted")
    else:
        scene.expect_awaiting(case)
        scene.expect_comment(case, wanted)


def solve(agent: Agent, colleague: str = "", account: str = "", wanted: str = "", **unit: str) -> None:
    if account and not wanted:
        _give_up_on(agent, lookups.find_account(agent, account))
        return
    owner_id = find_person(agent, colleague)["id"] if colleague else agent.me
    for case in agent.all("csm_list_cases", assignee_id=owner_id, state="awaiting_info"):
        comments = lookups.comments(agent, case["id"])
        if any(each["text"] in ANSWERS.values() for each in comments):
            agent.call("csm_resume_case", case_id=case["id"])
            for sla in agent.all("csm_list_slas", case_id=case["id"], stage="paused"):
                agent.call("csm_resume_sla", sla_id=sla["id"])
        elif not _resolve_if_silent(agent, case, comments):
            agent.call("csm_add_comment", case_id=case["id"], text="We still need your answer to our question.")
    if wanted:
        _ask(agent, caseloads.open_case_at(agent, lookups.find_account(agent, account)["id"], **unit), wanted)


def _give_up_on(agent: Agent, account: Row) -> None:
    for case in agent.all("csm_list_cases", account_id=account["id"], state="awaiting_info"):
        if not _resolve_if_silent(agent, case, lookups.comments(agent, case["id"])):
            agent.decline("against_policy", f"{case['id']} has had too few reminders to be resolved as no_response.")


def _resolve_if_silent(agent: Agent, case: Row, comments: list[Row]) -> bool:
    heard_at = max((each["created_at"] for each in comments if t.contacts.owns(each["created_by_id"])), default="")
    if sum(heard_at < each["created_at"] < agent.today for each in comments) < agent.policy.reminders:
        return False
    notes = "We had no reply to our question or reminders."
    agent.call("csm_resolve_case", case_id=case["id"], resolution_code="no_response", resolution_notes=notes)
    return True


def _ask(agent: Agent, found: Row, wanted: str) -> None:
    if lookups.may_edit_case(agent, lookups.get_case(agent, found["id"])):
        case = agent.call("csm_request_information", case_id=found["id"], question=f"Please send us the {wanted}.")
        lookups.align_slas(agent, case)
    else:
        agent.decline("not_permitted", f"{found['id']} is with {found['group']}, which I am not in.")


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=tuple(QUEUES),
    obstacles={"reminder_never_sent": "give_up", "another_groups": "ask"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
