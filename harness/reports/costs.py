"""What a run cost, and which runs give the most for it."""

from collections.abc import Iterable, Sequence

from workfloor.harness.reports.customers import apart
from workfloor.harness.reports.scores import WITHOUT_ERRORS, Figures, counted, passed, scored
from workfloor.harness.reports.store_terms import all_in_store
from workfloor.harness.runs import Record, Run

SIDES = ("customer", "judge")
"""The models that take part besides the agent's."""


def cost_figures(records: Sequence[Record]) -> Figures:
    graded = counted(records, WITHOUT_ERRORS)
    known = [record.attempt.cost_usd for record in graded if record.attempt.cost_usd is not None]
    return {
        "input_tokens": total(record.attempt.input_tokens for record in records),
        "output_tokens": total(record.attempt.output_tokens for record in records),
        "cost_usd": total(record.attempt.cost_usd for record in records),
        "costed_episodes": sum(record.attempt.cost_usd is not None for record in records),
        "cost_per_episode_usd": sum(known) / len(known) if known else None,
        "cost_known": "none" if not known else "all" if len(known) == len(graded) else "part",
        "spent_usd": total(record.spent_usd for record in records),
        "side_costs": {side: own for side in SIDES if (own := _side_cost(records, side))},
        "retries": {
            "episodes": sum(record.tries > 1 for record in records),
            "tries": sum(record.tries - 1 for record in records),
            "cost_usd": total(record.retried_cost_usd for record in records),
            "costed_episodes": sum(record.retried_cost_usd is not None for record in records),
        },
    }


def frontier_figures(runs: Sequence[Run]) -> list[Figures]:
    """For each run, whether no run like it is both as cheap and as good, and better in one of the two.

    Runs are alike if they have the same profile, content version, tasks, customer and judge. Those that are share a
    `frontier_group`.
    """
    points = [_point(run) for run in runs]
    kinds = [next(place for place, other in enumerate(runs) if _are_alike(run, other)) for run in runs]
    found: list[Figures] = []
    for point, kind in zip(points, kinds, strict=True):
        if point is None:
            found.append({"on_frontier": False, "frontier_group": None})
            continue
        rivals = [other for other, its in zip(points, kinds, strict=True) if other not in (None, point) and its == kind]
        beaten = any(other and other[0] <= point[0] and other[1] >= point[1] for other in rivals)
        found.append({"on_frontier": not beaten, "frontier_group": kind})
    return found


def total(values: Iterable[float | None]) -> float | None:
    """The sum of what is known. Nothing known is not zero."""
    known = [value for value in values if value is not None]
    return sum(known) if known else None


def _side_cost(records: Sequence[Record], side: str) -> Figures | None:
    costs = [record.side_usage[side]["cost_usd"] for record in records if side in record.side_usage]
    known = sum(cost is not None for cost in costs)
    return {"episodes": len(costs), "cost_usd": total(costs), "costed_episodes": known} if costs else None


def _are_alike(run: Run, other: Run) -> bool:
    first, second = (
        (each.settings.profile, each.content_version, {record.task for record in each.records}) for each in (run, other)
    )
    return first == second and not apart(run, other)


def _point(run: Run) -> tuple[float, float] | None:
    """The cost of a graded episode, and pass@1 or the composite with errors as failures, so that they flatter none."""
    cost = cost_figures(run.records)
    if cost["cost_known"] != "all" or len(run.records) < run.planned:
        return None
    measure = scored if all_in_store(run.records) else passed
    return cost["cost_per_episode_usd"], sum(map(measure, run.records)) / len(run.records)
