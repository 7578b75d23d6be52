"""A conversation in ordinary turns: the agent's last words go to the caller, whose reply is its next user turn."""

from collections.abc import Sequence

from workfloor.harness.attempts import Attempt
from workfloor.scenarios.episode import Episode
from workfloor.servers.desk import turns
from workfloor.servers.desk.caller import PATIENCE
from workfloor.shared_state.service import talk

SILENCE = "[Not from the caller] You said nothing, and the caller is waiting. End your turn with your message to them."
MOST_SILENCES = 2
"""In a row. An agent that is silent once more has left the call."""
NO_SUCH_TOPIC = "[Not from the caller] These are not topics, and were left out: {unknown}. The topics are {topics}."


class Relay:
    def __init__(self, episode: Episode) -> None:
        self._episode, self._topics = episode, episode.dispatcher.briefing.topics
        self._assignment = episode.dispatcher.assignment
        self._silences = 0
        self.refused = False
        """Whether the caller would take no more messages."""

    async def next_message(self, so_far: Sequence[Attempt]) -> str | None:
        calls = self._episode.calls()
        signed_off = any(each.ended for each in talk.exchanges(calls)[-1:])
        spoken = turns.read(so_far[-1].answer or "", self._topics)
        if not spoken.message:
            self._silences += 1
            is_over = signed_off or self._silences > MOST_SILENCES or self._episode.dispatcher.sealed
            return None if is_over else SILENCE
        self._silences = 0
        topics = {"topics": spoken.topics} if spoken.topics else {}
        result = await self._episode.acall(talk.MESSAGE, {"message": spoken.message, **topics})
        if result.data is None or self._episode.dispatcher.sealed:
            self.refused = not signed_off
            return None
        if (signed_off and not self._reopens(spoken.topics)) or self._has_run_dry():
            return None
        reply: str = result.data["reply"]
        if spoken.unknown:
            reply += f"\n\n{NO_SUCH_TOPIC.format(unknown=', '.join(spoken.unknown), topics=', '.join(self._topics))}"
        return reply

    def _reopens(self, topics: Sequence[str]) -> bool:
        """Whether a caller who has signed off stays for this message."""
        transferred = any(call.tool == talk.TRANSFER and call.status == "ok" for call in self._episode.calls())
        return not (self._assignment.played or transferred) and bool(set(topics) - {talk.ANYTHING_ELSE})

    def _has_run_dry(self) -> bool:
        """A caller with neither a script nor a model has one reply and never signs off, so mere talk ends the call."""
        latest = [call.tool for call in self._episode.calls()[-PATIENCE:]]
        return not (self._assignment.played or self._assignment.script) and latest == [talk.MESSAGE] * PATIENCE
