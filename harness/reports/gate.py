"""The gates that a team's own CI can put on a run."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from statistics import fmean

from workfloor.harness.reports import customer_wording, wording
from workfloor.harness.reports.customers import apart, imports_differ, marks_of
from workfloor.harness.reports.regression import Look, Pair, Regression, find_regression
from workfloor.harness.reports.scores import WITHOUT_ERRORS, Figures, by_task, counted, family_of, passed, scored
from workfloor.harness.reports.statistics import ALPHA
from workfloor.harness.reports.store_regression import Composites, find_drop
from workfloor.harness.reports.store_terms import in_store
from workfloor.harness.runs import Record, Run
from workfloor.shared_state.errors import InputError

MOST_LISTED = 20
MOST_FALLS_LISTED = 5

_THRESHOLD = re.compile(r"([0-9]{1,9}(?:\.[0-9]{0,20})?|\.[0-9]{1,20}) ?(%?)")


@dataclass(frozen=True)
class Verdict:
    gate: str
    met: bool
    lines: Sequence[str]
    """The first says why."""
    figures: Figures = field(default_factory=dict)

    def as_json(self) -> Figures:
        reason, *details = self.lines
        return {"gate": self.gate, "met": self.met, "reason": reason, "details": details, **self.figures}


@dataclass(frozen=True)
class _Shared:
    """One task's episodes in the baseline and in the new run."""

    task: str
    before: Sequence[Record]
    now: Sequence[Record]

    def passes(self) -> Pair:
        before, now = sum(map(passed, self.before)), sum(map(passed, self.now))
        return Pair(self.task, family_of(self.now[0]), before, len(self.before), now, len(self.now))

    def composites(self) -> Composites:
        return Composites(self.task, [*map(scored, self.before)], [*map(scored, self.now)])


def judge(run: Run, threshold: Fraction | None, baseline: Run | None) -> list[Verdict]:
    """A verdict for each gate that is given."""
    verdicts = [] if threshold is None else [fail_under(run, threshold)]
    return verdicts if baseline is None else [*verdicts, against_baseline(run, baseline)]


def parse_threshold(text: str) -> Fraction:
    """Raises InputError unless the text is a share, or a percentage with its sign."""
    found = _THRESHOLD.fullmatch(text.strip())
    threshold = Fraction(found[1]) / (100 if found[2] else 1) if found else None
    if threshold is None or threshold > 1:
        raise InputError(f"--fail-under takes a share from 0 to 1 or a percentage, such as 0.8 or 80%, not {text!r}.")
    return threshold


def fail_under(run: Run, threshold: Fraction) -> Verdict:
    passes, episodes = sum(map(passed, run.records)), len(run.records)
    figures = {"threshold": float(threshold), "pass_at_1": passes / episodes if episodes else None}
    if missing := _missing(run):
        return Verdict("fail-under", False, [missing], figures)
    met = Fraction(passes, episodes) >= threshold
    stands = f"{'at least' if met else 'under'} {float(threshold * 100):g}%"
    reason = f"pass@1 is {wording.percent(passes / episodes)} ({passes}/{episodes}), which is {stands}."
    return Verdict("fail-under", met, [reason, *_on_the_store(run), *_on_the_judge(run), *_on_errors(run)], figures)


def against_baseline(run: Run, baseline: Run) -> Verdict:
    """Raises InputError if the two have no task in common on which they can be compared."""
    unlike = apart(run, baseline)
    shared = [each for each in _shared(run, baseline) if each.task not in unlike]
    if unlike and not shared:
        raise InputError(
            f"{run.folder} cannot be held to the baseline, {baseline.folder}. "
            f"{customer_wording.why_apart(run, baseline, unlike)} Run both in the same way."
        )
    if not shared:
        raise InputError(
            f"{run.folder} has no task in common with the graded episodes of the baseline, {baseline.folder}. "
            "Run both on the same tasks."
        )
    terms = [each for each in shared if in_store(each.now[0])]
    requests = [each for each in shared if not in_store(each.now[0])]
    alpha = ALPHA / 2 if terms and requests else ALPHA
    parts = [test(tasks, alpha) for test, tasks in ((_by_passes, requests), (_by_composite, terms)) if tasks]
    missing, first = _missing(run), min(parts, key=lambda part: part.met)
    lines = [
        missing or first.lines[0],
        *(line for part in parts for line in part.lines[1:]),
        *(f"Also, {part.lines[0]}" for part in parts if not part.met and part is not first),
        *_on_errors(run),
        *_unlike(run, baseline, len(shared)),
        *([customer_wording.why_apart(run, baseline, unlike)] if unlike else []),
    ]
    figures: Figures = {"baseline": str(baseline.folder), "shared_tasks": len(shared)}
    for part in parts:
        figures.update(part.figures)
    return Verdict("baseline", first.met and not missing, lines, figures)


def _shared(run: Run, baseline: Run) -> list[_Shared]:
    # The baseline's errors are left out: as failures they would lower the bar.
    before = by_task(counted(baseline.records, WITHOUT_ERRORS))
    return [_Shared(task, then, now) for task, now in by_task(run.records).items() if (then := before.get(task))]


def _by_passes(tasks: Sequence[_Shared], alpha: float) -> Verdict:
    pairs = [each.passes() for each in tasks]
    found = find_regression(pairs, alpha)
    named = set(found.tasks.worse)
    worse = [pair for pair in pairs if pair.task in named]
    fell = [pair for pair in pairs if pair.change < 0 and pair.task not in named]
    flipped = [pair for pair in fell if pair.change == -1]
    lines = [
        _finding(found),
        _overall(pairs, found.overall),
        *(_family(name, pairs, found.families) for name in found.families.worse),
        *_listed("Worse beyond trial noise:", worse),
        *([] if found.tasks.alpha or not fell else ["There are too few trials to tell for any one task."]),
        *_listed("Passed every trial before and none now, which for one task may be noise:", flipped),
    ]
    figures = {
        "change": fmean(pair.change for pair in pairs),
        "p_value": found.overall.p_values.get("overall", 1.0),
        "overall_drop": bool(found.overall.worse),
        "collapsed": found.collapsed,
        "worse_families": found.families.worse,
        "can_tell_tasks": bool(found.tasks.alpha),
        "worse_tasks": [{**asdict(pair), "adjusted_p_value": found.tasks.p_values[pair.task]} for pair in worse],
        "flipped_tasks": [asdict(pair) for pair in flipped],
    }
    return Verdict("baseline", not found.found, lines, figures)


def _by_composite(tasks: Sequence[_Shared], alpha: float) -> Verdict:
    """Passes would miss a fall from just under the pass mark to nothing."""
    composites = [each.composites() for each in tasks]
    drop = find_drop(composites)
    fell = sorted((each for each in composites if each.change < 0), key=lambda each: each.change)
    can_tell, worse = drop.least_p_value <= alpha, drop.p_value <= alpha
    if worse:
        finding = "worse beyond trial noise: the composite in the store."
    elif drop.collapsed:
        finding = "its composite in the store is under half of the baseline's."
    elif fell and not can_tell:
        finding = "too few store episodes to tell a drop from trial noise."
    else:
        finding = "no drop beyond trial noise."
    test = f" (p {wording.p_value(drop.p_value)}, fails at {alpha:.3f})" if can_tell else ""
    lines = [
        finding,
        f"On {wording.count(len(tasks), 'shared store task')}, the composite went from {drop.before:.3f} to "
        f"{drop.now:.3f}{test}: {len(fell)} fell and {sum(each.change > 0 for each in composites)} rose.",
        *(["The largest falls, which for one task may be noise:"] if fell else []),
        *(f"  {each.task}: {fmean(each.before):.3f} to {fmean(each.now):.3f}" for each in fell[:MOST_FALLS_LISTED]),
    ]
    figures = {
        "shared_tasks": len(tasks),
        "change": drop.now - drop.before,
        "p_value": drop.p_value,
        "overall_drop": worse,
        "collapsed": drop.collapsed,
        "can_tell": can_tell,
        "changes": {each.task: each.change for each in composites},
    }
    return Verdict("baseline", not (worse or drop.collapsed), lines, {"store": figures})


def _finding(found: Regression) -> str:
    parts = ["the run as a whole"] if found.overall.worse else []
    if found.families.worse:
        parts.append(wording.count(len(found.families.worse), "family", "families"))
    if found.tasks.worse:
        parts.append(wording.count(len(found.tasks.worse), "task"))
    if parts:
        return f"worse beyond trial noise: {', '.join(parts)}."
    if found.collapsed:
        return "it passes nothing, where the baseline passed most."
    if found.overall.p_values and not any(look.alpha for look in (found.overall, found.families, found.tasks)):
        return "too few outcomes differ to tell a drop from trial noise."
    return "no drop beyond trial noise."


def _overall(pairs: Sequence[Pair], look: Look) -> str:
    fell, rose = sum(pair.change < 0 for pair in pairs), sum(pair.change > 0 for pair in pairs)
    shared = wording.count(len(pairs), "shared task")
    return f"On {shared}, {_moved(pairs, look, 'overall')}: {fell} fell and {rose} rose."


def _family(name: str, pairs: Sequence[Pair], look: Look) -> str:
    return f"In {name}, {_moved([pair for pair in pairs if pair.family == name], look, name)}."


def _moved(pairs: Sequence[Pair], look: Look, name: str) -> str:
    before = wording.percent(fmean(pair.passed_before / pair.trials_before for pair in pairs))
    now = wording.percent(fmean(pair.passed / pair.trials for pair in pairs))
    test = f" (p {wording.p_value(look.p_values[name])}, fails at {look.alpha:.3f})" if look.alpha else ""
    return f"pass@1 went from {before} to {now}{test}"


def _listed(heading: str, pairs: Sequence[Pair]) -> Iterator[str]:
    if pairs:
        yield heading
    for pair in pairs[:MOST_LISTED]:
        yield f"  {pair.task}: {pair.passed_before}/{pair.trials_before} to {pair.passed}/{pair.trials}"
    if len(pairs) > MOST_LISTED:
        yield f"  and {len(pairs) - MOST_LISTED} more; --json lists them all"


def _missing(run: Run) -> str | None:
    if run.records and len(run.records) >= run.planned:
        return None
    return f"it is not complete, with {len(run.records)} of {wording.count(run.planned, 'episode')}."


def _on_the_store(run: Run) -> Iterator[str]:
    if composites := [scored(record) for record in run.records if in_store(record)]:
        yield f"In the store a pass is reaching the pass mark. The mean composite is {fmean(composites):.3f}."


def _on_the_judge(run: Run) -> Iterator[str]:
    if tasks := {record.task for record in run.records if marks_of(record).state_only}:
        yield f"Only the state was graded for {wording.count(len(tasks), 'task')}, whose verdict needs a judge."


def _on_errors(run: Run) -> Iterator[str]:
    if errors := sum(record.outcome == "error" for record in run.records):
        yield f"Errors count as failures, and it has {errors}. The command that made the run tries them again."


def _unlike(run: Run, baseline: Run, shared: int) -> Iterator[str]:
    for own, whose in ((run, "run"), (baseline, "baseline")):
        if alone := len(by_task(own.records)) - shared:
            yield f"Not compared: {wording.count(alone, 'task')} of the {whose}."
    if run.settings.profile != baseline.settings.profile:
        yield f"The baseline has another profile: {baseline.settings.profile}."
    if run.content_version != baseline.content_version:
        yield "The baseline has another content version, so its tasks may differ."
    if imports_differ(run, baseline):
        yield "The baseline was run on other imported data, so its tasks may differ."
