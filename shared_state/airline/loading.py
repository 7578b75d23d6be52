"""Filling the airline tables from τ²-bench's db.json."""

from collections import defaultdict
from typing import Any

from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.airline.records import PERSON, TIMES, is_date
from workfloor.shared_state.errors import InputError
from workfloor.shared_state.schema import Row, Table
from workfloor.shared_state.service import shape
from workfloor.shared_state.service.shape import DOLLARS, TEXT, WHOLE, at, list_of, map_of, one_of, record
from workfloor.shared_state.service.tables import ADDRESS
from workfloor.shared_state.state import State

AIRPORTS = {
    "SFO": "San Francisco",
    "JFK": "New York",
    "LAX": "Los Angeles",
    "ORD": "Chicago",
    "DFW": "Dallas",
    "DEN": "Denver",
    "SEA": "Seattle",
    "ATL": "Atlanta",
    "MIA": "Miami",
    "BOS": "Boston",
    "PHX": "Phoenix",
    "IAH": "Houston",
    "LAS": "Las Vegas",
    "MCO": "Orlando",
    "EWR": "Newark",
    "CLT": "Charlotte",
    "MSP": "Minneapolis",
    "DTW": "Detroit",
    "PHL": "Philadelphia",
    "LGA": "LaGuardia",
}
"""Every imported world has these, and db.json does not list them."""

_CLOCK = "([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]"
_BY_CABIN = record(others=False, **dict.fromkeys(t.CABINS, WHOLE))
_PERSON = record(first_name=TEXT, last_name=TEXT, dob=TEXT)
_DAYS = {
    "available": record(status=TEXT, available_seats=_BY_CABIN, prices=_BY_CABIN),
    **{status: record(others=False, status=TEXT, **dict.fromkeys(names, TEXT)) for status, names in TIMES.items()},
    "cancelled": record(status=TEXT),
}
_FLIGHT = record(
    flight_number=TEXT,
    origin=one_of(*AIRPORTS),
    destination=one_of(*AIRPORTS),
    scheduled_departure_time_est=shape.matching(_CLOCK, "a time such as 09:30:00"),
    scheduled_arrival_time_est=shape.matching(rf"{_CLOCK}(\+1)?", "a time such as 09:30:00 or 01:00:00+1"),
    dates=map_of(shape.tagged("status", _DAYS), keys=shape.such_that(is_date, "a date such as 2024-05-01")),
)
_METHODS = {
    "credit_card": record(source=TEXT, id=TEXT, brand=TEXT, last_four=TEXT),
    "gift_card": record(source=TEXT, id=TEXT, amount=DOLLARS),
    "certificate": record(source=TEXT, id=TEXT, amount=DOLLARS),
}
_USER = record(
    user_id=TEXT,
    name=record(first_name=TEXT, last_name=TEXT),
    address=record(others=False, **dict.fromkeys(ADDRESS, TEXT)),
    email=TEXT,
    dob=TEXT,
    payment_methods=map_of(shape.tagged("source", _METHODS)),
    saved_passengers=list_of(_PERSON),
    membership=one_of(*t.MEMBERSHIPS),
    reservations=list_of(TEXT),
)
_RESERVATION = record(
    reservation_id=TEXT,
    user_id=TEXT,
    origin=TEXT,
    destination=TEXT,
    flight_type=one_of(*t.TRIPS),
    cabin=one_of(*t.CABINS),
    flights=list_of(record(flight_number=TEXT, origin=TEXT, destination=TEXT, date=TEXT, price=WHOLE)),
    passengers=list_of(_PERSON),
    payment_history=list_of(record(payment_id=TEXT, amount=WHOLE)),
    created_at=TEXT,
    total_baggages=WHOLE,
    nonfree_baggages=WHOLE,
    insurance=one_of("yes", "no"),
    status=shape.may_lack(shape.nullable(one_of("cancelled"))),
)
_DATABASE = record(flights=map_of(_FLIGHT), users=map_of(_USER), reservations=map_of(_RESERVATION))


def load(state: State, db: dict[str, Any]) -> None:
    """Fill empty tables from a parsed db.json.

    Raises:
        InputError: It has another shape, or its records disagree. The message names the place, and nothing is written.
    """
    shape.check(db, _DATABASE)
    rows = _Rows(db)
    for table in t.ALL:
        sql = f"INSERT INTO {table.name} ({', '.join(table.names)}) VALUES ({', '.join('?' * len(table.names))})"
        state.connection.executemany(sql, rows.by_table[table])


class _Rows:
    """The rows of a database of the right shape."""

    def __init__(self, db: Row) -> None:
        self.by_table: dict[Table, list[tuple[Any, ...]]] = defaultdict(list)
        self._db = db
        self._day_ids: dict[tuple[str, str], str] = {}
        self._method_ids: dict[tuple[str, str], str] = {}
        for position, (code, city) in enumerate(AIRPORTS.items()):
            self._add(t.airports, id=code, city=city, position=position)
        for position, (number, flight) in enumerate(db["flights"].items()):
            self._add_flight(at("flights", number), number, flight, position)
        for position, (key, user) in enumerate(db["users"].items()):
            self._add_user(at("users", key), key, user, position)
        for key, reservation in db["reservations"].items():
            self._add_reservation(at("reservations", key), key, reservation)
        for key, user in db["users"].items():
            self._check_listed(f"{at('users', key)}.reservations", key, user["reservations"])

    def _add(self, table: Table, **values: Any) -> str:
        rows = self.by_table[table]
        row = table.defaults | {"id": table.id(len(rows) + 1)} | values
        rows.append(tuple(row.values()))
        return str(row["id"])

    def _add_people(self, table: Table, people: list[Row], **owner: str) -> None:
        for position, person in enumerate(people):
            self._add(table, **owner, **{name: person[name] for name in PERSON}, position=position)

    def _add_flight(self, place: str, number: str, flight: Row, position: int) -> None:
        _require_key(place, flight, "flight_number", number)
        self._add(
            t.flights,
            id=number,
            origin=flight["origin"],
            destination=flight["destination"],
            departs=flight["scheduled_departure_time_est"],
            arrives=flight["scheduled_arrival_time_est"],
            position=position,
        )
        for when, day in flight["dates"].items():
            self._day_ids[number, when] = self._add(t.days, flight_id=number, date=when, **_day_columns(day))

    def _add_user(self, place: str, key: str, user: Row, position: int) -> None:
        _require_key(place, user, "user_id", key)
        details = {name: user[name] for name in ("email", "dob", "membership")}
        self._add(t.customers, id=key, **user["name"], **user["address"], **details, position=position)
        self._add_people(t.saved_passengers, user["saved_passengers"], customer_id=key)
        for index, (code, method) in enumerate(user["payment_methods"].items()):
            _require_key(at(f"{place}.payment_methods", code), method, "id", code)
            self._method_ids[key, code] = self._add(
                t.methods,
                customer_id=key,
                code=code,
                source=method["source"],
                brand=method.get("brand"),
                last_four=method.get("last_four"),
                balance_cents=shape.cents(method["amount"]) if "amount" in method else None,
                position=index,
            )

    def _add_reservation(self, place: str, key: str, reservation: Row) -> None:
        _require_key(place, reservation, "reservation_id", key)
        owner = self._db["users"].get(reservation["user_id"])
        if owner is None:
            raise InputError(f"{place}.user_id: there is no such user")
        if key not in owner["reservations"]:
            raise InputError(f"{place}: is missing from {at('users', owner['user_id'])}.reservations")
        self._add(
            t.reservations,
            id=key,
            customer_id=owner["user_id"],
            **{name: reservation[name] for name in ("origin", "destination", "cabin", "flight_type")},
            booked_at=reservation["created_at"],
            total_bags=reservation["total_baggages"],
            paid_bags=reservation["nonfree_baggages"],
            insured=reservation["insurance"] == "yes",
            cancelled=reservation.get("status") == "cancelled",
            position=owner["reservations"].index(key),
        )
        self._add_people(t.passengers, reservation["passengers"], reservation_id=key)
        for index, leg in enumerate(reservation["flights"]):
            day_id = self._day_of(f"{place}.flights[{index}]", leg)
            self._add(t.legs, reservation_id=key, day_id=day_id, price_cents=leg["price"] * 100, position=index)
        for index, payment in enumerate(reservation["payment_history"]):
            method_id = self._method_ids.get((owner["user_id"], payment["payment_id"]))
            if method_id is None:
                raise InputError(f"{place}.payment_history[{index}].payment_id: its user has no such payment method")
            self._add(
                t.payments, reservation_id=key, method_id=method_id, cents=payment["amount"] * 100, position=index
            )

    def _day_of(self, place: str, leg: Row) -> str:
        flight = self._db["flights"].get(leg["flight_number"])
        if flight is None:
            raise InputError(f"{place}.flight_number: there is no such flight")
        if leg["date"] not in flight["dates"]:
            raise InputError(f"{place}.date: its flight has no such date")
        for end in ("origin", "destination"):
            if leg[end] != flight[end]:
                raise InputError(f'{place}.{end}: expected "{flight[end]}", as its flight has')
        return self._day_ids[leg["flight_number"], leg["date"]]

    def _check_listed(self, place: str, user_id: str, keys: list[str]) -> None:
        for index, key in enumerate(keys):
            if self._db["reservations"].get(key, {}).get("user_id") != user_id:
                raise InputError(f"{place}[{index}]: this user has no such reservation")
            if keys.index(key) != index:
                raise InputError(f"{place}[{index}]: is listed twice")


def _day_columns(day: Row) -> Row:
    columns = {"status": day["status"]}
    if day["status"] == "available":
        for cabin in t.CABINS:
            columns[f"{cabin}_seats"] = day["available_seats"][cabin]
            columns[f"{cabin}_cents"] = day["prices"][cabin] * 100
    elif names := TIMES.get(day["status"]):
        columns["departure"], columns["arrival"] = (day[name] for name in names)
    return columns


def _require_key(place: str, found: Row, field: str, key: str) -> None:
    if found[field] != key:
        raise InputError(f"{place}.{field}: expected the same id as the record's key")
