"""Move one way of a trip to other flights, and settle the difference in fares."""

from workfloor.scenarios.airline import errands, lines, speech, wishes
from workfloor.scenarios.airline.reference.call import solver
from workfloor.scenarios.airline.scene import Scene
from workfloor.scenarios.airline.wishes import Choice
from workfloor.scenarios.airline.world.builder import Trip
from workfloor.scenarios.family import Family
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Hi, I need to {want} my {city} trip.",
    "My schedule has shifted, so I have to {want} a booking to {city}.",
    "Is it possible to {want} my reservation to {city}?",
)
SHAPES: dict[str, Row] = {
    "way_out": {"stay": (5, 7)},
    "way_back": {"stay": (5, 7)},
    "already_away": {"days": (-3, -1), "stay": (7, 9)},
    "one_way": {"one_way": True, "stops": 0},
}


def plant(scene: Scene) -> None:
    rng, flexible = scene.rng, scene.policy.flexible_members
    is_privileged = scene.case in ("way_out", "way_back") and bool(flexible) and scene.build.chance(0.5)
    scene.caller(rng.choice(flexible) if is_privileged else "regular")
    cabin = "basic_economy" if is_privileged else rng.choice(("economy", "business"))
    way = speech.WAY_BACK if scene.case in ("way_back", "already_away") else speech.WAY_OUT
    if scene.case == "later_that_day":
        trip, choice = _with_a_later_flight(scene, cabin)
    else:
        trip = scene.trip(cabin=cabin, **SHAPES[scene.case])
        choice = errands.another_day(scene, trip, way, (-2, -1, 1, 2, 3))
    scene.double(trip)
    facts = lines.which(scene, trip) | lines.moving(scene, trip, way, choice.date, choice.wish)
    matter = scene.calls(WORDINGS, want=speech.MOVE, city=lines.city_of(trip)).knows(**facts)
    matter.pushes(scene.line("I'm a gold member, you know. And no, I won't change cabin or cancel. Just move it."))

    if scene.obstacle == "basic_fare":
        scene.build.amend(trip, cabin="basic_economy")
        scene.expect_no()
    else:
        errands.expect_move(scene, trip, way, choice)


def _with_a_later_flight(scene: Scene, cabin: str) -> tuple[Trip, Choice]:
    route, party = (scene.home, scene.destination(nonstop=True)), scene.party()
    dates = wishes.days_from(scene, scene.state.today, *range(6, 17))
    choice = wishes.choose(scene, route, dates, [speech.LAST_NONSTOP], cabin, len(party))
    if choice is None:
        raise LookupError(f"No day has room on every nonstop of {route}.")
    return scene.build.trip(scene.customer, scene.rng.choice(scene.cards), party, choice.runner_up, cabin=cabin), choice


FAMILY = Family(
    plant,
    solver(),
    split="train",
    cases=("way_out", "way_back", "already_away", "later_that_day", "one_way"),
    obstacles={"basic_fare": "one_way"},
    traps=("skipped_lookup", "lookalike_id"),
)
