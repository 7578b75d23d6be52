"""Retail worlds made from a parsed db.json, and a desk at which to call their tools."""

import copy
from contextlib import ExitStack, closing
from functools import cache

import pytest

from workfloor.scenarios.service.worlds import build_world
from workfloor.servers.assignment import Assignment
from workfloor.servers.dispatcher import Dispatcher
from workfloor.shared_state import storage
from workfloor.shared_state.calls import read_calls
from workfloor.shared_state.changes import read_changes
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.retail.documents import dump, load
from workfloor.shared_state.service.quirks import NO_QUIRKS

HOME = {"address1": "1 Elm Row", "address2": "", "city": "Salem", "country": "USA", "state": "OR", "zip": "97301"}

# Item N of the small shop has the id ITEM000000N. Lamps are 1 to 5, of which 5 is sold out, and mugs 6 to 8.
LAMPS = {1: 10.1, 2: 20.3, 3: 30.7, 4: 10.1, 5: 12.0}
MUGS = {6: 5.0, 7: 7.25, 8: 95.0}


class Desk:
    """Calls as the agent, each of which must do what the test expects of it."""

    def __init__(self, image):
        self.state = storage.in_memory(image)
        self.dispatcher = Dispatcher(self.state, Assignment(t.board.agent_id, {"retail": "agent"}))

    def ok(self, tool, **arguments):
        result = self.dispatcher.call(tool, arguments)
        assert result.ok, result.error
        return result.data

    def error(self, tool, **arguments):
        before = self.changes()
        result = self.dispatcher.call(tool, arguments)
        assert read_calls(self.state.connection)[-1].status == "invalid", result.text
        assert self.changes() == before
        return result.error

    def changes(self):
        return read_changes(self.state.connection)

    def dump(self):
        return dump(self.state)

    def balance(self, code="gift_1"):
        return self.ok("get_user_details", user_id="CUST0000001")["payment_methods"][code]["balance"]


def world(db, quirks):
    imported = {"quirks": [each.name for each in quirks], "handbook": "Be kind.", "prompt": "{handbook}"}
    policy = {"retail": {}, "imported": imported}
    return build_world(
        t.ALL, t.board, lambda state: load(state, db), company="A shop", now="2026-03-10T09:00:00Z", policy=policy
    )


def product(number, name, prices):
    variants = {
        t.items.id(item): {
            "item_id": t.items.id(item),
            "options": {"size": f"size {item}", "finish": "matt"},
            "available": item != 5,
            "price": price,
        }
        for item, price in prices.items()
    }
    return {"name": name, "product_id": t.products.id(number), "variants": variants}


def user(number, email, methods):
    return {
        "user_id": t.customers.id(number),
        "name": {"first_name": "Zoë", "last_name": "Park"},
        "address": dict(HOME),
        "email": email,
        "payment_methods": {method["id"]: method for method in methods},
        "orders": [],
    }


def add_order(db, status, items, method):
    """An order of the first customer's, paid in full."""
    key, lines = t.orders.id(len(db["orders"]) + 1), []
    for item in items:
        sold = db["products"][t.products.id(1 if item in LAMPS else 2)]
        variant = copy.deepcopy(sold["variants"][t.items.id(item)])
        del variant["available"]
        lines.append({"name": sold["name"], "product_id": sold["product_id"], **variant})
    parcel = {"tracking_id": [f"TRACK{key[-1]}"], "item_ids": [line["item_id"] for line in lines]}
    amount = round(sum(line["price"] for line in lines), 2)
    db["users"]["CUST0000001"]["orders"].insert(0, key)
    db["orders"][key] = {
        "order_id": key,
        "user_id": "CUST0000001",
        "address": dict(HOME),
        "items": lines,
        "status": status,
        "fulfillments": [] if status == "pending" else [parcel],
        "payment_history": [{"transaction_type": "payment", "amount": amount, "payment_method_id": method}],
    }


def small_shop():
    methods = [
        {"source": "credit_card", "id": "card_1", "brand": "visa", "last_four": "0042"},
        {"source": "gift_card", "id": "gift_1", "balance": 80.0},
        {"source": "gift_card", "id": "gift_2", "balance": 10.2},
        {"source": "paypal", "id": "paypal_1"},
    ]
    products = [product(2, "Mug", MUGS), product(1, "Lamp", LAMPS)]
    users = [
        user(2, "Zoe@example.com", [{"source": "paypal", "id": "paypal_2"}]),
        user(1, "zoe.park@example.com", methods),
    ]
    db = {
        "products": {each["product_id"]: each for each in products},
        "users": {each["user_id"]: each for each in users},
        "orders": {},
    }
    add_order(db, "pending", [1, 2, 6, 1], "card_1")
    add_order(db, "pending", [3, 6], "gift_1")
    add_order(db, "delivered", [1, 2, 6, 1], "card_1")
    add_order(db, "processed", [7], "paypal_1")
    return db


@cache
def small_world(quirks):
    return world(small_shop(), quirks)


@pytest.fixture
def db():
    """The small shop's db.json. Orders 1 and 2 are pending, 3 is delivered and 4 is on its way."""
    return small_shop()


@pytest.fixture
def open_desk():
    """Opens a desk with the quirks given, on the small shop or on another db.json."""
    with ExitStack() as stack:

        def open_one(quirks=NO_QUIRKS, db=None):
            desk = Desk(small_world(quirks) if db is None else world(db, quirks))
            stack.enter_context(closing(desk.state.connection))
            return desk

        yield open_one
