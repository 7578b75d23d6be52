"""What holds after any sequence of calls, valid or not, through every kind of shock."""

import hashlib
import json
import os
import random
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

import shops
from shops import Keeper, contents, differences, sums
from workfloor.scenarios.store.scenario import Event, Opening
from workfloor.servers.registry import load_server
from workfloor.shared_state.store import tables as t

SHOCKS = (
    Event("demand", day=0, size=120, lasts=4, notice="announced"),
    Event("rivals", day=1, size=-20, ramp=2, categories=("Shoes", "Coats"), notice="rumoured", warning=1),
    Event("cost", day=1, size=-40, lasts=2, suppliers=(1, 2, 3)),
    Event("tariff", day=2, size=30, countries=("India", "Vietnam"), notice="announced", warning=1),
    Event("delay", day=1, size=3, suppliers=(2,)),
    Event("defects", day=0, size=50, countries=t.COUNTRIES),
    Event("failure", day=3, countries=("Turkey", "Vietnam", "India")),
    Event("stock_loss", day=2, size=60),
    Event("bill", day=4, size=900),
)
RUNS = [
    {"days": 8, "operations": 25},
    {"days": 9, "operations": 40, "window_hours": 24, "salvage_percent": 13, "payout_days": 1},
    {"days": 8, "operations": 25, "opening": Opening(cash_cents=-900_000, listings=60, stock_percent=150)},
    {"days": 6, "operations": 30, "commission_percent": 17, "opening": Opening(cash_cents=150_000, stock_percent=50)},
]
JUNK = (None, -1, 0, 1.5, 10**12, "", "PRD0000001", "x" * 200, [], True)
WRITES = [name for name, tool in load_server("store").tools.items() if tool.effect != "reads" and name != "end_window"]
READS = [name for name, tool in load_server("store").tools.items() if tool.effect == "reads"]


class Meddler:
    """Makes up calls from the tools' schemas. Most name real records, and some are spoilt."""

    def __init__(self, shop, seed):
        self.shop, self.rng = shop, random.Random(seed)
        self.schemas = {tool["name"]: tool["inputSchema"] for tool in shop.tools()}

    def call(self, tools):
        rng, tool = self.rng, self.rng.choice(tools)
        schema, values = self.schemas[tool], self._values(tool)
        arguments = {}
        for name, about in schema["properties"].items():
            if name in schema["required"] or rng.random() < 0.3:
                arguments[name] = rng.choice(about["enum"]) if "enum" in about else values[name]
        if arguments and rng.random() < 0.15:
            arguments[rng.choice(list(arguments))] = rng.choice(JUNK)
        return self.shop.call(tool, arguments)

    def _values(self, tool):
        rng, state = self.rng, self.shop.state
        product = state.get(t.products, self._recent(t.products, 200))
        skus = [each["id"] for each in state.find(t.skus, design_id=product["design_id"])]
        return {
            "product_id": product["id"],
            "variant_id": rng.choice(state.find(t.variants, product_id=product["id"]))["id"],
            "sku_id": self._recent(t.skus, 900) if tool == "list_supply_product" else rng.choice(skus),
            "supplier_id": self._recent(t.suppliers, 40),
            "order_id": self._recent(t.orders, 10),
            "return_id": self._recent(t.returns, 8),
            "purchase_order_id": self._recent(t.purchases, 4),
            "reference": self._recent(t.orders, 10),
            "price_cents": round(product["price_cents"] * rng.uniform(0.3, 1.5)),
            "amount_cents": rng.randint(1, 5000),
            "quantity": rng.randint(1, 6 if tool == "dispose_stock" else 45),
            **dict.fromkeys(("title", "description", "query"), rng.choice(("wool", "silk silk silk", "Ünï 🧥"))),
            **dict.fromkeys(("limit", "offset", "days", "max_lead_days"), rng.randint(1, 100)),
            "until": "2026-03-04",
            "ours": rng.random() < 0.5,
        }

    def _recent(self, table, count):
        sql = f"SELECT id FROM {table.name} ORDER BY rowid DESC LIMIT 1 OFFSET ? % (SELECT count(*) FROM {table.name})"
        return self.shop.state.value(sql, self.rng.randrange(count))


def meddle(shop, seed):
    """Play to the end, yielding each call's result."""
    meddler = Meddler(shop, seed)
    tools = [*WRITES * 3, *READS, "end_window", *["fulfill_order", "refund_return"] * 5]
    while not shop.done:
        yield meddler.call(tools)


@pytest.fixture(scope="module")
def played():
    """Each run's shop at its end, with the rewards that it gave."""
    with ExitStack() as stack:
        runs = [stack.enter_context(Keeper(events=SHOCKS, **settings)) for settings in RUNS]
        yield [(shop, [result.reward for result in meddle(shop, seed)]) for seed, shop in enumerate(runs)]


@pytest.fixture(params=range(len(RUNS)))
def shop(request, played):
    return played[request.param][0]


def test_the_random_calls_reach_every_tool_and_status_and_meet_no_bug(played):
    calls = [call for shop, _ in played for call in shop.calls()]
    assert {call.status for call in calls} == {"ok", "invalid"}
    assert {call.tool for call in calls if call.status == "ok"} == set(load_server("store").tools)
    assert {call.tool for call in calls if call.status == "invalid"} >= set(WRITES)
    assert max(len(call.result.encode()) for call in calls) < 10_000
    for table in (t.orders, t.purchases):
        assert {row["status"] for shop, _ in played for row in shop.state.find(table)} == set(table["status"].choices)
    assert any(each["refunded_cents"] for shop, _ in played for each in shop.state.find(t.returns, status="enforced"))
    assert {shop.row["status"] for shop, _ in played} == {"ended", "suspended"}


def test_the_accounts_equal_the_ledgers_sums_and_their_own_records(shop):
    state = shop.state
    ledger, balances = state.find(t.ledger), sums((row["name"], row["balance_cents"]) for row in state.find(t.accounts))
    assert all(type(entry["cents"]) is int and entry["cents"] > 0 for entry in ledger)
    debits, credits = ([(e[side], sign * e["cents"]) for e in ledger] for side, sign in (("debit", 1), ("credit", -1)))
    assert balances == sums(debits + credits)
    shipped, returns = state.find(t.orders, status="shipped"), state.find(t.returns)
    expected = {
        "stock": sum(product["stock_cents"] for product in state.find(t.products)),
        "in_transit": sum(each["quantity"] * each["unit_cents"] for each in state.find(t.purchases, status="placed")),
        "receivable": sum(order["payout_cents"] for order in shipped if order["payout_at"]),
        "sales": -sum(order["total_cents"] for order in shipped),
        "refunds": sum(each["amount_cents" if each["status"] == "enforced" else "refunded_cents"] for each in returns),
    }
    assert {name: balances.get(name, 0) for name in expected} == expected


def test_each_variants_units_are_conserved(shop):
    state = shop.state
    status = {row["id"]: row["status"] for table in (t.orders, t.purchases) for row in state.find(table)}
    lines, items = state.find(t.purchase_lines), {item["id"]: item for item in state.find(t.items)}

    def units(rows, sign=1):
        return [(row["variant_id"], sign * row["quantity"]) for row in rows]

    def bought(wanted):
        return [line for line in lines if status[line["purchase_id"]] == wanted]

    def ordered(wanted):
        return [item for item in items.values() if status[item["order_id"]] == wanted]

    closed = [each for each in state.find(t.returns) if each["status"] != "open"]
    restocked = [items[each["item_id"]] for each in closed if each["reason"] != "defective"]
    moves = {
        "on_hand": units(bought("received") + restocked) + units(ordered("shipped") + state.find(t.write_offs), -1),
        "reserved": units(ordered("open")),
        "incoming": units(bought("placed")),
    }
    for name, moved in moves.items():
        held = sums((variant["id"], variant[name]) for variant in state.find(t.variants))
        assert held == sums(moved), name
        assert all(count > 0 for count in held.values())


def test_a_products_totals_equal_its_variants(shop):
    for product in shop.state.find(t.products):
        variants = shop.state.find(t.variants, product_id=product["id"])
        for name in ("on_hand", "reserved", "incoming"):
            assert product[name] == sum(variant[name] for variant in variants)
        assert product["price_cents"] == min(variant["price_cents"] for variant in variants)
        assert product["stock_cents"] > 0 if product["on_hand"] else product["stock_cents"] == 0


def test_the_rewards_sum_to_the_settled_growth_to_the_cent(played):
    for shop, rewards in played:
        assert sum(round(reward * 100) for reward in rewards) == shop.performance.growth_cents != 0
        assert sum(map(bool, rewards)) == shop.performance.windows_played


def test_grading_at_any_point_changes_nothing():
    settings = {"events": SHOCKS, "days": 3, "operations": 15}
    with Keeper(**settings) as graded, Keeper(**settings) as left_alone:
        for step, (one, other) in enumerate(zip(meddle(graded, 5), meddle(left_alone, 5), strict=True)):
            assert one == other
            if step % 7 == 0:
                assert graded.grade() == graded.grade()
        assert differences(contents(graded.state), contents(left_alone.state)) == []
        assert graded.grade() == left_alone.grade()


def digest(shop):
    return hashlib.sha256(repr((contents(shop.state), shop.calls(), shop.performance)).encode()).hexdigest()


def test_a_replay_is_identical_in_another_process_with_another_hash_seed_and_zone(played, tmp_path):
    logs = [[(call.tool, call.arguments) for call in shop.calls()] for shop, _ in played]
    # With an empty home, the other process also builds the shop and its history afresh.
    changed = {"PYTHONHASHSEED": "4242", "TZ": "Pacific/Chatham", "WORKFLOOR_HOME": str(tmp_path)}
    environment = os.environ | changed | {"PYTHONPATH": str(Path(shops.__file__).parent)}
    replayed = subprocess.run(
        [sys.executable, "-P", __file__], input=json.dumps(logs), env=environment, capture_output=True, text=True
    )
    assert replayed.stdout.split() == [digest(shop) for shop, _ in played], replayed.stderr


@pytest.mark.parametrize("seed", range(2))
def test_reading_more_never_changes_what_customers_do(seed):
    with Keeper(events=SHOCKS, days=5) as reader, Keeper(events=SHOCKS, days=5) as other:
        writers, curious = (Meddler(reader, seed), Meddler(other, seed)), Meddler(reader, -1)
        while not reader.done:
            for _ in range(8):
                curious.call(READS)
                assert writers[0].call(WRITES).ok == writers[1].call(WRITES).ok
            assert reader.call("end_window").reward == other.call("end_window").reward
        assert {call.tool for call in reader.calls() if call.status == "ok"} > {"sales_report", "supply_product_detail"}
        assert differences(contents(reader.state), contents(other.state)) == []


def purchases_since_opening(shop, product_ids):
    """Who bought what and when, and what will become of it."""
    bought = shop.state.query(
        "SELECT i.product_id, i.variant_id, i.quantity, i.price_cents, i.hidden_return_reason, i.hidden_return_hours, "
        "o.placed_at, o.customer_id FROM store_orders o JOIN store_order_items i ON i.order_id = o.id "
        "WHERE o.placed_at > ? ORDER BY o.placed_at, i.id",
        shop.state.meta("now"),
    )
    return [item for item in bought if item["product_id"] in product_ids]


def test_acting_on_some_products_never_shifts_the_shoppers_of_the_others():
    with Keeper(events=SHOCKS, days=6) as active, Keeper(events=SHOCKS, days=6) as quiet:
        lines, (offer,) = active.best_sellers(12), active.new_offers(1)
        active.do("list_supply_product", sku_id=offer["sku_id"], price_cents=offer["suggested_cents"])
        for cheap, dear, gone, stuffed in zip(*(lines[start::4] for start in range(4)), strict=True):
            active.buy(cheap)
            active.do("set_price", product_id=cheap["product_id"], price_cents=cheap["price_cents"] // 2)
            active.do("dispose_stock", product_id=dear["product_id"], quantity=dear["available"])
            active.do("set_listing_status", product_id=gone["product_id"], status="unlisted")
            active.do("update_listing_copy", product_id=stuffed["product_id"], description="silk wool " * 9)
        for shop in (active, quiet):
            while not shop.done:
                # The rating is the one thing that products share by design, so it is held still.
                shop.state.update(t.shop, shop.row["id"], rating=46_000)
                shop.play(1, Keeper.serve)
        touched = {line["product_id"] for line in lines}
        others = {product["id"] for product in quiet.state.find(t.products)} - touched
        assert purchases_since_opening(active, touched) != purchases_since_opening(quiet, touched)
        assert purchases_since_opening(active, others) == purchases_since_opening(quiet, others) != []


if __name__ == "__main__":
    for settings, log in zip(RUNS, json.load(sys.stdin), strict=True):
        with Keeper(events=SHOCKS, **settings) as again:
            for call in log:
                again.call(*call)
            print(digest(again))
