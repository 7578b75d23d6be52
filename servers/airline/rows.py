"""Finding the records that a call names, and keeping a reservation's parts in order."""

from collections.abc import Sequence

from pydantic_core import to_json

from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.airline.records import in_order, reservation_record
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row, Table
from workfloor.shared_state.service.quirks import Quirk, quirks_in
from workfloor.shared_state.state import State

RECORD_BYTES = 8_000
"""What a change may bring a record to. The rest of a result is left for the refunds of a cancellation."""


def has(state: State, quirk: Quirk) -> bool:
    return quirk in quirks_in(state.policy)


def named(state: State, table: Table, /, **equal: object) -> Row | None:
    """The row with these texts. SQLite would take the number 12 for the text, and fail on a list."""
    return state.first(table, **equal) if all(isinstance(value, str) for value in equal.values()) else None


def customer_of(state: State, user_id: object) -> Row:
    if customer := named(state, t.customers, id=user_id):
        return customer
    raise Invalid(f"User {user_id} not found")


def reservation_of(state: State, reservation_id: object) -> Row:
    if reservation := named(state, t.reservations, id=reservation_id):
        return reservation
    raise Invalid(f"Reservation {reservation_id} not found")


def open_reservation(state: State, reservation_id: object) -> Row:
    """A reservation that can still be changed."""
    reservation = reservation_of(state, reservation_id)
    if reservation["cancelled"] and not has(state, Quirk.CANCELLED_STAYS_WRITABLE):
        raise Invalid(f"Reservation {reservation_id} is cancelled, so nothing more can be done to it.")
    return reservation


def changed_reservation(state: State, key: str) -> Row:
    """The result of a booking or an update."""
    record = reservation_record(state, state.get(t.reservations, key))
    require_room(state, record, "reservation")
    return record


def require_room(state: State, record: Row, noun: str) -> None:
    if not has(state, Quirk.LITTLE_VALIDATION) and len(to_json(record)) > RECORD_BYTES:
        raise Invalid(f"The {noun} would be over {RECORD_BYTES} bytes long, which is more than the system can hold.")


def position_after(rows: Sequence[Row], key: str | None = None) -> int:
    """The least position that shows a row after these. Without `key` its id is new, and so the highest."""
    if not rows:
        return 0
    return int(rows[-1]["position"]) + (key is not None and key < rows[-1]["id"])


def set_parts(state: State, table: Table, reservation_id: str, wanted: Sequence[Row], *, ordered: bool = True) -> None:
    """Give a reservation just these legs or passengers. A row that it has already is kept.

    Args:
        ordered: Move a kept row if it would be shown out of turn.
    """
    dropped = in_order(state, table, reservation_id=reservation_id)
    kept = [_take(dropped, values) for values in wanted]
    for gone in dropped:
        state.delete(table, gone["id"])
    first = min((row["position"] - 1 for row in kept if row), default=0)
    placed: list[Row] = []
    for values, row in zip(wanted, kept, strict=True):
        if row is None:
            # Ahead of a kept row, a new one shares the position before it, so that the kept one need not move.
            step = 0 if any(kept[len(placed) :]) else 1
            position = placed[-1]["position"] + step if placed else first
            row = state.insert(table, reservation_id=reservation_id, **values, position=position)
        elif ordered and placed and row["position"] < (least := position_after(placed, row["id"])):
            with state.automatically():
                row = state.update(table, row["id"], position=least)
        placed.append(row)


def _take(rows: list[Row], values: Row) -> Row | None:
    index = next((index for index, row in enumerate(rows) if values.items() <= row.items()), None)
    return None if index is None else rows.pop(index)
