"""The run store: one SQLite file in the run's folder, to which each episode is added as it ends, and its trajectories.

Format 1 lacks the columns from `request` to `side_usage`, format 2 the last three of those, and format 3 the last.
Formats 2 and 3 gain their columns if they are opened under their own content version.
"""

import asyncio
import json
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import aiosqlite

from workfloor.harness.attempts import STORED
from workfloor.harness.journal import JOURNALS, remove_journal
from workfloor.harness.runs import Record, Run
from workfloor.harness.settings import Settings, option
from workfloor.harness.trajectory import trajectory_path
from workfloor.shared_state.errors import DamagedStateError, InputError, VersionError
from workfloor.shared_state.storage import BUSY_SECONDS, reporting_damage

APPLICATION_ID = int.from_bytes(b"WkRn")
FORMAT_VERSION = 4

STORE = "run.db"
_LOCK = "run.lock"
_DRAFT = "run.draft"
_OURS = {_LOCK, f"{_LOCK}-journal", _DRAFT, f"{_DRAFT}-journal", ".DS_Store"}

_RUN = "CREATE TABLE run (settings TEXT NOT NULL, content_version TEXT NOT NULL, planned INTEGER NOT NULL)"
_EPISODES = """
CREATE TABLE episodes (
    task TEXT NOT NULL,
    trial INTEGER NOT NULL,
    domain TEXT NOT NULL,
    family TEXT NOT NULL,
    feasible BOOLEAN NOT NULL,
    content_version TEXT NOT NULL,
    outcome TEXT NOT NULL CHECK (outcome IN ('pass', 'fail', 'error')),
    score FLOAT,
    declined BOOLEAN NOT NULL,
    reason TEXT,
    seconds FLOAT NOT NULL,
    stop TEXT NOT NULL,
    answer TEXT,
    error TEXT,
    harness_version TEXT,
    model TEXT,
    input_tokens INTEGER,
    output_tokens INTEGER,
    cost_usd FLOAT,
    explanation TEXT NOT NULL,
    grade TEXT NOT NULL,
    request TEXT,
    reference_calls INTEGER,
    statuses TEXT NOT NULL,
    failure_kinds TEXT NOT NULL,
    baselines TEXT NOT NULL,
    tries INTEGER NOT NULL,
    retried_cost_usd FLOAT,
    usage TEXT NOT NULL,
    harness_settings TEXT NOT NULL,
    reminded BOOLEAN NOT NULL,
    prompts INTEGER NOT NULL,
    resumed INTEGER NOT NULL,
    side_usage TEXT NOT NULL,
    -- Last, so that reading the other columns does not go through it.
    calls TEXT NOT NULL,
    PRIMARY KEY (task, trial)
)
"""
_JSON = {"grade", "statuses", "failure_kinds", "baselines", "usage", "harness_settings", "side_usage", "calls"}
_FLAGS = {"feasible", "declined", "reminded"}
_ADDED_AFTER = {
    2: ("prompts INTEGER NOT NULL DEFAULT 0", "resumed INTEGER NOT NULL DEFAULT 0"),
    3: ("side_usage TEXT NOT NULL DEFAULT '{}'",),
}


class Store:
    """A run that this process alone is adding to."""

    def __init__(self, connection: aiosqlite.Connection, run: Run) -> None:
        self._connection, self._folder = connection, run.folder.absolute()
        self.run = run
        """As it stood when the store was opened."""
        self.graded = {(record.task, record.trial) for record in run.records if record.outcome != "error"}
        """The task and trial of each episode that needed no further try when the store was opened."""

    async def add(self, record: Record) -> None:
        """Keep an episode, in place of an earlier try at it. Only an error still needs its journal."""
        # The trajectory goes first: an episode that is killed before its row is in will be played again.
        await asyncio.to_thread(_keep_trajectory, self._folder, record)
        row = {name: _storable(name, value) for name, value in record.as_json().items()}
        add = f"INSERT OR REPLACE INTO episodes ({', '.join(row)}) VALUES (:{', :'.join(row)})"
        with reporting_damage(self.run.folder / STORE):
            await self._connection.execute(add, row)
        if record.outcome != "error":
            remove_journal(self._folder, record.task, record.trial)


@asynccontextmanager
async def open_store(folder: Path, settings: Settings, content_version: str, planned: int) -> AsyncIterator[Store]:
    """Start a run in the folder, or take up the one that is there.

    Raises:
        InputError: The folder holds something else, another runner has it, or its run is not this one.
    """
    _claim(folder)
    with _locked(folder):
        if not (folder / STORE).exists():
            await _create(folder, settings, content_version, planned)
        run = await read_run(folder)
        _require_same(run, settings, content_version)
        async with _connect(folder / STORE, "rw") as connection:
            await _upgrade(connection)
            store = Store(connection, run)
            # A runner can be killed between storing an episode and removing its journal.
            for task, trial in store.graded if (folder / JOURNALS).exists() else ():
                remove_journal(folder, task, trial)
            yield store


async def read_run(folder: Path, *, logs_of: str | None = None) -> Run:
    """A run as it stands, even while it is being added to.

    Args:
        logs_of: The task whose call logs are wanted. They are most of a run, so other records come without them.

    Raises:
        InputError: There is no run in the folder, or it is damaged or newer.
    """
    path = folder / STORE
    if not path.is_file():
        raise InputError(f"There is no run in {folder}. Make one with `workfloor run PATTERN --agent NAME --out DIR`.")
    async with _connect(path, "rw") as connection:
        await _check_format(connection, path)
        try:
            [head] = await connection.execute_fetchall("SELECT * FROM run")
            rows = await connection.execute_fetchall(await _episodes_query(connection), {"task": logs_of})
            records = sorted(map(_record, rows), key=lambda each: (each.domain, each.family, _place(each)))
            settings = Settings(**json.loads(head["settings"]))
        except (ValueError, TypeError, LookupError, sqlite3.OperationalError) as error:
            raise DamagedStateError(f"{path} is damaged: {error}.") from None
    return Run(folder, settings, head["content_version"], head["planned"], records)


async def read_logs(run: Run) -> AsyncIterator[Record]:
    """Each episode of a run that has been read, with its call log, one at a time."""
    path = run.folder / STORE
    query = "SELECT calls FROM episodes WHERE task = :task AND trial = :trial"
    async with _connect(path, "rw") as connection:
        for record in run.records:
            [(calls,)] = await connection.execute_fetchall(query, {"task": record.task, "trial": record.trial})
            try:
                yield replace(record, calls=json.loads(calls))
            except (ValueError, TypeError) as error:
                raise DamagedStateError(f"{path} is damaged: {error}.") from None


async def _episodes_query(connection: aiosqlite.Connection) -> str:
    """For those of a record's columns that this file's format has, with the call log of only one task."""
    present = await connection.execute_fetchall("SELECT name FROM pragma_table_info('episodes')")
    known = {*STORED, *(each.name for each in fields(Record))} - {"calls"}
    columns = [name for (name,) in present if name in known]
    return f"SELECT {', '.join([*columns, 'CASE task WHEN :task THEN calls END AS calls'])} FROM episodes"


def _keep_trajectory(folder: Path, record: Record) -> None:
    path = trajectory_path(folder, record.task, record.trial)
    if record.trajectory is None:
        path.unlink(missing_ok=True)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.write_bytes(json.dumps(record.trajectory, ensure_ascii=False).encode(errors="replace"))
    draft.replace(path)


def _claim(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a new or empty folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        held = {path.name for path in folder.iterdir()}
    except OSError as error:
        raise InputError(f"{folder} cannot be used: {error.strerror}.") from None
    if STORE not in held and held - _OURS:
        raise InputError(f"{folder} holds something that is not a run. Give --out a new or empty folder.")


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    # SQLite's file lock works on every system, and ends with its process however that ends.
    path = folder / _LOCK
    with reporting_damage(path):
        lock = sqlite3.connect(path, timeout=0, isolation_level=None)
    with closing(lock):
        with reporting_damage(path):
            try:
                lock.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                raise InputError(f"Another runner is using {folder}. Wait for it, or give another --out.") from None
        yield


@asynccontextmanager
async def _connect(path: Path, mode: str) -> AsyncIterator[aiosqlite.Connection]:
    address = f"{path.absolute().as_uri()}?mode={mode}"
    with reporting_damage(path):
        async with aiosqlite.connect(address, uri=True, isolation_level=None, timeout=BUSY_SECONDS) as connection:
            connection.row_factory = sqlite3.Row
            yield connection


async def _create(folder: Path, settings: Settings, content_version: str, planned: int) -> None:
    draft = folder / _DRAFT
    draft.unlink(missing_ok=True)
    async with _connect(draft, "rwc") as connection:
        await connection.execute("BEGIN")
        await connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        await connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        await connection.execute(_RUN)
        await connection.execute(_EPISODES)
        head = json.dumps(asdict(settings)), content_version, planned
        await connection.execute("INSERT INTO run VALUES (?, ?, ?)", head)
        await connection.commit()
    draft.replace(folder / STORE)


async def _upgrade(connection: aiosqlite.Connection) -> None:
    [(version,)] = await connection.execute_fetchall("PRAGMA user_version")
    if version in _ADDED_AFTER:
        await connection.execute("BEGIN")
        for older in range(version, FORMAT_VERSION):
            for column in _ADDED_AFTER[older]:
                await connection.execute(f"ALTER TABLE episodes ADD COLUMN {column}")
        await connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        await connection.commit()


async def _check_format(connection: aiosqlite.Connection, path: Path) -> None:
    [(application,)] = await connection.execute_fetchall("PRAGMA application_id")
    if application != APPLICATION_ID:
        raise DamagedStateError(f"{path} is damaged, or is not a Workfloor run.")
    [(version,)] = await connection.execute_fetchall("PRAGMA user_version")
    if version > FORMAT_VERSION:
        raise VersionError(
            f"{path} has format version {version}, which is newer than the {FORMAT_VERSION} that this Workfloor reads. "
            "Upgrade Workfloor to open it."
        )
    [(verdict,)] = await connection.execute_fetchall("PRAGMA quick_check(1)")
    if verdict != "ok":
        raise DamagedStateError(f"{path} is damaged: {' '.join(verdict.split())}")


def _require_same(run: Run, settings: Settings, content_version: str) -> None:
    then, now = asdict(run.settings), asdict(settings)
    if changed := [name for name in then if then[name] != now[name]]:
        listed = "; ".join(f"{option(name)} was {_shown(then[name])}, not {_shown(now[name])}" for name in changed)
        raise InputError(
            f"{run.folder} holds a run with other settings: {listed}. Use the same to resume it, or give another --out."
        )
    if run.content_version != content_version:
        raise VersionError(
            f"{run.folder} was run on content version {run.content_version}, and this Workfloor has {content_version}, "
            "so its tasks may differ. It can still be reported on. Give another --out for a new run."
        )


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "unset" if value is None else repr(value)


def _storable(name: str, value: object) -> object:
    if name in _JSON:
        return json.dumps(value)
    # A model's JSON can hold half of a surrogate pair, which SQLite does not take.
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _record(row: sqlite3.Row) -> Record:
    values: dict[str, Any] = {**dict(row), "calls": row["calls"] or "[]"}
    values.update({name: json.loads(values[name]) for name in _JSON & values.keys()})
    values.update({name: bool(values[name]) for name in _FLAGS & values.keys()})
    return Record.from_json({**values, "score": None if row["score"] is None else float(row["score"])})


def _place(record: Record) -> tuple[int, str, int]:
    return len(record.task), record.task, record.trial
