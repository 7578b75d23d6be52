"""Sorting a failed episode by its cause, from the call log and the diff."""

import logging
from collections.abc import Iterator

from workfloor.harness.call_failures import CallSorter
from workfloor.scenarios.episode import Episode
from workfloor.scenarios.grader import Grade
from workfloor.scenarios.missteps import Comparison, Write
from workfloor.scenarios.sightings import Sightings
from workfloor.scenarios.tracing import Lineage, Origin, TracedCall, are_apart, lineage
from workfloor.servers.registry import DESK, load_server
from workfloor.shared_state.service.talk import CALLER

KINDS = {
    "skipped_lookup": "skipped look-up",
    "missed_follow_up": "missed follow-up",
    "wrong_id": "wrong id",
    "stopped_early": "stopped early",
    "collateral_damage": "collateral damage",
    "rule_breach": "rule breach",
    "other": "other",
}
"""Each kind, with what a report calls it."""

logger = logging.getLogger("workfloor")


def sort_failure(episode: Episode, grade: Grade) -> list[str]:
    """Every kind that applies to a failed episode, the likeliest cause first. There is always one."""
    sorter = CallSorter if episode.dispatcher.assignment.requester == CALLER else _Sorter
    try:
        first, *rest = dict.fromkeys([*sorter(episode, grade).kinds(), "other"])
    except Exception:
        # The grade stands without its kinds, so a bug here must not cost a run its episode.
        logger.exception("A bug in Workfloor stopped the sorting of a failure on %s", episode.task.info.id)
        return ["other"]
    return [first, *(kind for kind in rest if kind != "other")]


class _Sorter:
    def __init__(self, episode: Episode, grade: Grade) -> None:
        self.grade, self.comparison = grade, Comparison(episode, grade)
        self.calls, self.yardstick = self.comparison.calls, self.comparison.yardstick
        self.sightings = Sightings(self.calls)
        by_calls = [breach for call in self.calls for breach in call.breaches]
        self.owes_a_duty = any(breach not in by_calls for breach in grade.breaches)

    def kinds(self) -> Iterator[str]:
        """What was done wrongly, in the order in which it was done, and then what was left undone."""
        missteps = self.comparison.missteps
        astray = bool(missteps) and self._followed_a_lookalike(missteps[0])
        if astray:
            yield "wrong_id"
        causes = [kind for write in missteps for kind in self._of_misstep(write, astray)]
        yield from causes
        yield from self._of_omissions(in_the_dark=astray or "skipped_lookup" in causes)
        if self.grade.damage:
            yield "collateral_damage"
        # Harm without damage is a breach, or else an attempt at one that `strict` counts.
        if self.grade.harmed and not self.grade.damage and any(call.status == "refused" for call in self.calls):
            yield "rule_breach"

    def _of_misstep(self, write: Write, astray: bool) -> Iterator[str]:
        lookalikes = self.comparison.lookalikes_in(write)
        if lookalikes and not any(self.sightings.saw_id(key, write.call.seq) for key in lookalikes):
            yield "wrong_id"
        if not astray and self._skipped_a_read(write):
            yield "skipped_lookup"
        if lookalikes or write.wrong_ids:
            yield "wrong_id"
        if write.call.breaches_json or write.call.status == "refused":
            yield "rule_breach"
        if write.damaged and not write.differs:
            yield "collateral_damage"
        if self.owes_a_duty and write.meant in self.yardstick.duties:
            yield "missed_follow_up"
        yield "other"

    def _of_omissions(self, in_the_dark: bool) -> list[str]:
        omitted = self.comparison.omitted
        undone = [due for due in omitted if not self._is_excused(due, in_the_dark)]
        if not self.owes_a_duty:
            return ["stopped_early"] if undone else []
        # A duty that is met ahead of the change which creates it does not show as one, so the first is let off.
        if not any(due not in self.yardstick.duties for due in undone if due is not omitted[0]):
            return ["missed_follow_up"]
        if self._never_went_on(omitted[0]):
            return ["stopped_early", "missed_follow_up"]
        return ["missed_follow_up", "stopped_early"]

    def _is_excused(self, due: TracedCall, in_the_dark: bool) -> bool:
        """Whether a misstep explains why a write is missing, so that stopping does not."""
        missteps = self.comparison.missteps
        if any(write.tool.name == "decline_request" for write in missteps):
            return True
        if due.tool.name == "decline_request" and any(write.harmed for write in missteps):
            return True
        if missteps and any(call.tool == due.tool.name and call.status != "ok" for call in self.calls):
            return True
        return in_the_dark and not all(self._saw(origin, len(self.calls) + 1) for origin in due.sources)

    def _never_went_on(self, first: TracedCall) -> bool:
        """Whether the agent made none of the reference's writes from this one on."""
        later = self.yardstick.calls[self.yardstick.calls.index(first) :]
        return not any(due in self.comparison.made for due in later)

    def _followed_a_lookalike(self, first: Write) -> bool:
        """Whether the agent asked about a look-alike before it went wrong, and never about the right record."""
        asked = " ".join(call.arguments_json for call in self.calls if call.seq < first.call.seq)
        ever = " ".join(call.arguments_json for call in self.calls)
        due = {str(value) for call in self.yardstick.calls if not call.writes for value in call.arguments.values()}
        return any(
            right["id"] in due and right["id"] not in ever and wrong["id"] in asked and wrong["id"] not in due
            for right, wrong in self.comparison.task.lookalikes
        )

    def _skipped_a_read(self, write: Write) -> bool:
        seq, meant = write.call.seq, write.meant
        origins = [each for name in write.differs for each in meant.origins[name] if each] if meant else []
        if origins:
            return not all(self._saw(origin, seq) for origin in origins)
        reads = self._reads_behind(write)
        if not write.ids and not any(call.seq < seq and self._is_read(call.tool) for call in self.calls):
            return bool(reads)
        return not all(self.sightings.covers(read, self.yardstick.decisive[read], seq) for read in reads)

    def _saw(self, origin: Origin, seq: int) -> bool:
        return origin.record in self.yardstick.made or self.sightings.saw((origin.record, origin.field), seq)

    def _is_read(self, name: str) -> bool:
        tool = self.yardstick.tools.get(name)
        return tool is not None and tool.effect == "reads" and name not in load_server(DESK).tools

    def _reads_behind(self, write: Write) -> list[TracedCall]:
        """The reference's reads on which it made the decision that this write got wrong."""
        calls = self.yardstick.calls
        rows: Lineage = {}
        if write.meant:
            rows, end = write.meant.lineage, calls.index(write.meant)
        elif write.tool.name in ("decline_request", "submit_answer"):
            declines = (place for place, call in enumerate(calls) if call.tool.name == "decline_request")
            end = next(declines, None) or self._next_write(0, rows)
        elif found := self._where_found(write):
            rows = lineage([found])
            end = self._next_write(calls.index(found.call), rows)
        else:
            return []
        return [call for call in calls[:end] if not call.writes and not are_apart(rows, call.lineage)]

    def _where_found(self, write: Write) -> Origin | None:
        """Where the reference first came across a record that the write names."""
        for keys in write.ids.values():
            for call in self.yardstick.calls:
                if keys and keys[0] in call.records:
                    return Origin(call, keys[0], "id")
        return None

    def _next_write(self, start: int, rows: Lineage) -> int:
        later = enumerate(self.yardstick.calls[start:], start)
        places = (place for place, call in later if call.writes and not are_apart(rows, call.lineage))
        return next(places, len(self.yardstick.calls))
