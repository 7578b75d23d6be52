"""What a report says in words: which differences it shows, and what a reader must know before trusting a figure."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from workfloor.harness.reports import customer_wording, store_wording, wording
from workfloor.harness.reports.customers import IMPORTED, imports_differ
from workfloor.harness.reports.scores import ERRORS_AS_FAILURES, WITHOUT_ERRORS, Figures
from workfloor.harness.reports.statistics import ALPHA
from workfloor.harness.reports.store_figures import has_store, only_store
from workfloor.harness.runs import Run

MOST_RUNS_PAIRED_IN_FULL = 4
FEW_FAMILIES = 5

MEASURE_NAMES = {"pass_at_1": "pass@1", "composite": "composite"}
LEAD_HEADINGS = {"pass_at_1": "Points", "composite": "Lead"}


@dataclass(frozen=True)
class Lead:
    """One run's lead over another, in `pass_at_1` or in the store's `composite`."""

    first: Figures
    second: Figures
    comparison: Figures
    measure: str = "pass_at_1"

    @property
    def ways(self) -> dict[str, Figures]:
        """The difference without errors and, where errors change it, with them as failures, under a star."""
        without, failing = (self.comparison[way][self.measure] for way in (WITHOUT_ERRORS, ERRORS_AS_FAILURES))
        ways = {"": without, "*": None if without and without["value"] == failing["value"] else failing}
        return {mark: difference for mark, difference in ways.items() if difference}

    @property
    def caveat(self) -> str:
        unlike = {"profiles": self.comparison["same_profile"], "versions": self.comparison["same_content_version"]}
        differing = " and ".join(name for name, same in unlike.items() if not same)
        left_out = self.comparison["not_compared"]
        caveats = (differing and f"{differing} differ", left_out and f"{left_out['tasks']} left out")
        return ", ".join(filter(None, caveats))


def measures(summaries: Sequence[Figures]) -> list[str]:
    """What the runs are shown to differ in. In the store a pass is only a composite over a mark, and says less."""
    if only_store(summaries):
        return ["composite"]
    return ["pass_at_1", "composite"] if has_store(summaries) else ["pass_at_1"]


def leads(summaries: Sequence[Figures], measure: str = "pass_at_1") -> list[Lead]:
    """Every pair of a few runs, and of more the best with each other one. Pairs with no task in common are left out."""
    ranked = sorted(_entrants(summaries, measure), key=lambda each: _standing(each, measure), reverse=True)
    pairs = list(combinations(ranked, 2))
    if len(ranked) > MOST_RUNS_PAIRED_IN_FULL:
        pairs = pairs[: len(ranked) - 1]
    found = [Lead(first, second, comparison_of(first, second), measure) for first, second in pairs]
    return [lead for lead in found if lead.comparison[ERRORS_AS_FAILURES][measure]]


def differences(found: Iterable[Lead]) -> list[Figures]:
    return [difference for lead in found for difference in lead.ways.values()]


def comparison_of(first: Figures, second: Figures) -> Figures:
    found: Figures = next(each for each in first["comparisons"] if each["key"] == second["key"])
    return found


def is_clear(difference: Figures) -> bool:
    return bool(difference["adjusted_p_value"] < ALPHA)


def on_many_pairs(summaries: Sequence[Figures], measure: str = "pass_at_1") -> str:
    pairs = sum(bool(each[ERRORS_AS_FAILURES][measure]) for run in summaries for each in run["comparisons"]) // 2
    if pairs < 2:
        return ""
    many = len(_entrants(summaries, measure)) > MOST_RUNS_PAIRED_IN_FULL
    shown = "The best run is shown against each other one. " if many else ""
    return f"{shown}{pairs} pairs are compared, so go by the adjusted p (Holm). The intervals are not adjusted."


def frontiers(summaries: Sequence[Figures]) -> list[list[Figures]]:
    """For each set of two or more like runs with a known cost, those on its frontier, the cheapest first."""
    sizes = Counter(each["frontier_group"] for each in summaries if each["frontier_group"] is not None)
    best = sorted((each for each in summaries if each["on_frontier"]), key=lambda each: each["cost_per_episode_usd"])
    return [[each for each in best if each["frontier_group"] == group] for group, size in sizes.items() if size > 1]


def cautions(runs: Sequence[Run], summaries: Sequence[Figures]) -> Iterator[str]:
    for each in summaries:
        unfinished = each["planned"] - each["passed"] - each["failed"]
        if each["episodes"] < each["planned"]:
            yield f"{each['folder']} is not complete: {unfinished} still to grade. The command that made it resumes it."
        elif unfinished:
            yield f"{each['folder']} has {wording.count(unfinished, 'error')} to retry. The same command resumes it."
    if len({run.settings.profile for run in runs}) > 1:
        yield "These runs have different profiles. A gap between profiles includes the harness's own prompt and tools."
    if len({run.content_version for run in runs}) > 1:
        yield "These runs have different content versions, so their tasks may differ."
    if imports_differ(*runs):
        yield "These runs were made on different imported data, so their tasks may differ."
    if len({frozenset(record.task for record in run.records) for run in runs}) > 1:
        yield "These runs hold different tasks. Only the paired differences compare them on the same ones."
    family, families = ("scenario", "scenarios") if only_store(summaries) else ("family", "families")
    clustered = [each for each in summaries if IMPORTED not in each["domains"]]
    if keys := _keys(each for each in clustered if len(each["families"]) == 1):
        yield f"One {family} only in {keys}: the intervals speak for that {family} alone."
    if keys := _keys(each for each in clustered if 1 < len(each["families"]) < FEW_FAMILIES):
        yield f"Fewer than {FEW_FAMILIES} {families} in {keys}: the intervals are wide, however many tasks there are."
    for each in summaries:
        if each["cost_known"] == "part":
            known = f"{each['costed_episodes']} of {wording.count(each['episodes'], 'episode')}"
            yield f"The cost of {each['key']} is known for only {known} (~), so it is not on the frontier."
    yield from store_wording.cautions(summaries)
    yield from customer_wording.cautions(summaries)


def _keys(summaries: Iterable[Figures]) -> str:
    return ", ".join(summary["key"] for summary in summaries)


def _entrants(summaries: Sequence[Figures], measure: str) -> list[Figures]:
    return [each for each in summaries if measure != "composite" or "store" in each]


def _standing(summary: Figures, measure: str) -> tuple[bool, float]:
    # A run that has barely begun is not the one to measure the others by.
    scores, name = (
        (summary["store"]["scores"], "mean_score") if measure == "composite" else (summary["scores"], measure)
    )
    found = scores[ERRORS_AS_FAILURES][name]
    return summary["episodes"] >= summary["planned"], found["value"] if found else -1
