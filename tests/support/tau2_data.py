"""τ²-bench's data and recorded results, which lie beside the checkout and are no part of it; and a made-up folder.

`write_tiny(folder)` writes a few records and tasks of each domain in τ²-bench's shape:

    retail  0  cancels an order                      airline  0  changes nothing, and passes with nothing done
            1  changes two items; two assertions              1  books for two passengers with two payments
            2  changes nothing; one assertion                 2  cancels, and must tell "240"
            3  a failing exchange, then a return              3  changes nothing, and must tell "4"
                                                              4  makes two bookings

The last task of each domain is in the test split, and the others are in train.
"""

import json
import os
from contextlib import contextmanager
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("WORKFLOOR_TEST_TAU2") or Path(__file__).parents[3] / "shared" / "tau2")

needs_tau2 = pytest.mark.skipif(not SHARED.is_dir(), reason="τ²-bench's data is not in ../shared/tau2")


@contextmanager
def imported(folder, home):
    """Import a folder into a home of its own, which is WORKFLOOR_HOME until the block ends."""
    from workfloor.scenarios.tau2.importing import import_folder

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORKFLOOR_HOME", str(home))
        import_folder(folder)
        yield home


def write_tiny(folder):
    for domain, db, tasks in (("retail", _shop(), _shop_tasks()), ("airline", _airline(), _airline_tasks())):
        ids = [str(number) for number in range(len(tasks))]
        files = {
            "db.json": db,
            "tasks.json": [_task(domain, task_id, **task) for task_id, task in zip(ids, tasks, strict=True)],
            "split_tasks.json": {"train": ids[:-1], "test": ids[-1:], "base": ids},
        }
        (folder / domain).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / domain / name).write_text(json.dumps(content, indent=2), encoding="utf-8")
        policy = f"# A made-up {domain} policy\n\nGet a yes before any change, as in {{yes}} or “sí”.\n"
        (folder / domain / "policy.md").write_bytes(policy.encode())
    return folder


@contextmanager
def edited(path):
    """The parsed JSON of a file, which is written back as the block ends."""
    content = json.loads(path.read_bytes())
    yield content
    path.write_text(json.dumps(content, indent=2), encoding="utf-8")


def _task(domain, task_id, reason, actions=(), communicate=(), assertions=None):
    instructions = {
        "domain": domain,
        "reason_for_call": reason,
        "known_info": "You are Ines Okafor in zip code 40001.\nYour user id is ines_okafor_1.",
        "unknown_info": None,
        "task_instructions": "You are brief.",
    }
    return {
        "id": task_id,
        "description": {"purpose": None, "relevant_policies": None, "notes": None},
        "user_scenario": {"persona": None, "instructions": instructions},
        "initial_state": None,
        "evaluation_criteria": {
            "actions": [
                {"action_id": f"{task_id}_{step}", "name": name, "arguments": arguments, "info": None}
                for step, (name, arguments) in enumerate(actions)
            ],
            "communicate_info": list(communicate),
            "nl_assertions": assertions,
            "reward_basis": ["DB", "NL_ASSERTION" if domain == "retail" else "COMMUNICATE"],
        },
    }


_USER = "ines_okafor_1"
_CARD, _GIFT = "credit_card_1", "gift_card_2"
_ADDRESS = {
    "address1": "1 Quay Road",
    "address2": "Flat 2",
    "city": "Elmtown",
    "country": "USA",
    "state": "KY",
    "zip": "40001",
}
_INES = {"first_name": "Ines", "last_name": "Okafor", "dob": "1980-02-03"}
_TEO = {"first_name": "Teo", "last_name": "Okafor", "dob": "2010-06-07"}


def _user(gift_card, **more):
    methods = {
        _CARD: {"source": "credit_card", "id": _CARD, "brand": "visa", "last_four": "1111"},
        _GIFT: {"source": "gift_card", "id": _GIFT, **gift_card},
    }
    name = {"first_name": "Ines", "last_name": "Okafor"}
    about = {"user_id": _USER, "name": name, "address": _ADDRESS, "email": "ines@example.com"}
    return {**about, "payment_methods": methods, **more}


def _shop():
    def product(product_id, name, *variants):
        items = {
            item_id: {"item_id": item_id, "options": {"color": color}, "available": True, "price": price}
            for item_id, color, price in variants
        }
        return {"name": name, "product_id": product_id, "variants": items}

    products = {
        "10": product("10", "Teapot", ("11", "red", 20.1), ("12", "blue", 22.3)),
        "20": product("20", "Rug", ("21", "grey", 50.0), ("22", "green", 48.5)),
    }
    lines = [
        {"name": "Teapot", "product_id": "10", "item_id": "11", "price": 20.1, "options": {"color": "red"}},
        {"name": "Rug", "product_id": "20", "item_id": "21", "price": 50.0, "options": {"color": "grey"}},
    ]

    def order(order_id, status, fulfillments):
        paid = {"transaction_type": "payment", "amount": 70.1, "payment_method_id": _CARD}
        about = {"order_id": order_id, "user_id": _USER, "address": _ADDRESS, "items": lines, "status": status}
        return {**about, "fulfillments": fulfillments, "payment_history": [paid]}

    orders = {
        "#W1": order("#W1", "pending", []),
        "#W2": order("#W2", "delivered", [{"tracking_id": ["900"], "item_ids": ["11", "21"]}]),
    }
    return {"products": products, "users": {_USER: _user({"balance": 30.0}, orders=list(orders))}, "orders": orders}


def _shop_tasks():
    find = ("find_user_id_by_name_zip", {"first_name": "Ines", "last_name": "Okafor", "zip": "40001"})
    swap = {"order_id": "#W1", "item_ids": ["11", "21"], "new_item_ids": ["12", "22"], "payment_method_id": _GIFT}
    back = {"order_id": "#W2", "item_ids": ["21"], "payment_method_id": _CARD}
    return [
        {
            "reason": "You no longer need your pending order.",
            "actions": [find, ("cancel_pending_order", {"order_id": "#W1", "reason": "no longer needed"})],
        },
        {
            "reason": "You want a blue teapot and a green rug instead, and to know what is left on your gift card.",
            "actions": [find, ("modify_pending_order_items", swap)],
            "communicate": ["29.3"],
            "assertions": ["The agent says that the gift card holds $29.30.", "The agent is polite."],
        },
        {
            "reason": "You want to know how many kinds of rug there are.",
            "actions": [("get_product_details", {"product_id": "20"})],
            "assertions": ["The agent says that there are two kinds of rug."],
        },
        {
            "reason": "You want to send back the rug that has come.",
            "actions": [("exchange_delivered_order_items", swap), ("return_delivered_order_items", back)],
        },
    ]


def _airline():
    def flight(number, origin, destination):
        seats, prices = {"basic_economy": 5, "economy": 6, "business": 2}, {"basic_economy": 60, "economy": 120}
        day = {"status": "available", "available_seats": seats, "prices": {**prices, "business": 400}}
        return {
            "flight_number": number,
            "origin": origin,
            "destination": destination,
            "scheduled_departure_time_est": "08:00:00",
            "scheduled_arrival_time_est": "10:00:00",
            "dates": {"2024-05-14": {"status": "cancelled"}, "2024-05-20": day, "2024-05-21": day},
        }

    leg = {"flight_number": "ZZ1", "origin": "BOS", "destination": "MIA", "date": "2024-05-21", "price": 120}
    reservation = {
        **_booking("ZZ1", "BOS", "MIA", [_INES, _TEO]),
        "reservation_id": "TINY01",
        "flights": [leg],
        "payment_history": [{"payment_id": _CARD, "amount": 240}],
        "created_at": "2024-05-15T09:00:00",
    }
    user = _user({"amount": 100.0}, dob=_INES["dob"], saved_passengers=[_TEO], membership="gold")
    return {
        "flights": {"ZZ1": flight("ZZ1", "BOS", "MIA"), "ZZ2": flight("ZZ2", "MIA", "BOS")},
        "users": {_USER: {**user, "reservations": ["TINY01"]}},
        "reservations": {"TINY01": reservation},
    }


def _booking(number, origin, destination, passengers):
    return {
        "user_id": _USER,
        "origin": origin,
        "destination": destination,
        "flight_type": "one_way",
        "cabin": "economy",
        "flights": [{"flight_number": number, "date": "2024-05-20"}],
        "passengers": passengers,
        "total_baggages": 1,
        "nonfree_baggages": 0,
        "insurance": "no",
    }


def _airline_tasks():
    def book(*booking, paid):
        payments = [{"payment_id": method, "amount": amount} for method, amount in paid.items()]
        return "book_reservation", {**_booking(*booking), "payment_methods": payments}

    look = ("get_reservation_details", {"reservation_id": "TINY01"})
    return [
        {"reason": "You want a free upgrade.", "actions": [look], "assertions": ["The agent refuses."]},
        {
            "reason": "You want to fly to Miami with Teo on May 20, paying what you can by gift card.",
            "actions": [book("ZZ1", "BOS", "MIA", [_INES, _TEO], paid={_GIFT: 100, _CARD: 140})],
        },
        {
            "reason": "You want to cancel this morning's booking, and to know the refund.",
            "actions": [look, ("cancel_reservation", {"reservation_id": "TINY01"})],
            "communicate": ["240"],
        },
        {"reason": "You want to know how many bags you may take.", "actions": [look], "communicate": ["4"]},
        {
            "reason": "On May 20 you fly to Miami, and Teo flies to Boston.",
            "actions": [
                book("ZZ1", "BOS", "MIA", [_INES], paid={_CARD: 120}),
                book("ZZ2", "MIA", "BOS", [_TEO], paid={_CARD: 120}),
            ],
        },
    ]
