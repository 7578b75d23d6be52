"""An order for a new subsidiary, and the parent's records on which it draws."""

from typing import NamedTuple

from workfloor.scenarios.csm.routines import newcomers
from workfloor.scenarios.csm.scene import Scene
from workfloor.scenarios.csm.world.accounts import TEAM_GROUPS
from workfloor.shared_state import clock
from workfloor.shared_state.csm import tables as t
from workfloor.shared_state.csm.vocabulary import HOURS, TIERS
from workfloor.shared_state.schema import Row


class Order(NamedTuple):
    facts: dict[str, str]
    """All that a request might state."""
    support_manager: Row
    units: list[Row]
    partnership: Row
    """The parent's current one."""
    contract: Row
    """The parent's running one."""


def draw_order(scene: Scene, parent: Row) -> Order:
    build, rng = scene.build, scene.rng
    name = build.account_name(parent)
    domain = f"{name.lower().replace(' ', '-')}.example"
    place = newcomers.unrecorded(scene, build.location(parent))
    person = newcomers.unrecorded(scene, build.contact(parent))
    inherited = scene.responsible(parent, "support_manager")
    support_manager = build.member(build.group(TEAM_GROUPS["support_manager"])["id"], other_than=inherited["id"])
    units = [_plant_unit(scene) for _ in range(rng.randint(3, 4))]
    facts = {
        "parent": parent["name"],
        "buyer": build.primary(parent)["name"],
        "name": name,
        "domain": domain,
        "location": place["name"],
        "address": place["address"],
        "contact": person["name"],
        "title": person["title"],
        "email": person["email"].replace(parent["domain"], domain),
        "support_manager": support_manager["name"],
        "partner_from": "today",
        "note_until": build.day(30, 120),
        "gate_code": str(rng.randint(1000, 9999)),
        "serials": ", ".join(unit["serial"] for unit in rng.sample(units, len(units))),
        "holder": parent["name"],
        "ends_on": build.day(300, 400),
        "fee": f"${rng.randint(6, 40) * 100:,}",
        "tier": rng.choice(TIERS),
        "hours": rng.choice(HOURS),
        "cap": str(rng.randint(2, 10)),
    }
    return Order(facts, support_manager, units, _plant_partnerships(scene, parent), _plant_contracts(scene, parent))


def install_elsewhere(scene: Scene, unit: Row, location: Row) -> None:
    installed_on = clock.shift_day(scene.state.today, -20)
    warranty_ends_on = clock.shift_day(installed_on, scene.row(unit["product_id"])["warranty_days"])
    where = {"account_id": location["account_id"], "location_id": location["id"]}
    scene.build.edit(
        t.assets, unit, status="in_use", installed_on=installed_on, warranty_ends_on=warranty_ends_on, **where
    )


def _plant_unit(scene: Scene) -> Row:
    """A unit in stock, beside one whose serial differs in its last digit."""
    product = scene.build.product()
    unit = scene.build.stock(product)
    near = f"{unit['serial'][:-1]}{(int(unit['serial'][-1]) + scene.rng.randint(1, 9)) % 10}"
    if not scene.state.first(t.assets, serial=near):
        scene.lookalike(unit, scene.build.stock(product, serial=near))
    return unit


def _plant_partnerships(scene: Scene, parent: Row) -> Row:
    build = scene.build
    partner, former = build.account(kind="partner"), build.account(kind="partner")
    build.partnership(parent, former, ends_on=build.day(-90, -5))
    scene.lookalike(partner, former)
    return build.partnership(parent, partner)


def _plant_contracts(scene: Scene, parent: Row) -> Row:
    build, rng = scene.build, scene.rng
    running = build.contract(parent)
    build.entitlement(running, rng.choice(TIERS[:2]), monthly_cap=rng.choice((0, 5, 10)))
    build.entitlement(running, "gold", product_id=build.product()["id"], monthly_cap=rng.choice((0, 2, 4)))
    build.entitlement(running, active=False)
    ended = build.cover(parent, state="ended", ends_on=clock.shift_day(running["starts_on"], -1))
    scene.lookalike(running, scene.row(ended["contract_id"]))
    return running
