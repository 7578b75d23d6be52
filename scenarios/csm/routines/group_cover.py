"""The cover of a hierarchy of accounts, planted so that a question about it has one answer and several near misses."""

from workfloor.scenarios.csm.routines.hierarchies import Hierarchy
from workfloor.scenarios.csm.scene import Scene
from workfloor.shared_state import clock
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.queries import usable_entitlements
from workfloor.shared_state.schema import Row


def plant_rival_cover(scene: Scene, hierarchy: Hierarchy, asset: Row, twin: Row) -> Row:
    """The entitlement that a case on the bottom account's asset would get, which is never gold.

    Each account also has a gold one that the asset cannot use. The bottom account's covers `twin`.
    """
    build, rng = scene.build, scene.rng
    nearer, further = sorted(rng.sample(range(3), 2), reverse=True)
    build.cover(hierarchy[nearer], "bronze", covers_subsidiaries=nearer < 2)
    build.cover(hierarchy[further], "silver", covers_subsidiaries=True)
    listed = build.cover(hierarchy.bottom, "gold", listed_assets_only=True)
    build.list_asset(scene.row(listed["contract_id"]), twin)
    flaws: list[Row] = [
        {"state": "suspended"},
        {"starts_on": build.day(5, 40)},
        {"ends_on": build.day(-40, -5)},
        {"covers_subsidiaries": False},
        {"active": False},
        {"product_id": build.product(other_than=asset["product_id"])["id"]},
        {"monthly_cap": 2},
    ]
    for holder, flaw in zip(hierarchy[:2], rng.sample(flaws, 2), strict=True):
        lapsed = build.cover(holder, "gold", **{"covers_subsidiaries": True} | flaw)
        build.use_up(lapsed, lapsed["monthly_cap"])
    best = scene.row(str(scene.cover_for(asset).entitlement_id))
    scene.lookalike(best, listed)
    return best


def plant_usage(scene: Scene, entitlement: Row, room: int) -> Row:
    """Cap the entitlement so that it has this much room. Two of its cases do not count towards the cap."""
    build, used = scene.build, scene.rng.randint(2, 4)
    asset_ids = [case["asset_id"] for case in build.use_up(entitlement, used)]
    key, month = entitlement["id"], f"{scene.state.today[:8]}01T00:00:00Z"
    last_month = build.between(clock.shift(month, days=-20), clock.shift(month, days=-5))
    build.case(scene.row(asset_ids[0]), state="closed", entitlement_id=key, created_at=last_month)
    build.case(scene.row(asset_ids[1]), state="cancelled", entitlement_id=key, created_at=build.ago(days=(1, 2)))
    return build.edit(t.entitlements, entitlement, monthly_cap=used + room)


def plant_gaps(scene: Scene, hierarchy: Hierarchy) -> tuple[Row, list[Row]]:
    """The top account's contract for listed assets, and the assets in use on which a case would be billable."""
    build, rng = scene.build, scene.rng
    special = build.product()
    plain = build.product(other_than=special)
    listing = build.contract(hierarchy.top, listed_assets_only=True, covers_subsidiaries=True)
    build.entitlement(listing, "silver")
    build.cover(hierarchy.top, "gold", product_id=special["id"], covers_subsidiaries=build.chance(0.5))
    build.cover(hierarchy.middle, "bronze", state=rng.choice(("active", "suspended")))
    assets = []
    for account in hierarchy:
        assets += [build.asset(account, product) for product in (plain, special, plain)]
        build.list_asset(listing, assets[-1])
    assets.append(build.asset(rng.choice(hierarchy), plain, in_warranty=True))
    build.asset(rng.choice(hierarchy), plain, status="retired")
    scene.lookalike(assets[0], assets[2])
    today = scene.state.today
    bare = [each for each in assets if not usable_entitlements(scene.state, each, today)]
    return listing, [each for each in bare if each["warranty_ends_on"] < today]


def plant_fees(scene: Scene, account: Row) -> int:
    """The monthly fees of the contracts that the account has in force. It has others too."""
    build = scene.build
    in_force = [build.contract(account) for _ in range(scene.rng.randint(1, 2))]
    renewal = {"starts_on": clock.shift_day(in_force[0]["ends_on"], 1), "renews_id": in_force[0]["id"]}
    idle: list[Row] = [renewal, {"state": "suspended"}, {"ends_on": build.day(-40, -5)}, {"state": "ended"}]
    for contract in (*in_force, *(build.contract(account, **terms) for terms in scene.rng.sample(idle, 2))):
        build.entitlement(contract)
    return sum(contract["monthly_fee_cents"] for contract in in_force)
