"""The seeded companies as SQLite images, built on first use and kept under Workfloor's home folder."""

import importlib
import random
import threading
from contextlib import closing
from dataclasses import asdict
from functools import cache
from pathlib import Path

from workfloor.policies.itsm import values
from workfloor.scenarios.company.firms import FIRMS, Firm
from workfloor.scenarios.fingerprint import source_hash
from workfloor.scenarios.images import kept_image
from workfloor.shared_state import storage
from workfloor.shared_state.errors import InputError, unknown

_images: dict[str, bytes] = {}
_lock = threading.Lock()


def world_image(firm_key: str) -> bytes:
    """The serialized database of one company, ready for `storage.in_memory`.

    The key `DOMAIN/NAME` stands for `image(NAME)` of the module `workfloor.scenarios.DOMAIN.worlds`.

    Raises:
        InputError: There is no such firm, or the home folder cannot be written.
    """
    domain, _, name = firm_key.partition("/")
    if not name and firm_key not in FIRMS:
        raise InputError(unknown("firm", firm_key, FIRMS))
    with _lock:
        if name and firm_key not in _images:
            _images[firm_key] = importlib.import_module(f"workfloor.scenarios.{domain}.worlds").image(name)
        elif firm_key not in _images:
            _images[firm_key] = stored_image(FIRMS[firm_key], storage.home() / "worlds")
        return _images[firm_key]


@cache
def world_version() -> str:
    """A hash of everything that decides what is in a world."""
    here, rules = Path(__file__).parent, Path(values.__file__).parent
    # The history asks the handbook's own functions who approves what.
    asked = (rules / name for name in ("values.py", "common.py", "changes.py", "requests.py"))
    state = Path(storage.__file__).parent
    tables = (*sorted(state.glob("*.py")), state / "company", state / "itsm")
    return source_hash(*tables, *asked, here / "company", here / "itsm" / "world", Path(__file__))


def stored_image(firm: Firm, folder: Path) -> bytes:
    """The image kept in the folder. One that is missing or damaged is built and put there first."""
    return kept_image(folder / f"{firm.key}-{world_version()}.world", lambda: build_image(firm))


def build_image(firm: Firm) -> bytes:
    """Seed a company from nothing."""
    # Imported here so that a process which finds its world on disk loads neither SQLAlchemy nor the generators.
    from workfloor.scenarios.company.directory import seed_directory
    from workfloor.scenarios.company.planter import last_number
    from workfloor.scenarios.itsm.world.history import seed_itsm
    from workfloor.shared_state import ddl
    from workfloor.shared_state.company import tables as company
    from workfloor.shared_state.itsm import tables as itsm

    tables = (*company.ALL, *itsm.ALL)
    state = storage.in_memory()
    with closing(state.connection) as connection:
        connection.execute("BEGIN")
        ddl.create_tables(connection, tables)
        state.set_meta("now", firm.now)
        state.set_meta("company", firm.name)
        state.set_meta("firm", firm.key)
        state.set_meta("policy", {"itsm": asdict(firm.itsm)})
        seed_directory(state, random.Random(f"{firm.seed}/directory"))
        seed_itsm(state, random.Random(f"{firm.seed}/itsm"))
        state.start_sequences({table: last_number(table) for table in tables})
        if dangling := state.query("PRAGMA foreign_key_check"):
            raise RuntimeError(f"The world of {firm.key} has dangling references: {dangling[:3]}")
        ddl.optimise(connection, tables)
        ddl.log_changes(connection, tables)
        connection.execute("COMMIT")
        return connection.serialize()
