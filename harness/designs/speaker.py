"""The built-in agents, as the runner opens them."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version

from workfloor.harness.attempts import Attempt
from workfloor.harness.conversation import Conversation, Limits, Speaker
from workfloor.harness.designs.decompose import Decompose
from workfloor.harness.designs.loop import Design, Team
from workfloor.harness.designs.planner_executor import PlannerExecutor
from workfloor.harness.designs.principal_assistant import PrincipalAssistant
from workfloor.harness.designs.react import React
from workfloor.harness.designs.think_act import ThinkAct
from workfloor.harness.models.endpoints import find_endpoint, open_model
from workfloor.harness.models.model import Model
from workfloor.harness.settings import Settings
from workfloor.scenarios.episode import Episode
from workfloor.shared_state.errors import InputError

DESIGNS: dict[str, Callable[[Team], Design]] = {
    "react": React,
    "think-act": ThinkAct,
    "planner-executor": PlannerExecutor,
    "decompose": Decompose,
    "principal-assistant": PrincipalAssistant,
}


@asynccontextmanager
async def open_speaker(settings: Settings) -> AsyncIterator[Speaker]:
    """Raises InputError if there is no model, or no key for one."""
    if not settings.model:
        raise InputError(f"{settings.agent} needs a model. Name one with --model.")
    names = (settings.model, settings.planner_model or settings.model)
    endpoints = {name: find_endpoint(name, settings.api, settings.base_url) for name in names}
    clients = {endpoint.api: version(endpoint.api) for endpoint in endpoints.values()}
    async with AsyncExitStack() as stack:
        models = {
            name: await stack.enter_async_context(open_model(name, endpoint, settings.thinking))
            for name, endpoint in endpoints.items()
        }
        yield _BuiltIn(settings, models[names[0]], models[names[1]], clients)


@dataclass(frozen=True)
class _BuiltIn:
    settings: Settings
    model: Model
    planner: Model
    clients: dict[str, str]
    """The version of each client in use."""

    @asynccontextmanager
    async def open(self, episode: Episode) -> AsyncIterator[Conversation]:
        team = Team(episode, self.model, self.planner)
        yield _Conversation(self, team, DESIGNS[self.settings.agent](team))


@dataclass
class _Conversation:
    agent: _BuiltIn
    team: Team
    design: Design

    @property
    def notes(self) -> str:
        """What the runner keeps, to resume the episode from."""
        return self.team.notebook.text

    @notes.setter
    def notes(self, text: str) -> None:
        self.team.notebook.text = text

    async def turn(self, message: str, limits: Limits) -> Attempt:
        attempt = await self.team.turn(self.design, message, limits)
        return replace(attempt, model=self.agent.settings.model, harness_settings={"clients": self.agent.clients})
