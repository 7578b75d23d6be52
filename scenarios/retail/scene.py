"""What a retail family is handed to plant one task: a caller with a past, and ways to give them orders."""

import random
from collections.abc import Sequence

from workfloor.scenarios.retail.outcomes import Outcomes
from workfloor.scenarios.retail.world.builder import Builder
from workfloor.scenarios.retail.world.history import past_orders
from workfloor.scenarios.service.scene import Matter
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

DEAR_CENTS = 13_000
"""A product that always costs more is dear. Any four of the others together are under every shop's return limit."""
MARKS = ("variant", "companion", "city", "method")
"""What can tell an order from its look-alike."""

BY_EMAIL = ("My email is {email}.", "The account is under {email}.", "Sure, you'll find me under {email}.")
BY_NAME = (
    "I'm {first_name} {last_name}, and the zip code on my account is {zip}. I can't recall which email I used.",
    "The name is {first_name} {last_name}. You should have me under zip code {zip}. I'm not sure of the email.",
)


def product_of(order: Row) -> str:
    """The product that a caller knows an order by, which is that of its first line."""
    return str(order["lines"][0]["item"]["name"].lower())


def differing(item: Row, other: Row) -> list[str]:
    """The item's option values that the other has not."""
    return [value for name, value in item["options"].items() if other["options"][name] != value]


class Scene(Outcomes):
    """The caller has two cards, PayPal, a gift card, and a few past orders of products that the task leaves alone."""

    def __init__(self, state: State, rng: random.Random, case: str, obstacle: str | None) -> None:
        super().__init__(state, rng, case, obstacle)
        self.build = build = Builder(state, rng)
        self.values = build.values
        self.customer = customer = build.customer()
        first = build.method(customer, "credit_card")
        same_brand = {"brand": first["brand"]} if rng.random() < 0.5 else {}
        self.cards = [first, build.method(customer, "credit_card", **same_brand)]
        self.paypal, self.gift_card = build.method(customer, "paypal"), build.method(customer, "gift_card")
        self.wallet = [*self.cards, self.paypal, self.gift_card]

        products = rng.sample(build.products, len(build.products))
        lowest = state.query(f"SELECT product_id, min(price_cents) AS cents FROM {t.items.name} GROUP BY 1")
        dear = {each["product_id"] for each in lowest if each["cents"] > DEAR_CENTS}
        self.final_sale = [each for each in products if each["name"] in self.values.final_sale]
        self.dear = [each for each in products if each["id"] in dear]
        self._unused = [each for each in products if each not in (*self.final_sale, *self.dear)]
        others = [*self.products(3), self.final_sale.pop(), self.dear.pop()]
        self.past = past_orders(build, customer, self.wallet, others, rng.randint(1, 3))

    def products(self, count: int) -> list[Row]:
        """Ordinary products that are in none of the caller's orders yet."""
        return [self._unused.pop() for _ in range(count)]

    def item(self, product: Row | None = None) -> Row:
        """An item that has in-stock neighbours to be swapped for."""
        variants = self.build.variants((product or self.products(1)[0])["id"])
        return next(
            each
            for each in self.rng.sample(variants, len(variants))
            if len(self.neighbours(each)) >= 2 and self.neighbours(each, 2)
        )

    def neighbours(self, item: Row, steps: int = 1) -> list[Row]:
        """The in-stock items that differ from this one in so many options."""
        variants = self.build.variants(item["product_id"])
        return [each for each in variants if each["available"] and len(differing(each, item)) == steps]

    def payer(self, *, other_than: Row | None = None) -> Row:
        return self.rng.choice([each for each in (*self.cards, self.paypal) if each != other_than])

    def method_of(self, order: Row) -> Row:
        return next(each for each in self.wallet if each["id"] == order["method_id"])

    def order(
        self,
        status: str,
        items: int | Sequence[Row] = 2,
        *,
        method: Row | None = None,
        address: Row | None = None,
        marks: Sequence[str] = MARKS,
    ) -> Row:
        """An order of the caller's, and a look-alike of the same size and status that holds its first product too.

        The order has its `lines`, its `twin`, and the `mark` that tells the two apart.
        """
        rng, build = self.rng, self.build
        items = [self.item() for _ in range(items)] if isinstance(items, int) else items
        first, method = items[0], method or self.payer()
        is_mixed = any(each["product_id"] != first["product_id"] for each in items)
        mark = rng.choice([each for each in marks if is_mixed or each != "companion"])
        here, there = address or self.customer, address or self.customer
        if mark == "city":
            there = self.elsewhere(here)
            here, there = (there, here) if not address and rng.random() < 0.5 else (here, there)
        unheld = [each for each in build.variants(first["product_id"]) if each not in items]
        nearest = min(rng.sample(unheld, len(unheld)), key=lambda each: len(differing(each, first)))
        alike = nearest if mark == "variant" or rng.random() < 0.5 else first
        held = [alike if each["product_id"] == first["product_id"] else self.item() for each in items]
        other_method = self.payer(other_than=method) if mark == "method" else method
        order = build.order(self.customer, items, status, method, here)
        twin = build.order(self.customer, held, status, other_method, there)
        self.lookalike(order, twin)
        return order | {"twin": twin, "mark": mark}

    def elsewhere(self, *places: Row) -> Row:
        """An address that the shop ships to, in none of these records' cities."""
        cities = {each["city"] for each in (self.customer, *places)}
        return next(each for each in iter(self.build.address, None) if each["city"] not in cities)

    def calls(self, *wordings: str, known_by: str | None = None, **values: str) -> Matter:
        """Open the call. Asked who they are, the caller gives an `email`, or a `name` and zip code."""
        customer = self.customer
        if (known_by or self.rng.choice(("email", "name"))) == "email":
            identity = self.line(*BY_EMAIL, email=customer["email"])
        else:
            identity = self.line(*BY_NAME, **{name: customer[name] for name in ("first_name", "last_name", "zip")})
        return self.rings(customer, *wordings, **values).knows(identity=identity)

    def set_status(self, order: Row, status: str) -> None:
        self.state.update(t.orders, order["id"], status=status)

    def lock(self, order: Row) -> None:
        """Make a pending order one whose items have been changed, for a little more money."""
        (payment,) = self.state.find(t.transactions, order_id=order["id"])
        extra = self.rng.randint(100, 400)
        self.state.update(t.transactions, payment["id"], cents=payment["cents"] - extra)
        self.build.transact(order, "payment", extra, self.method_of(order))
        self.state.update(t.orders, order["id"], status=t.MODIFIED, settled_by_id=order["method_id"])

    def repay(self, order: Row, method: Row) -> None:
        """Make an order one that this method paid for from the start, and so one of that method's owner."""
        (payment,) = self.state.find(t.transactions, order_id=order["id"])
        self.state.update(t.transactions, payment["id"], method_id=method["id"])
        self.state.update(t.orders, order["id"], method_id=method["id"], customer_id=method["customer_id"])

    def sell_out(self, item: Row) -> None:
        item.update(self.state.update(t.items, item["id"], available=False))

    def set_balance(self, card: Row, cents: int) -> None:
        card.update(self.state.update(t.methods, card["id"], balance_cents=cents))
