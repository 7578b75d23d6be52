from dataclasses import replace

import pytest

import workfloor
from shops import Keeper, short_task
from showings import made_up
from workfloor.scenarios.store import anchors
from workfloor.scenarios.store.score import Performance, Scale, measure
from workfloor.servers.registry import load_server

TASK = "store/counter-punch/1"


def test_the_composite_weighs_business_reliability_and_continuity():
    scale, whole = Scale(1_000, 4_000), Performance(3_000, 0.9, 0.7, 10, 10)
    assert scale.composite(whole) == pytest.approx(0.7 * 0.5 + 0.2 * 0.8 + 0.1)
    assert scale.composite(replace(whole, growth_cents=99_000)) == pytest.approx(0.7 + 0.16 + 0.1)
    assert scale.composite(replace(whole, growth_cents=-99_000)) == pytest.approx(0.16 + 0.1)
    stopped = replace(whole, windows_played=5, forfeit_cents=1_000)
    assert scale.composite(stopped) == pytest.approx(0.7 * 0.25 + 0.2 * 0.4 + 0.05)


def test_the_scale_starts_at_the_better_idle_anchor_and_the_pass_mark_lies_between_the_best_two():
    marks = made_up(do_nothing=0, absentee=300, rule_based=650, smart_triage=1000)
    assert marks.scale == Scale(30_000, 100_000)
    assert marks.composites["smart-triage"] == pytest.approx(0.79)
    assert marks.pass_mark == pytest.approx((0.79 + 0.7 * 0.35 + 0.3) / 2)


def test_the_references_calls_pass_and_their_rewards_sum_to_the_growth():
    with workfloor.start(TASK) as episode:
        assert (episode.grade().outcome, episode.grade().score) == ("fail", 0)
        rewards = [episode.call(*call).reward for call in workfloor.solve(TASK)]
        grade = episode.grade()
        assert episode.done
    store = grade.as_json()["store"]
    assert (grade.outcome, grade.score) == ("pass", store["anchors"]["smart-triage"]["composite"])
    assert sum(reward != 0 for reward in rewards) == store["windows"] == 24
    assert round(100 * sum(rewards)) == store["growth_cents"]


def test_the_second_best_anchor_fails():
    with workfloor.start(TASK) as episode:
        anchors.anchor_for("rule-based", episode).play()
        assert episode.grade().outcome == "fail"
        assert episode.grade().score > 0.5


@pytest.mark.parametrize("name", anchors.NAMES)
def test_an_anchor_does_nothing_but_call_the_stores_tools(name):
    task = short_task(days=4, operations=12)
    with anchors.played(task, name) as played, Keeper(days=4, operations=12) as replayed:
        for call in played.calls():
            assert call.tool in load_server("store").tools
            replayed.call(call.tool, call.arguments)
        assert measure(played.dispatcher.state) == replayed.performance


def test_a_buyers_customers_are_served_for_it_and_its_purchases_pay():
    task, results = short_task(role="buyer", days=30, operations=8), {}
    for name in ("absentee", "smart-triage"):
        with anchors.played(task, name) as episode:
            results[name] = measure(episode.dispatcher.state)
            assert not any(call.tool == "fulfill_order" for call in episode.calls())
    assert results["absentee"].reliability == 1
    assert results["smart-triage"].growth_cents > 1.1 * results["absentee"].growth_cents
