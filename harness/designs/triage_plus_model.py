"""smart-triage does a shop's routine, and hands each exception to a model in a short conversation of its own."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version

from workfloor.harness.anchored import STORE
from workfloor.harness.attempts import Attempt, Step, ToolUse, Usage
from workfloor.harness.conversation import Conversation, Limits, Speaker
from workfloor.harness.designs.loop import NOT_YOURS, Team, Thread, refuse
from workfloor.harness.designs.triage_brief import INSTRUCTIONS, brief, decision
from workfloor.harness.designs.triage_memory import Memory
from workfloor.harness.designs.triage_routine import Routine
from workfloor.harness.designs.triage_watch import Case
from workfloor.harness.models.endpoints import find_endpoint, open_model
from workfloor.harness.models.model import Model, Tools
from workfloor.harness.settings import Settings
from workfloor.scenarios.episode import Episode
from workfloor.scenarios.plans import with_plan
from workfloor.servers.dispatcher import Result
from workfloor.servers.registry import load_server
from workfloor.shared_state.errors import InputError
from workfloor.shared_state.schema import Row

ALLOWANCE = 8
"""Operations for one exception, where the window has as many to spare."""
SPARE_REPLIES = 3
"""Beyond one for each operation: for a refused call, a free one and the last word."""
MOST_DECISIONS = 8

SPENT = "Your allowance of operations is spent, so the call was not made. Say what you decided, with no call."


@asynccontextmanager
async def open_speaker(settings: Settings) -> AsyncIterator[Speaker]:
    """Raises InputError if there is no model, or no key for it."""
    if not settings.model:
        raise InputError(f"{settings.agent} needs a model. Name one with --model.")
    endpoint = find_endpoint(settings.model, settings.api, settings.base_url)
    async with open_model(settings.model, endpoint, settings.thinking) as model:
        yield _Agent(settings.model, model, {endpoint.api: version(endpoint.api)}, bool(settings.plan))


@dataclass(frozen=True)
class _Agent:
    name: str
    model: Model
    clients: dict[str, str]
    given_plan: bool

    @asynccontextmanager
    async def open(self, episode: Episode) -> AsyncIterator[Conversation]:
        yield _Term(self, episode)


class _Term:
    """One turn plays all that is left of the term. The routine takes no message, so the turn's is not used."""

    def __init__(self, agent: _Agent, episode: Episode) -> None:
        self._agent, self._episode = agent, episode
        self._team = Team(episode, agent.model, agent.model)
        self._effects = episode.dispatcher.effects()
        self._routine = Routine(self._call_for_routine, self._effects)
        given = load_server(STORE).tools.keys() - {"end_window"}
        self._tools = Tools(tool for tool in self._team.tools.listed if tool["name"] in given)
        assignment = with_plan(episode.request, episode.task.info.id) if agent.given_plan else episode.request
        self._instructions = INSTRUCTIONS.format(assignment=assignment)
        self._routine_calls: list[ToolUse] = []
        self._asked = False

    @property
    def notes(self) -> str:
        """What the runner keeps, to resume the episode from."""
        self._routine.memory.notes = self._team.notebook.text
        return self._routine.memory.model_dump_json()

    @notes.setter
    def notes(self, text: str) -> None:
        self._routine.memory = Memory.model_validate_json(text or "{}")
        self._team.notebook.text = self._routine.memory.notes

    async def turn(self, message: str, limits: Limits) -> Attempt:
        attempt = await self._team.turn(self, message, limits)
        if attempt.stop in ("turns", "context", "cost"):
            self._routine.alone = True
            await self.answer(message)
        return replace(
            attempt,
            answer=None,
            model=self._agent.name,
            harness_settings={"clients": self._agent.clients},
            # A model that was never asked took no tokens, which is not the same as an unknown number.
            usage=attempt.usage if self._asked else (Usage(self._agent.name, requests=0),),
            steps=tuple(self._team.steps),
        )

    async def answer(self, message: str) -> str:
        while not (self._episode.done or self._routine.stuck):
            self._routine_calls = []
            case = self._routine.work_to_an_exception()
            self._team.steps.append(Step("agent", calls=self._routine_calls, role="routine"))
            if case and (allowance := self._allowance()):
                await self._consult(case, allowance)
            await asyncio.sleep(0)
        return ""

    async def _consult(self, case: Case, allowance: int) -> None:
        team, routine, memory = self._team, self._routine, self._routine.memory
        thread = Thread(team, team.model, self._tools, f"exception {memory.exceptions + 1}", self._instructions)
        consultation, self._asked = _Consultation(thread, routine, allowance), True
        words = await consultation.answer(brief(routine, case, allowance))
        changes = [call for call in consultation.made if self._effects[call.name] != "reads"]
        # Only now, so that an exception which a fault cuts short is raised again when the episode is taken up.
        memory.raised[case.key], memory.exceptions = routine.hands.day, memory.exceptions + 1
        memory.decisions = [*memory.decisions, decision(routine.hands.now, case, changes, words)][-MOST_DECISIONS:]

    def _allowance(self) -> int:
        allowance, most = min(ALLOWANCE, self._routine.spare_operations), self._episode.dispatcher.assignment.max_calls
        return allowance if most is None else min(allowance, most - self._episode.calls()[-1].spent)

    def _call_for_routine(self, tool: str, arguments: Row) -> Result:
        result = self._episode.call(tool, arguments)
        key = f"routine_{len(self._team.steps)}_{len(self._routine_calls)}"
        self._routine_calls.append(ToolUse(key, tool, arguments, result.text, not result.ok))
        return result


class _Consultation:
    """The model's work on one exception."""

    def __init__(self, thread: Thread, routine: Routine, allowance: int) -> None:
        self.made: list[ToolUse] = []
        """The calls that went through."""
        self._thread, self._routine, self._left = thread, routine, allowance

    async def answer(self, message: str) -> str:
        self._thread.tell(message)
        for _ in range(self._left + SPARE_REPLIES):
            reply = await self._thread.step(self._call)
            if not reply.calls:
                break
        return reply.text

    async def _call(self, call: ToolUse) -> ToolUse:
        thread = self._thread
        if call.name in thread.team.tools.names - thread.tools.names:
            return refuse(call, NOT_YOURS)
        if call.name not in load_server(STORE).free:
            if not self._left:
                return refuse(call, SPENT)
            self._left -= 1
        call = await thread.team.call(call)
        if call.result and not call.failed and not isinstance(call.arguments, str):
            self.made.append(call)
            self._routine.tell(call.name, dict(call.arguments), json.loads(call.result))
        return call
