"""Whether a run is worse than its baseline by more than trial noise, on the very same tasks.

If nothing has changed, a task's passes are as likely to have fallen in either run. So, given how many it has in both
together, the number in the new run is hypergeometric, and tasks are independent. That gives an exact test of any set
of tasks: Fisher's for one, and McNemar's for one trial of many.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from workfloor.harness.reports.scores import grouped
from workfloor.harness.reports.statistics import ALPHA

_NEGLIGIBLE = 1e-18
_ROUNDING = 1 + 1e-9


@dataclass(frozen=True)
class Pair:
    """One task's passes and trials in the baseline and in the new run."""

    task: str
    family: str
    passed_before: int
    trials_before: int
    passed: int
    trials: int

    @property
    def change(self) -> float:
        return self.passed / self.trials - self.passed_before / self.trials_before

    @property
    def varies(self) -> bool:
        return 0 < self.passed_before + self.passed < self.trials_before + self.trials


@dataclass(frozen=True)
class Look:
    """The tests of all tasks together, of each family, or of each task."""

    p_values: dict[str, float]
    """One-sided, and adjusted for the others of this look. A set in which no task varies has none."""
    least: float
    """The smallest that any could have been."""
    alpha: float = 0
    """Its share of `ALPHA`. It is 0 if there are too few trials for this look to find anything."""

    @property
    def worse(self) -> list[str]:
        return [name for name, chance in self.p_values.items() if self.alpha and chance <= self.alpha * _ROUNDING]


@dataclass(frozen=True)
class Regression:
    overall: Look
    families: Look
    tasks: Look
    collapsed: bool
    """The baseline passed most of these episodes and the run passes none. It fails even where no test could tell."""

    @property
    def found(self) -> bool:
        return self.collapsed or any(look.worse for look in (self.overall, self.families, self.tasks))


def find_regression(pairs: Sequence[Pair], alpha: float = ALPHA) -> Regression:
    """The three looks share `alpha`. None of it goes to a look that could find nothing, or that repeats another."""
    varying = [pair for pair in pairs if pair.varies]
    groupings: list[Callable[[Pair], str]] = [lambda _: "overall", lambda pair: pair.family, lambda pair: pair.task]
    looks = [_look(grouped(varying, grouping)) for grouping in groupings]
    # Each look divides the one before it, so two with as many sets are the same test.
    distinct = {len(look.p_values): look.least for look in looks}
    while distinct and max(distinct.values()) > alpha / len(distinct) * _ROUNDING:
        del distinct[max(distinct, key=distinct.__getitem__)]
    overall, families, tasks = (
        Look(look.p_values, look.least, alpha / len(distinct) if len(look.p_values) in distinct else 0)
        for look in looks
    )
    mostly_passed = 2 * sum(pair.passed_before for pair in pairs) > sum(pair.trials_before for pair in pairs)
    return Regression(overall, families, tasks, mostly_passed and not any(pair.passed for pair in pairs))


def _look(sets: dict[str, list[Pair]]) -> Look:
    tails = {name: _tail(members) for name, members in sets.items()}

    def adjusted(chance: float) -> float:
        """That any set would by luck have a p-value this small (Westfall and Young). Most sets cannot."""
        reached = (tail[at - 1] for _, tail in tails.values() if (at := bisect_right(tail, chance * _ROUNDING)))
        return 1 - math.prod(1 - min(each, 1) for each in reached)

    own = {name: tail[min(at, len(tail) - 1)] if at >= 0 else 0.0 for name, (at, tail) in tails.items()}
    known = {chance: adjusted(chance) for chance in set(own.values())}
    least = adjusted(min(tail[0] for _, tail in tails.values())) if tails else 1.0
    return Look({name: known[chance] for name, chance in own.items()}, least)


def _tail(pairs: Sequence[Pair]) -> tuple[int, list[float]]:
    """The chance of so few passes in the new run, for each number that it could have, and the place of its own."""
    place, chances = sum(pair.passed for pair in pairs), [1.0]
    for pair in pairs:
        fewest, own = _trimmed(_hypergeometric(pair))
        summed = [0.0] * (len(chances) + len(own) - 1)
        for shift, weight in enumerate(own):
            for at, chance in enumerate(chances, shift):
                summed[at] += weight * chance
        dropped, chances = _trimmed(summed)
        place -= fewest + dropped
    return place, list(accumulate(chances))


def _hypergeometric(pair: Pair) -> list[float]:
    passes = pair.passed_before + pair.passed
    ways = math.comb(pair.trials_before + pair.trials, passes)
    possible = range(min(passes, pair.trials) + 1)
    return [math.comb(pair.trials, now) * math.comb(pair.trials_before, passes - now) / ways for now in possible]


def _trimmed(chances: list[float]) -> tuple[int, list[float]]:
    """Without the ends that cannot matter, and with how many were dropped from the start."""
    kept = [at for at, chance in enumerate(chances) if chance > _NEGLIGIBLE]
    return kept[0], chances[kept[0] : kept[-1] + 1]
