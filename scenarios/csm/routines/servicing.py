"""Returns and visits: planting them as the handbook would have them, and arranging them."""

from typing import Any, Literal

from workfloor.scenarios.csm import lookups
from workfloor.scenarios.csm.lookups import Agent
from workfloor.scenarios.csm.scene import Scene
from workfloor.shared_state import clock
from workfloor.shared_state.csm import queries
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.schema import Row

Past = Literal["sound", "nearly_new", "nearly_worn", "new", "worn"]
"""What an asset has been through. The last two are due a replacement, and the two before them just miss one."""


def plant_faulty(scene: Scene, account: Row, product: Row, location: Row, past: Past, **values: Any) -> Row:
    """An asset with that past, and no open case yet."""
    build, policy = scene.build, scene.policy
    if past == "new":
        values["installed_on"] = build.day(3 - policy.new_asset_days, -5)
    elif past == "nearly_new":
        values["installed_on"] = build.day(-policy.new_asset_days - 20, -policy.new_asset_days - 5)
    asset = build.asset(account, product, location, **values)
    repairs = {"worn": policy.repairs_before_replacement, "nearly_worn": policy.repairs_before_replacement - 1}
    for _ in range(repairs.get(past, 0)):
        build.past_repair(asset)
    return asset


def kind_due(scene: Scene, case: Row) -> str:
    asset, policy = scene.row(case["asset_id"]), scene.policy
    is_new = asset["installed_on"] >= clock.shift_day(scene.state.today, -policy.new_asset_days)
    is_worn = queries.repairs_done(scene.state, asset["id"]) >= policy.repairs_before_replacement
    return "replacement" if is_new or is_worn else "repair"


def plant_return(scene: Scene, case: Row, state: str = "authorised", **values: Any) -> Row:
    """A return of the kind that is due, of which the customer has been told."""
    build = scene.build
    rma = build.rma(case, kind_due(scene, case), state=state, **values)
    build.comment(case, build.worker(case), build.say("return_authorised", id=rma["id"]), created_at=rma["created_at"])
    return rma


def plant_visit(scene: Scene, case: Row, technician: Row | None = None, **values: Any) -> Row:
    """A visit of which the customer has been told."""
    build = scene.build
    visit = build.visit(case, technician, **values)
    text = build.say("visit_booked", day=visit["visit_on"])
    build.comment(case, build.worker(case), text, created_at=visit["created_at"])
    return visit


def expect_return(scene: Scene, case: Row) -> None:
    rma = scene.expect.created(t.returns, case_id=case["id"])
    scene.expect.changed(rma, kind=kind_due(scene, case))
    scene.expect.changed(rma, chargeable=scene.build.chargeable(case, scene.state.today))


def is_chargeable(agent: Agent, case: Row, asset: Row) -> bool:
    """`case` may be a line of a list."""
    if lookups.under_warranty(agent, asset):
        return False
    key = lookups.get_case(agent, case["id"])["entitlement_id"]
    return not (key and agent.policy.serves_free(agent.call("csm_get_entitlement", entitlement_id=key)["tier"]))


def authorise_return(agent: Agent, case: Row, asset: Row, *, chargeable: bool) -> None:
    replace = asset["installed_on"] >= clock.shift_day(agent.today, -agent.policy.new_asset_days)
    if not replace:
        repairs = agent.all("csm_list_returns", asset_id=asset["id"], kind="repair", state="completed")
        replace = len(repairs) >= agent.policy.repairs_before_replacement
    kind = "replacement" if replace else "repair"
    agent.call("csm_create_return", case_id=case["id"], kind=kind, chargeable=chargeable)
