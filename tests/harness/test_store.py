import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from workfloor.harness import runner
from workfloor.harness.runs import Attempt, Record, Settings
from workfloor.harness.store import FORMAT_VERSION, open_store, read_logs, read_run
from workfloor.shared_state.errors import DamagedStateError, InputError, VersionError

SETTINGS = Settings("a/*", "claude-code")


def opened(folder):
    return open_store(folder, SETTINGS, "v1", 2)


def record(answer="Done."):
    attempt = Attempt("finished", answer, None, "1.0", "model", 300, 20, 0.25)
    calls = [{"seq": 1, "tool": "get_assignment", "arguments": {}, "status": "ok", "result": "x" * 20_000}]
    return Record("a/b/1", 1, "a", "b", True, "v1", "pass", 1.0, False, None, "PASS", {"score": 1}, calls, 2.5, attempt)


@pytest.fixture
async def stored(tmp_path):
    async with opened(tmp_path) as store:
        await store.add(record())
    return tmp_path / "run.db"


async def test_an_episode_can_be_read_whole_while_the_run_goes_on(tmp_path):
    async with opened(tmp_path) as store:
        await store.add(record())
        run = await read_run(tmp_path, logs_of="a/b/1")

    assert (run.settings, run.content_version, run.planned, run.records) == (SETTINGS, "v1", 2, [record()])


async def test_an_answer_that_is_not_text_is_still_stored(tmp_path):
    async with opened(tmp_path) as store:
        await store.add(record("half \ud83d"))

    assert (await read_run(tmp_path)).records[0].attempt.answer == "half ?"


async def test_a_second_runner_is_refused_until_the_first_is_done(tmp_path):
    async with opened(tmp_path) as first:
        with pytest.raises(InputError, match="Another runner"):
            async with opened(tmp_path):
                pass
        await first.add(record())

    async with opened(tmp_path) as second:
        assert second.graded == {("a/b/1", 1)}


@pytest.mark.parametrize(("out", "message"), [(".", "holds something that is not a run"), ("notes.txt", "is a file")])
async def test_what_is_not_a_run_is_left_as_it_was(tmp_path, out, message):
    (tmp_path / "notes.txt").write_text("mine")

    with pytest.raises(InputError, match=message):
        async with opened(tmp_path / out):
            pass
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("notes.txt", "mine")]


async def test_a_run_that_was_killed_while_its_store_was_being_made_starts_afresh(tmp_path):
    (tmp_path / "run.lock").touch()
    (tmp_path / "run.draft").write_bytes(b"half")

    async with opened(tmp_path) as store:
        assert store.graded == set()


@pytest.mark.parametrize("spoil", [lambda _: b"", lambda _: b"not a database" * 99, lambda whole: whole[:-6000]])
async def test_a_damaged_store_is_reported_and_not_replaced(stored, spoil):
    spoilt = spoil(stored.read_bytes())
    stored.write_bytes(spoilt)

    with pytest.raises(DamagedStateError, match=r"run\.db is damaged"):
        async with opened(stored.parent):
            pass
    assert stored.read_bytes() == spoilt


@pytest.mark.parametrize(
    "edit",
    [
        "DROP TABLE episodes",
        "DELETE FROM run",
        "UPDATE run SET settings = '[]'",
        "UPDATE episodes SET grade = '{'",
        "UPDATE episodes SET score = 'high'",
    ],
)
async def test_a_store_that_was_edited_into_nonsense_is_damaged(stored, edit):
    with closing(sqlite3.connect(stored)) as connection, connection:
        connection.execute(edit)

    with pytest.raises(DamagedStateError):
        await read_run(stored.parent)


async def test_a_newer_store_asks_for_an_upgrade(stored):
    with closing(sqlite3.connect(stored)) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")

    with pytest.raises(VersionError, match="Upgrade Workfloor"):
        await read_run(stored.parent)


async def test_a_run_of_format_1_is_read_whole_and_is_not_added_to(tmp_path):
    sample = Path(__file__).parents[1] / "samples/run-format-1.sql"
    with closing(sqlite3.connect(tmp_path / "run.db")) as connection:
        connection.executescript(sample.read_text(encoding="utf-8"))
        connection.row_factory = sqlite3.Row
        rows = [dict(row) for row in connection.execute("SELECT * FROM episodes ORDER BY task")]

    run = await read_run(tmp_path)

    assert len(rows) == run.planned == 5
    for row, record in zip(rows, [each.as_json() async for each in read_logs(run)], strict=True):
        expected = {**row, "grade": json.loads(row["grade"]), "calls": json.loads(row["calls"])}
        assert {name: record[name] for name in row} == expected
    with pytest.raises(VersionError, match="can still be reported on"):
        await runner.run(run.settings, tmp_path)


async def test_a_run_of_format_2_is_read_whole_and_can_be_added_to(stored):
    with closing(sqlite3.connect(stored)) as connection, connection:
        for column in ("prompts", "resumed"):
            connection.execute(f"ALTER TABLE episodes DROP COLUMN {column}")
        connection.execute("UPDATE run SET settings = json_remove(settings, '$.max_prompts', '$.term_timeout')")
        connection.execute("PRAGMA user_version = 2")
    later = replace(record(), trial=2, attempt=Attempt(prompts=3, resumed=1))

    assert (await read_run(stored.parent, logs_of="a/b/1")).records == [record()]
    async with opened(stored.parent) as store:
        await store.add(later)
    assert (await read_run(stored.parent, logs_of="a/b/1")).records == [record(), later]
