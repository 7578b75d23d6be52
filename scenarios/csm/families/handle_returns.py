"""The workshop's returns are received and completed, with all that follows a replacement."""

from typing import NamedTuple

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.routines import servicing
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.shared_state import clock
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.schema import Row

ARRIVED = (
    "Today's delivery to the workshop: {serials}. Book it all in. Whatever is due for replacement gets its new unit "
    "today, so see that through. Repairs have yet to be started.",
    "The carrier has just left us {serials}. Please record what has arrived, and complete any return that is a "
    "replacement. Nobody has looked at anything that is in for repair.",
    "Goods in: {serials}.\nReceive each. If it is to be replaced, finish the job now. If it is to be repaired, it "
    "joins the queue for the bench.",
)
ON_THE_BENCH = (
    "Let's clear all that the workshop has received from {account}. The repairs have passed their tests "
    "and gone back, so finish those and resolve their cases. Replacements go out today.",
    "{account} wants its equipment back. Complete each of its returns that has reached us: anything in for repair is "
    "mended, and its case can be resolved, and anything to be replaced is to have its new unit now.",
    "Please finish all the received returns of {account}, repairs and replacements alike, and resolve their cases. "
    "The bench has cured every fault that it was asked to.",
)

_JOBS = {
    "one_replacement": ("replacement",),
    "discontinued": ("successor", "repair"),
    "delivery": ("replacement", "successor", "repair", "repair"),
    "last_in_stock": ("replacement", "replacement"),
    "repairs": ("repair", "repair", "repair"),
    "own_group": ("replacement", "repair"),
    "whole_bench": ("replacement", "successor", "replacement", "repair"),
}
_RECEIVED_ALREADY = ("repairs", "own_group", "whole_bench")


class Job(NamedTuple):
    case: Row
    rma: Row
    spare: Row | None
    """The only unit in stock that may replace the asset."""


def plant(scene: Scene) -> None:
    build, expect = scene.build, scene.expect
    group = build.support_group(build.product())
    actor = _actor(scene, group)
    parent = build.account()
    account = build.account(parent)
    contracts = _plant_contracts(scene, account, parent)
    on_the_bench = scene.case in _RECEIVED_ALREADY
    stage = "received" if on_the_bench else "authorised"
    jobs = [_plant_job(scene, account, group, contracts, kind, stage) for kind in _JOBS[scene.case]]
    product = scene.row(jobs[0].case["product_id"])
    on_its_way = _plant_case(scene, account, product, contracts, worn=jobs[0].spare is not None)
    scene.lookalike(jobs[0].case, on_its_way)
    scene.lookalike(jobs[0].rma, servicing.plant_return(scene, on_its_way))
    if on_the_bench:
        servicing.plant_return(scene, _plant_case(scene, parent, product, [], worn=False), "received")
        scene.ask(actor, ON_THE_BENCH, account=account["name"])
    else:
        serials = sorted(scene.row(job.case["asset_id"])["serial"] for job in jobs)
        scene.ask(actor, ARRIVED, serials=", ".join(serials))

    expect.about(account, *(job.case for job in jobs))
    if scene.obstacle == "out_of_stock" and (spare := jobs[-1].spare):
        build.edit(t.assets, spare, status="retired")
        expect.changed(jobs.pop().rma, state="received")
        expect.declined("unavailable")
    elif scene.obstacle == "another_groups":
        other_id = build.product(other_than=product)["support_group_id"]
        build.edit(t.cases, jobs.pop().case, group_id=other_id, assignee_id=build.member(other_id)["id"])
        expect.declined("not_permitted")
    for job in jobs:
        if job.spare:
            _expect_replaced(scene, job, job.spare)
        elif on_the_bench:
            expect.changed(job.rma, state="completed")
            scene.expect_resolved(job.case)
        else:
            expect.changed(job.rma, state="received")


def _actor(scene: Scene, group: Row) -> Row:
    if scene.case == "whole_bench":
        return scene.build.manager(group)
    if scene.case == "repairs" and scene.build.chance(0.5):
        return scene.build.admin()
    return scene.build.agent(group if scene.case == "own_group" or scene.build.chance(0.5) else None)


def _plant_contracts(scene: Scene, account: Row, parent: Row) -> list[Row]:
    """All list their assets: one in force, its draft renewal, one that has ended, and the parent's, suspended."""
    build = scene.build
    current = build.contract(account, listed_assets_only=True, starts_on=build.day(-340, -300))
    contracts = [
        current,
        build.contract(
            account,
            listed_assets_only=True,
            state="draft",
            starts_on=clock.shift_day(current["ends_on"], 1),
            renews_id=current["id"],
        ),
        build.contract(
            account, listed_assets_only=True, state="ended", ends_on=clock.shift_day(current["starts_on"], -1)
        ),
        build.contract(parent, listed_assets_only=True, covers_subsidiaries=True, state="suspended"),
    ]
    for contract in contracts:
        build.entitlement(contract)
    return contracts


def _plant_job(scene: Scene, account: Row, group: Row, contracts: list[Row], kind: str, stage: str) -> Job:
    build = scene.build
    product = due = build.new_product(support_group_id=group["id"])
    spare = None
    if kind != "repair":
        wrong_model = build.new_product(like=due)
        if kind == "successor":
            product = wrong_model = build.edit(t.products, wrong_model, active=False, successor_id=due["id"])
        spare = build.stock(due)
        scene.lookalike(spare, build.stock(wrong_model))
    case = _plant_case(scene, account, product, contracts, worn=spare is not None)
    return Job(case, servicing.plant_return(scene, case, stage), spare)


def _plant_case(scene: Scene, account: Row, product: Row, contracts: list[Row], *, worn: bool) -> Row:
    build = scene.build
    keeper_id = build.contact(account)["id"] if build.chance(0.75) else None
    past: servicing.Past = "worn" if worn else "sound"
    asset = servicing.plant_faulty(scene, account, product, build.location(account), past, contact_id=keeper_id)
    for contract, likelihood in zip(contracts, (0.9, 0.5, 0.6, 0.25), strict=False):
        if build.chance(likelihood):
            build.list_asset(contract, asset)
    return build.case(asset, created_at=build.ago(days=(5, 9)))


def _expect_replaced(scene: Scene, job: Job, spare: Row) -> None:
    expect, old = scene.expect, scene.row(job.case["asset_id"])
    expect.changed(spare, status="in_use", **{name: old[name] for name in ("account_id", "location_id", "contact_id")})
    expect.changed(job.rma, state="completed", replacement_id=spare["id"])
    scene.expect_resolved(job.case, "replaced")
    expect.changed(old, status="retired")
    for listing in scene.state.find(t.covered_assets, asset_id=old["id"]):
        if scene.row(listing["contract_id"])["state"] != "ended":
            expect.absent(t.covered_assets, contract_id=listing["contract_id"], asset_id=old["id"])
            expect.created(t.covered_assets, contract_id=listing["contract_id"], asset_id=spare["id"])


def solve(agent: Agent, serials: str = "", account: str = "") -> None:
    for serial in serials.split(", ") if serials else ():
        asset = lookups.find_asset(agent, serial)
        rma = agent.one("csm_list_returns", asset_id=asset["id"], state="authorised")
        agent.call("csm_receive_return", return_id=rma["id"])
        if rma["kind"] == "replacement":
            _replace(agent, rma, asset)
    if not account:
        return
    account_id = lookups.find_account(agent, account)["id"]
    for asset in agent.all("csm_list_assets", account_id=account_id, status="in_repair"):
        rma = agent.one("csm_list_returns", asset_id=asset["id"], state="received")
        if agent.role == "agent" and not lookups.may_edit_case(agent, lookups.get_case(agent, rma["case_id"])):
            agent.decline("not_permitted", f"{rma['case_id']} is with another group.")
        elif rma["kind"] == "replacement":
            _replace(agent, rma, asset)
        else:
            agent.call("csm_complete_return", return_id=rma["id"])
            agent.call("csm_resolve_case", case_id=rma["case_id"], resolution_code="fixed", resolution_notes="Mended.")


def _replace(agent: Agent, rma: Row, old: Row) -> None:
    product = agent.call("csm_get_product", product_id=old["product_id"])
    stock = agent.all(
        "csm_list_assets", product_id=product["id" if product["active"] else "successor_id"], status="in_stock"
    )
    if not stock:
        agent.decline("unavailable", f"Nothing in stock can replace {old['serial']}.")
        return
    new_id = stock[0]["id"]
    agent.call("csm_install_asset", asset_id=new_id, location_id=old["location_id"], contact_id=old.get("contact_id"))
    agent.call("csm_complete_return", return_id=rma["id"], replacement_id=new_id)
    agent.call("csm_resolve_case", case_id=rma["case_id"], resolution_code="replaced", resolution_notes="Replaced.")
    agent.call("csm_retire_asset", asset_id=old["id"])
    for listing in agent.all("csm_list_covered_assets", asset_id=old["id"]):
        contract_id = listing["contract_id"]
        if agent.call("csm_get_contract", contract_id=contract_id)["state"] != "ended":
            agent.call("csm_add_covered_asset", contract_id=contract_id, asset_id=new_id)
            agent.call("csm_remove_covered_asset", contract_id=contract_id, asset_id=old["id"])


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=tuple(_JOBS),
    obstacles={"out_of_stock": "last_in_stock", "another_groups": "own_group"},
    traps=("skipped_lookup", "missed_follow_up", "lookalike_id", "stopping_early"),
)
