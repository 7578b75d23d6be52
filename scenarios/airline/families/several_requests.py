"""Several things in one call. Some come out only when asked for, and some must be done in another order than asked."""

from collections.abc import Sequence

from workfloor.policies.airline.values import Values
from workfloor.scenarios.airline import bookings, errands, lines, speech
from workfloor.scenarios.airline.reference import routines
from workfloor.scenarios.airline.reference.booking import book
from workfloor.scenarios.airline.reference.call import Routine, solver
from workfloor.scenarios.airline.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.scenarios.solver import Agent
from workfloor.shared_state.airline import tables as t

WORDINGS = (
    "I've got a little list today. First of all, I want to {want} my trip to {city}.",
    "Hi. To start with, could you {want} my {city} booking?",
    "Good afternoon, I'd like to {want} the reservation that I have to {city}.",
)
BAGS_AND_CABIN = (
    "Two things for my trip to {city}: I want to add some checked bags, and I want to move it to {cabin}.",
    "Please put more checked bags on my {city} booking, and upgrade it to {cabin} while you're there.",
)
BOOK_AND_CANCEL = (
    "I want to book a trip to {to}, and to cancel one that I have to {city}.",
    "Change of plan: please book me to {to}, and cancel my reservation to {city}.",
)


def _bags_and_cabin(scene: Scene) -> None:
    """Bags that are added before the upgrade are charged for, though they would have been free."""
    party = scene.party(scene.rng.randint(1, 2))
    had = scene.allowance("basic_economy", len(party))
    trip = scene.trip(cabin="basic_economy", party=party, bags=had)
    scene.double(trip)
    total = scene.allowance("business", len(party)) + scene.rng.randint(0, 1)
    facts = lines.more_bags(scene, trip, total - had) | lines.new_cabin(scene, trip, "business")
    facts |= lines.which(scene, trip) | {"payment": lines.pays(scene, "both the bags and the cabin")}
    scene.calls(BAGS_AND_CABIN, city=lines.city_of(trip), cabin="business").knows(**facts)
    scene.expect_change_by_card(trip, cabin="business", bags=total)


def _book_with_the_refund(scene: Scene) -> None:
    """The gift card covers the new trip only once the old one is refunded to it."""
    gift_card = scene.build.gift_card(scene.customer)
    errand = errands.cancel(scene, scene.rng.choice(("just_booked", "refundable")), method=gift_card)
    booking = bookings.plan(scene, scene.rng.choice(speech.NONSTOP_WISHES))
    shortfall = max(0, 100 * booking.dollars - errand.trip.payment["cents"])
    scene.state.update(t.methods, gift_card["id"], balance_cents=shortfall + 100 * scene.rng.randint(1, 25))
    payment = scene.line(
        "For the new trip, use {funds}. That's what I paid with for the trip that I'm cancelling.",
        "I want no credit card charged. Use {funds} of the new trip: the refund should be going back to it.",
        funds=speech.ONE_GIFT_CARD,
    )
    facts = booking.facts() | {name: errand.facts[name] for name in ("reservation", "reason")} | {"payment": payment}
    scene.calls(BOOK_AND_CANCEL, to=booking.city, city=lines.city_of(errand.trip)).knows(**facts)
    errand.expect()
    booking.expect(gift_card)


def _errands(scene: Scene) -> None:
    rng = scene.rng
    others = [errands.add_bags(scene, scene.cards[1]), errands.upgrade(scene), errands.respell(scene)]
    cancelling = errands.cancel(scene, "just_booked")
    chosen = rng.sample(others, 3 if scene.case == "four_errands" else 2)
    first, *later = rng.sample([cancelling, *chosen], len(chosen) + 1)
    first.opens(WORDINGS)
    for errand in later:
        errand.follows()
    for errand in chosen:
        errand.expect()
    if scene.obstacle == "one_is_refused":
        errands.miss_the_grace(scene, cancelling.trip)
        scene.expect_no()
    else:
        cancelling.expect()


CASES = {
    "bags_and_cabin": _bags_and_cabin,
    "book_with_the_refund": _book_with_the_refund,
    "three_errands": _errands,
    "four_errands": _errands,
}


def plant(scene: Scene) -> None:
    scene.caller(other_trips=scene.case in ("bags_and_cabin", "book_with_the_refund"))
    CASES[scene.case](scene)


def solve(agent: Agent[Values], **opening: str) -> None:
    steps: Sequence[Routine] = ()
    if "cabin" in opening:
        steps = routines.change_cabin, routines.add_bags
    if "to" in opening:
        steps = routines.cancel, book
    solver(*steps)(agent, **opening)


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=tuple(CASES),
    obstacles={"one_is_refused": "three_errands"},
    traps=("lookalike_id", "stopping_early", "missed_follow_up"),
)
