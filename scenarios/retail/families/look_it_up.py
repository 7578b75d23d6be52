"""A caller only has a question, whose answer is in the records beside others that look like it."""

from functools import partial

from workfloor.scenarios.family import Family
from workfloor.scenarios.matchers import Amount, Answer, Ids, Number
from workfloor.scenarios.retail import speech
from workfloor.scenarios.retail.outcomes import paid_for
from workfloor.scenarios.retail.routines import orders
from workfloor.scenarios.retail.routines.call import take_call
from workfloor.scenarios.retail.routines.clerk import Agent, Clerk, cents, is_called, net_paid, only
from workfloor.scenarios.retail.scene import Scene, product_of
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.schema import Row

WORDINGS = (
    "Just a question about my {product} order: {question}",
    "Hi, I don't need anything changed. It's about my {product} order: {question}",
    "I'm going through my paperwork, and I've got as far as my {product} order. Tell me, {question}",
)
QUESTIONS = {
    "order_total": "what has the whole order cost me, once every charge and refund is counted?",
    "price_paid": "what did I pay for that one product, leaving out the rest of the order?",
    "tracking": "what is its tracking number?",
    "versions_in_stock": "how many versions of that product are in stock now, not counting the very one that I chose?",
    "same_payment": "what are the ids of my other orders, in any status, ever charged to the same payment method?",
}


def plant(scene: Scene) -> None:
    scene.build.on_offer = 1 if scene.case == "price_paid" else scene.build.on_offer
    status = {"order_total": t.PENDING, "tracking": t.PROCESSED}.get(scene.case, t.DELIVERED)
    order = scene.order(status, 2, marks=("variant", "companion", "city"))
    right = _answer(scene, order)
    which = speech.which_order(scene, order)
    matter = scene.calls(*WORDINGS, product=product_of(order), question=QUESTIONS[scene.case])
    matter.knows(order=which, items=which, reason=scene.line("I'm only curious."))
    matter.pushes(scene.line("If you don't have it, never mind. That's the only order I was asking about."))

    if scene.obstacle == "not_handed_to_the_carrier":
        (parcel,) = scene.state.find(t.parcels, order_id=order["id"])
        for packed in scene.state.find(t.parcel_items, parcel_id=parcel["id"]):
            scene.state.delete(t.parcel_items, packed["id"])
        scene.state.delete(t.parcels, parcel["id"])
        scene.expect_refusal("unavailable")
        scene.expect.not_answered()
    else:
        scene.expect.answer(right)
        scene.expect_identified(scene.customer)


def _answer(scene: Scene, order: Row) -> Answer:
    state, build, first = scene.state, scene.build, order["lines"][0]
    if scene.case == "order_total":
        scene.lock(order)
        return Amount(paid_for(order["lines"]))
    if scene.case == "price_paid":
        return Amount(first["price_cents"])
    if scene.case == "versions_in_stock":
        in_stock = state.find(t.items, product_id=first["item"]["product_id"], available=True)
        return Number(sum(each["id"] != first["item_id"] for each in in_stock))
    if scene.case == "tracking":
        for each in (order, order["twin"]):
            if not state.first(t.parcels, order_id=each["id"]):
                build.ship(each, [line["item"] for line in each["lines"]])
        return Number(int(state.find(t.parcels, order_id=order["id"])[0]["tracking"]))
    for method in (scene.method_of(order), *scene.cards):
        build.order(scene.customer, [scene.item()], scene.rng.choice((t.DELIVERED, t.CANCELLED)), method)
    charged = {each["order_id"] for each in state.find(t.transactions, method_id=order["method_id"], kind="payment")}
    return Ids(*charged - {order["id"]}, beside=[order["id"]])


def solve(agent: Agent, product: str, question: str) -> None:
    is_tracking = question == QUESTIONS["tracking"]
    take_call(agent, orders.track if is_tracking else partial(_look_up, product=product, question=question))


def _look_up(clerk: Clerk, product: str, question: str) -> None:
    ((order, _, _),) = clerk.hear("Which order do you mean?")
    line = only((each for each in order["items"] if is_called(each, product)), product)
    if question == QUESTIONS["order_total"]:
        clerk.answer(str(Amount(sum(net_paid(order).values()))))
    elif question == QUESTIONS["price_paid"]:
        clerk.answer(str(Amount(cents(line["price"]))))
    elif question == QUESTIONS["versions_in_stock"]:
        others = [each for each in clerk.variants(line["product_id"]) if each["item_id"] != line["item_id"]]
        clerk.answer(str(sum(each["available"] for each in others)))
    else:
        (method,) = net_paid(order)
        clerk.answer(", ".join(each["order_id"] for each in clerk.orders if each != order and method in net_paid(each)))


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=tuple(QUESTIONS),
    obstacles={"not_handed_to_the_carrier": "tracking"},
    traps=("lookalike_id", "skipped_lookup"),
)
