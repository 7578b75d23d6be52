"""Start, gold calls and grade for τ²-bench's tasks, on its databases and on ones ten times as large.

It imports into homes of its own. Run alone, it takes the folder to import as its argument.
"""

import json
import os
import re
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest import mock

from episodes import run_episode

import workfloor
from workfloor.scenarios.solver import Call
from workfloor.scenarios.tau2.importing import import_folder
from workfloor.scenarios.tau2.library import DB, DOMAINS
from workfloor.scenarios.tau2.source import MOST_MEGABYTES, find_domains, read_json

DATA = Path(os.environ.get("WORKFLOOR_TEST_TAU2") or Path(__file__).parents[2] / "shared" / "tau2")
ROUNDS = 7
TIMES = 10

_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


class Costs(NamedTuple):
    """Mean seconds of CPU for one episode. All but `first` take each task's best round."""

    tasks: int
    usual: float
    larger: float
    first: float
    """A task's first episode in a process, which also plays the gold calls to find the right state."""


def measure(data: Path) -> Costs:
    with TemporaryDirectory() as scratch:
        usual, larger = Path(scratch, "usual"), Path(scratch, "larger")
        with _at_home(larger):
            import_folder(enlarge(data, Path(scratch, "data")))
        with _at_home(usual):
            import_folder(data)
            solutions = [(task.id, workfloor.solve(task.id)) for task in workfloor.tasks("tau2/*")]
        # The first episode of each domain loads its world.
        for solution in (solutions[0], solutions[-1]):
            _cpu(usual, *solution)
        first = mean(_cpu(usual, *solution) for solution in solutions[1:-1])
        # A task's two episodes are played side by side, so that a busy moment slows both.
        rounds = [[(_cpu(usual, *each), _cpu(larger, *each)) for each in solutions] for _ in range(ROUNDS)]
    best = [map(min, zip(*pairs, strict=True)) for pairs in zip(*rounds, strict=True)]
    on_usual, on_larger = map(mean, zip(*best, strict=True))
    return Costs(len(solutions), on_usual, on_larger, first)


def enlarge(data: Path, target: Path) -> Path:
    """Write the same tasks over databases that hold each record ten times, the copies under other ids."""
    for domain in DOMAINS:
        source = find_domains(data) / domain
        (target / domain).mkdir(parents=True)
        for name in MOST_MEGABYTES:
            shutil.copyfile(source / name, target / domain / name)
        db = read_json(source / DB)
        # The copies come first, so that a search which reads records in turn has to pass them all.
        parts = [*(_renamed(db, number) for number in range(1, TIMES)), db]
        whole = {name: {key: record for part in parts for key, record in part[name].items()} for name in db}
        (target / domain / DB).write_text(json.dumps(whole), encoding="utf-8")
    return target


def _renamed(db: dict[str, Any], number: int) -> Any:
    """A copy with its own ids, surnames, email addresses and year, so that every gold call has the same result."""
    own = {key for records in db.values() for key in records}
    own |= {item for product in db.get("products", {}).values() for item in product["variants"]}
    own |= {user["email"] for user in db["users"].values()}
    own |= {user["name"]["last_name"] for user in db["users"].values()}
    renamed = {json.dumps(name): json.dumps(f"{name}{number}") for name in own}
    text = json.dumps(db).replace('"2024-', f'"{2024 - number}-')
    return json.loads(_JSON_STRING.sub(lambda found: renamed.get(found[0], found[0]), text))


@contextmanager
def _at_home(home: Path) -> Iterator[None]:
    with mock.patch.dict(os.environ, WORKFLOOR_HOME=str(home)):
        yield


def _cpu(home: Path, task_id: str, calls: Sequence[Call]) -> float:
    with _at_home(home):
        start = time.process_time()
        run_episode(task_id, calls)
        return time.process_time() - start


if __name__ == "__main__":
    costs = measure(Path(sys.argv[1]) if sys.argv[1:] else DATA)
    print(f"{costs.tasks} tasks: {costs.usual * 1000:.2f} ms each, and {costs.first * 1000:.2f} ms the first time")
    print(f"On ten times the data: {costs.larger * 1000:.2f} ms, which is {costs.larger / costs.usual:.2f} times that")
