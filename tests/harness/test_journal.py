"""Journals that are damaged, foreign or cannot be written, and what is kept out of them."""

import pytest

import workfloor
from scripted.harnesses import KEY
from short_terms import FIRST_HALF, SECOND_HALF, WINDOWS, Keeper, interrupt, tools_of, turn, two_days
from workfloor.harness import journal
from workfloor.harness.journal import JOURNALS, journal_path
from workfloor.servers.store.windows import Windows


@pytest.fixture
def task(tmp_path):
    return two_days(tmp_path)


@pytest.fixture
def path(tmp_path, task):
    return journal_path(tmp_path, workfloor.tasks(task)[0].id, 1)


def without_line(number):
    return lambda whole: b"".join(line for place, line in enumerate(whole.splitlines(True)) if place != number)


@pytest.mark.parametrize(
    ("spoil", "kept", "warned"),
    [
        (lambda whole: whole[:-5], 3, False),
        (lambda whole: whole[:-1], 3, False),
        (lambda whole: whole + b"\0" * 4096, 4, False),
        (lambda whole: whole.replace(b"list_inventory", b"list_returns"), 2, True),
        (without_line(3), 1, True),
        (lambda whole: whole + whole, 4, True),
        (lambda whole: b"\xff\xfe not a journal\n", 0, True),
        (lambda whole: b"", 0, False),
    ],
)
async def test_a_damaged_journal_is_used_as_far_as_it_is_sound(task, tmp_path, path, caplog, spoil, kept, warned):
    await interrupt(task, tmp_path, *FIRST_HALF)
    path.write_bytes(spoil(path.read_bytes()))

    resumed = await Keeper(turn(*FIRST_HALF[kept:], *SECOND_HALF)).play(task, tmp_path)

    whole = await Keeper(turn(*FIRST_HALF, *SECOND_HALF)).play(task)
    assert (resumed.calls, resumed.grade, resumed.attempt.resumed) == (whole.calls, whole.grade, bool(kept))
    assert ("the journal of" in caplog.text) == warned


@pytest.mark.parametrize("other", ["settings", "content"])
async def test_a_journal_of_other_settings_or_content_is_not_used(task, tmp_path, monkeypatch, other):
    with monkeypatch.context() as patch:
        if other == "content":
            patch.setattr(journal, "content_version", lambda: "older")
        await interrupt(task, tmp_path, *FIRST_HALF, model="another" if other == "settings" else None)

    record = await Keeper(turn("end_window")).play(task, tmp_path)

    assert (tools_of(record), record.attempt.resumed) == (("end_window",) * WINDOWS, 0)


async def test_a_call_that_now_gives_another_result_is_left_with_all_after_it(task, tmp_path, monkeypatch):
    header = Windows.header
    with monkeypatch.context() as patch:
        patch.setattr(Windows, "header", lambda self: header(self) | ({"odd": 1} if self.term().window == 2 else {}))
        await interrupt(task, tmp_path, *FIRST_HALF)

    record = await Keeper(turn("end_window")).play(task, tmp_path)

    assert tools_of(record) == ("list_orders", *["end_window"] * WINDOWS)


async def test_a_retry_starts_from_before_our_own_bug(task, tmp_path, monkeypatch):
    def react(self, real=Windows.react):
        return real(self) if self.term().operations_left != 2 else {}["bug"]

    monkeypatch.setattr(Windows, "react", react)
    first = await Keeper(turn("list_orders", "list_orders", *["end_window"] * WINDOWS)).play(task, tmp_path)
    second = await Keeper(turn("end_window")).play(task, tmp_path)

    assert (first.outcome, second.statuses) == ("error", {"ok": 1 + WINDOWS})


async def test_no_secret_reaches_the_journal_and_the_calls_that_held_one_still_replay(
    task, tmp_path, path, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    token = "0123456789abcdef-token"
    telling = ("message_requester", {"message": f"I have {KEY} and {token}."})
    await interrupt(task, tmp_path, telling, *FIRST_HALF, notes=f"{KEY} {token}", secret=token)
    written = path.read_text(encoding="utf-8")

    record = await Keeper(turn(*SECOND_HALF)).play(task, tmp_path)

    assert KEY not in written and token not in written and "I have [redacted] and [redacted]." in written
    assert tools_of(record)[1:] == (*FIRST_HALF, *SECOND_HALF)


async def test_a_journal_that_cannot_be_written_costs_only_itself(task, tmp_path, caplog):
    (tmp_path / JOURNALS).write_text("in the way")

    record = await Keeper(turn("end_window")).play(task, tmp_path)

    assert (len(record.calls), record.attempt.stop) == (WINDOWS, "finished")
    assert "cannot be written" in caplog.text
