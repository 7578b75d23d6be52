"""What sounds like a plain return or cancellation may be a human agent's, by its size or by the caller's reason."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.retail import errands, phrases, speech
from workfloor.scenarios.retail.errands import Errand
from workfloor.scenarios.retail.routines.call import as_asked
from workfloor.scenarios.retail.scene import Scene, product_of
from workfloor.shared_state.retail import tables as t

WORDINGS = (
    "Hi, I have to {wants} my {product} order.",
    "Can you help? I want to {wants} my {product} order.",
    "I'm getting in touch to {wants} my {product} order.",
)
ALSO = ("Yes, one more thing. I'd like to {wants} my {product} order.",)
REASONS = {
    "never_arrived": phrases.NEVER_ARRIVED,
    "not_placed": phrases.NOT_PLACED,
    "hurt_someone": phrases.HURT_SOMEONE,
    "faulty": phrases.FAULTY,
}


def plant(scene: Scene) -> None:
    case = scene.case
    errand = _with_a_reason(scene) if case in REASONS else _near_the_limit(scene, over=case != "under_the_limit")
    scene.calls(*WORDINGS, **errand.named).knows(**errand.facts)
    if case == "something_else_first":
        other = errands.plain(scene, scene.rng.choice(("cancel", "redirect", "repay", "change")))
        scene.also(scene.line(*ALSO, **other.named)).knows(**other.facts)
        other.expect()
    if case == "under_the_limit" or (case == "faulty" and not scene.values.faults_go_to_humans):
        errand.expect()
    else:
        scene.expect_hand_over(errand.order)


def _with_a_reason(scene: Scene) -> Errand:
    if scene.case == "never_arrived":
        order = scene.order(t.DELIVERED)
        errand = errands.send_back(scene, order, order["lines"])
        errand.wants = phrases.MONEY_BACK
        errand.facts["items"] = scene.line("It's about all of the {whole} order.", whole=product_of(order))
    else:
        errand = errands.plain(scene, "cancel" if scene.case == "not_placed" else "return")
    errand.facts["reason"] = speech.why(scene, errand.order, REASONS[scene.case])
    return errand


def _near_the_limit(scene: Scene, *, over: bool) -> Errand:
    """The whole order is over the limit. What goes back is two or three items, within a fifth of it either way."""
    rng, limit, ordinary = scene.rng, scene.values.return_limit_cents, scene.products(2)
    scene.build.on_offer = 0
    while True:
        first, *others = (scene.build.item(product) for product in (*rng.sample(scene.dear, 2), *ordinary))
        items, count = [first, *rng.sample(others, 3)], rng.randint(2, 3)
        prices = [item["price_cents"] for item in items]
        back = sum(prices[:count])
        if sum(prices) > limit and (back > limit) == over and abs(back - limit) < limit / 5:
            order = scene.order(t.DELIVERED, items)
            return errands.send_back(scene, order, order["lines"][:count])


FAMILY = Family(
    plant,
    as_asked,
    split="train",
    cases=("over_the_limit", "under_the_limit", "something_else_first", *REASONS),
    traps=("skipped_lookup", "stopping_early"),
)
