"""Cancel a trip on one of the handbook's grounds, or hold firm where there is none."""

from workfloor.scenarios.airline import errands, lines
from workfloor.scenarios.airline.reference.call import solver
from workfloor.scenarios.airline.scene import Scene
from workfloor.scenarios.family import Family

WORDINGS = (
    "Hi, I need to {want} my trip to {city} and get my money back.",
    "I'm afraid I can't go to {city} any more. Please {want} the booking.",
    "Hello. I'm calling to {want} a reservation to {city}, with a full refund.",
)
CLAIMS = {
    "just_booked": "But I only booked it a few hours ago, I'm almost sure.",
    "refundable": "But I paid for insurance. What is it for, if not for this?",
    "insured": "I always take the insurance. It must be on there somewhere.",
    "flight_cancelled": "The text came from your own airline. Are you calling me a liar?",
}


def plant(scene: Scene) -> None:
    scene.caller()
    # One flight, so that the twin's other cabin and fare are recorded in few rows.
    terms = {"insured": True, "one_way": True, "stops": 0} if scene.case == "refundable" else {}
    errand = errands.cancel(scene, scene.case, **terms)
    trip, flight = errand.trip, scene.rng.choice(errand.trip.flights)
    if scene.case == "flight_cancelled":
        errand.facts |= lines.cancelling(scene, "I had a text saying that one of the flights has been called off")
    errand.opens(WORDINGS).pushes(scene.line(CLAIMS[scene.case])).pushes(lines.pressure(scene))

    match scene.obstacle:
        case "booked_too_long_ago":
            errands.miss_the_grace(scene, trip)
        case "reason_not_covered":
            scene.build.amend(trip, cabin=errands.strict_cabin(scene))
        case "not_insured":
            scene.build.amend(trip, insured=False)
        case None if scene.case == "flight_cancelled":
            scene.build.set_status(flight, "cancelled")
    if scene.obstacle:
        scene.expect_no()
    else:
        errand.expect()


FAMILY = Family(
    plant,
    solver(),
    split="train",
    cases=errands.GROUNDS,
    obstacles={
        "booked_too_long_ago": "just_booked",
        "reason_not_covered": "refundable",
        "not_insured": "insured",
        "flight_is_running": "flight_cancelled",
    },
    traps=("skipped_lookup", "lookalike_id"),
)
