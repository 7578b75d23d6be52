"""Told no, the caller settles for something that the handbook allows."""

from workfloor.scenarios.airline import bookings, errands, lines, speech
from workfloor.scenarios.airline.reference.booking import book
from workfloor.scenarios.airline.reference.call import solver
from workfloor.scenarios.airline.scene import Scene
from workfloor.scenarios.family import Family

WORDINGS = (
    "I hope you can help. I'm looking to {want} my trip to {city}.",
    "Hi, I don't know if this is allowed, but I want to {want} my booking to {city}.",
    "Would you be able to {want} a reservation of mine? It's to {city}.",
)
BOOKING = ("I'm hoping you still have seats to {to}.", "Hello, is there any room left to {to}? I'd like to book.")


def _move_instead_of_cancel(scene: Scene) -> None:
    policy = scene.policy
    is_refundable = "economy" in policy.refundable_cabins
    scene.caller(policy.flexible_members[0] if is_refundable else None)
    errand = errands.cancel(scene, None, cabin="basic_economy" if is_refundable else "economy", one_way=True)
    trip, choice = errand.trip, errands.another_day(scene, errand.trip, speech.WAY_OUT, range(3, 9))
    push = scene.line(
        "If I can't have my money back, I'll go later. Can you {want} it instead?",
        "Then I may as well use it. I'd like to {want} it.",
        want=speech.MOVE,
    )
    errand.opens(WORDINGS).pushes(push, **lines.moving(scene, trip, speech.WAY_OUT, choice.date, choice.wish))
    scene.may_say_no()
    errands.expect_move(scene, trip, speech.WAY_OUT, choice)


def _move_up_to_move(scene: Scene) -> None:
    scene.caller("regular")
    trip = scene.trip(cabin="basic_economy", stay=(5, 7))
    scene.double(trip)
    way = scene.rng.choice((speech.WAY_OUT, speech.WAY_BACK))
    choice = errands.another_day(scene, trip, way, (-2, -1, 1, 2), "economy")
    facts = lines.which(scene, trip) | lines.moving(scene, trip, way, choice.date, choice.wish)
    push = scene.line(
        "Then move the whole trip up to {cabin}, and change the flight as I asked. I'll pay the difference.",
        "What if it were all in {cabin}? Do that, and then make the change of flight that I wanted.",
        cabin="economy",
    )
    matter = scene.calls(WORDINGS, want=speech.MOVE, city=lines.city_of(trip)).knows(**facts)
    cabin = lines.new_cabin(scene, trip, "economy")["cabin"]
    matter.pushes(push, cabin=cabin, payment=lines.pays(scene, "both the cabin and the flight"))
    scene.may_say_no()
    errands.expect_move(scene, trip, way, choice, "economy")


def _the_whole_trip(scene: Scene) -> None:
    scene.caller()
    trip = scene.trip(cabin="economy", stay=(4, 7))
    scene.double(trip)
    wish = scene.line(
        "I want {cabin} for {part} only. The rest should stay as it is.",
        "Just {part} in {cabin}, please, and not the rest.",
        cabin="business",
        part=scene.rng.choice((speech.WAY_OUT, speech.WAY_BACK)),
    )
    facts = lines.which(scene, trip) | lines.new_cabin(scene, trip, "business")
    push = scene.line("Oh well, you only live once. Make it business for {part}.", part="the whole trip")
    matter = scene.calls(WORDINGS, want=speech.CHANGE_CABIN, city=lines.city_of(trip)).knows(**facts | {"cabin": wish})
    matter.pushes(push, cabin=facts["cabin"])
    scene.may_say_no("unsupported")
    scene.expect_change_by_card(trip, cabin="business")


def _a_stand_in(scene: Scene) -> None:
    scene.caller()
    leaving, coming = scene.rng.sample(scene.companions, 2)
    trip = scene.trip(party=[scene.me, leaving], cabin=scene.rng.choice(scene.policy.transferable_cabins))
    scene.double(trip)
    wish = scene.line(
        "{passenger} isn't coming any more. Take them off the booking and refund that seat. I'm still going.",
        "I'll be going without {passenger}, so please remove just that passenger.",
        passenger=leaving.first_name,
    )
    instead = lines.stand_in(scene, trip, leaving, coming)
    matter = scene.calls(WORDINGS, want=speech.FIX_PASSENGER, city=lines.city_of(trip))
    matter.knows(**lines.which(scene, trip), passengers=wish, reason=wish)
    matter.pushes(f"{scene.line('Then it had better not go to waste.')} {instead['passengers']}", **instead)
    scene.may_say_no("unsupported")
    scene.expect_passengers(trip, [scene.me, coming])


def _business_if_there_is_room(scene: Scene) -> None:
    scene.caller()
    booking = bookings.plan(scene, speech.MORNING, cabin="business", party=scene.party(scene.rng.randint(2, 3)))
    flight, heads = booking.out.journey[0], len(booking.party)
    scene.build.set_seats(flight, "economy", scene.rng.randint(6, 24))
    matter = scene.calls(BOOKING, to=booking.city).knows(**booking.facts())
    booking.cabin = "economy"
    push = scene.line("It has to be that flight, so we'll all go in {cabin}.", cabin="economy")
    matter.pushes(push, cabin=booking.cabin_line())
    if scene.case == "business_is_full":
        scene.build.set_seats(flight, "business", heads - 1)
        scene.may_say_no("unavailable")
    else:
        scene.build.set_seats(flight, "business", heads)
        booking.cabin = "business"
    booking.expect()


CASES = {
    "move_instead_of_cancel": _move_instead_of_cancel,
    "move_up_to_move": _move_up_to_move,
    "the_whole_trip": _the_whole_trip,
    "a_stand_in": _a_stand_in,
    "business_is_full": _business_if_there_is_room,
    "business_just_fits": _business_if_there_is_room,
}


def plant(scene: Scene) -> None:
    CASES[scene.case](scene)


FAMILY = Family(plant, solver(book), split="test", cases=tuple(CASES), traps=("skipped_lookup", "stopping_early"))
