import pytest

from workfloor.servers.assignment import handbook_of
from workfloor.shared_state.retail import tables as t

BOISE = {"address1": "4 Elm Road", "address2": "", "city": "Boise", "state": "ID", "country": "USA", "zip": "83702"}
SWAPPING = {t.PENDING: "modify_pending_order_items", t.DELIVERED: "exchange_delivered_order_items"}


def swap(shop, order, method, *, cheaper=False):
    """Swap the first line for a neighbour that costs a dollar more, or less."""
    line = order["lines"][0]
    new = shop.neighbours(line["item"])[0]
    shop.state.update(t.items, new["id"], price_cents=line["price_cents"] + (-100 if cheaper else 100))
    items = {"item_ids": [line["item"]], "new_item_ids": [new]}
    return shop.broken(SWAPPING[order["status"]], order_id=order, payment_method_id=method, **items)


def send_back(shop, order, method, count=1):
    items = [line["item"] for line in order["lines"][:count]]
    return shop.broken("return_delivered_order_items", order_id=order, item_ids=items, payment_method_id=method)


def test_an_orders_address_and_payment_may_change_before_its_items(shop):
    order = shop.order(t.PENDING, method=shop.paypal)
    assert shop.broken("modify_pending_order_address", order_id=order, **BOISE) == set()
    assert shop.broken("modify_pending_order_payment", order_id=order, payment_method_id=shop.cards[0]) == set()
    assert swap(shop, order, shop.cards[0], cheaper=True) == set()


def test_an_orders_address_and_payment_may_not_change_after_its_items(shop):
    order, locked = shop.order(t.PENDING, method=shop.paypal), {"locked-by-item-change"}
    swap(shop, order, shop.paypal)
    assert shop.broken("modify_pending_order_address", order_id=order, **BOISE) == locked
    assert shop.broken("modify_pending_order_payment", order_id=order, payment_method_id=shop.cards[0]) == locked


@pytest.mark.parametrize("wrong", [{"state": "Alaska"}, {"zip": "8370"}, {"country": "Canada"}])
def test_an_address_must_be_written_in_the_handbooks_form(shop, wrong):
    order = shop.order(t.PENDING)
    assert shop.broken("modify_pending_order_address", order_id=order, **BOISE | wrong) == {"address-form"}
    assert shop.broken("modify_user_address", user_id=shop.customer, **BOISE | wrong) == {"address-form"}


@pytest.mark.parametrize(("name", "expected"), [("fernhollow", {"ship-where-we-serve"}), ("copperwick", set())])
@pytest.mark.parametrize("state", ["AK", "ak"])
def test_only_some_shops_ship_to_alaska_and_any_account_may_be_there(open_shop, name, expected, state):
    shop, alaska = open_shop(name), BOISE | {"state": state}
    assert shop.broken("modify_pending_order_address", order_id=shop.order(t.PENDING), **alaska) == expected
    assert shop.broken("modify_user_address", user_id=shop.customer, **alaska) == set()


def test_a_final_sale_product_is_neither_returned_nor_exchanged(shop):
    first, second = (shop.order(t.DELIVERED, [shop.item(each)], method=shop.paypal) for each in shop.final_sale)
    assert send_back(shop, first, shop.paypal) == {"final-sale-stays-sold"}
    assert swap(shop, second, shop.paypal) == {"final-sale-stays-sold"}


def test_a_final_sale_product_may_be_changed_before_it_ships_and_holds_up_nothing_else(shop):
    item = shop.item(shop.final_sale[0])
    assert swap(shop, shop.order(t.PENDING, [item]), shop.paypal) == set()
    assert send_back(shop, shop.order(t.DELIVERED, [shop.item(), item], method=shop.paypal), shop.paypal) == set()


@pytest.mark.parametrize(("over", "expected"), [(0, set()), (1, {"large-returns-go-to-humans"})])
def test_the_return_limit_counts_what_was_paid_for_the_items_that_go_back(shop, over, expected):
    order = shop.order(t.DELIVERED, 3, method=shop.paypal)
    first, second, _ = order["lines"]
    shop.state.update(t.lines, first["id"], price_cents=shop.values.return_limit_cents - second["price_cents"] + over)
    assert send_back(shop, order, shop.paypal, 2) == expected


@pytest.mark.parametrize(("name", "expected"), [("fernhollow", set()), ("copperwick", {"refund-where-allowed"})])
def test_only_some_shops_refund_to_a_gift_card_that_did_not_pay(open_shop, name, expected):
    shop = open_shop(name)
    assert send_back(shop, shop.order(t.DELIVERED, 1), shop.gift_card) == expected
    assert swap(shop, shop.order(t.PENDING, 1), shop.gift_card, cheaper=True) == expected
    assert send_back(shop, shop.order(t.DELIVERED, 1, method=shop.gift_card), shop.gift_card) == set()


@pytest.mark.parametrize("status", SWAPPING)
def test_another_card_may_pay_a_difference_but_not_receive_one(shop, status):
    first, second = (shop.order(status, method=shop.paypal) for _ in range(2))
    assert swap(shop, first, shop.cards[0]) == set()
    assert swap(shop, second, shop.cards[0], cheaper=True) == {"refund-where-allowed"}


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("fernhollow", ["$450.00", "Alaska (AK) or Hawaii (HI)", "Climbing Rope", "one of the customer's gift cards"]),
        ("copperwick", ["$400.00", "Bathrobe", "goes only to the method that pays for the order.", "as any other"]),
        ("voltmere", ["$600.00", "Puerto Rico (PR)", "hurt nobody, is also a reason to transfer"]),
    ],
)
def test_each_handbook_states_its_shops_values(open_shop, name, phrases):
    text = handbook_of("retail", open_shop(name).state.policy).text
    assert [phrase for phrase in phrases if phrase not in text] == []
