"""How a domain declares its tables.

One declaration gives the SQL definition (see `ddl`), the schema of every tool argument that fills a column, and what
the grader needs to know of a changed row.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

Row = dict[str, Any]
Kind = Literal["text", "integer", "flag", "moment", "day"]

LINE = 160
PARAGRAPH = 2000

TABLES: dict[str, "Table"] = {}
"""The tables of every domain that has been imported, by name."""


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    doc: str = ""
    optional: bool = False
    default: Any = None
    choices: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    """The names of the tables that a value may refer to."""
    minimum: int = 0
    maximum: int = LINE
    """The largest integer, or the most characters."""
    stamp: bool = False
    """The system keeps it as a consequence of other edits, so a change to it is never damage by itself."""
    indexed: bool = False
    table: str = ""


def line(name: str, doc: str = "", *, optional: bool = False, indexed: bool = False) -> Column:
    return Column(name, "text", doc, optional, indexed=indexed)


def paragraph(name: str, doc: str = "", *, optional: bool = False) -> Column:
    return Column(name, "text", doc, optional, maximum=PARAGRAPH)


def choice(
    name: str,
    choices: Sequence[str],
    doc: str = "",
    *,
    default: str | None = None,
    optional: bool = False,
    indexed: bool = False,
) -> Column:
    return Column(name, "text", doc, optional, default, tuple(choices), indexed=indexed)


def integer(name: str, doc: str = "", *, minimum: int = 0, maximum: int = 10**12, default: int | None = None) -> Column:
    return Column(name, "integer", doc, default=default, minimum=minimum, maximum=maximum)


def flag(name: str, doc: str = "", *, default: bool | None = False, indexed: bool = False) -> Column:
    return Column(name, "flag", doc, default=default, indexed=indexed)


def moment(name: str, doc: str = "", *, optional: bool = False, indexed: bool = False) -> Column:
    return Column(name, "moment", doc, optional, indexed=indexed)


def day(name: str, doc: str = "", *, optional: bool = False, indexed: bool = False) -> Column:
    return Column(name, "day", doc, optional, indexed=indexed)


def ref(name: str, target: "Table | str | tuple[Table, ...]", doc: str = "", *, optional: bool = False) -> Column:
    """A foreign key. Name a table that is declared later; give several where the id's prefix tells which is meant."""
    targets = target if isinstance(target, tuple) else (target,)
    names = tuple(each if isinstance(each, str) else each.name for each in targets)
    return Column(name, "text", doc, optional, targets=names, maximum=40, indexed=True)


def stamp(column: Column) -> Column:
    return replace(column, stamp=True)


class Table:
    """A kind of record. Each row has a text `id` that starts with the table's prefix.

    Args:
        noun: What a message calls one row.
        label: The column shown beside an id that refers to this table.
        search: The columns that full-text search covers.
        unique: Columns whose values no two rows share.
        parent: The column naming the record that a row is a part of. Who may edit that record may edit the row.
        lasting: A row grants access or reaches a person, so undoing a change to it does not take the change back.
        void: Values that withdraw a row which cannot be deleted.
    """

    name: str
    prefix: str

    def __init__(
        self,
        name: str,
        prefix: str,
        noun: str,
        *columns: Column,
        label: str | None = None,
        search: Sequence[str] = (),
        unique: Sequence[str] = (),
        parent: str | None = None,
        lasting: bool = False,
        void: Mapping[str, Any] | None = None,
    ) -> None:
        for other in TABLES.values():
            if other.name == name or other.prefix == prefix:
                raise ValueError(f"Table {name} shares its name or its prefix with {other.name}.")
        self.name, self.prefix, self.noun = name, prefix, noun
        self.columns = {column.name: replace(column, table=name) for column in (line("id"), *columns)}
        self.label, self.search, self.unique = label, tuple(search), tuple(unique)
        self.parent, self.lasting, self.void = parent, lasting, dict(void or {})
        self.names = tuple(self.columns)
        self.defaults: Row = {key: column.default for key, column in self.columns.items()}
        self.stamps = frozenset(key for key, column in self.columns.items() if column.stamp)
        TABLES[name] = self

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def __repr__(self) -> str:
        return f"<table {self.name}>"

    def id(self, number: int) -> str:
        return f"{self.prefix}{number:07d}"

    def owns(self, key: str) -> bool:
        """Whether an id has this table's prefix."""
        return key[:-7] == self.prefix


def table_of(key: str) -> Table:
    """The table that a well-formed id belongs to."""
    for table in TABLES.values():
        if table.owns(key):
            return table
    raise KeyError(key)
