"""A caller exchanges delivered items for versions that they describe only by what is to differ."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.retail import errands, speech
from workfloor.scenarios.retail.outcomes import RUN_OUT, TOO_LATE
from workfloor.scenarios.retail.routines import orders
from workfloor.scenarios.retail.routines.call import take_call
from workfloor.scenarios.retail.routines.clerk import Agent
from workfloor.scenarios.retail.scene import Scene, product_of
from workfloor.shared_state.retail import tables as t

WORDINGS = (
    "My {product} order arrived, and I'd like to make an exchange.",
    "Hi there. Do you do exchanges? It's about the order I got with the {product}.",
    "I've unpacked my {product} order, and I need to trade something in it for a different version.",
)


def plant(scene: Scene) -> None:
    case = scene.case
    if case == "one_of_two_versions":
        item = scene.item()
        order = scene.order(t.DELIVERED, [item, scene.rng.choice(scene.neighbours(item, 2))], marks=("city", "method"))
    else:
        order = scene.order(t.DELIVERED, 3 if case == "two_items" else 2)
    lines = order["lines"][: 2 if case == "two_items" else 1]
    swaps = [errands.wish(scene, line, 2 if case == "two_options" else 1) for line in lines]
    # With one of two items sold out, the difference may change sides, and the method that paid suits both.
    method = scene.method_of(order) if case == "two_items" else None
    errand = errands.swap(scene, order, swaps, method)
    matter = scene.calls(*WORDINGS, product=product_of(order)).knows(**errand.facts)
    matter.pushes(scene.line(*speech.DO_THE_REST if case == "two_items" else speech.LEAVE_IT))

    if scene.obstacle == "one_is_sold_out":
        scene.sell_out(swaps[0][1])
        scene.expect_exchange(order, swaps[1:], scene.method_of(order))
        scene.expect_refusal(*RUN_OUT)
    elif scene.obstacle == "return_under_way":
        scene.state.update(t.lines, order["lines"][-1]["id"], returned=True)
        scene.state.update(t.orders, order["id"], status=t.RETURNING, settled_by_id=order["method_id"])
        scene.expect_refusal(*TOO_LATE)
    else:
        errand.expect()


def solve(agent: Agent, product: str) -> None:
    take_call(agent, orders.swap)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("one_option", "two_options", "two_items", "one_of_two_versions"),
    obstacles={"one_is_sold_out": "two_items", "return_under_way": "one_option"},
    traps=("lookalike_id", "skipped_lookup"),
)
