"""Turns declared tables into SQLite's definitions, through SQLAlchemy Core.

Only the building of a world imports this module, so no server pays for loading SQLAlchemy.
"""

import sqlite3
from collections.abc import Iterator, Sequence

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite
from sqlalchemy.schema import CreateIndex, CreateTable, SchemaItem

from workfloor.shared_state.changes import UNLOGGED
from workfloor.shared_state.schema import TABLES, Column, Table


def create_tables(connection: sqlite3.Connection, tables: Sequence[Table]) -> None:
    """Make the tables, their indexes, their search indexes and the tables that every state has."""
    metadata = sa.MetaData()
    _define_bookkeeping(metadata)
    for table in tables:
        _define(table, metadata)
    dialect = sqlite.dialect()
    for defined in metadata.tables.values():
        connection.execute(str(CreateTable(defined).compile(dialect=dialect)))
        for index in sorted(defined.indexes, key=lambda each: str(each.name)):
            connection.execute(str(CreateIndex(index).compile(dialect=dialect)))
    for table in tables:
        for statement in _search_index(table):
            connection.execute(statement)


def optimise(connection: sqlite3.Connection, tables: Sequence[Table]) -> None:
    """Once the rows are in, merge each search index and give the query planner its statistics."""
    for index in (f"_search_{table.name}" for table in tables if table.search):
        connection.execute(f"INSERT INTO {index} ({index}) VALUES ('optimize')")
    connection.execute("ANALYZE")


def log_changes(connection: sqlite3.Connection, tables: Sequence[Table]) -> None:
    """From here on, copy each changed row into `_changes`, whoever changes it."""
    for table in tables:
        old, new = _image(table, "old"), _image(table, "new")
        for event, key, before, after in (
            ("INSERT", "new.id", "NULL", new),
            ("UPDATE", "new.id", old, new),
            ("DELETE", "old.id", old, "NULL"),
        ):
            connection.execute(
                f"CREATE TRIGGER _log_{table.name}_{event.lower()} AFTER {event} ON {table.name} "
                f"WHEN NOT EXISTS (SELECT 1 FROM _meta WHERE name = '{UNLOGGED}') BEGIN "
                f"INSERT INTO _changes (table_name, row_id, old_row, new_row) "
                f"VALUES ('{table.name}', {key}, {before}, {after}); END"
            )


def _define_bookkeeping(metadata: sa.MetaData) -> None:
    sa.Table("_meta", metadata, sa.Column("name", sa.Text, primary_key=True), sa.Column("value", sa.Text))
    sa.Table("_sequences", metadata, sa.Column("name", sa.Text, primary_key=True), sa.Column("last", sa.Integer))
    sa.Table(
        "_changes",
        metadata,
        sa.Column("seq", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text) for name in ("table_name", "row_id", "old_row", "new_row")),
        sa.Column("automatic", sa.Integer, server_default=sa.text("0")),
    )
    sa.Table(
        "_calls",
        metadata,
        sa.Column("seq", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text) for name in ("actor", "tool", "arguments", "status", "result", "breaches")),
        sa.Column("spent", sa.Integer),
        sa.Column("last_change", sa.Integer),
    )


def _define(table: Table, metadata: sa.MetaData) -> None:
    items: list[SchemaItem] = [item for column in table.columns.values() for item in _column(column)]
    if table.unique:
        items.append(sa.UniqueConstraint(*table.unique))
    sa.Table(table.name, metadata, *items)


def _column(column: Column) -> Iterator[SchemaItem]:
    sql_type = sa.Integer() if column.kind in ("integer", "flag") else sa.Text()
    yield sa.Column(
        column.name, sql_type, primary_key=column.name == "id", nullable=column.optional, index=column.indexed
    )
    if column.choices:
        yield sa.CheckConstraint(sa.column(column.name).in_(column.choices))
    if len(column.targets) == 1:
        yield sa.ForeignKeyConstraint([column.name], [f"{column.targets[0]}.id"])
        return
    # A reference to one of several tables gets a real foreign key for each, on a generated column.
    for target in column.targets:
        value = f"CASE WHEN {column.name} GLOB '{TABLES[target].prefix}[0-9]*' THEN {column.name} END"
        name = f"_{column.name}_{target}"
        yield sa.Column(name, sa.Text, sa.Computed(value), sa.ForeignKey(f"{target}.id"))
        yield sa.Index(f"ix_{column.table}{name}", name, sqlite_where=sa.text(f"{name} IS NOT NULL"))


def _search_index(table: Table) -> Iterator[str]:
    if not table.search:
        return
    index, names = f"_search_{table.name}", ", ".join(table.search)
    old, new = (", ".join(f"{side}.{name}" for name in table.search) for side in ("old", "new"))
    add = f"INSERT INTO {index} (rowid, {names}) VALUES (new.rowid, {new});"
    remove = f"INSERT INTO {index} ({index}, rowid, {names}) VALUES ('delete', old.rowid, {old});"
    yield (
        f"CREATE VIRTUAL TABLE {index} USING fts5({names}, content={table.name}, columnsize=0, "
        "tokenize='porter unicode61 remove_diacritics 2')"
    )
    yield f"CREATE TRIGGER {index}_insert AFTER INSERT ON {table.name} BEGIN {add} END"
    yield f"CREATE TRIGGER {index}_update AFTER UPDATE OF {names} ON {table.name} BEGIN {remove} {add} END"
    yield f"CREATE TRIGGER {index}_delete AFTER DELETE ON {table.name} BEGIN {remove} END"


def _image(table: Table, side: str) -> str:
    return "json_object(" + ", ".join(f"'{name}', {side}.{name}" for name in table.names) + ")"
