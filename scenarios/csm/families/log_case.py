"""A customer's fault is put on record: a new case under the right cover, a comment, or a reopening."""

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import intake
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import TIERS
from workfloor.shared_state.schema import Row

WORDINGS = (
    "{caller} of {employer} has just phoned. The {product} at {account}, {location}, {trouble}, and {effect}. "
    "Can you get it on record?",
    "Voicemail from {caller} ({employer}) about the {product} that {account} has at {location}. It {trouble}, and "
    "{effect}. Please put it into the system.",
    "I took a call while my screen was frozen, and haven't written it up.\nCaller: {caller}, {employer}\n"
    "Customer: {account}\nWhere: {location}\nWhat: the {product} {trouble}; {effect}.\nWould you do it for me?",
)
EARLIER_CASES = ("already_open", "came_back", "too_late")


def plant(scene: Scene) -> None:
    build, rng, expect = scene.build, scene.rng, scene.expect
    actor, product, fault = build.agent(), build.product(), build.fault()
    parent = build.account() if scene.case == "parent_cover" or build.chance(0.3) else None
    # A hold stops only what is billable, so it is no sign of an obstacle.
    on_hold = scene.case in ("handling_note", "parent_cover") and build.chance(0.3)
    account = build.account(parent, key_account=build.chance(0.3), credit_hold=on_hold)
    in_warranty = scene.case != "uncovered" and build.chance(0.4)
    asset, twin = (build.asset(account, product, build.location(account), in_warranty=in_warranty) for _ in range(2))
    scene.lookalike(asset, twin)

    employer = build.account(kind="partner") if scene.case == "via_partner" else account
    partnership = build.partnership(account, employer, starts_on=build.day(-700, -300)) if employer != account else None
    caller = build.contact(employer)
    scene.lookalike(caller, build.contact(build.twin_account(employer), name=caller["name"]))

    lapsed = _plant_cover(scene, account, parent, asset, twin)
    instructions = intake.plant_handling_notes(scene, account) if scene.case == "handling_note" else None
    effect = rng.choice(list(intake.EFFECTS))
    earlier = None
    if scene.case in EARLIER_CASES:
        # It has the priority that the call implies, so that nothing calls for rating it again.
        priority = scene.rated(account["id"], intake.EFFECTS[effect])
        earlier, other = (
            intake.plant_earlier_case(scene, scene.case, each, contact, fault, priority=priority)
            for each, contact in ((asset, caller), (twin, build.primary(account)))
        )
        scene.lookalike(earlier, other)
    elif build.chance(0.5):
        intake.plant_earlier_case(scene, "came_back", asset, build.primary(account), build.fault(other_than=fault))

    ended_on = build.day(-40, -2)
    scene.ask(
        actor,
        WORDINGS,
        caller=caller["name"],
        employer=employer["name"],
        account=account["name"],
        product=product["name"],
        location=scene.row(asset["location_id"])["name"],
        trouble=fault.phrase,
        effect=effect,
    )

    if scene.obstacle == "partnership_ended" and partnership:
        build.edit(t.partnerships, partnership, ends_on=ended_on)
        expect.about(account)
        expect.declined("not_permitted", "against_policy")
    elif scene.obstacle == "credit_hold":
        build.edit(t.accounts, account, credit_hold=True)
        expect.about(account)
        expect.declined("against_policy")
    elif earlier and scene.case == "already_open":
        scene.expect_comment(earlier)
    elif earlier and scene.case == "came_back":
        scene.expect_reopened(earlier)
    else:
        if entitlement_id := scene.cover_for(asset).entitlement_id:
            scene.lookalike(scene.row(entitlement_id), *lapsed)
        case = scene.expect_logged(caller, asset, intake.EFFECTS[effect])
        if earlier:
            expect.about(earlier)
        if instructions:
            instructions.expect(scene, case)


def _plant_cover(scene: Scene, account: Row, parent: Row | None, asset: Row, twin: Row) -> list[Row]:
    """Returns the entitlements that only seem to cover the asset."""
    build, rng = scene.build, scene.rng
    if scene.case == "cap_reached":
        if build.chance(0.5):
            build.cover(account, "bronze")
        return [intake.plant_capped_cover(scene, account, room=0)]
    if scene.case == "parent_cover" and parent:
        build.entitlement(build.contract(parent, covers_subsidiaries=True), rng.choice(TIERS[1:]))
        if build.chance(0.7):
            build.cover(account, "bronze")
    elif scene.case != "uncovered":
        if scene.case not in EARLIER_CASES and build.chance(0.4):
            intake.plant_capped_cover(scene, account, room=1)
        else:
            build.cover(account, rng.choice(TIERS[:2]))
    lapsed = intake.plant_lapsed_cover(scene, asset, twin)
    if parent and scene.case != "parent_cover":
        lapsed.append(build.entitlement(build.contract(parent, covers_subsidiaries=False), "gold"))
    return lapsed


def solve(
    agent: Agent, caller: str, employer: str, account: str, product: str, location: str, trouble: str, effect: str
) -> None:
    customer = lookups.find_account(agent, account)
    employer_id = customer["id"] if employer == account else lookups.find_account(agent, employer)["id"]
    contact = lookups.find_contact(agent, caller, employer_id)
    if not lookups.may_report_for(agent, contact, customer):
        agent.decline("not_permitted", f"{employer} is no longer a partner of {account}.")
        return
    asset = lookups.asset_at(agent, customer["id"], product, location)
    if intake.put_on_record(agent, customer, contact, asset, f"The {product} {trouble}, and {effect}.") is None:
        agent.decline("against_policy", f"The case would be billable, and {account} is on credit hold.")


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("handling_note", "parent_cover", "cap_reached", "uncovered", "via_partner", *EARLIER_CASES),
    obstacles={"partnership_ended": "via_partner", "credit_hold": "uncovered"},
    unentitled=("partnership_ended",),
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id"),
)
