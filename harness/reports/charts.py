"""Where the marks of the charts go. Places are percentages, so a chart fits any width without shrinking its text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from workfloor.harness.failures import KINDS
from workfloor.harness.reports import wording
from workfloor.harness.reports.scores import ERRORS_AS_FAILURES, WITHOUT_ERRORS, Figures
from workfloor.harness.reports.store_figures import only_store
from workfloor.harness.reports.summary import LENGTHS


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: dict[float, str]
    logarithmic: bool = False

    def across(self, value: float) -> str:
        return f"{100 * self.share(value):.2f}%"

    def down(self, value: float) -> str:
        return f"{100 - 100 * self.share(value):.2f}%"

    def share(self, value: float) -> float:
        if self.logarithmic:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Slice:
    """One kind's part of a run's bar of failures."""

    kind: str
    count: int
    start: str
    width: str


SHARES = Axis(0, 1, {quarter / 4: f"{25 * quarter}%" for quarter in range(5)})
SCORES = Axis(0, 1, {quarter / 4: f"{quarter / 4:g}" for quarter in range(5)})
LENGTH_NAMES = tuple(LENGTHS)
SLICE_KINDS = (*KINDS, "unsorted")


def difference_axis(differences: Sequence[Figures], measure: str = "pass_at_1") -> Axis:
    """In points, or in the composite's own units, and always with zero on it."""
    ends = [0, *(each[end] for each in differences for end in ("low", "high"))]
    step = round_step((max(ends) - min(ends)) / 5 or 1)
    ticks = [step * n for n in range(math.floor(min(ends) / step), math.ceil(max(ends) / step) + 1)]
    scale = 1 if measure == "composite" else 100
    return Axis(ticks[0], ticks[-1], {tick: f"{scale * tick:+g}" if tick else "0" for tick in ticks})


def cost_axis(costs: Sequence[float]) -> Axis:
    """Logarithmic where the costs are far apart and none is zero."""
    least, most = min(costs), max(costs)
    if not 0 < least < most / 10:
        step = round_step(most / 4 or 0.01)
        ticks = [step * n for n in range(math.floor(most / step) + 2)]
        return Axis(0, ticks[-1], {tick: wording.dollars(tick) for tick in ticks})
    low, high = least / 1.5, most * 1.5
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)))
    ticks = [digit * 10.0**power for power in powers for digit in ((1, 3) if high / low < 300 else (1,))]
    return Axis(low, high, {tick: wording.dollars(tick) for tick in ticks if low <= tick <= high}, logarithmic=True)


def row_axis(names: Sequence[str]) -> Axis:
    """One place for each name, at 0, 1, 2 and so on."""
    return Axis(-0.5, len(names) - 0.5, dict(enumerate(names)))


def length_points(summary: Figures) -> list[Figures | None]:
    bands = summary["lengths"]
    return [bands[name]["scores"][WITHOUT_ERRORS]["pass_at_1"] if name in bands else None for name in LENGTHS]


def failure_slices(summary: Figures, axis: Axis) -> list[Slice]:
    """The main causes, as shares of the run's graded episodes outside the store."""
    graded, kinds = _graded_elsewhere(summary), summary["failure_kinds"]
    counts = {kind: kinds["main"][kind] for kind in KINDS}
    counts["unsorted"] = failed_elsewhere(summary) - sum(counts.values())
    slices, before = [], 0
    for kind, count in counts.items():
        if count:
            slices.append(Slice(kind, count, axis.across(before / graded), axis.across(count / graded)))
        before += count
    return slices


def failure_axis(summaries: Sequence[Figures]) -> Axis:
    shares = [failed / _graded_elsewhere(each) for each in summaries if (failed := failed_elsewhere(each))]
    most = max(shares, default=1)
    step = round_step(most / 5)
    ticks = [step * n for n in range(math.ceil(most / step) + 1)]
    return Axis(0, ticks[-1], {tick: f"{100 * tick:g}%" for tick in ticks})


def failed_elsewhere(summary: Figures) -> int:
    """Outside the store, whose failures have no kinds."""
    return int(sum(summary["failure_kinds"]["main"].values()) + summary["failure_kinds"]["unsorted"])


def _graded_elsewhere(summary: Figures) -> int:
    store = summary["domains"].get("store", {"passed": 0, "failed": 0})
    return int(summary["passed"] + summary["failed"] - store["passed"] - store["failed"])


def quality(summary: Figures) -> Figures:
    """What the frontier goes by, with errors as failures."""
    scores = summary["scores"][ERRORS_AS_FAILURES]
    if only_store([summary]):
        return dict(scores["mean_score"])
    return {**scores["pass_at_1"], "value": summary["passed"] / summary["episodes"]}


def round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(digit * power for digit in (1, 2, 5, 10) if digit * power >= least)
