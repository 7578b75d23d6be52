"""The retail tables as τ²-bench's database: three maps from id to record."""

from collections.abc import Callable, Iterable

from workfloor.shared_state.changes import Change
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.retail.forms import customer_form, in_order, order_form, product_form
from workfloor.shared_state.retail.loading import load
from workfloor.shared_state.schema import TABLES, Row, Table
from workfloor.shared_state.state import State

__all__ = ["documents", "dump", "load"]

_COLLECTIONS: dict[Table, tuple[str, Callable[[State, Row], Row]]] = {
    t.products: ("products", product_form),
    t.customers: ("users", customer_form),
    t.orders: ("orders", order_form),
}

_PART_OF = {
    t.items: "product_id",
    t.options: "item_id",
    t.methods: "customer_id",
    t.lines: "order_id",
    t.parcels: "order_id",
    t.parcel_items: "parcel_id",
    t.transactions: "order_id",
}


def documents(state: State, changes: Iterable[Change]) -> dict[str, dict[str, Row]]:
    """Each product, user and order that the changes touch, as it is now. A collection with none is left out."""
    found: dict[str, dict[str, Row]] = {}
    for table, key in dict.fromkeys(_owner(state, change) for change in changes):
        if table in _COLLECTIONS:
            collection, form = _COLLECTIONS[table]
            found.setdefault(collection, {})[key] = form(state, state.get(table, key))
    return found


def dump(state: State) -> dict[str, dict[str, Row]]:
    """The whole database, with the fields that are null on loading."""
    return {
        collection: {row["id"]: form(state, row) for row in in_order(state, table)}
        for table, (collection, form) in _COLLECTIONS.items()
    }


def _owner(state: State, change: Change) -> tuple[Table, str]:
    """The record that a changed row is a part of, or the row itself."""
    table, row = TABLES[change.table], change.row
    while column := _PART_OF.get(table):
        table = TABLES[table[column].targets[0]]
        row = state.get(table, row[column])
    return table, row["id"]
