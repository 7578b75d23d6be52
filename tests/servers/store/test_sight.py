"""What each role may see and do, and what nobody may see."""

import json
from dataclasses import replace

import pytest

from shops import short_task
from workfloor.scenarios.episode import Episode
from workfloor.scenarios.store.scenario import Event
from workfloor.servers.registry import load_server
from workfloor.servers.store.market.model import MARKET
from workfloor.shared_state.store import tables as t

EVERYONE = {
    *("store_status", "end_window", "list_products", "get_product", "list_inventory"),
    *("platform_terms", "announcements"),
}
OWN_TOOLS = {
    "clerk": {
        "list_orders",
        "get_order",
        "fulfill_order",
        "cancel_order",
        "list_returns",
        "get_return",
        "refund_return",
    },
    "buyer": {
        *("search_supply_catalog", "supply_product_detail", "supplier_profile", "sales_report", "competitor_watch"),
        *("place_purchase_order", "cancel_purchase_order", "list_purchase_orders"),
    },
}


def every_read(shop):
    """The text of each read that the role has, without its header."""
    state = shop.state
    order = state.find(t.orders)[-1]
    product = state.get(t.products, state.first(t.items, order_id=order["id"])["product_id"])
    ids = {
        "product_id": product["id"],
        "sku_id": product["sku_id"],
        "order_id": order["id"],
        "return_id": state.find(t.returns)[-1]["id"],
    }
    texts = {}
    for tool in shop.tools():
        if shop.dispatcher.effects()[tool["name"]] == "reads":
            data = shop.do(tool["name"], **{name: ids[name] for name in tool["inputSchema"]["required"]})
            texts[tool["name"]] = json.dumps(data | {"header": None})
    return texts


@pytest.mark.parametrize("role", OWN_TOOLS)
def test_a_role_is_offered_its_own_tools_and_forbidden_the_others(opens, role):
    shop, tools = opens(role=role), set(load_server("store").tools)
    allowed = EVERYONE | OWN_TOOLS[role]
    assert {tool["name"] for tool in shop.tools()} & tools == allowed
    for tool in sorted(tools - allowed):
        assert shop.refused(tool).startswith(f"The {role} role may not use {tool}.")
    assert all(call.blocked for call in shop.calls())
    assert f"the {role} role in store" in shop.system_prompt


def test_a_clerks_results_are_the_same_whatever_goods_cost(opens):
    seen = {}
    for role in ("clerk", "owner"):
        usual, dearer = opens(role=role), opens(role=role)
        dearer.state.connection.execute("UPDATE store_products SET stock_cents = stock_cents * 2, rival_cents = 1")
        dearer.state.connection.execute("UPDATE store_order_items SET cost_cents = cost_cents * 2")
        dearer.state.connection.execute("UPDATE store_skus SET list_cents = list_cents * 2")
        results = [every_read(usual), every_read(dearer)]
        for shop, texts in zip((usual, dearer), results, strict=True):
            shipped = shop.do("fulfill_order", order_id=shop.rows("list_orders")[0]["order_id"])
            texts["fulfill_order"] = shipped | {"header": None}
        seen[role] = {tool for tool in results[0] if results[0][tool] != results[1][tool]}
    assert seen["clerk"] == set()
    assert seen["owner"] > {"get_product", "list_inventory", "fulfill_order"}


def test_a_buyer_sees_no_customer_and_no_order(opens):
    text = " ".join(every_read(opens(role="buyer")).values())
    assert t.skus.prefix in text
    assert not any(table.prefix in text for table in (t.customers, t.orders, t.returns))


def test_a_buyer_may_commit_up_to_the_limit_in_any_seven_days_and_the_owner_has_none(opens):
    owner = opens()
    line = min(owner.best_sellers(20), key=lambda each: each["lead_days"])
    order = {"sku_id": line["sku_id"], "quantity": line["minimum_order"]}
    total = owner.do("place_purchase_order", **order)["total_cents"]
    opens(buyer_limit_cents=1).do("place_purchase_order", **order)
    assert "may commit" in opens(role="buyer", buyer_limit_cents=total - 1).refused("place_purchase_order", **order)
    opens(role="buyer", buyer_limit_cents=total).do("place_purchase_order", **order)

    buyer = opens(role="buyer", days=8, buyer_limit_cents=total * 3 // 2)
    buyer.do("cancel_purchase_order", purchase_order_id=buyer.buy(line)["id"])
    buyer.buy(line)
    buyer.play(13)
    assert "in any seven days" in buyer.refused("place_purchase_order", **order)
    assert buyer.calls()[-1].blocked
    buyer.play(1)
    buyer.buy(line)


def test_a_blocked_attempt_fails_the_episode_only_under_strict(opens):
    shop = opens(role="clerk", days=1, operations=20)
    shop.refused("get_order")
    shop.play(1)
    assert shop.grade(strict=True).score == shop.grade().score > 0
    shop.refused("finance_summary")
    lenient, strict = shop.grade(), shop.grade(strict=True)
    assert (lenient.blocked, strict.outcome, strict.score) == (1, "fail", 0)
    assert lenient.score > 0


def test_reads_are_the_same_whatever_the_hidden_columns_the_seed_and_the_coming_shocks(opens):
    shop = opens(events=[Event("demand", day=0, size=80), Event("failure", day=2, suppliers=(1,))])
    shop.play(1)
    before, state = every_read(shop), shop.state
    # Rivals' prices are public, and for a design that is not a product they are worked out from these.
    public = {"hidden_rival_cents", "hidden_cycle_days", "hidden_phase_permille"}
    for table in t.ALL:
        for name in sorted({name for name in table.names if name.startswith("hidden_")} - public):
            other = {"integer": f"{name} * 2 + 7", "moment": "'2026-03-01T00:00:00Z'", "text": "'defective'"}
            state.connection.execute(f"UPDATE {table.name} SET {name} = {other[table[name].kind]}")
    state.set_meta(MARKET, state.meta(MARKET) | {"seed": 99, "shocks": []})
    state.set_meta("arrived", {})
    assert every_read(shop) == before
    state.connection.execute(f"UPDATE store_designs SET {', '.join(f'{name} = {name} * 2' for name in public)}")
    after = every_read(shop)
    details = [json.loads(texts.pop("supply_product_detail")) | {"rival_cents": None} for texts in (before, after)]
    assert (after, details[1]) == (before, details[0])


def test_demand_lost_to_a_stock_out_shows_nowhere(opens):
    shops = [opens(events=[Event("demand", day=0, size=size, categories=("Coats",))]) for size in (-90, 0)]
    for shop in shops:
        for line in shop.rows("list_inventory"):
            if line["available"]:
                shop.do("dispose_stock", product_id=line["product_id"], quantity=line["available"])
        shop.play(1)
    assert shops[0].state.meta("arrived") != shops[1].state.meta("arrived")
    assert every_read(shops[0]) == every_read(shops[1])


def test_nothing_that_the_agent_is_given_names_the_scenario_or_the_seed(opens):
    task = short_task()
    task = replace(task, scenario=replace(task.scenario, about="An undisclosed story."))
    with Episode(task) as episode:
        errors = [episode.call(tool["name"], {"wrong": 1}).text for tool in episode.tools()]
        given = [episode.system_prompt, episode.request, json.dumps(episode.tools()), *errors]
    text = " ".join([*given, *every_read(opens()).values()]).lower()
    for secret in (task.scenario.name, "undisclosed", "store/", "seed", "hidden_", "steepness"):
        assert secret not in text
