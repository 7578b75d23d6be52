"""Whether a run's composite is lower than its baseline's by more than trial noise, on the very same store tasks.

If nothing has changed, each episode of a task is as likely to have fallen in either run. So the test deals each task's
episodes out again, many times, and sees how often the new run comes off as badly as it did.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

DEALS = 4000
LEAST_COLLAPSE = 0.1

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Composites:
    """Of one task's trials, in the baseline and in the new run."""

    task: str
    before: Sequence[float]
    now: Sequence[float]

    @property
    def change(self) -> float:
        return fmean(self.now) - fmean(self.before)


@dataclass(frozen=True)
class Drop:
    before: float
    now: float
    p_value: float
    """One-sided."""
    least_p_value: float
    """The smallest that so few episodes could have given."""

    @property
    def collapsed(self) -> bool:
        """Most of the baseline's composite is gone. It fails even where no test could tell."""
        return self.now < self.before / 2 and self.before - self.now >= LEAST_COLLAPSE


def find_drop(tasks: Sequence[Composites]) -> Drop:
    # The seed is fixed, so that the same runs always get the same verdict.
    deal, found = random.Random(0).sample, sum(task.change for task in tasks)
    totals = [0.0] * DEALS
    for task in tasks:
        scores, kept = [*task.before, *task.now], len(task.now)
        whole, others = sum(scores), len(task.before)
        for number in range(DEALS):
            dealt = sum(deal(scores, kept))
            totals[number] += dealt / kept - (whole - dealt) / others
    ways = math.prod(math.comb(len(task.before) + len(task.now), len(task.now)) for task in tasks)
    as_bad = sum(total <= found + _ROUNDING for total in totals)
    return Drop(
        before=fmean(fmean(task.before) for task in tasks),
        now=fmean(fmean(task.now) for task in tasks),
        p_value=max((as_bad + 1) / (DEALS + 1), 1 / ways),
        least_p_value=1 / ways,
    )
