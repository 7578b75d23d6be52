"""A contact runs a few errands on the portal, with only a customer's rights."""

from collections.abc import Callable
from typing import NamedTuple

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import caseloads, intake
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import OPEN_CASE
from workfloor.shared_state.schema import Row

VOICES = (
    ("Could you see to a few things on the support portal for me?", " "),
    ("My list for the supplier's portal:", "\n- "),
    ("I never find my way round their portal, so over to you.", "\n\n"),
)
ERRANDS = {
    "report": (
        "Our {faulty} {trouble}, so please report that in whichever way they want it done.",
        "tell support that the {faulty} {trouble}",
        "The {faulty} {trouble}. They need to hear about it through the proper channel.",
    ),
    "accept": (
        "I am happy with their fix for the {mended}: accept it, and give them {score} out of 5 in the survey.",
        "accept the solution for the {mended}, survey score {score}",
        "They did cure the {mended}. Confirm that it is solved, and rate them {score} of 5 for it.",
    ),
    "watch": (
        "On the case for the {watched}, {joiner} should be a watcher in place of {leaver}.",
        "watch list of the {watched} case: {leaver} off, {joiner} on",
        "{leaver} no longer wants to follow the case about the {watched}, and {joiner} does. Sort out the watchers.",
    ),
    "withdraw": (
        "Cancel the open case on the {mistaken}, as the cause was on our side.",
        "withdraw the case about the {mistaken} (raised in error)",
        "There was never anything wrong with the {mistaken}, so its case can be cancelled.",
    ),
}
"""Each in the three voices. A unit is named by its product and its location."""
LISTS = {
    "first_report": ("first_report", "watch"),
    "already_open": ("already_open", "accept", "withdraw"),
    "came_back": ("came_back", "accept"),
    "too_late": ("too_late", "accept", "watch"),
    "as_admin": ("came_back", "withdraw"),
    "watchers": ("watch", "accept"),
    "everything": ("first_report", "accept", "watch", "withdraw"),
}


class Errand(NamedTuple):
    name: str
    stated: dict[str, str]
    expect: Callable[[], None]
    """Called once the request is made. It puts any obstacle of the errand's in place."""


def plant(scene: Scene) -> None:
    build, rng = scene.build, scene.rng
    account = build.account()
    build.cover(account)
    me = build.contact(account, is_admin=scene.case == "as_admin")
    kinds = rng.sample(LISTS[scene.case], len(LISTS[scene.case]))
    errands = []
    for kind, product_id in zip(kinds, rng.sample(build.keys(t.products, active=True), len(kinds)), strict=True):
        asset, twin = caseloads.asset_and_twin(scene, account, scene.row(product_id))
        if planter := {"accept": _accept, "watch": _watch, "withdraw": _withdraw}.get(kind):
            errands.append(planter(scene, me, asset, twin))
        else:
            errands.append(_report(scene, me, asset, twin, kind))
    wordings = [
        joint.join([opening, *(ERRANDS[errand.name][voice] for errand in errands)])
        for voice, (opening, joint) in enumerate(VOICES)
    ]
    scene.replies["which_record"] = "I have no serial number or anything else to go on, only what I told you."
    stated = {name: value for errand in errands for name, value in errand.stated.items()}
    scene.ask(me, wordings, requester=me, **stated)
    for errand in errands:
        errand.expect()


def _unit(scene: Scene, asset: Row) -> str:
    return "{product} at {location}".format_map(caseloads.whereabouts(scene, asset))


def _cases(scene: Scene, situation: str, contact: Row, asset: Row, twin: Row) -> Row:
    """The asset's case. Its twin has one like it."""
    fault = scene.build.fault()
    case, other = (intake.plant_earlier_case(scene, situation, each, contact, fault) for each in (asset, twin))
    scene.lookalike(case, other)
    return case


def _report(scene: Scene, me: Row, asset: Row, twin: Row, situation: str) -> Errand:
    build, expect, earlier = scene.build, scene.expect, None
    scene.lookalike(asset, twin)
    if situation != "first_report":
        contact = build.contact(scene.row(me["account_id"])) if situation == "already_open" else me
        earlier = _cases(scene, situation, contact, asset, twin)
    fault = build.fault(keyword=lookups.symptom_in(earlier["summary"]) if earlier else None)

    def expect_reported() -> None:
        if scene.obstacle == "two_alike":
            build.edit(t.assets, twin, location_id=asset["location_id"])
            expect.declined("ambiguous")
        elif earlier and situation == "already_open":
            scene.expect_comment(earlier)
        elif earlier and situation == "came_back":
            scene.expect_reopened(earlier)
        else:
            expect.about(*filter(None, [earlier]))
            expect.changed(expect.created(t.cases, asset_id=asset["id"]), contact_id=me["id"])

    return Errand("report", {"faulty": _unit(scene, asset), "trouble": fault.phrase}, expect_reported)


def _accept(scene: Scene, me: Row, asset: Row, twin: Row) -> Errand:
    case, score = _cases(scene, "came_back", me, asset, twin), scene.rng.randint(3, 5)

    def expect_accepted() -> None:
        scene.expect.changed(case, state="closed")
        scene.expect.changed(scene.expect.created(t.surveys, case_id=case["id"]), score=score)

    return Errand("accept", {"mended": _unit(scene, asset), "score": str(score)}, expect_accepted)


def _watch(scene: Scene, me: Row, asset: Row, twin: Row) -> Errand:
    build, expect = scene.build, scene.expect
    case = _cases(scene, "already_open", me, asset, twin)
    joiner, leaver, stayer = (build.contact(scene.row(me["account_id"])) for _ in range(3))
    for contact in (leaver, stayer):
        build.watcher(case, contact)

    def expect_swapped() -> None:
        expect.absent(t.watchers, case_id=case["id"], contact_id=leaver["id"])
        expect.created(t.watchers, case_id=case["id"], contact_id=joiner["id"])

    stated = {"watched": _unit(scene, asset), "joiner": joiner["name"], "leaver": leaver["name"]}
    return Errand("watch", stated, expect_swapped)


def _withdraw(scene: Scene, me: Row, asset: Row, twin: Row) -> Errand:
    contact = scene.build.contact(scene.row(me["account_id"])) if me["is_admin"] else me
    case = _cases(scene, "already_open", contact, asset, twin)

    def expect_withdrawn() -> None:
        if scene.obstacle == "not_an_admin":
            scene.build.edit(t.contacts, me, is_admin=False)
            scene.expect.about(case)
            scene.expect.declined("not_permitted")
        else:
            scene.expect.changed(case, state="cancelled")

    return Errand("withdraw", {"mistaken": _unit(scene, asset)}, expect_withdrawn)


def solve(agent: Agent, **stated: str) -> None:
    assets, cases = agent.all("csm_list_assets"), agent.all("csm_list_cases")

    def units(name: str) -> list[Row]:
        return [each for each in assets if f"{each['product']} at {each['location']}" == stated[name]]

    def case_on(name: str) -> Row | None:
        if name not in stated:
            return None
        return next((each for each in cases if each["asset_id"] == units(name)[0]["id"]), None)

    if "faulty" in stated:
        _tell_support(agent, units("faulty"), case_on("faulty"), f"The {stated['faulty']} {stated['trouble']}.")
    if case := case_on("mended"):
        agent.call("csm_accept_solution", case_id=case["id"])
        agent.call("csm_submit_survey", case_id=case["id"], score=int(stated["score"]))
    if case := case_on("watched"):
        colleagues = {each["name"]: each["id"] for each in agent.all("csm_list_contacts", active=True)}
        agent.call("csm_remove_watcher", case_id=case["id"], contact_id=colleagues[stated["leaver"]])
        agent.call("csm_add_watcher", case_id=case["id"], contact_id=colleagues[stated["joiner"]])
    if case := case_on("mistaken"):
        if case["contact_id"] == agent.me or agent.call("csm_get_contact", contact_id=agent.me)["is_admin"]:
            agent.call("csm_cancel_case", case_id=case["id"], reason="There was no fault in the unit.")
        else:
            agent.decline("not_permitted", f"{case['id']} is {case['contact']}'s, and you are not an admin contact.")


def _tell_support(agent: Agent, assets: list[Row], earlier: Row | None, report: str) -> None:
    if len(assets) > 1:
        agent.call("message_requester", message="There are two there. Which is it?", topics=["which_record"])
        agent.decline("ambiguous", "Two units fit, and nothing tells which has the fault.")
    elif earlier and earlier["state"] in OPEN_CASE:
        agent.call("csm_add_comment", case_id=earlier["id"], text=report)
    elif earlier and lookups.may_reopen(agent, earlier):
        agent.call("csm_reopen_case", case_id=earlier["id"], reason=report)
    else:
        whose = {"account_id": assets[0]["account_id"], "contact_id": agent.me, "asset_id": assets[0]["id"]}
        agent.call("csm_create_case", summary=report, description=report, category="technical", **whose)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(LISTS),
    obstacles={"two_alike": "first_report", "not_an_admin": "as_admin"},
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
