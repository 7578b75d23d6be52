"""Agents that take user turns: the first message, the one reminder, and the limits that all turns share."""

import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Protocol

from workfloor.harness.attempts import Attempt, Step, Stop, ToolUse, Usage, by_model
from workfloor.harness.prices import Tariff
from workfloor.harness.relay import SILENCE, Relay
from workfloor.harness.settings import Settings
from workfloor.scenarios.episode import Episode
from workfloor.scenarios.plans import with_plan
from workfloor.servers.desk import MOST_MESSAGES_TO_A_CALLER
from workfloor.shared_state.calls import LoggedCall
from workfloor.shared_state.service.talk import CALLER

if TYPE_CHECKING:
    from workfloor.harness.history import History

REMINDER = (
    "Your reply was read, but only tool calls count here, and so far nothing has been changed, submitted or declined. "
    "If there is something to do, to submit or to decline, use the tools. Otherwise, end your turn."
)
REMINDER_ON_A_CALL = (
    "The caller did not hear that, and is still waiting. Only message_requester reaches them, and it returns their "
    "reply. Hold the whole conversation with it, and end your turn when the call is over."
)

# Desk calls cost no budget, so an agent needs more replies than it has calls.
SPARE_REPLIES = 20
UNBUDGETED_REPLIES = 200


class Watch(Protocol):
    """Follows the turns of an episode that can end while the agent is at work."""

    @property
    def overrun(self) -> bool:
        """Whether the agent has gone on calling for too long after the end."""

    def note(self, replies: int, usage: Sequence[Usage]) -> None:
        """Hear what the turn has spent so far."""


@dataclass(frozen=True)
class Limits:
    """What an episode has left as a user turn begins."""

    seconds: float
    replies: int
    """Of the model, or of all an agent's models together."""
    dollars: float | None = None
    tariff: Tariff = field(default_factory=Tariff)
    watch: Watch | None = field(default=None, compare=False)
    parts: Sequence[Attempt] = field(default=(), repr=False, compare=False)
    """What `after` has taken off, for an agent that makes one turn of several. The watch hears of these too."""
    _costs: dict[Usage, float] = field(default_factory=dict, init=False, repr=False, compare=False)

    def reached(self, replies: int, usage: Sequence[Usage]) -> Stop | None:
        """The limit, other than time, that forbids another request after this much of the turn.

        Every agent asks this as it goes, so it is also how the watch hears what has been spent.
        """
        if self.watch:
            before = [each for part in self.parts for each in part.usage]
            self.watch.note(replies + sum(part.replies for part in self.parts), [*before, *usage])
        return "finished" if self.overrun else self._reached(replies, usage)

    @property
    def overrun(self) -> bool:
        return self.watch is not None and self.watch.overrun

    def spent(self) -> Stop | None:
        """The limit that forbids another turn."""
        return "time" if self.seconds <= 0 else self._reached(0, ())

    def after(self, turn: Attempt, seconds: float) -> "Limits":
        return replace(self.less(seconds - turn.waited, turn.replies, turn.usage), parts=(*self.parts, turn))

    def less(self, seconds: float, replies: int, usage: Sequence[Usage]) -> "Limits":
        dollars = None if self.dollars is None else self.dollars - self._cost(usage)
        return replace(self, seconds=self.seconds - seconds, replies=self.replies - replies, dollars=dollars)

    def _reached(self, replies: int, usage: Sequence[Usage]) -> Stop | None:
        if self.dollars is not None and self._cost(usage) >= self.dollars:
            return "cost"
        return "turns" if replies >= self.replies else None

    def _cost(self, usage: Sequence[Usage]) -> float:
        # Looking a price up is slow, and a long turn asks for a thousand of them after each reply.
        self._costs.update({each: self.tariff.known_cost([each]) for each in usage if each not in self._costs})
        return sum(self._costs[each] for each in usage)


class Conversation(Protocol):
    async def turn(self, message: str, limits: Limits) -> Attempt:
        """Send a user's message, and give the account of this turn alone. The steps leave out the message itself.

        A limit, or a fault of the model's API or of a harness, is reported in the account and not raised.
        """


class Speaker(Protocol):
    """An agent that takes user turns, in any number of episodes at once."""

    def open(self, episode: Episode) -> AbstractAsyncContextManager[Conversation]:
        """Begin a conversation. By its end, nothing that the agent started can reach the episode."""


@dataclass(frozen=True)
class Conversing:
    """A speaker, as the runner drives it."""

    speaker: Speaker
    settings: Settings
    roles: int = 1
    finishes_alone: bool = False
    """Whether it can play the rest of a term when its model has no replies or money left."""

    async def attempt(self, episode: Episode, task_id: str, history: "History | None" = None) -> Attempt:
        """`history` is for an episode with a term that is journalled, and perhaps part of the way through."""

        opening = with_plan(episode.request, task_id) if self.settings.plan else episode.request
        if episode.term:
            # Both modules are built on this one.
            from workfloor.harness.history import History
            from workfloor.harness.long_episodes import LongEpisode

            return await LongEpisode(self, episode, opening, history or History()).play()
        assignment, limits, reminder = episode.dispatcher.assignment, limits_of(self.settings, self.roles), REMINDER
        if assignment.requester == CALLER:
            replies = limits.replies + MOST_MESSAGES_TO_A_CALLER * self.roles
            limits, reminder = replace(limits, replies=replies, watch=_UntilSealed(episode)), REMINDER_ON_A_CALL
        if assignment.turns:
            return await self._take_turns(episode, opening, limits)

        def remind(turns: Sequence[Attempt]) -> str | None:
            is_due = len(turns) == 1 and turns[0].answer is not None and not limits.overrun
            return reminder if is_due and not has_acted(episode) else None

        async with self.speaker.open(episode) as conversation:
            attempt = await converse(conversation, opening, limits, remind)
        return replace(attempt, reminded=Step("user", reminder) in attempt.steps)

    async def _take_turns(self, episode: Episode, opening: str, limits: Limits) -> Attempt:
        relay = Relay(episode)
        async with self.speaker.open(episode) as conversation:
            attempt = await converse(conversation, opening, limits, relay.next_message)
        stop = "turns" if relay.refused else attempt.stop
        return replace(attempt, stop=stop, reminded=Step("user", SILENCE) in attempt.steps)


@dataclass(frozen=True)
class _UntilSealed:
    """Stops an agent whose call has been cut off from the other end."""

    episode: Episode

    @property
    def overrun(self) -> bool:
        return self.episode.dispatcher.sealed

    def note(self, replies: int, usage: Sequence[Usage]) -> None:
        """A call has no journal to keep."""


def limits_of(settings: Settings, roles: int = 1) -> Limits:
    """An agent of two roles can take a reply from each for one call, and gets twice as many."""
    replies = UNBUDGETED_REPLIES if settings.max_calls is None else settings.max_calls + SPARE_REPLIES
    return Limits(settings.timeout, replies * roles, settings.max_cost, settings.tariff)


def has_acted(episode: Episode) -> bool:
    """Whether a write went through, or an answer, a refusal or a message at the desk."""
    effects = episode.dispatcher.effects()
    return any(call.status == "ok" and effects[call.tool] != "reads" for call in episode.calls())


def logged_steps(calls: Sequence[LoggedCall]) -> list[Step]:
    """A step for each call, for an agent that gives no account of its own."""
    uses = (ToolUse(f"call_{each.seq}", each.tool, each.arguments, each.result, each.status != "ok") for each in calls)
    return [Step("agent", calls=[use]) for use in uses]


async def converse(
    conversation: Conversation,
    opening: str,
    limits: Limits,
    next_message: Callable[[Sequence[Attempt]], str | Awaitable[str | None] | None],
) -> Attempt:
    """Take user turns until `next_message`, which is given the turns so far, has none. Returns the whole account."""
    turns: list[Attempt] = []
    steps: list[Step] = []
    message: str | None = opening
    while message is not None:
        began = time.monotonic()
        turn = await conversation.turn(message, limits)
        limits = limits.after(turn, time.monotonic() - began)
        turns.append(turn)
        steps += [Step("user", message), *turn.steps]
        following = next_message(turns) if turn.stop == "finished" else None
        message = await following if isinstance(following, Awaitable) else following
        if message is not None and (spent := limits.spent()):
            turns.append(Attempt(spent))
            break
    return whole_account(turns, steps, limits.tariff)


def whole_account(turns: Sequence[Attempt], steps: Sequence[Step], tariff: Tariff) -> Attempt:
    usage = [each for turn in turns for each in turn.usage]
    known = bool(usage) and not any(turn.uncounted for turn in turns)
    return replace(
        turns[0],
        stop=turns[-1].stop,
        answer=next((turn.answer for turn in reversed(turns) if turn.answer), turns[-1].answer),
        error=turns[-1].error,
        retry_after=turns[-1].retry_after,
        input_tokens=sum(each.input_tokens for each in usage) if known else None,
        output_tokens=sum(each.output_tokens for each in usage) if known else None,
        cost_usd=tariff.cost(usage) if known else None,
        usage=tuple(by_model(usage)),
        steps=tuple(steps),
        secrets=frozenset().union(*(turn.secrets for turn in turns)),
    )
