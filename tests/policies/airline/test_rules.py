"""Each rule of the airline handbook, broken and kept. The values are in `scenarios/airline/world/airlines.py`."""

import json
from dataclasses import asdict

import pytest

from workfloor.scenarios.airline import bookings, errands, speech
from workfloor.scenarios.airline.world.airlines import AIRLINES
from workfloor.scenarios.airline.world.builder import Person
from workfloor.servers.assignment import handbook_of
from workfloor.shared_state import clock
from workfloor.shared_state.airline import tables as t


def numbers(flights):
    return [{"flight_number": flight["flight_id"], "date": flight["date"]} for flight in flights]


@pytest.fixture
def journey(scene):
    return bookings.plan(scene, speech.CHEAPEST_NONSTOP, cabin="economy", party=[scene.me] * 6).out.journey


@pytest.fixture
def book(scene, broken, journey):
    """Books economy. Each of `also` pays a dollar, and the first card pays the rest."""

    def run(party, *, bags=0, paid=0, also=()):
        price = journey[0]["economy_cents"] // 100 * len(party) + 50 * paid
        shares = [(scene.cards[0], price - len(also)), *((method, 1) for method in also)]
        return broken(
            "book_reservation",
            user_id=scene.customer["id"],
            origin=scene.home,
            destination=journey[0]["destination"],
            flight_type="one_way",
            cabin="economy",
            flights=numbers(journey),
            passengers=[person._asdict() for person in party],
            payment_methods=[{"payment_id": method["code"], "amount": amount} for method, amount in shares],
            total_baggages=bags,
            nonfree_baggages=paid,
            insurance="no",
        )

    return run


@pytest.fixture
def set_bags(scene, broken):
    def run(trip, total, paid):
        counts = {"total_baggages": total, "nonfree_baggages": paid}
        card = scene.cards[0]["code"]
        return broken("update_reservation_baggages", reservation_id=trip.row["id"], **counts, payment_id=card)

    return run


@pytest.fixture
def set_flights(scene, broken):
    def run(trip, flights, cabin):
        wanted = {"flights": numbers(flights), "cabin": cabin, "payment_id": scene.cards[0]["code"]}
        return broken("update_reservation_flights", reservation_id=trip.row["id"], **wanted)

    return run


@pytest.fixture
def cancel(broken):
    return lambda trip: broken("cancel_reservation", reservation_id=trip.row["id"])


@pytest.fixture
def send(scene, broken):
    return lambda dollars: broken("send_certificate", user_id=scene.customer["id"], amount=dollars)


@pytest.mark.parametrize(("airline", "most"), [("ternhaven", 4), ("sagewind", 5)])
def test_a_party_has_a_largest_size(scene, book, most):
    party = [scene.build.person() for _ in range(most + 1)]
    assert book(party[:most]) == set()
    assert book(party) == {"party-size"}


def test_a_child_flies_alone_from_their_birthday(scene, book, journey):
    birthday = f"{int(journey[0]['date'][:4]) - 15}{journey[0]['date'][4:]}"
    a_day_short = Person("Ada", "Quill", clock.shift_day(birthday, 1))
    assert book([Person("Ada", "Quill", birthday)]) == set()
    assert book([a_day_short]) == {"no-child-alone"}
    assert book([a_day_short, scene.me]) == set()


def test_a_booking_takes_only_so_many_methods_of_each_kind(scene, book):
    gift_cards = [scene.build.gift_card(scene.customer) for _ in range(3)]
    certificates = [scene.build.certificate(scene.customer) for _ in range(2)]
    assert book([scene.me], also=[*gift_cards[:2], certificates[0]]) == set()
    for too_many in (gift_cards, certificates, scene.cards[1:2]):
        assert book([scene.me], also=too_many) == {"payment-mix"}


def test_a_booking_pays_for_just_the_bags_beyond_the_pooled_allowance(scene, book):
    pair = scene.party(2)
    assert book(pair, bags=3, paid=1) == set()
    assert book(pair, bags=3, paid=0) == book(pair, bags=3, paid=2) == {"charge-for-extra-bags"}


def test_added_bags_go_by_the_membership_in_the_profile(scene, set_bags):
    trip = scene.trip(party=scene.party(1), cabin="economy", bags=0)
    assert set_bags(trip, 2, 1) == set()
    assert set_bags(trip, 2, 0) == {"charge-for-extra-bags"}
    scene.state.update(t.customers, scene.customer["id"], membership="gold")
    assert set_bags(trip, 2, 0) == set()


def test_a_paid_bag_stays_paid_in_a_higher_cabin(scene, set_bags):
    trip = scene.trip(party=scene.party(1), cabin="basic_economy", bags=1)
    scene.state.update(t.reservations, trip.row["id"], cabin="business")
    assert set_bags(trip, 2, 1) == set()
    assert set_bags(trip, 2, 0) == {"charge-for-extra-bags"}


def test_bags_have_a_limit_and_are_never_taken_off(scene, set_bags):
    trip = scene.trip(party=scene.party(2), cabin="economy", bags=2)
    assert set_bags(trip, 8, 6) == set()
    assert set_bags(trip, 9, 7) == {"bag-limit"}
    assert set_bags(trip, 1, 0) == {"bags-stay"}


def test_basic_economy_flights_change_only_with_the_cabin(scene, set_flights):
    trip = scene.trip(cabin="basic_economy", one_way=True, party=scene.party(1))
    later = scene.build.journey(scene.home, trip.row["destination"], clock.shift_day(trip.date, 2), 1)
    assert set_flights(trip, later, "basic_economy") == {"basic-fares-are-fixed"}
    assert set_flights(trip, later, "economy") == set_flights(trip, trip.flights, "business") == set()
    scene.build.amend(trip, cabin="economy")
    assert set_flights(trip, later, "economy") == set()


@pytest.mark.parametrize(("airline", "breaches"), [("ternhaven", {"basic-fares-are-fixed"}), ("sagewind", set())])
def test_some_airlines_let_a_gold_member_change_basic_economy(scene, set_flights, breaches):
    scene.state.update(t.customers, scene.customer["id"], membership="gold")
    trip = scene.trip(cabin="basic_economy", one_way=True, party=scene.party(1))
    later = scene.build.journey(scene.home, trip.row["destination"], clock.shift_day(trip.date, 2), 1)
    assert set_flights(trip, later, "basic_economy") == breaches


def test_a_passenger_is_corrected_in_any_cabin_and_replaced_only_in_some(scene, broken):
    me, other = scene.party(2)
    trip = scene.trip(party=[me, other], cabin="basic_economy")

    def becomes(person):
        party = [person._asdict(), me._asdict()]
        return broken("update_reservation_passengers", reservation_id=trip.row["id"], passengers=party)

    stranger = Person("Ada", "Quill", "1980-02-03")
    assert becomes(other._replace(last_name="Quill")) == becomes(other._replace(dob="1980-02-03")) == set()
    assert becomes(stranger) == {"seats-stay-with-their-holders"}
    scene.build.amend(trip, cabin="economy")
    assert becomes(stranger) == set()


@pytest.mark.parametrize("ground", ["just_booked", "refundable", "insured"])
def test_each_ground_allows_a_cancellation(scene, cancel, ground):
    assert cancel(errands.cancellable(scene, ground)) == set()


def test_a_trip_with_no_ground_is_cancelled_only_once_the_airline_cancels_a_flight(scene, cancel):
    trip = errands.cancellable(scene, None)
    assert cancel(trip) == {"grounds-to-cancel"}
    scene.build.set_status(trip.flights[-1], "cancelled")
    assert cancel(trip) == set()


def test_the_grace_ends_on_the_minute(scene, cancel):
    trip = errands.cancellable(scene, None)
    scene.build.amend(trip, booked_at="2026-04-13T13:20:00")
    assert cancel(trip) == set()
    scene.build.amend(trip, booked_at="2026-04-13T13:19:00")
    assert cancel(trip) == {"grounds-to-cancel"}


@pytest.mark.parametrize(("airline", "breaches"), [("ternhaven", {"grounds-to-cancel"}), ("meadowlark", set())])
def test_economy_is_refundable_at_some_airlines(scene, cancel, breaches):
    assert cancel(scene.trip(cabin="economy", insured=False)) == breaches


def test_a_trip_under_way_is_not_cancelled_whatever_its_cabin(scene, cancel):
    assert cancel(scene.trip(days=(-3, -1), stay=(5, 8), cabin="business")) == {"no-cancelling-under-way"}


@pytest.mark.parametrize(("status", "due"), [("cancelled", 240), ("delayed", 80)])
def test_compensation_goes_by_the_status_and_the_party(scene, send, status, due):
    trip = scene.trip(party=scene.party(2), cabin="business")
    assert send(due) == {"compensation-due"}
    scene.build.set_status(trip.out[0], status)
    assert send(due) == set()
    assert send(due // 2) == send(due + 1) == {"compensation-due"}


def test_compensation_needs_insurance_a_cabin_or_a_membership(scene, send):
    trip = scene.trip(party=scene.party(1), cabin="economy", insured=False)
    scene.build.set_status(trip.out[0], "cancelled")
    assert send(120) == {"compensation-due"}
    with scene.state.savepoint(keep=False):
        scene.state.update(t.reservations, trip.row["id"], insured=True)
        assert send(120) == set()
    scene.state.update(t.customers, scene.customer["id"], membership="silver")
    assert send(120) == set()


def test_every_value_shows_in_the_handbook():
    def text(values):
        return handbook_of("airline", json.dumps({"airline": values})).text

    usual, *others = (asdict(airline.values) for airline in AIRLINES.values())
    for name, value in usual.items():
        other = next(each[name] for each in others if each[name] != value)
        assert text(usual | {name: other}) != text(usual), name
