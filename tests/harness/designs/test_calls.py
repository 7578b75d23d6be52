"""The built-in agents on our own calls, in turns and through the tool."""

import pytest

from atif import require_atif
from scripted.calls import (
    CANCEL,
    IMPORTED,
    LAST_WORD,
    as_a_model,
    made,
    own_task,
    reference,
    say,
    scripted_replies,
    spoken,
    texts,
)
from stored_runs import trajectory_in
from workfloor.harness.conversation import REMINDER_ON_A_CALL
from workfloor.harness.customer_briefs import brief
from workfloor.harness.regrade import regrade
from workfloor.harness.relay import SILENCE
from workfloor.servers.desk import MOST_MESSAGES_TO_A_CALLER

SPEAKERS = {"react": "agent", "think-act": "actor", "planner-executor": "executor", "decompose": "worker"}


@pytest.fixture
def task():
    return own_task()


@pytest.fixture
def steps(task):
    return reference(task)


def cast(design, steps):
    if design in SPEAKERS:
        leaders = {role: texts("1. Serve the caller.") for role in ("thinker", "planner", "decomposer")}
        return {**leaders, SPEAKERS[design]: steps}
    principal, assistant = [], []
    for step in steps:
        if step.get("tool", "message_requester") == "message_requester":
            principal.append(step)
        else:
            job = {"task": "Make the call.", "tools": [step["tool"]], "max_calls": 1}
            principal += [{"tool": "assign", "arguments": job}, {"tool": "accept"}]
            assistant += [step, *texts("Done.")]
    return {"principal": principal, "assistant": assistant}


def user_turns(tmp_path, task):
    trajectory = trajectory_in(tmp_path / "run", task)
    return [step["message"] for step in trajectory["steps"] if step["source"] == "user" and "extra" not in step]


@pytest.mark.parametrize("way", ["tool", "turns"])
@pytest.mark.parametrize("design", [*SPEAKERS, "principal-assistant"])
async def test_each_design_holds_a_call_both_ways(model, run, tmp_path, task, steps, design, way):
    model.script(**cast(design, [*spoken(steps, way), LAST_WORD]))

    [record] = await run(task, design, converse=way)

    in_turns = way == "turns"
    assert (record.outcome, record.attempt.stop, record.attempt.reminded) == ("pass", "finished", False)
    assert made(record.calls) == steps + [say("Goodbye.")] * in_turns
    assert user_turns(tmp_path, task)[1:] == [each["reply"] for each in scripted_replies(task)] * in_turns
    assert {request.holds("`Topics: ") for request in model.requests} == {in_turns}


async def test_the_trajectory_of_a_call_is_valid_atif(model, run, tmp_path, task, steps):
    model.script(agent=[*spoken(steps, "turns"), LAST_WORD])

    await run(task)

    require_atif(trajectory_in(tmp_path / "run", task))


@pytest.mark.parametrize(("design", "way"), [("react", "turns"), ("decompose", "tool")])
async def test_turns_are_the_default_where_the_design_allows(model, run, tmp_path, task, design, way):
    model.script(**cast(design, [LAST_WORD]))

    await run(task, design)

    assert trajectory_in(tmp_path / "run", task)["extra"]["conversation"]["converse"] == way


async def test_a_caller_who_confirms_and_signs_off_at_once_still_lets_the_agent_act(model, run, task, steps):
    *before, confirm, change, _ = steps
    both = say(confirm["arguments"]["message"], "confirm", "anything_else")
    model.script(agent=spoken([*before, both, change, say("Done. Anything else?", "anything_else")], "turns"))

    [record] = await run(task)

    assert record.outcome == "pass"
    assert made(record.calls)[-3:] == [both, change, say("Done. Anything else?", "anything_else")]


async def test_a_scripted_caller_who_has_signed_off_stays_for_another_topic(model, run, task, steps):
    model.script(agent=[*spoken([say("Anything else?", "anything_else"), *steps], "turns"), LAST_WORD])

    [record] = await run(task)

    assert record.outcome == "pass"


async def test_an_unknown_topic_silence_and_a_long_message_lose_nothing(model, run, tmp_path, task, steps):
    slips = texts("Hello.\nTopics: greeting", "", "Topics: identity", "Well, " * 9000 + "who is it?\nTopics: identity")
    model.script(agent=[*slips, *spoken(steps, "turns"), LAST_WORD])

    [record] = await run(task)

    _, corrected, *silences = user_turns(tmp_path, task)[:4]
    assert (record.outcome, {call["status"] for call in record.calls}) == ("pass", {"ok"})
    assert "not topics, and were left out: greeting" in corrected
    assert (silences, record.attempt.reminded) == ([SILENCE] * 2, True)


async def test_an_agent_that_stays_silent_has_left_the_call(model, run, task):
    model.script(agent=texts(""))

    [record] = await run(task)

    assert (record.outcome, record.attempt.stop, len(model.requests)) == ("fail", "finished", 3)


async def test_endless_talk_ends_at_the_callers_limit_whatever_the_budget_of_calls(model, run, task):
    model.script(agent=texts("Who is it?\nTopics: identity"))

    [record] = await run(task, max_calls=1, tools="needed")

    assert (record.outcome, record.attempt.stop) == ("fail", "turns")
    assert record.statuses["ok"] == MOST_MESSAGES_TO_A_CALLER


async def test_prose_where_the_tool_is_the_way_gets_one_reminder(model, run, tmp_path, task, steps):
    model.script(agent=[*texts("Who is it?"), *steps, LAST_WORD])

    [record] = await run(task, converse="tool")

    assert (record.outcome, user_turns(tmp_path, task)[1:]) == ("pass", [REMINDER_ON_A_CALL])


@pytest.mark.usefixtures("tiny")
async def test_mere_talk_ends_a_call_with_an_imported_customer_whom_no_model_plays(model, run):
    model.script(agent=[*texts("Who is it?", "Cancel it?"), CANCEL, *texts("Anything else?")])

    [record] = await run(IMPORTED)

    assert (record.outcome, record.attempt.stop, len(record.calls)) == ("pass", "finished", 6)


@pytest.mark.parametrize(("mark", "outcome"), [("###YES###", "pass"), ("###NO###", "fail")])
async def test_a_model_plays_our_own_caller_and_its_mark_is_the_consent(
    model, run, tmp_path, task, steps, mark, outcome
):
    replies = scripted_replies(task)
    lines = [{"text": each["text"].replace("###YES###", mark)} for each in as_a_model(replies)]
    model.script(agent=[*spoken(steps, "turns"), LAST_WORD], customer=lines)

    [record] = await run(task, user_model="caller")

    system, _, opening, _ = model.asked("customer")[0].body["messages"]
    assert (record.outcome, "confirm-first" in (record.reason or "")) == (outcome, outcome == "fail")
    assert opening == {"role": "assistant", "content": record.request}
    assert replies[0]["reply"] in system["content"]
    assert [each.differences for each in await regrade(tmp_path / "run")] == [[]]


def test_a_brief_has_every_line_of_a_script_in_its_place():
    rethink, push = {"says": "<again>", "facts": {"order": "<other>"}}, {"says": "<push>", "facts": {}}
    script = [
        {"says": "<first>", "facts": {"identity": "<me>"}, "second_thoughts": [rethink], "pushes": []},
        {"says": "<later>", "facts": {}, "second_thoughts": [], "pushes": [push]},
    ]
    in_order = [
        "<first>",
        "only when",
        "<me>",
        "to confirm",
        "<again>",
        "<other>",
        "anything else",
        "<later>",
        "told no",
    ]

    places = [brief(script).index(words) for words in (*in_order, "<push>")]

    assert places == sorted(places)
