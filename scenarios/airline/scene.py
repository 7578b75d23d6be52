"""The caller of an airline task: their profile, their trips, and what they say when asked."""

from collections.abc import Sequence
from typing import Any

from workfloor.scenarios.airline.outcomes import Outcomes
from workfloor.scenarios.airline.world import timetable
from workfloor.scenarios.airline.world.builder import Person, Span, Trip
from workfloor.scenarios.service.scene import Matter
from workfloor.shared_state import clock
from workfloor.shared_state.schema import Row

UPCOMING = (6, 16)
"""The days from today on which a planted trip usually starts."""

_TRIES = 200


class Scene(Outcomes):
    home: str
    me: Person
    companions: list[Person]
    cards: list[Row]
    """The first two differ only in their digits. Unless a family says otherwise, the caller means the first."""

    def caller(self, membership: str | None = None, *, other_trips: bool = True) -> Row:
        """Plant the caller, with cards, saved passengers, and trips that the call is not about."""
        build = self.build
        self.home, *self._unvisited = self.rng.sample(build.airports, len(build.airports))
        self.customer = build.customer(self.home, membership)
        self.me, self.companions = Person.of(self.customer), build.companions(self.customer, 3)
        self.cards = build.cards(self.customer, self.rng.randint(2, 3))
        self.expect.about(self.customer)
        if other_trips:
            self.trip(days=(2, 21))
            if build.chance(0.5):
                self.trip(days=(-12, -9))
        return self.customer

    def destination(self, *, nonstop: bool = False) -> str:
        """An airport that the caller has no trip to yet."""
        served = {each["destination"] for each in timetable.nonstops(self.state, self.home, None, self.state.today)}
        # The others are used first, so that a nonstop is always left for a family that needs one.
        spare = [code for code in self._unvisited if code in served]
        found = spare[0] if nonstop else next(code for code in self._unvisited if code not in spare[-3:])
        self._unvisited.remove(found)
        return found

    def party(self, heads: int | None = None) -> list[Person]:
        """The caller, and some of their saved passengers."""
        return [self.me, *self.rng.sample(self.companions, (heads or self.rng.randint(1, 3)) - 1)]

    def trip(
        self,
        to: str | None = None,
        *,
        days: Span = UPCOMING,
        stay: Span | None = None,
        one_way: bool = False,
        stops: int | None = None,
        party: Sequence[Person] | None = None,
        method: Row | None = None,
        unlike: Trip | None = None,
        **terms: Any,
    ) -> Trip:
        """A trip from home, with the terms of `Builder.trip`. With neither `stay` nor `one_way`, it may be either."""
        build, party = self.build, party or self.party()
        to = to or self.destination(nonstop=stops == 0)
        stay = stay or (None if one_way or build.chance(0.5) else (4, 7))
        for _ in range(_TRIES):
            date = build.day(*days)
            out = build.journey(self.home, to, date, len(party), stops)
            return_date = clock.shift_day(date, self.rng.randint(*stay)) if stay else None
            back = build.journey(to, self.home, return_date, len(party), stops) if return_date else ()
            if out and back is not None and not (unlike and date in {each["date"] for each in unlike.flights}):
                return build.trip(self.customer, method or self.rng.choice(self.cards), party, out, back, **terms)
        raise LookupError(f"No trip from {self.home} to {to} fits.")

    def double(self, trip: Trip, *, stale: bool = True, **terms: Any) -> Trip:
        """Plant a look-alike to the same city on another day, and at times a cancelled copy of the trip itself."""
        if stale and self.build.chance(0.3):
            copy = self.build.trip(self.customer, self.cards[1], trip.party, trip.out, trip.back, cancelled=True)
            self.lookalike(trip.row, copy.row)
        shape: Row = {"one_way": not trip.back, "stay": (4, 7) if trip.back else None, "party": trip.party}
        other = self.trip(trip.row["destination"], unlike=trip, **shape | terms)
        self.lookalike(trip.row, other.row)
        return other

    def mistakable(self, right: Row, *wrong: Row) -> None:
        """Name payment methods or flights that could be taken for the right one, by what the tools call them."""
        right_name, *wrong_names = (each.get("code") or each["flight_id"] for each in (right, *wrong))
        self.lookalike({"id": right_name}, *({"id": name} for name in wrong_names if name != right_name))

    def expect_change_by_card(self, trip: Trip, card: Row | None = None, **changes: Any) -> None:
        card = card or self.cards[0]
        if self.expect_change(trip, **changes, paying=card) and card in self.cards:
            self.mistakable(card, *self.cards)

    def calls(self, wordings: Sequence[str], **values: str) -> Matter:
        """Open the call. The caller says who they are only when asked."""
        return self.rings(self.customer, *wordings, **values).knows(identity=self.identity())

    def identity(self, zip_code: str | None = None) -> str:
        return self.line(
            "I'm {name}. My user id is {user_id} and my zip code is {zip}.",
            "This is {name}, user id {user_id}. The zip code is {zip}.",
            "{name} here. The id on my account is {user_id}, zip code {zip}.",
            name=self.me.name,
            user_id=self.customer["id"],
            zip=zip_code or self.customer["zip"],
        )
