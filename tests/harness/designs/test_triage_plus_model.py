import asyncio
import json
import math
import re
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace

import pytest

from atif import require_atif
from scripted.wire import INPUT_TOKENS, OUTPUT_TOKENS
from short_terms import A_DOLLAR
from stored_runs import records_in, trajectory_in
from workfloor.harness import runner
from workfloor.harness.agents import open_agent
from workfloor.harness.conversation import Limits
from workfloor.harness.designs import triage_plus_model, triage_routine, triage_watch
from workfloor.harness.designs.loop import NOT_YOURS
from workfloor.harness.designs.triage_plus_model import ALLOWANCE, SPARE_REPLIES, SPENT
from workfloor.harness.doctor import examine
from workfloor.harness.history import take_up
from workfloor.harness.journal import Journal
from workfloor.harness.models import retries
from workfloor.harness.settings import Settings
from workfloor.scenarios.episode import Episode
from workfloor.scenarios.store.anchors import anchor_for
from workfloor.scenarios.store.anchors.lines import Line
from workfloor.scenarios.store.scenario import Event, Opening
from workfloor.scenarios.store.score import measure
from workfloor.scenarios.store.task import StoreTask
from workfloor.scenarios.task import any_task
from workfloor.servers.store import windows
from workfloor.shared_state.store import tables as t

AGENT, TASK = "triage-plus-model", "store/final-clearance/1"
DONE = {"text": "That will do."}


def alert(day, size=10):
    """Told on that day."""
    return Event("demand", day + 1, size, notice="announced", warning=1, categories=("Shirts", "Coats", "Shoes"))


def shop(*events, days=3, operations=30, role="owner", **episode):
    task = any_task(TASK)
    terms = replace(task.scenario.terms, days=days, operations=operations, salvage_percent=80)
    scenario = replace(task.scenario, terms=terms, role=role, opening=Opening(), events=events)
    return Episode(StoreTask(task.info, scenario), **episode)


def settings_for(model, api="openai", **more):
    return Settings(TASK, AGENT, **{"model": "small", "base_url": model.url, "api": api} | more)


def call(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


@dataclass
class Played:
    episode: Episode
    attempt: object

    @property
    def briefs(self):
        return [step.message for step in self.attempt.steps if step.message.startswith("Exception: ")]

    @property
    def performance(self):
        return measure(self.episode.dispatcher.state)

    def calls_of(self, role):
        return [use for step in self.attempt.steps if (step.role or "").startswith(role) for use in step.calls]


@pytest.fixture
def play(model):
    with ExitStack() as stack:

        async def play(episode, api="openai", **more):
            stack.enter_context(episode)
            async with open_agent(settings_for(model, api, **more)) as agent:
                return Played(episode, await agent.attempt(episode, TASK))

        yield play


@pytest.fixture(autouse=True)
def no_anomalies(request, monkeypatch):
    """So that chance adds no exception to those that a test arranges."""
    if "anomal" not in request.node.name:
        monkeypatch.setattr(triage_watch, "SURPRISE", 1000)
        monkeypatch.setattr(triage_watch, "DEFECTIVE_RETURNS", 1000)


def decide(model, policy):
    """The model plays `policy(the lines that it is shown)` at the first exception."""
    model.script(agent=[DONE])

    def respond(request):
        if len(model.requests) == 1:
            texts = request.body["messages"][-1]["content"]
            model.steps["agent"] = [*policy(lines_in(texts if isinstance(texts, str) else texts[0]["text"])), DONE]
        return model.respond(request)

    model.server.respond = respond


def lines_in(brief):
    table = json.loads(re.search(r'^\{"columns".*', brief, re.MULTILINE)[0])
    lines = [dict(zip(table["columns"], row, strict=True)) for row in table["items"]]
    for line in lines:
        line["offers"] = [dict(zip(table["offer_columns"], offer, strict=True)) for offer in line["offers"]]
    return lines


async def test_with_no_exception_the_model_is_never_asked_and_the_calls_are_smart_triages(model, play):
    model.script(agent=[DONE])
    with shop() as alone:
        anchor_for("smart-triage", alone).play()
        expected = [(each.tool, each.arguments, each.result) for each in alone.calls()]

    played = await play(shop(), price="1,1")

    assert not model.requests
    assert [(each.tool, each.arguments, each.result) for each in played.episode.calls()] == expected[:-1]
    assert expected[-1][0] == "store_status"
    assert (played.attempt.stop, played.attempt.input_tokens, played.attempt.cost_usd) == ("finished", 0, 0)


async def test_each_alert_rumour_and_failure_gets_a_fresh_conversation_that_recalls_the_earlier(model, play, api):
    rumour = Event("cost", 3, 20, notice="rumoured", warning=2, suppliers=(2,))
    decide(
        model, lambda lines: [call("set_price", product_id=lines[0]["product_id"], price_cents=lines[0]["rival_cents"])]
    )

    played = await play(shop(alert(0), rumour, Event("failure", 2, suppliers=(1,))), api)

    kinds = [re.match(r"Exception: ([\w ]+)", brief)[1] for brief in played.briefs]
    assert kinds == ["An alert", "A rumour", "A failed supplier"]
    assert [request.turn for request in model.requests] == [0, 1, 0, 0]
    assert model.requests[-1].holds(
        f'You changed: set_price {{"product_id":"{lines_in(played.briefs[0])[0]["product_id"]}"'
    )
    assert model.requests[-1].holds(f"You said: {DONE['text']}")
    assert {line["category"] for line in lines_in(played.briefs[0])} <= set(alert(0).categories)
    failed = re.search(r"SUP\d+", played.briefs[2])[0]
    assert {line["last_supplier_id"] for line in lines_in(played.briefs[2])} == {failed}
    assert (played.attempt.input_tokens, played.attempt.output_tokens) == (4 * INPUT_TOKENS, 4 * OUTPUT_TOKENS)


async def test_the_model_has_only_its_allowance_and_cannot_end_the_window(model, play, api):
    greedy = [
        call("end_window"),
        call("submit_answer", answer="x"),
        call("no_such_tool"),
        *[call("platform_terms")] * 40,
    ]
    model.script(agent=[{"calls": [call("store_status"), *greedy, call("store_status")]}, DONE])

    played = await play(shop(alert(1), operations=16), api)

    allowance = int(re.search(r"allowance is (\d+)", played.briefs[0])[1])
    first, *between, last = played.calls_of("exception")
    before, after = json.loads(first.result), json.loads(last.result)
    assert 0 < allowance <= ALLOWANCE
    assert before["orders_due_this_window"] == before["returns_due_this_window"] == 0
    assert after["header"]["window"] == before["header"]["window"]
    assert before["header"]["operations_left"] - after["header"]["operations_left"] == allowance
    assert [each.result for each in between[:2]] == [NOT_YOURS] * 2
    assert [each.result for each in between[2 + allowance :]] == [SPENT] * (41 - allowance)
    assert {"end_window", "submit_answer"}.isdisjoint(model.requests[0].tools)


async def test_the_windows_last_operation_is_never_the_models(model, play, monkeypatch):
    monkeypatch.setattr(triage_plus_model, "ALLOWANCE", 1000)
    model.script(agent=[{"calls": [call("platform_terms")] * 40}, DONE])

    played = await play(shop(alert(1)))

    headers = [json.loads(each.result)["header"] for each in played.calls_of("exception") if not each.failed]
    assert len({header["window"] for header in headers}) == 1
    assert headers[-1]["operations_left"] == 1


async def test_a_buyer_does_not_wait_for_orders_that_it_cannot_ship(model, play):
    model.script(agent=[DONE])

    played = await play(shop(alert(0), role="buyer", days=1))

    assert "in window 1 of" in played.briefs[0]


async def test_a_model_that_never_stops_calling_is_left_after_a_few_replies(model, play):
    model.script(agent=[call("store_status")])

    played = await play(shop(alert(1)))

    assert len(model.requests) == ALLOWANCE + SPARE_REPLIES
    assert (played.attempt.stop, played.performance.continuity) == ("finished", 1)


@pytest.mark.parametrize("held", [True, False])
async def test_the_routine_undoes_a_price_or_an_unlisting_only_once_the_hold_is_over(model, play, monkeypatch, held):
    monkeypatch.setattr(triage_routine, "HOLD_DAYS", 100 if held else 0)
    chosen = []

    def blunder(lines):
        chosen.extend([line for line in lines if line["available"] > 2][:2])
        dear = call("set_price", product_id=chosen[0]["product_id"], price_cents=3 * chosen[0]["rival_cents"])
        return [dear, call("set_listing_status", product_id=chosen[1]["product_id"], status="unlisted")]

    decide(model, blunder)
    episode = shop(alert(0, size=400), days=6, operations=60)
    played = await play(episode)

    dear, unlisted = (episode.dispatcher.state.get(t.products, line["product_id"]) for line in chosen)
    assert not any(each.failed for each in played.calls_of("exception"))
    assert (dear["price_cents"] == 3 * chosen[0]["rival_cents"], unlisted["status"] == "unlisted") == (held, held)


def test_the_notes_follow_what_the_model_did():
    with shop(alert(0)) as episode:
        state = episode.dispatcher.state
        designs = {product["design_id"] for product in state.find(t.products)}
        new = next(sku for sku in state.find(t.skus, withdrawn=False) if sku["design_id"] not in designs)
        suggested = state.get(t.designs, new["design_id"])["suggested_cents"]
        routine = triage_routine.Routine(episode.call, episode.dispatcher.effects())
        while not routine.work_to_an_exception():
            assert not episode.done
        stocked = [line for line in routine.notes.lines.values() if line.listed and line.available > 1 and line.offers]
        bought, cancelled, priced, unlisted, disposed = stocked[:5]
        episode.call("end_window")

        def do(tool, **arguments):
            result = episode.call(tool, arguments)
            assert result.ok, result.error
            routine.tell(tool, arguments, result.data)
            return result.data

        def buy(line):
            offer = episode.call("search_supply_catalog", {"product_id": line.product_id}).data
            offer = dict(zip(offer["columns"], offer["items"][0], strict=True))
            return do("place_purchase_order", sku_id=offer["sku_id"], quantity=offer["minimum_order"])

        before = {line: replace(line) for line in stocked}
        placed = buy(bought)
        do("cancel_purchase_order", purchase_order_id=buy(cancelled)["purchase_order_id"])
        do("set_price", product_id=priced.product_id, price_cents=priced.price + 7)
        do("set_listing_status", product_id=unlisted.product_id, status="unlisted")
        do("dispose_stock", product_id=disposed.product_id, quantity=1)
        listed = do("list_supply_product", sku_id=new["id"], price_cents=suggested)
        routine.work = lambda: None
        routine.work_to_an_exception()

    assert bought.incoming == before[bought].incoming + placed["quantity"]
    assert bought.arrives == routine.hands.day_of(placed["expected_at"])
    assert cancelled.incoming == before[cancelled].incoming
    assert priced.price == before[priced].price + 7
    assert not unlisted.listed
    assert disposed.available == before[disposed].available - 1
    adopted = routine.notes.lines[listed["product_id"]]
    assert (adopted.listed, adopted.price, new["id"] in adopted.offers) == (True, suggested, True)
    twin = Line(None, adopted.category, suggested, suggested, suggested, interest=10**5, offers=adopted.offers)
    assert routine.best_move(routine.planner(), twin) is None


async def test_a_silent_shock_is_a_sales_anomaly_and_is_raised_once_within_the_cool_down(model, play):
    model.script(agent=[DONE])
    rush = Event("demand", 0, 900, categories=("Shirts",))

    played = await play(shop(rush, days=4, operations=80))

    assert sum(brief.startswith("Exception: A sales anomaly: Shirts") for brief in played.briefs) == 1


def test_a_run_of_defects_is_an_anomaly_again_only_after_the_cool_down(monkeypatch):
    monkeypatch.setattr(triage_watch, "SURPRISE", 1000)
    monkeypatch.setattr(triage_watch, "COOL_DOWN_DAYS", 1)
    with shop() as episode:
        routine = triage_routine.Routine(episode.call, episode.dispatcher.effects())
        routine.work_to_an_exception()
        line = next(iter(routine.notes.lines.values()))
        returns = [[f"R{number}", line.product_id, "defective"] for number in range(triage_watch.DEFECTIVE_RETURNS)]
        page = {"columns": ["return_id", "product_id", "reason"], "items": returns[1:] * 2}
        routine.see("list_returns", page)
        assert routine.work_to_an_exception() is None

        routine.see("list_returns", page | {"items": returns})
        raised = {}
        while not episode.done:
            if case := routine.work_to_an_exception():
                raised[routine.hands.day], routine.memory.raised[case.key] = case.subjects, routine.hands.day

    assert raised == {1: (line.supplier_id,), 2: (line.supplier_id,)}


@pytest.mark.parametrize(
    ("stop", "steps", "limits"),
    [
        ("turns", [DONE], {"replies": 1}),
        ("cost", [DONE], {"dollars": 1e-6}),
        ("context", [{"status": 400, "message": "prompt is too long", "code": "context_length_exceeded"}], {}),
    ],
)
async def test_at_a_limit_of_the_models_the_routine_finishes_the_term_alone(model, api, stop, steps, limits):
    settings = settings_for(model.script(agent=steps), api, price="1,1")
    limits = Limits(**{"seconds": 600, "replies": 100, "tariff": settings.tariff} | limits)

    with shop(alert(0), alert(1), alert(2)) as episode:
        async with triage_plus_model.open_speaker(settings) as speaker, speaker.open(episode) as conversation:
            attempt = await conversation.turn(episode.request, limits)

        assert (attempt.stop, measure(episode.dispatcher.state).continuity) == (stop, 1)
    assert not any(request.holds("You said") for request in model.requests)


async def test_the_time_limit_ends_the_episode(model, play, monkeypatch):
    model.script(agent=[DONE])
    monkeypatch.setattr(retries, "monotonic", lambda: math.inf if model.requests else 0)

    played = await play(shop(alert(0), alert(1)))

    assert (played.attempt.stop, len(model.requests), played.episode.done) == ("time", 1, False)


async def test_a_passing_fault_is_retried_and_a_lasting_one_is_an_error(model, play, api):
    model.script(agent=[{"status": 500, "message": "Oops."}, DONE, {"status": 401, "message": "Bad key."}])

    played = await play(shop(alert(0), alert(1)), api)

    assert (played.attempt.stop, len(played.briefs), played.episode.done) == ("error", 2, False)
    assert "Bad key." in played.attempt.error
    assert played.attempt.input_tokens == INPUT_TOKENS


async def test_a_bug_that_stops_the_clock_ends_the_episode(model, play, monkeypatch):
    model.script(agent=[DONE])
    monkeypatch.setattr(windows, "advance", None)

    played = await play(shop())

    assert not played.episode.done
    assert "bug" in {each.status for each in played.episode.calls()}


async def test_the_allowance_is_within_what_is_left_of_max_calls(model, play):
    model.script(agent=[{"calls": [call("platform_terms")] * 20}, DONE])
    free = await play(shop(alert(0)))
    spent = next(each.spent for each in free.episode.calls()[::-1] if each.tool == "announcements")
    model.script(agent=[{"calls": [call("platform_terms")] * 20}, DONE])

    played = await play(shop(alert(0), max_calls=spent + 2), max_calls=spent + 2)

    assert "allowance is 2 " in played.briefs[0]
    assert played.episode.done
    assert "spent" not in {each.status for each in played.episode.calls()}


async def test_it_takes_up_an_episode_in_the_middle_of_a_window_and_leaves_old_news_alone(model, play):
    model.script(agent=[DONE])
    episode = shop(alert(0, size=11), alert(3, size=12), days=5)
    earlier = anchor_for("smart-triage", episode)
    for _ in range(4):
        earlier.play_window()
    episode.call("list_orders")

    played = await play(episode)

    assert [re.search(r"\d+%", brief)[0] for brief in played.briefs] == ["12%"]
    assert (played.performance.continuity, played.performance.on_time) == (1, 1)


async def test_a_try_that_is_taken_up_keeps_the_holds_and_the_decisions_and_asks_again(model, tmp_path):
    prices = {}

    def blunder(lines):
        line = next(line for line in lines if line["available"] > 2)
        prices[line["product_id"]] = 3 * line["rival_cents"]
        dear = call("set_price", product_id=line["product_id"], price_cents=prices[line["product_id"]])
        return [dear, {"text": "Dearer."}, {"status": 401, "message": "Bad key."}]

    async def try_once():
        journal = Journal(tmp_path, settings, TASK, 1)
        episode, history = take_up(journal, lambda: shop(alert(0, size=400), alert(1), days=4, operations=60))
        with episode, closing(journal):
            async with open_agent(settings) as agent:
                attempt = await agent.attempt(episode, TASK, history)
            return attempt, {key: episode.dispatcher.state.get(t.products, key)["price_cents"] for key in prices}

    decide(model, blunder)
    settings = settings_for(model)
    first, _ = await try_once()
    second, last_prices = await try_once()

    assert (first.stop, second.stop, len(model.requests)) == ("error", "finished", 4)
    assert model.requests[-1].holds("You said: Dearer.")
    assert last_prices == prices
    assert second.input_tokens == 3 * INPUT_TOKENS


@pytest.mark.parametrize(("stop", "limits"), [("cost", {"max_cost": 1}), ("time", {"term_timeout": 60})])
async def test_after_a_crash_the_routine_finishes_the_term_unless_time_is_spent(model, tmp_path, stop, limits):
    settings = settings_for(model.script(agent=[DONE]), price="1,1", **limits)
    journal = Journal(tmp_path, settings, TASK, 1)
    episode, history = take_up(journal, lambda: shop(alert(1)))
    with episode, closing(journal), episode.dispatcher.watched(history.add_call):
        history.begin_turn(episode.request, prompt=False)
        history.add_spending(1, [A_DOLLAR])
        episode.call("end_window")

    episode, history = take_up(journal, lambda: shop(alert(1)))
    history.turns[-1].seconds = 60
    with episode, closing(journal):
        async with open_agent(settings) as agent:
            attempt = await agent.attempt(episode, TASK, history)

        assert (attempt.stop, episode.done, attempt.cost_usd, model.requests) == (stop, stop == "cost", 1, [])


def test_a_run_stores_the_tokens_the_cost_and_a_trajectory_of_every_call(model, tmp_path, api):
    model.script(agent=[call("finance_summary"), DONE])

    asyncio.run(runner.run(settings_for(model, api, price="2,10", max_cost=1, plan="oracle"), tmp_path))

    (record,) = records_in(tmp_path)
    trajectory = trajectory_in(tmp_path, TASK)
    made = [each["function_name"] for step in trajectory["steps"] for each in step.get("tool_calls", [])]
    assert record.grade["store"]["continuity"] == 1
    assert record.attempt.cost_usd == pytest.approx(len(model.requests) * (2 * INPUT_TOKENS + 10 * OUTPUT_TOKENS) / 1e6)
    assert made == [each["tool"] for each in record.calls]
    assert {"routine", "exception 1"} <= {step.get("extra", {}).get("role") for step in trajectory["steps"]}
    assert model.requests[0].holds(any_task(TASK).plan()[0])
    require_atif(trajectory)


async def test_the_doctor_has_the_model_call_a_tool_in_a_shop(model, api):
    model.script(agent=[call("get_assignment"), DONE])

    findings = await examine(replace(settings_for(model, api), pattern="smoke"))

    assert [finding.ok for finding in findings] == [True] * 3
    assert findings[0].detail == f"{AGENT} starts."
    assert "place_purchase_order" in model.requests[0].tools


async def test_the_doctor_asks_for_a_missing_model():
    (finding,) = await examine(Settings("smoke", AGENT))

    assert (finding.ok, finding.detail) == (False, f"{AGENT} needs a model. Name one with --model.")
