"""State files: their format, and how they are opened, copied and compared."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from workfloor.shared_state.errors import DamagedStateError, InputError, VersionError
from workfloor.shared_state.state import State

APPLICATION_ID = int.from_bytes(b"WkFl")
FORMAT_VERSION = 1
BUSY_SECONDS = 30

_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def home() -> Path:
    """The folder that holds built worlds and sandboxes: `WORKFLOOR_HOME`, or the platform's user data folder."""
    if chosen := os.environ.get("WORKFLOOR_HOME"):
        return Path(chosen).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("workfloor", appauthor=False)


def in_memory(image: bytes | None = None) -> State:
    """A private state, empty or holding a copy of the image."""
    connection = _connect(":memory:")
    if image is None:
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    else:
        connection.deserialize(image)
    return State(connection)


def open_file(path: Path) -> State:
    """Open a state file that other processes may be writing too.

    Raises:
        InputError: The file is missing.
        DamagedStateError: It is not a state file, or cannot be read.
        VersionError: It has a newer format.
    """
    if not path.is_file():
        raise InputError(f"There is no {path.name} in {path.parent}. Make an episode with `workfloor start TASK DIR`.")
    with reporting_damage(path):
        connection = _connect(f"{path.absolute().as_uri()}?mode=rw")
        try:
            _check_format(connection, path)
            connection.execute("PRAGMA synchronous = NORMAL")
        except BaseException:
            connection.close()
            raise
    return State(connection)


def snapshot(path: Path) -> State:
    """A verified copy in memory of a state file as it is now. Raises as `open_file` does."""
    copy = in_memory()
    try:
        with closing(open_file(path).connection) as source, reporting_damage(path):
            source.backup(copy.connection)
            verdict = copy.value("PRAGMA quick_check(1)")
        # A value that a constraint forbids was put there by hand, which is for the comparison to find.
        if verdict != "ok" and not verdict.startswith(("CHECK constraint", "NULL value")):
            raise DamagedStateError(f"{path} is damaged: {' '.join(verdict.split())}")
    except BaseException:
        copy.connection.close()
        raise
    return copy


def save_file(state: State, path: Path) -> None:
    """Write a committed state to a file in WAL mode, which appears whole or not at all."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.{id(state)}")
    try:
        with closing(sqlite3.connect(draft)) as target:
            state.connection.backup(target)
            target.execute("PRAGMA journal_mode = WAL")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def differences(one: State, other: State) -> list[str]:
    """The names of the tables whose rows differ, and `schema` if the definitions do."""
    definitions = (
        "SELECT type, name, iif(type = 'trigger', sql, '') AS body FROM sqlite_master "
        "WHERE name NOT GLOB 'sqlite_*' ORDER BY name"
    )
    if one.query(definitions) != other.query(definitions):
        return ["schema"]
    # A search index lies in segments that depend on when it was flushed. What it found is in the call log.
    tables = [row["name"] for row in one.query(definitions) if row["type"] == "table"]
    return [name for name in tables if not name.startswith("_search_") and _rows(one, name) != _rows(other, name)]


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    """Turn SQLite's complaints about a file into errors that name it."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _DAMAGE_CODES or str(error).startswith("no such table: _"):
            raise DamagedStateError(f"{path} is damaged: {error}.") from None
        if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL):
            raise InputError(f"{path} cannot be used: {error}.") from None
        raise


def _connect(name: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        name, uri=True, isolation_level=None, check_same_thread=False, timeout=BUSY_SECONDS, cached_statements=1024
    )
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA temp_store = MEMORY")
    return connection


def _check_format(connection: sqlite3.Connection, path: Path) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise DamagedStateError(f"{path} is damaged, or is not a Workfloor state.")
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise VersionError(
            f"{path} has format version {version}, which is newer than the {FORMAT_VERSION} that this Workfloor reads. "
            "Upgrade Workfloor to open it."
        )
    connection.execute("SELECT 1 FROM _meta, _calls, _changes, _sequences LIMIT 1")


def _rows(state: State, table: str) -> set[tuple[object, ...]]:
    # Read as bytes, because text that was edited by hand need not be UTF-8.
    state.connection.text_factory = bytes
    try:
        return set(state.connection.execute(f"SELECT * FROM {table}"))
    finally:
        state.connection.text_factory = str
