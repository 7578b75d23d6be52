"""Makes a shop's rows, for its history and for its tasks alike, so that nothing tells the two apart."""

import random
import tomllib
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from workfloor.policies.retail.values import Values
from workfloor.scenarios.service.worlds import LAST_SEEDED
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.schema import Row, Table
from workfloor.shared_state.service.tables import ADDRESS
from workfloor.shared_state.state import State

FIRST_RANDOM = 1_000_000
ARRIVED = (t.DELIVERED, t.EXCHANGING, t.RETURNING)

_HERE = Path(__file__).parent


@cache
def words(name: str) -> dict[str, Any]:
    """A word list, by its path from this folder."""
    return tomllib.loads((_HERE / f"{name}.toml").read_text(encoding="utf-8"))


def address_of(record: Row) -> Row:
    return {name: record[name] for name in ADDRESS}


class Builder:
    """An item, as these methods take and give it, is its row with its product's `name` and its `options`."""

    def __init__(self, state: State, rng: random.Random) -> None:
        self.state, self.rng = state, rng
        self.values = Values(**state.meta("policy")["retail"])
        self.on_offer = 0.25
        """The share of lines that are bought below today's price."""
        self._variants: dict[str, list[Row]] = {}

    def add(self, table: Table, /, **values: Any) -> Row:
        """Insert a row under a random id, unless one is given."""
        while "id" not in values:
            key = table.id(self.rng.randint(FIRST_RANDOM, LAST_SEEDED))
            if not self.state.first(table, id=key):
                values["id"] = key
        return self.state.insert(table, **values)

    @cached_property
    def products(self) -> list[Row]:
        return self.state.find(t.products)

    def variants(self, product_id: str) -> list[Row]:
        """A product's items, as they were when first asked for."""
        if product_id not in self._variants:
            name, items = (
                self.state.get(t.products, product_id)["name"],
                self.state.find(t.items, product_id=product_id),
            )
            options: dict[str, Row] = {item["id"]: {} for item in items}
            for option in sorted(self.state.find(t.options, item_id=tuple(options)), key=lambda each: each["position"]):
                options[option["item_id"]][option["name"]] = option["value"]
            self._variants[product_id] = [item | {"name": name, "options": options[item["id"]]} for item in items]
        return self._variants[product_id]

    def item(self, product: Row) -> Row:
        return self.rng.choice(self.variants(product["id"]))

    def address(self, *, served: bool = True) -> Row:
        """An address that the shop ships to, or one that it does not."""
        rng, places = self.rng, words("places")
        city, state, zone = rng.choice(
            [each for each in places["cities"] if (each[1] in self.values.unserved) != served]
        )
        return {
            "address1": f"{rng.randint(10, 2999)} {rng.choice(places['streets'])} {rng.choice(places['ways'])}",
            "address2": f"{rng.choice(places['units'])} {rng.randint(2, 480)}" if rng.random() < 0.6 else "",
            "city": city,
            "country": "USA",
            "state": state,
            "zip": f"{zone}{rng.randint(1, 40):02d}",
        }

    def email(self, first_name: str, last_name: str) -> str:
        """One that no customer has."""
        rng = self.rng
        while True:
            start = rng.choice(
                (f"{first_name}.{last_name}", f"{first_name[0]}{last_name}", f"{first_name}_{last_name[0]}")
            )
            email = f"{start}{rng.randint(10, 999)}@{rng.choice(words('places')['mail'])}".lower()
            if not self.state.first(t.customers, email_key=email):
                return email

    def customer(self, **values: Any) -> Row:
        """A customer with no payment method yet. Nobody else has both their name and their zip code."""
        names = words("../../company/names")
        while True:
            row = {"first_name": self.rng.choice(names["given"]), "last_name": self.rng.choice(names["family"])}
            row |= self.address() | values
            if not self.state.first(t.customers, **{name: row[name] for name in ("first_name", "last_name", "zip")}):
                email = self.email(row["first_name"], row["last_name"])
                return self.add(t.customers, email=email, email_key=email, **row)

    def method(self, customer: Row, source: str, **values: Any) -> Row:
        """A payment method. No two of a customer's cards end in the same digits."""
        rng, details = self.rng, dict[str, Any]()
        if source == "credit_card":
            taken = {each["last_four"] for each in self.state.find(t.methods, customer_id=customer["id"])}
            digits = next(each for each in iter(lambda: str(rng.randint(1000, 9999)), None) if each not in taken)
            details = {"brand": rng.choice(words("places")["brands"]), "last_four": digits}
        elif source == "gift_card":
            details = {"balance_cents": rng.randint(5, 400) * 100 + rng.choice((0, 0, 25, 50, 80))}
        code = f"{source}_{rng.randint(FIRST_RANDOM, LAST_SEEDED)}"
        return self.add(t.methods, customer_id=customer["id"], code=code, source=source, **details | values)

    def wallet(self, customer: Row) -> list[Row]:
        """One or two cards, and perhaps PayPal and a gift card."""
        others = [source for source in ("credit_card", "paypal", "gift_card") if self.rng.random() < 0.6]
        return [self.method(customer, source) for source in ("credit_card", *others)]

    def order(self, customer: Row, items: Sequence[Row], status: str, method: Row, address: Row | None = None) -> Row:
        """A paid order, with its `lines`, each of which has its `item`. Each line is one unit."""
        where = address_of(address or customer)
        order = self.add(t.orders, customer_id=customer["id"], status=status, method_id=method["id"], **where)
        prices = {item["id"]: self._price_paid(item) for item in items}
        lines = [
            self.add(t.lines, order_id=order["id"], item_id=item["id"], price_cents=prices[item["id"]]) | {"item": item}
            for item in items
        ]
        total = sum(prices[item["id"]] for item in items)
        self.transact(order, "payment", total, method)
        if status in ARRIVED or (status == t.PROCESSED and self.rng.random() < 0.6):
            self.ship(order, items)
        elif status == t.CANCELLED:
            self.transact(order, "refund", total, method)
            order = self.state.update(t.orders, order["id"], cancel_reason=self.rng.choice(t.CANCEL_REASONS))
        return order | {"lines": lines}

    def ship(self, order: Row, items: Sequence[Row]) -> None:
        parcel = self.add(t.parcels, order_id=order["id"], tracking=str(self.rng.randrange(10**11, 10**12)))
        for item in items:
            self.add(t.parcel_items, parcel_id=parcel["id"], item_id=item["id"])

    def transact(self, order: Row, kind: str, cents: int, method: Row) -> None:
        earlier = len(self.state.find(t.transactions, order_id=order["id"]))
        self.add(t.transactions, order_id=order["id"], kind=kind, cents=cents, method_id=method["id"], position=earlier)

    def move_payment(self, order: Row, method: Row) -> Row:
        """Have another method pay for an order that has one payment."""
        (paid,) = self.state.find(t.transactions, order_id=order["id"])
        self.transact(order, "payment", paid["cents"], method)
        self.transact(order, "refund", paid["cents"], {"id": paid["method_id"]})
        return order | self.state.update(t.orders, order["id"], method_id=method["id"])

    def past_order(self, customer: Row, methods: Sequence[Row], products: Sequence[Row], status: str) -> Row:
        """An order of these products in any status, with whatever led to that status."""
        rng, items = self.rng, [self.item(product) for product in products]
        if rng.random() < 0.08:
            items.append(items[0])
        method, address = rng.choice(methods), self.address() if rng.random() < 0.15 else None
        if status in (t.EXCHANGING, t.RETURNING) and not self._can_come_back(items[0]):
            status = t.DELIVERED
        order = self.order(customer, items, status, method, address)
        if status == t.PENDING and method != methods[0] and rng.random() < 0.1:
            return self.move_payment(order, methods[0])
        if status == t.RETURNING:
            self.state.update(t.lines, order["lines"][0]["id"], returned=True)
            return order | self.state.update(t.orders, order["id"], settled_by_id=method["id"])
        return self._swap_first_line(order, method) if status in (t.MODIFIED, t.EXCHANGING) else order

    def _swap_first_line(self, order: Row, method: Row) -> Row:
        line = order["lines"][0]
        others = [each for each in self.variants(line["item"]["product_id"]) if each["id"] != line["item_id"]]
        new = self.rng.choice([each for each in others if each["price_cents"] != line["price_cents"]])
        difference = new["price_cents"] - line["price_cents"]
        if order["status"] == t.EXCHANGING:
            self.state.update(t.lines, line["id"], exchanged_for_id=new["id"])
            self.state.update(t.orders, order["id"], difference_cents=difference)
            if difference > 0 and method["source"] == "gift_card":
                self.transact(order, "payment", difference, method)
        else:
            line |= self.state.update(t.lines, line["id"], item_id=new["id"], price_cents=new["price_cents"])
            line["item"] = new
            self.transact(order, "payment" if difference > 0 else "refund", abs(difference), method)
        return order | self.state.update(t.orders, order["id"], settled_by_id=method["id"])

    def _can_come_back(self, item: Row) -> bool:
        return item["name"] not in self.values.final_sale and item["price_cents"] <= self.values.return_limit_cents

    def _price_paid(self, item: Row) -> int:
        price: int = item["price_cents"]
        return price * self.rng.choice((85, 90, 95)) // 100 if self.rng.random() < self.on_offer else price
