"""The tools with no quirks."""

import pytest

from workfloor.shared_state.airline import tables as t

FIRST, HALF_FLOWN = "RES0000001", "RES0000002"
ZOE = {"first_name": "Zoë", "last_name": "Park", "dob": "1980-02-29"}
ABE = {"first_name": "Abe", "last_name": "Park", "dob": "1979-07-04"}
KIM = {"first_name": "Kim", "last_name": "Lee", "dob": "2001-01-01"}


def history(reservation):
    return [(each["payment_id"], each["amount"]) for each in reservation["payment_history"]]


def legs(reservation):
    return [(each["flight_number"], each["price"]) for each in reservation["flights"]]


def tables_changed(desk, *, automatic):
    return {change.table for change in desk.changes() if change.automatic == automatic}


def test_a_booking_charges_fares_insurance_and_bags_and_takes_seats(desk):
    pay = [("voucher", 100), ("gift", 150), ("card", 260)]
    extras = {"total_baggages": 3, "nonfree_baggages": 1, "insurance": "yes"}
    booked = desk.book("OUT BACK@21", pay, flight_type="round_trip", **extras)
    assert booked | extras == booked
    assert (booked["reservation_id"], booked["created_at"]) == ("RES9000000", "2024-05-15T15:00:00")
    assert (desk.seats("OUT"), desk.seats("BACK@21"), desk.seats("OUT", "business")) == (7, 7, 4)
    assert desk.wallet() == {"gift": 0.0, "voucher": 150.0}
    assert desk.ok("get_user_details", user_id="TRAV0000001")["reservations"] == [HALF_FLOWN, FIRST, "RES9000000"]


def test_the_order_of_a_bookings_lists_does_not_matter(open_desk):
    one, other = open_desk(), open_desk()
    booked = one.book("HOP ONWARD", [("card", 300), ("gift", 100)], passengers=[ABE, ZOE])
    assert other.book("ONWARD HOP", [("gift", 100), ("card", 300)], passengers=[ZOE, ABE]) == booked
    assert legs(booked) == [("HOP", 100), ("ONWARD", 100)]
    assert one.changes() == other.changes()


def test_the_order_of_an_updates_lists_does_not_matter(open_desk):
    one, other = open_desk(), open_desk()
    for desk, trip, people in ((one, "HOP ONWARD BACK@21", [KIM, ZOE]), (other, "BACK@21 ONWARD HOP", [ZOE, KIM])):
        desk.ok("update_reservation_flights", **desk.change(trip))
        desk.ok("update_reservation_passengers", reservation_id=FIRST, passengers=people)
    assert one.dump() == other.dump()


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"pay": [("gift", 100), ("gift", 100)]}, "gift is listed twice"),
        ({"pay": [("card", 200), ("gift", 0)]}, "must be above zero"),
        ({"pay": [("card", 210), ("gift", -10)]}, "greater than or equal to 0"),
        ({"pay": [("other", 200)]}, "Payment method other not found"),
        ({"pay": [("gift", 200)]}, "Not enough balance in payment method gift"),
        ({"pay": [("card", 199)]}, "total price is 200, but paid 199"),
        ({"trip": ""}, "at least 1 item"),
        ({"passengers": []}, "at least 1 item"),
        ({"passengers": [ZOE | {"dob": "1981-02-29"}]}, "not a date of birth"),
        ({"passengers": [ZOE | {"dob": "19800229"}]}, "not a date of birth"),
        ({"passengers": [ZOE | {"dob": "2024-05-16"}]}, "not a date of birth"),
        ({"total_baggages": 1, "nonfree_baggages": 2}, "cannot be more than total_baggages"),
        ({"cabin": "basic_economy"}, "Not enough seats on flight OUT"),
        ({"trip": "OUT@15"}, "Flight OUT not available on date 2024-05-15"),
        ({"trip": "OUT OUT"}, "OUT on 2024-05-20 is listed twice"),
        ({"trip": "HOP BACK"}, "lands at ORD, and the next, BACK on 2024-05-20, leaves from DEN"),
        ({"trip": "HOP TIGHT"}, "at least 30 minutes"),
        ({"trip": "NIGHT OWL@21", "origin": "SEA", "destination": "MIA"}, "at least 30 minutes"),
        ({"trip": "HOP"}, "go BOS-ORD, which is not a one_way from BOS to DEN"),
        ({"origin": "SEA"}, "not a one_way from SEA to DEN"),
        ({"trip": "OUT BACK"}, "not a one_way"),
        ({"flight_type": "round_trip"}, "not a round_trip"),
        ({"trip": "OUT BACK", "flight_type": "round_trip", "destination": "MIA"}, "not a round_trip"),
        ({"trip": "OUT BACK", "flight_type": "round_trip", "destination": "BOS"}, "must differ"),
    ],
)
def test_a_booking_that_makes_no_sense_is_refused(desk, given, words):
    assert words in desk.refused_booking(**given)


def test_no_record_grows_past_what_a_result_can_hold(open_desk, db):
    db["flights"]["OUT"]["dates"]["2024-05-20"]["available_seats"]["economy"] = 20
    party = [ZOE | {"first_name": "語" * 160}] * 20
    assert "over 8000 bytes" in open_desk(db=db).refused_booking(pay=[("card", 2000)], passengers=party)


def test_changing_flights_moves_seats_and_keeps_the_fare_of_a_leg_that_stays(desk):
    changed = desk.ok("update_reservation_flights", **desk.change("HOP ONWARD BACK@21"))
    assert legs(changed) == [("HOP", 100), ("ONWARD", 100), ("BACK", 90)]
    assert history(changed) == [("gift", 340), ("card", 240)]
    assert [desk.seats(each) for each in ("OUT", "HOP", "ONWARD", "BACK@21")] == [11, 7, 7, 9]


def test_changing_cabin_moves_seats_and_reprices_every_leg(desk):
    changed = desk.ok("update_reservation_flights", **desk.change("OUT BACK@21", cabin="business"))
    assert (changed["cabin"], history(changed)[-1]) == ("business", ("card", 860))
    assert (desk.seats("OUT"), desk.seats("OUT", "business")) == (11, 2)


def test_a_leg_or_a_passenger_that_stays_is_not_touched(desk):
    back = desk.state.first(t.legs, reservation_id=FIRST, price_cents=9000)
    zoe = desk.state.first(t.passengers, reservation_id=FIRST, first_name="Zoë")
    desk.ok("update_reservation_passengers", reservation_id=FIRST, passengers=[ABE, ZOE])
    desk.ok("update_reservation_flights", **desk.change("BACK@21 OUT"))
    assert tables_changed(desk, automatic=False) == set()
    assert tables_changed(desk, automatic=True) == {t.board.actions.name}
    desk.ok("update_reservation_flights", **desk.change("HOP ONWARD BACK@21"))
    changed = desk.ok("update_reservation_flights", **desk.change("HOP AT_ONCE@21 BACK@21"))
    assert [number for number, _ in legs(changed)] == ["HOP", "AT_ONCE", "BACK"]
    changed = desk.ok("update_reservation_passengers", reservation_id=FIRST, passengers=[ZOE, KIM])
    assert changed["passengers"] == [KIM, ZOE]
    assert not {back["id"], zoe["id"]} & {change.id for change in desk.changes()}


def test_a_leg_that_has_departed_must_stay_as_it_is(desk):
    for trip, cabin in (("BACK@21", "economy"), ("OUT BACK@21", "economy"), ("OUT@14 BACK@21", "business")):
        error = desk.error("update_reservation_flights", **desk.change(trip, reservation_id=HALF_FLOWN, cabin=cabin))
        assert "OUT on 2024-05-14 has departed" in error
    changed = desk.ok("update_reservation_flights", **desk.change("OUT@14 BACK@31", reservation_id=HALF_FLOWN))
    assert legs(changed) == [("OUT", 80), ("BACK", 100)]


def test_an_update_must_connect_but_may_go_elsewhere(desk):
    assert "do not connect" in desk.error("update_reservation_flights", **desk.change("HOP BACK@21"))
    assert desk.ok("update_reservation_flights", **desk.change("NIGHT"))["origin"] == "BOS"


def test_a_connection_that_is_already_booked_does_not_stop_an_update(open_desk, db):
    db["flights"]["BACK"]["scheduled_departure_time_est"] = "12:10:00"
    db["reservations"][FIRST]["flights"][1]["date"] = "2024-05-20"
    desk = open_desk(db=db)
    assert desk.ok("update_reservation_flights", **desk.change("OUT BACK", cabin="business"))["cabin"] == "business"


def test_only_more_paid_bags_are_charged(desk):
    assert history(desk.ok("update_reservation_baggages", **desk.bags(4, 3, payment_id="gift")))[1:] == [("gift", 100)]
    fewer = desk.ok("update_reservation_baggages", **desk.bags(1, 0))
    assert (fewer["total_baggages"], fewer["nonfree_baggages"], len(history(fewer))) == (1, 0, 2)
    assert desk.wallet()["gift"] == 50.0
    assert "cannot be more" in desk.error("update_reservation_baggages", **desk.bags(1, 2))


def test_cancelling_frees_the_seats_and_refunds_once(desk):
    cancelled = desk.ok("cancel_reservation", reservation_id=FIRST)
    assert (cancelled["status"], history(cancelled)) == ("cancelled", [("gift", 340), ("gift", -340)])
    assert "is cancelled" in desk.error("cancel_reservation", reservation_id=FIRST)
    assert "is cancelled" in desk.error("update_reservation_flights", **desk.change("OUT"))
    assert "is cancelled" in desk.error("update_reservation_baggages", **desk.bags(3, 1))
    assert "is cancelled" in desk.error("update_reservation_passengers", reservation_id=FIRST, passengers=[ZOE, KIM])
    assert (desk.wallet()["gift"], desk.seats("OUT"), desk.seats("BACK@21")) == (490.0, 11, 11)


def test_cancelling_frees_no_seat_on_a_day_that_has_no_count(desk):
    desk.ok("cancel_reservation", reservation_id=HALF_FLOWN)
    assert (desk.seats("OUT@14"), desk.seats("BACK@21")) == (None, 11)


def test_cancelling_after_changes_refunds_what_each_method_paid_in_all(desk):
    desk.ok("update_reservation_flights", **desk.change("OUT BACK@21", cabin="business"))
    desk.ok("update_reservation_flights", **desk.change("OUT BACK@21"))
    desk.ok("update_reservation_baggages", **desk.bags(2, 2, payment_id="gift"))
    assert history(desk.ok("cancel_reservation", reservation_id=FIRST))[4:] == [("card", -60), ("gift", -390)]
    assert (desk.wallet()["gift"], desk.seats("OUT"), desk.seats("OUT", "business")) == (490.0, 11, 4)


@pytest.mark.parametrize(
    ("spent", "refunds"), [(1, [("card", -600), ("gift", 400)]), (450, [("card", -300), ("gift", 100)])]
)
def test_a_refund_that_went_to_another_method_is_not_paid_twice(desk, spent, refunds):
    key = desk.book(pay=[("card", 600)], cabin="business")["reservation_id"]
    desk.ok("update_reservation_flights", **desk.change("OUT", reservation_id=key, payment_id="gift"))
    desk.book("LATER", [("gift", spent), ("card", 600 - spent)], cabin="business")
    cancelled = history(desk.ok("cancel_reservation", reservation_id=key))
    assert cancelled == [("card", 600), ("gift", -400), *refunds]
    assert desk.wallet()["gift"] == max(150 - spent, 0)


def test_a_certificate_that_is_used_up_is_gone_until_its_booking_is_cancelled(desk):
    start = desk.dump()
    key = desk.book(pay=[("voucher", 250)], total_baggages=1, nonfree_baggages=1)["reservation_id"]
    assert "voucher" not in desk.wallet()
    assert desk.refused_booking(pay=[("voucher", 200)]) == "Payment method voucher not found"
    desk.ok("cancel_reservation", reservation_id=key)
    assert desk.wallet() == {"gift": 150.0, "voucher": 250.0}
    assert desk.dump()["flights"] == start["flights"]


def test_a_new_certificate_has_a_code_that_its_customer_never_had(open_desk, db):
    taken = {"source": "certificate", "id": "certificate_9000001", "amount": 5.0}
    db["users"]["TRAV0000001"]["payment_methods"][taken["id"]] = taken
    desk = open_desk(db=db)
    said = desk.ok("send_certificate", user_id="TRAV0000001", amount=50)
    assert said == "Certificate certificate_9000000 added to user TRAV0000001 with amount 50."
    desk.ok("send_certificate", user_id="TRAV0000001", amount=70)
    assert list(desk.wallet().items())[2:] == [
        ("certificate_9000001", 5.0),
        ("certificate_9000000", 50.0),
        ("certificate_9000002", 70.0),
    ]
    assert "above zero" in desk.error("send_certificate", user_id="TRAV0000001", amount=0)


def test_each_write_is_recorded_with_its_names(desk):
    desk.book("HOP ONWARD", [("card", 400)])
    desk.ok("update_reservation_flights", **desk.change("LATER"))
    desk.ok("update_reservation_baggages", **desk.bags(3, 1))
    desk.ok("update_reservation_passengers", reservation_id=FIRST, passengers=[ZOE, KIM])
    desk.ok("cancel_reservation", reservation_id=FIRST)
    desk.ok("send_certificate", user_id="TRAV0000002", amount=150)
    assert [(row["kind"], row["customer_id"], row["names"]) for row in desk.state.find(t.board.actions)] == [
        ("book", "TRAV0000001", "HOP,ONWARD"),
        *((kind, "TRAV0000001", FIRST) for kind in ("flights", "bags", "passengers", "cancel")),
        ("certificate", "TRAV0000002", "150"),
    ]


def test_seats_balances_and_a_cancellations_refunds_are_the_systems_own_changes(open_desk):
    booking, cancelling = open_desk(), open_desk()
    booking.book(pay=[("gift", 100), ("voucher", 100)])
    cancelling.ok("cancel_reservation", reservation_id=FIRST)
    consequences = {t.days.name, t.methods.name, t.board.actions.name}
    parts = {t.legs.name, t.passengers.name, t.payments.name}
    assert tables_changed(booking, automatic=False) == {t.reservations.name, *parts}
    assert tables_changed(booking, automatic=True) == consequences
    assert tables_changed(cancelling, automatic=False) == {t.reservations.name}
    assert tables_changed(cancelling, automatic=True) == {t.payments.name, *consequences}
