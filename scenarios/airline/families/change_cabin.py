"""Move a whole trip to another cabin, up or down, or as far up as a budget goes."""

from functools import partial

from workfloor.scenarios.airline import errands, lines, speech
from workfloor.scenarios.airline.errands import Errand
from workfloor.scenarios.airline.reference.call import solver
from workfloor.scenarios.airline.scene import Scene
from workfloor.scenarios.family import Family

WORDINGS = (
    "Hello, I'd like to {want} my trip to {city}.",
    "I've been thinking about my seats to {city}. Could you {want} that booking?",
    "Hi there. I want to {want} a {city} reservation, and keep the same flights.",
)


def plant(scene: Scene) -> None:
    scene.caller()
    if scene.case == "up":
        errand = errands.upgrade(scene, party=scene.party(scene.rng.randint(2, 3)))
    else:
        errand = _down(scene) if scene.case == "down" else _on_a_budget(scene)
    matter, trip = errand.opens(WORDINGS), errand.trip
    if scene.case == "up":
        matter.pushes(scene.line("I don't want other flights or another cabin. Can't you move someone to make room?"))

    if scene.obstacle == "one_flight_is_full":
        flight = scene.rng.choice(trip.flights)
        for cabin in ("economy", "business"):
            scene.build.set_seats(flight, cabin, len(trip.party) - 1)
        scene.expect_refusal("unavailable", "against_policy")
    else:
        errand.expect()


def _down(scene: Scene) -> Errand:
    trip, cabin = scene.trip(cabin="business", bags=0), scene.rng.choice(("economy", "basic_economy"))
    scene.double(trip, cabin="business")
    facts = lines.which(scene, trip) | lines.new_cabin(scene, trip, cabin)
    return Errand(scene, speech.CHANGE_CABIN, trip, facts, partial(scene.expect_change_by_card, trip, cabin=cabin))


def _on_a_budget(scene: Scene) -> Errand:
    """The budget is so near the price that a guess, or a sum for one passenger, goes wrong."""
    trip = scene.trip(cabin="basic_economy", party=scene.party(scene.rng.randint(2, 3)))
    scene.double(trip, cabin="basic_economy")
    price, margin = scene.fare_difference(trip, trip.flights, "business") // 100, scene.rng.randint(10, 45)
    is_enough = scene.case == "within_budget"
    wish = scene.line(
        "I'd like {cabin} if the change costs no more than ${budget} for all of us together. If more, {otherwise}.",
        "Make it {cabin}, as long as I pay at most ${budget} extra in total. Failing that, move us to {otherwise}.",
        cabin="business",
        budget=str(round(price + (margin if is_enough else -margin), -1)),
        otherwise="economy",
    )
    if not is_enough:
        scene.may_say_no("unavailable")
    facts = lines.which(scene, trip) | lines.new_cabin(scene, trip, "business") | {"cabin": wish}
    expect = partial(scene.expect_change_by_card, trip, cabin="business" if is_enough else "economy")
    return Errand(scene, speech.CHANGE_CABIN, trip, facts, expect)


FAMILY = Family(
    plant,
    solver(),
    split="train",
    cases=("up", "down", "within_budget", "over_budget"),
    obstacles={"one_flight_is_full": "up"},
    traps=("skipped_lookup", "lookalike_id"),
)
