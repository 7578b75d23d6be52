"""What an acting user may see and do. Roles are always enforced."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from workfloor.shared_state.schema import Table


@dataclass(frozen=True)
class Permission:
    """What a tool declares that it needs. The words complete "may ..." in the handbook."""

    words: str


@dataclass(frozen=True)
class Scope:
    """Some rows of a table: an SQL condition on the row `t`, in which `:me` is the acting user's id."""

    sql: str
    words: str = ""


EVERY_ROW = Scope("1")


@dataclass(frozen=True, eq=False)
class Role:
    name: str
    permissions: tuple[Permission, ...]
    """Which tools are listed and may be called."""
    sees: Mapping[Table, Scope]
    """The rows that exist for this role. A table that is left out has none."""
    edits: Mapping[Table, Scope] = field(default_factory=dict)
    """Narrows the rows that its tools may change. A table that is left out follows its parent, if it has one."""
    hidden: Mapping[Table, tuple[str, ...]] = field(default_factory=dict)
    """Columns that are in no result and cannot be filtered on, searched or set."""
    locked: Mapping[Table, tuple[str, ...]] = field(default_factory=dict)
    """Columns that can be read and cannot be set."""
