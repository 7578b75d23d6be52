"""A bad call gets a clear error, and changes nothing but the log and the budget."""

from types import SimpleNamespace

import pytest

from shops import Keeper, contents, differences
from workfloor.scenarios.store.scenario import Event, Opening
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.terms import MOST_LISTINGS

ABSENT = 9_999_999


@pytest.fixture(scope="module")
def found():
    """A shop, what it holds, and by name the ids and figures that the cases use."""
    with Keeper(days=30, events=[Event("failure", day=0, suppliers=(1,))], opening=Opening(cash_cents=500_000)) as shop:
        state = shop.state
        shop.play(2, Keeper.ship_all)
        while len(shop.rows("list_returns")) < 3 or len(shop.rows("list_orders")) < 2:
            shop.play(1, Keeper.ship_all)
        line, other = sorted(shop.best_sellers(20), key=lambda each: -each["unit_cents"])[:2]
        returns, (new, withdrawn) = shop.rows("list_returns"), shop.new_offers(2)
        shop.do("refund_return", return_id=returns[0]["return_id"])
        shop.do("refund_return", return_id=returns[1]["return_id"], amount_cents=1)
        shop.do("cancel_order", order_id=shop.rows("list_orders")[0]["order_id"])
        shop.do("cancel_purchase_order", purchase_order_id=shop.buy(other)["id"])
        shop.do("set_listing_status", product_id=other["product_id"], status="unlisted")
        state.update(t.skus, withdrawn["sku_id"], withdrawn=True)
        product = state.get(t.products, line["product_id"])
        values = {
            "PRODUCT": line["product_id"],
            "SKU": line["sku_id"],
            "UNDER_MINIMUM": line["minimum_order"] - 1,
            "OVER_AVAILABLE": product["on_hand"] - product["reserved"] + 1,
            "UNLISTED_SKU": other["sku_id"],
            "OTHER_VARIANT": state.first(t.variants, product_id=other["product_id"])["id"],
            "NEW_SKU": new["sku_id"],
            "WITHDRAWN_SKU": withdrawn["sku_id"],
            "FAILED_SKU": state.first(t.skus, supplier_id=state.first(t.suppliers, status="failed")["id"])["id"],
            "OVER_AMOUNT": returns[2]["amount_cents"] + 1,
            **{
                name: each["return_id"] for name, each in zip(("REFUNDED", "DISPUTED", "RETURN"), returns, strict=False)
            },
            **{f"{status.upper()}_ORDER": state.first(t.orders, status=status)["id"] for status in t.ORDER_STATUSES},
            "RECEIVED_PO": state.first(t.purchases, status="received")["id"],
            "CANCELLED_PO": state.first(t.purchases, status="cancelled")["id"],
        }
        yield SimpleNamespace(shop=shop, values=values, before=contents(state))


CASES = [
    ("set_price", {"product_id": "PRODUCT", "price_cents": -100}, "greater than or equal to 1"),
    ("set_price", {"product_id": "PRODUCT", "price_cents": 49}, "price_cents must be from"),
    ("set_price", {"product_id": "PRODUCT", "price_cents": 9_000_000}, "price_cents must be from"),
    ("set_price", {"product_id": "PRODUCT", "price_cents": 10**30}, "less than or equal to"),
    ("set_price", {"product_id": "PRODUCT", "price_cents": 49.99}, "valid integer"),
    ("set_price", {"product_id": "PRODUCT", "price_cents": True}, "valid integer"),
    ("set_price", {"product_id": "PRODUCT", "price": 4999}, "Unknown argument 'price'"),
    ("set_price", {"product_id": "SKU", "price_cents": 4999}, "is not the id of any product"),
    ("set_price", {"product_id": t.products.id(ABSENT), "price_cents": 4999}, "There is no product"),
    ("set_price", {"product_id": "PRODUCT", "price_cents": 4999, "variant_id": "OTHER_VARIANT"}, "is not a variant"),
    ("set_listing_status", {"product_id": "PRODUCT", "status": "listed"}, "is listed already"),
    ("set_listing_status", {"product_id": "PRODUCT", "status": "deleted"}, "Choose from"),
    ("update_listing_copy", {"product_id": "PRODUCT"}, "Give a title, a description or both"),
    ("update_listing_copy", {"product_id": "PRODUCT", "title": "  "}, "title cannot be empty"),
    ("update_listing_copy", {"product_id": "PRODUCT", "description": "é" * 1900}, "Shorten it"),
    ("list_supply_product", {"sku_id": "SKU", "price_cents": 4999}, "has this design already"),
    ("list_supply_product", {"sku_id": "UNLISTED_SKU", "price_cents": 4999}, "Relist it"),
    ("list_supply_product", {"sku_id": "NEW_SKU", "price_cents": 1}, "price_cents must be from"),
    ("list_supply_product", {"sku_id": "WITHDRAWN_SKU", "price_cents": 4999}, "has been withdrawn"),
    ("dispose_stock", {"product_id": "PRODUCT", "quantity": 0}, "greater than or equal to 1"),
    ("dispose_stock", {"product_id": "PRODUCT", "quantity": "OVER_AVAILABLE"}, "units available"),
    ("dispose_stock", {"product_id": "PRODUCT", "quantity": 1, "variant_id": "OTHER_VARIANT"}, "is not a variant"),
    ("fulfill_order", {"order_id": "SHIPPED_ORDER"}, "was shipped by the shop"),
    ("fulfill_order", {"order_id": "CANCELLED_ORDER"}, "was cancelled by the shop"),
    ("fulfill_order", {"order_id": ["OPEN_ORDER"]}, "valid string"),
    ("cancel_order", {"order_id": "SHIPPED_ORDER"}, "was shipped by the shop"),
    ("cancel_order", {"order_id": "CANCELLED_ORDER"}, "was cancelled by the shop"),
    ("refund_return", {"return_id": "REFUNDED"}, "A return is refunded once"),
    ("refund_return", {"return_id": "DISPUTED"}, "A return is refunded once"),
    ("refund_return", {"return_id": "RETURN", "amount_cents": "OVER_AMOUNT"}, "no more than that"),
    ("refund_return", {"return_id": "RETURN", "amount_cents": 0}, "greater than or equal to 1"),
    ("place_purchase_order", {"sku_id": "SKU", "quantity": "UNDER_MINIMUM"}, "The minimum order"),
    ("place_purchase_order", {"sku_id": "SKU", "quantity": -5}, "greater than or equal to 1"),
    ("place_purchase_order", {"sku_id": "SKU", "quantity": 2000}, "in cash"),
    ("place_purchase_order", {"sku_id": "SKU", "quantity": 10**9}, "less than or equal to 2000"),
    ("place_purchase_order", {"sku_id": "SKU", "quantity": 60, "variant_id": "OTHER_VARIANT"}, "is not a variant"),
    ("place_purchase_order", {"sku_id": "NEW_SKU", "quantity": 60}, "List it first"),
    ("place_purchase_order", {"sku_id": "WITHDRAWN_SKU", "quantity": 60}, "has been withdrawn"),
    ("place_purchase_order", {"sku_id": "FAILED_SKU", "quantity": 60}, "has ceased trading"),
    ("cancel_purchase_order", {"purchase_order_id": "RECEIVED_PO"}, "is received already"),
    ("cancel_purchase_order", {"purchase_order_id": "CANCELLED_PO"}, "is cancelled already"),
    ("sales_report", {"until": "2026-02-30"}, "must be a date"),
    ("list_products", {"category": "coats"}, "Nearest: Coats"),
    ("list_orders", {"offset": -1}, "greater than or equal to 0"),
    ("end_window", {"windows": 5}, "Unknown argument"),
    ("ship_order", {"order_id": "OPEN_ORDER"}, "Unknown tool"),
]


def assert_refused(shop, tool, arguments, words, before=None):
    before, left = before or contents(shop.state), shop.row["operations_left"]
    assert words in shop.refused(tool, **arguments)
    assert differences(before, contents(shop.state)) == []
    assert shop.row["operations_left"] == max(0, left - 1)


@pytest.mark.parametrize(("tool", "arguments", "words"), CASES, ids=[f"{case[0]}: {case[2]}" for case in CASES])
def test_a_bad_call_is_explained_and_costs_only_its_operation(found, tool, arguments, words):
    given = {name: found.values.get(str(value), value) for name, value in arguments.items()}
    assert_refused(found.shop, tool, given, words, found.before)


def test_a_purchase_or_a_listing_may_take_the_last_cent_and_no_more(opens, shop):
    line, (offer,) = shop.best_sellers(1)[0], shop.new_offers(1)
    purchase = {"sku_id": line["sku_id"], "quantity": line["minimum_order"]}
    listing = {"sku_id": offer["sku_id"], "price_cents": offer["suggested_cents"]}
    for tool, arguments in (("place_purchase_order", purchase), ("list_supply_product", listing)):
        cost = shop.cash - shop.do(tool, **arguments)["header"]["cash_cents"]
        assert_refused(opens(opening=Opening(cash_cents=cost - 1)), tool, arguments, "in cash")
        assert opens(opening=Opening(cash_cents=cost)).do(tool, **arguments)["header"]["cash_cents"] == 0


def test_a_listing_beyond_the_cap_is_refused(shop):
    *fitting, extra = shop.new_offers(MOST_LISTINGS - shop.do("store_status")["listed_products"] + 1)
    for offer in fitting:
        shop.do("list_supply_product", sku_id=offer["sku_id"], price_cents=offer["suggested_cents"])
    arguments = {"sku_id": extra["sku_id"], "price_cents": extra["suggested_cents"]}
    assert_refused(shop, "list_supply_product", arguments, "120 listings")


def test_a_purchase_order_can_be_cancelled_only_in_its_first_24_hours(shop):
    early, late = (shop.buy(line) for line in sorted(shop.best_sellers(9), key=lambda each: -each["lead_days"])[:2])
    shop.play(1)
    shop.do("cancel_purchase_order", purchase_order_id=early["id"])
    shop.play(1)
    assert_refused(shop, "cancel_purchase_order", {"purchase_order_id": late["id"]}, "can no longer be cancelled")


def test_after_the_end_only_store_status_and_the_desk_answer(opens):
    shop = opens(days=1)
    shop.play()
    before, order = contents(shop.state), shop.state.first(t.orders, status="open") or shop.state.first(t.orders)
    for tool, arguments in (("fulfill_order", {"order_id": order["id"]}), ("end_window", {}), ("list_orders", {})):
        assert_refused(shop, tool, arguments, "The term has ended", before)
    assert shop.do("store_status")["header"]["status"] == "ended"
    assert shop.do("get_assignment")["now"] == "2026-03-03T08:00:00Z"
