"""`workfloor import tau2`: everything is checked and built first, and only then published."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from workfloor.policies.service.roles import AGENT
from workfloor.scenarios.images import kept_image
from workfloor.scenarios.tau2 import library, worlds
from workfloor.scenarios.tau2.definitions import Definition, check_gold, read_splits, read_tasks
from workfloor.scenarios.tau2.library import DB, DOMAINS, POLICY, SPLITS, TASKS, Edition
from workfloor.scenarios.tau2.records import keep_opening_records
from workfloor.scenarios.tau2.source import find_domains, naming, read_json, read_text
from workfloor.servers.assignment import Assignment
from workfloor.servers.dispatcher import Dispatcher
from workfloor.servers.registry import load_server
from workfloor.shared_state.errors import DamagedStateError, InputError
from workfloor.shared_state.storage import in_memory

MOST_FAILING = 0.25
"""The share of a domain's gold calls that may fail. In τ²-bench 1.0.1, 3% of retail's do."""


@dataclass(frozen=True)
class Imported:
    edition: Edition
    splits: Mapping[int, str]
    """Each task's split, by its number."""
    earlier: Edition | None
    """What was in use before."""


@dataclass(frozen=True)
class _Checked:
    edition: Edition
    splits: Mapping[int, str]
    texts: Mapping[str, str]
    image: bytes


def import_folder(folder: Path) -> list[Imported]:
    """Add the retail and airline tasks of a τ²-bench checkout, in place of any that were imported before.

    Raises:
        InputError: A file is missing or cannot be used, or the home cannot be written. An earlier import is left whole.
    """
    root = find_domains(folder)
    earlier: Mapping[str, Edition] = {}
    # Importing is how a damaged index is mended. One of a newer format is left alone.
    with suppress(DamagedStateError):
        earlier = library.editions()
    checked = [_check(root / domain, domain) for domain in DOMAINS]
    for each in checked:
        kept_image(worlds.kept_path(each.edition, "world"), partial(bytes, each.image))
        keep_opening_records(each.edition)
    library.publish({each.edition: each.texts for each in checked})
    return [Imported(each.edition, each.splits, earlier.get(each.edition.domain)) for each in checked]


def _check(folder: Path, domain: str) -> _Checked:
    parameters = {name: [each.name for each in tool.parameters] for name, tool in load_server(domain).tools.items()}
    parsed = {}
    with naming(folder / TASKS):
        parsed[TASKS] = read_json(folder / TASKS)
        tasks = read_tasks(parsed[TASKS])
        check_gold(tasks, parameters)
    with naming(folder / SPLITS):
        parsed[SPLITS] = read_json(folder / SPLITS)
        splits = read_splits(parsed[SPLITS], tasks)
    with naming(folder / POLICY):
        policy = read_text(folder / POLICY)
    with naming(folder / DB):
        parsed[DB] = read_json(folder / DB)
        # Written afresh, so that how a file was laid out changes nothing. The order of keys is part of the data.
        texts = {name: json.dumps(value, separators=(",", ":")) for name, value in parsed.items()} | {POLICY: policy}
        edition = Edition(domain, hashlib.sha256("\0".join(texts.values()).encode()).hexdigest()[:16])
        image = worlds.build(edition, parsed[DB], policy)
        _require_fit(domain, image, tasks.values())
        return _Checked(edition, splits, texts, image)


def _require_fit(domain: str, image: bytes, tasks: Iterable[Definition]) -> None:
    """A gold call that fails is ignored, so on the wrong database doing nothing would pass every task."""
    state, worked = in_memory(image), []
    with closing(state.connection):
        dispatcher = Dispatcher(state, Assignment(worlds.board_of(domain).agent_id, {domain: AGENT}))
        for task in tasks:
            with state.savepoint(keep=False):
                worked += [dispatcher.call(tool, arguments).ok for tool, arguments in task.gold]
    if worked.count(False) > MOST_FAILING * len(worked):
        raise InputError(
            f"it does not go with {TASKS}: {worked.count(False)} of the {len(worked)} gold calls fail on it."
        )
