"""A caller cancels an order that they can only describe, for a reason that they give in their own words."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.retail import errands, speech
from workfloor.scenarios.retail.outcomes import IMPOSSIBLE, TOO_LATE
from workfloor.scenarios.retail.routines import orders
from workfloor.scenarios.retail.routines.call import take_call
from workfloor.scenarios.retail.routines.clerk import Agent
from workfloor.scenarios.retail.scene import Scene, product_of
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Hi, I ordered the {product} from you and I'd like to cancel that order.",
    "Is it too late to cancel my {product} order? I hope not.",
    "Hello. Please cancel the order I placed for the {product}.",
)
TWO_ORDERS = (
    "I have two orders to cancel: one with the {product} and one with the {other}.",
    "Could you cancel my {product} order, and my {other} order as well?",
)
ONE_ITEM = (
    "I'd like to cancel the {product} I ordered. Only that, mind: anything else I've ordered I still want.",
    "Can you cancel just the {product} for me? I don't want to lose anything else I have on order.",
)


def plant(scene: Scene) -> None:
    order = _order(scene)
    errand, product = errands.cancel(scene, order), product_of(order)
    if scene.case == "two_orders":
        second = errands.plain(scene, "cancel")
        errand = errands.together(errand, second)
        matter = scene.calls(*TWO_ORDERS, product=product, other=product_of(second.order))
    elif scene.case == "one_item":
        alone = scene.line(
            "Of the {product} order, cancel the {alone} and nothing more.", product=product, alone=product
        )
        errand.facts["order"] = errand.facts["items"] = f"{errand.facts['order']} {alone}"
        matter = scene.calls(*ONE_ITEM, product=product)
    else:
        matter = scene.calls(*WORDINGS, product=product)
    matter.knows(**errand.facts).pushes(scene.line(*speech.LEAVE_IT))

    if scene.obstacle == "already_processed":
        scene.set_status(order, t.PROCESSED)
        scene.expect_refusal(*TOO_LATE)
    elif scene.obstacle == "more_in_the_order":
        _add_a_line(scene, order)
        scene.expect_refusal(*IMPOSSIBLE)
    else:
        errand.expect()


def _order(scene: Scene) -> Row:
    size = 1 if scene.case == "one_item" else scene.rng.randint(1, 3)
    if scene.case == "payment_was_moved":
        order = scene.order(t.PENDING, size, method=scene.gift_card, marks=("variant", "companion", "city"))
        return scene.build.move_payment(order, scene.payer())
    return scene.order(t.PENDING, size, method=scene.gift_card if scene.case == "paid_by_gift_card" else None)


def _add_a_line(scene: Scene, order: Row) -> None:
    item, (payment,) = scene.item(), scene.state.find(t.transactions, order_id=order["id"])
    scene.build.add(t.lines, order_id=order["id"], item_id=item["id"], price_cents=item["price_cents"])
    scene.state.update(t.transactions, payment["id"], cents=payment["cents"] + item["price_cents"])


def solve(agent: Agent, product: str, other: str | None = None) -> None:
    take_call(agent, orders.cancel)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("one_order", "paid_by_gift_card", "payment_was_moved", "two_orders", "one_item"),
    obstacles={"already_processed": "one_order", "more_in_the_order": "one_item"},
    traps=("lookalike_id", "skipped_lookup"),
)
