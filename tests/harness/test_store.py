import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from workfloor.harness.reports.summary import summarise
from workfloor.harness.runs import Attempt, Record, Settings
from workfloor.harness.store import FORMAT_VERSION, open_store, read_logs, read_run
from workfloor.scenarios.stored import content_version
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


def unpack_sample(version, folder):
    """Each sample is a dump of a run that was made by the last Workfloor to write its format. Gives its episodes."""
    sample = Path(__file__).parents[1] / f"samples/run-format-{version}.sql"
    with closing(sqlite3.connect(folder / "run.db")) as connection:
        connection.executescript(sample.read_text(encoding="utf-8"))
        assert connection.execute("PRAGMA user_version").fetchone() == (version,)
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute("SELECT * FROM episodes ORDER BY task")]


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION))
async def test_a_run_of_an_earlier_format_is_read_whole_and_reported_on_but_not_resumed(tmp_path, version):
    rows = unpack_sample(version, tmp_path)
    before = (tmp_path / "run.db").read_bytes()

    run = await read_run(tmp_path)

    assert len(rows) == run.planned == summarise(run)["episodes"] == 5
    in_json = {"grade", "calls", "statuses", "failure_kinds", "baselines", "usage", "harness_settings"}
    for row, record in zip(rows, [json.dumps(each.as_json()) async for each in read_logs(run)], strict=True):
        expected = {name: json.loads(value) if name in in_json else value for name, value in row.items()}
        assert json.loads(record).items() >= expected.items()
    with pytest.raises(VersionError, match="can still be reported on"):
        async with open_store(tmp_path, run.settings, content_version(), run.planned):
            pass
    assert (tmp_path / "run.db").read_bytes() == before


@pytest.mark.parametrize("version", [2, 3])
async def test_a_store_of_an_earlier_format_gains_the_new_columns_when_it_is_added_to(tmp_path, version):
    unpack_sample(version, tmp_path)
    run = await read_run(tmp_path)
    later = replace(record(), attempt=Attempt(prompts=3, resumed=1), side_usage={"judge": {"cost_usd": 1}})

    async with open_store(tmp_path, run.settings, run.content_version, run.planned) as store:
        await store.add(later)

    assert (await read_run(tmp_path, logs_of=later.task)).records == [later, *run.records]


def test_an_attempts_earlier_fields_keep_their_places():
    attempt = Attempt("error", None, "Busy.", None, None, None, None, None, (), None, True, (), 30, True, 5)

    assert (attempt.retry_after, attempt.uncounted, attempt.waited, attempt.resumed) == (30, True, 5, 0)
