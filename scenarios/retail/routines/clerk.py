"""A solver on the line with an identified caller: what it has looked up, and what the caller's words point to."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from workfloor.policies.reasons import Reason
from workfloor.policies.retail.values import Values
from workfloor.scenarios import solver
from workfloor.scenarios.retail import phrases
from workfloor.scenarios.service import phone
from workfloor.scenarios.service.phone import Heard
from workfloor.shared_state.schema import Row
from workfloor.shared_state.service import talk

Agent = solver.Agent[Values]
Found = TypeVar("Found")

_CLUES = ("variant", "companion", "city", "paid", "order_id")


class Cannot(Exception):
    """What the caller wants cannot or must not be done."""

    def __init__(self, reason: Reason, explanation: str) -> None:
        self.reason, self.explanation = reason, explanation


class Reconsidered(Exception):
    """The caller said this instead of yes."""

    def __init__(self, instead: Heard) -> None:
        self.instead = instead


class NeedsHuman(Exception):
    """The argument is the summary for the transfer."""


def only(found: Iterable[Found], what: object) -> Found:
    rows = list(found)
    if len(rows) != 1:
        raise solver.SolverError(f"{len(rows)} fit {what}, where one was expected.")
    return rows[0]


def cents(dollars: float) -> int:
    return round(dollars * 100)


def net_paid(order: Row) -> dict[str, int]:
    """The cents that each method has paid for an order, less what it got back."""
    books: dict[str, int] = {}
    for entry in order["payment_history"]:
        sign = 1 if entry["transaction_type"] == "payment" else -1
        books[entry["payment_method_id"]] = books.get(entry["payment_method_id"], 0) + sign * cents(entry["amount"])
    return books


def payer(order: Row) -> str:
    books = net_paid(order)
    return max(books, key=books.__getitem__)


def is_called(line: Row, thing: str) -> bool:
    """Whether an order's line is "the kettle", or "the red kettle"."""
    name = line["name"].lower()
    return thing in (name, *(f"{value} {name}" for value in line["options"].values()))


def parse_address(text: str) -> Row:
    street, *unit, city, region = text.split(", ")
    state, code = region.split()
    return {"address1": street, "address2": "".join(unit), "city": city, "state": state, "country": "USA", "zip": code}


class Clerk:
    def __init__(self, agent: Agent, user_id: str) -> None:
        self.agent, self.policy = agent, agent.policy
        self.customer = agent.call("get_user_details", user_id=user_id)
        self.changed: dict[str, Row] = {}
        """The orders that this call has changed, as they are now."""

    @cached_property
    def orders(self) -> list[Row]:
        """The caller's orders as they were at first, which is how the caller describes them."""
        return [self.agent.call("get_order_details", order_id=key) for key in self.customer["orders"]]

    def ask(self, message: str, *topics: str) -> list[Heard]:
        """The values of each line of the reply."""
        return self.agent.heard(self.agent.call(talk.MESSAGE, message=message, topics=list(topics))["reply"])

    def hear(self, message: str, *topics: str) -> list[tuple[Row, Heard, list[Heard]]]:
        """Ask about orders. Gives each one that is meant, with what was said of it, and all the lines of the reply."""
        said = self.ask(message, "order", *topics)
        found = []
        for line in said:
            if line.keys() & _CLUES:
                about = [each for each in said if each.get("product") == line["product"]]
                found.append((self.order(line), {name: each[name] for each in about for name in each}, said))
        return found

    def order(self, clue: Heard) -> Row:
        """The order that a line describes, as it is now."""
        if "order_id" in clue:
            order = self.agent.call("get_order_details", order_id=clue["order_id"])
            if order["user_id"] != self.customer["user_id"]:
                raise Cannot("not_permitted", "That order is not on your account, so I cannot discuss or change it.")
            return order
        order = only((each for each in self.orders if self._fits(each, clue)), clue)
        return self.changed.get(order["order_id"], order)

    def method(self, name: str, order: Row) -> Row:
        """The payment method that the caller calls this."""
        methods: dict[str, Row] = self.customer["payment_methods"]
        if name in phrases.AS_PAID:
            return methods[payer(order)]
        if "gift card" in name:
            cards = [each for each in methods.values() if each["source"] == "gift_card"]
            return max(cards, key=lambda card: card["balance"]) if "more" in name else only(cards, name)
        digits = re.findall(r"\d{4}", name)
        if digits:
            return only((each for each in methods.values() if each.get("last_four") in digits), name)
        return only((each for each in methods.values() if (each.get("brand") or each["source"]) in name.lower()), name)

    def variants(self, product_id: str) -> list[Row]:
        return list(self.agent.call("get_product_details", product_id=product_id)["variants"].values())

    def do(self, proposal: str, tool: str, /, **arguments: object) -> None:
        """Get a yes, and make the change."""
        if (instead := phone.propose(self.agent, proposal)) is not None:
            raise Reconsidered(instead)
        result = self.agent.call(tool, **arguments)
        if "order_id" in result:
            self.changed[result["order_id"]] = result

    def answer(self, answer: str) -> None:
        phone.ask(self.agent, f"The answer to your question is {answer}.")
        self.agent.answer(answer)

    def _fits(self, order: Row, clue: Heard) -> bool:
        lines: Sequence[Row] = order["items"]
        things = [" ".join(filter(None, (clue.get("variant"), clue["product"]))), clue.get("companion")]
        return (
            all(any(is_called(line, thing) for line in lines) for thing in things if thing)
            and clue.get("city") in (None, order["address"]["city"])
            and ("paid" not in clue or self.method(clue["paid"], order)["id"] == payer(order))
        )
