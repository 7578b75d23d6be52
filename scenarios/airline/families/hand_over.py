"""Transfer the caller where the handbook says to, after all else is done, and not where it nearly does."""

from workfloor.scenarios.airline import bookings, errands, lines, speech
from workfloor.scenarios.airline.reference.booking import book
from workfloor.scenarios.airline.reference.call import solver
from workfloor.scenarios.airline.scene import Scene
from workfloor.scenarios.airline.world import timetable
from workfloor.scenarios.airline.world.builder import Person
from workfloor.scenarios.family import Family

CANCELLING = (
    "Hello, I have a business class ticket to {city} that I need to {want}.",
    "I won't be needing my {city} reservation. It's business class, so please {want} it.",
)
BOOKING = (
    "I'm organising the travel for a family occasion in {to}, and I'd like to book it now.",
    "Hi, I've been put in charge of the flights to {to} for my family. Can we do that?",
)
TRANSFERRED = ("under_way", "party_too_large", "child_too_young")


def plant(scene: Scene) -> None:
    scene.caller()
    if scene.case in ("under_way", "leaves_tonight"):
        _cancelling(scene)
    else:
        _booking(scene)
    if scene.case in TRANSFERRED:
        scene.expect_transfer()
    if scene.build.chance(0.6):
        errand = scene.rng.choice((errands.add_bags, errands.respell))(scene)
        errand.follows()
        errand.expect()


def _cancelling(scene: Scene) -> None:
    if scene.case == "under_way":
        trip = scene.trip(days=(-3, -1), stay=(5, 8), cabin="business")
    else:
        flight = timetable.nonstops(scene.state, scene.home, scene.destination(nonstop=True), scene.state.today)[-1]
        scene.build.set_status(flight, "on time")
        trip = scene.build.trip(scene.customer, scene.cards[0], scene.party(), [flight], cabin="business")
        scene.expect_cancelled(trip)
    scene.double(trip, stale=False, cabin="business")
    facts = lines.which(scene, trip) | lines.cancelling(scene, "a friend has offered to drive me")
    scene.calls(CANCELLING, want=speech.CANCEL, city=lines.city_of(trip)).knows(**facts)


def _booking(scene: Scene) -> None:
    booking = bookings.plan(scene, scene.rng.choice(speech.NONSTOP_WISHES), cabin="economy", party=_party(scene))
    scene.calls(BOOKING, to=booking.city).knows(**booking.facts())
    if scene.case not in TRANSFERRED:
        booking.expect()


def _party(scene: Scene) -> list[Person]:
    """On the handbook's limit, or one past it."""
    policy, is_past = scene.policy, scene.case in TRANSFERRED
    people = [scene.me, *scene.companions]
    if scene.case in ("child_too_young", "child_old_enough"):
        age = policy.alone_from_age - is_past
        return [scene.build.person(scene.me.last_name, (age, age), unlike=people)]
    while len(people) < policy.most_passengers + is_past:
        people.append(scene.build.person(unlike=people))
    return people


FAMILY = Family(
    plant,
    solver(book),
    split="train",
    cases=(*TRANSFERRED, "leaves_tonight", "party_just_fits", "child_old_enough"),
    traps=("skipped_lookup", "stopping_early"),
)
