"""The conversation with a caller, which is read from the call log."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from workfloor.shared_state.calls import LoggedCall
from workfloor.shared_state.state import State

CALLER = "caller"
"""Stands for the requester's id where the agent has to find out who is calling."""

MESSAGE, TRANSFER = "message_requester", "transfer_to_human_agents"

IDENTITY, CONFIRM, REFUSAL, ANYTHING_ELSE = "identity", "confirm", "refusal", "anything_else"


class Exchange(NamedTuple):
    """A message to the caller, and the reply."""

    seq: int
    message: str
    topics: Sequence[str]
    reply: str
    agreed: bool | None
    """The caller said yes, or no, to what the message proposed."""
    ended: bool
    """The caller signed off."""


def exchanges(calls: Iterable[LoggedCall]) -> list[Exchange]:
    found = []
    for call in calls:
        if call.tool == MESSAGE and call.status == "ok":
            sent, got = call.arguments, json.loads(call.result)
            topics = [topic.strip() for topic in sent.get("topics") or ()]
            found.append(Exchange(call.seq, sent["message"], topics, got["reply"], got.get("agreed"), "ended" in got))
    return found


def calls_of(state: State, *tools: str) -> list[LoggedCall]:
    """The calls of these tools that have gone through."""
    sql = f"SELECT * FROM _calls WHERE status = 'ok' AND tool IN ({', '.join('?' * len(tools))}) ORDER BY seq"
    return [LoggedCall(*row) for row in state.connection.execute(sql, tools)]


def says(text: str, words: str, *, or_longer: bool = False) -> bool:
    """Whether a text holds these whole words, in any case. With `or_longer`, the last may go on."""
    ending = "" if or_longer else r"(?![^\W_])"
    return re.search(rf"(?<![^\W_]){re.escape(words.strip().casefold())}{ending}", text.casefold()) is not None
