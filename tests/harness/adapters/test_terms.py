"""The real harnesses on a term of two days, against a scripted model that stops early and whose context fills."""

from typing import NamedTuple

import pytest

import workfloor
from scripted.harnesses import KEY, Bench
from short_terms import WINDOWS, two_days
from workfloor.harness.terms import LAST_CALLS

END, ENOUGH = {"tool": "end_window"}, {"text": "That is enough for today."}
TOO_LONG = {"status": 400, "code": "context_length_exceeded", "message": "prompt is too long: 250000 tokens > 200000"}
SUMMARY = "Two windows have been played so far."
REOPENED = "an earlier conversation, which is lost"


class Program(NamedTuple):
    options: tuple[str, ...]
    key: str
    asks_for_a_summary: str
    usage: dict | None = None
    """Tokens at which it compacts unasked. The others do so when a request is refused."""


PROGRAMS = {
    "claude-code": Program(("--base-url", "{url}/v1/"), "ANTHROPIC_API_KEY", "CRITICAL: Respond with TEXT ONLY"),
    "codex": Program(
        ("--base-url", "{url}"),
        "OPENAI_API_KEY",
        "CONTEXT CHECKPOINT COMPACTION",
        {"input_tokens": 990_000, "output_tokens": 10, "total_tokens": 990_010},
    ),
    "gemini-cli": Program(
        ("--base-url", "{url}/v1/"),
        "GEMINI_API_KEY",
        "<state_snapshot>",
        {"promptTokenCount": 700_000, "candidatesTokenCount": 10, "totalTokenCount": 700_010},
    ),
    "opencode": Program(
        ("--base-url", "{url}/v1", "--model", "m"), "OPENAI_API_KEY", "Here is the conversation so far"
    ),
}


@pytest.fixture
def play(agent, tmp_path, tmp_path_factory):
    """Gives the record, the trajectory and the requests."""
    program, task = PROGRAMS[agent], two_days(tmp_path)
    bench = Bench(agent, tmp_path_factory, program.options, **{program.key: KEY})

    def play(scripts):
        seen, [info] = bench.run(task, scripts), workfloor.tasks(task)
        return seen.episode(info), seen.trajectory(info), seen.requests

    return play


@pytest.mark.parametrize("agent", PROGRAMS)
def test_a_harness_is_prompted_to_go_on_compacts_by_itself_and_is_stopped_after_the_end(agent, play):
    program = PROGRAMS[agent]
    filling = END | ({"usage": program.usage} if program.usage else {})

    episode, trajectory, requests = play(
        {program.asks_for_a_summary: [{"text": SUMMARY}], SUMMARY: [END], "": [END, ENOUGH, filling, TOO_LONG]}
    )

    assert (episode["stop"], episode["prompts"], episode["reminded"]) == ("finished", 1, False)
    assert episode["statuses"]["ok"] == WINDOWS and episode["statuses"]["spent"] > LAST_CALLS
    assert requests[2].turn == 2 and requests[2].holds("in window 2 of 4")
    assert requests[-1].holds(SUMMARY) and not requests[-1].holds(REOPENED)
    assert trajectory["extra"]["prompts"] == 1


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_a_harness_that_cannot_compact_finishes_the_term_in_a_new_conversation(agent, play):
    episode, trajectory, requests = play(
        {
            PROGRAMS[agent].asks_for_a_summary: [TOO_LONG],
            REOPENED: [END, END, ENOUGH, END, ENOUGH],
            "": [END, TOO_LONG],
        }
    )

    assert (episode["stop"], episode["prompts"], episode["statuses"]) == ("finished", 2, {"ok": WINDOWS})
    assert next(request for request in requests if request.holds(REOPENED)).turn == 0
    assert sum(len(step.get("tool_calls", ())) for step in trajectory["steps"]) == WINDOWS
