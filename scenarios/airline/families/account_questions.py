"""Answer a question from the records and the handbook, and change nothing."""

from workfloor.scenarios.airline import errands, lines
from workfloor.scenarios.airline.reference import routines, searching
from workfloor.scenarios.airline.reference.call import solver
from workfloor.scenarios.airline.reference.clerk import Clerk
from workfloor.scenarios.airline.scene import Scene
from workfloor.scenarios.airline.world.builder import Trip
from workfloor.scenarios.family import Family
from workfloor.scenarios.matchers import Amount, Answer, Ids, Number
from workfloor.shared_state.airline import tables as t

WORDINGS = (
    "I don't want anything changed today. I'd just like to know {question}.",
    "Only a question, please don't touch my bookings: can you tell me {question}?",
    "Hello. I'm after some information and nothing more, namely {question}.",
)
FREE_BAGS = "how many more checked bags I could add to one of my trips without paying"
QUOTE = "how much extra it would cost in all to move one of my trips to business"
DISRUPTED = "the ids of those of my coming reservations on which you have cancelled a flight"
REFUNDABLE = "the ids of those of my coming reservations that I could cancel now, if I simply didn't feel like going"
SPENT = "how much I have paid in all for my reservations that are still to come, leaving out cancelled ones"


def _free_bags(scene: Scene) -> tuple[Answer, lines.Facts]:
    party = scene.party(scene.rng.randint(2, 4))
    free = scene.allowance("business", len(party))
    trip = scene.trip(party=party, cabin="business", bags=scene.rng.randint(1, free - 1))
    scene.double(trip)
    claim = scene.rng.choice([each for each in t.MEMBERSHIPS if each != scene.customer["membership"]])
    bags = scene.line(f"I believe I'm a {claim} member. I want the number for the whole party, in figures.")
    return Number(free - trip.row["total_bags"]), lines.which(scene, trip) | {"bags": bags}


def _quote(scene: Scene) -> tuple[Answer, lines.Facts]:
    trip = scene.trip(party=scene.party(scene.rng.randint(2, 3)), cabin=scene.rng.choice(t.CABINS[:2]))
    scene.double(trip, cabin="economy")
    cabin = scene.line("Business, for everyone and on the same flights. I only want the price.")
    return Amount(scene.fare_difference(trip, trip.flights, "business")), lines.which(scene, trip) | {"cabin": cabin}


def _disrupted(scene: Scene) -> tuple[Answer, lines.Facts]:
    trips = [scene.trip(stay=(4, 7)) for _ in range(4)]
    for trip in trips[: scene.rng.randint(1, 2)]:
        scene.build.set_status(scene.rng.choice(trip.flights), "cancelled")
    scene.build.set_status(scene.trip(days=(-12, -9), one_way=True).out[0], "cancelled")
    return _ids(scene, trips, [trip for trip in trips if _lost_a_flight(scene, trip)])


def _refundable(scene: Scene) -> tuple[Answer, lines.Facts]:
    grounds = scene.rng.sample(("just_booked", "refundable", "flight_cancelled"), 2)
    right = [errands.cancellable(scene, ground) for ground in grounds]
    if "flight_cancelled" in grounds:
        scene.build.set_status(right[grounds.index("flight_cancelled")].flights[-1], "cancelled")
    others = [errands.cancellable(scene, ground) for ground in ("insured", "just_booked")]
    errands.miss_the_grace(scene, others[-1])
    return _ids(scene, right + others, right + [trip for trip in others if _lost_a_flight(scene, trip)])


def _spent(scene: Scene) -> tuple[Answer, lines.Facts]:
    trips = [scene.trip() for _ in range(scene.rng.randint(2, 4))]
    scene.trip(cancelled=True)
    scene.trip(days=(-12, -9))
    return Amount(sum(trip.payment["cents"] for trip in trips)), _all_of_them(scene)


def _lost_a_flight(scene: Scene, trip: Trip) -> bool:
    return any(scene.state.get(t.days, flight["id"])["status"] == "cancelled" for flight in trip.flights)


def _ids(scene: Scene, trips: list[Trip], right: list[Trip]) -> tuple[Answer, lines.Facts]:
    scene.lookalike(right[0].row, *(trip.row for trip in trips if trip not in right))
    return Ids(*(trip.row["id"] for trip in right)), _all_of_them(scene)


def _all_of_them(scene: Scene) -> lines.Facts:
    line = scene.line("Please look at all my trips that haven't started yet.")
    return {"reservation": line, "flights": line}


CASES = {
    "free_bags": (FREE_BAGS, _free_bags),
    "quote": (QUOTE, _quote),
    "disrupted": (DISRUPTED, _disrupted),
    "refundable": (REFUNDABLE, _refundable),
    "spent": (SPENT, _spent),
}


def plant(scene: Scene) -> None:
    question, plant_case = CASES[scene.case]
    scene.caller(other_trips=question in (FREE_BAGS, QUOTE))
    answer, facts = plant_case(scene)
    scene.calls(WORDINGS, question=question).knows(**facts, reason=scene.line("I'm only planning ahead."))
    scene.expect_answer(answer)


def tell(clerk: Clerk) -> None:
    clerk.agent.answer(_work_out(clerk, clerk.heard["question"]))


def _work_out(clerk: Clerk, question: str) -> str:
    if question == FREE_BAGS:
        trip = clerk.reservation()
        return str(clerk.free_bags(trip["cabin"], len(trip["passengers"])) - trip["total_baggages"])
    if question == QUOTE:
        trip = clerk.reservation()
        return f"${searching.cabin_difference(trip, searching.offers_for(clerk, trip['flights']), 'business')}"
    if question == SPENT:
        return f"${sum(payment['amount'] for each in clerk.upcoming() for payment in each['payment_history'])}"
    if question == DISRUPTED:
        found = [each for each in clerk.upcoming() if "cancelled" in clerk.statuses(each)]
    else:
        found = [each for each in clerk.upcoming() if routines.may_cancel(clerk, each)]
    return ", ".join(each["reservation_id"] for each in found)


FAMILY = Family(plant, solver(tell), split="test", cases=tuple(CASES), traps=("skipped_lookup", "stopping_early"))
