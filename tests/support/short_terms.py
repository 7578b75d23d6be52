"""A store task of two days, and agents whose every turn a test writes out."""

import asyncio
from contextlib import asynccontextmanager, suppress

import workfloor
from workfloor.harness.attempts import Attempt, Step, Usage
from workfloor.harness.conversation import Conversing
from workfloor.harness.play import play
from workfloor.harness.settings import Settings

WINDOWS, OPERATIONS = 4, 4
FIRST_HALF = ("list_orders", "end_window", "list_inventory", "end_window")
SECOND_HALF = ("finance_summary", "end_window", "end_window")
A_DOLLAR = Usage("m", 1_000_000, 0)
"""At `--price 1,1`."""


def two_days(folder, more=""):
    file = folder / "two-days.yaml"
    file.write_text(f"days: 2\noperations: {OPERATIONS}\n{more}", encoding="utf-8")
    return f"store/{file}/7"


def turn(*calls, stop="finished", **account):
    """Makes the calls, each a tool's name or a name and its arguments, and costs a dollar."""

    async def take(conversation, limits):
        for call in calls:
            conversation.episode.call(*([call] if isinstance(call, str) else call))
        error = "The API failed." if stop == "error" else None
        return Attempt(stop, error=error, model="m", usage=[A_DOLLAR], steps=[Step("agent", "So far.")], **account)

    return take


class Keeper:
    """Takes these turns in order, whichever conversation they fall in. The last repeats."""

    def __init__(self, *turns):
        self.turns, self.conversations, self.limits = list(turns), [], []

    @property
    def heard(self):
        return [message for conversation in self.conversations for message in conversation.heard]

    @asynccontextmanager
    async def open(self, episode):
        self.conversations.append(_Conversation(self, episode))
        yield self.conversations[-1]
        episode.dispatcher.seal()

    async def play(self, task, folder=None, **settings):
        settings = Settings(task, "react", price="1,1", **settings)
        return await play(Conversing(self, settings), settings, workfloor.tasks(task)[0], 1, folder)


class _Conversation:
    def __init__(self, keeper, episode):
        self.keeper, self.episode, self.heard, self.notes = keeper, episode, [], ""

    async def turn(self, message, limits):
        turns = self.keeper.turns
        self.heard.append(message)
        self.keeper.limits.append(limits)
        return await (turns.pop(0) if len(turns) > 1 else turns[0])(self, limits)


async def interrupt(task, folder, *calls, notes="", secret=None, **settings):
    """Play the calls, for a dollar and three replies, and stop in the middle of the turn."""

    async def cut_short(conversation, limits):
        conversation.notes, conversation.secrets = notes, frozenset(filter(None, [secret]))
        limits.reached(3, [A_DOLLAR])
        await turn(*calls)(conversation, limits)
        raise asyncio.CancelledError

    with suppress(asyncio.CancelledError):
        await Keeper(cut_short).play(task, folder, **settings)


def tools_of(record):
    return tuple(call["tool"] for call in record.calls)
