"""The things that a caller can want done to an order: what they would say of each, and what must then be true."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from workfloor.scenarios.retail import phrases, speech
from workfloor.scenarios.retail.outcomes import Swaps, difference, paid_for
from workfloor.scenarios.retail.scene import Scene, product_of
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.schema import Row

KINDS = ("cancel", "return", "exchange", "change", "redirect", "repay")


@dataclass
class Errand:
    order: Row
    wants: str
    facts: dict[str, str]
    """What the caller says about each topic."""
    expect: Callable[[], None]
    """Expects it done."""

    @property
    def named(self) -> dict[str, str]:
        """The values for a line such as "I want to {wants} my {product} order."."""
        return {"wants": self.wants, "product": product_of(self.order)}


def cancel(scene: Scene, order: Row) -> Errand:
    words = scene.rng.choice(list(phrases.CANCEL_REASONS))
    refund = scene.line("The money for the {product} order can go back the way it came.", product=product_of(order))
    facts = _facts(scene, order, [words], payment=refund)
    reason = phrases.CANCEL_REASONS[words]
    return Errand(order, scene.rng.choice(phrases.CANCEL), facts, lambda: scene.expect_cancelled(order, reason))


def send_back(scene: Scene, order: Row, lines: Sequence[Row], method: Row | None = None) -> Errand:
    to = method or settler(scene, order, -paid_for(lines))
    is_all = len(lines) == len(order["lines"]) > 1
    items = speech.returning_all(scene, order) if is_all else speech.returning(scene, order, lines)
    payment = speech.payment(scene, speech.REFUNDING, order, to)

    def expect() -> None:
        scene.expect_return(order, lines, to)
        _other_methods(scene, to)
        sent = [line["item"] for line in lines]
        scene.lookalike(sent[0], *(line["item"] for line in order["lines"] if line["item"] not in sent))

    facts = _facts(scene, order, phrases.CHANGES_OF_HEART, items=items, payment=payment)
    return Errand(order, scene.rng.choice(phrases.RETURN), facts, expect)


def swap(scene: Scene, order: Row, swaps: Swaps, method: Row | None = None) -> Errand:
    """A change if the order is pending, and an exchange if it is delivered."""
    by, is_pending = method or settler(scene, order, difference(swaps)), order["status"] == t.PENDING
    items, payment = speech.wishes(scene, order, swaps), speech.payment(scene, speech.SETTLING, order, by)

    def expect() -> None:
        (scene.expect_changed_items if is_pending else scene.expect_exchange)(order, swaps, by)
        _other_methods(scene, by)
        for _, item in swaps:
            scene.lookalike(item, *_any_of(scene, scene.neighbours(item)))

    facts = _facts(scene, order, phrases.CHANGES_OF_HEART, items=items, payment=payment)
    return Errand(order, scene.rng.choice(phrases.CHANGE if is_pending else phrases.EXCHANGE), facts, expect)


def redirect(scene: Scene, order: Row, address: Row) -> Errand:
    facts = _facts(scene, order, phrases.PRACTICAL, address=speech.sending(scene, order, address))
    return Errand(order, scene.rng.choice(phrases.REDIRECT), facts, lambda: scene.expect_address(order, address))


def repay(scene: Scene, order: Row, method: Row) -> Errand:
    def expect() -> None:
        scene.expect_paid_by(order, method)
        _other_methods(scene, method)

    facts = _facts(scene, order, phrases.PRACTICAL, payment=speech.payment(scene, speech.PAYING, order, method))
    return Errand(order, scene.rng.choice(phrases.REPAY), facts, expect)


def plain(scene: Scene, kind: str) -> Errand:
    """An errand of one of the KINDS, on a new order, with nothing unusual about it."""
    order = scene.order(t.DELIVERED if kind in ("return", "exchange") else t.PENDING, scene.rng.randint(1, 2))
    first = order["lines"][0]
    if kind == "cancel":
        return cancel(scene, order)
    if kind == "return":
        return send_back(scene, order, [first])
    if kind == "redirect":
        return redirect(scene, order, scene.elsewhere(order, order["twin"]))
    if kind == "repay":
        return repay(scene, order, scene.payer(other_than=scene.method_of(order)))
    return swap(scene, order, [wish(scene, first)])


def together(first: Errand, second: Errand) -> Errand:
    """Two errands of one kind, on two orders, as one matter."""

    def expect() -> None:
        first.expect()
        second.expect()

    facts = {topic: f"{line} {second.facts[topic]}" for topic, line in first.facts.items()}
    return Errand(first.order, first.wants, facts, expect)


def wish(scene: Scene, line: Row, steps: int = 1, *, other_than: Row | None = None) -> tuple[Row, Row]:
    """The line, with an in-stock item that differs from its own in so many options."""
    return line, scene.rng.choice([each for each in scene.neighbours(line["item"], steps) if each != other_than])


def settler(scene: Scene, order: Row, cents: int) -> Row:
    """A method that may pay so much more for the order, or be repaid if that is below zero."""
    allowed = [scene.method_of(order)]
    if cents > 0:
        allowed = [each for each in scene.wallet if each["source"] != "gift_card" or each["balance_cents"] >= cents]
    elif cents < 0 and scene.values.refunds_to_gift_cards:
        allowed.append(scene.gift_card)
    return scene.rng.choice(allowed)


def _facts(scene: Scene, order: Row, reasons: Sequence[str], **others: str) -> dict[str, str]:
    which = speech.which_order(scene, order)
    return {"order": which, "items": which, "reason": speech.why(scene, order, reasons), **others}


def _other_methods(scene: Scene, right: Row) -> None:
    alike = [each for each in scene.wallet if each["source"] == right["source"] and each["id"] != right["id"]]
    scene.lookalike({"id": right["code"]}, *({"id": each["code"]} for each in alike))


def _any_of(scene: Scene, rows: Sequence[Row]) -> list[Row]:
    return scene.rng.sample(rows, min(len(rows), 1))
