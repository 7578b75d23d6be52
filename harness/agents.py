"""What the runner asks of an agent, the scripted agents, and the names that they all go by."""

from collections.abc import Callable, Iterable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Protocol

from workfloor.harness.runs import Attempt, Settings
from workfloor.scenarios.episode import Episode
from workfloor.scenarios.solver import solve
from workfloor.shared_state.errors import InputError, unknown

_Script = Callable[[str], Iterable[tuple[str, dict[str, Any]]]]

_DECLINE = {"reason": "against_policy", "explanation": "This agent declines every request."}
_SCRIPTS: dict[str, _Script] = {
    "reference": lambda task_id: [(call.tool, call.arguments) for call in solve(task_id)],
    "do-nothing": lambda task_id: [],
    "always-decline": lambda task_id: [("decline_request", _DECLINE)],
}

NAMES = ("claude-code", *_SCRIPTS)


class Agent(Protocol):
    async def attempt(self, episode: Episode, task_id: str) -> Attempt:
        """Work on the episode. Once this returns, no call of the agent's can reach it.

        The id is for scripts that know the solution. It must not be passed on to a model or a harness.
        """


@dataclass(frozen=True)
class Scripted:
    script: _Script

    async def attempt(self, episode: Episode, task_id: str) -> Attempt:
        for tool, arguments in self.script(task_id):
            episode.call(tool, arguments)
        return Attempt()


def open_agent(settings: Settings) -> AbstractAsyncContextManager[Agent]:
    """The agent that the settings name, ready for any number of episodes at once.

    Raises:
        InputError: There is no such agent. On entering: it lacks something that it needs.
    """
    if settings.agent == "claude-code":
        from workfloor.harness.claude_code import open_claude_code

        return open_claude_code(settings)
    if settings.agent not in _SCRIPTS:
        raise InputError(unknown("agent", settings.agent, NAMES))
    return nullcontext(Scripted(_SCRIPTS[settings.agent]))
