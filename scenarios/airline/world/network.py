"""An airline's airports, its daily flights, and what became of each on each day."""

import math
import random
from datetime import datetime, timedelta
from itertools import product

from workfloor.scenarios.airline.world.airlines import Airline
from workfloor.scenarios.airline.world.timetable import lands, leaves
from workfloor.scenarios.airline.world.words import places, words
from workfloor.scenarios.service.worlds import LAST_SEEDED
from workfloor.shared_state import clock
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

FIRST_DAY, LAST_DAY = -12, 30
"""Counted from today."""

# On a ring of 13, these steps join any two airports through two or three others, which keeps a search short.
_STEPS = (1, 3, 4, -4, -3, -1)
_BANKS = ((6, 10), (12, 16), (18, 21))
"""A route has one flight that leaves within each of these spans of hours."""
_FARE_BANDS = {"basic_economy": (0.55, 0.85), "economy": (1.0, 1.7), "business": (2.4, 3.8)}


def seed_network(state: State, rng: random.Random, airline: Airline) -> None:
    ring = [place["code"] for place in words()["regions"][airline.region]]
    for code in ring:
        state.insert(t.airports, id=code, city=places()[code]["city"])
    routes = [(code, ring[(index + step) % len(ring)]) for index, code in enumerate(ring) for step in _STEPS]
    slots = list(product(routes, _BANKS))
    numbers = rng.sample(range(100, 1000), len(slots))
    dates = [clock.shift_day(state.today, offset) for offset in range(FIRST_DAY, LAST_DAY + 1)]
    day_numbers = rng.sample(range(1_000_000, LAST_SEEDED), len(slots) * len(dates))
    for number, ((origin, destination), (opens, closes)) in zip(numbers, slots, strict=True):
        departs = rng.randrange(opens * 60, closes * 60, 5)
        flight = state.insert(
            t.flights,
            id=f"{airline.code}{number}",
            origin=origin,
            destination=destination,
            departs=_time(departs),
            arrives=_time(departs + _minutes(origin, destination)),
        )
        for date in dates:
            day = _day(rng, flight | {"date": date}, datetime.fromisoformat(state.now))
            state.insert(t.days, id=t.days.id(day_numbers.pop()), flight_id=flight["id"], date=date, **day)


def draw_fare(rng: random.Random, flight: Row, cabin: str) -> int:
    """Whole dollars, in cents. On one flight a higher cabin always costs more, whenever each was priced."""
    usual = 60 + 0.7 * _minutes(flight["origin"], flight["destination"])
    return 100 * round(usual * rng.uniform(*_FARE_BANDS[cabin]))


def times(flight: Row, minutes_late: int) -> Row:
    late = timedelta(minutes=minutes_late)
    return {"departure": (leaves(flight) + late).isoformat(), "arrival": (lands(flight) + late).isoformat()}


def _day(rng: random.Random, flight: Row, now: datetime) -> Row:
    if rng.random() < 0.02:
        return {"status": "cancelled"}
    if leaves(flight).date() > now.date():
        seats = {
            f"{cabin}_seats": rng.randint(0, 3) if rng.random() < 0.08 else rng.randint(6, 24) for cabin in t.CABINS
        }
        fares = {f"{cabin}_cents": draw_fare(rng, flight, cabin) for cabin in t.CABINS}
        return {"status": "available", **seats, **fares}
    minutes = rng.randrange(45, 180, 5) if rng.random() < 0.15 else 0
    late = timedelta(minutes=minutes)
    if leaves(flight) + late > now:
        status = "delayed" if late else "on time"
    else:
        status = "flying" if lands(flight) + late > now else "landed"
    return {"status": status, **times(flight, minutes)}


def _minutes(origin: str, destination: str) -> int:
    here, there = places()[origin], places()[destination]
    miles = math.hypot(69 * (here["north"] - there["north"]), 54 * (here["east"] - there["east"]))
    return 5 * round((35 + miles / 8) / 5)


def _time(minutes: int) -> str:
    return f"{minutes // 60 % 24:02d}:{minutes % 60:02d}:00{'+1' if minutes >= 24 * 60 else ''}"
