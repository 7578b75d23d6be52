import copy
import json

import pytest

from workfloor.shared_state.service.quirks import NO_QUIRKS, Quirk


def connections(desk, origin, destination, date):
    pairs = desk.ok("search_onestop_flight", origin=origin, destination=destination, date=date)
    return [(first["flight_number"], second["flight_number"], second["date"][5:]) for first, second in pairs]


def test_a_profile_and_a_reservation_are_shown_as_they_were_loaded(desk, db):
    user = desk.ok("get_user_details", user_id="TRAV0000001")
    assert json.dumps(user) == json.dumps(db["users"]["TRAV0000001"])
    reservation = desk.ok("get_reservation_details", reservation_id="RES0000001")
    assert json.dumps(reservation) == json.dumps(db["reservations"]["RES0000001"])


def test_a_status_is_bare_text(desk):
    assert desk.ok("get_flight_status", flight_number="OUT", date="2024-05-15") == "delayed"
    assert desk.error("get_flight_status", flight_number="out", date="2024-05-15") == "Flight out not found"
    missing = desk.error("get_flight_status", flight_number="OUT", date="2024-05-16")
    assert missing == "Flight OUT not found on date 2024-05-16"


def test_airports_come_from_their_table(desk):
    desk.state.connection.execute("UPDATE airline_airports SET position = -1, city = 'Hub' WHERE id = 'ORD'")
    airports = desk.ok("list_all_airports")
    assert airports[:2] == [{"iata": "ORD", "city": "Hub"}, {"iata": "SFO", "city": "San Francisco"}]
    assert len(airports) == 20


def test_a_direct_search_lists_what_is_on_sale_in_the_timetables_order_even_if_full(open_desk, db):
    db["flights"]["OUT"]["dates"]["2024-05-20"]["available_seats"] = {"basic_economy": 0, "economy": 0, "business": 0}
    desk = open_desk(db=db)
    offers = desk.ok("search_direct_flight", origin="BOS", destination="DEN", date="2024-05-20")
    assert [(each["flight_number"], each["date"], each["available_seats"]["economy"]) for each in offers] == [
        ("OUT", "2024-05-20", 0),
        ("LATER", "2024-05-20", 9),
    ]
    assert desk.ok("search_direct_flight", origin="BOS", destination="DEN", date="2024-05-15") == []
    assert desk.ok("search_direct_flight", origin="bos", destination="DEN", date="2024-05-20") == []


def test_a_connection_needs_thirty_minutes(desk):
    assert connections(desk, "BOS", "DEN", "2024-05-20") == [("HOP", "ONWARD", "05-20")]


@pytest.mark.parametrize(("date", "next_day"), [("2024-05-20", "05-21"), ("2024-05-31", "06-01")])
def test_connections_cross_midnight_and_the_end_of_a_month(desk, date, next_day):
    found = connections(desk, "SEA", "MIA", date)
    pairs = [("NIGHT", "DAWN"), ("NIGHT", "NOON"), ("EVENING", "OWL"), ("EVENING", "DAWN")]
    assert found == [(*pair, next_day) for pair in pairs]


def test_text_connections_leave_no_time_and_stop_at_midnight_and_at_the_end_of_may(open_desk):
    desk = open_desk(Quirk.TEXT_CONNECTIONS)
    assert [second for _, second, _ in connections(desk, "BOS", "DEN", "2024-05-20")] == ["AT_ONCE", "TIGHT", "ONWARD"]
    assert connections(desk, "SEA", "MIA", "2024-05-20") == [("NIGHT", "DAWN", "05-21"), ("NIGHT", "NOON", "05-21")]
    assert connections(desk, "SEA", "MIA", "2024-05-31") == []


def test_too_many_connections_lose_the_longest_except_in_an_imported_world(open_desk, db):
    for minute in range(30):
        added = db["flights"][f"X{minute}"] = copy.deepcopy(db["flights"]["ONWARD"])
        added |= {"flight_number": f"X{minute}", "scheduled_arrival_time_est": f"11:{59 - minute}:00"}
    search = {"origin": "BOS", "destination": "DEN", "date": "2024-05-20"}
    result = open_desk(db=db).dispatcher.call("search_onestop_flight", search)
    assert 9_000 < len(result.text.encode()) < 10_000
    shown = [second["flight_number"] for _, second in result.data]
    assert shown == ["ONWARD", *(f"X{minute}" for minute in range(31 - len(shown), 30))]
    assert len(open_desk(~NO_QUIRKS, db).ok("search_onestop_flight", **search)) == 33
