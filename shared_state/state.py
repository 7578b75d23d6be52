"""An open state: thin, unrestricted access to the rows of one world."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any

from workfloor.shared_state.changes import UNLOGGED, Change, last_change, net
from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import TABLES, Row, Table


class State:
    """Reads and writes rows on a connection whose transactions the caller manages."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    @cached_property
    def now(self) -> str:
        """The simulated moment. A company's clock stands still. A world that moves sets this before each call."""
        return str(self.meta("now"))

    @property
    def today(self) -> str:
        return self.now[:10]

    @cached_property
    def company(self) -> str:
        return str(self.meta("company"))

    @cached_property
    def policy(self) -> str:
        """The values that this company gives to its rules, as JSON with one key for each domain."""
        return json.dumps(self.meta("policy"))

    def meta(self, name: str) -> Any:
        text = self.value("SELECT value FROM _meta WHERE name = ?", name)
        return None if text is None else json.loads(text)

    def set_meta(self, name: str, value: object) -> None:
        self.connection.execute("INSERT OR REPLACE INTO _meta VALUES (?, ?)", (name, json.dumps(value)))

    def get(self, table: Table, key: str) -> Row:
        """The row with this id.

        Raises:
            KeyError: There is none. Ids that come from an agent are checked before they get here.
        """
        values = self.connection.execute(_select(table, (("id", 1),)), (key,)).fetchone()
        if values is None:
            raise KeyError(f"{table.name} has no row {key!r}")
        return dict(zip(table.names, values, strict=True))

    def find(self, table: Table, /, **equal: Any) -> list[Row]:
        """The rows with these values, by id. A tuple stands for any of its members, and None for no value."""
        shape: list[tuple[str, int]] = []
        parameters: list[object] = []
        for name, value in equal.items():
            values = value if isinstance(value, tuple) else (value,)
            shape.append((name, len(values)))
            parameters.extend(values)
        rows = self.connection.execute(_select(table, tuple(shape)), parameters)
        return [dict(zip(table.names, values, strict=True)) for values in rows]

    def first(self, table: Table, /, **equal: Any) -> Row | None:
        rows = self.find(table, **equal)
        return rows[0] if rows else None

    def query(self, sql: str, *parameters: object) -> list[Row]:
        cursor = self.connection.execute(sql, parameters)
        names = [description[0] for description in cursor.description]
        return [dict(zip(names, values, strict=True)) for values in cursor]

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        values = self.connection.execute(sql, parameters).fetchone()
        return values[0] if values else None

    def insert(self, table: Table, /, **values: Any) -> Row:
        """Add a row. The id, `created_at` and `updated_at` are filled in unless given.

        Raises:
            Invalid: Another row has the same unique values.
        """
        row = table.defaults | values
        if len(row) != len(table.names):
            raise KeyError(f"{table.name} has no column {sorted(row.keys() - table.names)}")
        if row["id"] is None:
            row["id"] = self._next_id(table)
        for name in ("created_at", "updated_at"):
            if name in row and row[name] is None:
                row[name] = self.now
        self._write(table, _insert(table), tuple(row.values()))
        return row

    def update(self, table: Table, key: str, /, **values: Any) -> Row:
        """Change a row and return it. If it has these values already, nothing is written.

        Raises:
            Invalid: Another row has the same unique values.
        """
        row = self.get(table, key)
        changed = {name: value for name, value in values.items() if row[name] != value}
        if changed:
            if "updated_at" in row and "updated_at" not in values:
                changed["updated_at"] = self.now
            self._write(table, _update(table, tuple(changed)), (*changed.values(), key))
        return row | changed

    def delete(self, table: Table, key: str) -> None:
        self.connection.execute(_delete(table), (key,))

    @contextmanager
    def automatically(self) -> Iterator[None]:
        """Mark the changes made inside as the system's own. The grader judges what caused them instead."""
        start = last_change(self.connection)
        yield
        self.connection.execute("UPDATE _changes SET automatic = 1 WHERE seq > ?", (start,))

    @contextmanager
    def savepoint(self, *, keep: bool = True) -> Iterator[None]:
        """Undo what is written inside if it raises. Without `keep`, undo it in any case."""
        self.connection.execute("SAVEPOINT step")
        try:
            yield
        except BaseException:
            keep = False
            raise
        finally:
            # A failing disk can have ended the whole transaction.
            if self.connection.in_transaction:
                if not keep:
                    self.connection.execute("ROLLBACK TO step")
                self.connection.execute("RELEASE step")

    def skip_ids(self, count: int) -> None:
        """Leave the next ids of every table unused."""
        self.connection.execute("UPDATE _sequences SET last = last + ?", (count,))

    def start_sequences(self, last: Mapping[Table, int]) -> None:
        """Set the number after which each table's new ids begin."""
        pairs = [(table.name, number) for table, number in last.items()]
        self.connection.executemany("INSERT OR REPLACE INTO _sequences VALUES (?, ?)", pairs)

    def _next_id(self, table: Table) -> str:
        self.connection.execute("UPDATE _sequences SET last = last + 1 WHERE name = ?", (table.name,))
        return table.id(self.value("SELECT last FROM _sequences WHERE name = ?", table.name))

    def _write(self, table: Table, sql: str, parameters: tuple[object, ...]) -> None:
        try:
            self.connection.execute(sql, parameters)
        except sqlite3.IntegrityError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_CONSTRAINT_UNIQUE:
                raise
            raise Invalid(f"Another {table.noun} has the same {' and '.join(table.unique)}. Use that one.") from None


def statements(changes: Iterable[Change]) -> Iterator[tuple[str, tuple[Any, ...]]]:
    """The SQL that brings about, unlogged, the net effect of changes made on another copy of a world.

    A table's new rows go in one statement, because each statement flushes a search index. Tables go in the order of
    their declaration, which puts a row after those that it refers to.
    """
    by_table: dict[Table, list[Change]] = {table: [] for table in TABLES.values()}
    for change in net(changes):
        by_table[TABLES[change.table]].append(change)
    yield f"INSERT INTO _meta VALUES ('{UNLOGGED}', 'true')", ()
    for table, own in by_table.items():
        yield from ((_delete(table), (change.id,)) for change in own if change.deleted)
        if added := [change.row for change in own if change.created]:
            yield _insert(table, len(added)), tuple(value for row in added for value in row.values())
        for change in own:
            if change.before and change.after:
                names = tuple(change.columns())
                yield _update(table, names), (*(change.after[name] for name in names), change.id)
    yield f"DELETE FROM _meta WHERE name = '{UNLOGGED}'", ()


@cache
def _select(table: Table, shape: tuple[tuple[str, int], ...]) -> str:
    tests = [f"{name} IS ?" if count == 1 else f"{name} IN ({', '.join('?' * count)})" for name, count in shape]
    # The plus stops SQLite from walking the whole primary key to save itself a sort.
    order = "" if shape == (("id", 1),) else " ORDER BY +id"
    return f"SELECT {', '.join(table.names)} FROM {table.name} WHERE {' AND '.join(tests) or 1}{order}"


@cache
def _insert(table: Table, rows: int = 1) -> str:
    row = f"({', '.join('?' * len(table.names))})"
    return f"INSERT INTO {table.name} ({', '.join(table.names)}) VALUES {', '.join([row] * rows)}"


@cache
def _update(table: Table, names: tuple[str, ...]) -> str:
    return f"UPDATE {table.name} SET {', '.join(f'{name} = ?' for name in names)} WHERE id = ?"


def _delete(table: Table) -> str:
    return f"DELETE FROM {table.name} WHERE id = ?"
