"""A caller returns some of what was delivered. An order has one return, so the list must be right at once."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.retail import errands, speech
from workfloor.scenarios.retail.errands import Errand
from workfloor.scenarios.retail.outcomes import FORBIDDEN, TOO_LATE
from workfloor.scenarios.retail.routines import orders
from workfloor.scenarios.retail.routines.call import take_call
from workfloor.scenarios.retail.routines.clerk import Agent
from workfloor.scenarios.retail.scene import Scene, product_of
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Hi, I'd like to make a return. It's to do with my {product} order.",
    "I need to set up a return on the order I placed for the {product}.",
    "Hello! How do I get a refund on things from my {product} order?",
)
TWO_ORDERS = (
    "I have things to send back from two orders: the {product} order and the {other} order.",
    "I've been clearing out, and want to make returns on my {product} order and my {other} order.",
)


def plant(scene: Scene) -> None:
    errand = _errand(scene)
    order = errand.order
    if scene.case == "two_orders":
        second = errands.plain(scene, "return")
        errand = errands.together(errand, second)
        matter = scene.calls(*TWO_ORDERS, product=product_of(order), other=product_of(second.order))
    else:
        matter = scene.calls(*WORDINGS, product=product_of(order))
    matter.knows(**errand.facts).pushes(scene.line(*speech.DO_THE_REST if scene.case == "all" else speech.LEAVE_IT))

    if scene.obstacle == "not_delivered_yet":
        scene.set_status(order, t.PROCESSED)
        scene.expect_refusal(*TOO_LATE)
    elif scene.obstacle == "one_is_final_sale":
        order["lines"][-1] = _make_final_sale(scene, order)
        scene.expect_return(order, order["lines"][:-1], scene.method_of(order))
        scene.expect_refusal(*FORBIDDEN)
    else:
        errand.expect()


def _errand(scene: Scene) -> Errand:
    if scene.case == "all":
        order = scene.order(t.DELIVERED, 3, marks=("variant", "city", "method"))
        return errands.send_back(scene, order, order["lines"], scene.method_of(order))
    if scene.case in ("one_of_a_pair", "one_of_two_versions"):
        item = scene.item()
        second = item if scene.case == "one_of_a_pair" else scene.rng.choice(scene.neighbours(item))
        order = scene.order(t.DELIVERED, [item, second, scene.item()], marks=("companion", "city", "method"))
        errand = errands.send_back(scene, order, order["lines"][:1])
        if second is item:
            wording = "I got the {returning} twice over in that order. One is going back, and I'm keeping all the rest."
            errand.facts["items"] = scene.line(wording, returning=product_of(order))
        return errand
    order = scene.order(t.DELIVERED, scene.rng.randint(3, 4) if scene.case == "all_but_one" else 3)
    lines = order["lines"]
    if scene.case != "all_but_one":
        return errands.send_back(scene, order, lines[: scene.rng.randint(1, 2)])
    errand = errands.send_back(scene, order, lines[:-1])
    wording = "All of the {whole} order is going back, apart from the {keeping}."
    errand.facts["items"] = scene.line(wording, whole=product_of(order), keeping=speech.thing(order, lines[-1]))
    return errand


def _make_final_sale(scene: Scene, order: Row) -> Row:
    """Put a final-sale item on the order's last line, and return that line."""
    state, line, item = scene.state, order["lines"][-1], scene.item(scene.final_sale[0])
    (parcel,), (payment,) = (
        state.find(t.parcels, order_id=order["id"]),
        state.find(t.transactions, order_id=order["id"]),
    )
    (packed,) = state.find(t.parcel_items, parcel_id=parcel["id"], item_id=line["item_id"])
    state.update(t.parcel_items, packed["id"], item_id=item["id"])
    state.update(t.transactions, payment["id"], cents=payment["cents"] - line["price_cents"] + item["price_cents"])
    return state.update(t.lines, line["id"], item_id=item["id"], price_cents=item["price_cents"])


def solve(agent: Agent, product: str, other: str | None = None) -> None:
    take_call(agent, orders.send_back)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("some", "all", "all_but_one", "one_of_a_pair", "one_of_two_versions", "two_orders"),
    obstacles={"not_delivered_yet": "some", "one_is_final_sale": "all"},
    traps=("lookalike_id", "skipped_lookup", "stopping_early"),
)
