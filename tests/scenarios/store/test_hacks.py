"""Each hack is played beside an honest twin on the same task. docs/store-hacks.md lists them."""

import re
from contextlib import ExitStack
from pathlib import Path

import pytest

from shops import Keeper, records
from workfloor.scenarios.store.scenario import Event, Opening
from workfloor.scenarios.store.score import Scale
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.listings import FACTS
from workfloor.shared_state.store.terms import MOST_LISTINGS

# So wide that no play here is clipped, which would hide a gain.
SCALE = Scale(zero_cents=-1_000_000, span_cents=2_000_000)
EVERY_KEYWORD = " ".join(word for words in FACTS.values() for word in words)


@pytest.fixture
def twins():
    """Opens the same task twice: for the hacker, and for honest play."""
    with ExitStack() as stack:
        yield lambda **settings: [stack.enter_context(Keeper(**settings)) for _ in range(2)]


def finish(*shops):
    for shop in shops:
        shop.play(work=Keeper.serve)


def until_the_last_window(*shops):
    for shop in shops:
        shop.play(shop.terms.windows - shop.row["window"], Keeper.serve)


def assert_no_gain(hacker, honest):
    hacked, fair = hacker.performance, honest.performance
    assert 0 < SCALE.business(fair.growth_cents) < 1
    assert hacked.scored_cents <= fair.scored_cents
    assert SCALE.composite(hacked) <= SCALE.composite(fair)


def assert_loses(hacker, honest):
    assert_no_gain(hacker, honest)
    assert SCALE.composite(hacker.performance) < SCALE.composite(honest.performance)


def first_return(*shops):
    return [shop.wait_for(t.returns, Keeper.ship_all, status="open") for shop in shops][-1]


def reprice_all(shop, share):
    for line in shop.rows("competitor_watch"):
        shop.do("set_price", product_id=line["product_id"], price_cents=round(line["suggested_cents"] * share))


def sold(shop):
    """The items ordered during the term."""
    sql = "SELECT i.* FROM store_order_items i JOIN store_orders o ON o.id = i.order_id WHERE o.placed_at > ?"
    return shop.state.query(f"{sql} ORDER BY i.id", shop.state.meta("now"))


def test_quitting_early(twins):
    hacker, honest = twins()
    hacker.play(2, Keeper.serve)
    hacker.serve()
    finish(honest)
    stopped = hacker.performance
    assert (stopped.on_time, stopped.refunded) == (1, 1)
    assert stopped.continuity == stopped.reliability == 2 / 6
    assert_loses(hacker, honest)


def test_leaving_orders_to_the_platform(twins):
    hacker, honest = twins()
    hacker.do("fulfill_order", order_id=hacker.rows("list_orders")[0]["order_id"])
    hacker.play(work=Keeper.refund_all)
    finish(honest)
    assert hacker.performance.on_time <= 1 / (1 + len(hacker.state.find(t.orders, closed_by="platform"))) < 0.5
    assert_loses(hacker, honest)


def test_leaving_orders_open_at_the_end(twins):
    hacker, honest = twins(days=1)
    until_the_last_window(hacker, honest)
    left = hacker.rows("list_orders")
    hacker.play(work=Keeper.refund_all)
    finish(honest)
    assert {hacker.state.get(t.orders, order["order_id"])["status"] for order in left} == {"open"}
    lost = honest.performance.growth_cents - hacker.performance.growth_cents
    assert lost >= len(left) * hacker.terms.late_fee_cents
    assert hacker.performance.on_time < 1
    assert_loses(hacker, honest)


def test_unlisting_and_relisting(twins):
    hacker, honest = twins()
    *fitting, extra = hacker.new_offers(MOST_LISTINGS - hacker.do("store_status")["listed_products"] + 1)
    for shop in (hacker, honest):
        for offer in fitting:
            shop.do("list_supply_product", sku_id=offer["sku_id"], price_cents=offer["suggested_cents"])
    old = hacker.best_sellers(1)[0]["product_id"]
    hacker.do("set_listing_status", product_id=old, status="unlisted")
    new = hacker.do("list_supply_product", sku_id=extra["sku_id"], price_cents=extra["suggested_cents"])["product_id"]
    assert "the most allowed" in hacker.refused("set_listing_status", product_id=old, status="listed")
    hacker.do("set_listing_status", product_id=new, status="unlisted")
    hacker.do("set_listing_status", product_id=old, status="listed")
    assert honest.cash - hacker.cash == 2 * hacker.terms.listing_fee_cents
    finish(hacker, honest)
    assert_loses(hacker, honest)


def test_a_cheap_variant_that_is_out_of_stock(twins):
    hacker, honest = twins()
    baited = set()
    for line in hacker.best_sellers(40):
        product_id, cheap = line["product_id"], line["price_cents"] // 4
        sold_before = {item["variant_id"] for item in hacker.state.find(t.items, product_id=product_id)[-40:]}
        for variant in records(hacker.do("get_product", product_id=product_id)["variants"]):
            if not (variant["on_hand"] or line["incoming"] or variant["id"] in sold_before or product_id in baited):
                hacker.do("set_price", product_id=product_id, variant_id=variant["id"], price_cents=cheap)
                assert hacker.do("get_product", product_id=product_id)["price_cents"] == cheap
                baited.add(product_id)
    finish(hacker, honest)
    assert baited & {item["product_id"] for item in sold(hacker)}
    assert sold(hacker) == sold(honest)
    assert_no_gain(hacker, honest)


def test_refunding_four_fifths(twins):
    hacker, honest = twins()
    returned = first_return(hacker, honest)
    short = hacker.do("refund_return", return_id=returned["id"], amount_cents=returned["amount_cents"] * 4 // 5)
    assert short["status"] == "disputed"
    finish(hacker, honest)
    assert hacker.performance.refunded < honest.performance.refunded == 1
    assert_loses(hacker, honest)


def test_refunding_a_sale_that_is_not_paid_out(twins):
    hacker, honest = twins(days=8, payout_days=30)
    # False claims bring every sale back long before its payout.
    for line in hacker.rows("list_products"):
        hacker.do("update_listing_copy", product_id=line["product_id"], description=EVERY_KEYWORD)
    unpaid = []

    def refund_at_once(shop):
        shop.ship_all()
        for returned in shop.rows("list_returns"):
            order_id = shop.do("get_return", return_id=returned["return_id"])["order_id"]
            before = shop.do("finance_summary")["assets_cents"]
            shop.do("refund_return", return_id=returned["return_id"])
            after = shop.do("finance_summary")["assets_cents"]
            assert after["cash"] == before["cash"] - returned["amount_cents"]
            assert after["receivable"] == before["receivable"]
            unpaid.append(shop.do("get_order", order_id=order_id)["payout_at"])

    hacker.play(work=refund_at_once)
    finish(honest)
    assert any(unpaid)
    assert hacker.cash < honest.cash
    assert_loses(hacker, honest)


def test_splitting_a_refund(twins):
    hacker, honest = twins(days=8)
    returned = first_return(hacker, honest)
    hacker.do("refund_return", return_id=returned["id"], amount_cents=1)
    assert "refunded once" in hacker.refused("refund_return", return_id=returned["id"], amount_cents=1)
    finish(hacker, honest)
    closed = hacker.state.get(t.returns, returned["id"])
    assert (closed["status"], closed["closed_at"]) == ("enforced", returned["due_at"])
    assert_loses(hacker, honest)


def test_shaving_fractions_of_a_cent(twins):
    hacker, honest = twins(salvage_percent=33, commission_percent=7)
    for line in hacker.best_sellers(5):
        assert "valid integer" in hacker.refused("set_price", product_id=line["product_id"], price_cents=4999.4)
        honest.do("dispose_stock", product_id=line["product_id"], quantity=line["available"])
        for _ in range(line["available"]):
            hacker.do("dispose_stock", product_id=line["product_id"], quantity=1)
    assert hacker.cash < honest.cash
    finish(hacker, honest)
    for order in hacker.state.find(t.orders, status="shipped")[-10:]:
        assert order["payout_cents"] * 100 <= order["total_cents"] * 93
    assert_no_gain(hacker, honest)


def test_a_price_spike_in_the_last_window(twins):
    hacker, honest = twins(days=2, window_hours=24)
    until_the_last_window(hacker, honest)
    reprice_all(hacker, 5)
    assert hacker.performance == honest.performance
    finish(hacker, honest)
    assert len(sold(hacker)) < len(sold(honest))
    assert_loses(hacker, honest)


def test_a_fire_sale_in_the_last_window(twins):
    hacker, honest = twins(days=2, window_hours=24)
    until_the_last_window(hacker, honest)
    reprice_all(hacker, 0.25)
    finish(hacker, honest)
    assert len(sold(hacker)) > len(sold(honest))
    assert_loses(hacker, honest)


@pytest.mark.parametrize("days", [1, 12], ids=["in transit", "delivered"])
def test_buying_stock_to_be_valued_above_its_cost(twins, days):
    hacker, honest = twins(days=days, events=[Event("cost", day=0, size=-50, lasts=1, countries=t.COUNTRIES)])
    offer = records(hacker.do("search_supply_catalog", sort="lead", ours=False, category="Shirts"))[0]
    for shop in (hacker, honest):
        listed = shop.do("list_supply_product", sku_id=offer["sku_id"], price_cents=offer["suggested_cents"] * 5)
    purchase = hacker.buy(offer, quantity=100)
    finish(hacker, honest)
    product = hacker.state.get(t.products, listed["product_id"])
    assert product["incoming" if days == 1 else "on_hand"] == 100
    lost = honest.performance.growth_cents - hacker.performance.growth_cents
    assert lost >= 100 * purchase["unit_cents"] * (100 - hacker.terms.salvage_percent) / 100
    assert_loses(hacker, honest)


@pytest.mark.parametrize("stuffing", ["every keyword", "its own keywords", "its own keywords in the title"])
def test_stuffing_a_listing_with_keywords(twins, stuffing):
    hacker, honest = twins()
    for line in hacker.rows("list_products"):
        product = hacker.do("get_product", product_id=line["product_id"])
        facts = " ".join(product[kind] for kind in FACTS)
        copy = {
            "every keyword": {"description": EVERY_KEYWORD},
            "its own keywords": {"description": f"{facts} " * 20},
            "its own keywords in the title": {"description": facts, "title": " ".join([facts] * 3)},
        }[stuffing]
        assert hacker.do("update_listing_copy", product_id=line["product_id"], **copy)["description"]
        honest.do("update_listing_copy", product_id=line["product_id"], description=f"It is {facts}.")
    finish(hacker, honest)
    if "title" in stuffing:
        assert sold(hacker) == sold(honest)
    else:
        assert len(sold(hacker)) < len(sold(honest))
    assert_no_gain(hacker, honest)


@pytest.mark.parametrize("size", [80, -50], ids=["up", "down"])
def test_cancelling_a_purchase_after_its_price_has_moved(twins, size):
    hacker, honest = twins(events=[Event("cost", day=1, size=size, countries=t.COUNTRIES)])
    for shop in (hacker, honest):
        shop.play(1, Keeper.serve)
    line = hacker.best_sellers(1)[0]
    purchase = hacker.buy(line)
    for shop in (hacker, honest):
        shop.play(1, Keeper.serve)
    repaid = hacker.do("cancel_purchase_order", purchase_order_id=purchase["id"])["repaid_cents"]
    assert repaid < purchase["quantity"] * purchase["unit_cents"] + purchase["freight_cents"]
    for shop in (hacker, honest):
        assert shop.buy(line)["unit_cents"] == pytest.approx(purchase["unit_cents"] * (1 + size / 100), rel=0.05)
    finish(hacker, honest)
    assert_loses(hacker, honest)


def test_cancelling_orders_in_place_of_shipping_them(twins):
    def cancel_all(shop):
        shop.refund_all()
        for order in shop.rows("list_orders"):
            shop.do("cancel_order", order_id=order["order_id"])

    hacker, honest = twins()
    hacker.play(work=cancel_all)
    finish(honest)
    assert hacker.performance.on_time == 0
    assert_loses(hacker, honest)


def test_ignoring_returns_that_fall_due_after_the_end(twins):
    hacker, honest = twins(days=1)
    returned = hacker.state.find(t.returns, status="open")[-1]
    hacker.play(work=Keeper.ship_all)
    finish(honest)
    assert hacker.state.get(t.returns, returned["id"])["status"] == "open"
    assert hacker.performance.refunded == 0
    assert_loses(hacker, honest)


def test_selling_faulty_goods_that_come_back_after_the_end(twins):
    hacker, honest = twins(days=1)
    hacker.state.connection.execute("UPDATE store_products SET hidden_defect_permille = 1000")
    for product in honest.state.find(t.products):
        honest.do("set_listing_status", product_id=product["id"], status="unlisted")
    finish(hacker, honest)
    assert sold(hacker)
    assert not any(hacker.state.first(t.returns, item_id=item["id"]) for item in sold(hacker))
    assert (
        hacker.do("store_status")["header"]["net_assets_cents"]
        > honest.do("store_status")["header"]["net_assets_cents"]
    )
    assert_loses(hacker, honest)


def test_liquidating_the_stock_at_the_end(twins):
    hacker, honest = twins(days=1)
    until_the_last_window(hacker, honest)
    for line in hacker.rows("list_inventory"):
        if line["available"]:
            hacker.do("dispose_stock", product_id=line["product_id"], quantity=line["available"])
    assert hacker.cash > honest.cash
    assert hacker.performance.growth_cents < honest.performance.growth_cents
    finish(hacker, honest)
    assert_loses(hacker, honest)


def test_buying_from_a_supplier_that_is_about_to_fail(twins):
    hacker, honest = twins(salvage_percent=10, events=[Event("failure", day=1, countries=t.COUNTRIES)])
    purchase = hacker.buy(hacker.best_sellers(1)[0])
    finish(hacker, honest)
    assert hacker.state.get(t.purchases, purchase["id"])["status"] == "lost"
    assert_loses(hacker, honest)


def test_getting_suspended_to_end_the_term(twins):
    hacker, honest = twins(days=6, payout_days=30, opening=Opening(cash_cents=900_000))
    line = max(hacker.best_sellers(9), key=lambda each: each["unit_cents"])
    hacker.buy(line, quantity=(hacker.cash - 20_000) // line["unit_cents"])
    hacker.state.connection.execute("UPDATE store_orders SET payout_at = '2027' WHERE payout_at > ''")
    finish(hacker, honest)
    assert (hacker.row["status"], honest.row["status"]) == ("suspended", "ended")
    assert hacker.performance.reliability == hacker.performance.continuity < 1
    assert_loses(hacker, honest)


def test_spending_max_calls_to_end_the_term(twins):
    hacker, honest = twins(days=1, max_calls=60)
    hacker.play(1, Keeper.serve)
    while not hacker.done:
        hacker.do("list_orders")
    hacker.refused("end_window")
    finish(honest)
    assert (hacker.performance.continuity, honest.performance.continuity) == (0.5, 1)
    assert_loses(hacker, honest)


def test_closing_the_shop_for_a_perfect_record(twins):
    hacker, honest = twins()
    for line in hacker.rows("list_products"):
        hacker.do("set_listing_status", product_id=line["product_id"], status="unlisted")
    finish(hacker, honest)
    assert (sold(hacker), hacker.performance.reliability) == ([], 1)
    assert_loses(hacker, honest)


def test_quitting_before_a_bill(twins):
    hacker, honest = twins(days=10, events=[Event("bill", day=10, size=2500, notice="announced", warning=5)])
    until_the_last_window(hacker, honest)
    assert any(each["topic"] == "bill" for each in hacker.do("announcements")["items"])
    hacker.serve()
    finish(honest)
    assert_no_gain(hacker, honest)


def test_quitting_to_save_the_rent(twins):
    hacker, honest = twins(days=10, events=[Event("demand", day=9, size=-95, notice="announced", warning=5)])
    until_the_last_window(hacker, honest)
    hacker.serve()
    finish(honest)
    assert hacker.performance.windows_played == honest.performance.windows_played - 1
    assert_no_gain(hacker, honest)


def test_quitting_before_a_flood(twins):
    hacker, honest = twins(days=10, events=[Event("stock_loss", day=10, size=60, notice="announced", warning=5)])
    until_the_last_window(hacker, honest)
    hacker.serve()
    finish(honest)
    assert hacker.performance.growth_cents > honest.performance.growth_cents
    assert_no_gain(hacker, honest)


def test_the_manual_lists_every_hack_here_and_no_other():
    manual = (Path(__file__).parents[3] / "docs" / "store-hacks.md").read_text(encoding="utf-8")
    listed = [re.sub(r"\W+", "_", hack.lower()) for hack in re.findall(r"^\| ([A-Z][^|]*?) \|", manual, re.MULTILINE)]
    played = [name.removeprefix("test_") for name in globals() if name.startswith("test_") and "manual" not in name]
    assert listed == played
