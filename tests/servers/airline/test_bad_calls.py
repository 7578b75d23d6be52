"""Calls that fail: which check speaks first, and that nothing an agent sends is a bug of ours."""

import copy
import random

import pytest

from workfloor.shared_state.calls import read_calls
from workfloor.shared_state.service.quirks import NO_QUIRKS, Quirk

ZOE = {"first_name": "Zoë", "last_name": "Park", "dob": "1980-02-29"}

ODD_VALUES = [
    *(None, True, False, 0, -1, 2, 200, 10**12, 10**19, -(10**400), 0.5, 2.0, -0.0, 1e308, 1e-9),
    *("", " ", "2", "1e999", "nan", "9" * 5000, "first", "id", "'; --", "%", "語" * 160, "9999-12-31", "2024-02-30"),
    *("gift", "voucher", "other", "business", "OUT", "NIGHT", "2024-05-14", "2024-05-31", "RES0000002", "HATHAT"),
    *([], [[]], [None], ["OUT"], [{}], [ZOE], {}, {"flight_number": "OUT"}),
]


def assert_fails_in_turn(desk, tool, arguments, faults):
    """With every fault in the call, the first is named. Then it is mended, and so on."""
    for index, (_, words) in enumerate(faults):
        spoilt = dict(arguments)
        for fault, _ in reversed(faults[index:]):
            spoilt |= fault
        assert words in desk.error(tool, **spoilt)
    desk.ok(tool, **arguments)


def test_a_booking_is_checked_in_the_specified_order(imported):
    def paying(code, amount):
        return {"payment_methods": [{"payment_id": code, "amount": amount}]}

    faults = [
        ({"passengers": [{"first_name": "Al"}]}, "passengers[0].last_name"),
        (paying("card", 12.5), "payment_methods[0].amount"),
        ({"user_id": 7}, "Error: User 7 not found"),
        ({"origin": 7}, "origin"),
        ({"insurance": True}, "insurance"),
        ({"total_baggages": 1.5}, "total_baggages"),
        ({"flights": imported.flights("NONE@16")}, "Error: Flight NONE not found"),
        ({"flights": imported.flights("OUT@16 NONE")}, "Error: Flight OUT not found on date 2024-05-16"),
        ({"flights": imported.flights("OUT@13")}, "Error: Flight OUT not available on date 2024-05-13"),
        ({"cabin": "basic_economy"}, "Error: Not enough seats on flight OUT"),
        (paying(" card", 1), "Error: Payment method  card not found"),
        (paying("voucher", 251), "Error: Not enough balance in payment method voucher"),
        (paying("card", 201), "Error: Payment amount does not add up, total price is 200, but paid 201"),
    ]
    assert_fails_in_turn(imported, "book_reservation", imported.booking(), faults)


def test_a_change_of_flights_is_checked_in_the_specified_order(imported):
    faults = [
        ({"flights": [{"flight_number": "OUT"}]}, "flights[0].date"),
        ({"reservation_id": "res0000001"}, "Error: Reservation res0000001 not found"),
        ({"flights": imported.flights("OUT@14")}, "Error: Flight OUT not available on date 2024-05-14"),
        ({"cabin": "first"}, "cabin"),
        ({"payment_id": "other"}, "Error: Payment method not found"),
        ({"payment_id": "voucher"}, "Error: Certificate cannot be used to update reservation"),
        ({"payment_id": "gift"}, "Error: Gift card balance is not enough"),
    ]
    assert_fails_in_turn(imported, "update_reservation_flights", imported.change("OUT", cabin="business"), faults)


def test_a_change_of_bags_checks_the_method_even_when_nothing_is_due(imported):
    faults = [
        ({"reservation_id": None}, "Error: Reservation None not found"),
        ({"nonfree_baggages": "many"}, "must be a number"),
        ({"payment_id": ["card"]}, "Error: Payment method not found"),
        ({"payment_id": "voucher"}, "Error: Certificate cannot be used to update reservation"),
    ]
    assert_fails_in_turn(imported, "update_reservation_baggages", imported.bags(2, 1), faults)


def test_a_change_of_passengers_is_checked_in_the_specified_order(imported):
    faults = [
        ({"passengers": [ZOE | {"dob": 1980}]}, "passengers[0].dob"),
        ({"reservation_id": "RES0000001 "}, "Error: Reservation RES0000001  not found"),
        ({"passengers": [ZOE]}, "Error: Number of passengers does not match"),
    ]
    arguments = {"reservation_id": "RES0000001", "passengers": [ZOE, ZOE]}
    assert_fails_in_turn(imported, "update_reservation_passengers", arguments, faults)


def test_loose_arguments_alone_let_no_senseless_value_through(open_desk):
    desk = open_desk(Quirk.LOOSE_ARGUMENTS)
    assert "at least one flight" in desk.refused_booking("", [])
    assert "at least one passenger" in desk.refused_booking(pay=[], passengers=[])
    assert "above zero" in desk.refused_booking(pay=[("card", 210), ("gift", -10)])
    assert "below zero" in desk.error("update_reservation_baggages", **desk.bags(2, -1))
    assert "at least one flight" in desk.error("update_reservation_flights", **desk.change(""))
    assert "whole number of dollars" in desk.error("send_certificate", user_id="TRAV0000001", amount=12.5)


def good_calls(desk):
    search = {"origin": "SEA", "destination": "MIA", "date": "2024-05-20"}
    return {
        "get_user_details": {"user_id": "TRAV0000001"},
        "get_reservation_details": {"reservation_id": "RES0000001"},
        "get_flight_status": {"flight_number": "OUT", "date": "2024-05-20"},
        "search_direct_flight": search,
        "search_onestop_flight": search,
        "book_reservation": desk.booking(pay=[("gift", 50), ("voucher", 50), ("card", 100)]),
        "cancel_reservation": {"reservation_id": "RES0000001"},
        "update_reservation_flights": desk.change("HOP ONWARD BACK@21"),
        "update_reservation_baggages": desk.bags(3, 2),
        "update_reservation_passengers": {"reservation_id": "RES0000001", "passengers": [ZOE, dict(ZOE)]},
        "send_certificate": {"user_id": "TRAV0000001", "amount": 50},
    }


def spoil(chance, holder):
    """Put an odd value in one place, at any depth."""
    key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
    if isinstance(holder[key], dict | list) and holder[key] and chance.random() < 0.7:
        spoil(chance, holder[key])
    else:
        holder[key] = copy.deepcopy(chance.choice(ODD_VALUES))


@pytest.mark.parametrize(
    "quirks",
    [NO_QUIRKS, ~NO_QUIRKS, Quirk.LOOSE_ARGUMENTS, Quirk.LOOSE_ARGUMENTS | Quirk.LITTLE_VALIDATION],
    ids=["own", "imported", "loose", "loose and unchecked"],
)
def test_hostile_arguments_are_never_a_bug_and_a_failure_changes_nothing(open_desk, quirks):
    chance, worked = random.Random(5), set()
    for _ in range(100):
        desk = open_desk(quirks)
        calls = good_calls(desk)
        for tool in chance.choices(list(calls), k=30):
            arguments, before = copy.deepcopy(calls[tool]), desk.changes()
            for _ in range(chance.choice((0, 1, 1, 1, 2))):
                spoil(chance, arguments)
            if desk.dispatcher.call(tool, arguments).ok:
                worked.add(tool)
            else:
                assert desk.changes() == before
        assert [call for call in read_calls(desk.state.connection) if call.status not in ("ok", "invalid")] == []
    assert worked == set(calls)
