"""Units and what they cost. A product's totals always equal the sums over its variants."""

import heapq
from collections.abc import Mapping, Sequence

from workfloor.shared_state.schema import Row
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.shop import Shop
from workfloor.shared_state.store.terms import LIQUIDATOR_PERCENT

_COUNTS = "on_hand = on_hand + ?2, reserved = reserved + ?3, incoming = incoming + ?4"
_MOVE_VARIANT = f"UPDATE store_variants SET {_COUNTS} WHERE id = ?1"
_MOVE_PRODUCT = f"UPDATE store_products SET {_COUNTS}, stock_cents = stock_cents + ?5 WHERE id = ?1"


def move(
    shop: Shop,
    product_id: str,
    units: Mapping[str, int],
    *,
    on_hand: int = 0,
    reserved: int = 0,
    incoming: int = 0,
    cents: int = 0,
) -> None:
    """Add each variant's units to the counts given as 1 and take them from those given as -1."""
    for variant_id, count in units.items():
        shop.execute(_MOVE_VARIANT, (variant_id, count * on_hand, count * reserved, count * incoming))
    total = sum(units.values())
    shop.execute(_MOVE_PRODUCT, (product_id, total * on_hand, total * reserved, total * incoming, cents))


def cost_of(shop: Shop, product_id: str, quantity: int) -> int:
    """What some of the units on hand cost, on average. The last ones carry whatever rounding has left."""
    sql = "SELECT stock_cents * ? / on_hand FROM store_products WHERE id = ?"
    return int(shop.state.value(sql, quantity, product_id))


def spread(variants: Sequence[Row], quantity: int) -> dict[str, int]:
    """Share new units among variants. Each goes where stock is thinnest against the usual curve."""
    held = [each["on_hand"] - each["reserved"] + each["incoming"] for each in variants]
    queue = [((held[place] + 0.5) / each["share_permille"], place) for place, each in enumerate(variants)]
    heapq.heapify(queue)
    units: dict[str, int] = {}
    for _ in range(quantity):
        place = queue[0][1]
        variant = variants[place]
        units[variant["id"]] = units.get(variant["id"], 0) + 1
        held[place] += 1
        heapq.heapreplace(queue, ((held[place] + 0.5) / variant["share_permille"], place))
    return units


def surplus(variants: Sequence[Row], quantity: int) -> dict[str, int]:
    """Choose units that no order has reserved, from where stock is deepest against the usual curve."""
    ranked = sorted(
        (-(depth + 0.5) / each["share_permille"], each["id"])
        for each in variants
        for depth in range(each["on_hand"] - each["reserved"])
    )
    units: dict[str, int] = {}
    for _, variant_id in ranked[:quantity]:
        units[variant_id] = units.get(variant_id, 0) + 1
    return units


def write_off(shop: Shop, product_id: str, units: Mapping[str, int], reason: str) -> int:
    """Take units out of stock at their cost, which is returned."""
    cost = cost_of(shop, product_id, sum(units.values()))
    move(shop, product_id, units, on_hand=-1, cents=-cost)
    for variant_id, quantity in units.items():
        shop.state.insert(t.write_offs, variant_id=variant_id, at=shop.now, reason=reason, quantity=quantity)
    shop.post("write_downs", "stock", cost, f"Stock {reason}", product_id)
    return cost


def dispose(shop: Shop, product_id: str, units: Mapping[str, int]) -> tuple[int, int]:
    """Sell units to the liquidator. Returns what they cost, and what they fetched."""
    cost = write_off(shop, product_id, units, "disposed")
    proceeds = cost * shop.terms.salvage_percent * LIQUIDATOR_PERCENT // 10_000
    shop.post("cash", "write_downs", proceeds, "Paid by the liquidator", product_id)
    return cost, proceeds
