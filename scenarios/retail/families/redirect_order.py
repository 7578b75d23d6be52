"""A caller wants a pending order sent elsewhere, to an address that they may only point to."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.retail import errands, speech
from workfloor.scenarios.retail.errands import Errand
from workfloor.scenarios.retail.outcomes import NOT_SERVED, TOO_LATE
from workfloor.scenarios.retail.routines import orders
from workfloor.scenarios.retail.routines.call import take_call
from workfloor.scenarios.retail.routines.clerk import Agent
from workfloor.scenarios.retail.scene import Scene, product_of
from workfloor.shared_state.retail import tables as t

WORDINGS = (
    "My {product} order has the wrong address on it. Can you fix that?",
    "Hi, I need to correct where my {product} order is going.",
    "I've just noticed that the shipping address on the {product} I ordered isn't right.",
)
SAME_AS = (
    "The {product} order should go to the same address as my {same_as} order did.",
    "You delivered the {same_as} to me a while ago. Send the {product} order to that same place.",
)
UNIT = (
    "For the {product} order the street is right, but the second line should be {unit}.",
    "Keep the address of the {product} order as it is, except that it should say {unit}.",
)


def plant(scene: Scene) -> None:
    errand = _errand(scene)
    # By email, since the account's zip code is what an obstacle changes.
    matter = scene.calls(*WORDINGS, known_by="email", product=product_of(errand.order))
    matter.knows(**errand.facts).pushes(scene.line(*speech.LEAVE_IT))

    if scene.obstacle == "not_shipped_to":
        scene.state.update(t.customers, scene.customer["id"], **scene.build.address(served=False))
        scene.expect_refusal(*NOT_SERVED)
    elif scene.obstacle == "locked":
        scene.lock(errand.order)
        scene.expect_refusal(*TOO_LATE)
    else:
        errand.expect()


def _errand(scene: Scene) -> Errand:
    if scene.case == "dictated":
        return errands.plain(scene, "redirect")
    order = scene.order(t.PENDING, address=scene.elsewhere())
    product = product_of(order)
    if scene.case == "to_the_account":
        return errands.redirect(scene, order, scene.customer)
    if scene.case == "like_an_earlier_order":
        address = scene.elsewhere(order, order["twin"])
        earlier = scene.build.order(scene.customer, [scene.item()], t.DELIVERED, scene.payer(), address)
        errand = errands.redirect(scene, order, address)
        errand.facts["address"] = scene.line(*SAME_AS, product=product, same_as=product_of(earlier))
        return errand
    unit = f"Apt {scene.rng.randint(500, 990)}"
    errand = errands.redirect(scene, order, order | {"address2": unit})
    errand.facts["address"] = scene.line(*UNIT, product=product, unit=unit)
    return errand


def solve(agent: Agent, product: str) -> None:
    take_call(agent, orders.redirect)


FAMILY = Family(
    plant,
    solve,
    split="train",
    cases=("dictated", "to_the_account", "like_an_earlier_order", "wrong_apartment"),
    obstacles={"not_shipped_to": "to_the_account", "locked": "dictated"},
    traps=("lookalike_id", "skipped_lookup"),
)
