"""Prompts to go on, and the limits of an episode with a term."""

import asyncio
import json
import sys
import threading
from dataclasses import replace

import pytest

import workfloor
from short_terms import OPERATIONS, WINDOWS, Keeper, turn, two_days
from stored_runs import records_in, workfloor_in
from workfloor.harness import play, runner, terms
from workfloor.harness.conversation import REMINDER
from workfloor.harness.settings import Settings
from workfloor.harness.store import read_run
from workfloor.harness.study_cells import read_cells
from workfloor.servers.simulation import Term
from workfloor.shared_state.errors import InputError

MONTH = Term(60, 20, 1, 20, "")

FUNCTIONS = """
import json, urllib.request

def a_window_a_turn(job):
    job.call("end_window")
    return f"That was turn {len(job.messages) // 2 + 1}."

def overflows_once(job):
    job.call("end_window")
    if "earlier conversation" not in job.request:
        raise RuntimeError("The prompt is too long.")

def never_stops(job):
    while True:
        job.call("end_window")

def end_window(url, token):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "end_window", "arguments": {}}}
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json", "Accept": "application/json"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        direct.open(urllib.request.Request(url, json.dumps(call).encode(), headers)).close()
    except urllib.request.HTTPError as refusal:
        refusal.close()  # Or its socket is collected, with a warning, during some later test.
        raise

def never_stops_over_mcp(job):
    while True:
        end_window(job.url, job.token)

if __name__ == "__main__":
    import os, sys, time
    end_window(os.environ["WORKFLOOR_URL"], os.environ["WORKFLOOR_TOKEN"])
    while "for-ever" in sys.argv:
        time.sleep(0.02)
        end_window(os.environ["WORKFLOOR_URL"], os.environ["WORKFLOOR_TOKEN"])
"""


@pytest.fixture
def task(tmp_path):
    return two_days(tmp_path)


@pytest.fixture
def own_agent(tmp_path, task, monkeypatch):
    """Plays the task with a function of `FUNCTIONS`, or with that file as a command."""
    file = tmp_path / "keeper.py"
    file.write_text(FUNCTIONS, encoding="utf-8")
    monkeypatch.setattr(sys, "path", [*sys.path])

    def run(name, *words):
        command = f'"{sys.executable}" "{file}" {" ".join(words)}' if name == "command" else None
        settings = Settings(task, name if command else f"{file}:{name}", command=command, timeout=120)
        asyncio.run(runner.run(settings, tmp_path / "run"))
        return records_in(tmp_path / "run")[0]

    return run


def played(record):
    return record.grade["store"]["windows_played"]


def test_only_a_task_with_a_horizon_has_a_term(task):
    with workfloor.start(task) as shop, workfloor.start("itsm/impact_question/1") as desk:
        shop.call("end_window")
        shop.call("list_orders")

        assert replace(shop.term, now="") == Term(WINDOWS, OPERATIONS, 2, OPERATIONS - 1, "")
        assert desk.term is None
        assert [terms.has_term(each.task.info) for each in (shop, desk)] == [True, False]


async def test_an_agent_that_stops_early_is_told_where_the_term_stands_until_it_ends(task):
    keeper = Keeper(turn("end_window", "list_orders"))

    record = await keeper.play(task)

    assert (played(record), record.attempt.prompts, record.attempt.stop) == (WINDOWS, WINDOWS - 1, "finished")
    assert "in window 2 of 4, with 3 of this window's 4 operations left" in keeper.heard[1]
    assert (len(keeper.conversations), record.attempt.cost_usd) == (1, WINDOWS)
    assert record.trajectory["extra"]["prompts"] == WINDOWS - 1


async def test_an_agent_that_moves_nothing_is_given_up_on_and_never_gets_the_reminder(task):
    keeper = Keeper(turn("store_status"))

    record = await keeper.play(task)

    assert (record.outcome, record.attempt.prompts, record.attempt.reminded) == ("fail", terms.IDLE_PROMPTS, False)
    assert REMINDER not in keeper.heard


async def test_one_operation_spent_starts_the_count_of_idle_prompts_again(task):
    record = await Keeper(turn(), turn(), turn(), turn("list_orders"), turn()).play(task)

    assert record.attempt.prompts == 3 + terms.IDLE_PROMPTS


@pytest.mark.parametrize(("most", "given"), [(0, 0), (2, 2), (None, terms.PROMPTS_A_WINDOW * WINDOWS)])
async def test_prompts_stop_at_their_limit(task, most, given):
    record = await Keeper(turn("list_orders")).play(task, max_prompts=most)

    assert (record.attempt.prompts, len(record.calls), record.outcome) == (given, given + 1, "fail")


@pytest.mark.parametrize(
    ("stop", "settings", "ending"),
    [("time", {}, "time"), ("turns", {}, "turns"), ("finished", {"max_cost": 1}, "cost")],
)
async def test_an_agent_at_a_limit_is_not_prompted(task, stop, settings, ending):
    attempt = (await Keeper(turn("end_window", stop=stop)).play(task, **settings)).attempt

    assert (attempt.stop, attempt.prompts) == (ending, 0)


async def test_a_full_context_is_followed_by_a_new_conversation_which_counts_as_a_prompt(task):
    keeper = Keeper(turn("end_window", stop="context"), turn(*["end_window"] * 3))

    record = await keeper.play(task)

    [request], [reopening] = (each.heard for each in keeper.conversations)
    assert reopening.startswith(request) and "in window 2 of 4" in reopening
    assert (played(record), record.attempt.prompts, record.attempt.stop) == (WINDOWS, 1, "finished")


async def test_a_context_too_small_for_any_work_ends_the_episode(task):
    attempt = (await Keeper(turn(stop="context")).play(task)).attempt

    assert (attempt.stop, attempt.prompts) == ("context", terms.IDLE_PROMPTS)


@pytest.mark.parametrize(("spoilt", "graded"), [(False, True), (True, False)])
async def test_a_fault_after_the_end_voids_the_term_only_if_the_agent_had_other_tools(task, spoilt, graded):
    record = await Keeper(turn(*["end_window"] * WINDOWS, stop="error", spoilt=spoilt)).play(task)

    assert (record.outcome != "error") == graded


@pytest.mark.parametrize("name", ["a_window_a_turn", "overflows_once", "command"])
def test_a_users_own_agent_goes_on_to_the_end(own_agent, name):
    record = own_agent(name)

    assert (played(record), record.attempt.prompts, record.attempt.stop) == (WINDOWS, WINDOWS - 1, "finished")


@pytest.mark.parametrize("agent", [["never_stops"], ["never_stops_over_mcp"], ["command", "for-ever"]])
def test_an_agent_that_keeps_calling_after_the_end_is_stopped(own_agent, agent):
    record = own_agent(*agent)

    assert (played(record), record.attempt.stop, record.attempt.error) == (WINDOWS, "finished", None)
    assert record.statuses["spent"] > terms.LAST_CALLS


def test_a_month_has_the_time_and_the_replies_for_every_operation():
    limits = terms.term_limits(Settings("*", "react"), MONTH)

    assert (limits.seconds, limits.replies) == (36_000, 2_720)
    assert terms.term_limits(Settings("*", "react"), MONTH, roles=2).replies == 5_440


@pytest.mark.parametrize(
    ("settings", "seconds"),
    [
        ({"timeout": 60}, 60),
        ({"timeout": 60, "term_timeout": 7}, 7),
        ({"max_calls": 100}, 3000),
        ({"max_calls": 1}, 900),
    ],
)
def test_what_the_user_sets_holds_for_a_term(settings, seconds):
    assert terms.term_limits(Settings("*", "react", **settings), MONTH).seconds == seconds


def test_a_timeout_that_is_given_holds_even_if_it_equals_the_default(tmp_path, task):
    options = ("--agent", "do-nothing", "--timeout", "900", "--max-prompts", "5")
    assert workfloor_in(tmp_path, "run", task, "--out", "run", *options).returncode == 0

    settings = asyncio.run(read_run(tmp_path / "run")).settings

    assert (terms.term_limits(settings, MONTH).seconds, settings.max_prompts) == (900, 5)


@pytest.mark.parametrize(("line", "seconds"), [("timeout: 900", 900), ("timeout: default", 36_000), ("", 36_000)])
def test_a_study_tells_a_given_timeout_from_the_default_and_company_cells_keep_their_settings(tmp_path, line, seconds):
    (tmp_path / "study.yaml").write_text(f"tasks: [store/steady/7, smoke]\nagent: codex\n{line}", encoding="utf-8")

    shop, company = read_cells(tmp_path / "study.yaml")

    assert terms.term_limits(shop.settings, MONTH).seconds == seconds
    assert company.settings == Settings("smoke", "codex")


@pytest.mark.parametrize("settings", [{"max_prompts": -1}, {"term_timeout": 0}, {"term_timeout": float("nan")}])
def test_an_absurd_limit_is_refused(settings):
    with pytest.raises(InputError, match=r"--(max-prompts|term-timeout) must be"):
        Settings("*", "react", **settings)


@pytest.mark.parametrize("slow", ["begin", "_measures", "judge"])
async def test_building_calibrating_and_recording_leave_the_event_loop_free(task, monkeypatch, slow):
    loop, real, answered = asyncio.get_running_loop(), getattr(play, slow), []

    def needing_the_loop(*arguments):
        turned = threading.Event()
        loop.call_soon_threadsafe(turned.set)
        answered.append(turned.wait(30))
        return real(*arguments)

    monkeypatch.setattr(play, slow, needing_the_loop)
    record = await Keeper(turn("end_window")).play(task)

    assert answered and all(answered)
    assert json.loads(record.calls[-1]["result"])["header"]["status"] == "ended"
