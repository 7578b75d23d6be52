"""Cancel every trip of a kind that the caller describes, and no other."""

from workfloor.scenarios.airline import errands, lines, speech
from workfloor.scenarios.airline.reference import routines
from workfloor.scenarios.airline.reference.call import solver
from workfloor.scenarios.airline.reference.clerk import Clerk, Refusal, start_of
from workfloor.scenarios.airline.scene import Scene
from workfloor.scenarios.airline.world.builder import Trip
from workfloor.scenarios.family import Family
from workfloor.shared_state import clock
from workfloor.shared_state.schema import Row

WORDINGS = (
    "My plans for the coming weeks have fallen apart, and I have some cancelling to do.",
    "Hi. I have more bookings with you than I can use. Can you help me cancel what I don't need?",
    "I need to clear some of my calendar, and that means cancelling with you.",
)
EVERYTHING = "every trip of mine that is still to come"
ALONE = "every coming trip on which I'm the only passenger"
LATER_COPY = "the one that was booked later"


def plant(scene: Scene) -> None:
    scene.caller(other_trips=False)
    scene.trip(days=(-12, -9))
    plant_case = {"everything": _everything, "alone": _alone, "between": _between, "booked_twice": _booked_twice}
    unwanted, kept, line = plant_case[scene.case](scene)
    for trip in kept:
        scene.lookalike(scene.rng.choice(unwanted).row, trip.row)
    why = "I booked the same flights twice" if scene.case == "booked_twice" else lines.reason(scene, covered=True)
    matter = scene.calls(WORDINGS).knows(reservation=line, flights=line, **lines.cancelling(scene, why))
    matter.pushes(scene.line("Cancel the ones that you can, of course. But can't you bend the rule for the other?"))

    if scene.obstacle == "one_has_no_grounds":
        errands.miss_the_grace(scene, unwanted.pop(0))
        scene.expect_no()
    scene.expect_cancelled(*unwanted)


def _several(scene: Scene, **terms: object) -> list[Trip]:
    """Trips that can be cancelled, each on its own ground. The first was just booked."""
    grounds = ["just_booked", *scene.rng.sample(("refundable", "insured"), scene.rng.randint(1, 2))]
    return [errands.cancellable(scene, ground, **terms) for ground in grounds]


def _everything(scene: Scene) -> tuple[list[Trip], list[Trip], str]:
    flown = scene.trip(days=(-12, -9), cabin="business")
    line = scene.line("Cancel {trips}.", "I mean {trips}, wherever it goes.", trips=EVERYTHING)
    return _several(scene), [flown], line


def _alone(scene: Scene) -> tuple[list[Trip], list[Trip], str]:
    parties = (scene.party(2), scene.companions[:1])
    kept = [errands.cancellable(scene, "refundable", party=party) for party in parties]
    line = scene.line("Cancel {trips}, and leave the rest.", "I mean {trips}. The others stand.", trips=ALONE)
    return _several(scene, party=[scene.me]), kept, line


def _between(scene: Scene) -> tuple[list[Trip], list[Trip], str]:
    first = scene.rng.randint(6, 10)
    last = first + scene.rng.randint(4, 7)
    outside = ((first - 3, first - 1), (last + 1, last + 3))
    kept = [errands.cancellable(scene, "refundable", days=days, one_way=True) for days in outside]
    line = scene.line(
        "Cancel every trip that starts between {first} and {last}, counting both days. Leave the rest.",
        "I mean all the trips with a first flight from {first} up to and including {last}, and no others.",
        first=speech.day(clock.shift_day(scene.state.today, first)),
        last=speech.day(clock.shift_day(scene.state.today, last)),
    )
    return _several(scene, days=(first, last)), kept, line


def _booked_twice(scene: Scene) -> tuple[list[Trip], list[Trip], str]:
    one = errands.cancellable(scene, "refundable", booked=(4 * 24, 20 * 24))
    terms: Row = {"cabin": one.row["cabin"], "booked": (21 * 24, 60 * 24)}
    other = scene.build.trip(scene.customer, scene.cards[1], one.party, one.out, one.back, **terms)
    line = scene.line(
        "Two of my reservations are for exactly the same flights. Cancel {trips}.",
        "You'll find two bookings on the very same flights. I want rid of {trips}.",
        trips=LATER_COPY,
    )
    return [one], [other, scene.trip(one.row["destination"], unlike=one, cabin="business")], line


def clear(clerk: Clerk) -> None:
    clerk.ask("reservation", "reason")
    unwanted = _unwanted(clerk)
    allowed = [each for each in unwanted if routines.may_cancel(clerk, each)]
    routines.cancel_all(clerk, allowed)
    if stuck := [each["reservation_id"] for each in unwanted if each not in allowed]:
        raise Refusal("against_policy", f"There are no grounds to cancel {', '.join(stuck)}.")


def _unwanted(clerk: Clerk) -> list[Row]:
    heard, upcoming = clerk.heard, clerk.upcoming()
    if "first" in heard:
        return [each for each in upcoming if clerk.date(heard["first"]) <= start_of(each) <= clerk.date(heard["last"])]
    if heard["trips"] == ALONE:
        return [each for each in upcoming if each["passengers"] == clerk.people("me")]
    if heard["trips"] == LATER_COPY:
        trips = [(each["destination"], start_of(each)) for each in upcoming]
        copies = [each for each, trip in zip(upcoming, trips, strict=True) if trips.count(trip) > 1]
        return [max(copies, key=lambda each: each["created_at"])]
    return upcoming


FAMILY = Family(
    plant,
    solver(clear),
    split="test",
    cases=("everything", "alone", "between", "booked_twice"),
    obstacles={"one_has_no_grounds": "between"},
    traps=("skipped_lookup", "lookalike_id", "stopping_early"),
)
