"""Grading a run again from its call logs, on fresh worlds and with no model."""

import json
from dataclasses import dataclass
from pathlib import Path

from workfloor.harness.carried_scenarios import recall_scenarios
from workfloor.harness.imported_data import require_same_import
from workfloor.harness.judging import stored_rulings
from workfloor.harness.play import begin, judge
from workfloor.harness.redaction import MARK
from workfloor.harness.runs import Record, Run
from workfloor.harness.store import STORE, read_logs, read_run
from workfloor.scenarios.stored import content_version
from workfloor.servers.desk.played import logged_reply
from workfloor.shared_state.errors import DamagedStateError, InputError, VersionError

_COMPARED = (
    *("outcome", "score", "domain", "family", "feasible", "declined", "request", "reference_calls"),
    *("statuses", "baselines"),
)


@dataclass(frozen=True)
class Regraded:
    folder: str
    task: str
    trial: int
    outcome: str
    """By the new grade."""
    differences: list[str]


async def regrade(folder: Path) -> list[Regraded]:
    """Every episode of a run, graded again. Nothing is changed.

    Raises:
        InputError: There is no run, it is damaged, or another version of the tasks made it.
    """
    run = await read_run(folder)
    if run.content_version != content_version():
        raise VersionError(
            f"{folder} was run on content version {run.content_version}, and this Workfloor has {content_version()}. "
            "Its tasks may have changed, so only the version that made it can regrade it. Its stored grades stand."
        )
    require_same_import(run)
    recall_scenarios(run)
    try:
        return [_regrade(run, record) async for record in read_logs(run)]
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise DamagedStateError(f"{folder / STORE} is damaged: a call log cannot be read ({error!r}).") from None


def _regrade(run: Run, stored: Record) -> Regraded:
    with begin(run.settings, stored.task, stored.request) as episode:
        played = episode.dispatcher.assignment.played
        for call in stored.calls:
            reply = logged_reply(call["tool"], call["status"], call["result"]) if played else None
            episode.dispatcher.deliver(call["tool"], call["arguments"], reply)
        rulings = stored_rulings(stored.grade)
        again = judge(episode, run.settings, stored.trial, stored.attempt, stored.seconds, rulings)
    # A try that was lost with its machine, or to a bug as it was recorded, has little but its outcome.
    compared = _COMPARED if stored.request is not None or stored.outcome == "pass" else ("outcome", "score")
    differences = [
        f"{name} was {getattr(stored, name)!r:.80}, and is {getattr(again, name)!r:.80}"
        for name in compared
        if getattr(stored, name) != getattr(again, name)
    ]
    differences += [
        f"call {now['seq']} ({now['tool']}) gives another result"
        for then, now in zip(stored.calls, again.calls, strict=True)
        if then != now and MARK not in json.dumps(then)
    ][:1]
    if not differences and stored.request and stored.grade != again.grade and MARK not in json.dumps(stored.grade):
        differences.append("the checks or the diff differ")
    return Regraded(str(run.folder), stored.task, stored.trial, again.outcome, differences)
