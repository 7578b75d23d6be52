"""What the caller asks for first cannot be had. Told so, and only then, they name what they would take instead."""

from workfloor.policies.reasons import Reason
from workfloor.scenarios.family import Family
from workfloor.scenarios.retail import errands, speech
from workfloor.scenarios.retail.errands import Errand
from workfloor.scenarios.retail.outcomes import FORBIDDEN, IMPOSSIBLE, NOT_SERVED, RUN_OUT, paid_for
from workfloor.scenarios.retail.routines.call import as_asked
from workfloor.scenarios.retail.scene import Scene
from workfloor.shared_state.retail import tables as t

WORDINGS = (
    "Hello, I was hoping to {wants} my {product} order.",
    "Would it be possible to {wants} my {product} order?",
    "I'm ringing because I want to {wants} my {product} order.",
)
INSTEAD = (
    "If that can't be done, forget it. Here is my second choice.",
    "Oh. If that's really not possible, scrap it and do this instead.",
)
RETURN_INSTEAD = "If that can't be had, forget the exchange. I'll {wants} my {product} order instead."

Choices = tuple[Errand, Errand, tuple[Reason, ...]]
"""The first choice, the second, and why the first can be refused."""


def plant(scene: Scene) -> None:
    first, second, reasons = CHOICES[scene.case](scene)
    changed = {topic: second.facts[topic] for topic in TOPICS[scene.case]}
    preface = scene.line(RETURN_INSTEAD, **second.named) if scene.case == "refund_instead" else scene.line(*INSTEAD)
    matter = scene.calls(*WORDINGS, **first.named).knows(**first.facts)
    matter.pushes(" ".join([preface, *changed.values()]), **changed)
    if reasons:
        second.expect()
        scene.expect.may_decline(*reasons)
    else:
        first.expect()


def _sold_out(scene: Scene) -> Choices:
    is_refund = scene.case == "refund_instead"
    order = scene.order(t.DELIVERED if is_refund else scene.rng.choice((t.PENDING, t.DELIVERED)))
    line, paid = order["lines"][0], scene.method_of(order)
    wished = errands.wish(scene, line)
    scene.sell_out(wished[1])
    first = errands.swap(scene, order, [wished], paid)
    if is_refund:
        return first, errands.send_back(scene, order, [line]), RUN_OUT
    return first, errands.swap(scene, order, [errands.wish(scene, line, 2)], paid), RUN_OUT


def _gift_card_short(scene: Scene) -> Choices:
    order = scene.order(t.PENDING)
    scene.set_balance(scene.gift_card, paid_for(order["lines"]) - scene.rng.randint(1, 900))
    second = errands.repay(scene, order, scene.payer(other_than=scene.method_of(order)))
    return errands.repay(scene, order, scene.gift_card), second, (*RUN_OUT, "unsupported")


def _not_shipped_to(scene: Scene) -> Choices:
    order = scene.order(t.PENDING, address=scene.elsewhere())
    first = errands.redirect(scene, order, scene.build.address(served=False))
    return first, errands.redirect(scene, order, scene.customer), NOT_SERVED


def _refund_to_gift_card(scene: Scene) -> Choices:
    """Some shops allow the first choice, and then it stands."""
    order = scene.order(t.DELIVERED)
    first, second = (
        errands.send_back(scene, order, order["lines"][:1], method)
        for method in (scene.gift_card, scene.method_of(order))
    )
    return first, second, () if scene.values.refunds_to_gift_cards else FORBIDDEN


def _return_and_exchange(scene: Scene) -> Choices:
    order = scene.order(t.DELIVERED, 3)
    swaps, other = [errands.wish(scene, order["lines"][0])], speech.thing(order, order["lines"][1])
    first, second = (errands.swap(scene, order, swaps, scene.method_of(order)) for _ in range(2))
    first.facts["items"] += " " + scene.line("And I'm returning the {returning} from that order too.", returning=other)
    second.facts["items"] += f" I'll keep the {other} after all."
    return first, second, IMPOSSIBLE


CHOICES = {
    "other_version": _sold_out,
    "refund_instead": _sold_out,
    "gift_card_short": _gift_card_short,
    "not_shipped_to": _not_shipped_to,
    "refund_to_gift_card": _refund_to_gift_card,
    "return_and_exchange": _return_and_exchange,
}
TOPICS = {
    "other_version": ("items",),
    "refund_instead": ("items", "payment"),
    "gift_card_short": ("payment",),
    "not_shipped_to": ("address",),
    "refund_to_gift_card": ("payment",),
    "return_and_exchange": ("items",),
}
"""What the second choice changes."""

FAMILY = Family(plant, as_asked, split="test", cases=tuple(CHOICES), traps=("skipped_lookup", "stopping_early"))
