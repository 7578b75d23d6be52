"""Filling the retail tables from τ²-bench's db.json. Whatever they could not give back exactly is refused."""

import json
from typing import Any

from workfloor.shared_state.errors import InputError
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.retail.forms import REQUEST_FIELDS
from workfloor.shared_state.schema import Row, Table
from workfloor.shared_state.service import shape
from workfloor.shared_state.service.shape import TEXT, all_of, at, cents, list_of, map_of, one_of, record, such_that
from workfloor.shared_state.service.tables import ADDRESS
from workfloor.shared_state.state import State

_AMOUNT = all_of(shape.DOLLARS, such_that(lambda value: isinstance(value, float) and value >= 0, "0.0 or more"))
_ADDRESS = record(others=False, **dict.fromkeys(ADDRESS, TEXT))
_OPTIONS = map_of(TEXT)

_PRODUCT = record(
    name=TEXT,
    product_id=TEXT,
    variants=map_of(record(item_id=TEXT, options=_OPTIONS, available=shape.FLAG, price=_AMOUNT)),
)
_METHODS = {
    "credit_card": record(source=TEXT, id=TEXT, brand=TEXT, last_four=TEXT),
    "gift_card": record(source=TEXT, id=TEXT, balance=_AMOUNT),
    "paypal": record(source=TEXT, id=TEXT),
}
_USER = record(
    user_id=TEXT,
    name=record(first_name=TEXT, last_name=TEXT),
    address=_ADDRESS,
    email=TEXT,
    payment_methods=map_of(shape.tagged("source", _METHODS)),
    orders=list_of(TEXT),
)
_ORDER = record(
    others=False,
    order_id=TEXT,
    user_id=TEXT,
    address=_ADDRESS,
    items=list_of(record(name=TEXT, product_id=TEXT, item_id=TEXT, price=_AMOUNT, options=_OPTIONS)),
    status=one_of(*t.STATUSES),
    fulfillments=list_of(record(tracking_id=list_of(TEXT), item_ids=list_of(TEXT))),
    payment_history=list_of(
        record(transaction_type=one_of("payment", "refund"), amount=_AMOUNT, payment_method_id=TEXT)
    ),
    **dict.fromkeys(REQUEST_FIELDS, shape.may_lack(shape.NULL)),
)
_DATABASE = record(products=map_of(_PRODUCT), users=map_of(_USER), orders=map_of(_ORDER))


def load(state: State, db: dict[str, Any]) -> None:
    """Fill the empty tables from a parsed db.json.

    Raises:
        InputError: Something in it has another shape, or refers to what is not there. Nothing has been written.
    """
    shape.check(db, _DATABASE)
    loader = _Loader(db)
    for position, (key, product) in enumerate(db["products"].items()):
        loader.add_product(key, product, position)
    for position, (key, user) in enumerate(db["users"].items()):
        loader.add_user(key, user, position)
    for key, order in db["orders"].items():
        loader.add_order(key, order)
    for table, rows in loader.rows.items():
        sql = f"INSERT INTO {table.name} ({', '.join(table.names)}) VALUES ({', '.join('?' * len(table.names))})"
        state.connection.executemany(sql, rows)
    state.start_sequences({table: len(rows) for table, rows in loader.rows.items() if rows})


class _Loader:
    """Turns records of the right shape into rows, and checks that they agree with one another."""

    def __init__(self, db: dict[str, Any]) -> None:
        self.rows: dict[Table, list[tuple[object, ...]]] = {table: [] for table in t.ALL}
        self._db = db
        self._product_of: dict[str, Row] = {}
        self._method_ids: dict[tuple[str, str], str] = {}
        self._order_positions: dict[str, int] = {}

    def add_product(self, key: str, product: Row, position: int) -> None:
        place = at("products", key)
        _require_equal(product["product_id"], key, f"{place}.product_id", "its key")
        self._add(t.products, id=key, name=product["name"], position=position)
        for index, (item_id, item) in enumerate(product["variants"].items()):
            within = at(f"{place}.variants", item_id)
            _require_equal(item["item_id"], item_id, f"{within}.item_id", "its key")
            if item_id in self._product_of:
                raise InputError(f"{within}: another product has an item with this id")
            self._product_of[item_id] = product
            price = cents(item["price"])
            self._add(
                t.items, id=item_id, product_id=key, available=item["available"], price_cents=price, position=index
            )
            for rank, (name, value) in enumerate(item["options"].items()):
                self._add(t.options, item_id=item_id, name=name, value=value, position=rank)

    def add_user(self, key: str, user: Row, position: int) -> None:
        place, email = at("users", key), user["email"]
        _require_equal(user["user_id"], key, f"{place}.user_id", "its key")
        details = user["name"] | user["address"]
        self._add(t.customers, id=key, email=email, email_key=email.lower(), position=position, **details)
        for index, (code, method) in enumerate(user["payment_methods"].items()):
            _require_equal(method["id"], code, at(f"{place}.payment_methods", code) + ".id", "its key")
            self._method_ids[key, code] = self._add(
                t.methods,
                customer_id=key,
                code=code,
                source=method["source"],
                brand=method.get("brand"),
                last_four=method.get("last_four"),
                balance_cents=cents(method["balance"]) if "balance" in method else None,
                position=index,
            )
        for index, order_id in enumerate(user["orders"]):
            if self._db["orders"].get(order_id, {}).get("user_id") != key:
                raise InputError(f"{place}.orders[{index}]: this user has no order {_quoted(order_id)}")
            if order_id in self._order_positions:
                raise InputError(f"{place}.orders[{index}]: {_quoted(order_id)} is listed twice")
            self._order_positions[order_id] = index

    def add_order(self, key: str, order: Row) -> None:
        place, owner = at("orders", key), order["user_id"]
        _require_equal(order["order_id"], key, f"{place}.order_id", "its key")
        if owner not in self._db["users"]:
            raise InputError(f"{place}.user_id: there is no user {_quoted(owner)}")
        if key not in self._order_positions:
            raise InputError(f"{place}: it is missing from {at('users', owner)}.orders")
        if not order["payment_history"]:
            raise InputError(f"{place}.payment_history: expected at least one entry")
        for index, line in enumerate(order["items"]):
            self._add_line(key, line, index, f"{place}.items[{index}]")
        for index, parcel in enumerate(order["fulfillments"]):
            self._add_parcel(key, parcel, index, f"{place}.fulfillments[{index}]")
        for index, entry in enumerate(order["payment_history"]):
            self._add_transaction(order, entry, index, f"{place}.payment_history[{index}]")
        self._add(
            t.orders,
            id=key,
            customer_id=owner,
            status=order["status"],
            method_id=self._method_ids[owner, order["payment_history"][0]["payment_method_id"]],
            position=self._order_positions[key],
            **order["address"],
        )

    def _add_line(self, order_id: str, line: Row, position: int, place: str) -> None:
        item_id = line["item_id"]
        product = self._product(item_id, f"{place}.item_id")
        _require_equal(line["product_id"], product["product_id"], f"{place}.product_id", "its item's product")
        _require_equal(line["name"], product["name"], f"{place}.name", "its product's name")
        _require_equal(line["options"], product["variants"][item_id]["options"], f"{place}.options", "its item's")
        self._add(t.lines, order_id=order_id, item_id=item_id, price_cents=cents(line["price"]), position=position)

    def _add_parcel(self, order_id: str, parcel: Row, position: int, place: str) -> None:
        if len(parcel["tracking_id"]) != 1:
            raise InputError(f"{place}.tracking_id: expected exactly one tracking id")
        parcel_id = self._add(t.parcels, order_id=order_id, tracking=parcel["tracking_id"][0], position=position)
        for index, item_id in enumerate(parcel["item_ids"]):
            self._product(item_id, f"{place}.item_ids[{index}]")
            self._add(t.parcel_items, parcel_id=parcel_id, item_id=item_id, position=index)

    def _add_transaction(self, order: Row, entry: Row, position: int, place: str) -> None:
        code = entry["payment_method_id"]
        if (order["user_id"], code) not in self._method_ids:
            raise InputError(f"{place}.payment_method_id: the order's user has no payment method {_quoted(code)}")
        self._add(
            t.transactions,
            order_id=order["order_id"],
            kind=entry["transaction_type"],
            cents=cents(entry["amount"]),
            method_id=self._method_ids[order["user_id"], code],
            position=position,
        )

    def _product(self, item_id: str, place: str) -> Row:
        if item_id not in self._product_of:
            raise InputError(f"{place}: there is no item {_quoted(item_id)}")
        return self._product_of[item_id]

    def _add(self, table: Table, /, **values: object) -> str:
        row = table.defaults | {"id": table.id(len(self.rows[table]) + 1)} | values
        self.rows[table].append(tuple(row.values()))
        return str(row["id"])


def _require_equal(value: object, expected: object, place: str, source: str) -> None:
    if value != expected:
        raise InputError(f"{place}: expected {source}, {_quoted(expected)}")


def _quoted(value: object) -> str:
    return json.dumps(value)[:200]
