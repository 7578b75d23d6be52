"""A company to talk to. It needs no set-up, is not graded, and keeps what is done to it until it is reset."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from workfloor.harness.sandbox_people import choose_person
from workfloor.harness.sandbox_requests import Suggestion, suggest
from workfloor.scenarios.company.firms import FIRMS
from workfloor.scenarios.stored import STATE_FILE, content_version
from workfloor.servers.assignment import Assignment, role_of
from workfloor.servers.dispatcher import Dispatcher
from workfloor.servers.registry import DESK
from workfloor.shared_state import storage
from workfloor.shared_state.errors import DamagedStateError, InputError, VersionError, unknown
from workfloor.shared_state.state import State

_MADE_BY = "sandbox_content"


@dataclass(frozen=True)
class Visit:
    """One person at work in a sandbox."""

    dispatcher: Dispatcher
    suggestions: Sequence[Suggestion]
    outdated: bool
    """Another version of the content made the sandbox."""


class Sandbox:
    """Raises InputError if there is no such company. By default it is the first."""

    def __init__(self, company: str | None = None) -> None:
        self.company = next(iter(FIRMS)) if company is None else company
        if self.company not in FIRMS:
            raise InputError(unknown("company", self.company, FIRMS))
        self.path = storage.home() / "sandboxes" / self.company / STATE_FILE
        self.reset_advice = f"`workfloor sandbox reset --company {self.company}` makes it afresh."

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
                held = list(state.meta("policy"))
                asked = [server for server in servers if server != DESK] or held
                if missing := [server for server in asked if server not in held]:
                    raise VersionError(f"The sandbox was made before there was {missing[0]}. {self.reset_advice}")
                actor = choose_person(state, asked[0], role, person)["id"]
                roles = {server: role_of(state, actor, server) for server in asked}
                suggestions = suggest(state, actor, roles["itsm"]) if "itsm" in roles else []
                request = _request(suggestions)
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
        """Put the company back as it began. Servers that are running see that at their next call."""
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
        # Only the first start needs the code that builds worlds.
        from workfloor.scenarios.worlds import world_image

        state = storage.in_memory(world_image(self.company))
        state.set_meta(_MADE_BY, content_version())
        return state


def numbered(suggestions: Sequence[Suggestion]) -> str:
    return "\n".join(
        f"{number}. {each.request}{' (This one is forbidden.)' if each.forbidden else ''}"
        for number, each in enumerate(suggestions, 1)
    )


def _request(suggestions: Sequence[Suggestion]) -> str:
    return (
        "This is a sandbox: there is no set request and nothing is graded. The person you are talking to makes the "
        "requests, so ask and answer them directly. If they have none yet, offer these and wait for their choice:\n"
        + numbered(suggestions)
    )
