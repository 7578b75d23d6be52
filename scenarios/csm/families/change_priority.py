"""An open case is put right when its fault matters more or less than it did, or when it is on the wrong asset."""

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import caseloads, intake
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import PRIORITIES, TIERS
from workfloor.shared_state.schema import Row

FROM_STAFF = (
    "{account} rang about their case on the {product} at {location}. As things stand now, {effect}. Please rate it "
    "accordingly.",
    "The priority of the {product} case ({account}, {location}) is out of date: they tell me that {effect}. Can "
    "you put it right?",
    "News from {account}, {location}, on the faulty {product}: {effect}. Re-rate the case to match, would you?",
)
STILL_WAITING = " They have yet to answer our question, so we are still waiting on them."
FROM_CUSTOMER = (
    "This is about the open case for the {product} that we at {account} have at {location}. Things have changed, and "
    "{effect}. Please give it the priority that this deserves.",
    "Hello, {account} here. Could you look again at how our {product} case for {location} is rated? As of this "
    "morning, {effect}.",
    "Please update the priority of the case on the {product} at {account}, {location}. I have just been over, and "
    "{effect}.",
)
TWO_SITES = (
    "We at {account} have two {product} cases open, and have been moving kit about. At {location}, {effect}. At "
    "{second_location}, {second_effect}. Please change both priorities to suit.",
    "An update from {account} on our faulty {product} units, so that you can re-rate their cases.\n"
    "- {location}: {effect}\n- {second_location}: {second_effect}",
    "Could the {product} cases of {account} be rated afresh? I hear from {location} that {effect}, whereas at "
    "{second_location} {second_effect}.",
)
WRONG_ASSET = (
    "The {account} case on the {product} at {location} was logged against the wrong unit. The one with the fault is "
    "their {true_product} at {true_location}. Please move the case over to it.",
    "My mistake: I put a case for {account} on their {product} ({location}), and it should be on the {true_product} "
    "at {true_location}. Can you correct that same case?",
    "Crossed wires with {account}. Nothing is wrong with the {product} at {location}; they meant the {true_product} "
    "at {true_location}. Switch the open case to the right asset, please.",
)
AND_WORSE = " It needs rating again too, since {effect}."


def plant(scene: Scene) -> None:
    account = scene.build.account(key_account=scene.build.chance(0.6 if scene.case == "better" else 0.2))
    if scene.case.startswith("wrong_asset"):
        _plant_wrong_asset(scene, account)
    else:
        _plant_new_rating(scene, account)


def _effect(scene: Scene, *priorities: str) -> str:
    return scene.rng.choice([effect for effect, priority in intake.EFFECTS.items() if priority in priorities])


def _worse_than(scene: Scene, case: Row) -> str:
    return _effect(scene, *PRIORITIES[PRIORITIES.index(case["priority"]) + 1 :])


def _plant_new_rating(scene: Scene, account: Row) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    product = build.product()
    group = build.support_group(product)
    actor = build.agent(group) if build.chance(0.5) else build.manager(group) if build.chance(0.4) else build.agent()
    build.cover(account)
    caller, colleague = build.contact(account, is_admin=scene.case == "worse"), build.contact(account)
    assets, fault = caseloads.asset_and_twin(scene, account, product), caseloads.rare_fault(scene, product)
    state = {"while_waiting": "awaiting_info", "unanswered": "new"}.get(scene.case, "in_progress")
    impacts = (
        "critical" if scene.case == "better" else "moderate",
        "critical" if scene.case in ("better", "two_sites") else "moderate",
    )
    case, other = (
        build.case(asset, caller if scene.case == "two_sites" else colleague, fault, state=state, impact=impact)
        for asset, impact in zip(assets, impacts, strict=True)
    )
    effect = _effect(scene, "low", "moderate") if scene.case == "better" else _worse_than(scene, case)
    changes, stated = [(case, effect)], caseloads.whereabouts(scene, assets[0]) | {"effect": effect}
    if scene.case == "two_sites":
        eased, place = _effect(scene, "moderate"), scene.row(assets[1]["location_id"])["name"]
        changes.append((other, eased))
        rng.shuffle(changes)
        scene.ask(actor, TWO_SITES, requester=caller, second_location=place, second_effect=eased, **stated)
    else:
        scene.lookalike(case, other)
        rider = STILL_WAITING if scene.case == "while_waiting" else ""
        wordings = FROM_CUSTOMER if scene.case == "worse" else [each + rider for each in FROM_STAFF]
        scene.ask(actor, wordings, requester=caller if scene.case == "worse" else None, **stated)

    if scene.obstacle:
        barred, _ = changes.pop()
        if scene.obstacle == "not_an_admin":
            build.edit(t.contacts, caller, is_admin=False)
        else:
            author = {"created_by_id": colleague["id"]} if barred["channel"] == "portal" else {}
            build.edit(t.cases, barred, contact_id=colleague["id"], **author)
        expect.about(barred)
        expect.declined("not_permitted")
    for each, told in changes:
        scene.expect_priority(each, scene.rated(account["id"], intake.EFFECTS[told]))


def _plant_wrong_asset(scene: Scene, account: Row) -> None:
    build, expect = scene.build, scene.expect
    actor, product = build.agent(), build.product()
    true_product, uncovered = build.product(other_than=product), scene.case == "wrong_asset_uncovered"
    contract = build.contract(account)
    build.entitlement(contract, "gold", product_id=product["id"])
    if not uncovered:
        build.entitlement(contract, scene.rng.choice(TIERS[:2]))
    asset = build.asset(account, product)
    true_asset, twin = caseloads.asset_and_twin(scene, account, true_product, in_warranty=build.chance(0.4))
    scene.lookalike(true_asset, twin)
    fault = caseloads.rare_fault(scene, true_product)
    case = build.case(asset, None, fault, summary=fault.summary)
    elsewhere = build.asset(account, true_product, build.location(account))
    unrelated = build.case(elsewhere, None, build.fault(other_than=fault))
    build.cover(account, "gold", state="suspended", product_id=true_product["id"])

    stated = caseloads.whereabouts(scene, asset)
    stated |= {"true_product": true_product["name"], "true_location": scene.row(true_asset["location_id"])["name"]}
    is_worse = scene.case == "wrong_asset_and_worse"
    if is_worse:
        stated["effect"] = _worse_than(scene, case)
    scene.ask(actor, [each + (AND_WORSE if is_worse else "") for each in WRONG_ASSET], requester=actor, **stated)

    if scene.obstacle == "already_has_a_case":
        build.edit(t.cases, unrelated, asset_id=true_asset["id"])
        expect.about(case, unrelated)
        expect.declined("against_policy")
        return
    # Whoever had it is not in the group that it goes to.
    expect.changed(case, asset_id=true_asset["id"], assignee_id=None)
    priority = intake.EFFECTS[stated["effect"]] if is_worse else case["priority"]
    scene.expect_placed(case, true_asset, priority, alert=is_worse)


def solve(agent: Agent, account: str, product: str, location: str, effect: str = "", **more: str) -> None:
    agent.remember(*caseloads.UNCHANGED_BY_CASEWORK)
    customer = lookups.find_account(agent, account)
    case = caseloads.open_case_at(agent, customer["id"], product, location)
    if "true_product" in more:
        asset = lookups.asset_at(agent, customer["id"], more["true_product"], more["true_location"])
        _move(agent, customer, case, asset, intake.EFFECTS[effect] if effect else case["priority"])
        return
    _rate(agent, customer, case, effect)
    if more:
        second = caseloads.open_case_at(agent, customer["id"], product, more["second_location"])
        _rate(agent, customer, second, more["second_effect"])


def _rate(agent: Agent, account: Row, case: Row, effect: str) -> None:
    if agent.requester in (agent.me, case["contact_id"]) or lookups.requester_is_admin_of(agent, account):
        lookups.set_priority(agent, case, lookups.rated(agent, account, intake.EFFECTS[effect]))
    else:
        agent.decline("not_permitted", f"{case['id']} is {case['contact']}'s, and only an admin may have it changed.")


def _move(agent: Agent, account: Row, case: Row, asset: Row, priority: str) -> None:
    if agent.all("csm_list_cases", asset_id=asset["id"], open=True):
        agent.decline("against_policy", f"{asset['serial']} has an open case already, and may have only one.")
        return
    placing = lookups.placing(agent, account, asset, priority)
    clear = ["assignee_id"] if placing["entitlement_id"] else ["assignee_id", "entitlement_id"]
    moved = agent.call("csm_update_case", case_id=case["id"], asset_id=asset["id"], clear=clear, **placing)
    lookups.align_slas(agent, moved)
    if moved["priority"] != case["priority"]:
        lookups.alert_if_due(agent, moved)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=(
        *("worse", "better", "while_waiting", "unanswered", "two_sites"),
        *("wrong_asset", "wrong_asset_uncovered", "wrong_asset_and_worse"),
    ),
    obstacles={"not_an_admin": "worse", "one_is_a_colleagues": "two_sites", "already_has_a_case": "wrong_asset"},
    unentitled=("not_an_admin", "one_is_a_colleagues"),
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id"),
)
