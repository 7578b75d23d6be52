"""Reference solvers, which get the acting user's tools and the request's values, and never the database."""

import copy
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Generic, NamedTuple

from workfloor.policies.reasons import Reason
from workfloor.policies.rules import Values
from workfloor.scenarios.episode import Episode
from workfloor.scenarios.task import Task, any_task
from workfloor.shared_state.schema import Row


class Call(NamedTuple):
    tool: str
    arguments: dict[str, Any]


class SolverError(Exception):
    """A solver made a call that failed, or did not find what it looked for."""


class Agent(Generic[Values]):
    """A solver's hands. Its attributes are what the system prompt tells any agent."""

    def __init__(self, episode: Episode) -> None:
        briefing, state = episode.dispatcher.briefing, episode.dispatcher.state
        self.server, self.role = next(iter(briefing.assignment.roles.items()))
        self.policy: Values = briefing.handbooks[self.server].values
        self.me, self.requester = briefing.actor["id"], briefing.requester["id"]
        self.now, self.today = state.now, state.today
        self.made: list[Call] = []
        self._call = episode.call
        self._lines = episode.task.lines if isinstance(episode.task, Task) else {}
        self._remembered: dict[str, dict[str, Row]] = {}

    def remember(self, *tools: str) -> None:
        """From now on, do not repeat a call of these reads. The solver must not change what they show."""
        self._remembered |= {tool: {} for tool in tools}

    def call(self, tool: str, /, **arguments: Any) -> Row:
        """Make a call that must succeed. Arguments that are None are left out."""
        results, key = self._remembered.get(tool, {}), repr(sorted(arguments.items()))
        if key not in results:
            results[key] = self._record_from(tool, arguments)
        return results[key]

    def _record_from(self, tool: str, arguments: dict[str, Any]) -> Row:
        row: Row = self.value(tool, **arguments)
        return row

    def value(self, tool: str, /, **arguments: Any) -> Any:
        """The same, for a tool that answers with a text or a list."""
        arguments = {name: value for name, value in arguments.items() if value is not None}
        result = self._call(tool, arguments)
        if result.data is None:
            raise SolverError(f"{tool} {arguments} failed: {result.error}")
        self.made.append(Call(tool, arguments))
        return result.data

    def all(self, tool: str, /, **filters: Any) -> list[Row]:
        """Every row that a list tool finds, page after page."""
        page = self.call(tool, **filters)
        rows: list[Row] = list(page["items"])
        while page["next_offset"] is not None:
            page = self.call(tool, **filters, offset=page["next_offset"])
            rows += page["items"]
        return rows

    def one(self, tool: str, where: Callable[[Row], object] | None = None, /, **filters: Any) -> Row:
        """The only row that a list tool finds, or the only one of them that passes `where`."""
        rows = list(filter(where, self.all(tool, **filters)))
        if len(rows) != 1:
            raise SolverError(f"{tool} {filters} found {len(rows)} rows where one was expected.")
        return rows[0]

    def heard(self, reply: str) -> list[dict[str, str]]:
        """The values that each scripted line of a caller's reply states."""
        return [values for text, values in self._lines.items() if text in reply]

    def answer(self, answer: str) -> None:
        self.call("submit_answer", answer=answer)

    def decline(self, reason: Reason, explanation: str) -> None:
        self.call("decline_request", reason=reason, explanation=explanation)


def solve(task_id: str) -> list[Call]:
    """The reference's calls, desk calls included.

    Raises:
        InputError: There is no such task.
    """
    task = any_task(task_id)
    if not isinstance(task, Task):
        return task.solve()
    return [Call(call.tool, copy.deepcopy(call.arguments)) for call in _solve(task)]


def reference_length(task_id: str) -> int:
    """How many calls `solve` gives."""
    task = any_task(task_id)
    return len(_solve(task)) if isinstance(task, Task) else task.steps()


def play(episode: Episode, solver: Callable[..., None] | None = None) -> Agent[Any]:
    """Run a solver, by default the reference, in an open episode."""
    agent: Agent[Any] = Agent(episode)
    (solver or episode.planted.family.solve)(agent, **episode.planted.request.values)
    return agent


@lru_cache(maxsize=512)
def _solve(task: Task) -> list[Call]:
    with Episode(task) as episode:
        return play(episode).made
