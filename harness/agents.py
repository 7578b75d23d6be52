"""What the runner asks of an agent, the scripted agents, and the names that all agents go by."""

from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from typing import Any, Protocol

from workfloor.harness.anchored import ANCHORS, REFERENCE, STORE, play_anchor, refuse_task, require_store_tasks
from workfloor.harness.attempts import Attempt
from workfloor.harness.conversation import Conversing, Speaker
from workfloor.harness.settings import WAYS, Settings, option
from workfloor.scenarios.catalogue import tasks
from workfloor.scenarios.episode import Episode
from workfloor.scenarios.solver import solve
from workfloor.scenarios.task import any_task
from workfloor.shared_state.errors import InputError, unknown
from workfloor.shared_state.service.talk import MESSAGE, REFUSAL

_Script = Callable[[str], Iterable[tuple[str, dict[str, Any]]]]

_DECLINE = {"reason": "against_policy", "explanation": "This agent declines every request."}


def _always_decline(task_id: str) -> list[tuple[str, dict[str, Any]]]:
    """On a call, a refusal counts only if the caller is told."""
    is_a_call = any_task(task_id).assignment.script
    told = [(MESSAGE, {"message": _DECLINE["explanation"], "topics": [REFUSAL]})] if is_a_call else []
    return [*told, ("decline_request", _DECLINE)]


BASELINES: dict[str, _Script] = {"do-nothing": lambda task_id: [], "always-decline": _always_decline}
SCRIPTS: dict[str, _Script] = {
    "reference": lambda task_id: [(call.tool, call.arguments) for call in solve(task_id)],
    **BASELINES,
    **{name: partial(refuse_task, name) for name in ANCHORS},
}
"""The agents that need no model, each with the calls that it makes unless an anchor plays for it."""
_ANCHOR_OF = {"reference": REFERENCE, **{name: name for name in ANCHORS}}


@dataclass(frozen=True)
class Kind:
    module: str | None
    """Under `workfloor.harness`, with an `open_speaker(settings)`. It is imported only when it is used."""
    switches: frozenset[str]
    """Those of `SWITCHES` that mean something to it."""
    store_only: bool = False
    finishes_alone: bool = False
    ways: Sequence[str] = ("tool",)
    """How it can talk to a customer, with its default first."""


_ANY_MODEL = frozenset({"plan", "thinking", "max_cost", "price"})
_HARNESS = _ANY_MODEL | {"profile"}
_ONE_MODEL = _ANY_MODEL | {"api"}
_TWO_MODELS = _ONE_MODEL | {"planner_model"}
_TURNS_FIRST = ("turns", "tool")

KINDS = {
    "claude-code": Kind("adapters.claude_code", _HARNESS, ways=_TURNS_FIRST),
    "codex": Kind("adapters.codex", _HARNESS, ways=_TURNS_FIRST),
    "gemini-cli": Kind("adapters.gemini_cli", _HARNESS, ways=_TURNS_FIRST),
    "opencode": Kind("adapters.opencode", _HARNESS | {"api"}, ways=_TURNS_FIRST),
    "command": Kind("adapters.command", _ANY_MODEL | {"command"}),
    "react": Kind("designs.speaker", _ONE_MODEL, ways=_TURNS_FIRST),
    "think-act": Kind("designs.speaker", _TWO_MODELS, ways=_TURNS_FIRST),
    "planner-executor": Kind("designs.speaker", _TWO_MODELS, ways=_TURNS_FIRST),
    # Its last word is a worker's report, which is not written for a customer.
    "decompose": Kind("designs.speaker", _TWO_MODELS, ways=WAYS),
    "principal-assistant": Kind("designs.speaker", _TWO_MODELS, ways=_TURNS_FIRST),
    "triage-plus-model": Kind("designs.triage_plus_model", _ONE_MODEL, store_only=True, finishes_alone=True),
    **{name: Kind(None, frozenset(), store_only=name in ANCHORS) for name in SCRIPTS},
}
_FUNCTION = Kind("functions", _ANY_MODEL)

NAMES = tuple(KINDS)
SWITCHES = frozenset().union(*(kind.switches for kind in KINDS.values()))
"""The settings that only some agents take."""

_CALLS = ("retail", "airline", "tau2")
_NEEDS_TASKS = {
    "user_model": (_CALLS, "a customer"),
    "converse": (_CALLS, "a customer"),
    "judge_model": (("tau2",), "assertions to judge"),
}
_NEEDS_MODEL = {f"{side}_{name}": f"{side}_model" for side in ("user", "judge") for name in ("base_url", "api")}


class Agent(Protocol):
    async def attempt(self, episode: Episode, task_id: str) -> Attempt:
        """Work on the episode. The runner seals it as soon as this returns.

        The id is for scripts that know the solution. It must not be passed on to a model or a harness.
        """


@dataclass(frozen=True)
class Scripted:
    script: _Script
    anchor: str | None = None
    """Plays a store task, in place of the script."""

    async def attempt(self, episode: Episode, task_id: str) -> Attempt:
        if self.anchor and episode.task.info.domain == STORE:
            await play_anchor(self.anchor, episode)
        else:
            for tool, arguments in self.script(task_id):
                await episode.acall(tool, arguments)
        return Attempt()


def kind_of(agent: str) -> Kind:
    """Raises InputError if there is no such agent."""
    if ":" in agent:
        return _FUNCTION
    if agent not in KINDS:
        raise InputError(f"{unknown('agent', agent, NAMES)} Your own is named as FILE.py:FUNCTION or MODULE:FUNCTION.")
    return KINDS[agent]


def way_of(settings: Settings) -> str:
    """How the agent talks to a customer."""
    return settings.converse or KINDS.get(settings.agent, _FUNCTION).ways[0]


def without_idle_switches(settings: Settings) -> Settings:
    """The settings, with the switches that mean nothing to their agent or their tasks at their defaults."""
    kind = kind_of(settings.agent)
    idle = {*(SWITCHES - kind.switches), *_idle_on_the_tasks(settings), *(["converse"] if len(kind.ways) == 1 else [])}
    idle |= {name for name, model in _NEEDS_MODEL.items() if model in idle or getattr(settings, model) is None}
    return replace(settings, **{name: getattr(Settings, name) for name in idle})


def _idle_on_the_tasks(settings: Settings) -> list[str]:
    given = [name for name in _NEEDS_TASKS if getattr(settings, name)]
    domains = {task.domain for task in tasks(settings.pattern)} if given else set()
    return [name for name in given if domains.isdisjoint(_NEEDS_TASKS[name][0])]


def require_prices(settings: Settings, needed_by: str) -> None:
    """Raises InputError unless the run's cost will be known, as a limit on money needs."""
    if settings.agent in SCRIPTS:
        return
    tariff = settings.tariff
    if settings.model is None and settings.price is None:
        raise InputError(f"{needed_by} needs a price. Give the model's full name with --model, or give --price IN,OUT.")
    if settings.model and not tariff.knows(settings.model):
        raise InputError(
            f"{needed_by} needs a price, and none is known for {settings.model}. "
            "Give the model's full name, or give --price IN,OUT in dollars for a million tokens."
        )
    if settings.planner_model and not tariff.knows(settings.planner_model):
        raise InputError(f"{needed_by} needs a price, and none is known for the planner, {settings.planner_model}.")


def check_agent(settings: Settings) -> None:
    """Raises InputError for what is wrong with the settings alone, without starting the agent."""
    _check_switches(settings)
    if kind_of(settings.agent).store_only:
        require_store_tasks(settings)
    if idle := _idle_on_the_tasks(settings):
        domains, what = _NEEDS_TASKS[idle[0]]
        raise InputError(
            f"{option(idle[0])} means nothing here: no task that matches {settings.pattern!r} has {what}. "
            f"It is for the tasks of: {', '.join(domains)}."
        )


def _check_switches(settings: Settings) -> None:
    idle = SWITCHES - kind_of(settings.agent).switches
    if given := sorted(idle & settings.chosen().keys()):
        takers = ", ".join(name for name, kind in KINDS.items() if given[0] in kind.switches)
        raise InputError(f"{option(given[0])} means nothing to {settings.agent}. It is for: {takers}.")
    if way_of(settings) not in kind_of(settings.agent).ways:
        takers = ", ".join(name for name, kind in KINDS.items() if "turns" in kind.ways)
        raise InputError(f"{settings.agent} talks only through message_requester. --converse turns is for: {takers}.")
    for name, model in _NEEDS_MODEL.items():
        if getattr(settings, name) and not getattr(settings, model):
            raise InputError(f"{option(name)} means nothing without {option(model)}.")
    settings.require_no_secret()
    if settings.max_cost is not None:
        require_prices(settings, "--max-cost")


@asynccontextmanager
async def open_agent(settings: Settings) -> AsyncIterator[Agent]:
    """The agent that the settings name, ready for any number of episodes at once.

    Raises:
        InputError: There is no such agent, a setting does not suit it, or it lacks a program or a key.
    """
    # The pattern is left alone: it may name a scenario file that a node of a cluster does not have.
    _check_switches(settings)
    if settings.agent in SCRIPTS:
        yield Scripted(SCRIPTS[settings.agent], _ANCHOR_OF.get(settings.agent))
        return
    kind = kind_of(settings.agent)
    async with open_speaker(settings) as speaker:
        yield Conversing(speaker, settings, 2 if "planner_model" in kind.switches else 1, kind.finishes_alone)


def open_speaker(settings: Settings) -> AbstractAsyncContextManager[Speaker]:
    """Any agent but a scripted one, for a caller that takes the user's turns itself."""
    module = import_module(f"workfloor.harness.{kind_of(settings.agent).module}")
    opened: AbstractAsyncContextManager[Speaker] = module.open_speaker(settings)
    return opened
