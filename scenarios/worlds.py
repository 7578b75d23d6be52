"""The seeded companies as SQLite images, built on first use and kept under Workfloor's home folder."""

import hashlib
import os
import random
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from functools import cache
from pathlib import Path

from workfloor.policies.itsm import values
from workfloor.scenarios.company.firms import FIRMS, Firm
from workfloor.scenarios.fingerprint import source_hash
from workfloor.shared_state import storage
from workfloor.shared_state.errors import InputError, unknown

_DIGEST_BYTES = hashlib.sha256().digest_size

_images: dict[str, bytes] = {}
_lock = threading.Lock()


def world_image(firm_key: str) -> bytes:
    """The serialized database of one company, ready for `storage.in_memory`.

    Raises:
        InputError: There is no such firm, or the home folder cannot be written.
    """
    if firm_key not in FIRMS:
        raise InputError(unknown("firm", firm_key, FIRMS))
    with _lock:
        if firm_key not in _images:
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


def kept_image(path: Path, build: Callable[[], bytes]) -> bytes:
    """Raises InputError if the image has to be built and cannot be written."""
    folder = path.parent
    if image := _read(path):
        return image
    try:
        folder.mkdir(parents=True, exist_ok=True)
        image = build()
        _publish(image, path)
    except OSError as error:
        raise InputError(
            f"Worlds cannot be kept in {folder}: {error.strerror}. Set WORKFLOOR_HOME to a writable folder."
        ) from None
    return image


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


def _read(path: Path) -> bytes | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    image, digest = content[:-_DIGEST_BYTES], content[-_DIGEST_BYTES:]
    return image if hashlib.sha256(image).digest() == digest else None


def _publish(image: bytes, path: Path) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    try:
        draft.write_bytes(image + hashlib.sha256(image).digest())
        if _read(path):
            return
        if path.exists():
            # Windows will not replace a read-only file.
            path.chmod(0o644)
        draft.replace(path)
        path.chmod(0o444)
    finally:
        draft.unlink(missing_ok=True)
