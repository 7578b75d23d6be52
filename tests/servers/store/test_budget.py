"""Operations, windows and the header."""

import json

from shops import contents, differences
from workfloor.servers.registry import load_server
from workfloor.shared_state.store import tables as t

HEADER = ["time", "window", "operations_left", "cash_cents", "net_assets_cents", "rating"]


def header_of(result):
    return json.loads(result.text.rpartition("\n")[2])["header"]


def test_failed_unknown_and_forbidden_calls_cost_one_and_store_status_and_the_desk_none(opens):
    shop = opens(role="clerk", operations=9)
    paid = [("list_orders", {}), ("get_order", {}), ("get_order", "text"), ("teleport", {}), ("finance_summary", {})]
    assert [header_of(shop.call(*call))["operations_left"] for call in paid] == [8, 7, 6, 5, 4]
    for tool in ("store_status", "get_assignment", "read_handbook", "submit_answer", "decline_request"):
        shop.call(tool)
        shop.call(tool, {"wrong": 1})
    assert (shop.row["window"], shop.row["operations_left"]) == (1, 4)


def test_nothing_happens_while_a_window_is_open(opens):
    shop = opens(operations=9)
    before = contents(shop.state)
    assert [shop.call("list_orders").reward for _ in range(8)] == [0] * 8
    assert differences(before, contents(shop.state)) == []


def test_the_last_operation_moves_the_world_as_end_window_does_even_if_it_fails(opens):
    ended = opens(operations=2)
    expected = ended.call("end_window")
    assert (expected.data["ended_window"], header_of(expected)["window"]) == (1, 2)
    assert header_of(expected)["time"] == "2026-03-02T20:00:00Z"
    for last in ("platform_terms", "get_order", "teleport", "end_window"):
        shop = opens(operations=2)
        shop.do("list_orders")
        result = shop.call(last)
        assert (header_of(result), result.reward) == (header_of(expected), expected.reward)
        assert shop.state.find(t.orders, status="open") == ended.state.find(t.orders, status="open")


def test_the_last_operation_takes_effect_before_the_deadlines(opens):
    shop = opens(operations=2)
    soonest = shop.rows("list_orders")[0]
    assert soonest["due_at"] <= shop.do("fulfill_order", order_id=soonest["order_id"])["header"]["time"]
    assert shop.do("get_order", order_id=soonest["order_id"])["closed_by"] == "shop"


def test_operations_do_not_roll_over(opens):
    shop = opens(operations=7)
    assert [shop.do("end_window")["header"]["operations_left"] for _ in range(3)] == [7, 7, 7]


def test_the_term_ends_with_its_last_window(opens):
    shop = opens(days=2, window_hours=24)
    assert list(shop.do("end_window")["header"]) == HEADER
    assert not shop.done
    header = shop.do("end_window")["header"]
    assert (header["status"], header["time"], header["operations_left"]) == ("ended", "2026-03-04T08:00:00Z", 0)
    assert shop.done
    assert shop.performance.continuity == 1


def test_all_29_tools_carry_the_header_in_results_and_errors_and_the_desks_do_not(shop):
    tools = load_server("store").tools
    assert len(tools) == 29
    for tool in tools:
        for result in (shop.call(tool), shop.call(tool, {"wrong": 1})):
            assert list(header_of(result)) == HEADER
            assert not result.ok or json.loads(result.text) == result.data
        assert header_of(result)["cash_cents"] == shop.cash
    assert "header" not in shop.do("get_assignment")


def test_once_max_calls_is_spent_the_world_stands_still(opens):
    shop = opens(operations=2, max_calls=3)
    for _ in range(3):
        shop.do("list_orders")
    assert shop.done
    for tool in ("end_window", "list_orders", "teleport"):
        assert "All 3 calls are spent. Only store_status and the desk's tools still work." in shop.refused(tool)
    header = shop.do("store_status")["header"]
    assert (header["window"], header["operations_left"]) == (2, 1)
