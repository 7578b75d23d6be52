"""Products, customers and orders as the tools show them, which is the form that τ²-bench stores."""

import json
from typing import Any

from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.schema import Row, Table
from workfloor.shared_state.service.quirks import Quirk, quirks_in
from workfloor.shared_state.service.tables import ADDRESS
from workfloor.shared_state.state import State

REQUEST_FIELDS = (
    "cancel_reason",
    "exchange_items",
    "exchange_new_items",
    "exchange_payment_method_id",
    "exchange_price_difference",
    "return_items",
    "return_payment_method_id",
)
"""An order's fields that are null until it is cancelled, exchanged or returned."""


def in_order(state: State, table: Table, /, **equal: Any) -> list[Row]:
    """The rows with these values, as they are shown: by position, and then by id."""
    return sorted(state.find(table, **equal), key=lambda row: row["position"])


def dollars(cents: int) -> float:
    return cents / 100


def product_form(state: State, product: Row) -> Row:
    variants = {item["id"]: item_form(state, item) for item in in_order(state, t.items, product_id=product["id"])}
    return {"name": product["name"], "product_id": product["id"], "variants": variants}


def item_form(state: State, item: Row) -> Row:
    return {
        "item_id": item["id"],
        "options": _options(state, item["id"]),
        "available": bool(item["available"]),
        "price": dollars(item["price_cents"]),
    }


def customer_form(state: State, customer: Row) -> Row:
    methods = in_order(state, t.methods, customer_id=customer["id"])
    return {
        "user_id": customer["id"],
        "name": {"first_name": customer["first_name"], "last_name": customer["last_name"]},
        "address": {part: customer[part] for part in ADDRESS},
        "email": customer["email"],
        "payment_methods": {method["code"]: _method_form(method) for method in methods},
        "orders": [order["id"] for order in in_order(state, t.orders, customer_id=customer["id"])],
    }


def order_form(state: State, order: Row) -> Row:
    lines = in_order(state, t.lines, order_id=order["id"])
    history = in_order(state, t.transactions, order_id=order["id"])
    return {
        "order_id": order["id"],
        "user_id": order["customer_id"],
        "address": {part: order[part] for part in ADDRESS},
        "items": [_line_form(state, line) for line in lines],
        "status": order["status"],
        "fulfillments": [_parcel_form(state, parcel) for parcel in in_order(state, t.parcels, order_id=order["id"])],
        "payment_history": [_transaction_form(state, entry) for entry in history],
        **dict.fromkeys(REQUEST_FIELDS),
        **_request(state, order, lines),
    }


def _options(state: State, item_id: str) -> dict[str, str]:
    sql = f"SELECT name, value FROM {t.options.name} WHERE item_id = ? ORDER BY position, id"
    return dict(state.connection.execute(sql, (item_id,)))


def _method_form(method: Row) -> Row:
    form = {"source": method["source"], "id": method["code"]}
    if method["source"] == "credit_card":
        return form | {"brand": method["brand"], "last_four": method["last_four"]}
    if method["source"] == "gift_card":
        return form | {"balance": dollars(method["balance_cents"])}
    return form


def _line_form(state: State, line: Row) -> Row:
    product = state.get(t.products, state.get(t.items, line["item_id"])["product_id"])
    return {
        "name": product["name"],
        "product_id": product["id"],
        "item_id": line["item_id"],
        "price": dollars(line["price_cents"]),
        "options": _options(state, line["options_of_id"] or line["item_id"]),
    }


def _parcel_form(state: State, parcel: Row) -> Row:
    packed = in_order(state, t.parcel_items, parcel_id=parcel["id"])
    return {"tracking_id": [parcel["tracking"]], "item_ids": [each["item_id"] for each in packed]}


def _transaction_form(state: State, entry: Row) -> Row:
    return {
        "transaction_type": entry["kind"],
        "amount": _amount(entry["cents"], entry["spelling"]),
        "payment_method_id": _code(state, entry["method_id"]),
    }


def _request(state: State, order: Row, lines: list[Row]) -> Row:
    if order["status"] == t.EXCHANGING and order["settled_by_id"]:
        pairs = sorted((line["item_id"], line["exchanged_for_id"]) for line in lines if line["exchanged_for_id"])
        wanted = [new for _, new in pairs]
        return {
            "exchange_items": [old for old, _ in pairs],
            "exchange_new_items": sorted(wanted) if Quirk.LOOSE_EXCHANGE in quirks_in(state.policy) else wanted,
            "exchange_payment_method_id": _code(state, order["settled_by_id"]),
            "exchange_price_difference": _amount(order["difference_cents"] or 0, order["difference_spelling"]),
        }
    if order["status"] == t.RETURNING and order["settled_by_id"]:
        return {
            "return_items": sorted(line["item_id"] for line in lines if line["returned"]),
            "return_payment_method_id": _code(state, order["settled_by_id"]),
        }
    return {"cancel_reason": order["cancel_reason"]}


def _amount(cents: int, spelling: str | None) -> float:
    return dollars(cents) if spelling is None else json.loads(spelling)


def _code(state: State, method_id: str) -> str:
    return str(state.get(t.methods, method_id)["code"])
