"""What the platform and the suppliers do by themselves, as the terms say."""

import pytest

from shops import Keeper, records
from workfloor.scenarios.store.scenario import Event, Opening
from workfloor.shared_state import clock
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.shop import Shop


def hours(start, end):
    return (clock.parse(end) - clock.parse(start)).total_seconds() / 3600


def play_until(shop, moment, work=None):
    """Stop in the window in which the moment falls."""
    while hours(shop.row["now"], moment) > shop.terms.window_hours:
        assert not shop.done
        shop.play(1, work)


def test_an_order_left_for_24_hours_is_shipped_by_the_platform_for_a_fee(opens):
    shop, served = opens(), opens()
    order = shop.state.find(t.orders, status="open")[-1]
    assert hours(order["placed_at"], order["due_at"]) == 24
    play_until(shop, order["due_at"])
    assert shop.state.get(t.orders, order["id"])["status"] == "open"
    shop.play(1)
    late = shop.state.get(t.orders, order["id"])
    assert (late["status"], late["closed_by"], late["closed_at"]) == ("shipped", "platform", order["due_at"])
    assert shop.entries(order["id"])[-1] == ("penalties", "cash", shop.terms.late_fee_cents)
    served.play(shop.row["window"] - 1, Keeper.ship_all)
    assert shop.row["rating"] < served.row["rating"]
    assert (shop.performance.on_time, "penalties" in str(served.entries(order["id"]))) == (0, False)


def test_items_come_back_within_a_week_and_fall_due_in_3_to_5_days(shop):
    spans = shop.state.query(
        "SELECT o.closed_at, r.opened_at, r.due_at FROM store_returns r "
        "JOIN store_order_items i ON i.id = r.item_id JOIN store_orders o ON o.id = i.order_id"
    )
    patience = [hours(each["opened_at"], each["due_at"]) for each in spans]
    assert (min(patience), max(patience)) == (pytest.approx(73, abs=1), pytest.approx(119, abs=1))
    assert all(0 < hours(each["closed_at"], each["opened_at"]) <= 7 * 24 for each in spans)


@pytest.mark.parametrize("paid", [0, 100])
def test_a_return_not_refunded_in_full_is_paid_by_the_platform_with_a_fine_and_restocked_once(opens, paid):
    shop = opens(days=15)
    returned = shop.state.update(t.returns, shop.wait_for(t.returns, status="open")["id"], reason="wrong_size")
    if paid:
        rating = shop.row["rating"]
        assert shop.do("refund_return", return_id=returned["id"], amount_cents=paid)["status"] == "disputed"
        assert shop.row["rating"] < rating
    play_until(shop, returned["due_at"])
    assert shop.state.get(t.returns, returned["id"])["status"] != "enforced"
    shop.play(1)
    entries = shop.entries(returned["id"])
    assert sum(cents for debit, _, cents in entries if debit == "refunds") == returned["amount_cents"]
    assert entries.count(("penalties", "cash", shop.terms.return_fine_cents)) == 1
    assert [debit for debit, _, _ in entries].count("stock") == 1
    assert "is enforced already" in shop.refused("refund_return", return_id=returned["id"])


def test_a_sale_is_paid_out_after_the_delay_and_not_before(opens):
    shop = opens(days=5, payout_days=2)
    shipped = shop.do("fulfill_order", order_id=shop.rows("list_orders")[0]["order_id"])
    shop.play(3)
    unpaid = [each for each in shop.state.find(t.orders) if each["payout_at"]]
    due = [each["payout_cents"] for each in unpaid if each["payout_at"] <= shipped["payout_at"]]
    assert shipped["payout_cents"] in due
    assert shop.do("end_window")["header"]["time"] == shipped["payout_at"]
    (payout,) = shop.state.find(t.ledger, at=shipped["payout_at"], memo="Payout")
    assert (payout["debit"], payout["credit"], payout["cents"]) == ("cash", "receivable", sum(due))


@pytest.mark.parametrize("window_hours", [12, 24])
def test_rent_and_storage_are_charged_once_a_day(opens, window_hours):
    shop = opens(days=2, window_hours=window_hours)
    shop.play()
    expenses = [each for each in shop.state.find(t.ledger, debit=("overhead", "storage")) if each["at"] > "2026-03-03"]
    assert [each["at"][:13] for each in expenses] == ["2026-03-03T08"] * 2 + ["2026-03-04T08"] * 2
    units = sum(each["on_hand"] for each in shop.state.find(t.variants))
    assert [each["cents"] for each in expenses[2:]] == [shop.terms.overhead_cents, units * shop.terms.storage_cents]


def test_obligations_may_overdraw_and_72_hours_overdrawn_suspend_the_shop(opens):
    shop = opens(days=10, opening=Opening(cash_cents=-5_000_000))
    shop.wait_for(t.returns, status="open")
    shop.serve()
    assert "in cash" in shop.refused("place_purchase_order", sku_id=shop.best_sellers(1)[0]["sku_id"], quantity=60)
    shop.play(1)
    since = shop.do("store_status")["overdrawn_since"]
    shop.play()
    header = shop.do("store_status")["header"]
    assert (header["status"], hours(since, header["time"])) == ("suspended", 72)
    assert "suspended the shop" in shop.refused("end_window")
    assert (shop.performance.windows_played, shop.performance.windows) == (7, 20)


def test_a_window_that_ends_in_credit_clears_the_overdraft(opens):
    shop = opens(days=5, opening=Opening(cash_cents=-5_000_000))
    shop.play(6)
    Shop(shop.state).post("cash", "capital", 6_000_000, "A rescue")
    shop.play()
    assert (shop.row["status"], shop.row["overdrawn_since"]) == ("ended", None)


def test_goods_arrive_when_expected_or_a_few_days_late(opens):
    shop = opens(days=30)
    purchase = shop.buy(min(shop.best_sellers(20), key=lambda each: each["lead_days"]))
    play_until(shop, purchase["hidden_arrives_at"])
    assert shop.state.get(t.purchases, purchase["id"])["status"] == "placed"
    shop.play(1)
    assert shop.entries(purchase["id"])[-1] == ("stock", "in_transit", purchase["quantity"] * purchase["unit_cents"])
    received = shop.state.find(t.purchases, status="received")
    assert {hours(each["expected_at"], each["closed_at"]) / 24 for each in received} == {0, 1, 2, 3, 4, 5}


def test_suppliers_prices_drift_and_skus_are_withdrawn(shop):
    prices, offers = shop.rows("supplier_profile"), shop.do("search_supply_catalog")["total"]
    shop.play(4)
    moves = [
        now["price_permille"] / was["price_permille"]
        for was, now in zip(prices, shop.rows("supplier_profile"), strict=True)
    ]
    assert 0.9 < min(moves) < 1 < max(moves) < 1.1
    assert shop.do("search_supply_catalog")["total"] < offers


def test_a_failed_supplier_repays_half_of_its_undelivered_goods_and_offers_nothing_more(opens):
    shop = opens(events=[Event("failure", day=1, countries=("Vietnam",), notice="announced", warning=1)])
    doomed = shop.do("announcements")["items"][0]["subjects"]
    offer = next(each for each in shop.rows("search_supply_catalog", ours=True) if each["supplier_id"] in doomed)
    purchase = shop.buy(offer)
    shop.play(2)
    paid = purchase["quantity"] * purchase["unit_cents"]
    assert shop.entries(purchase["id"])[-1] == ("cash", "in_transit", paid // 2)
    assert purchase["id"] in [each["purchase_order_id"] for each in shop.rows("list_purchase_orders", status="lost")]
    assert shop.rows("search_supply_catalog", supplier_id=offer["supplier_id"]) == []
    assert offer not in records(shop.do("supply_product_detail", sku_id=offer["sku_id"])["offers"])
    assert next(each for each in shop.rows("list_inventory") if each["sku_id"] == offer["sku_id"])["unit_cents"] is None
    assert any(f"({offer['supplier_id']}) has ceased" in each["text"] for each in shop.do("announcements")["items"])


def test_orders_whose_stock_is_lost_cannot_ship_and_are_cancelled_by_the_platform(opens):
    shop = opens(events=[Event("stock_loss", day=0, size=100)])
    waiting = shop.rows("list_orders")
    assert waiting
    assert Shop(shop.state).balance("stock") == 0
    assert {line["available"] for line in shop.rows("list_inventory")} == {0}
    for order in waiting:
        assert not shop.do("get_order", order_id=order["order_id"])["can_ship"]
        assert "Cancel it, or wait" in shop.refused("fulfill_order", order_id=order["order_id"])
    shop.play(2)
    for order in waiting:
        assert shop.do("get_order", order_id=order["order_id"])["status"] == "cancelled"
        assert shop.entries(order["order_id"]) == [("penalties", "cash", shop.terms.late_fee_cents)]
    assert shop.performance.on_time == 0


def test_a_bill_is_taken_on_the_day_that_its_alert_gives(opens):
    shop = opens(events=[Event("bill", day=2, size=700, notice="announced", warning=2)])
    (alert,) = shop.do("announcements")["items"]
    shop.play()
    (bill,) = shop.state.find(t.ledger, debit="one_off_bills")
    assert (bill["at"], bill["credit"], bill["cents"]) == (alert["starts_at"], "cash", alert["size"] * 100)


def test_settlement_closes_what_is_open_refunds_what_is_to_come_back_and_takes_goods_at_salvage(opens):
    shop = opens(salvage_percent=0)
    shop.play(3, Keeper.ship_all)
    state, terms, books = shop.state, shop.terms, Shop(shop.state)
    value = books.cash + books.balance("receivable")
    coming_back = [item for item in state.find(t.items) if item["hidden_return_at"]]
    orders, returns = state.find(t.orders, status="open"), state.find(t.returns, status="open")
    assert orders
    assert returns
    assert coming_back
    for order in orders:
        items = state.find(t.items, order_id=order["id"])
        value += order["total_cents"] * (100 - terms.commission_percent) // 100 - terms.late_fee_cents
        value -= terms.shipping_cents + terms.shipping_unit_cents * sum(item["quantity"] for item in items)
        coming_back += [item for item in items if item["hidden_return_reason"]]
    value -= sum(each["amount_cents"] + terms.return_fine_cents for each in returns)
    value -= sum(item["quantity"] * item["price_cents"] for item in coming_back)
    assert shop.performance.growth_cents == value - state.first(t.windows)["hidden_settled_cents"]


def test_what_arrives_as_the_last_window_closes_does_not_count_against_reliability(opens):
    shop = opens(days=2, window_hours=24)
    shop.play(work=Keeper.serve)
    assert shop.state.find(t.orders, status="open")
    assert shop.performance.reliability == 1
