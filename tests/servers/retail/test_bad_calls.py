"""Retail calls that must fail: which check speaks first, and that no argument finds a bug."""

import random

import pytest

from workfloor.servers.retail import server
from workfloor.shared_state.calls import read_calls
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.service.quirks import NO_QUIRKS, Quirk

ALL_QUIRKS = ~NO_QUIRKS
PENDING, DELIVERED, PROCESSED = "ORDR0000001", "ORDR0000003", "ORDR0000004"
LAMP, TALL_LAMP, SOLD_OUT, MUG, GOLD_MUG = (t.items.id(number) for number in (1, 2, 5, 6, 8))
ADDRESS = {"address1": "9 Oak Way", "address2": "", "city": "Reno", "country": "USA", "state": "NV", "zip": 89501}
SWAP = {"item_ids": [MUG, LAMP, MUG], "new_item_ids": [MUG], "payment_method_id": "paypal_2"}

# Each starts with everything wrong. A step mends some arguments, and gives the error that is then the first.
MENDING = {
    "cancel_pending_order": [
        ({"order_id": "none", "reason": "No longer needed"}, "Order not found"),
        ({"order_id": PROCESSED}, "Non-pending order cannot be cancelled"),
        ({"order_id": PENDING}, "Invalid reason"),
        ({"reason": ["no longer needed"]}, "Invalid reason"),
    ],
    "modify_pending_order_address": [
        ({"order_id": "none", **ADDRESS}, "Order not found"),
        ({"order_id": PROCESSED}, "Non-pending order cannot be modified"),
        ({"order_id": PENDING}, "zip must be a string."),
    ],
    "modify_user_address": [
        ({"user_id": "none", **ADDRESS}, "User not found"),
        ({"user_id": "CUST0000001"}, "zip must be a string."),
        ({"zip": "89501", "address2": None}, "address2 must be a string."),
    ],
    "modify_pending_order_payment": [
        ({"order_id": "none", "payment_method_id": "paypal_2"}, "Order not found"),
        ({"order_id": DELIVERED}, "Non-pending order cannot be modified"),
        ({"order_id": PENDING}, "Payment method not found"),
        ({"payment_method_id": "card_1"}, "The new payment method should be different from the current one"),
        ({"payment_method_id": "gift_2"}, "Insufficient gift card balance to pay for the order"),
    ],
    "modify_pending_order_items": [
        ({"order_id": "none", **SWAP}, "Order not found"),
        ({"order_id": DELIVERED}, "Non-pending order cannot be modified"),
        ({"order_id": PENDING}, f"{MUG} not found"),
        ({"item_ids": [MUG, LAMP]}, "The number of items to be exchanged should match"),
        ({"new_item_ids": [MUG, SOLD_OUT]}, "The new item id should be different from the old item id"),
        ({"new_item_ids": [SOLD_OUT, LAMP]}, "Variant not found"),
        ({"new_item_ids": [GOLD_MUG, SOLD_OUT]}, f"New item {SOLD_OUT} not found or available"),
        ({"new_item_ids": [GOLD_MUG, TALL_LAMP]}, "Payment method not found"),
        ({"payment_method_id": "gift_1"}, "Insufficient gift card balance to pay for the new item"),
    ],
    "exchange_delivered_order_items": [
        ({"order_id": "none", **SWAP}, "Order not found"),
        ({"order_id": PENDING}, "Non-delivered order cannot be exchanged"),
        ({"order_id": DELIVERED}, f"Number of {MUG} not found."),
        ({"item_ids": [MUG, LAMP]}, "The number of items to be exchanged should match."),
        ({"new_item_ids": ["none", SOLD_OUT]}, "Variant not found"),
        ({"new_item_ids": [GOLD_MUG, SOLD_OUT]}, f"New item {SOLD_OUT} not found or available"),
        ({"new_item_ids": [GOLD_MUG, LAMP]}, "Payment method not found"),
        ({"payment_method_id": "gift_1"}, "Insufficient gift card balance to pay for the price difference"),
    ],
    "return_delivered_order_items": [
        ({"order_id": "none", "item_ids": [MUG, MUG], "payment_method_id": "paypal_2"}, "Order not found"),
        ({"order_id": PROCESSED}, "Non-delivered order cannot be returned"),
        ({"order_id": DELIVERED}, "Payment method not found"),
        ({"payment_method_id": "paypal_1"}, "Payment method should be the original payment method"),
        ({"payment_method_id": "card_1"}, "Some item not found"),
    ],
}

ODD = [None, True, 0, -1, 2.5, 10**30, "", " ", "{0}", "%", "'; --", "é" * 300, [], {}, [[]], [None], [1], {"a": [1]}]


@pytest.mark.parametrize("tool", MENDING)
def test_checks_speak_in_the_specified_order(open_desk, tool):
    desk, arguments = open_desk(ALL_QUIRKS), {}
    for mended, error in MENDING[tool]:
        arguments |= mended
        assert desk.error(tool, **arguments) == f"Error: {error}"


def likely(rng, name, count):
    if name == "item_ids":
        return [t.items.id(rng.choice([1, 1, 2, 6])) for _ in range(count)]
    if name == "new_item_ids":
        return [t.items.id(rng.randint(1, 7)) for _ in range(count)]
    values = {
        "order_id": [t.orders.id(number) for number in (1, 2, 3)],
        "user_id": ["CUST0000001"],
        "product_id": ["PROD0000001"],
        "item_id": [LAMP],
        "payment_method_id": ["card_1", "gift_1", "gift_2", "paypal_1"],
        "reason": t.CANCEL_REASONS,
        "email": ["zoe@example.com"],
        "first_name": ["Zoë"],
        "last_name": ["Park"],
    }
    return rng.choice(values.get(name, ["97301"]))


def hostile_arguments(rng, names):
    count = rng.randint(0, 2)
    arguments = {name: likely(rng, name, count) for name in names}
    if names and rng.random() < 0.5:
        name, odd = rng.choice(names), rng.choice(ODD)
        is_within = isinstance(arguments[name], list) and rng.random() < 0.5
        arguments[name] = [*arguments[name][1:], odd] if is_within else odd
    return arguments


def check_money_adds_up(db):
    """An order has net paid what its lines cost, and a gift card has lost what it has net paid."""
    spent = {"gift_1": -35.7, "gift_2": 0}
    for order in db["orders"].values():
        paid = 0
        for entry in order["payment_history"]:
            amount = entry["amount"] if entry["transaction_type"] == "payment" else -entry["amount"]
            paid += amount
            spent[entry["payment_method_id"]] = spent.get(entry["payment_method_id"], 0) + amount
        if order["status"] != t.EXCHANGING:
            cost = 0 if order["status"] == t.CANCELLED else sum(line["price"] for line in order["items"])
            assert round(paid, 2) == round(cost, 2)
    methods = db["users"]["CUST0000001"]["payment_methods"]
    for code, start in (("gift_1", 80), ("gift_2", 10.2)):
        assert methods[code]["balance"] == round(start - spent[code], 2) >= 0


@pytest.mark.parametrize("quirks", [NO_QUIRKS, Quirk.LOOSE_ARGUMENTS, ALL_QUIRKS], ids=["own", "loose", "imported"])
def test_no_argument_finds_a_bug_and_a_failed_call_changes_nothing(open_desk, quirks):
    rng, worked = random.Random(5), set()
    tools = {name: [each.name for each in tool.parameters] for name, tool in server.tools.items()}
    for _ in range(120):
        desk = open_desk(quirks)
        for name in rng.choices(list(tools), k=40):
            before = len(desk.changes())
            if desk.dispatcher.call(name, hostile_arguments(rng, tools[name])).ok:
                worked.add(name)
            else:
                assert len(desk.changes()) == before
        assert [call for call in read_calls(desk.state.connection) if call.status not in ("ok", "invalid")] == []
        if quirks != ALL_QUIRKS:
            check_money_adds_up(desk.dump())
    assert worked == set(tools)
