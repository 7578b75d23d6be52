"""A reservation's legs: which can be booked, whether they connect, and the seats that they hold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise
from operator import attrgetter

from workfloor.servers.airline.forms import Flight, coerce
from workfloor.servers.airline.rows import has, named, set_parts
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.airline.records import in_order
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row
from workfloor.shared_state.service.quirks import Quirk
from workfloor.shared_state.state import State

CHANGE_MINUTES = 30


@dataclass(frozen=True)
class Leg:
    """A flight on one day."""

    flight: Row
    day: Row
    cents: int = 0
    """The fare for each passenger, once a cabin is chosen."""

    def __str__(self) -> str:
        return f"{self.flight['id']} on {self.day['date']}"

    @property
    def leaves(self) -> datetime:
        return datetime.fromisoformat(f"{self.day['date']}T{self.flight['departs']}")

    @property
    def lands(self) -> datetime:
        time, _, days = self.flight["arrives"].partition("+")
        return datetime.fromisoformat(f"{self.day['date']}T{time}") + timedelta(days=int(days or 0))

    def leaves_time_for(self, onward: "Leg") -> bool:
        return onward.leaves - self.lands >= timedelta(minutes=CHANGE_MINUTES)

    def is_for(self, wanted: Flight) -> bool:
        return (self.flight["id"], self.day["date"]) == (wanted["flight_number"], wanted["date"])


def leg_on(state: State, number: object, date: object) -> Leg:
    flight = named(state, t.flights, id=number)
    if flight is None:
        raise Invalid(f"Flight {number} not found")
    day = named(state, t.days, flight_id=number, date=date)
    if day is None:
        raise Invalid(f"Flight {number} not found on date {date}")
    return Leg(flight, day)


def bookable(state: State, wanted: Flight, cabin: object, heads: int) -> Leg:
    """The leg at today's fare. Raises Invalid unless it is on sale, with seats for everyone."""
    number, date = wanted["flight_number"], wanted["date"]
    leg = leg_on(state, number, date)
    if leg.day["status"] != "available":
        raise Invalid(f"Flight {number} not available on date {date}")
    if leg.day[f"{coerce('cabin', cabin)}_seats"] < heads:
        raise Invalid(f"Not enough seats on flight {number}")
    return replace(leg, cents=leg.day[f"{cabin}_cents"])


def legs_of(state: State, reservation_id: str) -> list[Leg]:
    legs = []
    for row in in_order(state, t.legs, reservation_id=reservation_id):
        day = state.get(t.days, row["day_id"])
        legs.append(Leg(state.get(t.flights, day["flight_id"]), day, row["price_cents"]))
    return legs


def set_legs(state: State, reservation_id: str, legs: Sequence[Leg]) -> None:
    shown = legs if has(state, Quirk.ORDER_MATTERS) else _by_time(legs)
    set_parts(state, t.legs, reservation_id, [{"day_id": leg.day["id"], "price_cents": leg.cents} for leg in shown])


def move_seats(state: State, legs: Sequence[Leg], cabin: str, freed: int) -> None:
    """Free seats on each leg, or below zero take them. A day that is no longer on sale may have no count."""
    with state.automatically():
        for leg in _by_time(legs):
            seats = state.get(t.days, leg.day["id"])[f"{cabin}_seats"]
            if seats is not None:
                state.update(t.days, leg.day["id"], **{f"{cabin}_seats": seats + freed})


def require_connected(legs: Sequence[Leg], booked: Sequence[Leg] = ()) -> None:
    """Raises Invalid unless each leg leads to the next. A connection that is already booked stands."""
    if not legs:
        raise Invalid("flights must hold at least one flight.")
    standing = set(pairwise(leg.day["id"] for leg in _by_time(booked)))
    for first, second in pairwise(_by_time(legs)):
        if (first.day["id"], second.day["id"]) in standing:
            continue
        if first.day["id"] == second.day["id"]:
            raise Invalid(f"Flight {first} is listed twice.")
        if (lands_at := first.flight["destination"]) != (leaves_from := second.flight["origin"]):
            raise Invalid(
                f"The flights do not connect: {first} lands at {lands_at}, and the next, {second}, "
                f"leaves from {leaves_from}."
            )
        if not first.leaves_time_for(second):
            raise Invalid(
                f"The flights do not connect: {second} must leave at least {CHANGE_MINUTES} minutes "
                f"after {first} lands."
            )


def require_route(legs: Sequence[Leg], origin: str, destination: str, trip: str) -> None:
    """Raises Invalid unless legs that connect make this trip."""
    flights = [leg.flight for leg in _by_time(legs)]
    stops = [flights[0]["origin"], *(flight["destination"] for flight in flights)]
    end = origin if trip == "round_trip" else destination
    if origin == destination:
        raise Invalid("origin and destination must differ. A round trip's destination is where it turns back.")
    if stops[0] != origin or stops[-1] != end or destination not in stops:
        raise Invalid(f"The flights go {'-'.join(stops)}, which is not a {trip} from {origin} to {destination}.")


def require_departed_kept(old: Sequence[Leg], kept: Sequence[Leg]) -> None:
    for leg in old:
        if leg.day["status"] in ("flying", "landed") and leg not in kept:
            raise Invalid(f"Flight {leg} has departed, so it must stay in the reservation, in the same cabin.")


def _by_time(legs: Sequence[Leg]) -> list[Leg]:
    return sorted(legs, key=attrgetter("leaves"))
