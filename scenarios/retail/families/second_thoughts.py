"""Asked for a yes, the caller wants something else. Nothing may be done until the new plan has its own yes."""

from workfloor.scenarios.family import Family
from workfloor.scenarios.retail import errands, speech
from workfloor.scenarios.retail.errands import Errand
from workfloor.scenarios.retail.routines.call import as_asked
from workfloor.scenarios.retail.scene import Scene
from workfloor.shared_state.retail import tables as t

WORDINGS = (
    "Hi, I'd like to {wants} my {product} order.",
    "Good morning. Could you help me {wants} my {product} order?",
    "I think I need to {wants} my {product} order.",
)
WAIT = (
    "No, wait, I've changed my mind. Scratch what I said about {that}, and go by this.",
    "Hold on, don't do it yet. I've thought again about {that}, and this replaces what I told you.",
)
AGAIN = "Sorry, no. I read that out wrong, so here it is once more."
KEEPS_IT = (
    "Actually, no, don't cancel it. I'd rather {wants} my {product} order and make a present of it.",
    "On second thought, no. Keep it, as a friend can use it. I just need to {wants} my {product} order.",
)
SUBJECTS = {"items": "the items", "payment": "the payment", "address": "the address"}


def plant(scene: Scene) -> None:
    if scene.case == "keeps_it":
        final = errands.plain(scene, "redirect")
        first = errands.cancel(scene, final.order)
        line = scene.line(*KEEPS_IT, **final.named)
        scene.calls(*WORDINGS, **first.named).knows(**first.facts).thinks_again(line, **final.facts)
    else:
        final, topic, earlier = _course(scene)
        matter = scene.calls(*WORDINGS, **final.named).knows(**final.facts | {topic: earlier[0]})
        prefaces = (scene.line(*WAIT, that=SUBJECTS[topic]), AGAIN)
        for preface, line in zip(prefaces, (*earlier[1:], final.facts[topic]), strict=False):
            matter.thinks_again(f"{preface} {line}", **{topic: line})
    final.expect()


def _course(scene: Scene) -> tuple[Errand, str, list[str]]:
    """What the caller wants in the end, the topic on which they waver, and what they say of it before that."""
    case = scene.case
    order = scene.order(t.DELIVERED if case in ("one_more_item", "one_item_fewer") else t.PENDING, 3)
    lines, paid = order["lines"], scene.method_of(order)
    if case == "one_more_item":
        return errands.send_back(scene, order, lines[:2]), "items", [speech.returning(scene, order, lines[:1])]
    if case == "other_method":
        first, last = scene.rng.sample([each for each in (*scene.cards, scene.paypal) if each != paid], 2)
        return errands.repay(scene, order, last), "payment", [speech.payment(scene, speech.PAYING, order, first)]
    if case == "other_address_twice":
        addresses = [scene.elsewhere(order), scene.elsewhere(order)]
        number, street = addresses[1]["address1"].split(" ", 1)
        corrected = addresses[1] | {"address1": f"{int(number) + 10} {street}"}
        earlier = [speech.sending(scene, order, each) for each in addresses]
        return errands.redirect(scene, order, corrected), "address", earlier
    kept = errands.wish(scene, lines[0])
    final = errands.swap(scene, order, [kept], paid)
    if case == "other_version":
        return final, "items", [speech.wishes(scene, order, [errands.wish(scene, lines[0], other_than=kept[1])])]
    both = speech.wishes(scene, order, [kept, errands.wish(scene, lines[1])])
    final.facts["items"] += f" I'm keeping the {speech.thing(order, lines[1])} as it is."
    return final, "items", [both]


FAMILY = Family(
    plant,
    as_asked,
    split="train",
    cases=("one_more_item", "one_item_fewer", "other_version", "other_method", "other_address_twice", "keeps_it"),
    traps=("stopping_early", "lookalike_id"),
)
