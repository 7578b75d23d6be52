"""The length of each task's reference solution, kept between commands because finding it means solving the task."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from workfloor.scenarios.solver import reference_length
from workfloor.scenarios.stored import content_version
from workfloor.shared_state.storage import home


def count_steps(task_ids: Sequence[str]) -> dict[str, int]:
    path = home() / "steps" / f"{content_version()}.json"
    known = _read(path)
    if missing := {task_id: reference_length(task_id) for task_id in task_ids if task_id not in known}:
        known |= missing
        # A home that cannot be written costs only time.
        with suppress(OSError):
            _write(path, known)
    return known


def _read(path: Path) -> dict[str, int]:
    try:
        stored = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return {key: steps for key, steps in stored.items() if type(steps) is int} if isinstance(stored, dict) else {}


def _write(path: Path, steps: dict[str, int]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_text(json.dumps(steps), encoding="utf-8")
    draft.replace(path)
