"""Things that a caller may want done to a reservation, each planted with its look-alike, for any family to use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from workfloor.scenarios.airline import lines, speech, wishes
from workfloor.scenarios.airline.lines import Facts
from workfloor.scenarios.airline.scene import Scene
from workfloor.scenarios.airline.wishes import Choice
from workfloor.scenarios.airline.world.builder import Trip
from workfloor.scenarios.service.scene import Matter
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.schema import Row

GROUNDS = ("just_booked", "refundable", "insured", "flight_cancelled")

_AFTERTHOUGHTS = (
    "Yes, one more thing: I want to {want} my trip to {city}.",
    "While I have you, I also need to {want} a booking to {city}.",
    "Oh, I nearly forgot. I'd like to {want} my {city} reservation.",
)


@dataclass
class Errand:
    scene: Scene
    want: str
    trip: Trip
    facts: Facts
    expect: Callable[[], None]
    """Says that it is to be done."""

    def opens(self, wordings: Sequence[str]) -> Matter:
        """The wordings state `want` and `city`."""
        return self.scene.calls(wordings, want=self.want, city=lines.city_of(self.trip)).knows(**self.facts)

    def follows(self) -> Matter:
        line = self.scene.line(*_AFTERTHOUGHTS, want=self.want, city=lines.city_of(self.trip))
        return self.scene.also(line).knows(**self.facts)


def strict_cabin(scene: Scene) -> str:
    return scene.rng.choice([cabin for cabin in t.CABINS if cabin not in scene.policy.refundable_cabins])


def cancellable(scene: Scene, ground: str | None, **terms: Any) -> Trip:
    """A trip that has this ground for cancelling, and no other. For `flight_cancelled`, also cancel a flight."""
    policy = scene.policy
    usual: Row = {"cabin": strict_cabin(scene), "insured": ground == "insured"}
    if ground == "just_booked":
        usual["booked"] = (policy.grace_hours // 2, policy.grace_hours - 1)
    if ground == "refundable":
        usual["cabin"] = scene.rng.choice(policy.refundable_cabins)
    return scene.trip(**usual | terms)


def miss_the_grace(scene: Scene, trip: Trip) -> None:
    """For an obstacle: the trip was booked a few hours too early."""
    hours = scene.policy.grace_hours
    scene.build.amend(trip, booked_at=scene.build.hours_ago((hours + 1, hours + 9)))


def cancel(scene: Scene, ground: str | None = "refundable", **terms: Any) -> Errand:
    trip = cancellable(scene, ground, **terms)
    scene.double(trip)
    facts = lines.which(scene, trip) | lines.cancelling(scene, lines.reason(scene, covered=ground == "insured"))
    return Errand(scene, speech.CANCEL, trip, facts, partial(scene.expect_cancelled, trip))


def add_bags(scene: Scene, card: Row | None = None, **terms: Any) -> Errand:
    party = terms.pop("party", None) or scene.party()
    trip = scene.trip(party=party, bags=scene.rng.randint(0, len(party)), **terms)
    scene.double(trip)
    more = scene.rng.randint(1, 2)
    facts = lines.which(scene, trip) | lines.more_bags(scene, trip, more, card)
    expect = partial(scene.expect_change_by_card, trip, card, bags=trip.row["total_bags"] + more)
    return Errand(scene, speech.ADD_BAGS, trip, facts, expect)


def upgrade(scene: Scene, card: Row | None = None, **terms: Any) -> Errand:
    lower, higher = sorted(scene.rng.sample(t.CABINS, 2), key=t.CABINS.index)
    trip = scene.trip(cabin=lower, **terms)
    scene.double(trip, cabin=lower)
    facts = lines.which(scene, trip) | lines.new_cabin(scene, trip, higher, card)
    expect = partial(scene.expect_change_by_card, trip, card, cabin=higher)
    return Errand(scene, speech.CHANGE_CABIN, trip, facts, expect)


def respell(scene: Scene, **terms: Any) -> Errand:
    *others, person = party = terms.pop("party", None) or scene.party(scene.rng.randint(2, 3))
    name, place = person.last_name, scene.rng.randrange(1, len(person.last_name))
    trip = scene.trip(party=[*others, person._replace(last_name=name[: place + 1] + name[place:])], **terms)
    scene.double(trip, party=party)
    facts = lines.which(scene, trip) | lines.new_surname(scene, trip, person)
    return Errand(scene, speech.FIX_PASSENGER, trip, facts, partial(scene.expect_passengers, trip, party))


def another_day(scene: Scene, trip: Trip, way: str, offsets: Sequence[int], cabin: str | None = None) -> Choice:
    """A new journey for one way of a trip, so many days from the present one."""
    journey = trip.out if way == speech.WAY_OUT else trip.back
    route = journey[0]["origin"], journey[-1]["destination"]
    options = [speech.CHEAPEST, speech.LATE_START, *(speech.NONSTOP_WISHES if len(journey) == 1 else ())]
    dates, options = wishes.days_from(scene, journey[0]["date"], *offsets), scene.rng.sample(options, len(options))
    choice = wishes.choose(scene, route, dates, options, cabin or trip.row["cabin"], len(trip.party))
    if choice is None:
        raise LookupError(f"No day settles a new flight for {trip.row['id']}.")
    return choice


def expect_move(scene: Scene, trip: Trip, way: str, choice: Choice, cabin: str | None = None) -> None:
    flights = [*choice.journey, *trip.back] if way == speech.WAY_OUT else [*trip.out, *choice.journey]
    scene.expect_change_by_card(trip, flights=flights, cabin=cabin)
    wishes.mark(scene, choice)
