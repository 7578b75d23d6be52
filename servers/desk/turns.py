"""Talking to a caller in ordinary turns: what the agent is told, and how its text becomes a message."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

LONGEST_MESSAGE = 8_000

_TURNS = (
    "On this call you speak to the caller directly, and need not use message_requester. End your turn with what you "
    "want to say, and no tool call. That text is sent to the caller as your message, and their reply is the next user "
    "message. Text beside a tool call does not reach them. When they sign off, you have one more turn, in which to "
    "finish what they agreed to."
)
_TOPICS = (
    "Give a message's topics on a last line of their own, such as `Topics: {example}`. The caller does not see that "
    "line. The topics are {topics}."
)
_CUT = " [...] "
_LABEL = r"topics?[*_`]*[ \t]*[:=]"
# On a line of its own it may be anywhere, since a model may sign its name below it.
_OWN_LINE = re.compile(rf"^[ \t>#*_`(\[-]*{_LABEL}(.*)$", re.IGNORECASE | re.MULTILINE)
_AT_THE_END = re.compile(rf"(?<=[.?!])[ \t][ \t*_`(\[]*{_LABEL}(.*)\Z", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_FILLERS = ("and", "none")


class Spoken(NamedTuple):
    message: str
    topics: list[str]
    unknown: list[str]
    """What was given as a topic, and is none."""


def instructions(topics: Sequence[str]) -> str:
    if not topics:
        return _TURNS
    return f"{_TURNS} {_TOPICS.format(example=', '.join(topics[:2]), topics=', '.join(topics))}"


def read(text: str, known: Sequence[str]) -> Spoken:
    """Any text, as a message that the desk takes unless it is empty."""
    text = text.encode(errors="replace").decode().replace("\0", "").strip()
    lines = [*_OWN_LINE.finditer(text)] or [*_AT_THE_END.finditer(text)]
    if not (known and lines):
        return Spoken(_fitted(text), [], [])
    line = lines[-1]
    rest = f"{text[: line.start()].rstrip()}\n{text[line.end() :].lstrip()}".strip()
    return Spoken(_fitted(rest), *_topics(line[1][:500], known))


def _topics(listed: str, known: Sequence[str]) -> tuple[list[str], list[str]]:
    words, topics, unknown = _WORD.findall(listed.lower()), [], []
    while words:
        # A topic of two words may be written with a space or a hyphen.
        length = next((length for length in (3, 2, 1) if "_".join(words[:length]) in known), 0)
        if length:
            topics.append("_".join(words[:length]))
        elif words[0] not in _FILLERS:
            unknown.append(words[0])
        del words[: length or 1]
    return list(dict.fromkeys(topics)), list(dict.fromkeys(unknown))


def _fitted(text: str) -> str:
    """The middle goes, since a message ends with its question."""
    fitted, kept = text, min(len(text), LONGEST_MESSAGE) // 2
    while len(json.dumps(fitted, ensure_ascii=False).encode()) > LONGEST_MESSAGE:
        kept = kept * 19 // 20
        fitted = f"{text[:kept]}{_CUT}{text[-kept:]}"
    return fitted
