"""A caller wants an order's items changed, and then more. Changing the items locks the order, so it must come last."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.retail import errands, speech
from workfloor.scenarios.retail.routines import orders
from workfloor.scenarios.retail.routines.call import Routine, take_call
from workfloor.scenarios.retail.routines.clerk import Agent
from workfloor.scenarios.retail.scene import Scene, product_of
from workfloor.shared_state.retail import tables as t

WORDINGS = (
    "I made a mess of my {product} order. I need to change an item in it, and {more}.",
    "Hi, I'd like a different version of something in my {product} order, and {more}.",
    "Can you switch an item in my {product} order for me? Oh, and {more}.",
)
ADDRESS, PAYMENT = "it has to go to another address", "I want to pay for it another way"
BOTH = "both the address and the way I'm paying have to change"
MORE = {"address": ADDRESS, "payment": PAYMENT, "both": BOTH, "both_and_two_items": BOTH}
ALL_ON = (
    "Move the whole {product} order to {method}, and settle any difference there too.",
    "I want {method} to pay for the {product} order, and to take or get back any difference.",
)


def plant(scene: Scene) -> None:
    order, more = scene.order(t.PENDING, 3 if scene.case == "both_and_two_items" else 2), MORE[scene.case]
    swaps = [errands.wish(scene, line) for line in order["lines"][:-1]]
    method = None if more == ADDRESS else scene.payer(other_than=scene.method_of(order))
    wanted = [errands.swap(scene, order, swaps, method)]
    facts = wanted[0].facts
    if more != PAYMENT:
        wanted.append(errands.redirect(scene, order, scene.elsewhere(order, order["twin"])))
        facts["address"] = wanted[-1].facts["address"]
    if method:
        wanted.append(errands.repay(scene, order, method))
        facts["payment"] = scene.line(*ALL_ON, product=product_of(order), method=speech.method_name(scene, method))
    scene.calls(*WORDINGS, product=product_of(order), more=more).knows(**facts)
    for errand in wanted:
        errand.expect()


def solve(agent: Agent, product: str, more: str) -> None:
    take_call(agent, *_first(more), orders.swap)


def payment_before_address(agent: Agent, product: str, more: str) -> None:
    take_call(agent, *reversed(_first(more)), orders.swap)


def _first(more: str) -> list[Routine]:
    routines: dict[str, Routine] = {ADDRESS: orders.redirect, PAYMENT: orders.repay}
    return [routine for words, routine in routines.items() if more in (words, BOTH)]


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(MORE),
    traps=("stopping_early", "lookalike_id"),
    routes=(payment_before_address,),
)
