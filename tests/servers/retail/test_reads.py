"""The retail tools that only read."""

import pytest

from workfloor.shared_state.service.quirks import Quirk


def test_an_email_is_matched_whole_and_in_any_case(open_desk):
    desk = open_desk()
    assert desk.ok("find_user_id_by_email", email="zoe@EXAMPLE.com") == "CUST0000002"
    assert desk.ok("find_user_id_by_email", email="Zoe.Park@example.com") == "CUST0000001"
    assert desk.error("find_user_id_by_email", email="zoe") == "User not found"


def test_a_name_and_zip_find_the_first_customer_who_lives_there_now(open_desk, db):
    desk, name = open_desk(), {"first_name": "ZOË", "last_name": "park"}
    assert desk.ok("find_user_id_by_name_zip", **name, zip="97301") == "CUST0000002"
    desk.ok("modify_user_address", user_id="CUST0000002", **db["users"]["CUST0000002"]["address"] | {"zip": "10001"})
    assert desk.ok("find_user_id_by_name_zip", **name, zip="97301") == "CUST0000001"
    assert desk.ok("find_user_id_by_name_zip", **name, zip="10001") == "CUST0000002"
    assert desk.error("find_user_id_by_name_zip", first_name="Zoë", last_name="Parr", zip="97301") == "User not found"


def test_records_are_shown_as_they_were_loaded(open_desk, db):
    desk = open_desk()
    lamp = db["products"]["PROD0000001"]
    assert desk.ok("get_user_details", user_id="CUST0000001") == db["users"]["CUST0000001"]
    assert desk.ok("get_product_details", product_id="PROD0000001") == lamp
    assert desk.ok("get_item_details", item_id="ITEM0000005") == lamp["variants"]["ITEM0000005"]
    order = desk.ok("get_order_details", order_id="ORDR0000003")
    assert {name: value for name, value in order.items() if value is not None} == db["orders"]["ORDR0000003"]
    assert list(order.values()).count(None) == 7


def test_product_types_are_a_text_sorted_by_name(open_desk):
    assert open_desk().ok("list_all_product_types") == '{"Lamp": "PROD0000001", "Mug": "PROD0000002"}'


@pytest.mark.parametrize(
    ("noun", "key"),
    [("user", "CUST0000001"), ("order", "ORDR0000001"), ("product", "PROD0000001"), ("item", "ITEM0000001")],
)
def test_a_loose_id_must_match_exactly(open_desk, noun, key):
    desk = open_desk(Quirk.LOOSE_ARGUMENTS)
    desk.ok(f"get_{noun}_details", **{f"{noun}_id": key})
    for near in (key.lower(), f" {key}", None, [key]):
        assert desk.error(f"get_{noun}_details", **{f"{noun}_id": near}) == f"{noun.title()} not found"


def test_a_number_is_not_the_text_of_its_digits(open_desk, db):
    db["products"]["77"] = {"name": "Rug", "product_id": "77", "variants": {}}
    desk = open_desk(Quirk.LOOSE_ARGUMENTS, db)
    assert desk.ok("get_product_details", product_id="77")["name"] == "Rug"
    assert desk.error("get_product_details", product_id=77) == "Product not found"
    assert desk.error("find_user_id_by_name_zip", first_name="Zoë", last_name="Park", zip=97301) == "User not found"
