"""Where calibrations are kept: shipped for the pinned tasks, and under the home folder for any other."""

import hashlib
import json
import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workfloor import policies, servers, shared_state
from workfloor.scenarios.fingerprint import source_hash
from workfloor.scenarios.store import library, shelf
from workfloor.scenarios.store.calibration import Calibration, calibrate
from workfloor.scenarios.store.keeping import write_whole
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
    found = at_hand(task) or made_and_kept(task)
    for warning in warnings_of(task, found):
        logger.warning("%s", warning)
    return found


def at_hand(task: "StoreTask") -> Calibration | None:
    return shipped_for(task) or _kept(task)


def made_and_kept(task: "StoreTask") -> Calibration:
    made = calibrate(task)
    keep(task, made)
    return made


def warnings_of(task: "StoreTask", calibration: Calibration) -> list[str]:
    return [f"Warning: on {task.info.id}, {warning}." for warning in calibration.warnings]


def shipped_for(task: "StoreTask") -> Calibration | None:
    found = shipped().get(task.info.id)
    # Code can make a task that has a pinned id and other terms.
    return found if found and task.scenario == library.find_scenario(task.info.family) else None


@cache
def shipped() -> Mapping[str, Calibration]:
    """None of them, if the store has changed since they were made."""
    stored = json.loads(SHIPPED.read_bytes())
    if stored["version"] != store_version():
        return {}
    return {task_id: Calibration.from_json(each) for task_id, each in stored["tasks"].items()}


def ship(calibrations: Mapping[str, Calibration]) -> None:
    """Write the file that is shipped, with a line for each task."""
    lines = ",\n".join(f"{_compact(key)}:{_compact(each.as_json())}" for key, each in sorted(calibrations.items()))
    write_whole(SHIPPED, f'{{"version":"{store_version()}","tasks":{{\n{lines}\n}}}}\n')
    shipped.cache_clear()


def keep(task: "StoreTask", calibration: Calibration) -> None:
    body = _compact(calibration.as_json())
    # A home that cannot be written costs only time.
    with suppress(OSError):
        write_whole(_kept_at(task), f'{{"seal":"{_seal(task, body)}","anchors":{body}}}\n')


def siblings(task: "StoreTask") -> list["StoreTask"]:
    """The same scenario on its other pinned seeds."""
    info, seeds = task.info, shelf.SEEDS[task.scenario.split]
    others = (replace(info, id=f"store/{info.family}/{seed}", number=seed) for seed in seeds if seed != info.number)
    return [replace(task, info=each) for each in others]


def _kept_at(task: "StoreTask") -> Path:
    return storage.home() / "calibrations" / store_version() / task.scenario.digest / f"{task.info.number}.json"


def _kept(task: "StoreTask") -> Calibration | None:
    try:
        stored = json.loads(_kept_at(task).read_bytes())
        is_whole = stored["seal"] == _seal(task, _compact(stored["anchors"]))
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return None
    return Calibration.from_json(stored["anchors"]) if is_whole else None


def _seal(task: "StoreTask", body: str) -> str:
    """One changed digit, or another task's file, would still parse, and would move the pass mark."""
    return hashlib.sha256(f"{store_version()}/{task.scenario.digest}/{task.info.number}/{body}".encode()).hexdigest()


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))
