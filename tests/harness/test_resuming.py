"""Taking a long episode up from its journal."""

import asyncio
import json
import os
import subprocess
import sys
import threading
from contextlib import nullcontext, suppress

import pytest

import workfloor
from scripted.harnesses import KEY
from scripted.server import serving
from short_terms import A_DOLLAR, FIRST_HALF, SECOND_HALF, WINDOWS, Keeper, interrupt, tools_of, turn, two_days
from stored_runs import all_bytes_in, records_in, trajectory_in, workfloor_in
from workfloor.harness import cluster_worker, history, journal, runner
from workfloor.harness.conversation import Conversing
from workfloor.harness.journal import JOURNALS, journal_path
from workfloor.harness.regrade import regrade
from workfloor.harness.settings import Settings
from workfloor.harness.store import read_run


@pytest.fixture
def task(tmp_path):
    return two_days(tmp_path)


@pytest.fixture
def run_with(tmp_path, task, monkeypatch):
    monkeypatch.setattr(runner, "FIRST_WAIT_SECONDS", 0)

    async def run(keeper, **pace):
        settings = Settings(task, "react", price="1,1")
        monkeypatch.setattr(runner, "open_agent", lambda _: nullcontext(Conversing(keeper, settings)))
        await runner.run(settings, tmp_path / "run", pace=runner.Pace(**pace))
        return await read_run(tmp_path / "run", logs_of=workfloor.tasks(task)[0].id)

    return run


async def test_a_resumed_episode_has_the_log_and_the_grade_of_one_that_was_never_stopped(task, tmp_path):
    await interrupt(task, tmp_path, *FIRST_HALF)

    resumed = await Keeper(turn(*SECOND_HALF)).play(task, tmp_path)

    whole = await Keeper(turn(*FIRST_HALF, *SECOND_HALF)).play(task)
    assert (resumed.calls, resumed.grade) == (whole.calls, whole.grade)
    assert (resumed.attempt.resumed, resumed.attempt.prompts, whole.attempt.resumed) == (1, 0, 0)
    told = [call["function_name"] for step in resumed.trajectory["steps"] for call in step.get("tool_calls", ())]
    assert (tuple(told), resumed.trajectory["extra"]["resumed"]) == (FIRST_HALF, 1)


async def test_the_new_conversation_is_told_the_standing_and_handed_the_notes_apart(task, tmp_path):
    await interrupt(task, tmp_path, *FIRST_HALF, notes="Coats sell.")
    keeper = Keeper(turn(*SECOND_HALF))

    record = await keeper.play(task, tmp_path)

    [opening] = keeper.heard
    assert opening.startswith(record.request) and "in window 3 of 4" in opening and "Coats sell." not in opening
    assert keeper.conversations[0].notes == "Coats sell."


async def test_money_replies_and_time_carry_over_each_interruption(task, tmp_path, monkeypatch):
    class Clock:
        """Each look at it takes a minute."""

        now = 0

        def monotonic(self):
            self.now += 60
            return self.now

    monkeypatch.setattr(history, "time", Clock())
    fresh, keeper = Keeper(turn(*FIRST_HALF, *SECOND_HALF)), Keeper(turn(*SECOND_HALF))
    await fresh.play(task, max_cost=10)
    await interrupt(task, tmp_path, *FIRST_HALF[:2], max_cost=10)
    await interrupt(task, tmp_path, *FIRST_HALF[2:], max_cost=10)

    record = await keeper.play(task, tmp_path, max_cost=10)

    [whole], [left] = fresh.limits, keeper.limits
    assert (left.dollars, whole.replies - left.replies, whole.seconds - left.seconds) == (8, 6, 2 * 4 * 60)
    assert (record.attempt.cost_usd, record.attempt.resumed) == (3, 2)
    assert record.seconds >= 2 * 4 * 60


async def test_an_episode_whose_money_was_spent_is_graded_with_no_new_conversation(task, tmp_path):
    await interrupt(task, tmp_path, *FIRST_HALF, max_cost=1)
    keeper = Keeper(turn(*SECOND_HALF))

    record = await keeper.play(task, tmp_path, max_cost=1)

    assert (record.outcome, record.attempt.stop, keeper.heard, tools_of(record)) == ("fail", "cost", [], FIRST_HALF)


async def test_prompts_carry_over(task, tmp_path):
    await Keeper(turn("list_orders"), turn("list_orders"), turn(stop="error")).play(task, tmp_path, max_prompts=3)

    record = await Keeper(turn("list_orders")).play(task, tmp_path, max_prompts=3)

    assert (record.attempt.prompts, len(record.calls)) == (3, 4)


async def test_the_time_that_a_dead_endpoint_took_is_not_charged_to_the_retry(task, tmp_path):
    async def waits_in_vain(conversation, limits):
        account = await turn("list_orders", stop="error")(conversation, limits)
        await asyncio.sleep(limits.seconds)
        return account

    await Keeper(waits_in_vain).play(task, tmp_path, timeout=2)

    record = await Keeper(turn(*["end_window"] * WINDOWS)).play(task, tmp_path, timeout=2)

    assert (record.attempt.stop, len(record.calls)) == ("finished", 1 + WINDOWS)


async def test_a_retry_takes_up_the_try_before_and_its_cost_is_counted_once(run_with, tmp_path):
    run = await run_with(Keeper(turn(*FIRST_HALF, stop="error"), turn(*SECOND_HALF)))

    [record] = run.records
    assert (tools_of(record), record.tries, record.attempt.resumed) == ((*FIRST_HALF, *SECOND_HALF), 2, 1)
    assert (record.attempt.cost_usd, record.attempt.error, run.spent_usd) == (2, None, 2)
    said = [step["message"] for step in trajectory_in(run.folder, record.task)["steps"] if step["source"] == "agent"]
    assert said == ["So far.", "So far."]
    assert not (run.folder / JOURNALS).exists()
    assert [each.differences for each in await regrade(run.folder)] == [[]]


async def test_the_limit_on_a_runs_money_counts_a_resumed_try_once(run_with):
    run = await run_with(Keeper(turn("end_window", stop="error")), retries=5, max_run_cost=3)

    assert (run.records[0].tries, run.spent_usd) == (3, 3)


async def test_an_error_keeps_its_journal_for_the_next_command(run_with):
    first = await run_with(Keeper(turn(*FIRST_HALF, stop="error")), retries=0)
    second = await run_with(Keeper(turn(*SECOND_HALF)))

    assert (first.records[0].outcome, tools_of(second.records[0])) == ("error", (*FIRST_HALF, *SECOND_HALF))


async def test_calls_made_with_forbidden_tools_at_hand_are_not_taken_up(run_with):
    run = await run_with(Keeper(turn(*FIRST_HALF, stop="error", spoilt=True), turn("end_window")))

    [record] = run.records
    assert (tools_of(record), record.attempt.resumed, record.retried_cost_usd) == (("end_window",) * WINDOWS, 0, 1)


async def test_a_journal_that_outlived_its_record_is_removed(run_with):
    run = await run_with(Keeper(turn("end_window")))
    stale = journal_path(run.folder, run.records[0].task, 1)
    stale.parent.mkdir()
    stale.touch()

    await run_with(Keeper(turn()))

    assert not stale.parent.exists()


@pytest.mark.parametrize(("agent", "company"), [("reference", False), ("do-nothing", False), ("react", True)])
async def test_scripts_and_company_tasks_have_no_journal(task, tmp_path, monkeypatch, agent, company):
    begun = []
    monkeypatch.setattr(journal.Journal, "begin", lambda self, entries: begun.append(self.path))
    settings = Settings("itsm/impact_question/1" if company else task, agent)
    if company:
        monkeypatch.setattr(runner, "open_agent", lambda _: nullcontext(Conversing(Keeper(turn()), settings)))

    await runner.run(settings, tmp_path / "run")

    assert (begun, len((await read_run(tmp_path / "run")).records)) == ([], 1)


def test_a_real_run_that_is_killed_goes_on_from_its_last_call(task, tmp_path):
    notes = {"tool": "write_notes", "arguments": {"notes": "Coats sell."}}
    before, after = ([{"tool": tool, "arguments": {}} for tool in half] for half in (FIRST_HALF, SECOND_HALF))
    steps, stuck = [notes, *before, {"hang": True}, after[0], {"text": "Enough."}, *after[1:]], threading.Event()

    def respond(request):
        step = steps.pop(0) if steps else {"text": "Done."}
        if "hang" in step:
            stuck.set()
        return step

    with serving(respond) as model:
        words = ["run", task, "--agent", "react", "--model", "m", "--base-url", f"{model.url}/v1", "--price", "1,1"]
        words += ["--out", "run", "--retries", "0"]
        command, variables = [sys.executable, "-P", "-m", "workfloor", *words], {"OPENAI_API_KEY": KEY}
        with subprocess.Popen(command, cwd=tmp_path, env=os.environ | variables) as first:
            was_stuck = stuck.wait(120)
            first.kill()
        assert was_stuck and records_in(tmp_path / "run") == []
        assert KEY.encode() not in all_bytes_in(tmp_path / "run")
        second = workfloor_in(tmp_path, *words, **variables)

    assert second.returncode == 0, second.stderr
    [record] = records_in(tmp_path / "run")
    assert (tools_of(record), record.attempt.resumed, record.attempt.prompts) == ((*FIRST_HALF, *SECOND_HALF), 1, 1)
    assert record.attempt.usage[0].requests == len(model.requests) - 1
    opening = model.requests[6]
    assert (
        opening.turn == 0 and opening.holds("in window 3 of 4") and json.dumps(opening.body).count("Coats sell.") == 1
    )
    steps = trajectory_in(tmp_path / "run", record.task)["steps"]
    assert tuple(call["function_name"] for step in steps for call in step.get("tool_calls", ())) == tools_of(record)
    assert not (tmp_path / "run" / JOURNALS).exists()
    assert json.loads(workfloor_in(tmp_path, "regrade", "run", "--json").stdout)["identical"]


async def test_a_cluster_worker_resumes_where_it_has_the_runs_folder_and_starts_again_elsewhere(
    task, tmp_path, monkeypatch
):
    settings, [info] = Settings(task, "react", price="1,1"), workfloor.tasks(task)
    monkeypatch.setattr(runner, "open_agent", lambda _: nullcontext(Conversing(Keeper(turn("end_window")), settings)))
    monkeypatch.setattr(cluster_worker, "_redact_log", lambda: None)
    await interrupt(task, tmp_path, *FIRST_HALF)

    resumed = []
    for folder in (tmp_path / "on-another-machine", tmp_path):
        worker = cluster_worker.Worker()
        await worker.open(cluster_worker.Orders.from_here(settings, folder))
        assert await worker.prepare(info) == Settings.timeout
        resumed.append((await worker.play(info, 1)).attempt.resumed)
        await worker.close()

    assert resumed == [0, 1] and not (tmp_path / "on-another-machine").exists()


async def test_an_agent_that_makes_one_turn_of_several_has_all_of_them_journalled(task, tmp_path):
    async def in_parts(conversation, limits):
        part = await turn("end_window")(conversation, limits)
        limits.after(part, 0).after(part, 0).reached(1, [A_DOLLAR])
        raise asyncio.CancelledError

    with suppress(asyncio.CancelledError):
        await Keeper(in_parts).play(task, tmp_path)

    assert (await Keeper(turn(*["end_window"] * 3)).play(task, tmp_path)).attempt.cost_usd == 3 + 1
