"""Each list, against the same rows worked out in Python from the tables."""

import math
from fractions import Fraction

import pytest

from shops import records, sums
from workfloor.shared_state import clock
from workfloor.shared_state.store import tables as t


def by_id(shop, table):
    return {row["id"]: row for row in shop.state.find(table)}


def unit_cents(sku, supplier):
    return math.ceil(sku["list_cents"] * Fraction(supplier["price_permille"] * (100 + supplier["duty_percent"]), 10**5))


def is_on_offer(sku, supplier):
    return not sku["withdrawn"] and supplier["status"] == "active"


@pytest.fixture(scope="module")
def products(lived_in):
    """All that any list says of each product, best sellers first."""
    shop = lived_in
    orders, designs, skus, suppliers = (by_id(shop, table) for table in (t.orders, t.designs, t.skus, t.suppliers))
    month_ago = clock.shift(shop.row["now"], days=-30)
    recent = {key for key, each in orders.items() if each["placed_at"] >= month_ago and each["status"] != "cancelled"}
    sold = sums(
        (item["product_id"], item["quantity"]) for item in shop.state.find(t.items) if item["order_id"] in recent
    )
    found = []
    for product in shop.state.find(t.products):
        sku, variants = skus[product["sku_id"]], shop.state.find(t.variants, product_id=product["id"])
        supplier = suppliers[sku["supplier_id"]]
        worked_out = {
            "product_id": product["id"],
            "price_cents": min(each["price_cents"] for each in variants),
            "available": sum(each["on_hand"] - each["reserved"] for each in variants),
            "sold_30_days": sold.get(product["id"], 0),
            "unit_cents": unit_cents(sku, supplier) if is_on_offer(sku, supplier) else None,
        }
        found.append(supplier | sku | designs[product["design_id"]] | product | worked_out)
    return sorted(found, key=lambda each: (-each["sold_30_days"], each["id"]))


@pytest.fixture(scope="module")
def offers(lived_in):
    designs, suppliers = by_id(lived_in, t.designs), by_id(lived_in, t.suppliers)
    ours = {product["design_id"]: product["id"] for product in lived_in.state.find(t.products)}
    found = []
    for sku in lived_in.state.find(t.skus):
        if is_on_offer(sku, supplier := suppliers[sku["supplier_id"]]):
            own = {
                "sku_id": sku["id"],
                "product_id": ours.get(sku["design_id"]),
                "unit_cents": unit_cents(sku, supplier),
            }
            found.append(supplier | designs[sku["design_id"]] | sku | own)
    return found


def assert_shows(rows, expected):
    """The same records in the same order, in whatever columns the list has."""
    assert rows
    assert rows == [{name: each[name] for name in rows[0]} for each in expected]


def having(rows, **equal):
    return [row for row in rows if all(row[name] == value for name, value in equal.items())]


@pytest.mark.parametrize("tool", ["list_products", "list_inventory"])
@pytest.mark.parametrize(
    "filters", [{}, {"status": "unlisted"}, {"category": "Coats"}, {"status": "listed", "category": "Shoes"}], ids=str
)
def test_products_are_filtered_and_come_best_sellers_first(lived_in, products, tool, filters):
    assert_shows(lived_in.rows(tool, **filters), having(products, **filters))


def cover(product):
    return (product["available"] + product["incoming"] + 0.5) / (product["sold_30_days"] + 0.01)


@pytest.mark.parametrize(
    ("tool", "sort", "key"),
    [
        ("list_products", "price", lambda each: -each["price_cents"]),
        ("list_products", "id", lambda each: 0),
        ("list_inventory", "id", lambda each: 0),
        ("competitor_watch", "id", lambda each: 0),
        ("list_inventory", "cover", cover),
    ],
)
def test_products_are_sorted_as_asked_and_then_by_id(lived_in, products, tool, sort, key):
    assert_shows(lived_in.rows(tool, sort=sort), sorted(products, key=lambda each: (key(each), each["id"])))


def test_a_query_finds_the_titles_that_hold_every_word_in_any_case_or_order(lived_in, products):
    words = products[0]["title"].lower().split()[1:]
    expected = [each for each in products if all(word in each["title"].lower() for word in words)]
    assert_shows(lived_in.rows("list_products", query=" ".join(words[::-1]).upper()), expected)
    assert lived_in.rows("list_products", query=f"{words[0]} zzzz") == []


def test_competitor_watch_sets_each_price_beside_the_rivals(lived_in, products):
    for filters in ({}, {"category": "Dresses"}, {"product_id": products[5]["id"]}):
        assert_shows(lived_in.rows("competitor_watch", **filters), having(products, **filters))
    assert {"price_cents", "rival_cents"} < lived_in.rows("competitor_watch")[0].keys()


@pytest.mark.parametrize(
    ("sort", "key"),
    [
        ("interest", lambda each: (-each["interest"], each["design_id"], each["unit_cents"])),
        ("margin", lambda each: -each["interest"] * (each["suggested_cents"] - each["unit_cents"])),
        ("cost", lambda each: each["unit_cents"]),
        ("lead", lambda each: (each["lead_days"], -each["interest"])),
    ],
)
def test_offers_are_sorted_as_asked(lived_in, offers, sort, key):
    page = lived_in.do("search_supply_catalog", sort=sort)
    assert page["total"] == len(offers) < len(lived_in.state.find(t.skus))
    assert_shows(records(page), sorted(offers, key=key)[: page["next_offset"]])


def test_offers_are_filtered_as_asked(lived_in, offers):
    own = next(offer for offer in offers if offer["product_id"])
    supplier_id, quickest = own["supplier_id"], min(offer["lead_days"] for offer in offers)
    cases = [
        ({"ours": True}, [offer for offer in offers if offer["product_id"]]),
        ({"product_id": own["product_id"]}, having(offers, product_id=own["product_id"])),
        ({"ours": False, "supplier_id": supplier_id}, having(offers, supplier_id=supplier_id, product_id=None)),
        ({"category": "Shoes", "max_lead_days": quickest}, having(offers, category="Shoes", lead_days=quickest)),
        ({"query": "CASHMERE"}, [offer for offer in offers if "cashmere" in offer["name"]]),
    ]
    for filters, expected in cases:
        rows = lived_in.rows("search_supply_catalog", sort="cost", **filters)
        assert_shows(rows, sorted(expected, key=lambda each: each["unit_cents"]))
    assert lived_in.rows("search_supply_catalog", max_lead_days=0) == []


def test_a_designs_detail_gives_its_facts_its_rival_price_and_its_offers_cheapest_first(lived_in, products, offers):
    product = products[0]
    detail = lived_in.do("supply_product_detail", sku_id=product["sku_id"])
    facts = {name: value for name, value in detail.items() if name not in ("header", "offers")}
    assert_shows([facts], [product])
    expected = sorted(having(offers, product_id=product["id"]), key=lambda each: each["unit_cents"])
    assert_shows(records(detail["offers"]), expected)
    assert lived_in.do("supply_product_detail", sku_id=lived_in.new_offers(1)[0]["sku_id"])["product_id"] is None


def test_supplier_profile_gives_one_supplier_or_all_on_one_page(lived_in):
    suppliers = [each | {"supplier_id": each["id"]} for each in lived_in.state.find(t.suppliers)]
    assert_shows(records(lived_in.do("supplier_profile")), suppliers)
    assert_shows(lived_in.rows("supplier_profile", supplier_id=suppliers[3]["id"]), suppliers[3:4])


@pytest.mark.parametrize("status", ["open", "shipped", "cancelled", "any"])
def test_open_orders_come_soonest_due_first_and_others_newest_first(lived_in, status):
    orders = [each for each in lived_in.state.find(t.orders) if status in ("any", each["status"])]
    orders.sort(key=lambda each: each["due_at"], reverse=status != "open")
    page = lived_in.do("list_orders", status=status, limit=30)
    for order in orders[:30]:
        items = lived_in.state.find(t.items, order_id=order["id"])
        order |= {"order_id": order["id"], "units": sums((item["product_id"], item["quantity"]) for item in items)}
    assert page["total"] == len(orders)
    assert_shows(records(page), orders[:30])


@pytest.mark.parametrize("status", ["open", "refunded", "disputed", "enforced", "any"])
def test_open_returns_come_soonest_due_first_and_others_newest_first(lived_in, status):
    items = by_id(lived_in, t.items)
    returns = [items[each["item_id"]] | each | {"return_id": each["id"]} for each in lived_in.state.find(t.returns)]
    returns = [each for each in returns if status in ("any", each["status"])]
    if status == "open":
        returns.sort(key=lambda each: each["due_at"])
    else:
        returns.sort(key=lambda each: (each["opened_at"], each["id"]), reverse=True)
    assert_shows(lived_in.rows("list_returns", status=status), returns)
    one = {"product_id": returns[0]["product_id"]}
    assert_shows(lived_in.rows("list_returns", status=status, **one), having(returns, **one))


@pytest.mark.parametrize("status", ["placed", "received", "cancelled", "any"])
def test_purchase_orders_come_newest_first(lived_in, status):
    skus, placed = by_id(lived_in, t.skus), lived_in.state.find(t.purchases)[::-1]
    purchases = [skus[each["sku_id"]] | each | {"purchase_order_id": each["id"]} for each in placed]
    purchases = [each for each in purchases if status in ("any", each["status"])]
    assert_shows(lived_in.rows("list_purchase_orders", status=status), purchases)
    one = {"product_id": purchases[0]["product_id"]}
    assert_shows(lived_in.rows("list_purchase_orders", status=status, **one), having(purchases, **one))


def test_the_ledger_comes_newest_first_and_is_filtered_by_account_or_reference(lived_in):
    ledger = sorted(lived_in.state.find(t.ledger), key=lambda each: (each["at"], each["id"]), reverse=True)
    assert_shows(records(lived_in.do("ledger_entries", offset=5)), ledger[5:55])
    in_transit = [each for each in ledger if "in_transit" in (each["debit"], each["credit"])]
    page = lived_in.do("ledger_entries", account="in_transit")
    assert page["total"] == len(in_transit)
    assert_shows(records(page), in_transit[:50])
    one = {"reference": in_transit[0]["reference"]}
    assert_shows(lived_in.rows("ledger_entries", **one), having(ledger, **one))


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("list_products", {}),
        ("list_inventory", {}),
        ("competitor_watch", {}),
        ("search_supply_catalog", {}),
        ("list_orders", {"status": "any"}),
        ("list_returns", {"status": "any"}),
        ("list_purchase_orders", {"status": "any"}),
        ("ledger_entries", {}),
        ("sales_report", {"group_by": "category_month", "days": 500}),
    ],
)
def test_pages_join_up_and_hold_at_most_100_rows_and_10000_bytes(lived_in, tool, arguments):
    full = lived_in.call(tool, arguments | {"limit": 100})
    items, total = full.data["items"], full.data["total"]
    assert 40 < len(items) == full.data["next_offset"] <= 100
    assert len(full.text.encode()) < 10_000
    middle = lived_in.do(tool, **arguments, limit=7, offset=9)
    assert (middle["items"], middle["total"], middle["next_offset"]) == (items[9:16], total, 16)
    for limit, offset, count in ((3, total - 3, 3), (9, total - 2, 2), (9, total + 5, 0)):
        last = lived_in.do(tool, **arguments, limit=limit, offset=offset)
        assert (len(last["items"]), last["total"], last["next_offset"]) == (count, total, None)
    assert "100" in lived_in.refused(tool, **arguments, limit=101)
