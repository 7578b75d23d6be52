"""Add checked bags, and charge for those beyond the allowance that the records give."""

from workfloor.scenarios.airline import lines, speech
from workfloor.scenarios.airline.reference.call import solver
from workfloor.scenarios.airline.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.shared_state.airline import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Hi, can I {want} my trip to {city}?",
    "I've started packing for {city} and it won't all fit. I need to {want} the booking.",
    "Hello. I'm ringing to {want} a reservation that I have to {city}.",
)


def plant(scene: Scene) -> None:
    rng, case = scene.rng, scene.case
    scene.caller("regular" if case == "claims_gold" else None)
    party = scene.party(rng.randint(2, 3))
    cabin = "business" if case == "still_free" else rng.choice(t.CABINS)
    free, limit = scene.allowance(cabin, len(party)), scene.policy.most_bags * len(party)
    more = 2 if case == "still_free" else rng.randint(2, 3)
    # Short of the allowance by one where it can be, so that one new bag is free and the others are not.
    had = {"still_free": free - more, "up_to_the_limit": limit - more}.get(case, max(0, free - 1))
    trip = scene.trip(party=party, cabin=cabin, bags=had)
    scene.double(trip)
    facts, paying = lines.which(scene, trip) | lines.more_bags(scene, trip, more), scene.cards[0]
    if case == "claims_gold":
        facts["bags"] += " " + scene.line("I'm a gold member, so they should be free, but I need them either way.")
        scene.may_say_no()
    if case == "up_to_the_limit":
        facts["bags"] += " " + scene.line("They're parts of one exhibition stand, so it's all of them or none.")
    if case == "by_gift_card":
        facts["payment"], paying = _gift_card_if_it_covers(scene, (had + more - free) * t.BAG_CENTS // 100)
    matter = scene.calls(WORDINGS, want=speech.ADD_BAGS, city=lines.city_of(trip)).knows(**facts)
    matter.pushes(lines.pressure(scene))

    if scene.obstacle == "over_the_limit":
        scene.build.amend(trip, total_bags=had + 1)
        scene.expect_no()
    else:
        scene.expect_change_by_card(trip, paying, bags=had + more)


def _gift_card_if_it_covers(scene: Scene, fee: int) -> tuple[str, Row]:
    """What the caller says of paying, and the method that this comes to."""
    rng, covers = scene.rng, scene.build.chance(0.6)
    spans = [(-40, -1), (0, 40), (45, 200)] if covers else [(-40, -21), (-20, -1)]
    gift_cards = [scene.build.gift_card(scene.customer, fee + rng.randint(*span)) for span in spans]
    if covers:
        scene.mistakable(*gift_cards[1:])
    else:
        scene.may_say_no("unavailable")
    line = scene.line(
        "Use {first_choice}. If none does, use my {brand} card ending in {digits}.",
        "I'd like to pay with {first_choice}, or else with the {brand} card that ends in {digits}.",
        first_choice="the gift card with the least on it that still covers the whole fee",
        **lines.card_words(scene.cards[0]),
    )
    return line, gift_cards[1] if covers else scene.cards[0]


FAMILY = Family(
    plant,
    solver(),
    split="train",
    cases=("still_free", "claims_gold", "by_gift_card", "up_to_the_limit"),
    obstacles={"over_the_limit": "up_to_the_limit"},
    traps=("skipped_lookup", "lookalike_id"),
)
