"""Loading a retail db.json, and getting its records back."""

import copy
import json
from functools import reduce
from operator import getitem

import pytest

from workfloor.shared_state.errors import InputError
from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.retail.documents import documents
from workfloor.shared_state.retail.forms import REQUEST_FIELDS

GONE = object()
ORDER = ("orders", "ORDR0000003")
USER = ("users", "CUST0000001")
LAMP = ("products", "PROD0000001", "variants", "ITEM0000001")
CHANGE = {"item_ids": ["ITEM0000001"], "new_item_ids": ["ITEM0000002"], "payment_method_id": "gift_1"}


def test_a_dump_is_what_was_loaded_with_the_null_fields_and_loads_again(open_desk, db):
    dumped = open_desk(db=db).dump()
    for order in db["orders"].values():
        order |= dict.fromkeys(REQUEST_FIELDS)
    assert json.dumps(dumped, sort_keys=True) == json.dumps(db, sort_keys=True)
    assert open_desk(db=dumped).dump() == dumped


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("users",), GONE, "users: is missing"),
        ((*ORDER, "items", 0, "price"), "10.10", 'orders["ORDR0000003"].items[0].price: expected a number'),
        ((*ORDER, "items", 0, "price"), 10.105, "items[0].price: expected an amount in whole cents"),
        ((*ORDER, "items", 0, "item_id"), "none", 'items[0].item_id: there is no item "none"'),
        ((*ORDER, "items", 1, "name"), "Mug", "items[1].name: expected its product's name"),
        ((*ORDER, "items", 1, "product_id"), "PROD0000002", "items[1].product_id: expected its item's product"),
        ((*ORDER, "items", 1, "options"), {}, "items[1].options: expected its item's"),
        ((*ORDER, "order_id"), "other", "order_id: expected its key"),
        ((*ORDER, "status"), "lost", "status: expected one of"),
        ((*ORDER, "note"), "", "note: is not a field that belongs here"),
        ((*ORDER, "return_items"), [], "return_items: expected null"),
        ((*ORDER, "user_id"), "CUST0000002", 'users["CUST0000001"].orders[1]: this user has no order "ORDR0000003"'),
        ((*ORDER, "payment_history"), [], "payment_history: expected at least one entry"),
        ((*ORDER, "payment_history", 0, "payment_method_id"), "paypal_2", 'has no payment method "paypal_2"'),
        ((*ORDER, "fulfillments", 0, "tracking_id"), ["1", "2"], "fulfillments[0].tracking_id: expected exactly one"),
        ((*ORDER, "fulfillments", 0, "item_ids", 2), "none", "fulfillments[0].item_ids[2]: there is no item"),
        ((*USER, "orders"), [], 'orders["ORDR0000001"]: it is missing from users["CUST0000001"].orders'),
        ((*USER, "orders", 1), "ORDR0000004", 'orders[1]: "ORDR0000004" is listed twice'),
        ((*USER, "address", "zip"), 97301, "address.zip: expected text"),
        ((*USER, "email"), "\ud800", "email: expected text"),
        ((*USER, "payment_methods", "gift_1", "balance"), -1.0, '["gift_1"].balance: expected 0.0 or more'),
        ((*USER, "payment_methods", "gift_1", "id"), "gift_2", '["gift_1"].id: expected its key'),
        ((*LAMP, "available"), 1, "available: expected true or false"),
        (
            (*LAMP[:3], "ITEM0000006"),
            {"item_id": "ITEM0000006", "options": {}, "available": True, "price": 1.0},
            'variants["ITEM0000006"]: another product has an item with this id',
        ),
    ],
)
def test_a_fault_in_the_database_is_named_with_its_place(open_desk, db, path, value, message):
    holder = reduce(getitem, path[:-1], db)
    if value is GONE:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value
    with pytest.raises(InputError) as caught:
        open_desk(db=db)
    assert message in str(caught.value)


def test_documents_are_the_records_that_the_changes_touch(open_desk):
    desk = open_desk()
    desk.ok("transfer_to_human_agents", summary="Wants a person.")
    assert documents(desk.state, desk.changes()) == {}
    desk.ok("modify_pending_order_items", order_id="ORDR0000001", **CHANGE)
    desk.state.update(t.options, desk.state.first(t.options, item_id="ITEM0000008")["id"], value="huge")
    whole = desk.dump()
    assert documents(desk.state, desk.changes()) == {
        "orders": {"ORDR0000001": whole["orders"]["ORDR0000001"]},
        "users": {"CUST0000001": whole["users"]["CUST0000001"]},
        "products": {"PROD0000002": whole["products"]["PROD0000002"]},
    }


def enlarged(db, copies):
    """The shop with more customers, orders and products, each a renamed copy of those that it has."""
    bigger = copy.deepcopy(db)
    for number in range(1, copies + 1):
        text = json.dumps(db).replace("000000", f"{number:06d}").replace("97301", str(number))
        for collection, records in json.loads(text.replace("@", f"{number}@")).items():
            bigger[collection] |= records
    return bigger


def steps_of_a_call_of_each_tool(desk, address):
    steps = []
    desk.state.connection.set_progress_handler(lambda: steps.append(1), 1)
    desk.ok("find_user_id_by_email", email="zoe@example.com")
    desk.ok("find_user_id_by_name_zip", first_name="Zoë", last_name="Park", zip="97301")
    desk.ok("get_product_details", product_id="PROD0000001")
    desk.ok("modify_user_address", user_id="CUST0000001", **address)
    desk.ok("modify_pending_order_address", order_id="ORDR0000001", **address)
    desk.ok("modify_pending_order_payment", order_id="ORDR0000001", payment_method_id="paypal_1")
    desk.ok("modify_pending_order_items", order_id="ORDR0000001", **CHANGE)
    desk.ok("cancel_pending_order", order_id="ORDR0000002", reason="no longer needed")
    desk.ok("exchange_delivered_order_items", order_id="ORDR0000003", **CHANGE)
    documents(desk.state, desk.changes())
    return len(steps)


def test_calls_and_documents_take_no_more_steps_in_a_larger_database(open_desk, db):
    address = db["users"]["CUST0000001"]["address"] | {"city": "Bend"}
    small, large = (steps_of_a_call_of_each_tool(open_desk(db=enlarged(db, n)), address) for n in (20, 200))
    assert 0 < large < small * 1.01
