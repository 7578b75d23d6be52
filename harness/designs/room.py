"""How much of a model's context a history takes, and how much it may take."""

from collections.abc import Sequence
from dataclasses import dataclass

from workfloor.harness.attempts import ToolUse
from workfloor.harness.designs.briefs import written
from workfloor.harness.models.model import Message, Reply, Said

FIRST_ROOM = 60_000
"""With the prompt, the tools, a burst of results and a reply, this stays within a context of 128k."""
BYTES_A_TOKEN = 3
"""Fewer than for prose, since results are mostly ids and numbers."""

_FRAME_TOKENS = 8
_SHARE_OF_AN_OVERFLOW = 0.75
# Some servers leave out of their count what they had cached, or cut off.
_MOST_BYTES_A_TOKEN = 9


@dataclass
class Room:
    """The tokens that a history may take, beside the prompt and the tools. Only an overflow tells a model's context."""

    tokens: int

    def learn(self, overflowed: int) -> None:
        self.tokens = min(self.tokens, int(overflowed * _SHARE_OF_AN_OVERFLOW))


def sizes(messages: Sequence[Message]) -> list[int]:
    """The tokens of the history up to and with each message: as the API counted them, and beyond that an estimate."""
    found: list[int] = []
    fixed: int | None = None
    size = estimated = 0
    for message in messages:
        estimate = _estimate(message)
        estimated += estimate
        if isinstance(message, Reply) and message.usage:
            # The first count, less the messages that were in it, is the prompt and the tools.
            fixed = message.usage.input_tokens - size if fixed is None else fixed
            counted = message.usage.input_tokens + message.usage.output_tokens - fixed
            size = max(counted, estimated * BYTES_A_TOKEN // _MOST_BYTES_A_TOKEN)
        else:
            size += estimate
        found.append(size)
    return found


def fitting(messages: Sequence[Message], room: Room) -> list[Message]:
    """The longest start of a history that fits, and parts no call from its result. It is sent as it was before."""
    measured = enumerate(zip(messages, sizes(messages), strict=True), 1)
    ends = (end for end, (message, size) in measured if size <= room.tokens and not isinstance(message, Reply))
    return list(messages[: max(ends, default=0)])


def _estimate(message: Message) -> int:
    if isinstance(message, Said):
        texts = [message.text]
    elif isinstance(message, Reply):
        texts = [message.text, message.reasoning or "", *map(_spelt, message.calls)]
    else:
        texts = [call.result or "" for call in message.calls]
    return sum(len(text.encode()) // BYTES_A_TOKEN + _FRAME_TOKENS for text in texts if text)


def _spelt(call: ToolUse) -> str:
    return call.name + written(call)
