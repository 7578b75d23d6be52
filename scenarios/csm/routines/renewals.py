"""Contracts that are about to run out, and what their renewals must hold."""

from typing import Any

from workfloor.policies.csm.values import CsmValues
from workfloor.scenarios.company.scene import id_of
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.evidence import NewRow
from workfloor.shared_state import clock
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import TIERS
from workfloor.shared_state.schema import Row

SERVICE = ("tier", "hours", "product_id", "monthly_cap")


def renewal_terms(policy: CsmValues, old: Row) -> Row:
    return {
        "starts_on": clock.shift_day(old["ends_on"], 1),
        # No planted contract's next year holds a 29 February.
        "ends_on": clock.shift_day(old["ends_on"], 365),
        "monthly_fee_cents": old["monthly_fee_cents"] * (100 + policy.renewal_uplift_percent) // 100,
        "covers_subsidiaries": bool(old["covers_subsidiaries"]),
        "listed_assets_only": bool(old["listed_assets_only"]),
    }


def plant_contract(scene: Scene, account: Row, ends_on: str, *, listed: bool, **values: Any) -> Row:
    """A contract of which some entitlements, and some of any listed assets, do not carry over."""
    build, rng = scene.build, scene.rng
    contract = build.contract(account, ends_on=ends_on, listed_assets_only=listed, **values)
    first = build.product()
    products = [first, build.product(other_than=first)][: rng.randint(1, 2)]
    build.entitlement(contract, rng.choice(TIERS[:2]), monthly_cap=rng.choice((0, 5, 10)))
    for product in (*products, build.product(active=False)):
        build.entitlement(contract, rng.choice(TIERS[1:]), product_id=product["id"], monthly_cap=rng.choice((0, 2, 4)))
    if build.chance(0.6):
        build.entitlement(contract, "gold", active=False)
    if listed:
        for status in ("retired", *["in_use"] * rng.randint(3, 5)):
            build.list_asset(contract, build.asset(account, rng.choice(products), status=status))
        build.asset(account, first)
    return contract


def lasting_entitlements(scene: Scene, old: Row) -> list[Row]:
    active = scene.state.find(t.entitlements, contract_id=old["id"], active=True)
    return [each for each in active if not each["product_id"] or scene.row(each["product_id"])["active"]]


def lasting_assets(scene: Scene, old: Row) -> list[Row]:
    listed = (scene.row(each["asset_id"]) for each in scene.state.find(t.covered_assets, contract_id=old["id"]))
    return [asset for asset in listed if asset["status"] != "retired"]


def expect_entitlement(scene: Scene, contract: Row | NewRow, like: Row) -> None:
    made = scene.expect.created(t.entitlements, contract_id=id_of(contract), product_id=like["product_id"])
    scene.expect.changed(made, **{name: like[name] for name in SERVICE})


def expect_renewed(scene: Scene, old: Row) -> None:
    """The renewal is the draft that there is, with what it lacks, or else a new contract."""
    state, expect = scene.state, scene.expect
    draft = state.first(t.contracts, renews_id=old["id"])
    new = draft or expect.created(t.contracts, account_id=old["account_id"], renews_id=old["id"])
    expect.changed(new, **renewal_terms(scene.policy, old))
    expect.changed(new, state="active")
    for each in lasting_entitlements(scene, old):
        held = state.find(t.entitlements, contract_id=draft["id"]) if draft else []
        if each["product_id"] not in [entitlement["product_id"] for entitlement in held]:
            expect_entitlement(scene, new, each)
    for asset in lasting_assets(scene, old):
        if not (draft and state.first(t.covered_assets, contract_id=draft["id"], asset_id=asset["id"])):
            expect.created(t.covered_assets, contract_id=id_of(new), asset_id=asset["id"])


def copy_entitlement(agent: Agent, contract_id: str, like: Row) -> None:
    agent.call("csm_create_entitlement", contract_id=contract_id, **{name: like[name] for name in ("name", *SERVICE)})


def draft_renewal(agent: Agent, old: Row, draft: Row | None, discontinued: list[str]) -> str:
    """Make a complete draft, or complete the one that there is. Returns its id."""
    terms = renewal_terms(agent.policy, old)
    if draft is None:
        name = f"{old['name'][:-4]}{terms['starts_on'][:4]}"
        made = agent.call("csm_create_contract", name=name, account_id=old["account_id"], renews_id=old["id"], **terms)
    elif wrong := {name: value for name, value in terms.items() if draft[name] != value}:
        agent.call("csm_update_contract", contract_id=draft["id"], **wrong)
    new_id: str = (draft or made)["id"]
    held = agent.all("csm_list_entitlements", contract_id=new_id, active=True) if draft else []
    for each in held:
        if each["product_id"] in discontinued:
            agent.call("csm_update_entitlement", entitlement_id=each["id"], active=False)
    for each in agent.all("csm_list_entitlements", contract_id=old["id"], active=True):
        if each["product_id"] not in (*discontinued, *(entitlement["product_id"] for entitlement in held)):
            copy_entitlement(agent, new_id, each)
    if old["listed_assets_only"]:
        _carry_assets(agent, old, new_id, _listed(agent, new_id) if draft else [])
    return new_id


def _carry_assets(agent: Agent, old: Row, new_id: str, held: list[str]) -> None:
    retired = [each["id"] for each in agent.all("csm_list_assets", account_id=old["account_id"], status="retired")]
    for asset_id in _listed(agent, old["id"]):
        if asset_id in retired and asset_id in held:
            agent.call("csm_remove_covered_asset", contract_id=new_id, asset_id=asset_id)
        elif asset_id not in retired and asset_id not in held:
            agent.call("csm_add_covered_asset", contract_id=new_id, asset_id=asset_id)


def _listed(agent: Agent, contract_id: str) -> list[str]:
    return [each["asset_id"] for each in agent.all("csm_list_covered_assets", contract_id=contract_id)]
