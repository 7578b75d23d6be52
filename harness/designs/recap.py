"""The one message that a compacted history starts from.

The last exchanges are quoted in it as text. So no result is parted from its call, and no signed thinking is sent
after a past that it was not signed with.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from workfloor.harness.designs.briefs import account, paragraphs, shortened
from workfloor.harness.designs.notebook import LONGEST_NOTES, WRITE_NOTES, notes_in
from workfloor.harness.designs.room import BYTES_A_TOKEN, Room, sizes
from workfloor.harness.models.model import Message, Reply, Results, Said

LATEST_MESSAGES = 6

DROPPED = "Earlier messages were dropped to make room. Go on from here."
NOTES = "The notes now read:\n{notes}"
LATEST = "The last things that happened, oldest first:"

_SHORTEST_QUOTE = 200


@dataclass(frozen=True)
class Aside(Said):
    """A message about the context, and not about the work."""

    notes: str | None = None
    """The notes that it shows."""


def showing(notes: str) -> Aside:
    return Aside(NOTES.format(notes=notes or "(nothing)"), notes)


def notes_seen(messages: Sequence[Message]) -> str:
    """The notes as they stand for a model that has read these messages."""
    for message in reversed(messages):
        if isinstance(message, Aside) and message.notes is not None:
            return message.notes
        for call in reversed(message.calls) if isinstance(message, Results) else ():
            if (notes := notes_in(call)) is not None:
                return notes[:LONGEST_NOTES]
    return ""


def joined(messages: Sequence[Message]) -> list[Message]:
    """Some chat templates refuse two of the user's messages in a row."""
    history: list[Message] = []
    for message in messages:
        if isinstance(message, Said) and history and isinstance(history[-1], Said):
            history[-1] = Said(f"{history[-1].text}\n\n{message.text}")
        else:
            history.append(message)
    return history


def recap(brief: Sequence[str], notes: str, standing: str, latest: Sequence[Message], room: Room) -> Aside:
    """To fit the room, the latest messages give way first, and then the brief and the notes."""
    most = room.tokens * BYTES_A_TOKEN
    # A character may take several bytes.
    while sizes([start := _recap(brief, notes, standing, latest, most)])[-1] > room.tokens and most > _SHORTEST_QUOTE:
        most = most * 9 // 10
    return start


def _recap(brief: Sequence[str], notes: str, standing: str, latest: Sequence[Message], most: int) -> Aside:
    task = paragraphs(*brief)
    free = most - len(DROPPED) - len(standing)
    shown = showing(notes).text if notes else ""
    shown = shortened(shown, max(free - len(task), free // 2, _SHORTEST_QUOTE))
    task = shortened(task, max(free - len(shown), _SHORTEST_QUOTE))
    quotes = list(_quotes(latest, brief, free - len(task) - len(shown) - len(LATEST)))
    return Aside(paragraphs(task, DROPPED, shown, LATEST if quotes else "", *reversed(quotes), standing), notes)


def _quotes(latest: Sequence[Message], brief: Sequence[str], free: int) -> Iterator[str]:
    """Newest first. The newest has not been answered, so it may take most of the room. The others take little."""
    most, for_the_others = free * 3 // 4, free // 4
    for message in reversed(latest):
        if most < _SHORTEST_QUOTE:
            return
        if quote := _quote(message, brief, most):
            yield quote
            most = min(most - len(quote), for_the_others)


def _quote(message: Message, brief: Sequence[str], most: int) -> str:
    if isinstance(message, Results):
        calls = [replace(call, arguments="") if call.name == WRITE_NOTES else call for call in message.calls]
        return shortened(f"You called:\n{account(calls, most)}", most)
    text = message.text
    for part in brief:
        text = text.replace(part, "")
    whose = "You said" if isinstance(message, Reply) else "You were told"
    return shortened(f"{whose}:\n{text.strip()}", most) if text.strip() else ""
