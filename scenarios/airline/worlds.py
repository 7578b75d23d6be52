"""Our own airlines as SQLite images."""

from dataclasses import asdict

from workfloor.scenarios.airline.world.airlines import AIRLINES, Airline
from workfloor.scenarios.airline.world.history import seed_airline
from workfloor.scenarios.service.worlds import build_world, kept_world
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.errors import InputError, unknown

NAMES = tuple(AIRLINES)


def image(name: str) -> bytes:
    """Raises InputError if there is no such airline, or the home folder cannot be written."""
    if name not in AIRLINES:
        raise InputError(unknown("airline", name, NAMES))
    return kept_world("airline", name, lambda: build_image(AIRLINES[name]))


def build_image(airline: Airline) -> bytes:
    return build_world(
        t.ALL,
        t.board,
        lambda state: seed_airline(state, airline),
        company=airline.name,
        now=airline.now,
        policy={"airline": asdict(airline.values)},
    )
