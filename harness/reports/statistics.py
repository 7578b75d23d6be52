"""Intervals and tests that treat a family's tasks, and a task's trials, as related.

A task is one value, whatever its trials, and a family is one cluster of tasks. With only one family, nothing shows
how families differ: each task is then a cluster, and the result speaks for that family alone.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean

from workfloor.harness.reports import student

ALPHA = 0.05
POWER = 0.8

FAMILY_CORRELATION = 0.2
"""Assumed between the outcomes of two tasks of one family."""
TRIAL_CORRELATION = 0.5
"""Assumed between the outcomes of two trials of one task."""
SHARED_DIFFICULTY = 0.5
"""How much of what makes a family or a task hard is assumed to be the same for two agents."""

COMPOSITE_STEP = 0.1
"""How far one more episode's composite is assumed to lie from those seen, where a pass and a fail lie 1 apart."""

DETECTION_ASSUMPTIONS = (
    f"This assumes a paired two-sided test at {ALPHA:.0%} with {POWER:.0%} power, pass rates either side of 50%, "
    f"a correlation of {FAMILY_CORRELATION} between a family's tasks and {TRIAL_CORRELATION} between a task's trials, "
    f"and that {SHARED_DIFFICULTY:.0%} of what makes a task hard is the same for both agents."
)

Families = Iterable[Sequence[float]]
"""For each family, a value for each of its tasks."""


@dataclass(frozen=True)
class Estimate:
    """A mean over tasks, with its 95% interval."""

    value: float
    low: float
    high: float
    tasks: int
    families: int


@dataclass(frozen=True)
class Difference(Estimate):
    p_value: float


def estimate(families: Families, trials: float = 1) -> Estimate | None:
    """The mean of values from 0 to 1, with a Wilson interval on the effective sample size. None if there are none.

    Args:
        trials: How many episodes are behind each value.
    """
    filled = [family for family in families if family]
    if not filled:
        return None
    clusters = _clusters(filled)
    sizes = [len(cluster) for cluster in clusters]
    mean = fmean(value for cluster in clusters for value in cluster)
    # Near 0% or 100%, or with few families, data can hide a correlation. So never less is taken than is assumed.
    size = assumed_size(sizes, trials)
    if len(clusters) == 1:
        critical = NormalDist().inv_cdf(1 - ALPHA / 2)
    else:
        critical = student.quantile(1 - ALPHA / 2, degrees_of_freedom(sizes))
        if (variance := clustered_variance(clusters)) * size > mean * (1 - mean) > 0:
            size = mean * (1 - mean) / variance
    return Estimate(mean, *wilson(mean, size, critical), sum(sizes), len(filled))


def mean_composite(families: Families, trials: float = 1) -> Estimate | None:
    """Like `estimate`, with a clustered t interval: Wilson's would take each composite to be as unsteady as a coin."""
    found = paired_difference(families, trials, COMPOSITE_STEP)
    return found and Estimate(found.value, max(found.low, 0.0), found.high, found.tasks, found.families)


def paired_difference(families: Families, trials: float = 1, step: float = 1) -> Difference | None:
    """The mean of each task's difference between two runs, with a clustered t test. None if there are no tasks.

    Args:
        step: How much one more episode is assumed to differ by.
    """
    filled = [family for family in families if family]
    if not filled:
        return None
    clusters = _clusters(filled)
    sizes = [len(cluster) for cluster in clusters]
    mean = fmean(value for cluster in clusters for value in cluster)
    if len(clusters) == 1:
        return Difference(mean, -1.0, 1.0, 1, 1, 1.0)
    freedom = degrees_of_freedom(sizes)
    error = math.sqrt(clustered_variance(clusters) + step**2 * _unseen_variance(sizes, trials))
    reach = student.quantile(1 - ALPHA / 2, freedom) * error
    p_value = student.two_sided_p(mean / error, freedom)
    return Difference(mean, max(mean - reach, -1.0), min(mean + reach, 1.0), sum(sizes), len(filled), p_value)


def smallest_detectable_difference(family_sizes: Sequence[int], trials: int) -> float | None:
    """The gap in pass@1, as a share, that `paired_difference` finds under `DETECTION_ASSUMPTIONS`.

    None if there are too few tasks or families to find any.
    """
    sizes = [len(cluster) for cluster in _clusters([[0.0] * size for size in family_sizes if size > 0])]
    if len(sizes) < 2 or trials < 1:
        return None
    freedom = degrees_of_freedom(sizes)
    critical, margin = student.quantile(1 - ALPHA / 2, freedom), student.quantile(POWER, freedom)

    def is_found(gap: float) -> bool:
        each_run = (1 - gap**2) / 4 / assumed_size(sizes, trials)
        in_common = SHARED_DIFFICULTY * (1 - gap) ** 2 / 4 / assumed_size(sizes, math.inf)
        variance = 2 * (each_run - in_common)
        return gap >= critical * math.sqrt(variance + _unseen_variance(sizes, trials)) + margin * math.sqrt(variance)

    return student.first_true(is_found, 0, 1) if is_found(1) else None


def pass_hat_k(passes: int, trials: int) -> list[float]:
    """For k from 1 to `trials`, the unbiased estimate of the chance that k trials of a task all pass."""
    chances, chance = [], 1.0
    for drawn in range(trials):
        chance *= max(passes - drawn, 0) / (trials - drawn)
        chances.append(chance)
    return chances


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p-value, raised so that the chance of any false finding among them all is what it says."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(highest, 1.0)
    return adjusted


def wilson(share: float, size: float, critical: float) -> tuple[float, float]:
    pull = critical**2 / size
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return 0.0 if share == 0 else centre - reach, 1.0 if share == 1 else centre + reach


def clustered_variance(clusters: Sequence[Sequence[float]]) -> float:
    """Of the mean, from two clusters or more, with Bell and McCaffrey's correction for having few (CR2)."""
    count = sum(map(len, clusters))
    mean = sum(map(sum, clusters)) / count
    return sum((sum(each) - len(each) * mean) ** 2 / (1 - len(each) / count) for each in clusters) / count**2


def degrees_of_freedom(sizes: Sequence[int]) -> float:
    """Satterthwaite's, for `clustered_variance`: one less than the clusters if they are of a size, and else fewer."""
    count = sum(sizes)
    weights = [size**2 / (count - size) for size in sizes]
    between = sum(weights) ** 2 - sum(weight**2 for weight in weights)
    return count**2 / (sum(size**2 for size in sizes) + between)


def assumed_size(sizes: Sequence[int], trials: float) -> float:
    """How many independent episodes these clusters are worth, at the assumed correlations."""
    count = sum(sizes)
    from_families = FAMILY_CORRELATION * sum(size**2 for size in sizes) / count
    return count / (from_families + TRIAL_CORRELATION - FAMILY_CORRELATION + (1 - TRIAL_CORRELATION) / trials)


def _unseen_variance(sizes: Sequence[int], trials: float) -> float:
    """As if one more independent episode had gone each way. Runs that agree so far may differ on the next task."""
    return 2 / assumed_size(sizes, trials) ** 2


def _clusters(families: Sequence[Sequence[float]]) -> Sequence[Sequence[float]]:
    return [[value] for value in families[0]] if len(families) == 1 else families
