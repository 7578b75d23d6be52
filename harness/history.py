"""What has happened in a long episode, as entries of its journal, and the state that those entries lead back to."""

import logging
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace

from workfloor.harness.attempts import Attempt, Step, ToolUse, Usage, by_model
from workfloor.harness.conversation import logged_steps
from workfloor.harness.journal import Entry, Journal
from workfloor.harness.redaction import redact, scrub
from workfloor.scenarios.episode import Episode
from workfloor.shared_state.calls import LoggedCall

logger = logging.getLogger("workfloor")


@dataclass
class Turn:
    """One user turn. Until it ends, its account is what would be known of it after a crash."""

    message: str
    prompt: bool
    """Whether it counts against `--max-prompts`."""
    account: Attempt = field(default_factory=lambda: Attempt("error"))
    replies: int = 0
    seconds: float = 0


class History:
    """The turns so far, each noted in the journal as it goes, if there is one."""

    def __init__(self, journal: Journal | None = None) -> None:
        self.journal = journal
        self.turns: list[Turn] = []
        self.notes = ""
        self.resumed = 0
        """How many times the episode has been taken up."""
        self.secrets: frozenset[str] = frozenset()
        self._began = time.monotonic()

    @property
    def seconds(self) -> float:
        return sum(turn.seconds for turn in self.turns)

    @property
    def usage(self) -> list[Usage]:
        return [each for turn in self.turns for each in turn.account.usage]

    def begin_turn(self, message: str, *, prompt: bool) -> None:
        self._began = time.monotonic()
        self.turns.append(Turn(message, prompt))
        self._note("turn", message=message, prompt=prompt)

    def add_call(self, call: LoggedCall) -> None:
        # Our bug would strike again in a replay, so the episode is taken up from before it.
        if call.status == "bug" and self.journal:
            self.journal.close()
        self._note("call", tool=call.tool, arguments=call.arguments, result=_digest(call.result, self.secrets))

    def add_spending(self, replies: int, usage: Sequence[Usage]) -> None:
        """All that this turn has spent so far."""
        turn, sums = self.turns[-1], by_model(usage)
        if (replies, sums) != (turn.replies, list(turn.account.usage)):
            turn.replies, turn.account = replies, replace(turn.account, usage=sums)
            self._note("spending", replies=replies, usage=[*map(asdict, sums)])

    def keep_notes(self, notes: str) -> None:
        self.notes = notes
        self._note("notes", notes=notes)

    def end_turn(self, account: Attempt) -> None:
        turn = self.turns[-1]
        # The time that a fault took is not the agent's, or a try that timed out on a dead endpoint would have none.
        seconds = turn.seconds if account.stop == "error" else time.monotonic() - self._began
        turn.account, turn.replies, turn.seconds = account, account.replies, max(seconds - account.waited, 0)
        self.secrets |= account.secrets
        if self.journal and account.spoilt:
            self.journal.discard()
        elif self.journal:
            steps = [asdict(step) for step in account.steps]
            self._write("account", **account.as_json(), uncounted=account.uncounted, steps=steps)

    def _note(self, kind: str, **values: object) -> None:
        self.turns[-1].seconds = time.monotonic() - self._began
        self._write(kind, **values)

    def _write(self, kind: str, **values: object) -> None:
        if self.journal:
            entry = {"kind": kind, "seconds": round(self.turns[-1].seconds, 3), **values}
            self.journal.add(scrub(entry, self.secrets))


def take_up(journal: Journal, begin: Callable[[], Episode]) -> tuple[Episode, History]:
    """A fresh episode, on which the journal's calls have been made again for as long as they give the same results."""
    entries = journal.read()
    while True:
        episode = begin()
        sound = _replay(entries, episode)
        if sound == len(entries):
            break
        episode.close()
        logger.warning(
            "Warning: the journal of %s does not replay from line %d, so that part is left.",
            episode.task.info.id,
            sound + 1,
        )
        entries = entries[:sound]
    calls = episode.calls()
    entries = [*entries, {"kind": "resumed"}] if calls else []
    journal.begin(entries)
    return episode, _history(journal, entries, calls)


def _replay(entries: Sequence[Entry], episode: Episode) -> int:
    """How many of the entries hold."""
    for place, entry in enumerate(entries):
        if entry["kind"] == "call" and _digest(episode.call(entry["tool"], entry["arguments"]).text) != entry["result"]:
            return place
    return len(entries)


def _history(journal: Journal, entries: Sequence[Entry], calls: Sequence[LoggedCall]) -> History:
    history, logged = History(journal), iter(logged_steps(calls))
    for entry in entries:
        match entry["kind"]:
            case "resumed":
                history.resumed += 1
                continue
            case "turn":
                steps: list[Step] = []
                turn = Turn(entry["message"], entry["prompt"], Attempt("error", steps=steps))
                history.turns.append(turn)
            case "call":
                steps.append(next(logged))
            case "spending":
                turn.replies = entry["replies"]
                turn.account = replace(turn.account, usage=[Usage(**each) for each in entry["usage"]])
            case "notes":
                history.notes = entry["notes"]
            case "account":
                told = [_step(each) for each in entry["steps"]]
                turn.account = replace(Attempt.from_json(entry), uncounted=entry["uncounted"], steps=told)
                turn.replies = turn.account.replies
        turn.seconds = entry["seconds"]
    return history


def _step(stored: Entry) -> Step:
    usage = stored["usage"] and Usage(**stored["usage"])
    return Step(**{**stored, "calls": [ToolUse(**each) for each in stored["calls"]], "usage": usage})


def _digest(result: str, secrets: frozenset[str] = frozenset()) -> int:
    # A secret that the agent wrote into the world is replayed as its mark.
    return zlib.crc32(redact(result, secrets).encode(errors="replace"))
