import json
import random
from statistics import fmean

import pytest
from scipy import stats

from workfloor.harness.reports.gate import against_baseline
from workfloor.harness.reports.statistics import mean_composite
from workfloor.harness.reports.store_regression import Composites, find_drop
from workfloor.harness.reports.summary import summarise


def terms(make, scores):
    return [make.term(f"s{number}/7", score) for number, score in enumerate(scores)]


def test_a_composites_interval_is_a_little_wider_than_students_in_scipy():
    scores = [0.1, 0.9, 0.4, 0.55, 0.3, 0.8, 0.7, 0.2, 0.65, 0.5]

    found, plain = mean_composite([[score] for score in scores]), stats.ttest_1samp(scores, 0).confidence_interval()

    assert plain.low - 0.01 < found.low < plain.low
    assert plain.high < found.high < plain.high + 0.01


def test_one_task_has_no_interval_and_equal_composites_still_have_one(make):
    one, equal = (summarise(make.run(terms(make, [0.79] * n)))["scores"]["without_errors"] for n in (1, 12))

    assert (one["mean_score"]["low"], one["mean_score"]["high"]) == (None, None)
    assert 0.7 < equal["mean_score"]["low"] < 0.78 < 0.8 < equal["mean_score"]["high"] < 0.9


def coverage(scenarios, collapses, draws):
    """Scenarios and seeds differ evenly about 0.6, and some terms collapse to 0.05."""
    draw, truth, covered = random.Random(1), 0.6 * (1 - collapses) + 0.05 * collapses, 0
    for _ in range(draws):
        levels = [draw.uniform(0.4, 0.8) if scenarios > 1 else 0.6 for _ in range(scenarios)]
        found = mean_composite(
            [0.05 if draw.random() < collapses else level + draw.uniform(-0.15, 0.15) for _ in range(3)]
            for level in levels
        )
        covered += found.low <= truth <= found.high
    return covered / draws


@pytest.mark.parametrize(("scenarios", "collapses"), [(1, 0), (12, 0), (12, 0.1)])
def test_simulated_intervals_cover_the_truth(scenarios, collapses):
    assert coverage(scenarios, collapses, 300) > 0.92


def test_one_task_agrees_with_the_exact_permutation_test_in_scipy():
    before, now = [0.7, 0.5, 0.8, 0.65, 0.4], [0.6, 0.3, 0.55, 0.45]

    exact = stats.permutation_test((now, before), lambda a, b: fmean(a) - fmean(b), alternative="less")

    assert find_drop([Composites("t", before, now)]).p_value == pytest.approx(exact.pvalue, abs=0.02)


def test_one_trial_of_many_tasks_agrees_with_the_exact_paired_test_in_scipy():
    changes = [-0.1, -0.05, 0.08, -0.2, 0.02, -0.03, 0.1, -0.15]

    exact = stats.permutation_test((changes,), fmean, permutation_type="samples", alternative="less", vectorized=False)

    found = find_drop([Composites("t", [0.5], [0.5 + change]) for change in changes])
    assert found.p_value == pytest.approx(exact.pvalue, abs=0.02)


@pytest.mark.parametrize(
    ("before", "now", "met", "reason"),
    [
        ([0.7] * 6, [0.6] * 6, False, "worse beyond trial noise"),
        ([0.7] * 6, [0.8] * 6, True, "no drop"),
        ([0.7] * 6, [0.7] * 6, True, "no drop"),
        ([0.76] * 6, [0.74, 0.74, 0.74, 0.74, 0.74, 0.9], True, "no drop"),
        ([0.7] * 3, [0.6] * 3, True, "too few store episodes"),
        ([0.7], [0.1], False, "under half"),
        ([0.7], [None], False, "under half"),
        ([0.02], [0.0], True, "too few store episodes"),
    ],
)
def test_the_baseline_gate_goes_by_the_composite(make, before, now, met, reason):
    verdict = against_baseline(make.run(terms(make, now)), make.run(terms(make, before)))

    assert verdict.met == met
    assert reason in verdict.lines[0]


@pytest.mark.parametrize(("marks", "score", "status"), [("P", 0.7, 0), ("F", 0.7, 1), ("P", 0.6, 1), ("F", 0.6, 1)])
def test_in_a_mixed_run_either_part_can_miss_the_gate_and_they_share_the_5_percent(report, make, marks, score, status):
    make.stored([*make.families("P " * 8), *terms(make, [0.7] * 8)], "before")
    make.stored([*make.families(f"{marks} " * 8), *terms(make, [score] * 8)])

    done = report("run", "--baseline", "before", "--json")

    [gate] = json.loads(done.out)[0]["gates"]
    assert (done.status, gate["shared_tasks"]) == (status, 16)
    assert (gate["overall_drop"], gate["store"]["overall_drop"]) == (marks == "F", score < 0.7)
    assert ("fails at 0.025" in done.err, "fails at 0.050" in done.err) == (True, False)


def test_fail_under_goes_by_passes_and_gives_the_composite(report, make):
    make.stored(terms(make, [0.7, 0.74]))

    done = report("run", "--fail-under", "0.5")

    assert (done.status, "The mean composite is 0.720." in done.prose) == (1, True)


if __name__ == "__main__":
    for scenarios in (1, 3, 12):
        print(scenarios, [coverage(scenarios, collapses, 2000) for collapses in (0, 0.1, 0.3)])
