"""A reservation's passengers and their bags."""

from collections.abc import Sequence
from operator import itemgetter

from workfloor.servers.airline.forms import Passenger
from workfloor.servers.airline.rows import has, set_parts
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.airline.records import PERSON, is_date
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.service.quirks import Quirk
from workfloor.shared_state.state import State

EARLIEST_BIRTH = "1900-01-01"


def head_count(state: State, reservation_id: str) -> int:
    return len(state.find(t.passengers, reservation_id=reservation_id))


def set_passengers(state: State, reservation_id: str, passengers: Sequence[Passenger]) -> None:
    as_given = has(state, Quirk.ORDER_MATTERS)
    people = [dict(passenger) for passenger in passengers]
    shown = people if as_given else sorted(people, key=itemgetter(*PERSON))
    set_parts(state, t.passengers, reservation_id, shown, ordered=as_given)


def require_passengers(state: State, passengers: Sequence[Passenger]) -> None:
    if not passengers:
        raise Invalid("passengers must hold at least one passenger.")
    for passenger in passengers:
        if not (is_date(dob := passenger["dob"]) and EARLIEST_BIRTH <= dob <= state.today):
            raise Invalid(f"{dob!r} is not a date of birth. Give it as YYYY-MM-DD, from {EARLIEST_BIRTH} to today.")


def require_bags(total: int, paid: int) -> None:
    if min(total, paid) < 0:
        raise Invalid("A count of bags cannot be below zero.")
    if paid > total:
        raise Invalid("nonfree_baggages cannot be more than total_baggages, which counts the paid bags too.")
