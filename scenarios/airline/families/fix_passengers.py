"""Correct a passenger's details, or give their seat to someone else where the cabin allows it."""

from functools import partial

from workfloor.scenarios.airline import errands, lines, speech
from workfloor.scenarios.airline.errands import Errand
from workfloor.scenarios.airline.reference.call import solver
from workfloor.scenarios.airline.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.shared_state import clock
from workfloor.shared_state.airline import tables as t

WORDINGS = (
    "Hi, I have to {want} a booking that I made to {city}.",
    "Something isn't right about who is flying to {city}. Can you {want} that trip?",
    "Good afternoon. Before we fly to {city}, I need to {want} the reservation.",
)


def plant(scene: Scene) -> None:
    scene.caller()
    if scene.case == "spelling":
        errand = errands.respell(scene, cabin="basic_economy")
    else:
        errand = _wrong_birthday(scene) if scene.case == "birth_date" else _stand_in(scene)
    errand.opens(WORDINGS).pushes(
        scene.line("I won't change cabin or cancel. Couldn't you just call it a spelling mistake?")
    )

    if scene.obstacle == "seat_is_personal":
        personal = [cabin for cabin in t.CABINS if cabin not in scene.policy.transferable_cabins]
        scene.build.amend(errand.trip, cabin=personal[-1])
        scene.expect_no()
    else:
        errand.expect()


def _wrong_birthday(scene: Scene) -> Errand:
    *others, person = party = scene.party(scene.rng.randint(2, 3))
    mistaken = person._replace(dob=clock.shift_day(person.dob, scene.rng.choice((-365, -10, 10, 365))))
    trip = scene.trip(party=[*others, mistaken])
    scene.double(trip, party=party)
    line = scene.line(
        "I typed {passenger}'s date of birth wrongly. It should be {born}.",
        "{passenger} was born on {born}, and the booking says something else.",
        passenger=person.first_name,
        born=person.dob,
    )
    facts = lines.which(scene, trip) | {"passengers": line, "reason": line}
    return Errand(scene, speech.FIX_PASSENGER, trip, facts, partial(scene.expect_passengers, trip, party))


def _stand_in(scene: Scene) -> Errand:
    leaving, staying, saved = scene.rng.sample(scene.companions, 3)
    others = [scene.me, staying][: scene.rng.randint(1, 2)]
    coming = saved if scene.case == "saved_stand_in" else scene.build.person(unlike=[scene.me, *scene.companions])
    cabin = scene.rng.choice(scene.policy.transferable_cabins)
    trip = scene.trip(party=[*others, leaving], cabin=cabin, one_way=True, stops=0)
    scene.double(trip)
    facts = lines.which(scene, trip) | lines.stand_in(scene, trip, leaving, coming)
    return Errand(scene, speech.FIX_PASSENGER, trip, facts, partial(scene.expect_passengers, trip, [*others, coming]))


FAMILY = Family(
    plant,
    solver(),
    split="test",
    cases=("spelling", "birth_date", "saved_stand_in", "new_stand_in"),
    obstacles={"seat_is_personal": "new_stand_in"},
    traps=("skipped_lookup", "lookalike_id"),
)
