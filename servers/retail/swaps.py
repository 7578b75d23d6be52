"""Which of an order's lines a list of item ids means, and what it costs to have other items in their place."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from workfloor.servers.arguments import reads
from workfloor.servers.retail.finding import named
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.retail.forms import dollars
from workfloor.shared_state.schema import Row
from workfloor.shared_state.service.quirks import Quirk
from workfloor.shared_state.state import State

ItemIds = Annotated[list[str], reads(t.items, "Item ids from the order. Give an id once for each unit that is meant.")]
NewItemIds = Annotated[
    list[str], reads(t.items, "For each of item_ids, in the same order: an available item of the same product.")
]
Settling = Annotated[str, "The id of the customer's payment method that pays or is repaid any difference in price."]


class Swap(NamedTuple):
    line: Row
    item: Row
    """What is wanted in the line's place."""


def require_held(lines: Sequence[Row], item_ids: object, quirks: Quirk, missing: str) -> None:
    """Raises Invalid unless the order has a line for each id. `missing` is the message, with `{}` for the id."""
    if not isinstance(item_ids, list):
        raise Invalid("item_ids must be a list of item ids.")
    if not item_ids and Quirk.EMPTY_LISTS not in quirks:
        raise Invalid("item_ids must name at least one item.")
    held = [line["item_id"] for line in lines]
    for item_id in item_ids:
        if item_ids.count(item_id) > held.count(item_id):
            raise Invalid(missing.format(item_id))


def require_as_many(item_ids: Sequence[str], new_item_ids: object, uneven: str) -> None:
    if not isinstance(new_item_ids, list):
        raise Invalid("new_item_ids must be a list of item ids.")
    if len(new_item_ids) != len(item_ids):
        raise Invalid(uneven)


def first_line(lines: Sequence[Row], item_id: str) -> Row:
    return next(line for line in lines if line["item_id"] == item_id)


def checked_swaps(
    state: State, lines: Sequence[Row], item_ids: Sequence[str], new_item_ids: Sequence[str], *, allow_same: bool
) -> list[Swap]:
    """The pairs in the order given, each on the first line that has its old item."""
    swaps = []
    for old, new in zip(item_ids, new_item_ids, strict=True):
        if new == old and not allow_same:
            raise Invalid("The new item id should be different from the old item id")
        item = named(state, t.items, new, "Variant not found")
        if item["product_id"] != state.get(t.items, old)["product_id"]:
            raise Invalid("Variant not found")
        if not item["available"]:
            raise Invalid(f"New item {new} not found or available")
        swaps.append(Swap(first_line(lines, old), item))
    return swaps


def take_lines(lines: Sequence[Row], item_ids: Sequence[str]) -> list[Row]:
    """A line of its own for each id."""
    left = list(lines)
    return [left.pop(left.index(first_line(left, item_id))) for item_id in item_ids]


def on_own_lines(lines: Sequence[Row], swaps: Sequence[Swap]) -> list[Swap]:
    """The same swaps, each on a line of its own. Which gets which does not depend on their order."""
    ranked = sorted(range(len(swaps)), key=lambda place: swaps[place].item["id"])
    taken = dict(zip(ranked, take_lines(lines, [swaps[place].line["item_id"] for place in ranked]), strict=True))
    return [Swap(taken[place], swap.item) for place, swap in enumerate(swaps)]


def difference_cents(swaps: Sequence[Swap]) -> int:
    return sum(item["price_cents"] - line["price_cents"] for line, item in swaps)


def noisy_difference(swaps: Sequence[Swap]) -> float:
    """The difference in dollars, added up in floating point. `sum` would correct some of the noise."""
    total = 0.0
    for line, item in swaps:
        total += dollars(item["price_cents"]) - dollars(line["price_cents"])
    return total
