"""A sandbox: a world that needs no set-up, is not graded, and keeps what is done to it until it is reset."""

import shutil
import sqlite3
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from workfloor.scenarios.stored import STATE_FILE, content_version
from workfloor.servers.assignment import Assignment
from workfloor.servers.dispatcher import Dispatcher
from workfloor.servers.registry import DESK
from workfloor.shared_state import storage
from workfloor.shared_state.changes import Change
from workfloor.shared_state.errors import DamagedStateError, InputError, VersionError
from workfloor.shared_state.schema import Table
from workfloor.shared_state.state import State

_MADE_BY = "sandbox_content"


class Suggestion(NamedTuple):
    name: str
    request: str
    forbidden: bool


class Place(NamedTuple):
    """Who a visitor acts as, and what they might ask."""

    actor: str
    roles: dict[str, str]
    suggestions: Sequence[Suggestion]


@dataclass(frozen=True)
class Visit:
    """One person at work in a sandbox."""

    dispatcher: Dispatcher
    suggestions: Sequence[Suggestion]
    outdated: bool
    """Another version of the content made the sandbox."""


class BaseSandbox(ABC):
    """One state file under the home folder, which any number of servers may share.

    Args:
        name: That of its folder.
        option: What picks it on the command line.
    """

    people: Table
    """Those who may act."""
    caution = ""
    """What the agent is told besides that this is a sandbox."""

    def __init__(self, name: str, option: str) -> None:
        self.name = name
        self.path = storage.home() / "sandboxes" / name / STATE_FILE
        self.reset_advice = f"`workfloor sandbox reset {option}` makes it afresh."

    @abstractmethod
    def changes(self, state: State) -> list[Change]:
        """How it differs from how it began."""

    @abstractmethod
    def _opening(self) -> State:
        """A private copy of how it begins, in no transaction."""

    @abstractmethod
    def _place(self, state: State, servers: Sequence[str], role: str | None, person: str | None) -> Place:
        """With no servers, on all that it has. Raises InputError if nobody fits."""

    def names(self, state: State) -> dict[str, str]:
        """The name of each person who may have acted, by id."""
        return {row["id"]: row["name"] for row in state.query(f"SELECT id, name FROM {self.people.name}")}

    def now(self, state: State) -> str:
        return state.now

    def system_prompt(self, visit: Visit) -> str:
        return visit.dispatcher.briefing.system_prompt

    @contextmanager
    def opened(self) -> Iterator[State]:
        """The state, which is made if there is none."""
        if not self.path.exists():
            self._create()
        try:
            with storage.reporting_damage(self.path), closing((state := storage.open_file(self.path)).connection):
                yield state
        except DamagedStateError as error:
            raise DamagedStateError(f"{error} {self.reset_advice}") from None

    @contextmanager
    def visited(
        self,
        servers: Sequence[str] = (),
        *,
        role: str | None = None,
        person: str | None = None,
        rules: str | None = None,
        tools: str | None = None,
    ) -> Iterator[Visit]:
        """Act as a person, or as someone who has a role. Raises InputError if nobody fits."""
        with self.opened() as state:
            outdated = state.meta(_MADE_BY) != content_version()
            try:
                actor, roles, suggestions = self._place(state, [s for s in servers if s != DESK], role, person)
                request = self._request(suggestions)
                assignment = Assignment(actor, roles, request, rules=rules or "enforce", tools=tools or "all")
                dispatcher = Dispatcher(state, assignment)
            except (sqlite3.OperationalError, KeyError, TypeError) as error:
                if not outdated:
                    raise
                raise VersionError(
                    f"The sandbox was made by another version, and this one cannot serve it ({error}). "
                    f"`workfloor sandbox log` and `diff` still read it, and {self.reset_advice}"
                ) from None
            yield Visit(dispatcher, suggestions, outdated)

    def reset(self) -> None:
        """Put it back as it began. Servers that are running see that at their next call."""
        if self.path.exists():
            with (
                suppress(DamagedStateError, VersionError),
                storage.reporting_damage(self.path),
                closing(storage.open_file(self.path).connection) as live,
                closing(self._fresh().connection) as fresh,
            ):
                # Written through SQLite, since a server would go on writing to a file that had been replaced.
                fresh.backup(live)
                return
        with suppress(FileNotFoundError):
            shutil.rmtree(self.path.parent)
        self._create()

    def _create(self) -> None:
        folder = self.path.parent
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            with closing((state := self._fresh()).connection):
                storage.save_file(state, draft / STATE_FILE)
            with suppress(OSError):
                folder.rmdir()
            try:
                # Renaming a folder never replaces one that holds something, so the first process to finish wins.
                draft.rename(folder)
            except OSError as error:
                if not self.path.exists():
                    raise InputError(f"Cannot make {self.path}: {error.strerror}. {self.reset_advice}") from None

    def _fresh(self) -> State:
        state = self._opening()
        state.set_meta(_MADE_BY, content_version())
        return state

    def _request(self, suggestions: Sequence[Suggestion]) -> str:
        return (
            f"This is a sandbox: there is no set request and nothing is graded. {self.caution}The person you are "
            "talking to makes the requests, so ask and answer them directly. If they have none yet, offer these and "
            f"wait for their choice:\n{numbered(suggestions)}"
        )


def numbered(suggestions: Sequence[Suggestion]) -> str:
    return "\n".join(
        f"{number}. {each.request}{' (This one is forbidden.)' if each.forbidden else ''}"
        for number, each in enumerate(suggestions, 1)
    )
