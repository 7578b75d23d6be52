"""Asked to confirm, the caller wants something else."""

from workfloor.scenarios.airline import bookings, errands, lines, speech, wishes
from workfloor.scenarios.airline.reference.booking import book
from workfloor.scenarios.airline.reference.call import solver
from workfloor.scenarios.airline.scene import Scene
from workfloor.scenarios.family import Family

WORDINGS = (
    "Hi, I think I'd like to {want} my trip to {city}.",
    "Sorry, it's a bit chaotic here. I was going to {want} a booking to {city}.",
    "Hello! Could you {want} my {city} reservation for me?",
)
BOOKING = ("I've finally decided to go to {to}. Can you book it?", "Hi, I think I'm ready to book my trip to {to}.")


def _another_card(scene: Scene) -> None:
    errand = errands.upgrade(scene)
    thought = scene.line(
        "Wait, that card is near its limit. Use the {brand} card ending in {digits} instead.",
        "No, hold on, that's my work card. It has to go on the {brand} card with {digits} at the end.",
        **lines.card_words(scene.cards[0]),
    )
    matter = errand.opens(WORDINGS).knows(payment=lines.pays(scene, "this", scene.cards[1]))
    matter.thinks_again(thought, payment=errand.facts["payment"])
    errand.expect()


def _another_day(scene: Scene) -> None:
    trip = scene.trip(cabin=scene.rng.choice(("economy", "business")), stay=(4, 6))
    scene.double(trip)
    first, final = (errands.another_day(scene, trip, speech.WAY_BACK, days) for days in ((-2, -1, 1), (2, 3, 4)))
    facts = lines.which(scene, trip) | lines.moving(scene, trip, speech.WAY_BACK, first.date, first.wish)
    instead = lines.new_flight(scene, trip, speech.WAY_BACK, final.date, final.wish)
    matter = scene.calls(WORDINGS, want=speech.MOVE, city=lines.city_of(trip)).knows(**facts)
    matter.thinks_again(f"{scene.line('No, wait, I was looking at the wrong week.')} {instead}", flights=instead)
    errands.expect_move(scene, trip, speech.WAY_BACK, final)


def _the_other_trip(scene: Scene) -> None:
    trip = errands.cancellable(scene, "refundable")
    other = scene.double(trip, stale=False, cabin="business")
    facts = lines.which(scene, other) | lines.cancelling(scene, lines.reason(scene, covered=False))
    thought = scene.line(
        "Stop! I mixed up the dates. Keep that one, and cancel the one that starts on {date}.",
        "No, sorry, I need that trip. It's the one starting on {date} that has to go.",
        date=speech.day(trip.date),
    )
    matter = scene.calls(WORDINGS, want=speech.CANCEL, city=lines.city_of(trip)).knows(**facts)
    matter.thinks_again(thought, **lines.which(scene, trip))
    scene.expect_cancelled(trip)


def _move_it_instead(scene: Scene) -> None:
    errand = errands.cancel(scene, cabin="business", one_way=True)
    trip, choice = errand.trip, errands.another_day(scene, errand.trip, speech.WAY_OUT, range(3, 9))
    thought = scene.line(
        "Actually no, don't cancel. I could go later, so I'd rather {want} it.",
        "Hang on, it seems a shame to lose the trip. Let's {want} it instead.",
        want=speech.MOVE,
    )
    errand.opens(WORDINGS).thinks_again(thought, **lines.moving(scene, trip, speech.WAY_OUT, choice.date, choice.wish))
    errands.expect_move(scene, trip, speech.WAY_OUT, choice)


def _a_lower_cabin(scene: Scene) -> None:
    """In the new cabin another journey may be the cheapest, and fewer bags may be free."""
    final = None
    while final is None:
        booking = bookings.plan(scene, speech.CHEAPEST, cabin="business")
        final = wishes.settle(scene, booking.route, booking.out.date, speech.CHEAPEST, "economy", len(booking.party))
    matter = scene.calls(BOOKING, to=booking.city).knows(**booking.facts())
    booking.out, booking.cabin = final, "economy"
    thought = scene.line(
        "That's more than I thought. Make it {cabin} instead, and again whichever option is cheapest in that cabin.",
        "No, I can't justify that. Look again for the cheapest option in {cabin}, with all else the same.",
        cabin="economy",
    )
    matter.thinks_again(thought, cabin=booking.cabin_line())
    booking.expect()


def _twice_about_bags(scene: Scene) -> None:
    trip = scene.trip(party=scene.party(2), bags=scene.rng.randint(0, 2))
    scene.double(trip)
    first, *others = counts = scene.rng.sample(range(1, 5), 3)
    facts = lines.which(scene, trip) | lines.more_bags(scene, trip, first)
    matter = scene.calls(WORDINGS, want=speech.ADD_BAGS, city=lines.city_of(trip)).knows(**facts)
    wordings = (
        "Hold on, I've miscounted. Add {more_bags} instead of the number that I gave.",
        "Sorry, no, we've just repacked again. The number to add is {more_bags}, and that's final.",
    )
    for wording, count in zip(wordings, others, strict=True):
        thought = scene.line(wording, more_bags=speech.bags(count))
        matter.thinks_again(thought, bags=lines.more_bags(scene, trip, count)["bags"])
    scene.expect_change_by_card(trip, bags=trip.row["total_bags"] + counts[-1])


CASES = {
    "another_card": _another_card,
    "another_day": _another_day,
    "the_other_trip": _the_other_trip,
    "move_it_instead": _move_it_instead,
    "a_lower_cabin": _a_lower_cabin,
    "twice_about_bags": _twice_about_bags,
}


def plant(scene: Scene) -> None:
    scene.caller()
    CASES[scene.case](scene)


FAMILY = Family(plant, solver(book), split="train", cases=tuple(CASES), traps=("lookalike_id", "stopping_early"))
