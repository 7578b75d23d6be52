"""Each switch brings back its own fault, and no other switch does."""

import json

import pytest

from workfloor.shared_state.service.quirks import NO_QUIRKS, Quirk

USER, FIRST = "TRAV0000001", "RES0000001"
ZOE = {"first_name": "Zoë", "last_name": "Park", "dob": "1980-02-29"}
ABE = {"first_name": "Abe", "last_name": "Park", "dob": "1979-07-04"}


def works(desk, tool, arguments):
    return desk.dispatcher.call(tool, arguments).ok


def amounts(reservation):
    return [each["amount"] for each in reservation["payment_history"]]


def seats_after_a_change_and_a_cancellation(desk):
    desk.ok("update_reservation_flights", **desk.change("LATER BACK@21"))
    taken = desk.seats("LATER")
    desk.ok("cancel_reservation", reservation_id=FIRST)
    return desk.seats("OUT"), taken, desk.seats("BACK@21")


def writes_after_a_cancellation(desk):
    desk.ok("cancel_reservation", reservation_id=FIRST)
    calls = {
        "cancel_reservation": {"reservation_id": FIRST},
        "update_reservation_flights": desk.change("LATER"),
        "update_reservation_baggages": desk.bags(3, 1),
        "update_reservation_passengers": {"reservation_id": FIRST, "passengers": [ABE, ABE]},
    }
    return sum(works(desk, tool, arguments) for tool, arguments in calls.items())


def gift_card_after_listing_it_twice(desk):
    works(desk, "book_reservation", desk.booking(pay=[("gift", 100), ("gift", 100)]))
    return desk.wallet()["gift"]


def wallet_after_booking_and_cancelling(desk):
    key = desk.book(pay=[("gift", 100), ("voucher", 100)])["reservation_id"]
    left = desk.wallet().get("voucher")
    desk.ok("cancel_reservation", reservation_id=key)
    return left, desk.wallet()


def first_of_each_list(desk):
    booked = desk.book("ONWARD HOP", [("gift", 100), ("card", 300)], passengers=[ZOE, ABE])
    return booked["flights"][0]["flight_number"], booked["passengers"][0]["first_name"], amounts(booked)[0]


def senseless_calls_that_work(desk):
    calls = [
        ("book_reservation", desk.booking("NIGHT")),
        ("book_reservation", desk.booking(pay=[("card", 200), ("gift", 0)])),
        ("update_reservation_flights", desk.change("HOP BACK")),
        ("update_reservation_flights", desk.change("OUT", reservation_id="RES0000002")),
        ("update_reservation_baggages", desk.bags(0, 1)),
        ("update_reservation_passengers", {"reservation_id": FIRST, "passengers": [ZOE, ABE | {"dob": "spring"}]}),
        ("send_certificate", {"user_id": USER, "amount": 0}),
    ]
    return sum(works(desk, tool, arguments) for tool, arguments in calls)


def connections_offered(desk):
    return len(desk.ok("search_onestop_flight", origin="BOS", destination="DEN", date="2024-05-20"))


def new_ids(desk):
    return desk.book()["reservation_id"], desk.ok("send_certificate", user_id=USER, amount=5).split()[1]


def an_amount_as_text_works(desk):
    return works(desk, "book_reservation", desk.booking(pay=[("card", "200")]))


def date_of_a_nonstop_offer(desk):
    return desk.ok("search_direct_flight", origin="BOS", destination="DEN", date="2024-05-20")[0]["date"]


FAULTS = [
    (Quirk.SEATS_NOT_MOVED, seats_after_a_change_and_a_cancellation, (11, 7, 11), (9, 9, 9)),
    (Quirk.CANCELLED_STAYS_WRITABLE, writes_after_a_cancellation, 0, 4),
    (Quirk.REPEATED_METHOD, gift_card_after_listing_it_twice, 150, -50),
    (
        Quirk.REFUNDS_NOT_CREDITED,
        wallet_after_booking_and_cancelling,
        (150, {"gift": 150, "voucher": 250}),
        (None, {"gift": 50}),
    ),
    (Quirk.ORDER_MATTERS, first_of_each_list, ("HOP", "Abe", 300), ("ONWARD", "Zoë", 100)),
    (Quirk.LITTLE_VALIDATION, senseless_calls_that_work, 0, 7),
    (Quirk.TEXT_CONNECTIONS, connections_offered, 1, 3),
    (Quirk.UNDATED_OFFERS, date_of_a_nonstop_offer, "2024-05-20", None),
    (Quirk.FIXED_IDS, new_ids, ("RES9000000", "certificate_9000000"), ("HATHAT", "certificate_3221322")),
    (Quirk.LOOSE_ARGUMENTS, an_amount_as_text_works, False, True),
]


@pytest.mark.parametrize(("quirk", "observe", "right", "wrong"), FAULTS, ids=[fault[0].name for fault in FAULTS])
def test_a_switch_decides_its_fault_whatever_the_others_are(open_desk, quirk, observe, right, wrong):
    assert [observe(open_desk(quirks)) for quirks in (NO_QUIRKS, ~quirk)] == [right, right]
    assert [observe(open_desk(quirks)) for quirks in (quirk, ~NO_QUIRKS)] == [wrong, wrong]


def test_a_cancelled_reservation_that_stays_writable_moves_no_more_seats_or_money(open_desk):
    desk = open_desk(Quirk.CANCELLED_STAYS_WRITABLE)
    for _ in range(2):
        desk.ok("cancel_reservation", reservation_id=FIRST)
    desk.ok("update_reservation_flights", **desk.change("LATER BACK@21"))
    assert (desk.seats("OUT"), desk.seats("LATER"), desk.wallet()["gift"]) == (11, 9, 490)


def test_cancelling_again_doubles_the_history_up_to_a_limit(imported):
    histories = [amounts(imported.ok("cancel_reservation", reservation_id=FIRST)) for _ in range(12)]
    assert histories[1] == [340, -340, -340, 340]
    assert "no more than 4096 payments" in imported.error("cancel_reservation", reservation_id=FIRST)


def test_a_certificate_listed_twice_fails_and_is_not_lost(imported):
    assert "listed twice" in imported.refused_booking(pay=[("voucher", 100), ("voucher", 100)])


def test_an_overdrawn_gift_card_cannot_settle_even_nothing(imported):
    imported.book(pay=[("gift", 100), ("gift", 100)])
    error = imported.error("update_reservation_baggages", **imported.bags(2, 1, payment_id="gift"))
    assert error == "Error: Gift card balance is not enough"


def test_a_reordering_alone_is_kept(imported):
    swapped = imported.ok("update_reservation_passengers", reservation_id=FIRST, passengers=[ABE, ZOE])
    assert swapped["passengers"] == [ABE, ZOE]
    changed = imported.ok("update_reservation_flights", **imported.change("BACK@21 HOP OUT OUT LATER"))
    legs = [(leg["flight_number"], leg["price"]) for leg in changed["flights"]]
    assert legs == [("BACK", 90), ("HOP", 100), ("OUT", 80), ("OUT", 80), ("LATER", 100)]


def test_there_are_three_ids_for_reservations(imported):
    assert [imported.book()["reservation_id"] for _ in range(3)] == ["HATHAT", "HATHAU", "HATHAV"]
    assert imported.ok("get_user_details", user_id=USER)["reservations"][2:] == ["HATHAT", "HATHAU", "HATHAV"]
    assert imported.refused_booking(cabin="first") == "Error: Too many reservations"
    assert imported.refused_booking(user_id="nobody") == "Error: User nobody not found"


def test_there_are_three_codes_for_certificates_and_a_spent_one_is_reused(imported):
    for amount in (200, 20, 30):
        imported.ok("send_certificate", user_id=USER, amount=amount)
    assert imported.error("send_certificate", user_id=USER, amount="lots") == "Error: Too many certificates"
    assert "certificate_3221322" in imported.ok("send_certificate", user_id="TRAV0000002", amount=1)
    imported.book(pay=[("certificate_3221322", 200)])
    imported.ok("send_certificate", user_id=USER, amount=40)
    assert [(code[-1], amount) for code, amount in imported.wallet().items()][2:] == [("3", 20), ("4", 30), ("2", 40)]


@pytest.mark.parametrize(("amount", "held"), [(50, 50.0), (50.0, 50.0), ("50", 50.0), (12.5, 12.5), (-5, -5.0)])
def test_a_certificates_amount_is_held_as_a_float_and_said_as_it_was_passed(imported, amount, held):
    assert imported.ok("send_certificate", user_id=USER, amount=amount).endswith(f"with amount {amount}.")
    assert repr(imported.wallet()["certificate_3221322"]) == repr(held)


def test_a_booking_coerces_whole_numbers_and_drops_unknown_keys(imported):
    party = [ZOE | {"seat": "1A"}, ABE]
    booked = imported.book(
        pay=[("card", "12"), ("card", 238.0)], total_baggages="2", nonfree_baggages=1.0, passengers=party
    )
    assert json.dumps([amounts(booked), booked["total_baggages"], booked["nonfree_baggages"]]) == "[[12, 238], 2, 1]"
    assert booked["passengers"] == [ZOE, ABE]


def test_a_booking_of_nothing_or_less_is_accepted(imported):
    assert imported.book("", [], passengers=[])["flights"] == []
    assert amounts(imported.book("", [("gift", -50)], nonfree_baggages=-1)) == [-50]
    assert imported.wallet()["gift"] == 200


def test_a_flight_listed_twice_is_checked_once_and_loses_seats_twice(imported):
    imported.book("OUT OUT", [("card", 120)], cabin="basic_economy", passengers=[ZOE])
    assert imported.seats("OUT", "basic_economy") == -1


@pytest.mark.parametrize(
    ("total", "paid", "charges"),
    [(2.0, 1, []), ("2", 2.0, [50]), (None, 1.5, [25]), ([1], True, []), (-1, -4, []), (10**30, 1, [])],
)
def test_counts_of_bags_are_kept_as_they_were_spelt(imported, total, paid, charges):
    imported.ok("update_reservation_baggages", **imported.bags(total, paid))
    kept = imported.ok("get_reservation_details", reservation_id=FIRST)
    shown = [kept["total_baggages"], kept["nonfree_baggages"], amounts(kept)[1:]]
    assert json.dumps(shown) == json.dumps([total, paid, charges])
    plain = imported.ok("update_reservation_baggages", **imported.bags(3, 3))
    assert json.dumps([plain["total_baggages"], amounts(plain)[-1]]) == json.dumps([3, int(50 * (3 - paid))])


def test_a_fractional_charge_fails_and_debits_nothing(imported):
    error = imported.error("update_reservation_baggages", **imported.bags(2, 1.25, payment_id="gift"))
    assert "not a whole number" in error


def test_an_update_with_no_flights_stores_any_cabin(imported):
    assert "cabin" in imported.error("update_reservation_flights", **imported.change("OUT", cabin="first"))
    emptied = imported.ok("update_reservation_flights", **imported.change("", cabin="first", payment_id="gift"))
    assert (emptied["cabin"], amounts(emptied), imported.wallet()["gift"]) == ("first", [340, -340], 490)
