"""Built shops, kept under Workfloor's home folder."""

import threading
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from workfloor import scenarios, servers, shared_state
from workfloor.scenarios.fingerprint import source_hash
from workfloor.scenarios.images import kept_image
from workfloor.shared_state import storage

KEPT_ON_DISK = 48
"""Any seed has a shop, of about 6 MB, so the oldest make way."""

_lock = threading.Lock()


def shop_image(seed: int, opening: str) -> bytes:
    """Raises InputError if the home folder cannot be written."""
    with _lock:
        return _image(storage.home() / "worlds" / "store", seed, opening)


@cache
def shop_version() -> str:
    """A hash of everything that decides what is in a shop."""
    state, server, scenario = (Path(package.__path__[0]) for package in (shared_state, servers, scenarios))
    core = (state / name for name in ("ddl.py", "schema.py", "state.py", "clock.py"))
    names = scenario / "company" / "names.toml"
    return source_hash(*core, state / "store", server / "store" / "market", Path(__file__).parent, names)


@lru_cache(maxsize=4)
def _image(folder: Path, seed: int, opening: str) -> bytes:
    def build() -> bytes:
        from workfloor.scenarios.store.world.build import build_image

        _make_room(folder)
        return build_image(seed, opening)

    return kept_image(folder / f"{seed}-{opening[:10]}-{shop_version()}.world", build)


def _make_room(folder: Path) -> None:
    # Another process may be removing the same files.
    with suppress(OSError):
        for path in sorted(folder.glob("*.world"), key=lambda each: -each.stat().st_mtime)[KEPT_ON_DISK - 1 :]:
            path.chmod(0o644)
            path.unlink()
