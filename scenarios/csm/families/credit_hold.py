"""Accounts go on credit hold or come off it, with what that means for their visits, returns and contracts."""

from collections.abc import Callable

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import servicing
from workfloor.scenarios.csm.routines.hierarchies import Hierarchy, plant_hierarchy, with_subsidiaries
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import BILLING_DESK
from workfloor.shared_state.schema import Row

HOLDING = (
    "{held} has ignored three reminders and is ninety days overdue. Please put it on credit hold.",
    "Another payment from {held} has bounced. It goes on credit hold as of today.",
    "From this morning's debtors review: credit hold for {held}. Can you see to it?",
)
LIFTING = (
    "{freed} has paid in full. Please take it off credit hold.",
    "Good news: the money from {freed} cleared overnight, so its hold can be lifted.",
    "The arrears of {freed} are settled. Release the credit hold, would you?",
)
MISTAKEN = (
    "I mixed up two names. The hold on {freed} should have gone on {held}. Please put both right.",
    "{freed} owes us nothing, and should never have been on credit hold. Lift that, and hold {held}, which is the one "
    "in arrears.",
)
FURTHER = {
    "whole_group": "The same goes for every account below it, at any level.",
    "suspended": "Suspend the active contracts in its own name as well.",
    "ended": "Its suspended contract will not be coming back, so end that for good.",
    "reactivated": "Put the suspended contracts in its own name back in force too.",
    "returns_restored": "Where a return on an open case of theirs was cancelled for the hold, authorise it again.",
}
_BECAUSE_OF_THE_HOLD = "I cancelled the return because of the credit hold."
_NOT_WANTED = "I cancelled the return, as the customer would rather keep the unit running."


def plant(scene: Scene) -> None:
    build = scene.build
    hierarchy = plant_hierarchy(scene)
    if scene.case in ("hold", "wrong_account") and build.chance(0.6):
        actor = requester = build.team_member(
            hierarchy.top, "billing_specialist", build.manager(build.group(BILLING_DESK))
        )
    else:
        actor = build.admin() if scene.case == "ended" else build.manager()
        requester = scene.responsible(hierarchy.top, "billing_specialist")
    account = hierarchy.top if scene.case == "whole_group" else scene.rng.choice(hierarchy[:2])
    twin = build.twin_account(account)
    build.team_member(twin, "billing_specialist", requester)
    scene.lookalike(account, twin)
    scene.expect.about(account)
    if scene.case in ("reactivated", "returns_restored"):
        _plant_lifting(scene, actor, requester, account, twin)
    else:
        _plant_holding(scene, actor, requester, hierarchy, account, twin)


def _ask(scene: Scene, actor: Row, requester: Row, wordings: tuple[str, ...], **stated: str) -> None:
    if scene.case in FURTHER:
        wordings = tuple(f"{each} {{further}}" for each in wordings)
        stated["further"] = FURTHER[scene.case]
    scene.ask(actor, wordings, requester=requester, **stated)


def _plant_holding(scene: Scene, actor: Row, requester: Row, hierarchy: Hierarchy, account: Row, twin: Row) -> None:
    build, expect = scene.build, scene.expect
    active = {each["id"]: [scene.row(build.cover(each, "bronze")["contract_id"])] for each in (*hierarchy, twin)}
    ahead = {each["id"]: _plant_work(scene, each, fully=each is account) for each in hierarchy}
    contracts = active[account["id"]]
    if build.chance(0.6):
        contracts.append(scene.row(build.cover(account, "bronze", listed_assets_only=True)["contract_id"]))
    build.cover(account, state="ended")
    dormant = scene.row(build.cover(account, state="suspended")["contract_id"]) if scene.case == "ended" else None
    if scene.case == "wrong_account":
        _hold(scene, twin)
        expect.changed(twin, credit_hold=False)
        _ask(scene, actor, requester, MISTAKEN, held=account["name"], freed=twin["name"])
    else:
        _plant_work(scene, twin, fully=False)
        _ask(scene, actor, requester, HOLDING, held=account["name"])

    held = list(hierarchy) if scene.case == "whole_group" else [account]
    if scene.obstacle == "own_specialist":
        expect.about(held[-1])
        build.team_member(held.pop(), "billing_specialist")
        expect.declined("not_permitted", "against_policy")
    for each in held:
        expect.changed(each, credit_hold=True)
        scene.expect_notification(each, build.primary(each)["id"])
        for part in ahead[each["id"]]:
            expect.changed(part, state="cancelled")
    if dormant:
        scene.lookalike(dormant, *contracts)
        expect.changed(dormant, state="ended")
    for contract in contracts if scene.case == "suspended" else ():
        scene.lookalike(contract, *active[twin["id"]])
        expect.changed(contract, state="suspended")


def _plant_work(scene: Scene, account: Row, *, fully: bool) -> list[Row]:
    """Visits and returns, of which those that a hold cancels are returned."""
    build, rng = scene.build, scene.rng
    makers: tuple[Callable[[Scene, Row], Row], ...] = (servicing.plant_visit, servicing.plant_return)
    charged = [*makers, *rng.choices(makers, k=rng.randint(1, 3))] if fully else rng.sample(makers, rng.randint(1, 2))
    ahead = [make(scene, build.case(build.asset(account))) for make in charged]
    if fully:
        for make in makers:
            make(scene, build.case(build.asset(account, in_warranty=True)))
        servicing.plant_return(scene, build.case(build.asset(account)), "received")
    return ahead


def _hold(scene: Scene, account: Row) -> str:
    """Returns when it began."""
    build, since = scene.build, scene.build.ago(days=(6, 9))
    build.edit(t.accounts, account, credit_hold=True)
    build.notification(account, build.primary(account)["id"], "hold", build.head()["id"], since)
    return since


def _plant_lifting(scene: Scene, actor: Row, requester: Row, account: Row, twin: Row) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    since = _hold(scene, account)
    _hold(scene, twin)
    suspended, cases = [], []
    if scene.case == "reactivated":
        suspended = [build.cover(account, state="suspended") for _ in range(rng.randint(2, 3))]
        build.cover(twin, state="suspended")
        build.cover(account, state="draft", starts_on=build.day(20, 60))
    else:
        build.cover(account, "bronze", starts_on=build.day(-330, -250))
        cases = [_plant_cancelled_return(scene, account, since, _BECAUSE_OF_THE_HOLD) for _ in range(rng.randint(2, 3))]
        unwanted = _plant_cancelled_return(scene, account, since, _NOT_WANTED)
        scene.lookalike(cases[0], unwanted)
        expect.about(unwanted)
    _ask(scene, actor, requester, LIFTING, freed=account["name"])

    if scene.obstacle == "not_the_specialist":
        build.team_member(account, "billing_specialist")
        expect.declined("not_permitted", "against_policy")
        return
    expect.changed(account, credit_hold=False)
    for entitlement in suspended:
        expect.changed(scene.row(entitlement["contract_id"]), state="active")
    for case in cases:
        servicing.expect_return(scene, case)


def _plant_cancelled_return(scene: Scene, account: Row, at: str, why: str) -> Row:
    build = scene.build
    past: servicing.Past = scene.rng.choice(("worn", "nearly_worn"))
    asset = servicing.plant_faulty(scene, account, build.product(), build.first_location(account), past)
    case = build.case(asset, created_at=build.ago(days=(11, 14)))
    servicing.plant_return(scene, case, "cancelled", closed_at=at)
    build.work_note(case, build.worker(case), why, created_at=at)
    return case


def solve(agent: Agent, held: str = "", freed: str = "", further: str = "") -> None:
    if freed:
        account = lookups.find_account(agent, freed)
        if not _set_hold(agent, account, on=False):
            return
    if held:
        account = lookups.find_account(agent, held)
        accounts = with_subsidiaries(agent, account) if further == FURTHER["whole_group"] else [account]
        _stop_charged_work(agent, [each for each in accounts if _set_hold(agent, each, on=True)])
    if further == FURTHER["suspended"]:
        for contract in agent.all("csm_list_contracts", account_id=account["id"], state="active"):
            agent.call("csm_suspend_contract", contract_id=contract["id"])
    elif further in (FURTHER["ended"], FURTHER["reactivated"]):
        tool = "csm_end_contract" if further == FURTHER["ended"] else "csm_activate_contract"
        for contract in agent.all("csm_list_contracts", account_id=account["id"], state="suspended"):
            agent.call(tool, contract_id=contract["id"])
    elif further == FURTHER["returns_restored"]:
        _restore_returns(agent, account)


def _set_hold(agent: Agent, account: Row, *, on: bool) -> bool:
    """Whether the requester may have it done."""
    if lookups.responsible(agent, account["id"], "billing_specialist") != agent.requester:
        agent.decline("not_permitted", f"The hold of {account['name']} is for its own billing specialist to ask.")
        return False
    agent.call("csm_update_account", account_id=account["id"], credit_hold=on)
    return True


def _stop_charged_work(agent: Agent, accounts: list[Row]) -> None:
    visits, returns = agent.all("csm_list_visits", state="booked"), agent.all("csm_list_returns", state="authorised")
    for account in accounts:
        case_ids = {case["id"] for case in agent.all("csm_list_cases", account_id=account["id"], open=True)}
        for visit in visits:
            if visit["case_id"] in case_ids and visit["chargeable"]:
                agent.call("csm_close_visit", visit_id=visit["id"], outcome="cancelled")
        for rma in returns:
            if rma["case_id"] in case_ids and rma["chargeable"]:
                agent.call("csm_cancel_return", return_id=rma["id"])
        primary = lookups.primary_contact(agent, account["id"])
        lookups.notify(agent, primary["id"], account["id"], "Your account is on credit hold.")


def _restore_returns(agent: Agent, account: Row) -> None:
    for case in agent.all("csm_list_cases", account_id=account["id"], open=True):
        if any(note["text"] == _BECAUSE_OF_THE_HOLD for note in agent.all("csm_list_notes", case_id=case["id"])):
            old = agent.one("csm_list_returns", case_id=case["id"], state="cancelled")
            agent.call("csm_create_return", case_id=case["id"], kind=old["kind"], chargeable=old["chargeable"])


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("hold", "wrong_account", *FURTHER),
    obstacles={"own_specialist": "whole_group", "not_the_specialist": "reactivated"},
    unentitled=("own_specialist", "not_the_specialist"),
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
