"""One task's episodes, call by call, in the terminal. All that came from a run is shown through `plain`."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from rich.console import Console
from rich.padding import Padding

from workfloor.harness.attempts import LIMITS
from workfloor.harness.reports import customer_wording, store_wording, wording
from workfloor.harness.reports.store_terms import in_store
from workfloor.harness.runs import Record, Run
from workfloor.harness.terminal import OUTCOME_STYLES, plain, shorten
from workfloor.shared_state.service import talk

MOST_TOOLS = 40
CALLS_OF_EACH_PART = 15
"""Of a term in the store, so many are shown from its start, from its end, and of those between that failed."""


def show_episodes(console: Console, episodes: Sequence[tuple[Run, Record]], *, all_calls: bool = False) -> None:
    for run, record in episodes:
        abridged = in_store(record) and len(record.calls) > 4 * CALLS_OF_EACH_PART and not all_calls
        title = plain(f"{record.task}, trial {record.trial}, by {run.settings.agent} in {run.folder}: ", "bold")
        console.print(title.append(record.outcome, OUTCOME_STYLES[record.outcome]), soft_wrap=True)
        if record.attempt.stop in LIMITS:
            console.print(f"It ran out of {record.attempt.stop}, and is graded on the state that it left.")
        sections = {
            "Result": store_wording.result_of(record),
            "Request": record.request,
            "Error": record.attempt.error,
            "Calls by tool": _tally(record) if in_store(record) and record.calls else None,
            "Calls": "\n".join(_abridged(record.calls) if abridged else map(_call_line, record.calls)) or "None.",
            "Final answer": record.attempt.answer,
            "Grade of the state": record.explanation,
            "About the verdict": customer_wording.on_the_verdict(record),
            "Kinds of failure": ", ".join(map(wording.kind, record.failure_kinds)),
        }
        for heading, body in sections.items():
            if body:
                console.print(f"\n{heading}", style="bold")
                console.print(Padding(plain(body), (0, 0, 0, 2), expand=False))
        console.print()


def _tally(record: Record) -> str:
    made = Counter(call["tool"] for call in record.calls)
    failed = Counter(call["tool"] for call in record.calls if call["status"] != "ok")
    reference = f", where the reference makes {record.reference_calls:,}" if record.reference_calls else ""
    lines = [
        f"{count:>5,} {shorten(tool, 60)}" + (f" ({failed[tool]:,} failed)" if failed[tool] else "")
        for tool, count in made.most_common(MOST_TOOLS)
    ]
    return "\n".join([*lines, f"{made.total():>5,} in all{reference}"])


def _abridged(calls: Sequence[dict[str, Any]]) -> Iterator[str]:
    places = range(len(calls))
    failed = [at for at in places[CALLS_OF_EACH_PART:-CALLS_OF_EACH_PART] if calls[at]["status"] != "ok"]
    shown = [*places[:CALLS_OF_EACH_PART], *failed[:CALLS_OF_EACH_PART], *places[-CALLS_OF_EACH_PART:]]
    for before, at in pairwise([-1, *shown]):
        if left_out := at - before - 1:
            yield f"... {wording.count(left_out, 'call')} ..."
        yield _call_line(calls[at])
    yield f"That is {len(shown)} of {len(calls):,}. --all-calls shows every one."


def _call_line(call: dict[str, Any]) -> str:
    line = f"{call['seq']:>2} {call['tool']} {shorten(json.dumps(call['arguments'], ensure_ascii=False), 200)}"
    if call["tool"] == talk.MESSAGE and call["status"] == "ok":
        return f"{line}\n     {shorten(call['result'], 400)}"
    return line if call["status"] == "ok" else f"{line}\n     {call['status']}: {shorten(call['result'], 200)}"
