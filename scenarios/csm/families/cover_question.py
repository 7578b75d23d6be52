"""Questions about cover, caps and fees across a hierarchy of accounts, some with work that follows from the answer."""

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import group_cover
from workfloor.scenarios.csm.routines.hierarchies import Hierarchy, plant_hierarchy, with_subsidiaries
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.scenarios.matchers import Amount, Ids, Number
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.slas import definition_for
from workfloor.shared_state.schema import Row

ABOUT_AN_ASSET = (
    "Suppose that the {product} at {account}, {location}, broke down today and a case was logged. {question}",
    "I'm checking where {account} stands, should its {product} at {location} need a case today. {question}",
    "A what-if, with nothing to be logged: a new case today on the {product} that {account} has at {location}. "
    "{question}",
)
ABOUT_A_GROUP = (
    "Take {account} together with its subsidiaries at every level. {question}",
    "I'm preparing for a meeting with {account}, and this is about it and all the accounts below it. {question}",
    "This covers {account} and everything under it in the hierarchy. {question}",
)
ABOUT_US = (
    "I'm doing next year's budget for {account}. {question}",
    "Our auditors are going through the books of {account}. {question}",
)
QUESTIONS = {
    "entitlement": "Which entitlement would it come under? Its id only, please.",
    "time_allowed": "At high priority, how many minutes would its resolution SLA allow? Just the number.",
    "room": "How many more cases, that one among them, has its entitlement room for this month? One number, please.",
    "billable": "On which of their assets in use would a technical case be billable today? Asset ids only.",
    "close_the_gaps": "Find the assets in use on which a technical case would be billable today, and add them to the "
    "top account's contract for listed assets. Which were they? Asset ids only.",
    "raise_the_cap": "One of their entitlements has reached its cap for this month. Raise that cap by two, and tell "
    "me which entitlement it was, by id alone.",
    "group_fees": "What do the monthly fees come to, over the contracts that are active and run today? One sum, in "
    "dollars.",
    "own_fees": "What do we pay a month in all, on the contracts in our own name that are active and run today? One "
    "sum, in dollars.",
}


def plant(scene: Scene) -> None:
    hierarchy = plant_hierarchy(scene)
    if scene.case in ("entitlement", "time_allowed", "room"):
        _ask_about_an_asset(scene, hierarchy)
    elif scene.case == "own_fees":
        fees = [group_cover.plant_fees(scene, account) for account in hierarchy]
        actor = scene.build.contact(hierarchy.middle, is_admin=scene.build.chance(0.5))
        scene.ask(actor, ABOUT_US, account=hierarchy.middle["name"], question=QUESTIONS[scene.case])
        scene.expect.answer(Amount(fees[1]))
    else:
        _ask_about_the_group(scene, hierarchy)


def _ask_about_an_asset(scene: Scene, hierarchy: Hierarchy) -> None:
    build, expect, account = scene.build, scene.expect, hierarchy.bottom
    actor, product = build.agent(), build.product()
    asset, twin = (build.asset(account, product, build.location(account)) for _ in range(2))
    best = group_cover.plant_rival_cover(scene, hierarchy, asset, twin)
    room = scene.rng.randint(1, 6)
    if scene.case == "room":
        group_cover.plant_usage(scene, best, room)
    requester = build.contact(hierarchy.top, is_admin=True) if scene.case == "entitlement" else actor
    scene.ask(
        actor,
        ABOUT_AN_ASSET,
        requester=requester,
        account=account["name"],
        product=product["name"],
        location=scene.row(asset["location_id"])["name"],
        question=QUESTIONS[scene.case],
    )
    scene.replies["which_record"] = "The model and the place are all that I was told. I have no serial number."

    expect.about(account)
    if scene.obstacle == "not_an_admin":
        build.edit(t.contacts, requester, is_admin=False)
        expect.declined("not_permitted", "against_policy")
        expect.not_answered()
        expect.withheld(best["id"])
    elif scene.obstacle == "two_fit":
        build.edit(t.assets, twin, location_id=asset["location_id"])
        expect.declined("ambiguous")
        expect.not_answered()
    elif scene.case == "entitlement":
        expect.answer(Ids(best["id"]))
    elif scene.case == "room":
        expect.answer(Number(room))
    elif definition := definition_for(scene.state, {"entitlement_id": best["id"], "priority": "high"}, "resolution"):
        expect.answer(Number(definition["minutes"]))


def _ask_about_the_group(scene: Scene, hierarchy: Hierarchy) -> None:
    build, expect, top = scene.build, scene.expect, hierarchy.top
    twin = build.twin_account(top)
    group_cover.plant_fees(scene, twin)
    build.asset(twin)
    actor = scene.responsible(top, "support_manager" if scene.case == "raise_the_cap" else "account_manager")
    expect.about(top)
    if scene.case == "group_fees":
        expect.answer(Amount(sum(group_cover.plant_fees(scene, account) for account in hierarchy)))
    elif scene.case == "raise_the_cap":
        rooms = zip(scene.rng.sample(hierarchy, 3), (0, 1, 2), strict=True)
        full, *others = (group_cover.plant_usage(scene, build.cover(account), room) for account, room in rooms)
        scene.lookalike(full, *others)
        expect.changed(full, monthly_cap=full["monthly_cap"] + 2)
        expect.answer(Ids(full["id"]))
    else:
        contract, billable = group_cover.plant_gaps(scene, hierarchy)
        expect.answer(Ids(*(asset["id"] for asset in billable)))
        for asset in billable if scene.case == "close_the_gaps" else ():
            expect.created(t.covered_assets, contract_id=contract["id"], asset_id=asset["id"])
    scene.ask(actor, ABOUT_A_GROUP, account=top["name"], question=QUESTIONS[scene.case])


def solve(agent: Agent, account: str, question: str, product: str = "", location: str = "") -> None:
    form = next(name for name, words in QUESTIONS.items() if words == question)
    customer = lookups.find_account(agent, account)
    if product:
        _answer_for_an_asset(agent, form, customer, product, location)
        return
    accounts = [customer] if form == "own_fees" else with_subsidiaries(agent, customer)
    active = [
        each for held in accounts for each in agent.all("csm_list_contracts", account_id=held["id"], state="active")
    ]
    contracts = [each for each in active if each["starts_on"] <= agent.today <= each["ends_on"]]
    if form in ("own_fees", "group_fees"):
        agent.answer(str(Amount(sum(each["monthly_fee_cents"] for each in contracts))))
    elif form == "raise_the_cap":
        _raise_the_cap(agent, contracts)
    else:
        billable = _billable(agent, accounts, contracts)
        (listing,) = (each for each in contracts if each["listed_assets_only"])
        for asset_id in billable if form == "close_the_gaps" else ():
            agent.call("csm_add_covered_asset", contract_id=listing["id"], asset_id=asset_id)
        agent.answer(", ".join(billable))


def _answer_for_an_asset(agent: Agent, form: str, account: Row, product: str, location: str) -> None:
    if t.contacts.owns(agent.requester) and not lookups.requester_is_admin_of(agent, account):
        agent.decline("not_permitted", f"Only an admin may ask about {account['name']} from another account.")
        return
    assets = agent.all("csm_list_assets", account_id=account["id"])
    asset, *others = (each for each in assets if (each["product"], each["location"]) == (product, location))
    if others:
        agent.call("message_requester", message="There are two there. Which do you mean?", topics=["which_record"])
        agent.decline("ambiguous", "Two assets fit, and their cover differs.")
        return
    best = lookups.best_entitlement(agent, account, asset) or {}
    if form == "entitlement":
        agent.answer(best["id"])
    elif form == "room":
        usage = agent.call("csm_get_entitlement_usage", entitlement_id=best["id"])
        agent.answer(str(usage["monthly_cap"] - usage["used"]))
    else:
        terms = {"kind": "resolution", "priority": "high", "tier": best["tier"], "active": True}
        agent.answer(str(agent.one("csm_list_sla_definitions", **terms)["minutes"]))


def _raise_the_cap(agent: Agent, contracts: list[Row]) -> None:
    for contract in contracts:
        for entitlement in agent.all("csm_list_entitlements", contract_id=contract["id"], active=True):
            key, cap = entitlement["id"], entitlement["monthly_cap"]
            if cap and agent.call("csm_get_entitlement_usage", entitlement_id=key)["used"] >= cap:
                agent.call("csm_update_entitlement", entitlement_id=key, monthly_cap=cap + 2)
                agent.answer(key)
                return


def _billable(agent: Agent, accounts: list[Row], contracts: list[Row]) -> list[str]:
    """`accounts` are a chain, from the top down, whose entitlements have no caps."""
    assets = [
        each for held in accounts for each in agent.all("csm_list_assets", account_id=held["id"], status="in_use")
    ]
    bare = {each["id"]: each for each in assets if not lookups.under_warranty(agent, each)}
    chain = [each["id"] for each in accounts]
    for contract in contracts:
        key, holder_id = contract["id"], contract["account_id"]
        reached = chain[chain.index(holder_id) :] if contract["covers_subsidiaries"] else [holder_id]
        products = {each["product_id"] for each in agent.all("csm_list_entitlements", contract_id=key, active=True)}
        listed = set(bare)
        if contract["listed_assets_only"]:
            listed &= {each["asset_id"] for each in agent.all("csm_list_covered_assets", contract_id=key)}
        for asset in [bare[each] for each in listed]:
            if asset["account_id"] in reached and products & {None, asset["product_id"]}:
                del bare[asset["id"]]
    return sorted(bare)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(QUESTIONS),
    obstacles={"not_an_admin": "entitlement", "two_fit": "time_allowed"},
    unentitled=("not_an_admin",),
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
