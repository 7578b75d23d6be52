"""Airline worlds made from a parsed db.json, and a desk at which to call their tools."""

from contextlib import ExitStack, closing
from functools import cache

import pytest

from workfloor.scenarios.service.worlds import build_world
from workfloor.servers.assignment import Assignment
from workfloor.servers.dispatcher import Dispatcher
from workfloor.shared_state import storage
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.airline.documents import dump, load
from workfloor.shared_state.calls import read_calls
from workfloor.shared_state.changes import read_changes
from workfloor.shared_state.service.quirks import NO_QUIRKS

USER = "TRAV0000001"
ZOE = {"first_name": "Zoë", "last_name": "Park", "dob": "1980-02-29"}
ABE = {"first_name": "Abe", "last_name": "Park", "dob": "1979-07-04"}

TIMETABLE = {
    "OUT": ("BOS", "DEN", "08:00:00", "12:00:00"),
    "LATER": ("BOS", "DEN", "15:00:00", "19:00:00"),
    "BACK": ("DEN", "BOS", "14:00:00", "18:00:00"),
    "HOP": ("BOS", "ORD", "06:00:00", "08:00:00"),
    "AT_ONCE": ("ORD", "DEN", "08:00:00", "10:00:00"),
    "TIGHT": ("ORD", "DEN", "08:29:00", "10:29:00"),
    "ONWARD": ("ORD", "DEN", "08:30:00", "10:30:00"),
    "NIGHT": ("SEA", "ATL", "21:00:00", "01:00:00+1"),
    "EVENING": ("SEA", "ATL", "19:00:00", "23:00:00"),
    "OWL": ("ATL", "MIA", "01:00:00", "03:00:00"),
    "DAWN": ("ATL", "MIA", "05:00:00", "07:00:00"),
    "NOON": ("ATL", "MIA", "12:00:00", "14:00:00"),
}
ON_SALE = ("2024-05-20", "2024-05-21", "2024-05-31", "2024-06-01")


class Desk:
    """Calls as the agent, each of which must do what the test expects of it."""

    def __init__(self, image):
        self.state = storage.in_memory(image)
        self.dispatcher = Dispatcher(self.state, Assignment(t.board.agent_id, {"airline": "agent"}))

    def ok(self, tool, **arguments):
        result = self.dispatcher.call(tool, arguments)
        assert result.ok, result.error
        return result.data

    def error(self, tool, **arguments):
        before = self.changes()
        result = self.dispatcher.call(tool, arguments)
        assert read_calls(self.state.connection)[-1].status == "invalid", result.text
        assert self.changes() == before
        return result.error

    def changes(self):
        return read_changes(self.state.connection)

    def dump(self):
        return dump(self.state)

    def wallet(self):
        """What each gift card and certificate of the first customer holds."""
        methods = self.ok("get_user_details", user_id=USER)["payment_methods"]
        return {code: method["amount"] for code, method in methods.items() if "amount" in method}

    def seats(self, flight, cabin="economy"):
        number, date = self.flights(flight)[0].values()
        return self.state.first(t.days, flight_id=number, date=date)[f"{cabin}_seats"]

    @staticmethod
    def flights(spelt):
        """`OUT BACK@21` is OUT on the 20th of May, and BACK on the 21st."""
        pairs = (word.partition("@") for word in spelt.split())
        return [{"flight_number": number, "date": f"2024-05-{day or 20}"} for number, _, day in pairs]

    def booking(self, trip="OUT", pay=(("card", 200),), **changed):
        """The arguments that book two people from BOS to DEN. Each flight costs each of them $100."""
        return {
            "user_id": USER,
            "origin": "BOS",
            "destination": "DEN",
            "flight_type": "one_way",
            "cabin": "economy",
            "flights": self.flights(trip),
            "passengers": [ZOE, ABE],
            "payment_methods": [{"payment_id": code, "amount": amount} for code, amount in pay],
            "total_baggages": 0,
            "nonfree_baggages": 0,
            "insurance": "no",
        } | changed

    def book(self, *given, **changed):
        return self.ok("book_reservation", **self.booking(*given, **changed))

    def refused_booking(self, *given, **changed):
        return self.error("book_reservation", **self.booking(*given, **changed))

    def change(self, trip, **changed):
        """The arguments that move the first reservation to these flights."""
        usual = {"reservation_id": "RES0000001", "cabin": "economy", "payment_id": "card"}
        return usual | {"flights": self.flights(trip)} | changed

    def bags(self, total, paid, **changed):
        usual = {"reservation_id": "RES0000001", "payment_id": "card"}
        return usual | {"total_baggages": total, "nonfree_baggages": paid} | changed


def world(db, quirks):
    imported = {"quirks": [each.name for each in quirks], "handbook": "Be kind.", "prompt": "{handbook}"}
    policy = {"airline": {}, "imported": imported}
    return build_world(
        t.ALL, t.board, lambda state: load(state, db), company="An airline", now="2024-05-15T15:00:00Z", policy=policy
    )


def flight(number, origin, destination, departs, arrives):
    dates = {
        "2024-05-13": {"status": "cancelled"},
        "2024-05-14": {"status": "landed", "actual_departure_time_est": "early", "actual_arrival_time_est": "late"},
        "2024-05-15": {"status": "delayed", "estimated_departure_time_est": "soon", "estimated_arrival_time_est": "?"},
    }
    for date in ON_SALE:
        dates[date] = {
            "status": "available",
            "available_seats": {"basic_economy": 1, "economy": 9, "business": 4},
            "prices": {"basic_economy": 60, "economy": 100, "business": 300},
        }
    return {
        "flight_number": number,
        "origin": origin,
        "destination": destination,
        "scheduled_departure_time_est": departs,
        "scheduled_arrival_time_est": arrives,
        "dates": dates,
    }


def user(key, methods, reservations):
    return {
        "user_id": key,
        "name": {"first_name": "Zoë", "last_name": "Park"},
        "address": {"address1": "1 Elm", "address2": "", "city": "Salem", "country": "USA", "state": "OR", "zip": "1"},
        "email": "zoe@example.com",
        "dob": ZOE["dob"],
        "payment_methods": {method["id"]: method for method in methods},
        "saved_passengers": [dict(ZOE), dict(ABE)],
        "membership": "silver",
        "reservations": reservations,
    }


def round_trip(key, out_on, method):
    return {
        "reservation_id": key,
        "user_id": USER,
        "origin": "BOS",
        "destination": "DEN",
        "flight_type": "round_trip",
        "cabin": "economy",
        "flights": [
            {"flight_number": "OUT", "origin": "BOS", "destination": "DEN", "date": out_on, "price": 80},
            {"flight_number": "BACK", "origin": "DEN", "destination": "BOS", "date": "2024-05-21", "price": 90},
        ],
        "passengers": [dict(ZOE), dict(ABE)],
        "payment_history": [{"payment_id": method, "amount": 340}],
        "created_at": "2024-05-01T10:00:00",
        "total_baggages": 2,
        "nonfree_baggages": 1,
        "insurance": "no",
        "status": None,
    }


def small_airline():
    methods = [
        {"source": "gift_card", "id": "gift", "amount": 150.0},
        {"source": "credit_card", "id": "card", "brand": "visa", "last_four": "0042"},
        {"source": "certificate", "id": "voucher", "amount": 250.0},
    ]
    users = [
        user("TRAV0000002", [{"source": "gift_card", "id": "other", "amount": 999.99}], []),
        user(USER, methods, ["RES0000002", "RES0000001"]),
    ]
    trips = [round_trip("RES0000001", "2024-05-20", "gift"), round_trip("RES0000002", "2024-05-14", "card")]
    return {
        "flights": {number: flight(number, *plan) for number, plan in TIMETABLE.items()},
        "users": {each["user_id"]: each for each in users},
        "reservations": {each["reservation_id"]: each for each in trips},
    }


@cache
def small_world(quirks):
    return world(small_airline(), quirks)


@pytest.fixture
def db():
    """The small airline's db.json. Reservation 1 is ahead and paid by gift card, and 2 is half flown."""
    return small_airline()


@pytest.fixture(scope="session")
def build():
    return world


@pytest.fixture
def open_desk():
    """Opens a desk with the quirks given, on the small airline or on another db.json."""
    with ExitStack() as stack:

        def open_one(quirks=NO_QUIRKS, db=None):
            desk = Desk(small_world(quirks) if db is None else world(db, quirks))
            stack.enter_context(closing(desk.state.connection))
            return desk

        yield open_one


@pytest.fixture
def desk(open_desk):
    """With no quirks."""
    return open_desk()


@pytest.fixture
def imported(open_desk):
    """With every quirk."""
    return open_desk(~NO_QUIRKS)
