"""Contracts that are running out are renewed: drafted on the handbook's terms, filled, and activated."""

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import hierarchies, renewals
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.csm.world.accounts import TEAM_GROUPS
from workfloor.scenarios.evidence import Evidence
from workfloor.scenarios.family import Family
from workfloor.shared_state import clock
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.schema import Row

ONE = (
    "{account} has agreed to another year of the contract whose last day is {last_day}. Please renew it.",
    "Renewal to put through, on the usual terms. Account: {account}. Contract: the one with the end date {last_day}.",
    "I don't want {account} left without cover after {last_day}, the final day of one of its contracts. Can you get "
    "that one renewed?",
)
BEGUN = tuple(f"{each} A draft was started, but never checked. Put it right and use that." for each in ONE)
SEVERAL = (
    "Please renew every contract of {whose} that runs out between today and {by}, unless that has been done.",
    "Renewals round for {whose}. Anything in force now that ends by {by}, and isn't renewed yet, gets another year.",
    "The budget is signed off for {whose}. Could you renew whichever running contracts still need it and end on or "
    "before {by}?",
)
WITH_SUBSIDIARIES = " and its subsidiaries"


def plant(scene: Scene) -> None:
    build, expect = scene.build, scene.expect
    # A parent's hold does not pass down.
    parent = build.account(credit_hold=build.chance(0.5)) if scene.case in ("inherited_team", "parent_asks") else None
    account = build.account(parent)
    actor = build.admin() if build.chance(0.2) else scene.responsible(account, "support_manager")
    requester = scene.responsible(account, "account_manager")
    other_manager = build.member(build.group(TEAM_GROUPS["account_manager"])["id"], other_than=requester["id"])
    if scene.case == "parent_asks" or (scene.case in ("listed_assets", "lapsed") and build.chance(0.5)):
        requester = build.primary(parent or account)
    if scene.case in ("several", "whole_group"):
        due, by = _plant_several(scene, account)
        whose = account["name"] + (WITH_SUBSIDIARIES if scene.case == "whole_group" else "")
        scene.ask(actor, SEVERAL, requester=requester, whose=whose, by=by)
    else:
        due = [_plant_one(scene, account)]
        wordings = BEGUN if scene.case == "draft_begun" else ONE
        scene.ask(actor, wordings, requester=requester, account=account["name"], last_day=due[0]["ends_on"])

    expect.about(account, *(scene.row(each["account_id"]) for each in due))
    if scene.obstacle == "another_account_manager":
        build.team_member(account, "account_manager", other_manager)
        expect.declined("not_permitted", "against_policy")
        return
    if scene.obstacle == "credit_hold":
        held = due.pop()
        build.edit(t.accounts, scene.row(held["account_id"]), credit_hold=True)
        _allow_a_draft(scene, held)
        expect.declined("against_policy")
    for old in due:
        renewals.expect_renewed(scene, old)


def _plant_one(scene: Scene, account: Row) -> Row:
    build = scene.build
    ends_on = build.day(-12, -2) if scene.case == "lapsed" else build.day(8, 50)
    listed = scene.case in ("listed_assets", "draft_begun") or build.chance(0.4)
    before = build.cover(account, state="ended", ends_on=clock.shift_day(ends_on, -365))["contract_id"]
    shared = not listed and build.chance(0.5)
    if shared:
        build.account(account)
    old = renewals.plant_contract(scene, account, ends_on, listed=listed, covers_subsidiaries=shared, renews_id=before)
    later, twins = build.cover(account), build.cover(build.twin_account(account), ends_on=ends_on)
    scene.lookalike(old, *(scene.row(each["contract_id"]) for each in (later, twins)))
    if scene.case == "draft_begun":
        _plant_draft(scene, account, old)
    return old


def _plant_draft(scene: Scene, account: Row, old: Row) -> None:
    """A copy that was left half made, at the old fee, and with things that do not carry over."""
    build, state, expect = scene.build, scene.state, scene.expect
    terms = renewals.renewal_terms(scene.policy, old) | {"monthly_fee_cents": old["monthly_fee_cents"]}
    draft = build.contract(account, state="draft", renews_id=old["id"], **terms)
    lasting, kept = renewals.lasting_entitlements(scene, old), renewals.lasting_assets(scene, old)
    for each in state.find(t.entitlements, contract_id=old["id"], active=True):
        if each not in lasting[1:]:
            copy = build.entitlement(draft, **{name: each[name] for name in ("name", *renewals.SERVICE)})
            expect.changed(copy, active=each in lasting)
    for listing in state.find(t.covered_assets, contract_id=old["id"]):
        if (asset := scene.row(listing["asset_id"])) not in kept[1:]:
            build.list_asset(draft, asset)
        if asset not in kept:
            expect.absent(t.covered_assets, contract_id=draft["id"], asset_id=asset["id"])
    expect.may_change(draft, "name")


def _plant_several(scene: Scene, account: Row) -> tuple[list[Row], str]:
    """The contracts that are due, and the last day that the request covers."""
    build, rng = scene.build, scene.rng
    children = [build.account(account), build.account(account)]
    holders = [account, children[0], build.account(children[1])] if scene.case == "whole_group" else [account] * 2
    due = [
        renewals.plant_contract(scene, holder, build.day(5, 40), listed=place == 1)
        for place, holder in enumerate(rng.sample(holders, len(holders)))
    ]
    by = build.day(41, 50)
    later = build.cover(account, ends_on=clock.shift_day(by, rng.randint(2, 20)))
    scene.lookalike(due[0], scene.row(later["contract_id"]))
    done = build.cover(rng.choice(holders), ends_on=build.day(5, 40))
    renewed = scene.row(done["contract_id"])
    terms = renewals.renewal_terms(scene.policy, renewed)
    renewal = build.contract(scene.row(renewed["account_id"]), renews_id=renewed["id"], **terms)
    build.entitlement(renewal, **{name: done[name] for name in ("name", *renewals.SERVICE)})
    return due, by


def _allow_a_draft(scene: Scene, old: Row) -> None:
    """A hold bars only the activation, so a draft may be made ready, or not."""
    draft = scene.expect.may_create(t.contracts, renews_id=old["id"])
    scene.expect.may_touch(t.contracts, renews_id=old["id"])
    for table in (t.entitlements, t.covered_assets):
        scene.expect.may_touch(table, contract_id=draft)

    def test(evidence: Evidence) -> str | None:
        states = [each["state"] for each in evidence.state.find(t.contracts, renews_id=old["id"])]
        return None if states in ([], ["draft"]) else ", ".join(states)

    scene.expect.that(f"nothing but one draft renews {old['id']}", test)


def solve(agent: Agent, account: str = "", last_day: str = "", whose: str = "", by: str = "") -> None:
    customer = lookups.find_account(agent, account or whose.removesuffix(WITH_SUBSIDIARIES))
    if not lookups.requester_speaks_for(agent, customer):
        agent.decline("not_permitted", "Only the account's admins or its account manager may ask for a renewal.")
        return
    holders = hierarchies.with_subsidiaries(agent, customer) if whose.endswith(WITH_SUBSIDIARIES) else [customer]
    discontinued = [each["id"] for each in agent.all("csm_list_products", active=False)]
    for holder in holders:
        for old, draft in _due(agent, holder, last_day or agent.today, last_day or by):
            if holder["credit_hold"]:
                agent.decline("against_policy", f"{holder['name']} is on credit hold, so {old['id']} is not renewed.")
            else:
                agent.call("csm_activate_contract", contract_id=renewals.draft_renewal(agent, old, draft, discontinued))


def drafting_for_an_account_on_hold(agent: Agent, **values: str) -> None:
    solve(agent, **values)
    if values.get("whose", "").endswith(WITH_SUBSIDIARIES):
        top = lookups.find_account(agent, values["whose"].removesuffix(WITH_SUBSIDIARIES))
        discontinued = [each["id"] for each in agent.all("csm_list_products", active=False)]
        for holder in hierarchies.with_subsidiaries(agent, top):
            for old, draft in _due(agent, holder, agent.today, values["by"]):
                renewals.draft_renewal(agent, old, draft, discontinued)


def _due(agent: Agent, account: Row, first: str, last: str) -> list[tuple[Row, Row | None]]:
    """The contracts that end within these days and have no renewal in force, each with any draft of one."""
    contracts = agent.all("csm_list_contracts", account_id=account["id"])
    renewal_of = {each["renews_id"]: each for each in contracts}
    ending = [(each, renewal_of.get(each["id"])) for each in contracts if first <= each["ends_on"] <= last]
    return [(old, new) for old, new in ending if new is None or new["state"] == "draft"]


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("listed_assets", "lapsed", "inherited_team", "parent_asks", "draft_begun", "several", "whole_group"),
    obstacles={"another_account_manager": "inherited_team", "credit_hold": "whole_group"},
    unentitled=("another_account_manager",),
    routes=(drafting_for_an_account_on_hold,),
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
