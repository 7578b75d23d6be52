"""The part of a Ray run that is on each node. Ray makes an actor of `Worker`; nothing here imports Ray."""

import asyncio
import hashlib
import logging
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from workfloor.harness.carried_scenarios import learn_scenarios, scenario_texts
from workfloor.harness.play import prepare_term
from workfloor.harness.redaction import redact
from workfloor.harness.runner import Player, open_local_player
from workfloor.harness.runs import Record
from workfloor.harness.settings import Settings
from workfloor.harness.side_models import KEY_VARIABLES
from workfloor.scenarios.catalogue import TaskInfo, tasks
from workfloor.scenarios.stored import content_version
from workfloor.scenarios.tau2.library import edition_of
from workfloor.shared_state.errors import InputError

PROVIDERS: Sequence[tuple[str, ...]] = (("ANTHROPIC_", "CLAUDE_CODE_"), ("OPENAI_", "CODEX_"), ("GEMINI_", "GOOGLE_"))
"""How the names of each provider's variables begin."""

_ACCESS = re.compile(r"_(API_KEY|AUTH_TOKEN|OAUTH_TOKEN|BASE_URL|CUSTOM_HEADERS|ORG_ID|PROJECT_ID|MAX_RETRIES)$")


@dataclass(frozen=True)
class Orders:
    """What the driver tells each worker."""

    settings: Settings
    versions: Mapping[str, str]
    folder: str
    files: Mapping[str, str | None]
    """Those of a user's own agent, with the hash of each that must be the same on every node."""
    variables: Mapping[str, str] = field(repr=False)
    run_folder: Path | None = None
    scenarios: Mapping[str, str] = field(default_factory=dict)
    imports: Mapping[str, str] = field(default_factory=dict)
    """The digest of each imported family that the run plays."""

    @classmethod
    def from_here(cls, settings: Settings, run_folder: Path | None = None) -> Self:
        providers = [*PROVIDERS, tuple(KEY_VARIABLES.values())]
        if settings.agent == "opencode" and (named := re.match(r"(\w+)[\w-]*/", settings.model or "")):
            providers.append((f"{named[1].upper()}_",))
        variables = {name: os.environ[name] for provider in providers for name in _names(provider, os.environ)}
        chosen = tasks(settings.pattern)
        scenarios, files = scenario_texts(chosen), _own_files(settings)
        imports = {name: edition_of(name).digest for name in {task.family for task in chosen if task.domain == "tau2"}}
        return cls(settings, _versions(), str(Path.cwd()), files, variables, run_folder, scenarios, imports)


class Worker:
    """Keeps one agent open, and plays any number of episodes at once."""

    def __init__(self) -> None:
        self._closing = asyncio.Event()
        self._playing: set[asyncio.Future[Record]] = set()
        self._holding: asyncio.Task[None] | None = None
        self._player: asyncio.Future[Player]
        self._settings: Settings

    async def open(self, orders: Orders) -> None:
        """Raises InputError if this node would not play the episodes as the driver would."""
        # These are not the constructor's arguments, which Ray would keep, keys and all, in the cluster's own store.
        _require_versions(orders.versions)
        with suppress(OSError):
            os.chdir(orders.folder)
        _require_files(orders.files)
        _require_imports(orders.imports)
        learn_scenarios(orders.scenarios)
        _take_variables(orders.variables)
        _redact_log()
        self._player = asyncio.get_running_loop().create_future()
        self._settings = orders.settings
        self._holding = asyncio.create_task(self._hold(orders.settings, orders.run_folder))
        either: list[asyncio.Future[Any]] = [self._player, self._holding]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if self._holding.done():
            self._holding.result()

    async def prepare(self, task: TaskInfo) -> float:
        """Make ready a task that has a term. Returns the seconds that an episode of it may take."""
        return await prepare_term(self._settings, task)

    async def play(self, task: TaskInfo, trial: int) -> Record:
        playing = asyncio.ensure_future(self._player.result()(task, trial))
        self._playing.add(playing)
        playing.add_done_callback(self._playing.discard)
        return await playing

    async def close(self) -> None:
        """End the episodes in play, and with them their harnesses."""
        self._closing.set()
        if self._holding:
            await asyncio.wait([self._holding])

    async def _hold(self, settings: Settings, run_folder: Path | None) -> None:
        # Each call from the driver is a task of its own, and an agent must be closed by the task that opened it.
        async with open_local_player(settings, run_folder) as player:
            self._player.set_result(player)
            await self._closing.wait()
            for playing in self._playing:
                playing.cancel()
            await asyncio.gather(*self._playing, return_exceptions=True)


class _Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


def _redact_log() -> None:
    """A worker's standard error is one of Ray's log files, and an exception can quote a key."""
    handler, logger = logging.StreamHandler(), logging.getLogger("workfloor")
    handler.setFormatter(_Redacting())
    logger.handlers, logger.propagate = [handler], False


def _versions() -> dict[str, str]:
    return {"Workfloor": version("workfloor"), "content version": content_version()}


def _require_versions(wanted: Mapping[str, str]) -> None:
    for name, own in _versions().items():
        if own != wanted[name]:
            raise InputError(f"It has {name} {own}, and the driver has {wanted[name]}. Install the same on every node.")


def _require_imports(wanted: Mapping[str, str]) -> None:
    for family, digest in wanted.items():
        if edition_of(family).digest != digest:
            raise InputError(f"Its tau2/{family} data differs from the driver's. Import the same on every node.")


def _own_files(settings: Settings) -> dict[str, str | None]:
    source = settings.agent.rpartition(":")[0]
    if source.endswith(".py"):
        return {source: _hash(source)} if Path(source).is_file() else {}
    try:
        words = shlex.split(settings.command or "")
    except ValueError:
        # The agent's own check will say what is wrong with it.
        return {}
    # Not `Path.is_file`, which raises for a word that is too long to be a name.
    return dict.fromkeys(filter(os.path.isfile, words))


def _require_files(files: Mapping[str, str | None]) -> None:
    for name, wanted in files.items():
        if not Path(name).is_file():
            raise InputError(f"It has no {name}. Your agent's files must be at the same path on every node.")
        if wanted and wanted != _hash(name):
            raise InputError(f"Its {name} differs from the driver's. Copy the same file to every node.")


def _hash(name: str) -> str:
    return hashlib.sha256(Path(name).read_bytes()).hexdigest()


def _names(provider: tuple[str, ...], environment: Mapping[str, str]) -> list[str]:
    return [name for name in environment if name.startswith(provider) and _ACCESS.search(name)]


def _take_variables(variables: Mapping[str, str]) -> None:
    # A provider's variables are all the driver's or all the node's, so that no key goes to the other's address.
    for provider in PROVIDERS:
        if any(name.endswith(("_KEY", "_TOKEN", "_URL")) for name in _names(provider, variables)):
            for name in _names(provider, os.environ):
                del os.environ[name]
    os.environ.update(variables)
