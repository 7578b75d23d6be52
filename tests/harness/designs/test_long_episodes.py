"""Notes and compaction, against a server that counts each request and refuses those over its context."""

import json
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import cycle, pairwise

import pytest

from atif import require_atif
from scripted.wire import OUTPUT_TOKENS
from shops import short_task
from workfloor.harness.agents import open_speaker
from workfloor.harness.conversation import Limits, converse
from workfloor.harness.designs import loop, planner_executor
from workfloor.harness.designs.briefs import CUT
from workfloor.harness.designs.decompose import MOST_SUBTASKS
from workfloor.harness.designs.loop import NOTES_ONLY
from workfloor.harness.designs.notebook import LONGEST_NOTES, NOT_TEXT, SAVED, TOO_LONG, WRITE_NOTES
from workfloor.harness.designs.recap import DROPPED
from workfloor.harness.play import lost
from workfloor.harness.prices import Tariff
from workfloor.harness.trajectory import trajectory_of
from workfloor.scenarios.episode import Episode

DESIGNS = ("react", "think-act", "planner-executor", "decompose", "principal-assistant")
EARLY_NOTE = "The linen shirts sell best."
ASKED_FOR_NOTES = loop.UPDATE_NOTES.partition(".")[0]
READ, END, DONE = {"tool": "list_products"}, {"tool": "end_window"}, {"text": "That is all for now."}
WINDOW = (READ, {"calls": [{"tool": "list_inventory"}] * 3}, END)
ASSIGN = {
    "tool": "assign",
    "arguments": {
        "task": "Play a window.",
        "tools": ["list_products", "list_inventory", "end_window"],
        "max_calls": 5,
    },
}
OVERFLOWS = {
    "chat": {
        "status": 400,
        "code": "context_length_exceeded",
        "message": "This model's maximum context length is less.",
    },
    "messages": {"status": 400, "message": "prompt is too long"},
}


def note(text):
    return {"tool": WRITE_NOTES, "arguments": {"notes": text}}


def tokens(request):
    """Results take more tokens for their length than the agent estimates, and the prompt and tools fewer."""
    history = [message for message in request.body["messages"] if message["role"] != "system"]
    whole, of_history = (len(json.dumps(each, ensure_ascii=False).encode()) for each in (request.body, history))
    return (whole - of_history) // 4 + of_history * 2 // 5


def update_notes(request):
    """It can only write what it is shown, so a note that is once lost stays lost."""
    return note(f"{EARLY_NOTE} Go on." if request.holds(EARLY_NOTE) else "Go on.")


@dataclass
class Shop:
    """A term, and a model with a context of so many tokens to play it."""

    model: object
    stack: ExitStack
    context: int = 16_384
    counts: bool = True
    answered: list = field(default_factory=list)
    refused: list = field(default_factory=list)
    after_the_end: int = 0

    def script(self, when_asked=update_notes, **steps):
        """Each role goes round and round its steps."""
        self.model.script(**{role: [self.playing(cycle(each), when_asked)] for role, each in steps.items()})
        return self

    def script_every_design(self):
        # Each stops after a window, so a term takes many turns, rounds or assignments.
        doer, leader = [*WINDOW, DONE], [{"text": "1. Play a window.\n2. Play another."}]
        doers = dict.fromkeys(("agent", "actor", "executor", "worker", "assistant"), doer)
        leaders = dict.fromkeys(("thinker", "planner", "decomposer"), leader)
        return self.script(**doers, **leaders, principal=[ASSIGN, {"tool": "accept"}, DONE])

    def playing(self, steps, when_asked):
        def respond(request):
            if tokens(request) > self.context:
                self.refused.append(request)
                return OVERFLOWS[request.api]
            self.answered.append(request)
            self.after_the_end += self.episode.done
            if request.holds(ASKED_FOR_NOTES):
                step = when_asked(request)
            else:
                step = note(EARLY_NOTE) if len(self.answered) == 1 else next(steps)
            names = ("prompt_tokens", "completion_tokens", "input_tokens", "output_tokens")
            usage = dict(zip(names, (tokens(request), OUTPUT_TOKENS) * 2, strict=True)) if self.counts else {}
            return {"usage": usage, "thinking": f"Thought {len(self.answered)}.", **step}

        return respond

    async def play(self, api="openai", design="react", days=3, limits=None, turns=100, **more):
        self.episode = self.stack.enter_context(Episode(short_task(days=days, operations=20), **more))

        def go_on(so_far):
            self.turns = len(so_far)
            return None if self.episode.done or self.turns == turns else "Go on."

        async with open_speaker(self.model.settings(api, design)) as speaker, speaker.open(self.episode) as talk:
            self.attempt = await converse(talk, self.episode.request, limits or Limits(600, 1000), go_on)
            self.notes = talk.notes
        return self.attempt

    @property
    def made(self):
        return [call.tool for call in self.episode.calls()]

    @property
    def compactions(self):
        return [step for step in self.attempt.steps if step.message.startswith("The context was compacted")]

    def results_of(self, tool):
        return [call.result for step in self.attempt.steps for call in step.calls if call.name == tool]

    def require_played(self, windows):
        assert (self.attempt.stop, self.attempt.error) == ("finished", None)
        assert self.episode.done and self.made.count("end_window") == windows
        assert self.after_the_end == 1


@pytest.fixture
def shop(model):
    with ExitStack() as stack:
        yield Shop(model, stack)


@pytest.mark.parametrize(("api", "context"), [("openai", 8192), ("anthropic", 8192), ("openai", 16_384)])
@pytest.mark.parametrize("design", DESIGNS)
async def test_each_design_plays_a_term_in_a_small_context_and_keeps_an_early_note(shop, api, design, context):
    shop.context = context
    await shop.script_every_design().play(api, design)

    shop.require_played(6)
    assert shop.compactions and 0 < len(shop.refused) <= 6
    assert EARLY_NOTE in shop.notes and WRITE_NOTES not in shop.made
    # An assistant has its assignment and nothing else.
    last = [request for request in shop.answered if not request.holds("You are an assistant")][-1]
    assert last.holds(EARLY_NOTE) and last.holds(shop.episode.request)
    assert shop.turns >= (1 if design == "decompose" else 6)


@pytest.mark.parametrize("counts", [True, False], ids=["counted", "estimated"])
async def test_a_context_of_128k_is_compacted_before_it_overflows(shop, api, counts):
    shop.context, shop.counts = 128_000 - 20_000, counts
    await shop.script(agent=[{"calls": [READ] * 4}, END]).play(api, days=10)

    shop.require_played(20)
    assert sum(map(len, shop.results_of("list_products"))) * 2 // 5 > 1.5 * shop.context
    assert len(shop.compactions) >= 2 and not shop.refused
    assert shop.answered[-1].holds(EARLY_NOTE)


async def test_reported_tokens_count_for_more_than_the_estimate(shop, api):
    costly = {"completion_tokens": loop.FIRST_ROOM, "output_tokens": loop.FIRST_ROOM}
    usage = {"prompt_tokens": 7000, "input_tokens": 7000, **costly}
    await shop.script(agent=[END | {"usage": usage}, END, DONE]).play(api, days=1)

    assert len(shop.compactions) == 1 and not shop.refused


async def test_a_signed_thought_is_only_ever_sent_after_the_past_that_it_was_signed_with(shop):
    await shop.script_every_design().play("anthropic")

    def history(request):
        return json.loads(json.dumps(request.body["messages"]).replace(', "cache_control": {"type": "ephemeral"}', ""))

    pasts = {f"Thought {number}.": history(request) for number, request in enumerate(shop.answered, 1)}
    checked = 0
    for messages in map(history, shop.model.requests):
        for place, message in enumerate(messages):
            if message["role"] == "assistant":
                assert messages[:place] == pasts[message["content"][0]["thinking"]]
                checked += 1
    assert checked and shop.compactions
    assert len({json.dumps((each.body["system"], each.body["tools"])) for each in shop.model.requests}) == 1


async def test_a_new_history_has_the_request_the_notes_the_unread_result_and_the_header(shop, api):
    await shop.script(agent=[READ, READ, READ, READ, END]).play(api, days=1)

    before, after = next(pair for pair in pairwise(shop.answered) if pair[1].holds(DROPPED))
    assert before.holds(ASKED_FOR_NOTES) and after.turn == 0
    wanted = (shop.episode.request, f"{EARLY_NOTE} Go on.", "list_products {} -> ", 'The latest header: {"time"')
    assert all(map(after.holds, wanted))
    roles = [message["role"] for request in shop.model.requests for message in request.body["messages"]]
    assert api == "anthropic" or ("user", "user") not in pairwise(roles)


async def test_results_that_could_never_fit_are_cut(shop, api):
    shop.context = 8192
    await shop.script(agent=[{"calls": [READ] * 15}, END]).play(api, days=1)

    shop.require_played(2)
    assert any(request.holds(CUT) and request.holds("list_products {} -> ") for request in shop.answered)


@pytest.mark.parametrize("letter", ["x", "店"])
async def test_notes_that_fill_the_context_are_shown_cut_and_kept_whole(shop, letter):
    shop.context, long = 8192, letter * LONGEST_NOTES
    await shop.script(agent=[note(long), END], when_asked=lambda _: DONE).play(days=1)

    shop.require_played(2)
    assert shop.notes == long and shop.answered[-1].holds(letter * 50)


@pytest.mark.parametrize("design", DESIGNS)
async def test_it_ends_as_context_when_the_prompt_and_tools_do_not_fit(shop, design):
    shop.context = 1000
    attempt = await shop.script_every_design().play("openai", design)

    assert (attempt.stop, shop.answered) == ("context", [])
    assert len(shop.refused) <= 3


async def test_a_reply_that_fills_the_context_is_asked_for_again_and_its_calls_are_not_made(shop):
    filled = {"tool": "list_returns", "stop": "model_context_window_exceeded"}
    await shop.script(agent=[READ, END, filled, END]).play("anthropic", days=1)

    shop.require_played(2)
    assert len(shop.compactions) == 1 and "list_returns" not in shop.made


async def test_a_model_that_writes_no_notes_when_asked_keeps_the_old_ones_and_its_words(shop, api):
    stubborn = {"text": "Prices are fine.", "tool": "list_returns"}
    await shop.script(agent=WINDOW, when_asked=lambda _: stubborn).play(api, days=2)

    shop.require_played(4)
    assert shop.notes == EARLY_NOTE and "list_returns" not in shop.made
    assert set(shop.results_of("list_returns")) == {NOTES_ONLY}
    assert shop.answered[-1].holds("Prices are fine.")


async def test_notes_are_bounded_and_bad_ones_change_nothing(shop):
    bad = [{"tool": WRITE_NOTES, "arguments": each} for each in ({}, {"notes": 7}, '{"notes": "cut')]
    await shop.script(agent=[note("x" * (LONGEST_NOTES + 1)), *bad, DONE]).play(turns=1)

    assert shop.results_of(WRITE_NOTES) == [SAVED, TOO_LONG, *[NOT_TEXT] * 3]
    assert (shop.notes, shop.made) == ("x" * LONGEST_NOTES, [])


async def test_compaction_is_in_the_tokens_the_cost_and_the_trajectory(shop, api):
    tariff = Tariff("1,0")
    attempt = await shop.script_every_design().play(api, "think-act", days=2, limits=Limits(600, 1000, None, tariff))

    assert any(request.holds(ASKED_FOR_NOTES) for request in shop.answered)
    assert (attempt.replies, attempt.input_tokens) == (len(shop.answered), sum(map(tokens, shop.answered)))
    assert attempt.cost_usd == pytest.approx(attempt.input_tokens / 1e6)
    starts = [after for step, after in pairwise(attempt.steps) if step in shop.compactions]
    assert {step.role for step in starts} == {"thinker", "actor"}
    assert all(any(request.holds(step.message) for request in shop.model.requests) for step in starts)
    record = replace(lost(shop.episode.task.info, 1, ""), attempt=attempt)
    require_atif(trajectory_of(record, "think-act", shop.episode, tariff))


async def test_a_request_for_notes_counts_against_the_replies(shop):
    attempt = await shop.script(agent=[READ]).play(limits=Limits(600, 12))

    assert (attempt.stop, len(shop.answered)) == ("turns", 12)
    assert any(request.holds(ASKED_FOR_NOTES) for request in shop.answered)


@pytest.mark.parametrize("design", DESIGNS)
async def test_a_model_that_would_never_stop_has_one_last_word_when_the_calls_are_spent(shop, design):
    doers = {role: [END | DONE] for role in ("agent", "actor", "executor", "worker", "assistant")}
    leaders = {role: [{"text": "1. Play.\n2. Play on."}] for role in ("thinker", "planner", "decomposer")}
    attempt = await shop.script(**doers, **leaders, principal=[ASSIGN]).play("openai", design, max_calls=2)

    assert (attempt.stop, attempt.answer, shop.after_the_end) == ("finished", DONE["text"], 1)


async def test_a_fault_at_the_last_word_does_not_void_the_term(shop):
    attempt = await shop.script(agent=[END, END, {"status": 401, "message": "No."}]).play(days=1)

    assert (attempt.stop, shop.episode.done) == ("finished", True)


async def test_the_planner_is_shown_the_work_and_plans_again_within_a_turn(shop, monkeypatch):
    monkeypatch.setattr(planner_executor, "CALLS_A_PLAN", 3)
    plans = [{"text": f"Plan {letter}."} for letter in "ABC"]
    await shop.script(planner=plans, executor=[*[END] * 8, DONE]).play("openai", "planner-executor", days=4)

    shop.require_played(8)
    last = shop.model.asked("planner")[-1]
    assert shop.turns == 1 and shop.answered[-1].holds("Plan C.")
    assert last.holds("end_window {} -> ") and last.holds('"window":7')


async def test_a_worker_has_only_the_latest_reports(shop):
    reports = [step for number in range(20) for step in (END, {"text": f"Report {number}."})]
    await shop.script(decomposer=[{"text": "1. Play a window."}], worker=reports).play("openai", "decompose", days=10)

    shop.require_played(20)
    shown = [number for number in range(20) if shop.answered[-1].holds(f"Report {number}.")]
    assert shown == list(range(19 - MOST_SUBTASKS, 19))


async def test_a_round_that_spends_no_operation_ends_the_turn(shop):
    shop.script(decomposer=[{"text": "1. Look."}], worker=[{"tool": "store_status"}, DONE])
    attempt = await shop.play("openai", "decompose", turns=1)

    assert (attempt.stop, shop.made) == ("finished", ["store_status"] * 2)


async def test_an_assistants_notes_are_its_own_and_take_none_of_its_calls(shop):
    one_call = {"tool": "assign", "arguments": ASSIGN["arguments"] | {"max_calls": 1}}
    shop.script(principal=[one_call, DONE], assistant=[note("Mine."), END, DONE])
    await shop.play("openai", "principal-assistant", turns=1)

    assert (shop.notes, shop.made) == (EARLY_NOTE, ["end_window"])
    assert not any(request.holds(EARLY_NOTE) for request in shop.model.asked("assistant"))


async def test_a_conversation_can_be_given_the_notes_of_an_earlier_one(model, api):
    model.script(agent=[DONE])
    with Episode(short_task()) as episode:
        async with open_speaker(model.settings(api)) as speaker, speaker.open(episode) as conversation:
            conversation.notes = EARLY_NOTE
            await conversation.turn("Go on.", Limits(60, 20))

    assert model.requests[0].holds(EARLY_NOTE)


async def test_a_company_task_has_no_notebook(model):
    record = await model.script(agent=[note("Mine."), DONE]).play()

    assert not any(WRITE_NOTES in request.tools for request in model.requests)
    assert [(call["tool"], call["status"] == "ok") for call in record.calls] == [(WRITE_NOTES, False)]
