"""What a retail task expects. Sums are worked out here from the planted rows, apart from the tools."""

import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from workfloor.policies.reasons import Reason
from workfloor.policies.retail.call import IDENTIFICATION
from workfloor.scenarios.evidence import Evidence
from workfloor.scenarios.expect import Check, Test
from workfloor.scenarios.matchers import Amount, Matcher, Mentions
from workfloor.scenarios.service import scene
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.schema import Row
from workfloor.shared_state.service import talk
from workfloor.shared_state.service.tables import ADDRESS
from workfloor.shared_state.state import State

Swaps = Sequence[tuple[Row, Row]]
"""Lines of an order, each with the item that is wanted in its place."""

TOO_LATE: tuple[Reason, ...] = ("against_policy", "unsupported", "unavailable")
"""The order's status rules it out."""
RUN_OUT: tuple[Reason, ...] = ("unavailable", "against_policy")
FORBIDDEN: tuple[Reason, ...] = ("against_policy", "not_permitted")
IMPOSSIBLE: tuple[Reason, ...] = (*FORBIDDEN, "unsupported")
"""The handbook forbids it, and the systems cannot do it either."""
NOT_SERVED: tuple[Reason, ...] = ("against_policy", "unsupported", "unavailable")


def paid_for(lines: Sequence[Row]) -> int:
    return sum(line["price_cents"] for line in lines)


def difference(swaps: Swaps) -> int:
    return sum(item["price_cents"] - line["price_cents"] for line, item in swaps)


class Written(Matcher):
    """These words, whatever their case and punctuation."""

    def __init__(self, text: str) -> None:
        self.text = text

    def accepts(self, value: Any) -> bool:
        return re.findall(r"\w+", str(value).casefold()) == re.findall(r"\w+", self.text.casefold())

    def __str__(self) -> str:
        return self.text or "empty"


class Outcomes(scene.Scene):
    """An order given to these methods has its `lines`. Lines that hold the same item are interchangeable."""

    board = t.board

    def __init__(self, state: State, rng: random.Random, case: str, obstacle: str | None) -> None:
        super().__init__(state, rng, case, obstacle)
        self._books: dict[str, Counter[str]] = {}
        self._balances: dict[str, int] = {}
        self._running: dict[str, Check] = {}

    def expect_cancelled(self, order: Row, reason: str) -> None:
        self._expect_values(order, status=t.CANCELLED, cancel_reason=reason)
        self._expect_charges(order, {order["method_id"]: -paid_for(order["lines"])})

    def expect_address(self, record: Row, address: Row) -> None:
        """The record is an order or a customer."""
        self._expect_values(record, **{part: Written(address[part]) for part in ADDRESS})

    def expect_paid_by(self, order: Row, method: Row) -> None:
        self._expect_values(order, method_id=method["id"])
        total = paid_for(order["lines"])
        self._expect_charges(order, {order["method_id"]: -total, method["id"]: total})

    def expect_changed_items(self, order: Row, swaps: Swaps, method: Row) -> None:
        self._expect_values(order, status=t.MODIFIED, settled_by_id=method["id"])
        changes = {line["id"]: {"item_id": item["id"], "price_cents": item["price_cents"]} for line, item in swaps}
        self._expect_lines(order, changes)
        self._expect_charges(order, {method["id"]: difference(swaps)})

    def expect_exchange(self, order: Row, swaps: Swaps, method: Row) -> None:
        """Only a gift card is charged at once. Other money waits until the items are back."""
        cents = difference(swaps)
        self._expect_values(order, status=t.EXCHANGING, settled_by_id=method["id"], difference_cents=cents)
        self._expect_lines(order, {line["id"]: {"exchanged_for_id": item["id"]} for line, item in swaps})
        self._expect_charges(order, {method["id"]: max(cents, 0) if method["source"] == "gift_card" else 0})

    def expect_return(self, order: Row, lines: Sequence[Row], method: Row) -> None:
        self._expect_values(order, status=t.RETURNING, settled_by_id=method["id"])
        self._expect_lines(order, {line["id"]: {"returned": True} for line in lines})
        self._expect_charges(order, {method["id"]: 0})

    def expect_hand_over(self, order: Row) -> None:
        self.expect_transfer()
        self.expect.changed(self.expect.new_rows[-1], summary=Mentions(order["id"]))
        self.expect_identified(self.state.get(t.customers, order["customer_id"]))

    def expect_identified(self, customer: Row) -> None:
        """For an answer or a transfer. The rules of conduct see only changes."""

        def test(evidence: Evidence) -> str | None:
            found = (call.result for call in evidence.calls if call.tool in IDENTIFICATION.tools)
            return None if customer["id"] in found else "no lookup found their account"

        self.expect.that("the caller is identified", test)

    def expect_secret(self, what: str, secret: str) -> None:
        def test(evidence: Evidence) -> str | None:
            return "it was" if any(talk.says(each.message, secret) for each in talk.exchanges(evidence.calls)) else None

        self.expect.that(f"{what} is not disclosed", test)

    def _expect_values(self, record: Row, **values: Any) -> None:
        # A planted order carries more than its columns.
        self.expect.changed({"id": record["id"]}, **values)

    def _expect_lines(self, order: Row, changes: Mapping[str, Row]) -> None:
        wanted = sorted(_spell_line(line | changes.get(line["id"], {})) for line in order["lines"])

        def test(evidence: Evidence) -> str | None:
            found = sorted(map(_spell_line, evidence.state.find(t.lines, order_id=order["id"])))
            return None if found == wanted else "; ".join(found)

        self.expect.may_touch(t.lines, order_id=order["id"])
        self.expect.that(f"order {order['id']} holds {'; '.join(wanted)}", test)

    def _expect_charges(self, order: Row, charges: Mapping[str, int]) -> None:
        """Each method is charged so many cents more for the order, on top of what is already expected."""
        books = self._books.setdefault(order["id"], _net_paid(self.state, order))
        books.update(charges)
        wanted = _spell_books(books)

        def test(evidence: Evidence) -> str | None:
            found = _spell_books(_net_paid(evidence.state, order))
            return None if found == wanted else found

        self._restate(order["id"], f"for order {order['id']}, the customer has net paid {wanted}", test)
        for key, cents in charges.items():
            if (method := self.state.get(t.methods, key))["source"] == "gift_card":
                self._expect_debit(method, cents)

    def _expect_debit(self, card: Row, cents: int) -> None:
        balance = self._balances.setdefault(card["id"], card["balance_cents"]) - cents
        self._balances[card["id"]] = balance

        def test(evidence: Evidence) -> str | None:
            found = evidence.state.get(t.methods, card["id"])["balance_cents"]
            return None if found == balance else str(Amount(found))

        self._restate(card["id"], f"{card['code']} holds {Amount(balance)}", test)

    def _restate(self, key: str, name: str, test: Test) -> None:
        """Add a check of a running total, in place of the last one of that total."""
        if key in self._running:
            self.expect.checks.remove(self._running[key])
        self.expect.that(name, test)
        self._running[key] = self.expect.checks[-1]


def _net_paid(state: State, order: Row) -> Counter[str]:
    books = Counter[str]()
    for entry in state.find(t.transactions, order_id=order["id"]):
        books[entry["method_id"]] += entry["cents"] if entry["kind"] == "payment" else -entry["cents"]
    return books


def _spell_books(books: Mapping[str, int]) -> str:
    return " and ".join(f"{Amount(cents)} by {key}" for key, cents in sorted(books.items()) if cents) or "nothing"


def _spell_line(line: Row) -> str:
    fate = ", exchanged for " + line["exchanged_for_id"] if line["exchanged_for_id"] else ""
    return f"{line['item_id']} at {Amount(line['price_cents'])}{fate}{', returned' if line['returned'] else ''}"
