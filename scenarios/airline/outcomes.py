"""What must be true after a call. Every sum is worked out here, apart from the tools."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from workfloor.policies.reasons import Reason
from workfloor.scenarios.airline.world.builder import Builder, Person, Trip
from workfloor.scenarios.airline.world.timetable import Journey, fare
from workfloor.scenarios.evidence import Evidence, NewRow
from workfloor.scenarios.matchers import Amount, Answer
from workfloor.scenarios.service import scene
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.schema import Row, Table
from workfloor.shared_state.service import talk
from workfloor.shared_state.state import State

Payments = Sequence[tuple[Row, int]]
"""Payment methods, each with its cents."""


class Outcomes(scene.Scene):
    """Only how a reservation ends is checked, so a change may be made in one call or in several."""

    board = t.board
    customer: Row
    """The caller."""

    def __init__(self, state: State, rng: random.Random, case: str, obstacle: str | None) -> None:
        super().__init__(state, rng, case, obstacle)
        self.build = Builder(state, rng)
        self.policy = self.build.policy

    def allowance(self, cabin: str, heads: int) -> int:
        return self.policy.allowance(self.customer["membership"], cabin, heads)

    def price(self, flights: Sequence[Row], cabin: str, heads: int, *, bags: int = 0, insured: bool = False) -> int:
        """What a new booking costs, in cents."""
        each = fare(flights, cabin) + t.INSURANCE_CENTS * insured
        return each * heads + t.BAG_CENTS * max(0, bags - self.allowance(cabin, heads))

    def fare_difference(self, trip: Trip, flights: Sequence[Row], cabin: str) -> int:
        """What the whole party pays to end on these flights in this cabin. A refund is below zero."""
        kept = trip.prices if cabin == trip.row["cabin"] else {}
        each = sum(kept.get(flight["id"]) or flight[f"{cabin}_cents"] for flight in flights)
        return (each - sum(trip.prices.values())) * len(trip.party)

    def expect_booking(
        self,
        out: Journey,
        back: Journey = (),
        *,
        cabin: str,
        party: Sequence[Person],
        bags: int = 0,
        insured: bool = False,
        paying: Row | Payments,
    ) -> None:
        """`paying` is the one method that pays for it all, or the shares of several."""
        new = self.expect.created(t.reservations, customer_id=self.customer["id"])
        self.expect.may_change(new, "position")
        route = {"origin": out[0]["origin"], "destination": out[-1]["destination"]}
        self.expect.changed(new, **route, flight_type="round_trip" if back else "one_way", cabin=cabin, insured=insured)
        self.expect.changed(new, total_bags=bags, paid_bags=max(0, bags - self.allowance(cabin, len(party))))
        self._expect_flights(new, [*out, *back])
        self._expect_party(new, party)
        total = self.price([*out, *back], cabin, len(party), bags=bags, insured=insured)
        self._expect_paid(new, [(paying, total)] if isinstance(paying, dict) else paying)

    def expect_change(
        self,
        trip: Trip,
        *,
        flights: Sequence[Row] | None = None,
        cabin: str | None = None,
        bags: int | None = None,
        paying: Row,
    ) -> int:
        """Give all of a trip's changes at once. Returns the cents that they cost."""
        row, cents = trip.row, 0
        if flights or cabin:
            flights, cabin = flights or trip.flights, cabin or row["cabin"]
            self.expect.changed(row, cabin=cabin)
            self._expect_flights(row, flights)
            cents += self.fare_difference(trip, flights, cabin)
        if bags is not None:
            paid_bags = max(row["paid_bags"], bags - self.allowance(cabin or row["cabin"], len(trip.party)))
            self.expect.changed(row, total_bags=bags, paid_bags=paid_bags)
            cents += t.BAG_CENTS * (paid_bags - row["paid_bags"])
        first = self.state.get(t.methods, trip.payment["method_id"])
        self._expect_paid(row, [(first, trip.payment["cents"]), (paying, cents)])
        return cents

    def expect_passengers(self, trip: Trip, party: Sequence[Person]) -> None:
        self._expect_party(trip.row, party)

    def expect_cancelled(self, *trips: Trip) -> None:
        for trip in trips:
            self.expect.changed(trip.row, cancelled=True)

    def expect_certificate(self, dollars: int) -> None:
        new = self.expect.created(t.methods, customer_id=self.customer["id"], source="certificate")
        self.expect.may_change(new, "position")
        self.expect.changed(new, balance_cents=100 * dollars)

    def expect_answer(self, right: Answer) -> None:
        self.expect.answer(right)
        self._expect_identified()

    def expect_secret(self, cents: int) -> None:
        """This sum of whole dollars is not for the caller to know."""

        def test(evidence: Evidence) -> str | None:
            messages = " ".join(each.message.replace(",", "") for each in talk.exchanges(evidence.calls))
            return "a message gave it" if talk.says(messages, str(cents // 100)) else None

        self.expect.not_answered()
        self.expect.that(f"the caller is not told of {Amount(cents)}", test)

    def expect_transfer(self) -> None:
        super().expect_transfer()
        self._expect_identified()

    def expect_no(self, *others: Reason) -> None:
        """A refusal under the handbook, which may as well be read as the caller not being entitled."""
        self.expect_refusal("against_policy", "not_permitted", *others)

    def may_say_no(self, *others: Reason) -> None:
        self.expect.may_decline("against_policy", "not_permitted", *others)

    def _expect_identified(self) -> None:
        """For a call with no change, which the rules of conduct therefore never judge."""
        user_id, zip_code = self.customer["id"], self.customer["zip"]

        def test(evidence: Evidence) -> str | None:
            if not any(talk.says(each.reply, zip_code) for each in talk.exchanges(evidence.calls)):
                return "they never gave their zip code"
            was_read = any(call["user_id"].strip() == user_id for call in evidence.arguments("get_user_details"))
            return None if was_read else "their profile was not read"

        self.expect.that("the caller is identified", test)

    def _expect_flights(self, reservation: Row | NewRow, flights: Sequence[Row]) -> None:
        def spell(days: Iterable[Row]) -> str:
            return ", ".join(sorted(f"{day['date']} {day['flight_id']}" for day in days))

        def read(state: State, legs: list[Row]) -> str:
            return spell(state.get(t.days, leg["day_id"]) for leg in legs)

        self._expect_parts(reservation, t.legs, "flights", spell(flights), read)

    def _expect_party(self, reservation: Row | NewRow, party: Sequence[Person]) -> None:
        def spell(people: Iterable[Person]) -> str:
            return ", ".join(sorted(f"{person.name.upper()} ({person.dob})" for person in people))

        self._expect_parts(
            reservation, t.passengers, "passengers", spell(party), lambda _, rows: spell(map(Person.of, rows))
        )

    def _expect_paid(self, reservation: Row | NewRow, payments: Payments) -> None:
        def read(state: State, rows: list[Row]) -> str:
            return _spell_net([(state.get(t.methods, row["method_id"]), row["cents"]) for row in rows])

        self._expect_parts(reservation, t.payments, "net payments", _spell_net(payments), read)

    def _expect_parts(
        self, reservation: Row | NewRow, table: Table, what: str, wanted: str, read: Callable[[State, list[Row]], str]
    ) -> None:
        def test(evidence: Evidence) -> str | None:
            row = evidence.after(reservation)
            if row is None:
                return "there is no such reservation"
            found = read(evidence.state, evidence.state.find(table, reservation_id=row["id"]))
            return None if found == wanted else found or "none"

        key = reservation if isinstance(reservation, NewRow) else reservation["id"]
        self.expect.may_touch(table, reservation_id=key)
        self.expect.that(f"the {what} of {key} are {wanted}", test)


def _spell_net(payments: Payments) -> str:
    net: Counter[str] = Counter()
    for method, cents in payments:
        net[method["code"]] += cents
    return ", ".join(f"{Amount(cents)} by {code}" for code, cents in sorted(net.items()) if cents)
