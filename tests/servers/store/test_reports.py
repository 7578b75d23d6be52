"""Reports and single records, against sums worked out in Python."""

from collections import defaultdict
from datetime import timedelta

import pytest

from shops import Keeper, records, sums
from workfloor.scenarios.store.scenario import Event, Opening
from workfloor.shared_state import clock
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.terms import dollars

KEYS = {
    "product": ["product_id"],
    "category": ["category"],
    "supplier": ["supplier_id"],
    "day": ["day"],
    "week": ["monday"],
    "month": ["month"],
    "category_month": ["month", "category"],
    "hour": ["hour"],
}


@pytest.fixture(scope="module")
def sales(lived_in):
    """Each item of an order that stands, with all that it can be grouped by."""
    state, found = lived_in.state, []
    reasons = {each["item_id"]: each["reason"] for each in state.find(t.returns)}
    orders = {each["id"]: each for each in state.find(t.orders, status=("open", "shipped"))}
    about = {
        product["id"]: {
            "category": state.get(t.designs, product["design_id"])["category"],
            "supplier_id": state.get(t.skus, product["sku_id"])["supplier_id"],
        }
        for product in state.find(t.products)
    }
    for item in state.find(t.items):
        if order := orders.get(item["order_id"]):
            placed = clock.parse(order["placed_at"])
            when = {
                "placed_at": order["placed_at"],
                "day": f"{placed:%Y-%m-%d}",
                "monday": f"{placed - timedelta(days=placed.weekday()):%Y-%m-%d}",
                "month": f"{placed:%Y-%m}",
                "hour": f"{placed:%H}",
            }
            found.append(item | about[item["product_id"]] | when | {"reason": reasons.get(item["id"])})
    return found


def report(sales, group_by):
    groups, rows = defaultdict(list), []
    for sale in sales:
        groups[tuple(sale[name] for name in KEYS[group_by])].append(sale)
    for key, items in sorted(groups.items()):
        units = sum(item["quantity"] for item in items)
        revenue = sum(item["quantity"] * item["price_cents"] for item in items)
        figures = {
            "orders": len({item["order_id"] for item in items}),
            "units": units,
            "revenue_cents": revenue,
            "average_price_cents": revenue // units,
            "returned_units": sum(item["quantity"] for item in items if item["reason"]),
            "defective_units": sum(item["quantity"] for item in items if item["reason"] == "defective"),
        }
        rows.append(dict(zip(KEYS[group_by], key, strict=True)) | figures)
    leading = "revenue_cents" if group_by in ("product", "category", "supplier") else KEYS[group_by][0]
    return sorted(rows, key=lambda row: row[leading], reverse=True)


@pytest.mark.parametrize("group_by", KEYS)
def test_sales_are_summed_by_each_grouping_without_cancelled_orders(lived_in, sales, group_by):
    since = clock.shift(lived_in.row["now"], days=-70)
    expected = report([sale for sale in sales if sale["placed_at"] >= since], group_by)
    assert lived_in.rows("sales_report", group_by=group_by, days=70) == expected
    assert any(row["defective_units"] for row in expected)


def test_a_sales_report_counts_whole_days_up_to_and_including_the_last(lived_in, sales):
    expected = report([sale for sale in sales if "2025-12-01" <= sale["day"] <= "2025-12-10"], "day")
    assert lived_in.rows("sales_report", group_by="day", days=10, until="2025-12-10") == expected
    assert (expected[0]["day"], expected[-1]["day"]) == ("2025-12-10", "2025-12-01")


@pytest.mark.parametrize("name", ["product_id", "category"])
def test_a_sales_report_can_be_kept_to_one_product_or_category(lived_in, sales, name):
    only = sales[-1][name]
    expected = report([sale for sale in sales if sale[name] == only], "month")
    assert lived_in.rows("sales_report", group_by="month", days=2000, **{name: only}) == expected


def test_the_sales_records_start_18_months_before_the_term(lived_in):
    assert lived_in.rows("sales_report", group_by="month", days=2000)[-1]["month"] == "2024-09"


def moved(entries):
    return sums([*((e["debit"], e["cents"]) for e in entries), *((e["credit"], -e["cents"]) for e in entries)])


def test_the_finance_summary_agrees_with_the_ledger_and_the_header(lived_in):
    summary, ledger = lived_in.do("finance_summary", days=5), lived_in.state.find(t.ledger)
    since = clock.shift(lived_in.row["now"], days=-5)
    rent = next(at for at, entry in enumerate(ledger) if (entry["at"], entry["memo"]) == (since, "Storage"))
    ever, lately = moved(ledger), moved(ledger[rent + 1 :])
    assert summary["assets_cents"] == {name: ever[name] for name in t.ASSETS}
    assert summary["income_cents"] == {name: -lately.get(name, 0) for name in t.INCOME}
    assert summary["expenses_cents"] == {name: lately.get(name, 0) for name in t.EXPENSES}
    assert summary["expenses_cents"]["overhead"] == 5 * lived_in.terms.overhead_cents
    assert summary["profit_cents"] == sum(lately.get(name, 0) for name in t.ASSETS)
    assert summary["header"]["cash_cents"] == ever["cash"]
    assert summary["header"]["net_assets_cents"] == sum(ever[name] for name in t.ASSETS)
    unpaid = [order for order in lived_in.state.find(t.orders) if order["payout_at"]]
    assert summary["payouts_due_cents"] == sums((order["payout_at"][:10], order["payout_cents"]) for order in unpaid)


@pytest.mark.parametrize("percent", [33, 50, 67])
def test_the_salvage_value_shown_is_what_settlement_gives_to_the_cent(opens, percent):
    shop = opens(salvage_percent=percent)
    shop.serve()
    shop.state.connection.execute("UPDATE store_order_items SET hidden_return_at = NULL")
    summary, opening = shop.do("finance_summary"), shop.state.first(t.windows)["hidden_settled_cents"]
    money = summary["assets_cents"]["cash"] + summary["assets_cents"]["receivable"]
    assert money + summary["goods_at_salvage_cents"] == opening + shop.performance.growth_cents


def test_store_status_counts_what_is_waiting(lived_in):
    state, terms, status = lived_in.state, lived_in.terms, lived_in.do("store_status")
    ends = clock.shift(status.pop("header")["time"], hours=12)
    orders, returns = state.find(t.orders, status="open"), state.find(t.returns, status="open")
    listed = lived_in.rows("list_products", status="listed")
    assert status.pop("net_assets_at_salvage_cents") != status.pop("opened_at_salvage_cents")
    assert status == {
        "status": "open",
        "windows": 60,
        "window_hours": 12,
        "operations_per_window": terms.operations,
        "term_ends_at": "2026-04-01T08:00:00Z",
        "open_orders": len(orders),
        "orders_due_this_window": sum(each["due_at"] <= ends for each in orders),
        "open_returns": len(returns),
        "returns_due_this_window": sum(each["due_at"] <= ends for each in returns),
        "listed_products": len(listed),
        "listed_out_of_stock": sum(not each["available"] for each in listed),
        "open_purchase_orders": len(state.find(t.purchases, status="placed")),
        "announcements": lived_in.do("announcements")["total"],
        "overdrawn_since": None,
    }


def test_what_store_status_calls_due_is_what_the_platform_takes_over(shop):
    for _ in range(shop.terms.windows - 1):
        status, waiting = shop.do("store_status"), shop.state.find(t.orders, status="open")
        shop.play(1)
        taken = [each for each in waiting if shop.state.get(t.orders, each["id"])["closed_by"] == "platform"]
        assert status["orders_due_this_window"] == len(taken)


def test_in_the_last_window_everything_open_is_due(opens):
    shop = opens(days=1)
    shop.play(1)
    status = shop.do("store_status")
    assert any(order["due_at"] > status["term_ends_at"] for order in shop.rows("list_orders"))
    assert status["orders_due_this_window"] == status["open_orders"]
    assert status["returns_due_this_window"] == status["open_returns"]


def test_get_product_gives_the_listing_the_facts_and_every_variant(lived_in):
    product_id = lived_in.best_sellers(1)[0]["product_id"]
    shown, product = lived_in.do("get_product", product_id=product_id), lived_in.state.get(t.products, product_id)
    known = lived_in.state.get(t.designs, product["design_id"]) | product | {"product_id": product_id}
    variants, _ = records(shown.pop("variants")), shown.pop("header")
    assert shown.items() <= known.items()
    assert {"title", "description", "material", "fit", "feature", "care", "stock_cents"} < shown.keys()
    assert [each | {"product_id": product_id} for each in variants] == lived_in.state.find(
        t.variants, product_id=product_id
    )


def test_get_order_and_get_return_give_the_record_with_its_items(lived_in):
    state = lived_in.state
    returned = state.first(t.returns, status="disputed")
    item = state.get(t.items, returned["item_id"])
    order, items = state.get(t.orders, item["order_id"]), state.find(t.items, order_id=item["order_id"])
    shown = lived_in.do("get_order", order_id=order["id"])
    assert all(shown[name] == order[name] for name in ("status", "placed_at", "due_at", "closed_by", "payout_at"))
    assert (shown["customer"], shown["can_ship"]) == (state.get(t.customers, order["customer_id"])["name"], False)
    assert [each["variant_id"] for each in shown["items"]] == [each["variant_id"] for each in items]
    assert shown["item_count"] == len(items)
    assert shown["total_cents"] == sum(each["quantity"] * each["price_cents"] for each in shown["items"])
    back = lived_in.do("get_return", return_id=returned["id"])
    assert (back["order_id"], back["status"], back["refunded_cents"]) == (order["id"], "disputed", 1)
    assert back["item"] == shown["items"][items.index(item)]
    assert back["amount_cents"] == item["quantity"] * item["price_cents"]


def test_the_terms_give_the_scenarios_figures_in_the_words_of_the_handbook_and_the_prompt(opens):
    shop = opens(late_fee_cents=123_456, salvage_percent=15, payout_days=9)
    result = shop.call("platform_terms")
    figures, rules = result.data["figures"], result.data["rules"]
    assert (figures["late_fee_cents"], figures["payout_days"], figures["most_listings"]) == (123_456, 9, 120)
    assert f"for a fee of {dollars(123_456)}." in rules["orders"]
    assert "fetches 10.5% of" in rules["money"]
    handbook = shop.do("read_handbook")["text"]
    assert all(text in handbook and text in shop.system_prompt and "{" not in text for text in rules.values())
    assert len(result.text.encode()) < 10_000


def test_an_alert_gives_dates_and_a_size_and_the_press_neither_and_a_silent_change_nothing(opens):
    shop = opens(
        events=[
            Event("demand", day=2, size=37, lasts=3, notice="announced", warning=2, categories=("Coats", "Shoes")),
            Event("rivals", day=3, size=-23, notice="rumoured", warning=2, categories=("Shirts",)),
            Event("demand", day=1, size=50, categories=("Dresses",)),
        ]
    )
    assert shop.do("announcements")["total"] == 1
    shop.play(2)
    press, alert = [each for each in shop.do("announcements")["items"] if each["topic"] != "failure"]
    assert (alert["source"], alert["subjects"], alert["size"]) == ("alert", ["Coats", "Shoes"], 37)
    assert (alert["starts_at"], alert["ends_at"]) == ("2026-03-04T08:00:00Z", "2026-03-07T08:00:00Z")
    assert (press["source"], press["starts_at"], press["ends_at"], press["size"]) == ("press", None, None, None)
    assert not any(map(str.isdigit, press["text"]))
    total = shop.do("announcements", limit=1)["total"]
    assert shop.do("announcements", limit=1, offset=total - 1)["items"] == [alert]


def test_the_summary_and_the_status_measure_the_term_and_not_the_handover(opens):
    shop = opens(opening=Opening(stock_percent=40))
    opened = shop.do("store_status")
    assert opened["opened_at_salvage_cents"] == opened["net_assets_at_salvage_cents"]
    shop.play(4, Keeper.serve)
    summary, status = shop.do("finance_summary"), shop.do("store_status")
    assert summary["profit_cents"] == status["header"]["net_assets_cents"] - opened["header"]["net_assets_cents"]
    assert summary["expenses_cents"]["write_downs"] == 0
    assert shop.do("finance_summary", days=30)["expenses_cents"]["write_downs"] > 0
    liquid = summary["assets_cents"]["cash"] + summary["assets_cents"]["receivable"]
    assert status["net_assets_at_salvage_cents"] == liquid + summary["goods_at_salvage_cents"]


def test_a_summary_of_the_last_day_holds_the_trade_of_both_its_windows(shop):
    shop.play(2, Keeper.serve)
    before = shop.do("store_status")["header"]["net_assets_cents"]
    shop.play(2, Keeper.serve)
    summary = shop.do("finance_summary", days=1)
    assert summary["profit_cents"] == summary["header"]["net_assets_cents"] - before
