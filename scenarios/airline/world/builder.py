"""Customers and their trips. A world's history and a task's planted rows both come from here, so they look alike."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from workfloor.policies.airline.values import Values
from workfloor.scenarios.airline.world import network, timetable
from workfloor.scenarios.airline.world.timetable import Journey
from workfloor.scenarios.airline.world.words import places, words
from workfloor.scenarios.service.worlds import LAST_SEEDED
from workfloor.shared_state import clock
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.schema import Row, Table
from workfloor.shared_state.state import State

Span = tuple[int, int]

ADULT = (21, 78)
SETTLED = (4 * 24, 60 * 24)
"""Hours since booking that are beyond any airline's grace."""


class Person(NamedTuple):
    first_name: str
    last_name: str
    dob: str

    @classmethod
    def of(cls, row: Row) -> "Person":
        return cls(row["first_name"], row["last_name"], row["dob"])

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}"


@dataclass
class Trip:
    """A reservation with its parts."""

    row: Row
    out: Journey
    back: Journey
    party: Sequence[Person]
    prices: dict[str, int]
    """What one passenger paid for each flight, by the id of its day."""
    payment: Row

    @property
    def flights(self) -> list[Row]:
        return [*self.out, *self.back]

    @property
    def date(self) -> str:
        return str(self.out[0]["date"])


class Builder:
    """Adds rows to a state, drawing from one random stream."""

    def __init__(self, state: State, rng: random.Random) -> None:
        self.state, self.rng = state, rng
        self.policy = Values(**state.meta("policy")["airline"])
        self.airports: list[str] = [airport["id"] for airport in state.find(t.airports)]

    def add(self, table: Table, /, **values: Any) -> Row:
        return self.state.insert(table, id=self._free_id(table), **values)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def day(self, earliest: int, latest: int) -> str:
        """A date within a range of days from today."""
        return clock.shift_day(self.state.today, self.rng.randint(earliest, latest))

    def hours_ago(self, hours: Span, before: str | None = None) -> str:
        minutes = self.rng.randint(60 * hours[0], 60 * hours[1])
        return (datetime.fromisoformat(before or self.state.now) - timedelta(minutes=minutes)).isoformat()

    def person(self, last_name: str | None = None, ages: Span = ADULT, *, unlike: Sequence[Person] = ()) -> Person:
        """Someone whose age stays within the span for as long as the timetable runs."""
        while True:
            dob = clock.shift_day(self.state.today, -365 * self.rng.randint(*ages) - self.rng.randint(40, 300))
            found = Person(self.rng.choice(words()["given"]), last_name or self.rng.choice(words()["family"]), dob)
            if all(found.first_name != other.first_name and found.dob != other.dob for other in unlike):
                return found

    def zip_code(self, home: str) -> str:
        return f"{places()[home]['zip']}{self.rng.randint(1, 99):02d}"

    def customer(self, home: str, membership: str | None = None, last_name: str | None = None) -> Row:
        """A customer who lives by this airport, and has no payment method yet."""
        rng, person = self.rng, self.person(last_name)
        mailbox = "".join(filter(str.isalpha, person.name.lower().encode("ascii", "ignore").decode()))
        return self.add(
            t.customers,
            **person._asdict(),
            email=f"{mailbox}{rng.randint(10, 99)}@example.com",
            address1=f"{rng.randint(2, 980)} {rng.choice(words()['streets'])}",
            address2=f"Apartment {rng.randint(1, 60)}",
            city=places()[home]["city"],
            state=places()[home]["state"],
            country="USA",
            zip=self.zip_code(home),
            membership=membership or rng.choices(t.MEMBERSHIPS, (5, 3, 2))[0],
        )

    def cards(self, customer: Row, count: int) -> list[Row]:
        """Credit cards, of which the first two have the same brand."""
        brands = self.rng.sample(words()["brands"], 2)
        return [
            self._method(customer, "credit_card", brand=brands[index > 1], last_four=str(digits))
            for index, digits in enumerate(self.rng.sample(range(1000, 10_000), count))
        ]

    def gift_card(self, customer: Row, dollars: int | None = None) -> Row:
        return self._method(customer, "gift_card", balance_cents=100 * (dollars or self.rng.randint(5, 400)))

    def certificate(self, customer: Row, dollars: int | None = None) -> Row:
        return self._method(customer, "certificate", balance_cents=100 * (dollars or self.rng.randrange(35, 400, 5)))

    def companions(self, customer: Row, count: int) -> list[Person]:
        """Saved passengers. No two have a first name or a birthday in common, with each other or with the customer."""
        people = [Person.of(customer)]
        for _ in range(count):
            people.append(self.person(customer["last_name"] if self.chance(0.6) else None, unlike=people))
            self.add(t.saved_passengers, customer_id=customer["id"], **people[-1]._asdict())
        return people[1:]

    def journey(self, origin: str, destination: str, date: str, heads: int, stops: int | None = None) -> Journey | None:
        """A journey that ends on its day and is not cancelled. If it is on sale, it has room in every cabin."""
        found = [
            journey
            for journey in timetable.journeys(self.state, origin, destination, date)
            if stops in (None, len(journey) - 1)
            and all(flight["status"] != "cancelled" and flight["date"] == date for flight in journey)
            and (date <= self.state.today or timetable.has_room(journey, heads))
        ]
        direct = [journey for journey in found if len(journey) == 1]
        return self.rng.choice(direct if direct and self.chance(0.8) else found) if found else None

    def trip(
        self,
        customer: Row,
        method: Row,
        party: Sequence[Person],
        out: Journey,
        back: Journey = (),
        *,
        cabin: str | None = None,
        bags: int | None = None,
        insured: bool | None = None,
        booked: Span = SETTLED,
        cancelled: bool = False,
    ) -> Trip:
        """A reservation, paid in full. `booked` is in hours before now, or before its first day if that has begun."""
        rng, heads = self.rng, len(party)
        cabin = cabin or rng.choices(t.CABINS, (3, 5, 2))[0]
        bags = rng.randint(0, 2 * heads) if bags is None else bags
        row = self.add(
            t.reservations,
            customer_id=customer["id"],
            origin=out[0]["origin"],
            destination=out[-1]["destination"],
            cabin=cabin,
            flight_type="round_trip" if back else "one_way",
            booked_at=self.hours_ago(booked, min(self.state.now, f"{out[0]['date']}T00:00:00")),
            total_bags=bags,
            paid_bags=max(0, bags - self.policy.allowance(customer["membership"], cabin, heads)),
            insured=self.chance(0.35) if insured is None else insured,
            cancelled=cancelled,
        )
        prices = {flight["id"]: network.draw_fare(rng, flight, cabin) for flight in (*out, *back)}
        for place, (day_id, cents) in enumerate(prices.items()):
            self.add(t.legs, reservation_id=row["id"], day_id=day_id, price_cents=cents, position=place)
        for person in party:
            self.add(t.passengers, reservation_id=row["id"], **person._asdict())
        total = _price(row, prices, heads)
        payment = self.add(t.payments, reservation_id=row["id"], method_id=method["id"], cents=total)
        if cancelled:
            self.add(t.payments, reservation_id=row["id"], method_id=method["id"], cents=-total, position=1)
        return Trip(row, out, back, party, prices, payment)

    def amend(self, trip: Trip, **values: Any) -> None:
        """Make it as if the trip had been booked with these values, and paid for accordingly. It draws nothing."""
        row = trip.row | values
        if row["cabin"] != trip.row["cabin"]:
            trip.prices = {flight["id"]: flight[f"{row['cabin']}_cents"] for flight in trip.flights}
            for leg in self.state.find(t.legs, reservation_id=row["id"]):
                self.state.update(t.legs, leg["id"], price_cents=trip.prices[leg["day_id"]])
        membership, heads = self.state.get(t.customers, row["customer_id"])["membership"], len(trip.party)
        paid_bags = max(0, row["total_bags"] - self.policy.allowance(membership, row["cabin"], heads))
        trip.row = self.state.update(t.reservations, row["id"], **values, paid_bags=paid_bags)
        trip.payment = self.state.update(t.payments, trip.payment["id"], cents=_price(trip.row, trip.prices, heads))

    def set_status(self, flight: Row, status: str) -> None:
        """Cancel a flight, or make one of today's `delayed` or `on time`. It draws nothing."""
        blank: Row = dict.fromkeys(name for name, column in t.days.columns.items() if column.optional)
        times = {} if status == "cancelled" else network.times(flight, 95 if status == "delayed" else 0)
        self.state.update(t.days, flight["id"], status=status, **blank | times)

    def set_seats(self, flight: Row, cabin: str, seats: int) -> None:
        self.state.update(t.days, flight["id"], **{f"{cabin}_seats": seats})

    def _method(self, customer: Row, source: str, **values: Any) -> Row:
        key = self._free_id(t.methods)
        code = f"{source}_{key[-7:]}"
        return self.state.insert(t.methods, id=key, customer_id=customer["id"], code=code, source=source, **values)

    def _free_id(self, table: Table) -> str:
        while True:
            key = table.id(self.rng.randint(1_000_000, LAST_SEEDED))
            if not self.state.value(f"SELECT 1 FROM {table.name} WHERE id = ?", key):
                return key


def _price(reservation: Row, prices: dict[str, int], heads: int) -> int:
    each = sum(prices.values()) + t.INSURANCE_CENTS * reservation["insured"]
    return int(each * heads + t.BAG_CENTS * reservation["paid_bags"])
