"""Reading the timetable. A flight here is its row for one day, joined with its route and times."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

Journey = Sequence[Row]
"""One flight, or two that connect."""

CONNECTION = timedelta(minutes=30)

_FLIGHTS = f"""
    SELECT day.*, origin, destination, departs, arrives
    FROM {t.flights.name} AS flight CROSS JOIN {t.days.name} AS day ON day.flight_id = flight.id
    WHERE origin = ? AND date = ? AND coalesce(?, destination) = destination ORDER BY departs, flight.id
"""


def leaves(flight: Row) -> datetime:
    return datetime.fromisoformat(f"{flight['date']}T{flight['departs']}")


def lands(flight: Row) -> datetime:
    time, _, days = flight["arrives"].partition("+")
    return datetime.fromisoformat(f"{flight['date']}T{time}") + timedelta(days=int(days or 0))


def nonstops(state: State, origin: str, destination: str | None, date: str) -> list[Row]:
    """The flights of a day, in any status, from the earliest."""
    return state.query(_FLIGHTS, origin, date, destination)


def journeys(state: State, origin: str, destination: str, date: str) -> list[Journey]:
    """Every way to go on a day with one stop at most and no night's wait, in any status."""
    found: list[Journey] = []
    for first in nonstops(state, origin, None, date):
        if first["destination"] == destination:
            found.append([first])
            continue
        onward = nonstops(state, first["destination"], destination, date)
        found += [[first, second] for second in onward if leaves(second) >= lands(first) + CONNECTION]
    return found


def has_room(journey: Journey, heads: int, cabins: Sequence[str] = t.CABINS) -> bool:
    """Whether every flight is on sale, with so many free seats in each of the cabins."""
    return all((flight[f"{cabin}_seats"] or 0) >= heads for flight in journey for cabin in cabins)


def fare(flights: Sequence[Row], cabin: str) -> int:
    """Today's price for one passenger, in cents."""
    return sum(flight[f"{cabin}_cents"] for flight in flights)
