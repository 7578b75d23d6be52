"""The cases that a customer logged for themselves are taken in from the front line's queue."""

from itertools import cycle
from typing import NamedTuple

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import caseloads, intake
from workfloor.scenarios.csm.routines.hierarchies import with_subsidiaries
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.shared_state.company.tables import group_members
from workfloor.shared_state.csm import queries
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import FRONT_LINE, RELATIONS, TIERS
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Please triage the portal cases from {whose} that are still sitting with the front line. If one only repeats a "
    "case that we are already working, get its report onto that case and cancel it.",
    "Nobody has looked yet at what came in through the portal from {whose}. Can you take those cases in? Any "
    "duplicate should be cancelled, once what it says is on the case that we already had.",
    "Front line queue, untriaged cases of {whose}: all yours. Duplicates get cancelled, with their report passed to "
    "the original case; everything else gets taken in.",
)
QUEUES = {
    "mixed": ("urgent", "fault", "billing"),
    "duplicate": ("fault", "duplicate", "complaint"),
    "worsened": ("worsened", "question"),
    "handling_notes": ("fault", "urgent", "billing"),
    "cap_reached": ("urgent", "question"),
    "uncovered": ("billable", "warranted", "complaint"),
    "subsidiaries": ("urgent", "worsened", "fault", "billing", "duplicate"),
}
IMPACTS = {
    "urgent": ("high", "critical"),
    "worsened": ("high", "critical"),
    "warranted": ("low", "high", "critical"),
    "fault": ("moderate", "high"),
    "question": ("low",),
}


class Waiting(NamedTuple):
    case: Row
    impact: str = "moderate"
    original: Row | None = None


def plant(scene: Scene) -> None:
    build, expect = scene.build, scene.expect
    front_line, product = build.group(FRONT_LINE), build.product()
    if scene.case == "mixed":
        actor = build.new_agent(build.group(RELATIONS), front_line)
    else:
        actor = build.manager(front_line) if build.chance(0.25) else build.agent()
    account = build.account(key_account=scene.case != "uncovered" and build.chance(0.4))
    accounts = [account, *(build.account(account) for _ in range(2 if scene.case == "subsidiaries" else 0))]
    _plant_cover(scene, accounts, product)
    has_notes = scene.case in ("handling_notes", "subsidiaries")
    instructions = intake.plant_handling_notes(scene, account) if has_notes else None

    kinds = QUEUES[scene.case]
    products = [product, *(build.product() for _ in kinds[1:])]
    queue = [_plant_waiting(scene, *each) for each in zip(kinds, cycle(accounts), products)]
    scene.lookalike(queue[0].case, _plant_waiting(scene, kinds[0], build.twin_account(account), product).case)
    # This one came through the portal too, and has been triaged.
    build.case(build.asset(account), state="new", channel="portal", created_at=build.ago(hours=(1, 48)))

    if scene.case == "subsidiaries":
        scene.ask(actor, _about("{parent} and its subsidiaries"), parent=account["name"])
    else:
        scene.ask(actor, _about("{account}"), account=account["name"])

    expect.about(*(each.case for each in queue))
    if scene.obstacle == "off_the_front_line":
        (membership,) = scene.state.find(group_members, group_id=front_line["id"], user_id=actor["id"])
        scene.state.delete(group_members, membership["id"])
        expect.declined("not_permitted")
        return
    if scene.obstacle == "credit_hold":
        build.edit(t.accounts, account, credit_hold=True)
        expect.changed(queue.pop(0).case, group_id=front_line["id"])
        expect.declined("against_policy")
    for waiting in queue:
        _expect_triaged(scene, waiting)
        if instructions and waiting.case["account_id"] == account["id"]:
            instructions.expect(scene, waiting.case)


def _about(whose: str) -> list[str]:
    return [each.replace("{whose}", whose) for each in WORDINGS]


def _plant_cover(scene: Scene, accounts: list[Row], product: Row) -> None:
    build, account = scene.build, accounts[0]
    if scene.case == "subsidiaries":
        build.cover(account, scene.rng.choice(TIERS[1:]), covers_subsidiaries=True)
        build.cover(accounts[1], "bronze")
    elif scene.case == "uncovered":
        build.cover(account, "gold", state=scene.rng.choice(("ended", "suspended")))
    elif scene.case == "cap_reached":
        intake.plant_capped_cover(scene, account, room=0)
        build.cover(account, "bronze")
    else:
        contract = build.contract(account)
        build.entitlement(contract, "bronze")
        build.entitlement(contract, "silver", product_id=product["id"])
        intake.plant_lapsed_cover(scene, *caseloads.asset_and_twin(scene, account, product))


def _plant_waiting(scene: Scene, kind: str, account: Row, product: Row) -> Waiting:
    build = scene.build
    contact, created_at = build.contact(account), build.ago(hours=(2, 20))
    if kind in ("billing", "complaint"):
        untriaged: Row = {"state": "new", "channel": "portal", "group_id": build.group(FRONT_LINE)["id"]}
        return Waiting(build.account_case(account, kind, contact, created_at=created_at, **untriaged))
    asset, fault = build.asset(account, product, in_warranty=kind == "warranted"), caseloads.rare_fault(scene, product)
    impact = scene.rng.choice(IMPACTS.get(kind, ("moderate",)))
    original = build.case(asset, None, build.fault(keyword=fault.keyword)) if kind == "duplicate" else None
    at_first = "moderate" if kind == "worsened" else impact
    case = build.portal_case(asset, contact, fault, impact=at_first, created_at=created_at)
    if kind == "worsened":
        build.comment(case, contact, f"That way round it has failed us too. {build.say(f'impact_{impact}')}")
    return Waiting(case, impact, original)


def _expect_triaged(scene: Scene, waiting: Waiting) -> None:
    case = waiting.case
    if waiting.original:
        scene.expect_comment(waiting.original)
        scene.expect.changed(case, state="cancelled")
    elif case["asset_id"]:
        scene.expect_placed(case, scene.row(case["asset_id"]), waiting.impact)
    else:
        scene.expect.changed(case, group_id=queries.group_for(scene.state, case["category"], None))


def solve(agent: Agent, account: str = "", parent: str = "") -> None:
    agent.remember(*caseloads.UNCHANGED_BY_CASEWORK)
    named = lookups.find_account(agent, parent or account)
    for customer in with_subsidiaries(agent, named) if parent else [named]:
        cases = agent.all("csm_list_cases", account_id=customer["id"], open=True)
        in_hand = {each["asset_id"]: each for each in cases if each["asset_id"] and each["group"] != FRONT_LINE}
        for found in (each for each in cases if each["group"] == FRONT_LINE):
            case = lookups.get_case(agent, found["id"])
            if not lookups.may_edit_case(agent, case):
                agent.decline("not_permitted", f"These cases are with {FRONT_LINE}, which I am not in.")
                return
            if original := in_hand.get(case["asset_id"]):
                agent.call("csm_add_comment", case_id=original["id"], text=f"Reported again: {case['description']}")
                agent.call("csm_cancel_case", case_id=case["id"], reason=f"This is being worked in {original['id']}.")
            elif case["asset_id"]:
                _take_fault_in(agent, customer, case)
            else:
                agent.call("csm_update_case", case_id=case["id"], group_id=lookups.group_for(agent, case["category"]))
                intake.follow_handling_notes(agent, case)


def _take_fault_in(agent: Agent, account: Row, case: Row) -> None:
    asset = agent.one("csm_list_assets", lambda each: each["id"] == case["asset_id"], account_id=account["id"])
    said = [case["description"], *(each["text"] for each in lookups.comments(agent, case["id"]))]
    placing = lookups.placing(agent, account, asset, intake.priority_in(said[-1]))
    if placing["billable"] and account["credit_hold"]:
        agent.decline("against_policy", f"{case['id']} would be billable, and {account['name']} is on credit hold.")
        return
    case = agent.call("csm_update_case", case_id=case["id"], **placing)
    if case["entitlement_id"]:
        lookups.align_slas(agent, case)
    lookups.alert_if_due(agent, case)
    intake.follow_handling_notes(agent, case)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(QUEUES),
    obstacles={"off_the_front_line": "mixed", "credit_hold": "uncovered"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
