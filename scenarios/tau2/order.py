"""Whether two end states differ only by the order in which things were listed or done."""

from collections.abc import Iterable

from workfloor.scenarios.tau2.records import Edits, Key, hashed_text
from workfloor.shared_state.retail.tables import MODIFIED
from workfloor.shared_state.schema import Row

_LISTS = ("passengers", "payment_history", "flights", "items")


def same_but_for_order(one: Edits, other: Edits) -> bool:
    start = {key: edit.before for key, edit in {**one, **other}.items() if edit.before}
    return _without_order(one, start) == _without_order(other, start)


def _without_order(edits: Edits, start: dict[Key, Row]) -> list[str]:
    # Bookings take their ids in the order in which they are made.
    booked = {record_id for (_, record_id), edit in edits.items() if edit.before is None}
    end = start | {key: edit.after for key, edit in edits.items()}
    return _sorted(_plain(record, booked) for record in end.values())


def _plain(record: Row, booked: set[str]) -> Row:
    plain = dict(record)
    if record.get("reservation_id") in booked:
        del plain["reservation_id"]
    if "reservations" in record:
        plain["reservations"] = [None if each in booked else each for each in record["reservations"]]
    if record.get("status") == MODIFIED:
        # The last pair gives every changed line its price and options, and the pairs' order gives the sum its noise.
        plain["items"] = [line["item_id"] for line in record["items"]]
        plain["payment_history"] = [each | {"amount": round(each["amount"], 2)} for each in record["payment_history"]]
    return plain | {name: _sorted(plain[name]) for name in _LISTS if name in plain}


def _sorted(values: Iterable[object]) -> list[str]:
    return sorted(map(hashed_text, values))
