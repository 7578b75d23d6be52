"""Our own airlines obey their own handbooks, and are the same wherever they are built."""

from collections import Counter
from datetime import timedelta
from itertools import pairwise, permutations

import pytest

from workfloor.scenarios import pool
from workfloor.scenarios.airline import worlds
from workfloor.scenarios.airline.world import timetable
from workfloor.scenarios.airline.world.airlines import AIRLINES
from workfloor.scenarios.service.worlds import LAST_SEEDED
from workfloor.servers.assignment import Assignment
from workfloor.servers.dispatcher import Dispatcher
from workfloor.shared_state import clock
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.changes import Change
from workfloor.shared_state.errors import InputError


@pytest.fixture(params=worlds.NAMES)
def state(request):
    borrowed = pool.borrow(f"airline/{request.param}")
    yield borrowed
    pool.give_back(f"airline/{request.param}", borrowed)


@pytest.fixture
def desk(state):
    return Dispatcher(state, Assignment(t.board.agent_id, {"airline": "agent"}))


def flights_of(state, reservation):
    legs = sorted(state.find(t.legs, reservation_id=reservation["id"]), key=lambda leg: leg["position"])
    days = [state.get(t.days, leg["day_id"]) for leg in legs]
    return [state.get(t.flights, day["flight_id"]) | day for day in days]


def test_a_world_is_built_the_same_each_time():
    assert worlds.build_image(AIRLINES["sagewind"]) == worlds.image("sagewind")


def test_an_unknown_airline_is_named_in_the_error():
    with pytest.raises(InputError, match="sagewnid"):
        worlds.image("sagewnid")


def test_a_world_has_a_history_and_flights_in_every_status(state):
    assert len(state.find(t.customers)) >= 200
    assert len(state.find(t.reservations)) >= 400
    assert {day["status"] for day in state.find(t.days, date=state.today)} == set(t.DAY_STATUSES) - {"available"}
    for day in state.find(t.days):
        assert (day["status"] == "available") == (day["economy_cents"] is not None)
        assert day["status"] == "cancelled" or (day["status"] == "available") == (day["date"] > state.today)
    for table in (t.customers, t.methods, t.reservations, t.legs, t.passengers, t.payments, t.days):
        assert max(row["id"] for row in state.find(table)) <= table.id(LAST_SEEDED)


def test_payments_add_up_and_come_from_the_customers_own_methods(state):
    for reservation in state.find(t.reservations):
        legs, party, payments = (
            state.find(table, reservation_id=reservation["id"]) for table in (t.legs, t.passengers, t.payments)
        )
        each = sum(leg["price_cents"] for leg in legs) + 3000 * reservation["insured"]
        price = each * len(party) + 5000 * reservation["paid_bags"]
        assert sum(payment["cents"] for payment in payments) == (0 if reservation["cancelled"] else price)
        assert {state.get(t.methods, each["method_id"])["customer_id"] for each in payments} == {
            reservation["customer_id"]
        }


def test_each_trip_connects_and_was_booked_before_it_left(state):
    for reservation in state.find(t.reservations):
        flights = flights_of(state, reservation)
        end = reservation["origin" if reservation["flight_type"] == "round_trip" else "destination"]
        assert (flights[0]["origin"], flights[-1]["destination"]) == (reservation["origin"], end)
        assert reservation["booked_at"] < min(state.now, timetable.leaves(flights[0]).isoformat())
        for first, second in pairwise(flights):
            assert first["destination"] == second["origin"]
            assert timetable.leaves(second) - timetable.lands(first) >= timedelta(minutes=30)


def test_every_reservation_could_have_been_booked_under_the_handbook(state, desk):
    rows = state.find(t.reservations)
    bookings = [Change(t.reservations.name, row["id"], None, row | {"cancelled": 0}) for row in rows]
    assert desk.judge(bookings) == []


def test_a_search_lists_every_connection_of_the_day_within_10_kb(state, desk):
    """The tool leaves out the longest journeys if they do not fit, and a task's right answer could be among them."""
    for origin, destination in permutations([airport["id"] for airport in state.find(t.airports)], 2):
        date = clock.shift_day(state.today, 9)
        result = desk.call("search_onestop_flight", {"origin": origin, "destination": destination, "date": date})
        listed = Counter(
            tuple(each["flight_number"] for each in pair) for pair in result.data if pair[1]["date"] == date
        )
        journeys = timetable.journeys(state, origin, destination, date)
        on_sale = [each for each in journeys if len(each) == 2 and {one["status"] for one in each} == {"available"}]
        assert listed == Counter(tuple(flight["flight_id"] for flight in journey) for journey in on_sale)
        assert len(result.text) < 10_000
