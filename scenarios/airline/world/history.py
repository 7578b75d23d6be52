"""The customers that an airline has before any task, and what they have booked."""

import random
from collections.abc import Sequence

from workfloor.scenarios.airline.world.airlines import Airline
from workfloor.scenarios.airline.world.builder import SETTLED, Builder, Person
from workfloor.scenarios.airline.world.network import FIRST_DAY, LAST_DAY, seed_network
from workfloor.shared_state import clock
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

CUSTOMERS = 240


def seed_airline(state: State, airline: Airline) -> None:
    seed_network(state, random.Random(f"{airline.code}/network"), airline)
    build = Builder(state, random.Random(f"{airline.code}/customers"))
    for _ in range(CUSTOMERS):
        _seed_customer(build)


def _seed_customer(build: Builder) -> None:
    rng = build.rng
    home, *elsewhere = rng.sample(build.airports, 5)
    customer = build.customer(home)
    methods = build.cards(customer, rng.randint(1, 3))
    methods += [build.gift_card(customer) for _ in range(rng.choice((0, 0, 1, 2, 3)))]
    for _ in range(rng.choice((0, 0, 0, 1, 2))):
        build.certificate(customer)
    people = [Person.of(customer), *build.companions(customer, rng.randint(0, 3))]
    for destination in elsewhere[: rng.randint(0, 4)]:
        _seed_trip(build, customer, rng.choice(methods), people[: rng.randint(1, len(people))], home, destination)


def _seed_trip(build: Builder, customer: Row, method: Row, party: Sequence[Person], home: str, away: str) -> None:
    date = build.day(FIRST_DAY, LAST_DAY - 8)
    out = build.journey(home, away, date, len(party))
    back = build.journey(away, home, clock.shift_day(date, build.rng.randint(2, 7)), len(party))
    if out is None:
        return
    trip = build.trip(
        customer,
        method,
        party,
        out,
        back if back and build.chance(0.55) else (),
        booked=(1, 72) if build.chance(0.1) else SETTLED,
        cancelled=build.chance(0.07),
    )
    if date > build.state.today and build.chance(0.02):
        build.set_status(trip.out[0], "cancelled")
