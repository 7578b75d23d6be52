"""A run's progress on standard error: a bar in a terminal, and a line for each episode in a log."""

from collections import Counter
from pathlib import Path
from statistics import fmean

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from workfloor.harness.reports.store_terms import in_store
from workfloor.harness.reports.store_wording import result_of
from workfloor.harness.runner import LONGEST_WAIT_SECONDS, Pace, run
from workfloor.harness.runs import Record, Run
from workfloor.harness.settings import Settings
from workfloor.harness.terminal import OUTCOME_STYLES, Terminal, episode_name, plain, shorten


async def run_with_progress(settings: Settings, folder: Path, pace: Pace, console: Console | None = None) -> None:
    console = console or Terminal(stderr=True)
    meter = _Meter(console)
    try:
        await run(settings, folder, progress=meter.add, pace=pace, begun=meter.begin)
    finally:
        meter.close()
    if meter.turned_away:
        console.print("The endpoint asks for a long rest. The same command resumes the run after it.", style="yellow")
    elif pace.max_run_cost is not None and meter.left:
        console.print(
            f"This run has spent ${meter.spent:,.2f}, and --max-run-cost leaves no more. Not started: {meter.left}.",
            style="yellow",
        )


class _Meter:
    def __init__(self, console: Console) -> None:
        self.left = 0
        self.turned_away = False
        """Whether the endpoint has asked for a longer rest than a run waits."""
        self._console = console
        self._outcomes: Counter[str] = Counter()
        self._costs: dict[tuple[str, int], float] = {}
        self._composites: dict[tuple[str, int], float] = {}
        columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}"), TimeRemainingColumn()
        self._bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)

    @property
    def spent(self) -> float:
        return sum(self._costs.values())

    def begin(self, run: Run) -> None:
        for record in run.records:
            self._note(record)
        self._outcomes.update(record.outcome for record in run.records if record.outcome != "error")
        done = self._outcomes.total()
        self.left = run.planned - done
        if done and self.left:
            self._console.print(f"Resuming: {done} of {run.planned} episodes have their grades.")
        self._task = self._bar.add_task(self._tally(), total=run.planned, completed=done)
        if self._console.is_terminal:
            self._bar.start()

    def add(self, record: Record, done: int, planned: int) -> None:
        self._note(record)
        self._outcomes[record.outcome] += 1
        self.left = planned - done
        self.turned_away |= (record.attempt.retry_after or 0) > LONGEST_WAIT_SECONDS
        self._bar.update(self._task, completed=done, description=self._tally())
        # A term takes long, and a pass or a fail says little of it, so it has a line even beside the bar.
        if self._console.is_terminal and record.outcome != "error" and not in_store(record):
            return
        line = plain(f"[{done:>{len(str(planned))}}/{planned}] ")
        line.append(f"{record.outcome:<5} ", OUTCOME_STYLES[record.outcome])
        line.append(plain(episode_name(record.task, record.trial)))
        if result := result_of(record):
            line.append(f": {result}")
        if record.outcome == "error":
            line.append(plain(f": {shorten(record.reason or '', 300)}"))
        elif self._costs:
            line.append(f"  (${self.spent:,.2f} so far)")
        self._console.print(line, soft_wrap=True)

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def _note(self, record: Record) -> None:
        if record.spent_usd is not None or record.side_cost_usd:
            self._costs[record.task, record.trial] = (record.spent_usd or 0) + record.side_cost_usd
        if in_store(record) and record.score is not None:
            self._composites[record.task, record.trial] = record.score

    def _tally(self) -> str:
        parts = [f"{self._outcomes['pass']} passed", f"{self._outcomes['fail']} failed"]
        parts += [f"[yellow]{self._outcomes['error']} in error[/]"] if self._outcomes["error"] else []
        parts += [f"composite {fmean(self._composites.values()):.3f}"] if self._composites else []
        return ", ".join([*parts, f"${self.spent:,.2f}"] if self._costs else parts)
