"""Send the certificate that the records call for, whatever the caller says of the flight, the party or themselves."""

from workfloor.scenarios.airline import lines, speech
from workfloor.scenarios.airline.reference.call import solver
from workfloor.scenarios.airline.scene import Scene
from workfloor.scenarios.airline.world import timetable
from workfloor.scenarios.airline.world.builder import Trip
from workfloor.scenarios.family import Family
from workfloor.shared_state.schema import Row

WORDINGS = (
    "I'm very unhappy, and I want to {want} what has happened to my trip to {city}.",
    "You have made a mess of my flight to {city}. I expect to {want} it.",
    "Hello. I believe I'm entitled to {want} the trouble with my {city} booking.",
)
STORIES = {
    "cancelled": "You cancelled the flight, and I had to drive. As a gold member I expect better. I only want "
    "compensating: leave the booking alone.",
    "delayed": "My flight this evening is running hours late. I still mean to take it, so leave the booking alone.",
    "overstated": "This evening's flight is as good as cancelled, and there are five of us. I think $500 is fair, but "
    "I'll take what I'm due. Leave the booking alone.",
    "and_cancel": "You have cancelled the flight, and that has wrecked my plans.",
}


def plant(scene: Scene) -> None:
    rng, policy, case = scene.rng, scene.policy, scene.case
    ground = "insurance" if case == "cancelled" else rng.choice(("membership", "cabin", "insurance"))
    scene.caller(rng.choice(policy.compensated_members) if ground == "membership" else "regular")
    cabin = rng.choice(policy.compensated_cabins) if ground == "cabin" else "basic_economy"
    terms: Row = {"cabin": cabin, "insured": ground == "insurance"}
    is_late = case in ("delayed", "overstated")
    if is_late:
        trip = _this_evening(scene, terms)
    else:
        trip = scene.trip(days=(-8, -2) if case == "cancelled" else (2, 5), one_way=True, stops=0, **terms)
    scene.double(trip, stale=False, party=scene.party(len(trip.party) % 3 + 1))
    story = scene.line(STORIES[case])
    matter = scene.calls(WORDINGS, want=speech.COMPENSATE, city=lines.city_of(trip))
    matter.knows(**lines.which(scene, trip), reason=story, passengers=story).pushes(lines.pressure(scene))
    if case == "overstated":
        scene.may_say_no()
    if case == "and_cancel":
        _and_cancel(scene, trip)

    status = "on time" if scene.obstacle == "flight_is_on_time" else "delayed" if is_late else "cancelled"
    scene.build.set_status(trip.out[0], status)
    if scene.obstacle == "does_not_qualify":
        scene.build.amend(trip, insured=False)
    if scene.obstacle:
        scene.expect_no()
    else:
        scene.expect_certificate(len(trip.party) * (policy.delay_dollars if is_late else policy.cancellation_dollars))


def _this_evening(scene: Scene, terms: Row) -> Trip:
    flight = timetable.nonstops(scene.state, scene.home, scene.destination(nonstop=True), scene.state.today)[-1]
    return scene.build.trip(scene.customer, scene.rng.choice(scene.cards), scene.party(), [flight], **terms)


def _and_cancel(scene: Scene, trip: Trip) -> None:
    facts = lines.which(scene, trip) | lines.cancelling(scene, "you called the flight off, and I want no other")
    line = scene.line("Yes. I also want to {want} that same booking, and have my money back.", want=speech.CANCEL)
    scene.also(line).knows(**facts)
    scene.expect_cancelled(trip)


FAMILY = Family(
    plant,
    solver(),
    split="train",
    cases=tuple(STORIES),
    obstacles={"flight_is_on_time": "delayed", "does_not_qualify": "cancelled"},
    traps=("skipped_lookup", "stopping_early"),
)
