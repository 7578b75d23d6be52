"""Between the airline tables and τ²-bench's database, which is three maps from an id to a whole record."""

from collections.abc import Iterable, Iterator

from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.airline.loading import load
from workfloor.shared_state.airline.records import flight_record, reservation_record, user_record
from workfloor.shared_state.changes import Change
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

__all__ = ["documents", "dump", "load"]

_COLLECTIONS = {
    "flights": (t.flights, flight_record),
    "users": (t.customers, user_record),
    "reservations": (t.reservations, reservation_record),
}

_SHOWN_IN = {
    t.flights.name: ("flights", "id"),
    t.days.name: ("flights", "flight_id"),
    t.customers.name: ("users", "id"),
    t.methods.name: ("users", "customer_id"),
    t.saved_passengers.name: ("users", "customer_id"),
    t.reservations.name: ("reservations", "id"),
    t.legs.name: ("reservations", "reservation_id"),
    t.passengers.name: ("reservations", "reservation_id"),
    t.payments.name: ("reservations", "reservation_id"),
}
"""For a table, the collection that shows its rows, and the column that holds the id of the record."""


def documents(state: State, changes: Iterable[Change]) -> dict[str, dict[str, Row]]:
    """Each record that the changes touch, as it is now. A collection with none is left out."""
    found: dict[str, dict[str, Row]] = {}
    for collection, key in dict.fromkeys(each for change in changes for each in _touched(change)):
        table, show = _COLLECTIONS[collection]
        if row := state.first(table, id=key):
            found.setdefault(collection, {})[key] = show(state, row)
    return found


def dump(state: State) -> dict[str, dict[str, Row]]:
    """The whole database, as τ²-bench hashes it."""
    return {
        collection: {row["id"]: show(state, row) for row in state.query(f"SELECT * FROM {table.name} ORDER BY rowid")}
        for collection, (table, show) in _COLLECTIONS.items()
    }


def _touched(change: Change) -> Iterator[tuple[str, str]]:
    if change.table in _SHOWN_IN:
        collection, column = _SHOWN_IN[change.table]
        yield collection, change.row[column]
    if change.table == t.reservations.name and change.created:
        yield "users", change.row["customer_id"]
