"""Where calibrations are kept: shipped for the pinned tasks, and under the home folder for any other."""

import json
import logging
import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workfloor import policies, servers, shared_state
from workfloor.scenarios.fingerprint import source_hash
from workfloor.scenarios.store import shelf
from workfloor.scenarios.store.calibration import Calibration, calibrate
from workfloor.scenarios.store.world.images import shop_version
from workfloor.shared_state import storage

if TYPE_CHECKING:
    from workfloor.scenarios.store.task import StoreTask

SHIPPED = Path(__file__).with_name("calibrations.json")

logger = logging.getLogger("workfloor")


@cache
def store_version() -> str:
    """A hash of the store's own code and scenarios, which decide what the anchors achieve."""
    folders = (Path(package.__path__[0]) / "store" for package in (shared_state, policies, servers))
    return source_hash(*folders, Path(__file__).parent) + shop_version()[:4]


def calibration_of(task: "StoreTask") -> Calibration:
    """A task that has none yet is calibrated now. Warns if its anchors lie too close."""
    found = shipped().get(task.info.id) or _read(_kept_at(task))
    if found is None:
        found = calibrate(task)
        keep(task, found)
    for warning in found.warnings:
        logger.warning("Warning: on %s, %s.", task.info.id, warning)
    return found


@cache
def shipped() -> Mapping[str, Calibration]:
    """None of them, if the store has changed since they were made."""
    stored = json.loads(SHIPPED.read_bytes())
    if stored["version"] != store_version():
        return {}
    return {task_id: Calibration.from_json(each) for task_id, each in stored["tasks"].items()}


def ship(calibrations: Mapping[str, Calibration], path: Path = SHIPPED) -> None:
    """Write the file that is shipped, with a line for each task."""
    lines = ",\n".join(f"{_compact(key)}:{_compact(each.as_json())}" for key, each in sorted(calibrations.items()))
    _write(path, f'{{"version":"{store_version()}","tasks":{{\n{lines}\n}}}}\n')


def keep(task: "StoreTask", calibration: Calibration) -> None:
    # A home that cannot be written costs only time.
    with suppress(OSError):
        _write(_kept_at(task), _compact(calibration.as_json()))


def siblings(task: "StoreTask") -> list["StoreTask"]:
    """The same scenario on its other pinned seeds."""
    info, seeds = task.info, shelf.SEEDS[task.scenario.split]
    others = (replace(info, id=f"store/{info.family}/{seed}", number=seed) for seed in seeds if seed != info.number)
    return [shelf.load(each) for each in others]


def _kept_at(task: "StoreTask") -> Path:
    return storage.home() / "calibrations" / store_version() / task.info.family / f"{task.info.number}.json"


def _read(path: Path) -> Calibration | None:
    try:
        return Calibration.from_json(json.loads(path.read_bytes()))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))
