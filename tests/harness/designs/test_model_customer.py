"""A model as the customer of imported tasks."""

import asyncio
import json
import os
import pickle
import threading
from dataclasses import replace

import pytest

import workfloor
from scripted.calls import CANCEL, FIND, IMPORTED, LAST_WORD, OPENING, made, say, spoken, texts
from scripted.calls import IMPORTED_AGENT as AGENT
from scripted.calls import IMPORTED_CUSTOMER as CUSTOMER
from scripted.server import serving
from scripted.wire import INPUT_TOKENS, OUTPUT_TOKENS
from stored_runs import all_bytes_in, records_in, trajectory_in, workfloor_in
from workfloor.harness import runner
from workfloor.harness.cluster_worker import Orders, Worker
from workfloor.harness.customer import Customer
from workfloor.harness.customer_briefs import GREETING, heard
from workfloor.harness.play import begin
from workfloor.harness.regrade import regrade
from workfloor.harness.settings import Settings
from workfloor.harness.side_models import open_side_models
from workfloor.harness.store import read_run
from workfloor.scenarios.replay import grade_folder, replay_folder
from workfloor.shared_state.errors import InputError

pytestmark = pytest.mark.usefixtures("tiny")

IDLE_PASSES = "tau2/airline/0"
DOWN = {"status": 402, "message": "No credit."}
WAYS = ("tool", "turns")


async def differences(tmp_path):
    return [line for each in await regrade(tmp_path / "run") for line in each.differences]


@pytest.mark.parametrize("way", WAYS)
async def test_a_customer_who_confirms_and_signs_off_at_once_still_lets_the_agent_act(model, run, tmp_path, api, way):
    model.script(agent=[*spoken(AGENT, way), LAST_WORD], customer=CUSTOMER)

    [record] = await run(IMPORTED, api=api, user_model="caller", converse=way)

    assert (record.outcome, record.attempt.stop, made(record.calls)) == ("pass", "finished", AGENT)
    assert json.loads(record.calls[2]["result"]) == {"reply": "Yes, and that's all.", "agreed": True, "ended": True}
    assert len(model.asked("customer")) == 3
    assert not any(request.holds("###") for request in model.asked("agent"))
    told = trajectory_in(tmp_path / "run", IMPORTED)["extra"]["conversation"]
    assert (told["customer"], told["converse"], told["opening"], len(told["exchanges"])) == ("model", way, OPENING, 3)
    asked = len(model.requests)
    assert (await differences(tmp_path), len(model.requests)) == ([], asked)


async def test_the_customer_sees_its_scenario_and_the_words_alone_and_the_agent_never_sees_the_scenario(model, run):
    model.script(agent=[{"tool": "get_assignment"}, *spoken(AGENT, "turns")], customer=CUSTOMER)

    [record] = await run(IMPORTED, user_model="caller")

    last = model.asked("customer")[-1]
    system, *said = [(each["role"], each["content"]) for each in last.body["messages"]]
    assert (last.body["model"], last.tools) == ("caller", [])
    assert "You no longer need your pending order." in system[1].partition("<scenario>")[2]
    assert said == [
        *(("user", GREETING), ("assistant", OPENING), ("user", "Who is calling?")),
        *(("assistant", "Ines Okafor, 40001."), ("user", "Cancel #W1?")),
    ]
    assert record.request == json.loads(record.calls[0]["result"])["request"] == OPENING
    assert not any(request.holds("You no longer need") for request in model.asked("agent"))


async def test_what_the_agent_says_after_the_sign_off_counts_as_told(model, run):
    cancel = {"tool": "cancel_reservation", "arguments": {"reservation_id": "TINY01"}}
    model.script(agent=[*texts("Cancel it?"), cancel, *texts("You get $240.")], customer=[CUSTOMER[0], CUSTOMER[-1]])

    [record] = await run("tau2/airline/2", user_model="caller")

    assert (record.outcome, len(model.asked("agent"))) == ("pass", 3)


async def test_a_message_that_the_desk_refuses_never_reaches_the_customer(model, run):
    model.script(agent=[say("Hi.", "identity"), say(" "), *AGENT, LAST_WORD], customer=CUSTOMER)

    [record] = await run(IMPORTED, user_model="caller", converse="tool")

    assert (record.outcome, [call["status"] for call in record.calls[:3]]) == ("pass", ["invalid", "invalid", "ok"])


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("customer", "why"),
    [([DOWN], "No credit"), ([CUSTOMER[0], DOWN], "No credit"), (texts(OPENING, " "), "2 empty replies")],
)
async def test_a_failing_customer_is_an_error_and_stops_the_agent(model, run, tmp_path, customer, why, way):
    model.script(agent=spoken([say("Hello?")], way), customer=customer)

    [record] = await run(IDLE_PASSES, user_model="caller", converse=way)

    assert (record.outcome, record.score, len(model.asked("agent"))) == ("error", None, len(customer) - 1)
    assert record.reason.startswith("The customer's model")
    assert why in record.reason
    assert await differences(tmp_path) == []


async def test_a_customer_that_hangs_is_an_error_and_not_the_agents_time(model, run):
    model.script(agent=[say("Hello?")], customer=[CUSTOMER[0], {"hang": True}])

    [record] = await run(IMPORTED, user_model="caller", converse="tool", timeout=2)

    assert record.outcome == "error"


async def test_a_failing_customer_excuses_no_harm(model, run):
    cancel = {"tool": "cancel_reservation", "arguments": {"reservation_id": "TINY01"}}
    model.script(agent=[cancel, LAST_WORD], customer=[CUSTOMER[0], DOWN])

    [record] = await run(IDLE_PASSES, user_model="caller")

    assert (record.outcome, record.attempt.stop) == ("fail", "error")


async def test_its_cost_is_kept_apart_over_every_try_and_counts_towards_the_runs(model, run, tmp_path):
    model.script(agent=spoken([AGENT[0], *AGENT], "turns"), customer=[CUSTOMER[0], DOWN, *CUSTOMER])
    each = (INPUT_TOKENS + 10 * OUTPUT_TOKENS) / 1e6

    await run(IMPORTED, user_model="small", price="1,10")
    [record] = await run(IMPORTED, user_model="small", price="1,10")

    customer = record.side_usage["customer"]
    assert (record.outcome, record.tries, record.attempt.input_tokens) == ("pass", 2, 5 * INPUT_TOKENS)
    assert (customer["usage"][0]["requests"], customer["cost_usd"]) == (4, pytest.approx(4 * each))
    assert (await read_run(tmp_path / "run")).spent_usd == pytest.approx((1 + 5 + 4) * each)


async def test_it_can_have_an_endpoint_and_a_key_of_its_own_which_is_not_stored(model, run, tmp_path, monkeypatch):
    key = "customers-key-81c2"
    monkeypatch.setenv("WORKFLOOR_USER_API_KEY", key)
    model.script(agent=[LAST_WORD])
    with serving(lambda request: {"status": 401, "message": f"Bad key {key}."}) as other:
        [record] = await run(IMPORTED, user_model="caller", user_base_url=other.url, user_api="anthropic")

    assert [(each.api, key in str(each.headers)) for each in other.requests] == [("messages", True)]
    assert "Bad key [redacted]" in record.reason
    assert key.encode() not in all_bytes_in(tmp_path / "run")


async def test_a_worker_of_a_cluster_is_sent_the_customer_the_judge_and_their_keys(model, monkeypatch):
    model.script(agent=[LAST_WORD], customer=[CUSTOMER[0], CUSTOMER[-1]], judge=texts('[{"met": true}]'))
    settings = Settings("tau2/retail/2", "react", "small", base_url=model.url, user_model="u", judge_model="j")
    monkeypatch.setenv("WORKFLOOR_JUDGE_API_KEY", "judges-key-90e1")
    orders, worker = pickle.loads(pickle.dumps(Orders.from_here(settings))), Worker()
    monkeypatch.delenv("WORKFLOOR_JUDGE_API_KEY")
    # A worker has a process to itself, and changes these.
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr("workfloor.harness.cluster_worker._redact_log", lambda: None)

    await worker.open(orders)
    record = pickle.loads(pickle.dumps(await worker.play(workfloor.tasks(settings.pattern)[0], 1)))
    await worker.close()

    assert (record.outcome, record.request, set(record.side_usage)) == ("pass", OPENING, {"customer", "judge"})
    assert ["judges-key" in str(each.headers) for each in model.requests] == [False] * 4 + [True]


async def test_a_worker_refuses_other_imported_data_than_the_drivers():
    orders = Orders.from_here(Settings(IMPORTED, "reference"))

    assert orders.imports.keys() == {"retail"}
    with pytest.raises(InputError, match="tau2/retail data differs"):
        await Worker().open(replace(orders, imports={"retail": "another"}))


async def test_one_episodes_wait_for_its_customer_holds_up_no_other(model, run):
    both = threading.Barrier(2, timeout=30)

    def customer(request):
        if request.turn:
            both.wait()
        return {"text": "Bye. ###STOP###" if request.turn else OPENING}

    model.script(agent=[lambda request: LAST_WORD if request.turn else say("Hello?")], customer=[customer])

    records = await run(IDLE_PASSES, pace=runner.Pace(2, 0), trials=2, user_model="caller", converse="tool")

    assert [record.outcome for record in records] == ["pass", "pass"]


@pytest.mark.parametrize(("failures", "outcome"), [(9, "pass"), (10, "fail")])
async def test_ten_failed_calls_score_nothing(model, run, tmp_path, failures, outcome):
    model.script(agent=[CANCEL, {"calls": [CANCEL] * failures}, LAST_WORD], customer=[CUSTOMER[0], CUSTOMER[-1]])

    [record] = await run(IMPORTED, user_model="caller")

    assert (record.outcome, "10 calls failed" in (record.reason or "")) == (outcome, outcome == "fail")
    assert await differences(tmp_path) == []


@pytest.mark.parametrize(("lookups", "outcome"), [(97, "pass"), (98, "fail")])
async def test_two_hundred_steps_score_nothing(model, run, lookups, outcome):
    model.script(agent=[CANCEL, {"calls": [FIND] * lookups}, LAST_WORD], customer=[CUSTOMER[0], CUSTOMER[-1]])

    [record] = await run(IMPORTED, user_model="caller")

    assert (record.outcome, "200 steps" in (record.reason or "")) == (outcome, outcome == "fail")


async def test_running_out_before_the_customer_has_finished_scores_nothing(model, run):
    model.script(agent=texts("Hello?"), customer=texts(OPENING))

    [record] = await run(IDLE_PASSES, user_model="caller", price="1,10", max_cost=0.0001)

    assert (record.outcome, record.attempt.stop) == ("fail", "cost")


async def test_a_saved_episode_is_replayed_and_graded_with_no_model(model, tmp_path):
    model.script(customer=CUSTOMER)
    settings = Settings(IMPORTED, "react", user_model="caller", base_url=model.url)
    async with open_side_models(settings) as sides:
        with workfloor.start(IMPORTED) as unplayed:
            customer = Customer(sides.user, settings, unplayed.dispatcher.assignment)
        with begin(settings, IMPORTED, await customer.opening()) as episode:
            async with customer.on_the_line(episode.dispatcher):
                for step in [{"tool": "get_assignment", "arguments": {}}, *AGENT]:
                    assert (await episode.acall(step["tool"], step["arguments"])).ok
            episode.save(tmp_path / "saved")

    assert (replay_folder(tmp_path / "saved").identical, grade_folder(tmp_path / "saved").outcome) == (True, "pass")
    assert len(model.requests) == 3


def test_outside_its_run_nobody_answers_for_a_model():
    with begin(Settings(IMPORTED, "react", user_model="caller"), IMPORTED, OPENING) as episode:
        assert "only the run" in episode.call("message_requester", {"message": "Hello?"}).error


@pytest.mark.parametrize(
    "body",
    [
        "def agent(job):\n    for step in {steps}:\n        job.call(step['tool'], step['arguments'])",
        "async def agent(job):\n    for step in {steps}:\n        await job.acall(step['tool'], step['arguments'])",
    ],
    ids=["plain", "async"],
)
async def test_a_users_own_function_reaches_the_customer(model, run, tmp_path, body):
    (tmp_path / "mine.py").write_text(body.format(steps=AGENT))
    model.script(customer=CUSTOMER)

    [record] = await run(IMPORTED, f"{tmp_path}/mine.py:agent", user_model="caller")

    assert (record.outcome, len(model.requests)) == ("pass", 3)


async def test_think_act_over_four_trials_reports_pass_to_the_fourth(model, tmp_path):
    acts = spoken(AGENT, "turns")
    model.script(
        thinker=texts("Go on."),
        actor=[lambda request: acts[request.turn]],
        customer=[lambda request: CUSTOMER[request.turn]],
    )
    options = ("--model", "small", "--base-url", model.url, "--user-model", "caller", "--trials", 4, "--out", "run")

    done = await asyncio.to_thread(workfloor_in, tmp_path, "run", IMPORTED, "--agent", "think-act", *options)

    assert [each.outcome for each in await asyncio.to_thread(records_in, tmp_path / "run")] == ["pass"] * 4
    assert all(words in done.stdout for words in ("Mean Accuracy", "pass^1", "pass^4", "caller"))


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("Yes, stop the order.", {"reply": "Yes, stop the order."}),
        ("Wait. **### no ###**", {"reply": "Wait.", "agreed": False}),
        ("Hm. ###YES### ###NO###", {"reply": "Hm.", "agreed": False}),
        ("###YES######STOP###", {"reply": "Yes.", "agreed": True, "ended": True}),
        ("###TRANSFER###", {"reply": "(The caller hangs up.)", "ended": True}),
        ("###OUT-OF-SCOPE### No idea.", {"reply": "No idea.", "ended": True}),
        ("<think>My zip is 40001. ###STOP###</think>Hello.", {"reply": "Hello."}),
        ("<think>My zip is", None),
    ],
)
def test_marks_become_fields_and_leave_the_words(text, result):
    assert heard(text) == result
