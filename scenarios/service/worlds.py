"""Building a customer service world, our own or an imported one."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path

from workfloor import policies, scenarios, shared_state
from workfloor.scenarios.fingerprint import source_hash
from workfloor.scenarios.images import kept_image
from workfloor.shared_state import storage
from workfloor.shared_state.schema import Table
from workfloor.shared_state.service.tables import Switchboard
from workfloor.shared_state.state import State

LAST_SEEDED = 8_999_999
"""No seeded or planted id has a higher number, and those that tools make come after it."""


def kept_world(domain: str, name: str, build: Callable[[], bytes]) -> bytes:
    """One of our own worlds, built on first use. Raises InputError if the home folder cannot be written."""
    return kept_image(storage.home() / "worlds" / f"{domain}-{name}-{_version(domain)}.world", build)


def build_world(
    tables: Sequence[Table],
    board: Switchboard,
    fill: Callable[[State], None],
    *,
    company: str,
    now: str,
    policy: Mapping[str, object],
) -> bytes:
    # Imported here so that a process which finds its world on disk does not load SQLAlchemy.
    from workfloor.shared_state import ddl

    state = storage.in_memory()
    with closing(state.connection) as connection:
        connection.execute("BEGIN")
        ddl.create_tables(connection, tables)
        for name, value in {"now": now, "company": company, "policy": policy}.items():
            state.set_meta(name, value)
        state.start_sequences(dict.fromkeys(tables, 0))
        state.insert(board.staff, name="The agent", title="Customer service")
        fill(state)
        state.start_sequences(dict.fromkeys(tables, LAST_SEEDED))
        if dangling := state.query("PRAGMA foreign_key_check"):
            raise RuntimeError(f"The world of {company} has dangling references: {dangling[:3]}")
        ddl.optimise(connection, tables)
        ddl.log_changes(connection, tables)
        connection.execute("COMMIT")
        return connection.serialize()


@cache
def _version(domain: str) -> str:
    state, policy, scenario = (Path(package.__path__[0]) for package in (shared_state, policies, scenarios))
    tables = (*sorted(state.glob("*.py")), state / "service", state / domain)
    words = scenario / "company" / "names.toml"
    return source_hash(*tables, policy / domain / "values.py", scenario / domain / "world", words, Path(__file__))
