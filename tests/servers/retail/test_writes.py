"""What the retail write tools do with no quirk, and what each quirk changes."""

import json
from itertools import permutations

import pytest

from workfloor.shared_state.retail import tables as t
from workfloor.shared_state.service.quirks import NO_QUIRKS, Quirk

BY_CARD, BY_GIFT_CARD, DELIVERED = "ORDR0000001", "ORDR0000002", "ORDR0000003"
ELSEWHERE = {"address1": "9 Oak Way", "address2": "", "city": "Reno", "country": "USA", "state": "NV", "zip": "89501"}


def ids(*numbers):
    return [t.items.id(number) for number in numbers]


def swapping(pairs, order, method):
    olds, news = [old for old, _ in pairs], [new for _, new in pairs]
    return {"order_id": order, "item_ids": ids(*olds), "new_item_ids": ids(*news), "payment_method_id": method}


def modify(desk, *pairs, method="card_1"):
    return desk.ok("modify_pending_order_items", **swapping(pairs, BY_CARD, method))


def exchange(desk, *pairs, method="card_1"):
    return desk.ok("exchange_delivered_order_items", **swapping(pairs, DELIVERED, method))


def move(desk, order, method):
    return desk.ok("modify_pending_order_payment", order_id=order, payment_method_id=method)


def cancel(desk, order):
    return desk.ok("cancel_pending_order", order_id=order, reason="no longer needed")


def history(order):
    return [tuple(entry.values()) for entry in order["payment_history"]]


def lines(order):
    return [(int(line["item_id"][4:]), line["price"], line["options"]["size"]) for line in order["items"]]


def test_each_changed_item_keeps_its_own_price_and_options(open_desk):
    order = modify(open_desk(), (2, 3), (6, 7))
    assert lines(order) == [(1, 10.1, "size 1"), (3, 30.7, "size 3"), (7, 7.25, "size 7"), (1, 10.1, "size 1")]
    assert history(order)[1:] == [("payment", 12.65, "card_1")]
    assert order["status"] == "pending (item modified)"


def test_stale_variant_gives_each_changed_line_the_last_ones_price_and_options(open_desk):
    order = modify(open_desk(Quirk.STALE_VARIANT), (2, 3), (6, 7))
    assert lines(order) == [(1, 10.1, "size 1"), (3, 7.25, "size 7"), (7, 7.25, "size 7"), (1, 10.1, "size 1")]
    assert order["items"][1]["name"] == "Lamp"
    assert history(order)[1:] == [("payment", 12.65, "card_1")]


@pytest.mark.parametrize("swap", [modify, exchange])
def test_the_order_of_pairs_never_matters_even_among_duplicates(open_desk, swap):
    ends = set()
    for pairs in permutations([(1, 2), (1, 3), (2, 4), (6, 7)]):
        desk = open_desk()
        swap(desk, *pairs, method="gift_1")
        ends.add(json.dumps([desk.dump(), desk.state.find(t.lines)]))
    assert len(ends) == 1


@pytest.mark.parametrize(("quirks", "items"), [(NO_QUIRKS, [2, 3, 6, 1]), (Quirk.CHAINED_IDS, [3, 2, 6, 1])])
def test_only_chained_ids_let_a_pair_hit_the_line_just_changed(open_desk, quirks, items):
    assert [item for item, _, _ in lines(modify(open_desk(quirks), (1, 2), (2, 3)))] == items


def test_duplicates_bought_at_different_prices_are_each_credited_their_own(open_desk, db):
    db["orders"][BY_CARD]["items"][3]["price"] = 8.1
    assert history(modify(open_desk(db=db), (1, 2), (1, 2)))[1] == ("payment", 22.4, "card_1")
    assert history(modify(open_desk(Quirk.CHAINED_IDS, db), (1, 2), (1, 2)))[1] == ("payment", 20.4, "card_1")


@pytest.mark.parametrize(("quirks", "amount"), [(NO_QUIRKS, 10.2), (Quirk.UNROUNDED_AMOUNT, 10.200000000000001)])
def test_only_unrounded_amount_leaves_noise_in_the_history(open_desk, quirks, amount):
    desk = open_desk(quirks)
    assert history(modify(desk, (2, 1), method="gift_1"))[1] == ("refund", amount, "gift_1")
    assert desk.balance() == 90.2


def test_a_gift_card_that_holds_just_enough_pays_unless_noise_is_in_the_way(open_desk):
    desk = open_desk()
    modify(desk, (1, 2), method="gift_2")
    assert desk.balance("gift_2") == 0
    noisy = open_desk(Quirk.UNROUNDED_AMOUNT)
    assert "Insufficient" in noisy.error("modify_pending_order_items", **swapping([(1, 2)], BY_CARD, "gift_2"))


def test_a_change_at_the_same_price_is_a_refund_of_nothing(open_desk):
    assert history(modify(open_desk(), (1, 4)))[1:] == [("refund", 0.0, "card_1")]


def test_cancelling_refunds_what_was_paid_and_works_once(open_desk):
    desk = open_desk()
    order = cancel(desk, BY_GIFT_CARD)
    assert (order["status"], order["cancel_reason"]) == ("cancelled", "no longer needed")
    assert history(order)[1:] == [("refund", 35.7, "gift_1")]
    assert "cannot be cancelled" in desk.error("cancel_pending_order", order_id=BY_GIFT_CARD, reason="no longer needed")
    assert desk.balance() == 115.7


@pytest.mark.parametrize(
    ("quirks", "refunded", "balance"),
    [(NO_QUIRKS, ["card_1"], 115.7), (Quirk.REFUNDS_REFUNDED, ["gift_1", "card_1", "gift_1"], 187.1)],
)
def test_only_refunds_refunded_repays_a_moved_payment_more_than_once(open_desk, quirks, refunded, balance):
    desk = open_desk(quirks)
    assert history(move(desk, BY_GIFT_CARD, "card_1"))[1:] == [("payment", 35.7, "card_1"), ("refund", 35.7, "gift_1")]
    assert history(cancel(desk, BY_GIFT_CARD))[3:] == [("refund", 35.7, method) for method in refunded]
    assert desk.balance() == balance


def test_a_payment_can_be_moved_again_and_back(open_desk):
    desk = open_desk()
    move(desk, BY_CARD, "gift_1")
    assert desk.balance() == 34.5
    assert "different" in desk.error("modify_pending_order_payment", order_id=BY_CARD, payment_method_id="gift_1")
    assert history(move(desk, BY_CARD, "card_1"))[3:] == [("payment", 45.5, "card_1"), ("refund", 45.5, "gift_1")]
    assert history(cancel(desk, BY_CARD))[5:] == [("refund", 45.5, "card_1")]
    assert desk.balance() == 80


@pytest.mark.parametrize(
    ("pair", "to", "entries", "balance"),
    [
        ((1, 2), "paypal_1", [("payment", 55.7), ("refund", 45.5), ("refund", 10.2)], 80),
        ((1, 2), "gift_1", [("payment", 45.5), ("refund", 45.5)], 24.3),
        ((2, 1), "paypal_1", [("payment", 35.3), ("refund", 35.3)], 90.2),
        ((2, 1), "gift_1", [("payment", 35.3), ("refund", 35.3)], 54.9),
    ],
)
def test_moving_a_payment_after_an_item_change_moves_the_net_paid(open_desk, pair, to, entries, balance):
    desk = open_desk()
    modify(desk, pair, method="gift_1")
    added = history(move(desk, BY_CARD, to))[2:]
    assert [(kind, amount) for kind, amount, _ in added] == entries
    assert [method for _, _, method in added[:2]] == [to, "card_1"]
    assert desk.balance() == balance


@pytest.mark.parametrize("first", [lambda desk: move(desk, BY_CARD, "gift_1"), lambda desk: modify(desk, (1, 2))])
def test_payment_change_needs_one_entry_refuses_a_longer_history(open_desk, first):
    desk = open_desk(Quirk.PAYMENT_CHANGE_NEEDS_ONE_ENTRY)
    first(desk)
    error = desk.error("modify_pending_order_payment", order_id=BY_CARD, payment_method_id="paypal_1")
    assert error == "There should be exactly one payment for a pending order"


def test_after_an_item_change_the_address_can_change_but_not_the_items_and_it_cannot_be_cancelled(open_desk):
    desk = open_desk()
    modify(desk, (1, 2))
    assert desk.ok("modify_pending_order_address", order_id=BY_CARD, **ELSEWHERE)["address"] == ELSEWHERE
    assert "Non-pending" in desk.error("modify_pending_order_items", **swapping([(6, 7)], BY_CARD, "card_1"))
    assert "Non-pending" in desk.error("cancel_pending_order", order_id=BY_CARD, reason="no longer needed")


def test_an_accounts_new_address_leaves_its_orders_alone(open_desk):
    desk = open_desk()
    orders = desk.dump()["orders"]
    assert desk.ok("modify_user_address", user_id="CUST0000001", **ELSEWHERE)["address"] == ELSEWHERE
    assert desk.dump()["orders"] == orders


@pytest.mark.parametrize(
    ("quirks", "wanted", "balance", "entries"),
    [(NO_QUIRKS, ids(3, 1), 69.6, [("payment", 10.4, "gift_1")]), (Quirk.LOOSE_EXCHANGE, ids(1, 3), 80, [])],
)
def test_only_a_loose_exchange_forgets_its_pairs_and_debits_nothing(open_desk, quirks, wanted, balance, entries):
    desk = open_desk(quirks)
    before = desk.ok("get_order_details", order_id=DELIVERED)
    order = exchange(desk, (2, 1), (1, 3), method="gift_1")
    assert (order["exchange_items"], order["exchange_new_items"]) == (ids(1, 2), wanted)
    assert (order["exchange_payment_method_id"], order["exchange_price_difference"]) == ("gift_1", 10.4)
    assert (order["status"], order["items"]) == ("exchange requested", before["items"])
    assert (desk.balance(), history(order)[1:]) == (balance, entries)


def test_only_a_loose_exchange_takes_an_item_for_itself(open_desk):
    assert "different" in open_desk().error("exchange_delivered_order_items", **swapping([(1, 1)], DELIVERED, "card_1"))
    assert exchange(open_desk(Quirk.LOOSE_EXCHANGE), (1, 1))["exchange_new_items"] == ids(1)


def test_an_exchange_for_something_cheaper_moves_no_money_yet(open_desk):
    desk = open_desk()
    order = exchange(desk, (2, 1), method="gift_1")
    assert (order["exchange_price_difference"], len(history(order)), desk.balance()) == (-10.2, 1, 80)


@pytest.mark.parametrize(("quirks", "spelt"), [(NO_QUIRKS, "0.0"), (Quirk.UNROUNDED_AMOUNT, "-0.0")])
def test_only_noise_gives_an_even_exchange_a_sign(open_desk, db, quirks, spelt):
    db["products"]["PROD0000002"]["variants"]["ITEM0000007"]["price"] = 15.2
    assert json.dumps(exchange(open_desk(quirks, db), (2, 1), (6, 7))["exchange_price_difference"]) == spelt


@pytest.mark.parametrize("method", ["card_1", "gift_2"])
def test_a_return_lists_its_units_sorted_and_moves_no_money(open_desk, method):
    desk = open_desk()
    order = desk.ok("return_delivered_order_items", order_id=DELIVERED, item_ids=ids(6, 1, 1), payment_method_id=method)
    assert (order["status"], order["return_items"]) == ("return requested", ids(1, 1, 6))
    assert (order["return_payment_method_id"], len(history(order)), desk.balance("gift_2")) == (method, 1, 10.2)


@pytest.mark.parametrize("quirks", [NO_QUIRKS, Quirk.LOOSE_ARGUMENTS])
def test_empty_lists_are_refused(open_desk, quirks):
    desk, returning = open_desk(quirks), {"order_id": DELIVERED, "item_ids": [], "payment_method_id": "card_1"}
    assert "item_ids" in desk.error("modify_pending_order_items", **swapping([], BY_CARD, "card_1"))
    assert "item_ids" in desk.error("exchange_delivered_order_items", **swapping([], DELIVERED, "card_1"))
    assert "item_ids" in desk.error("return_delivered_order_items", **returning)


def test_with_empty_lists_a_change_of_nothing_uses_up_the_order(open_desk):
    quirks = Quirk.LOOSE_ARGUMENTS | Quirk.EMPTY_LISTS
    modified, exchanged = modify(open_desk(quirks)), exchange(open_desk(quirks))
    assert (modified["status"], json.dumps(history(modified)[1])) == (t.MODIFIED, '["refund", 0.0, "card_1"]')
    assert json.dumps([exchanged["exchange_items"], exchanged["exchange_price_difference"]]) == "[[], 0]"
    returning = {"order_id": DELIVERED, "item_ids": [], "payment_method_id": "card_1"}
    assert open_desk(quirks).ok("return_delivered_order_items", **returning)["return_items"] == []


@pytest.mark.parametrize(
    ("tool", "arguments", "action", "chosen"),
    [
        (
            "cancel_pending_order",
            {"order_id": BY_GIFT_CARD, "reason": "ordered by mistake"},
            ("cancel", BY_GIFT_CARD),
            {"status", "cancel_reason"},
        ),
        (
            "modify_pending_order_payment",
            {"order_id": BY_CARD, "payment_method_id": "gift_1"},
            ("order_payment", BY_CARD),
            {"method_id"},
        ),
        (
            "modify_pending_order_items",
            swapping([(1, 2)], BY_CARD, "gift_1"),
            ("order_items", BY_CARD),
            {"status", "settled_by_id", "item_id"},
        ),
        (
            "exchange_delivered_order_items",
            swapping([(1, 2)], DELIVERED, "gift_1"),
            ("exchange", DELIVERED),
            {"status", "settled_by_id", "exchanged_for_id"},
        ),
        (
            "return_delivered_order_items",
            {"order_id": DELIVERED, "item_ids": ids(1), "payment_method_id": "gift_1"},
            ("return", DELIVERED),
            {"status", "settled_by_id", "returned"},
        ),
        (
            "modify_pending_order_address",
            {"order_id": BY_CARD, **ELSEWHERE},
            ("order_address", BY_CARD),
            {"address1", "city", "state", "zip"},
        ),
        (
            "modify_user_address",
            {"user_id": "CUST0000001", **ELSEWHERE},
            ("customer_address", "89501"),
            {"address1", "city", "state", "zip"},
        ),
    ],
)
def test_a_write_is_recorded_and_only_the_agents_choices_are_its_own_changes(
    open_desk, tool, arguments, action, chosen
):
    desk = open_desk()
    desk.ok(tool, **arguments)
    (row,) = desk.state.find(t.board.actions)
    assert (row["customer_id"], row["kind"], row["names"]) == ("CUST0000001", *action)
    assert {column for change in desk.changes() if not change.automatic for column in change.columns()} == chosen
