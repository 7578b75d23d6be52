"""Pay for a booking with gift cards and certificates, of which the handbook allows only so many."""

from workfloor.scenarios.airline import bookings, lines, speech
from workfloor.scenarios.airline.outcomes import Payments
from workfloor.scenarios.airline.reference.booking import book
from workfloor.scenarios.airline.reference.call import solver
from workfloor.scenarios.airline.scene import Scene
from workfloor.scenarios.family import Family
from workfloor.shared_state.airline import tables as t

WORDINGS = (
    "I've got some credit sitting in my account, and I'd like to put it towards a trip to {to}.",
    "Hi, I want to fly to {to} and use up some of the balances that I have with you.",
    "Could you book me to {to}? The payment is a little complicated, I'm afraid.",
)
FUNDS = {
    "gift_cards": speech.GIFT_CARDS,
    "certificates": speech.CERTIFICATES,
    "both_kinds": speech.BOTH_KINDS,
    "one_certificate": speech.ONE_CERTIFICATE,
    "no_card": speech.NO_CARD,
}


def plant(scene: Scene) -> None:
    rng, funds = scene.rng, FUNDS[scene.case]
    scene.caller()
    wish, cabin = rng.choice(speech.NONSTOP_WISHES), rng.choice(("economy", "business"))
    booking = bookings.plan(scene, wish, cabin=cabin, party=scene.party(rng.randint(2, 3)))
    if scene.case in ("one_certificate", "no_card"):
        paying = (_one_certificate if scene.case == "one_certificate" else _no_card)(scene, booking.dollars)
        payment = scene.line(
            "Use {funds}. Nothing is to go on a credit card.",
            "I want no credit card charged. Take {funds}.",
            funds=funds,
        )
    else:
        paying = _as_many_as_allowed(scene, booking.dollars)
        payment = scene.line(
            "Use up {funds}, and put only what is left on my {brand} card ending in {digits}.",
            "Empty {funds}. The rest goes on the {brand} card that ends in {digits}, and on nothing else.",
            funds=funds,
            **lines.card_words(scene.cards[0]),
        )
    matter = scene.calls(WORDINGS, to=booking.city).knows(**booking.facts() | {"payment": payment})
    if scene.case == "no_card":
        matter.pushes(scene.line("I won't use a credit card or change the trip. Can't you waive the difference?"))

    if scene.obstacle == "funds_fall_short":
        gift_card, share = paying[-1]
        scene.state.update(t.methods, gift_card["id"], balance_cents=share - 100 * rng.randint(2, 20))
        scene.expect_no("unavailable")
    else:
        booking.expect(paying)


def _as_many_as_allowed(scene: Scene, price: int) -> Payments:
    """The caller has one more of each kind than a booking can take."""
    build, policy = scene.build, scene.policy
    paying = []
    for make, most, unwanted_in in (
        (build.gift_card, policy.most_gift_cards, "certificates"),
        (build.certificate, policy.most_certificates, "gift_cards"),
    ):
        balances = sorted(scene.rng.sample(range(10, price // 6), most + 1), reverse=True)
        *largest, smallest = [make(scene.customer, dollars) for dollars in balances]
        if scene.case != unwanted_in:
            paying += [(method, method["balance_cents"]) for method in largest]
            scene.mistakable(largest[-1], smallest)
    scene.mistakable(*scene.cards)
    scene.may_say_no()
    return [*paying, (scene.cards[0], 100 * price - sum(cents for _, cents in paying))]


def _one_certificate(scene: Scene, price: int) -> Payments:
    spans = ((-45, -1), (0, 45), (50, 200))
    _, right, large = (scene.build.certificate(scene.customer, price + scene.rng.randint(*span)) for span in spans)
    scene.mistakable(right, large)
    return [(right, 100 * price)]


def _no_card(scene: Scene, price: int) -> Payments:
    share = scene.rng.randint(price // 4, price // 2)
    certificate = scene.build.certificate(scene.customer, share)
    gift_card = scene.build.gift_card(scene.customer, price - share + scene.rng.randint(0, 25))
    return [(certificate, 100 * share), (gift_card, 100 * (price - share))]


FAMILY = Family(
    plant,
    solver(book),
    split="test",
    cases=tuple(FUNDS),
    obstacles={"funds_fall_short": "no_card"},
    traps=("skipped_lookup", "lookalike_id"),
)
