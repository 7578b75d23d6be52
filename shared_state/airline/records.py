"""Flights, users and reservations as the tools show them, which is how τ²-bench's database holds them."""

import datetime
import json
from operator import itemgetter
from typing import Any

from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.schema import Row, Table
from workfloor.shared_state.service.tables import ADDRESS
from workfloor.shared_state.state import State

PERSON = ("first_name", "last_name", "dob")

TIMES = {
    "on time": ("estimated_departure_time_est", "estimated_arrival_time_est"),
    "delayed": ("estimated_departure_time_est", "estimated_arrival_time_est"),
    "flying": ("actual_departure_time_est", "estimated_arrival_time_est"),
    "landed": ("actual_departure_time_est", "actual_arrival_time_est"),
}
"""What a day's departure and arrival are called, by its status."""

_LEGS = f"""
    SELECT flight.id, flight.origin, flight.destination, day.date, leg.price_cents
    FROM {t.legs.name} AS leg
    CROSS JOIN {t.days.name} AS day ON day.id = leg.day_id
    CROSS JOIN {t.flights.name} AS flight ON flight.id = day.flight_id
    WHERE leg.reservation_id = ? ORDER BY leg.position, leg.id
"""
_PAYMENTS = f"""
    SELECT method.code, payment.cents
    FROM {t.payments.name} AS payment CROSS JOIN {t.methods.name} AS method ON method.id = payment.method_id
    WHERE payment.reservation_id = ? ORDER BY payment.position, payment.id
"""


def in_order(state: State, table: Table, /, **equal: Any) -> list[Row]:
    """The rows with these values, in the order in which they are shown."""
    return sorted(state.find(table, **equal), key=itemgetter("position"))


def dollars(cents: int) -> int | float:
    """A fare or a payment, which has no point if it is whole."""
    return cents / 100 if cents % 100 else cents // 100


def is_date(text: Any) -> bool:
    """Whether it is a day of the calendar, spelt YYYY-MM-DD."""
    try:
        return bool(datetime.date.fromisoformat(text).isoformat() == text)
    except (TypeError, ValueError):
        return False


def bag_counts(reservation: Row) -> list[Any]:
    """All its bags, and those that are paid for."""
    spelling = reservation["bags_spelling"]
    return json.loads(spelling) if spelling else [reservation["total_bags"], reservation["paid_bags"]]


def schedule(flight: Row) -> Row:
    return {
        "flight_number": flight["id"],
        "origin": flight["origin"],
        "destination": flight["destination"],
        "scheduled_departure_time_est": flight["departs"],
        "scheduled_arrival_time_est": flight["arrives"],
    }


def day_record(day: Row) -> Row:
    record = {"status": day["status"]}
    if day["status"] == "available":
        record["available_seats"] = {cabin: day[f"{cabin}_seats"] for cabin in t.CABINS}
        record["prices"] = {cabin: dollars(day[f"{cabin}_cents"]) for cabin in t.CABINS}
    elif names := TIMES.get(day["status"]):
        record.update(zip(names, (day["departure"], day["arrival"]), strict=True))
    return record


def flight_record(state: State, flight: Row) -> Row:
    days = state.find(t.days, flight_id=flight["id"])
    return schedule(flight) | {"dates": {day["date"]: day_record(day) for day in days}}


def user_record(state: State, customer: Row) -> Row:
    key = customer["id"]
    methods = in_order(state, t.methods, customer_id=key)
    return {
        "user_id": key,
        "name": {"first_name": customer["first_name"], "last_name": customer["last_name"]},
        "address": {name: customer[name] for name in ADDRESS},
        "email": customer["email"],
        "dob": customer["dob"],
        "payment_methods": {method["code"]: _method(method) for method in methods if not method["spent"]},
        "saved_passengers": [_person(row) for row in in_order(state, t.saved_passengers, customer_id=key)],
        "membership": customer["membership"],
        "reservations": [row["id"] for row in in_order(state, t.reservations, customer_id=key)],
    }


def reservation_record(state: State, reservation: Row) -> Row:
    key = reservation["id"]
    total_bags, paid_bags = bag_counts(reservation)
    return {
        "reservation_id": key,
        "user_id": reservation["customer_id"],
        "origin": reservation["origin"],
        "destination": reservation["destination"],
        "flight_type": reservation["flight_type"],
        "cabin": reservation["cabin"],
        "flights": [
            {"flight_number": number, "origin": origin, "destination": to, "date": date, "price": dollars(cents)}
            for number, origin, to, date, cents in state.connection.execute(_LEGS, (key,))
        ],
        "passengers": [_person(row) for row in in_order(state, t.passengers, reservation_id=key)],
        "payment_history": [
            {"payment_id": code, "amount": dollars(cents)}
            for code, cents in state.connection.execute(_PAYMENTS, (key,))
        ],
        "created_at": reservation["booked_at"],
        "total_baggages": total_bags,
        "nonfree_baggages": paid_bags,
        "insurance": "yes" if reservation["insured"] else "no",
        "status": "cancelled" if reservation["cancelled"] else None,
    }


def _method(method: Row) -> Row:
    record = {"source": method["source"], "id": method["code"]}
    if method["source"] == "credit_card":
        return record | {"brand": method["brand"], "last_four": method["last_four"]}
    return record | {"amount": method["balance_cents"] / 100}


def _person(row: Row) -> Row:
    return {name: row[name] for name in PERSON}
