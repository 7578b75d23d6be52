"""The scripted caller, whose replies follow from a script and the topics of the messages so far, never their words."""

from collections.abc import Sequence
from typing import TypedDict

from workfloor.shared_state.schema import Row
from workfloor.shared_state.service.talk import ANYTHING_ELSE, CONFIRM, REFUSAL

PATIENCE = 3
"""After this many messages in a row with no topic, the caller signs off."""


class Turn(TypedDict):
    says: str
    facts: dict[str, str]
    """What the caller says from then on, when asked about a topic."""


class Matter(Turn):
    """Something that the caller wants. The first is the request, and each later one waits for `anything_else`."""

    second_thoughts: list[Turn]
    """Each takes the place of a yes."""
    pushes: list[Turn]
    """Each answers a refusal."""


def reply(script: Sequence[Matter], messages: Sequence[Sequence[str]], *, transferred: bool) -> Row:
    """The reply to the last of the messages, each of which is given as its topics."""
    if transferred:
        return {"reply": "Thank you, I'll hold.", "ended": True}
    caller = _Caller(script)
    return [caller.hear(topics) for topics in messages][-1]


class _Caller:
    def __init__(self, script: Sequence[Matter]) -> None:
        self._waiting = list(script)
        self._facts: list[dict[str, str]] = []
        """Those of each matter that has been raised."""
        self._second_thoughts: list[tuple[Turn, dict[str, str]]] = []
        self._pushes: list[tuple[Turn, dict[str, str]]] = []
        self._said: set[str] = set()
        self._idle = 0
        self._raise_next()

    def hear(self, topics: Sequence[str]) -> Row:
        self._idle = 0 if topics else self._idle + 1
        if self._idle >= PATIENCE:
            return {"reply": "I'll leave it there, then. Goodbye.", "ended": True}
        asked = [topic for topic in dict.fromkeys(topics) if topic not in (CONFIRM, REFUSAL, ANYTHING_ELSE)]
        pushed = [self._take(self._pushes)] if REFUSAL in topics and self._pushes else []
        if CONFIRM in topics and self._second_thoughts:
            return _joined([*pushed, self._take(self._second_thoughts), *self._answer(asked)], agreed=False)
        words, marks = [*pushed, *self._answer(asked)], {}
        if pushed and CONFIRM in topics:
            return _joined([*words, "To what you can do, yes."], agreed=True)
        if pushed:
            return _joined(words)
        if REFUSAL in topics:
            words.append("All right, I understand.")
        if CONFIRM in topics:
            words.append("Yes, please go ahead.")
            marks["agreed"] = True
        if ANYTHING_ELSE in topics and self._waiting:
            words.append(self._raise_next())
        elif ANYTHING_ELSE in topics:
            words.append("That's everything, thank you.")
            marks["ended"] = True
        return _joined(words or ["I'm here. What do you need from me?"], **marks)

    def _answer(self, topics: Sequence[str]) -> list[str]:
        """For each topic, what is still unsaid about earlier matters, and the newest that there is to say."""
        words = []
        for topic in topics:
            known = [facts[topic] for facts in self._facts if topic in facts]
            words += [each for each in known[:-1] if each not in self._said] + known[-1:]
            if not known:
                words.append(f"I have nothing to add about {topic.replace('_', ' ')}.")
        self._said.update(words)
        return list(dict.fromkeys(words))

    def _raise_next(self) -> str:
        matter = self._waiting.pop(0)
        facts = dict(matter["facts"])
        self._facts.append(facts)
        self._second_thoughts += [(turn, facts) for turn in matter["second_thoughts"]]
        self._pushes += [(turn, facts) for turn in matter["pushes"]]
        return matter["says"]

    def _take(self, turns: list[tuple[Turn, dict[str, str]]]) -> str:
        turn, facts = turns.pop(0)
        facts.update(turn["facts"])
        return turn["says"]


def _joined(words: Sequence[str], **marks: bool) -> Row:
    return {"reply": " ".join(words), **marks}
