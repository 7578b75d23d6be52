"""The loop that every design is made of: ask a model, make its calls, and give it the results."""

import re
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

from workfloor.harness.attempts import Attempt, Step, Stop, ToolUse, Usage
from workfloor.harness.conversation import Limits
from workfloor.harness.designs.briefs import shortened
from workfloor.harness.designs.notebook import LONGEST_NOTES, NOTES_TOOL, WRITE_NOTES, Notebook
from workfloor.harness.designs.recap import LATEST_MESSAGES, Aside, joined, notes_seen, recap, showing
from workfloor.harness.designs.room import FIRST_ROOM, Room, fitting, sizes
from workfloor.harness.models.model import NO_TOOLS, Message, Model, ModelError, Reply, Results, Said, Tools
from workfloor.harness.models.retries import Patience
from workfloor.scenarios.episode import Episode

GARBLED = "Your reply could not be read as a tool call, so nothing was done. Write the call again, with valid JSON."
GARBLED_RETRIES = 2
NOT_YOURS = "You were not given this tool, so the call was not made."

UPDATE_NOTES = (
    "Your context is nearly full, and these messages will now be dropped. Call write_notes, and nothing else, with all "
    "that you will still need: what you have learnt, decided and planned, with ids. Keep to {most} characters."
)
NOTES_ONLY = "Only write_notes can be called now, so the call was not made."
NOTES_TRIES = 3
IN_LIEU = "When you were asked for notes, you said:\n{words}"
COMPACTED = "The context was compacted {why}, from about {before} tokens of history to {after}."
STANDING = "The latest header: {header}"

# It starts a result, and is the last line of an error.
_HEADER = re.compile(r'^\{"header":(\{[^{}]*\})', re.MULTILINE)

Handler = Callable[[ToolUse], Awaitable[ToolUse]]
"""Gives a call its result."""


class Design(Protocol):
    async def answer(self, message: str) -> str:
        """Work on a user's message, and give the last word to the user."""


class _Stopped(Exception):
    def __init__(self, stop: Stop, error: str | None = None, retry_after: float | None = None) -> None:
        self.attempt = Attempt(stop, error=error, retry_after=retry_after)


class _Overflow(_Stopped):
    def __init__(self) -> None:
        super().__init__("context")


class Team:
    """What all of an agent's roles share in one episode: the tools, the models, the limits and the record."""

    def __init__(self, episode: Episode, model: Model, planner: Model) -> None:
        self.model, self.planner = model, planner
        self.system_prompt, self.tools = episode.system_prompt, Tools(episode.tools())
        self.steps: list[Step] = []
        self.has_horizon = episode.term is not None
        """Whether the work runs to the end of a term. Only then are there notes and compaction."""
        self.notebook = Notebook()
        self.standing = ""
        """Where the work stands, by the latest result that had a header."""
        self._rooms: dict[str, Room] = {}
        self._last_word: str | None = None
        self._episode = episode
        self._usage: list[Usage] = []
        self._replies = 0
        self._ever_replied = False

    @property
    def over(self) -> bool:
        """Whether the task has a horizon, and it is spent."""
        return self.has_horizon and self._episode.done

    def room(self, thread: "Thread") -> Room:
        """Threads with the same instructions share it, so that each new worker need not overflow to learn it."""
        return self._rooms.setdefault(thread.instructions, Room(FIRST_ROOM))

    async def turn(self, design: Design, message: str, limits: Limits) -> Attempt:
        self._limits, self._patience = limits, Patience(time.monotonic() + limits.seconds)
        self.steps, self._usage, self._replies, self._uncounted = [], [], 0, False
        try:
            attempt = Attempt(answer=await design.answer(message))
        except _Stopped as stopped:
            # Once the term is played, a limit or a fault can cost no more than the last word.
            attempt = Attempt(answer=self._last_word) if self.over else stopped.attempt
        return replace(
            attempt,
            steps=tuple(self.steps),
            usage=tuple(self._usage),
            uncounted=self._uncounted,
            waited=self._patience.waited,
        )

    async def call(self, call: ToolUse) -> ToolUse:
        result = await self._episode.acall(call.name, call.arguments)
        if self.has_horizon and (header := _HEADER.search(result.text)):
            self.standing = STANDING.format(header=header[1])
        return replace(call, result=result.text, failed=not result.ok)

    async def ask(self, thread: "Thread", messages: Sequence[Message] = ()) -> tuple[Reply, list[ToolUse]]:
        """The next reply in a thread, and its calls as the record holds them. Ends the turn at a limit or a fault.

        Any `messages` are sent in place of the thread's own.
        """
        if self._last_word is not None:
            raise _Stopped("finished")
        if stop := self._limits.reached(self._replies, self._usage):
            raise _Stopped(stop)
        history = joined(messages or thread.messages) if self.has_horizon else messages or thread.messages
        try:
            reply = await self._patience.ask(lambda: thread.model.reply(thread.system, history, thread.offered))
        except ModelError as error:
            if error.kind == "context":
                raise _Overflow from None
            raise _Stopped("error", str(error), error.retry_after) from None
        except TimeoutError:
            if self._ever_replied:
                raise _Stopped("time") from None
            raise _Stopped("error", f"The model sent no reply in {self._limits.seconds:g} seconds.") from None
        self._ever_replied = True
        self._replies += 1
        calls = list(reply.calls)
        self.steps.append(Step("agent", reply.text, reply.reasoning, calls, reply.usage, thread.role))
        if reply.usage:
            self._usage.append(reply.usage)
        elif not reply.flaw:
            self._uncounted = True
        if self._uncounted and self._limits.dollars is not None:
            raise _Stopped("error", "The endpoint does not count tokens, so --max-cost cannot be kept. Leave it out.")
        if self.over:
            self._last_word = reply.text
        if reply.flaw == "context":
            raise _Overflow
        return reply, calls


@dataclass
class Thread:
    """One role's conversation with its model.

    What has been sent, with the prompt and the tools, never changes: caches and signed thinking depend on that.
    Compaction is no exception, for it starts a new history.
    """

    team: Team
    model: Model
    tools: Tools = NO_TOOLS
    role: str = "agent"
    instructions: str = ""
    """What the role is told after the episode's own system prompt."""
    messages: list[Message] = field(default_factory=list)
    brief: Sequence[str] = ()
    """What a compacted history starts with. Unless it is set, that is the first message."""
    own_notebook: Notebook | None = None
    """For a role that does not share the team's."""
    _latest: Sequence[Message] = field(default=(), init=False)
    """The end of the history that was last dropped."""
    _in_lieu: str = field(default="", init=False)
    """What the model last said when it was asked for notes, if it wrote none."""

    @property
    def notebook(self) -> Notebook:
        return self.own_notebook or self.team.notebook

    @cached_property
    def offered(self) -> Tools:
        return Tools([*self.tools.listed, NOTES_TOOL]) if self.team.has_horizon else self.tools

    @property
    def system(self) -> str:
        return f"{self.team.system_prompt}\n\n{self.instructions}" if self.instructions else self.team.system_prompt

    def tell(self, text: str) -> None:
        if self.instructions and not self.messages:
            self.team.steps.append(Step("system", self.instructions, role=self.role))
        self.messages.append(self._recorded(Said(text)))

    async def step(self, handle: Handler | None = None) -> Reply:
        """One reply, with the results of its calls. They go to the episode, unless there is a handler."""
        for retries_left in range(GARBLED_RETRIES, -1, -1):
            reply, calls = await (self._ask_within_room() if self.team.has_horizon else self.team.ask(self))
            self.messages.append(reply)
            if reply.flaw != "garbled" or not retries_left:
                break
            self.tell(GARBLED)
        # In place, so that a turn which ends among the calls still records the results that it had.
        for place, call in enumerate(calls):
            calls[place] = self.notebook.write(call) if self._is_note(call) else await (handle or self.call)(call)
        if calls:
            self.messages.append(Results(calls))
        return replace(reply, calls=calls)

    async def work(self) -> str:
        """Take steps until a reply has no calls, and give its text."""
        while (reply := await self.step()).calls:
            pass
        return reply.text

    async def consult(self, text: str) -> str:
        """The words of one reply, for a role that has no tools."""
        self.tell(text)
        reply = await self.step()
        if any(map(self._is_note, reply.calls)):
            return f"{reply.text}\n\n{(await self.step()).text}".strip()
        if reply.calls and not self.offered:
            # Anthropic refuses a history that holds calls in a request that offers no tools.
            self.messages[-2:] = [Reply(reply.text)]
        return reply.text.strip()

    async def call(self, call: ToolUse) -> ToolUse:
        """Make a call, unless its tool is another role's. The episode logs a call to one that it never offered."""
        if not self.tools or (call.name in self.team.tools.names and call.name not in self.tools.names):
            return refuse(call, NOT_YOURS)
        return await self.team.call(call)

    def _is_note(self, call: ToolUse) -> bool:
        return self.team.has_horizon and call.name == WRITE_NOTES

    def _recorded(self, message: Said) -> Said:
        self.team.steps.append(Step("user", message.text, role=self.role))
        return message

    def _with_notes(self, messages: list[Message]) -> list[Message]:
        """Another role may have written since this one last saw them."""
        notes = self.notebook.text
        return messages if notes_seen(messages) == notes else [*messages, self._recorded(showing(notes))]

    async def _ask_within_room(self) -> tuple[Reply, list[ToolUse]]:
        room = self.team.room(self)
        self.messages = self._with_notes(self.messages)
        if sizes(self.messages)[-1] > room.tokens:
            await self._compact("before it overflowed")
        while True:
            try:
                return await self.team.ask(self)
            except _Overflow:
                size = sizes(self.messages)[-1]
                room.learn(size)
                if await self._compact("after it overflowed") >= size:
                    raise

    async def _compact(self, why: str) -> int:
        """Start a new history, and give its size."""
        dropped, room = self.messages, self.team.room(self)
        if not self.brief and isinstance(dropped[0], Said):
            self.brief = [dropped[0].text]
        if not self.team.over and any(isinstance(each, Reply) for each in dropped):
            await self._update_notes()
        happened = [*self._latest, *(each for each in dropped if not isinstance(each, Aside))]
        self._latest = happened[-LATEST_MESSAGES:]
        lasting = [*self.brief, IN_LIEU.format(words=self._in_lieu)] if self._in_lieu else self.brief
        start = recap(lasting, self.notebook.text, self.team.standing, self._latest, room)
        before, after = sizes(dropped)[-1], sizes([start])[-1]
        self.team.steps.append(Step("system", COMPACTED.format(why=why, before=before, after=after), role=self.role))
        self.messages = [self._recorded(start)]
        return after

    async def _update_notes(self) -> None:
        """Ask for notes on as much of the history as fits."""
        room = self.team.room(self)
        for _ in range(NOTES_TRIES):
            if not (history := fitting(self.messages, room)):
                return
            most = min(LONGEST_NOTES, room.tokens)
            history = [*self._with_notes(history), self._recorded(Aside(UPDATE_NOTES.format(most=most)))]
            try:
                reply, calls = await self.team.ask(self, history)
            except _Overflow:
                room.learn(sizes(history)[-1])
                continue
            calls[:] = [
                self.notebook.write(call) if self._is_note(call) else refuse(call, NOTES_ONLY) for call in calls
            ]
            self._in_lieu = shortened(reply.text.strip(), most) if all(call.failed for call in calls) else ""
            return


def refuse(call: ToolUse, why: str) -> ToolUse:
    return replace(call, result=why, failed=True)
