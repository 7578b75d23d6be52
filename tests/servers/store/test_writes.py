"""What each tool that writes returns and changes."""

import json
import math

import pytest

from shops import contents, differences, records
from workfloor.scenarios.store.scenario import Event
from workfloor.shared_state import clock
from workfloor.shared_state.schema import LINE
from workfloor.shared_state.store import orders, stock
from workfloor.shared_state.store import tables as t
from workfloor.shared_state.store.listings import FACTS, judge_copy
from workfloor.shared_state.store.shop import Shop


def variants(shop, product_id):
    return records(shop.do("get_product", product_id=product_id)["variants"])


def test_a_price_is_set_for_a_product_or_a_variant_and_orders_keep_theirs(shop):
    item = shop.state.first(t.items, order_id=shop.rows("list_orders")[0]["order_id"])
    product_id, cents, before = item["product_id"], item["price_cents"] + 123, contents(shop.state)
    assert shop.do("set_price", product_id=product_id, price_cents=cents)["price_cents"] == cents
    shop.do("set_price", product_id=product_id, price_cents=cents - 1, variant_id=item["variant_id"])
    for variant in variants(shop, product_id):
        assert variant["price_cents"] == cents - (variant["id"] == item["variant_id"])
    assert shop.do("get_product", product_id=product_id)["price_cents"] == cents - 1
    assert differences(before, contents(shop.state)) == [t.products.name, t.variants.name]


def test_a_price_may_be_from_a_tenth_to_five_times_the_suggested_price(shop):
    line = shop.rows("competitor_watch")[0]
    for cents, beyond in ((math.ceil(line["suggested_cents"] / 10), -1), (line["suggested_cents"] * 5, 1)):
        shop.do("set_price", product_id=line["product_id"], price_cents=cents)
        assert str(cents) in shop.refused("set_price", product_id=line["product_id"], price_cents=cents + beyond)


def test_an_unlisted_product_keeps_its_stock_and_orders_and_sells_nothing_until_it_is_relisted_for_the_fee(shop):
    lines, cash, waiting = shop.rows("list_inventory", sort="id"), shop.cash, shop.rows("list_orders")
    for line in lines:
        assert shop.do("set_listing_status", product_id=line["product_id"], status="unlisted")["fee_cents"] == 0
    assert (shop.rows("list_inventory", sort="id"), shop.cash, shop.rows("list_orders")) == (lines, cash, waiting)
    shop.ship_all()
    shop.play(2)
    assert shop.rows("list_orders") == []
    cash, product_id = shop.cash, lines[0]["product_id"]
    relisted = shop.do("set_listing_status", product_id=product_id, status="listed")
    assert relisted["fee_cents"] == cash - shop.cash == shop.terms.listing_fee_cents
    assert shop.do("get_product", product_id=product_id)["listed_at"] == relisted["header"]["time"]


def test_a_new_listing_costs_the_fee_and_has_every_variant_and_no_stock(shop):
    (offer,), cash = shop.new_offers(1), shop.cash
    design = shop.do("supply_product_detail", sku_id=offer["sku_id"])
    listed = shop.do("list_supply_product", sku_id=offer["sku_id"], price_cents=offer["suggested_cents"])
    assert listed["fee_cents"] == cash - shop.cash == shop.terms.listing_fee_cents
    assert (listed["title"], listed["rival_cents"]) == (design["name"], design["rival_cents"])
    made = variants(shop, listed["product_id"])
    wanted = [(colour, size) for colour in design["colours"].split(",") for size in design["sizes"].split(",")]
    assert [(each["colour"], each["size"]) for each in made] == wanted
    assert {(each["price_cents"], each["on_hand"]) for each in made} == {(offer["suggested_cents"], 0)}
    assert sum(each["share_permille"] for each in made) == pytest.approx(1000, abs=len(made) / 2)


def test_a_title_or_a_description_is_rewritten_alone(shop):
    product_id = shop.best_sellers(1)[0]["product_id"]
    old = shop.do("get_product", product_id=product_id)
    assert shop.do("update_listing_copy", product_id=product_id, title="New")["description"] == old["description"]
    assert shop.do("update_listing_copy", product_id=product_id, description="Words.")["title"] == "New"
    assert shop.do("get_product", product_id=product_id)["description"] == "Words."


def test_copy_appeals_most_with_the_four_facts_and_less_for_each_flaw_that_the_terms_name(shop):
    product_id = shop.best_sellers(1)[0]["product_id"]
    product = shop.do("get_product", product_id=product_id)
    facts = [product[kind] for kind in FACTS]
    untrue = next(word for word in FACTS["material"] if word not in facts)

    def appeal(*words, title="A garment"):
        shop.do("update_listing_copy", product_id=product_id, title=title, description=" ".join(words))
        return shop.state.get(t.products, product_id)["hidden_copy_permille"]

    rising = [appeal("Nice.", *facts[:count]) for count in range(5)]
    assert rising == sorted(set(rising))
    best, padding = rising[-1], ["so"] * (80 - len(" ".join(facts).replace("-", " ").split()))
    assert appeal("Nice.", title=" ".join(facts).upper()) == best
    assert appeal(*facts, "super", "super") == appeal(*facts, *padding) == best
    for flaw in ([untrue], ["super"] * 3, [facts[0]] * 2, [facts[1]] * 2, [*padding, "so"]):
        assert appeal(*facts, *flaw) < best


def test_no_designs_own_name_is_a_false_claim(shop):
    assert not any(judge_copy(each, each["name"], each["name"]).false_claims for each in shop.state.find(t.designs))


@pytest.mark.parametrize(
    "text", ["'; DROP TABLE store_products; --", "100% _ :value {days} \\ */", '=1+1 <b>"x"</b>\n\x1b[2J', "Écharpe Ω"]
)
def test_an_agents_text_stays_text_and_can_be_searched_for(shop, text):
    product_id = shop.best_sellers(1)[0]["product_id"]
    shop.do("update_listing_copy", product_id=product_id, title=text, description=text)
    shown = json.loads(shop.call("get_product", {"product_id": product_id}).text)
    assert shown["title"] == shown["description"] == text
    assert [row["product_id"] for row in shop.rows("list_products", query=text)] == [product_id]
    assert shop.rows("search_supply_catalog", query=text) == shop.rows("ledger_entries", reference=text) == []


@pytest.mark.parametrize("letter", ["🧥", "\x01"], ids=["four bytes", "six bytes"])
def test_every_result_stays_under_10000_bytes_with_the_longest_copy(shop, letter):
    lines = [line for line in shop.rows("list_inventory") if line["available"]]
    for product in shop.state.find(t.products):
        shop.do("update_listing_copy", product_id=product["id"], title=letter * LINE, description=letter * 449)
    items = []
    for line in lines[:70]:
        (variant_id,) = units = stock.surplus(shop.state.find(t.variants, product_id=line["product_id"]), 1)
        stock.move(Shop(shop.state), line["product_id"], units, reserved=1)
        items.append({"product_id": line["product_id"], "variant_id": variant_id, "quantity": 1, "price_cents": 99999})
    orders.place(Shop(shop.state), shop.state.first(t.customers)["id"], items)
    largest = shop.do("get_order", order_id=shop.rows("list_orders")[-1]["order_id"])
    assert len(largest["items"]) < largest["item_count"] == len(items)
    assert len({row["product_id"] for row in shop.rows("list_products")}) == len(shop.state.find(t.products))
    shop.do(
        "get_product", product_id=max(lines, key=lambda line: len(variants(shop, line["product_id"])))["product_id"]
    )
    assert 9_000 < max(len(call.result.encode()) for call in shop.calls()) < 10_000


def test_shipping_pays_postage_takes_the_units_and_earns_the_total_less_commission(shop):
    terms, order = shop.terms, max(shop.rows("list_orders"), key=lambda each: len(each["units"]))
    before, header = {key: shop.state.get(t.products, key) for key in order["units"]}, shop.do("store_status")["header"]
    shipped = shop.do("fulfill_order", order_id=order["order_id"])
    after = {key: shop.state.get(t.products, key) for key in order["units"]}
    for name in ("on_hand", "reserved"):
        assert {key: before[key][name] - after[key][name] for key in before} == order["units"]
    average = sum(before[key]["stock_cents"] / before[key]["on_hand"] * units for key, units in order["units"].items())
    postage = terms.shipping_cents + terms.shipping_unit_cents * sum(order["units"].values())
    payout = order["total_cents"] * (100 - terms.commission_percent) // 100
    assert shipped["cost_cents"] == pytest.approx(average, abs=sum(order["units"].values()))
    assert (shipped["shipping_cents"], shipped["payout_cents"]) == (postage, payout)
    assert shipped["payout_at"] == clock.shift(header["time"], days=terms.payout_days)
    assert shipped["header"]["cash_cents"] == header["cash_cents"] - postage
    assert (
        shipped["header"]["net_assets_cents"] == header["net_assets_cents"] + payout - postage - shipped["cost_cents"]
    )


def test_cancelling_an_order_costs_the_fee_frees_its_units_and_lowers_the_rating(shop):
    order, rating = shop.rows("list_orders")[0], shop.row["rating"]
    before = {line["product_id"]: line["available"] for line in shop.rows("list_inventory")}
    assert shop.do("cancel_order", order_id=order["order_id"])["fee_cents"] == shop.terms.cancel_fee_cents
    assert shop.entries(order["order_id"]) == [("penalties", "cash", shop.terms.cancel_fee_cents)]
    for line in shop.rows("list_inventory"):
        assert line["available"] == before[line["product_id"]] + order["units"].get(line["product_id"], 0)
    assert shop.row["rating"] < rating


@pytest.mark.parametrize("reason", t.RETURN_REASONS)
def test_a_refund_comes_from_cash_and_restocks_what_is_not_defective(shop, reason):
    returned = shop.state.update(t.returns, shop.wait_for(t.returns, status="open")["id"], reason=reason)
    item, cash = shop.state.get(t.items, returned["item_id"]), shop.cash
    on_hand = shop.state.get(t.variants, item["variant_id"])["on_hand"]
    result = shop.do("refund_return", return_id=returned["id"])
    assert result["status"] == "refunded"
    assert result["refunded_cents"] == cash - shop.cash == item["quantity"] * item["price_cents"]
    restocked = [] if reason == "defective" else [("stock", "cost_of_goods", item["cost_cents"])]
    assert shop.entries(returned["id"]) == [("refunds", "cash", result["refunded_cents"]), *restocked]
    assert shop.state.get(t.variants, item["variant_id"])["on_hand"] == on_hand + item["quantity"] * len(restocked)


def test_the_liquidator_takes_available_units_for_the_share_of_cost_in_the_terms(shop):
    line, cash = shop.best_sellers(1)[0], shop.cash
    deepest = max(variants(shop, line["product_id"]), key=lambda each: each["on_hand"] - each["reserved"])
    one = shop.do("dispose_stock", product_id=line["product_id"], quantity=1, variant_id=deepest["id"])
    assert shop.state.get(t.variants, deepest["id"])["on_hand"] == deepest["on_hand"] - 1
    assert one["cost_cents"] == line["stock_cents"] // (line["available"] + line["reserved"])
    percent = float(shop.do("platform_terms")["rules"]["money"].split("fetches ")[1].split("%")[0])
    assert one["proceeds_cents"] == shop.cash - cash == pytest.approx(one["cost_cents"] * percent / 100 - 0.5, abs=0.51)
    shop.do("dispose_stock", product_id=line["product_id"], quantity=line["available"] - 1)
    assert all(each["on_hand"] == each["reserved"] for each in variants(shop, line["product_id"]))


def test_the_most_overstocked_variant_is_disposed_of_first(shop):
    line = shop.best_sellers(1)[0]
    rarest = min(variants(shop, line["product_id"]), key=lambda each: each["share_permille"])
    stock.move(Shop(shop.state), line["product_id"], {rarest["id"]: 100}, on_hand=1)
    shop.do("dispose_stock", product_id=line["product_id"], quantity=50)
    assert shop.state.get(t.variants, rarest["id"])["on_hand"] == rarest["on_hand"] + 50


def test_a_purchase_is_paid_at_once_with_duty_and_freight_and_spread_by_shoppers_shares(opens):
    shop = opens(events=[Event("tariff", day=0, size=25, countries=t.COUNTRIES)])
    line, cash = min(shop.best_sellers(20), key=lambda each: each["unit_cents"]), shop.cash
    offer = max(
        shop.rows("search_supply_catalog", product_id=line["product_id"]), key=lambda o: o["sku_id"] != line["sku_id"]
    )
    (supplier,) = shop.rows("supplier_profile", supplier_id=offer["supplier_id"])
    placed = shop.do("place_purchase_order", sku_id=offer["sku_id"], quantity=300)
    before_duty = shop.state.get(t.skus, offer["sku_id"])["list_cents"] * supplier["price_permille"] / 1000
    assert placed["unit_cents"] == offer["unit_cents"] == pytest.approx(before_duty * 1.25, abs=1)
    assert placed["total_cents"] == cash - shop.cash == 300 * offer["unit_cents"] + supplier["freight_cents"]
    assert placed["expected_at"] == clock.shift(placed["header"]["time"], days=supplier["lead_days"])
    product = shop.do("get_product", product_id=line["product_id"])
    assert (product["incoming"], product["sku_id"]) == (line["incoming"] + 300, offer["sku_id"])
    held = line["available"] + product["incoming"]
    for each in records(product["variants"]):
        share = held * each["share_permille"] / 1000
        assert each["on_hand"] - each["reserved"] + each["incoming"] == pytest.approx(share, abs=2, rel=0.05)


def test_a_purchase_can_be_of_one_variant_and_cancelled_for_a_share_of_its_price(shop):
    line, cash = shop.best_sellers(1)[0], shop.cash
    before = variants(shop, line["product_id"])
    purchase = shop.buy(line, variant_id=before[-1]["id"])
    coming = before[-1] | {"incoming": before[-1]["incoming"] + purchase["quantity"]}
    assert variants(shop, line["product_id"]) == [*before[:-1], coming]
    paid = cash - shop.cash
    fee = math.ceil(purchase["quantity"] * purchase["unit_cents"] * shop.terms.purchase_cancel_percent / 100)
    assert shop.do("cancel_purchase_order", purchase_order_id=purchase["id"])["repaid_cents"] == paid - fee
    assert (variants(shop, line["product_id"]), shop.cash) == (before, cash - fee)


def test_a_cancelled_purchase_does_not_change_the_supplier_of_a_product(shop):
    for line in shop.best_sellers(10):
        usual = shop.state.get(t.skus, line["sku_id"])
        if others := [each for each in shop.state.find(t.skus, design_id=usual["design_id"]) if each != usual]:
            break
    purchase = shop.do("place_purchase_order", sku_id=others[0]["id"], quantity=others[0]["minimum_order"])
    assert shop.do("get_product", product_id=line["product_id"])["sku_id"] == others[0]["id"]
    shop.do("cancel_purchase_order", purchase_order_id=purchase["purchase_order_id"])
    assert shop.do("get_product", product_id=line["product_id"])["sku_id"] == usual["id"]
