"""The real harness programs in conversations of several turns, against scripted models."""

import pytest

import workfloor
from scripted.calls import (
    CUSTOMER,
    IMPORTED,
    IMPORTED_AGENT,
    IMPORTED_CUSTOMER,
    LAST_WORD,
    OPENING,
    made,
    own_task,
    reference,
    say,
    scripted_replies,
    spoken,
)
from scripted.harnesses import KEY, Bench
from stored_runs import trajectory_in
from tau2_data import imported, write_tiny

SET_UP = {
    "claude-code": (("--model", "claude-sonnet-4-5"), "ANTHROPIC_API_KEY"),
    "codex": ((), "OPENAI_API_KEY"),
    "gemini-cli": (("--model", "gemini-3.8-flash"), "GEMINI_API_KEY"),
    "opencode": (("--model", "small"), "OPENAI_API_KEY"),
}


@pytest.fixture
def bench_of(tmp_path_factory):
    def bench(agent):
        options, key_variable = SET_UP[agent]
        return Bench(agent, tmp_path_factory, ("--base-url", "{url}", *options), **{key_variable: KEY})

    return bench


def user_turns(seen, task):
    return [step["message"] for step in trajectory_in(seen.folder, task.id)["steps"] if step["source"] == "user"]


def test_claude_code_talks_to_the_scripted_caller_in_turns(bench_of):
    [task] = workfloor.tasks(own_task())
    steps, replies = reference(task.id), [each["reply"] for each in scripted_replies(task.id)]

    seen = bench_of("claude-code").run(task.id, {"`Topics: ": [*spoken(steps, "turns"), LAST_WORD]})

    episode = seen.episode(task)
    assert (episode["outcome"], made(episode["calls"])) == ("pass", [*steps, say("Goodbye.")])
    assert user_turns(seen, task) == [episode["request"], *replies]
    assert all(seen.requests[-1].holds(reply) for reply in replies)


@pytest.mark.parametrize(
    ("agent", "way"), [("claude-code", "tool"), ("codex", "turns"), ("gemini-cli", "turns"), ("opencode", "turns")]
)
def test_a_harness_talks_to_a_model_played_customer(bench_of, tmp_path, agent, way):
    bench = bench_of(agent)
    scripts = {CUSTOMER: IMPORTED_CUSTOMER, OPENING: [*spoken(IMPORTED_AGENT, way), LAST_WORD]}
    with imported(write_tiny(tmp_path / "data"), tmp_path / "home"):
        [task] = workfloor.tasks(IMPORTED)
        seen = bench.run(task.id, scripts, "--user-model", "caller", "--converse", way)

    episode, replies = seen.episode(task), ["Ines Okafor, 40001.", "Yes, and that's all."]
    assert (episode["outcome"], episode["stop"], made(episode["calls"])) == ("pass", "finished", IMPORTED_AGENT)
    assert user_turns(seen, task) == [OPENING, *replies * (way == "turns")]
    last = [request for request in seen.requests if not request.holds(CUSTOMER)][-1]
    assert all(map(last.holds, replies)) and not last.holds("###YES###")
    assert episode["side_usage"]["customer"]["usage"][0]["requests"] == 3
