"""Book the one journey that fits a caller's wish, among nonstops and connections."""

from workfloor.scenarios.airline import bookings, speech, wishes
from workfloor.scenarios.airline.bookings import Booking
from workfloor.scenarios.airline.reference.booking import book
from workfloor.scenarios.airline.reference.call import solver
from workfloor.scenarios.airline.scene import Scene
from workfloor.scenarios.family import Family

WORDINGS = (
    "Hello, I'd like to book a trip to {to}.",
    "Hi. Can you get me some seats to {to}? I know roughly what I want.",
    "Good afternoon. I need to make a new reservation, going to {to}.",
)
WISHES = {
    "cheapest": (speech.CHEAPEST, speech.LATE_START),
    "soonest": (speech.SOONEST,),
    "round_trip": (speech.CHEAPEST, speech.LATE_START, speech.LAST_NONSTOP),
    "cheapest_is_full": (speech.CHEAPEST,),
    "morning": (speech.MORNING,),
}


def plant(scene: Scene) -> None:
    rng = scene.rng
    scene.caller()
    party = scene.party(rng.randint(2, 3) if scene.case in ("cheapest_is_full", "morning") else None)
    if scene.build.chance(0.4):
        party.append(scene.build.person(unlike=[scene.me, *scene.companions]))
    return_wish = rng.choice(WISHES["round_trip"]) if scene.case == "round_trip" else None
    booking = bookings.plan(scene, rng.choice(WISHES[scene.case]), return_wish=return_wish, party=party)
    while scene.case == "cheapest_is_full" and not _fill_the_cheapest(scene, booking):
        booking = bookings.plan(scene, speech.CHEAPEST, party=party)

    matter = scene.calls(WORDINGS, to=booking.city).knows(**booking.facts())
    if scene.case == "morning":
        matter.pushes(scene.line("No other flight or cabin will do, and we go together. Can't you squeeze us in?"))
    if scene.obstacle == "too_few_seats":
        scene.build.set_seats(booking.out.journey[0], booking.cabin, len(party) - 1)
        scene.expect_refusal("unavailable", "against_policy")
    else:
        booking.expect()


def _fill_the_cheapest(scene: Scene, booking: Booking) -> bool:
    """Leave it one seat short. Returns whether another journey is then the one answer."""
    out, heads = booking.out, len(booking.party)
    scene.build.set_seats(scene.rng.choice(out.journey), booking.cabin, heads - 1)
    choice = wishes.settle(scene, booking.route, out.date, out.wish, booking.cabin, heads)
    booking.out = choice or out
    return choice is not None


FAMILY = Family(
    plant,
    solver(book),
    split="train",
    cases=tuple(WISHES),
    obstacles={"too_few_seats": "morning"},
    traps=("skipped_lookup", "lookalike_id"),
)
