"""A shop as it stands before any task is planted: its catalogue, its customers and their orders."""

import itertools
import random
from dataclasses import asdict

from workfloor.scenarios.retail.world.builder import Builder, words
from workfloor.scenarios.retail.world.shops import Shop
from workfloor.scenarios.service.worlds import build_world
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.schema import Row
from workfloor.shared_state.state import State

CUSTOMERS = 300
FIRST_CUSTOMER = t.customers.id(1)
"""Every shop has this customer, who is never the caller."""

STATUS_WEIGHTS = {
    t.DELIVERED: 45,
    t.PENDING: 22,
    t.PROCESSED: 12,
    t.CANCELLED: 8,
    t.RETURNING: 5,
    t.EXCHANGING: 4,
    t.MODIFIED: 4,
}


def build_shop(shop: Shop) -> bytes:
    def fill(state: State) -> None:
        build = Builder(state, random.Random(f"retail/{shop.key}"))
        for name, product in words(shop.key).items():
            _stock(build, name, product["dollars"], product["options"])
        _trade(build)

    return build_world(t.ALL, t.board, fill, company=shop.name, now=shop.now, policy={"retail": asdict(shop.values)})


def past_orders(build: Builder, customer: Row, methods: list[Row], products: list[Row], count: int) -> list[Row]:
    """So many orders, in any status, of one to four of these products each."""
    rng = build.rng
    return [
        build.past_order(customer, methods, rng.sample(products, rng.choice((1, 1, 2, 2, 3, 4))), status)
        for status in rng.choices(list(STATUS_WEIGHTS), list(STATUS_WEIGHTS.values()), k=count)
    ]


def _stock(build: Builder, name: str, dollars: int, options: dict[str, list[str]]) -> None:
    """Most combinations of the options are made, and most of those are in stock. No two cost the same."""
    rng, product = build.rng, build.add(t.products, name=name)
    combinations = list(itertools.product(*options.values()))
    made = rng.sample(combinations, len(combinations) - len(combinations) // 8)
    sold_out, prices = rng.sample(made, len(made) // 5), set[int]()
    for values in made:
        chosen = dict(zip(options, values, strict=True))
        steps = sum(options[option].index(value) for option, value in chosen.items() if option != "color")
        price = round(dollars * (1 + 0.1 * steps + rng.uniform(0, 0.08))) * 100 + rng.choice((0, 25, 50, 75, 95, 99))
        while price in prices:
            price += 100
        prices.add(price)
        item = build.add(t.items, product_id=product["id"], available=values not in sold_out, price_cents=price)
        for position, (option, value) in enumerate(chosen.items()):
            build.add(t.options, item_id=item["id"], name=option, value=value, position=position)


def _trade(build: Builder) -> None:
    rng, customers = build.rng, [build.customer(id=FIRST_CUSTOMER)]
    while len(customers) < CUSTOMERS:
        namesake = rng.choice(customers)
        shared = {name: namesake[name] for name in ("first_name", "last_name")} if rng.random() < 0.05 else {}
        customers.append(build.customer(**shared))
    for customer in customers:
        past_orders(build, customer, build.wallet(customer), build.products, rng.choice((0, 1, 2, 2, 3, 4, 5)))
