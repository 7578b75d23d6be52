"""A caller whom a model plays. Its replies are made outside the call, and handed in with the message."""

import json
from collections.abc import Sequence

from workfloor.shared_state.errors import Invalid
from workfloor.shared_state.schema import Row
from workfloor.shared_state.service import talk

HUNG_UP = "(The caller has hung up.)"


class Unanswered(Invalid):
    """A message is in order, and no reply came with it."""

    def __init__(self, message: str) -> None:
        super().__init__("A model plays this caller, and only the run that began the episode can reach it.")
        self.message = message


def reply(message: str, earlier: Sequence[talk.Exchange], handed_in: Row | None) -> Row:
    if any(each.ended for each in earlier):
        return {"reply": HUNG_UP, "ended": True}
    if handed_in is None:
        raise Unanswered(message)
    return handed_in


def logged_reply(tool: str, status: str, result: str) -> Row | None:
    """What to hand in when a logged call is made again. Raises ValueError if the log holds no reply."""
    if tool != talk.MESSAGE or status != "ok":
        return None
    logged = json.loads(result)
    if not (isinstance(logged, dict) and isinstance(logged.get("reply"), str)):
        raise ValueError(f"{talk.MESSAGE} has no reply")
    return logged
