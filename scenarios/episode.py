"""An episode in memory."""

import os
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from workfloor.scenarios import pool
from workfloor.scenarios.grader import Grade, grade
from workfloor.scenarios.own_tasks import OwnTask, Pooled
from workfloor.scenarios.stored import STATE_FILE, Header, content_version
from workfloor.scenarios.task import Task, any_task
from workfloor.servers.assignment import Assignment, extra_tools
from workfloor.servers.desk.played import logged_reply
from workfloor.servers.dispatcher import Dispatcher, Result
from workfloor.servers.registry import load_server
from workfloor.servers.simulation import Term
from workfloor.shared_state import storage
from workfloor.shared_state.calls import LoggedCall, read_calls
from workfloor.shared_state.errors import InputError
from workfloor.shared_state.service.talk import CALLER
from workfloor.shared_state.state import State


def start(
    task_id: str,
    *,
    rules: str = "audit",
    tools: str = "all",
    max_calls: int | None = None,
    staging: "Staging | None" = None,
) -> "Episode":
    """Begin an episode in memory. Close it, or use it in a `with` block, so that its copy of the world is used again.

    Args:
        rules: `audit` lets a call that breaks a rule through, and fails the episode. `enforce` refuses the call.
        tools: `all`; `core`, for clients that take few tools; `needed`, for this task; or `needed+N`, with N others.
        max_calls: The budget. The desk's tools and `store_status` cost none of it.
        staging: For a run, and for a replay of its episodes.

    Raises:
        InputError: There is no such task, or an argument has no such value.
    """
    return Episode(any_task(task_id), rules=rules, tools=tools, max_calls=max_calls, staging=staging)


class Staging(NamedTuple):
    """How a run holds a conversation with a caller."""

    played: bool = False
    """A model plays the caller."""
    turns: bool = False
    opening: str | None = None
    """That model's first words, which are the request of a task that has a scenario."""

    def of(self, assignment: Assignment) -> Assignment:
        """A task that has no caller is left as it is."""
        if assignment.requester != CALLER:
            return assignment
        opening = self.opening if self.played and assignment.scenario else None
        return replace(assignment, played=self.played, turns=self.turns, request=opening or assignment.request)


class Episode:
    """One attempt at a task. Any thread may use it."""

    def __init__(
        self,
        task: Task | OwnTask,
        *,
        rules: str = "audit",
        tools: str = "all",
        max_calls: int | None = None,
        staging: Staging | None = None,
    ) -> None:
        assignment = replace(_with_tools(task, tools), rules=rules, max_calls=max_calls)
        assignment = staging.of(assignment) if staging else assignment
        if isinstance(task, Task):
            state = pool.borrow(task.firm)
            task.set_up(state)
        elif isinstance(task, Pooled):
            state = pool.borrow(task.firm)
        else:
            state = task.fresh_state()
            state.connection.execute("BEGIN")
        self.task = task
        self.dispatcher = Dispatcher(state, assignment)
        self._open = True

    @property
    def planted(self) -> Task:
        """The task, for code that works only on those of families."""
        if not isinstance(self.task, Task):
            raise TypeError(f"{self.task.info.id} is not planted by a family.")
        return self.task

    @property
    def system_prompt(self) -> str:
        return self.dispatcher.briefing.system_prompt

    @property
    def request(self) -> str:
        return self.dispatcher.assignment.request

    @property
    def done(self) -> bool:
        """Whether the budget or the horizon is spent."""
        return self.dispatcher.done

    @property
    def term(self) -> Term | None:
        """How long a task with a horizon is, and how far it has got. None for any other task."""
        with self.dispatcher.lock:
            self._require_open()
            return self.dispatcher.term

    def tools(self) -> list[dict[str, Any]]:
        """The acting user's tools, as MCP spells them."""
        return self.dispatcher.tools()

    def call(self, tool: str, arguments: object = None) -> Result:
        """Make one call. Whatever the agent gets wrong comes back in the result."""
        return self.dispatcher.call(tool, arguments)

    async def acall(self, tool: str, arguments: object = None) -> Result:
        """As `call`, but the event loop goes on while a model-played caller replies."""
        return await self.dispatcher.acall(tool, arguments)

    def calls(self) -> list[LoggedCall]:
        with self.dispatcher.lock:
            self._require_open()
            return read_calls(self.dispatcher.state.connection)

    def grade(self, strict: bool = False) -> Grade:
        """The verdict so far. With `strict`, a blocked attempt fails the episode."""
        with self.dispatcher.lock:
            self._require_open()
            return grade(self.task, self.dispatcher, strict=strict)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the episode so far to `state.db` in a new or empty folder.

        Raises:
            InputError: The folder holds something, or cannot be written.
        """
        folder, assignment = Path(folder), self.dispatcher.assignment
        # SQLite cannot copy a database in mid-transaction, so the episode is played again on a copy that commits.
        copy = self.task.fresh_state()
        with closing(copy.connection):
            Header(self.task.info.id, content_version(), assignment).write(copy)
            repeat(Dispatcher(copy, assignment), self.calls())
            _publish(copy, folder)

    def close(self) -> None:
        with self.dispatcher.lock:
            if self._open:
                self._open = False
                self.dispatcher.seal()
                if isinstance(self.task, Task | Pooled):
                    pool.give_back(self.task.firm, self.dispatcher.state)
                else:
                    self.dispatcher.state.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _require_open(self) -> None:
        if not self._open:
            raise InputError("The episode is closed. Grade it or save it before closing it.")


def repeat(dispatcher: Dispatcher, calls: Iterable[LoggedCall]) -> None:
    """Make the calls again. A model-played caller says what it said before."""
    for call in calls:
        reply = logged_reply(call.tool, call.status, call.result) if dispatcher.assignment.played else None
        dispatcher.deliver(call.tool, call.arguments, reply)


def _with_tools(task: Task | OwnTask, tools: str) -> Assignment:
    extra = extra_tools(tools)
    if extra is None:
        return replace(task.assignment, tools=tools)
    if not isinstance(task, Task):
        # Its work is open-ended, so any of its tools may be needed.
        every = [name for server in task.assignment.roles for name in load_server(server).tools]
        return replace(task.assignment, tools=tools, tool_names=every)
    # The needed tools are found by playing episodes, so that module imports this one.
    from workfloor.scenarios.tool_sets import tool_names

    return replace(task.assignment, tools=tools, tool_names=tool_names(task, extra))


def _publish(state: State, folder: Path) -> None:
    taken = InputError(f"{folder} already holds something. Choose a new or empty folder.")
    claim = folder / f".{STATE_FILE}.claim"
    try:
        if folder.is_file():
            raise taken
        folder.mkdir(parents=True, exist_ok=True)
        # Of two processes that find the folder empty at once, only one makes the claim.
        claim.touch(exist_ok=False)
        try:
            if any(entry != claim for entry in folder.iterdir()):
                raise taken
            with storage.reporting_damage(folder / STATE_FILE):
                storage.save_file(state, folder / STATE_FILE)
        finally:
            claim.unlink()
    except FileExistsError:
        raise taken from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
