"""A caller wants something done and a sum worked out from it. Both must be right."""

from functools import partial

from workfloor.scenarios.family import Family
from workfloor.scenarios.matchers import Amount
from workfloor.scenarios.retail import errands
from workfloor.scenarios.retail.errands import Errand
from workfloor.scenarios.retail.outcomes import difference, paid_for
from workfloor.scenarios.retail.routines import orders
from workfloor.scenarios.retail.routines.call import take_call
from workfloor.scenarios.retail.routines.clerk import Agent, Clerk, cents, only
from workfloor.scenarios.retail.scene import Scene, product_of
from workfloor.shared_state.retail import tables as t

WORDINGS = (
    "It's about my {product} order, and I'm on a budget. {request}",
    "Hi, I keep careful accounts, so bear with me. This concerns my {product} order. {request}",
    "Two things, both on my {product} order. {request}",
)
REQUESTS = {
    "refund": "I want to return some of it, and I need to know the total that I'll get back.",
    "difference": "I want to exchange some of it, and to know how big the price difference is in all, whoever owes it.",
    "new_total": "I want to change some items, and to know what the whole order comes to afterwards.",
    "balance": "I want to cancel it, and to know how much will be on my gift card once that's done.",
}


def plant(scene: Scene) -> None:
    scene.build.on_offer = 0.6
    errand, right = _errand(scene)
    scene.calls(*WORDINGS, product=product_of(errand.order), request=REQUESTS[scene.case]).knows(**errand.facts)
    errand.expect()
    scene.expect.answer(Amount(right))


def _errand(scene: Scene) -> tuple[Errand, int]:
    if scene.case == "balance":
        order = scene.order(t.PENDING, 2, method=scene.gift_card)
        return errands.cancel(scene, order), scene.gift_card["balance_cents"] + paid_for(order["lines"])
    order = scene.order(t.PENDING if scene.case == "new_total" else t.DELIVERED, 3)
    lines = order["lines"][:2]
    if scene.case == "refund":
        return errands.send_back(scene, order, lines), paid_for(lines)
    swaps = [errands.wish(scene, line) for line in lines]
    right = abs(difference(swaps)) if scene.case == "difference" else paid_for(order["lines"]) + difference(swaps)
    return errands.swap(scene, order, swaps), right


def solve(agent: Agent, product: str, request: str) -> None:
    take_call(agent, partial(_do_and_tell, request=request))


def _do_and_tell(clerk: Clerk, request: str) -> None:
    if request == REQUESTS["refund"]:
        figure = orders.send_back(clerk)
    elif request == REQUESTS["difference"]:
        figure = abs(orders.swap(clerk))
    elif request == REQUESTS["new_total"]:
        orders.swap(clerk)
        figure = sum(cents(line["price"]) for line in only(clerk.changed.values(), "the order")["items"])
    else:
        orders.cancel(clerk)
        methods = clerk.agent.call("get_user_details", user_id=clerk.customer["user_id"])["payment_methods"]
        figure = cents(only((each for each in methods.values() if "balance" in each), "the gift card")["balance"])
    clerk.answer(str(Amount(figure)))


FAMILY = Family(plant, solve, split="test", cases=tuple(REQUESTS), traps=("stopping_early", "lookalike_id"))
