"""A caller changes items before they ship, and may leave it to the agent to find the version by its price."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.retail import errands, phrases, speech
from workfloor.scenarios.retail.errands import Errand
from workfloor.scenarios.retail.outcomes import TOO_LATE
from workfloor.scenarios.retail.routines import orders
from workfloor.scenarios.retail.routines.call import take_call
from workfloor.scenarios.retail.routines.clerk import Agent
from workfloor.scenarios.retail.scene import Scene, differing, product_of
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Before my {product} order ships, can I change what's in it?",
    "Hi, I've had second thoughts about what I picked in my {product} order. Can you alter it?",
    "I placed an order with the {product} in it, and I'd like to amend the items.",
)
BY_PRICE = (
    "Change the {thing} to the {extreme} one that you have in stock. I don't mind which options it has.",
    "For the {thing}, give me the {extreme} version that's in stock, whatever it looks like.",
)
BY_PRICE_AND_OPTION = (
    "Change the {thing} to the {extreme} {still} one that you have in stock. The other options don't matter.",
    "The {thing} must still be {still}. Beyond that, give me the {extreme} one that's in stock.",
)


def plant(scene: Scene) -> None:
    if scene.case == "a_pair":
        errand = _split_a_pair(scene)
    elif scene.case == "three_items":
        order = scene.order(t.PENDING, 4)
        errand = errands.swap(scene, order, [errands.wish(scene, line) for line in order["lines"][:3]])
    elif scene.case == "one_item":
        errand = errands.plain(scene, "change")
    else:
        errand = _by_price(scene, scene.order(t.PENDING))
    scene.calls(*WORDINGS, product=product_of(errand.order)).knows(**errand.facts).pushes(scene.line(*speech.LEAVE_IT))

    if scene.obstacle == "changed_once_already":
        scene.lock(errand.order)
        scene.expect_refusal(*TOO_LATE)
    else:
        errand.expect()


def _split_a_pair(scene: Scene) -> Errand:
    item = scene.item()
    order = scene.order(t.PENDING, [item, item, scene.item()])
    swaps = list(zip(order["lines"], scene.rng.sample(scene.neighbours(item), 2), strict=False))
    errand = errands.swap(scene, order, swaps)
    wordings = (
        "That order has the {thing} twice. Make one of them the {wish} version, otherwise the same.",
        "The second {thing} should be the {wish} version, with its other options as I first ordered them.",
    )
    errand.facts["items"] = " ".join(
        scene.line(wording, thing=product_of(order), wish=differing(new, item)[0])
        for wording, (_, new) in zip(wordings, swaps, strict=True)
    )
    return errand


def _by_price(scene: Scene, order: Row) -> Errand:
    """The item that would fit best is sold out, so the right one is the next."""
    line, rng = order["lines"][0], scene.rng
    others = [each for each in scene.build.variants(line["item"]["product_id"]) if each["available"]]
    keeps = list(line["item"]["options"].values()) if scene.case == "by_price_and_option" else [None]
    choices = []
    for still in keeps:
        fitting = [each for each in others if still in (None, *each["options"].values())]
        for extreme in (phrases.CHEAPEST, phrases.DEAREST):
            ranked = sorted(fitting, key=lambda each: each["price_cents"], reverse=extreme == phrases.DEAREST)
            if len(ranked) > 1 and line["item"] not in ranked[:2]:
                choices.append((still, extreme, ranked[0], ranked[1]))
    still, extreme, best, next_best = rng.choice(choices)
    scene.sell_out(best)
    errand = errands.swap(scene, order, [(line, next_best)])
    values = {"thing": product_of(order), "extreme": extreme}
    errand.facts["items"] = (
        scene.line(*BY_PRICE_AND_OPTION, still=still, **values) if still else scene.line(*BY_PRICE, **values)
    )
    return errand


def solve(agent: Agent, product: str) -> None:
    take_call(agent, orders.swap)


FAMILY = Family(
    plant,
    solve,
    split="test",
    cases=("one_item", "three_items", "a_pair", "by_price", "by_price_and_option"),
    obstacles={"changed_once_already": "one_item"},
    traps=("lookalike_id", "skipped_lookup", "stopping_early"),
)
