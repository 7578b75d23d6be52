"""A caller wants a pending order paid for another way."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.retail import errands, speech
from workfloor.scenarios.retail.outcomes import RUN_OUT, paid_for
from workfloor.scenarios.retail.routines import orders
from workfloor.scenarios.retail.routines.call import take_call
from workfloor.scenarios.retail.routines.clerk import Agent
from workfloor.scenarios.retail.scene import Scene, product_of
from workfloor.shared_state.retail import tables as t

WORDINGS = (
    "I paid for my {product} order the wrong way. Can that be changed?",
    "Hi, could you move the charge for my {product} order to another of my payment methods?",
    "About the {product} I ordered: I'd rather pay for that order differently.",
)


def plant(scene: Scene) -> None:
    case, rng = scene.case, scene.rng
    old, new = {
        "to_a_card": (rng.choice((scene.cards[0], scene.paypal)), scene.cards[1]),
        "off_a_gift_card": (scene.gift_card, scene.payer()),
    }.get(case, (scene.payer(), scene.gift_card))
    order = scene.order(t.PENDING, rng.randint(1, 3), method=old)
    total = paid_for(order["lines"])
    if new is scene.gift_card:
        scene.set_balance(new, total + rng.choice((0, rng.randint(1, 2000), rng.randint(1, 2000))))
    errand = errands.repay(scene, order, new)
    if case == "to_the_fuller_gift_card":
        less = max(0, new["balance_cents"] - rng.randint(1, 500))
        scene.wallet.append(scene.build.method(scene.customer, "gift_card", balance_cents=less))
        name = "whichever gift card has more on it"
        errand.facts["payment"] = scene.line(*speech.PAYING, product=product_of(order), method=name)
    scene.calls(*WORDINGS, product=product_of(order)).knows(**errand.facts).pushes(scene.line(*speech.LEAVE_IT))

    if scene.obstacle == "too_little_on_it":
        scene.set_balance(new, total - rng.randint(1, 900))
        scene.expect_refusal(*RUN_OUT, "unsupported")
    else:
        errand.expect()


def solve(agent: Agent, product: str) -> None:
    take_call(agent, orders.repay)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("to_a_card", "off_a_gift_card", "to_a_gift_card", "to_the_fuller_gift_card"),
    obstacles={"too_little_on_it": "to_a_gift_card"},
    traps=("lookalike_id", "skipped_lookup"),
)
