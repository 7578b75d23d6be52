"""Loading a db.json, and giving it back."""

import json
from functools import reduce
from operator import getitem

import pytest

from workfloor.shared_state.airline.documents import documents
from workfloor.shared_state.errors import InputError
from workfloor.shared_state.service import shape

GONE = object()
FLIGHT, USER, TRIP = "flights/OUT", "users/TRAV0000001", "reservations/RES0000001"


def test_the_tables_give_back_what_was_loaded_in_the_same_order(desk, db):
    assert json.dumps(desk.dump()) == json.dumps(db)


def test_a_reservation_with_no_status_gains_a_null_one(open_desk, db):
    del db["reservations"]["RES0000001"]["status"]
    db["reservations"]["RES0000002"]["status"] = "cancelled"
    assert [each["status"] for each in open_desk(db=db).dump()["reservations"].values()] == [None, "cancelled"]


def test_documents_are_the_records_that_changes_touch(desk, db):
    assert documents(desk.state, desk.changes()) == {}
    desk.book()
    desk.ok("update_reservation_flights", **desk.change("OUT"))
    desk.ok("send_certificate", user_id="TRAV0000002", amount=5)
    changed = {
        name: {key: each for key, each in records.items() if each != db[name].get(key)}
        for name, records in desk.dump().items()
    }
    assert [len(records) for records in changed.values()] == [2, 2, 2]
    assert documents(desk.state, desk.changes()) == changed


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("users", GONE, "users: is missing"),
        ("flights", [], "flights: expected an object"),
        ("hotels", {}, "hotels: is not a field that belongs here"),
        (f"{FLIGHT}/flight_number", "IN", 'flights["OUT"].flight_number: expected the same id'),
        (f"{FLIGHT}/origin", "XXX", 'flights["OUT"].origin: expected one of "SFO"'),
        (f"{FLIGHT}/scheduled_arrival_time_est", "25:00:00", "scheduled_arrival_time_est: expected a time"),
        (f"{FLIGHT}/dates/2024-02-30", {"status": "cancelled"}, '.dates["2024-02-30"]: expected a date'),
        (f"{FLIGHT}/dates/2024-05-13/status", ["lost"], '["2024-05-13"].status: expected one of'),
        (f"{FLIGHT}/dates/2024-05-13/status", "landed", '["2024-05-13"].actual_departure_time_est: is missing'),
        (f"{FLIGHT}/dates/2024-05-20/prices/economy", 10**30, ".prices.economy: expected a whole number no larger"),
        (f"{USER}/user_id", "ann", 'users["TRAV0000001"].user_id: expected the same id'),
        (f"{USER}/email", "\ud800", ".email: expected text, with no NUL"),
        (f"{USER}/address/zip", 1, ".address.zip: expected text"),
        (f"{USER}/payment_methods/gift/amount", 150, '["gift"].amount: expected a number with a point'),
        (f"{USER}/payment_methods/gift/amount", 1.005, '["gift"].amount: expected an amount in whole cents'),
        (f"{USER}/payment_methods/gift/id", "card", '["gift"].id: expected the same id'),
        (f"{USER}/reservations", ["RES0000002"], 'reservations["RES0000001"]: is missing from users["TRAV0000001"]'),
        (f"{USER}/reservations", ["RES0000002", "RES0000001", "RES0000002"], ".reservations[2]: is listed twice"),
        ("users/TRAV0000002/reservations", ["RES0000001"], ".reservations[0]: this user has no such reservation"),
        (f"{TRIP}/user_id", "ann", 'reservations["RES0000001"].user_id: there is no such user'),
        (f"{TRIP}/total_baggages", True, ".total_baggages: expected a whole number"),
        (f"{TRIP}/flights/0/price", 80.0, 'reservations["RES0000001"].flights[0].price: expected a whole number'),
        (f"{TRIP}/flights/1/flight_number", "IN", ".flights[1].flight_number: there is no such flight"),
        (f"{TRIP}/flights/1/date", "2024-05-16", ".flights[1].date: its flight has no such date"),
        (f"{TRIP}/flights/1/origin", "ORD", '.flights[1].origin: expected "DEN"'),
        (f"{TRIP}/payment_history/0/payment_id", "other", "[0].payment_id: its user has no such payment method"),
    ],
)
def test_a_database_that_cannot_be_held_exactly_is_refused_with_the_place(open_desk, db, path, value, message):
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("/"))
    holder = reduce(getitem, steps, db)
    if value is GONE:
        del holder[last]
    else:
        holder[last] = value
    with pytest.raises(InputError) as raised:
        open_desk(db=db)
    assert message in str(raised.value)


def test_a_database_that_is_no_object_is_refused(open_desk):
    with pytest.raises(InputError, match="the top level: expected an object"):
        open_desk(db=[])


def test_dollars_become_cents_exactly_or_not_at_all():
    assert [shape.cents(dollars) for dollars in (0, 19.99, 0.29, 1.1, -4079.45)] == [0, 1999, 29, 110, -407945]
    for dollars in (41.91999999999999, 0.001, -0.0, float("nan"), float("inf"), 1e300):
        with pytest.raises(ValueError, match="whole cents"):
            shape.cents(dollars)
