"""The tools that only read."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Annotated

from pydantic_core import to_json

from workfloor.policies.service.roles import LOOK_UP
from workfloor.servers.airline.base import server
from workfloor.servers.airline.forms import Date, FlightNumber, Origin, ReservationId, UserId
from workfloor.servers.airline.itinerary import Leg, leg_on
from workfloor.servers.airline.rows import customer_of, has, named, reservation_of
from workfloor.servers.paging import RESULT_BYTES
from workfloor.servers.tool import Context
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.airline.records import day_record, in_order, reservation_record, schedule, user_record
from workfloor.shared_state.schema import Row
from workfloor.shared_state.service.quirks import Quirk
from workfloor.shared_state.state import State

OVERNIGHT_WAIT = timedelta(hours=12)
"""The longest wait that is offered for a flight on the day after the first one lands."""

Destination = Annotated[str, "The three-letter code of the airport to arrive at."]


@server.reads(LOOK_UP)
def get_user_details(context: Context, user_id: UserId) -> Row:
    """Read a customer's profile: name, address, email, date of birth, membership, payment methods with their
    balances, saved passengers, and the ids of their reservations."""
    return user_record(context.state, customer_of(context.state, user_id))


@server.reads(LOOK_UP)
def get_reservation_details(context: Context, reservation_id: ReservationId) -> Row:
    """Read a reservation: its owner, cabin, flights with each passenger's fare, passengers, bags, insurance and
    payments, in which a refund is below zero. Its status is null unless it is cancelled."""
    return reservation_record(context.state, reservation_of(context.state, reservation_id))


@server.reads(LOOK_UP)
def get_flight_status(context: Context, flight_number: FlightNumber, date: Date) -> str:
    """Get a flight's status on one day: available, on time, delayed, flying, landed or cancelled. Only one that is
    available can be booked."""
    return str(leg_on(context.state, flight_number, date).day["status"])


@server.reads(LOOK_UP)
def list_all_airports(context: Context) -> list[Row]:
    """List the airports that the airline serves, each with its three-letter code and its city."""
    return [{"iata": airport["id"], "city": airport["city"]} for airport in in_order(context.state, t.airports)]


@server.reads(LOOK_UP)
def search_direct_flight(context: Context, origin: Origin, destination: Destination, date: Date) -> list[Row]:
    """Find the nonstop flights that are on sale on a day, with each cabin's free seats and its fare in dollars for one
    passenger. A time with +1 is on the next day."""
    offers = [_offer(leg) for leg in _on_sale(context.state, date, origin, destination)]
    return [offer | {"date": None} for offer in offers] if has(context.state, Quirk.UNDATED_OFFERS) else offers


@server.reads(LOOK_UP)
def search_onestop_flight(context: Context, origin: Origin, destination: Destination, date: Date) -> list[list[Row]]:
    """Find the pairs of flights on sale that make a journey with one change of planes, starting on a day. Each flight
    has its own date, and each cabin's free seats and its fare in dollars for one passenger. A time with +1 is on the
    next day."""
    state = context.state
    is_by_text = has(state, Quirk.TEXT_CONNECTIONS)
    pairs = [
        (first, second)
        for first in _on_sale(state, date, origin)
        for day in _onward_days(first, by_text=is_by_text)
        for second in _on_sale(state, day, first.flight["destination"], destination)
        if _connects(first, second, by_text=is_by_text)
    ]
    return [[_offer(first), _offer(second)] for first, second in (pairs if is_by_text else _fitting(pairs))]


def _on_sale(state: State, date: object, *route: object) -> list[Leg]:
    """The flights from an airport, and to another if it is given."""
    if not all(isinstance(airport, str) for airport in route):
        return []
    flights = in_order(state, t.flights, **dict(zip(("origin", "destination"), route, strict=False)))
    days = (named(state, t.days, flight_id=flight["id"], date=date) for flight in flights)
    return [Leg(flight, day) for flight, day in zip(flights, days, strict=True) if day and day["status"] == "available"]


def _onward_days(first: Leg, *, by_text: bool) -> Iterator[str]:
    if by_text:
        yield f"2024-05-{first.leaves.day + 1}" if "+1" in first.flight["arrives"] else first.day["date"]
    else:
        yield from sorted({when.date().isoformat() for when in (first.lands, first.lands + OVERNIGHT_WAIT)})


def _connects(first: Leg, second: Leg, *, by_text: bool) -> bool:
    if by_text:
        return bool(second.flight["departs"] >= first.flight["arrives"])
    is_soon = second.leaves.date() == first.lands.date() or second.leaves - first.lands <= OVERNIGHT_WAIT
    return is_soon and first.leaves_time_for(second)


def _fitting(pairs: list[tuple[Leg, Leg]]) -> list[tuple[Leg, Leg]]:
    """As many as fit in a result, in the same order. Overnight waits are left out first, then the longest journeys."""
    size = sum(map(_bytes, pairs))
    kept = list(pairs)
    for pair in sorted(pairs, key=_hardship, reverse=True):
        if size <= RESULT_BYTES:
            break
        kept.remove(pair)
        size -= _bytes(pair)
    return kept


def _hardship(pair: tuple[Leg, Leg]) -> tuple[bool, timedelta]:
    first, second = pair
    return second.leaves.date() > first.lands.date(), second.lands - first.leaves


def _bytes(pair: tuple[Leg, Leg]) -> int:
    return len(to_json([_offer(leg) for leg in pair])) + len(",")


def _offer(leg: Leg) -> Row:
    return schedule(leg.flight) | {"date": leg.day["date"]} | day_record(leg.day)
