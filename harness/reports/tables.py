"""The tables that the terminal and the page both show. Each has a column for each run."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from workfloor.harness.attempts import LIMITS
from workfloor.harness.reports import wording
from workfloor.harness.reports.costs import SIDES
from workfloor.harness.reports.customers import IMPORTED
from workfloor.harness.reports.findings import comparison_of, is_clear
from workfloor.harness.reports.scores import ERRORS_AS_FAILURES, WITHOUT_ERRORS, Figures
from workfloor.harness.reports.summary import LENGTHS


@dataclass(frozen=True)
class Cell:
    figure: str = wording.UNKNOWN
    detail: str = ""
    """Left out where there is no room."""
    share: float | None = None
    """What to shade it by."""


Rows = dict[str, list[Cell]]
_Figure = Callable[[Figures], Cell]

_CUSTOMERS = {"model": "model-played", "scripted": "scripted", "none": "none"}


def reliability(summaries: Sequence[Figures]) -> Rows:
    """Over all tasks. Nothing if there is one trial, or if the table of one customer service domain says it all."""
    lines = {name for summary in summaries for name in summary["conversations"]}
    tasks = sum(line["tasks"] for summary in summaries for line in summary["conversations"].values())
    is_repeated = len(lines) == 1 and tasks == sum(summary["tasks"] for summary in summaries)
    return {} if is_repeated or _trials(summaries) == {1} else _over_trials(summaries, _trials(summaries))


def conversations(summaries: Sequence[Figures]) -> dict[str, Rows]:
    """A table for each customer service domain, our own or imported."""
    found = {}
    for name in sorted({name for summary in summaries for name in summary["conversations"]}):
        lines = [summary["conversations"].get(name) for summary in summaries]
        figures: dict[str, _Figure] = {"customer": lambda line: Cell(_CUSTOMERS[line["customer"]["kind"]])}
        if name.startswith(IMPORTED):
            figures["do-nothing passes"] = lambda line: Cell(f"{line['do_nothing_passes']} of {line['tasks']}")
            figures["only state graded"] = lambda line: Cell(f"{line['state_only_tasks']} of {line['tasks']}")
            figures["failed on list order"] = lambda line: Cell(f"{line['order_only_failures']} of {line['failed']}")
        rows = {row: [figure(line) if line else Cell() for line in lines] for row, figure in figures.items()}
        found[name] = {"customer": rows.pop("customer"), **_over_trials(lines, _trials(summaries)), **rows}
    return found


def breakdown(summaries: Sequence[Figures], by: str, names: Iterable[str] | None = None) -> Rows:
    """pass@1 for each of the `domains`, `lengths` or `families`, or for those named."""
    present = {name for summary in summaries for name in summary[by]}
    if names is None:
        names = [name for name in LENGTHS if name in present] if by == "lengths" else sorted(present)
    rows: Rows = {}
    for name in names:
        scores = [summary[by].get(name, {}).get("scores", {}) for summary in summaries]
        rows |= _both_ways(name, [{way: own["pass_at_1"] for way, own in each.items()} for each in scores], _rate)
    return rows


def baselines(summaries: Sequence[Figures]) -> Rows:
    names = dict.fromkeys(name for summary in summaries for name in summary["baselines"])
    return {name: [_rate(each["baselines"].get(name, {}).get("pass_at_1")) for each in summaries] for name in names}


def conduct(summaries: Sequence[Figures]) -> Rows:
    """Each figure is a share of graded episodes."""
    figures: dict[str, _Figure] = {
        "correct refusals": lambda each: _share(each["correct_refusals"], each["infeasible"]),
        "wrong refusals": lambda each: _share(each["wrong_refusals"], each["feasible"]),
        "forbidden by role": _with_call("forbidden"),
        "refused by rule": _with_call("refused"),
        "invalid call": _with_call("invalid"),
        "reminded": lambda each: _share(each["reminded"], _graded(each)),
    }
    for limit in ("calls", *LIMITS):
        if any(summary["limits"][limit] for summary in summaries):
            figures[f"ran out of {'money' if limit == 'cost' else limit}"] = _ran_out(limit)
    return _rows(figures, summaries)


def spending(summaries: Sequence[Figures]) -> Rows:
    figures: dict[str, _Figure] = {
        "cost": lambda each: _cost(each, each["episodes"]),
        "tokens in": lambda each: Cell(wording.quantity(each["input_tokens"])),
        "tokens out": lambda each: Cell(wording.quantity(each["output_tokens"])),
    }
    if any(summary["retries"]["tries"] for summary in summaries):
        figures["retries"] = lambda each: Cell(wording.quantity(each["retries"]["tries"]))
        figures["retry cost"] = lambda each: _cost(each["retries"], each["retries"]["episodes"])
    figures |= {f"{side}'s cost": _side_cost(side) for side in SIDES}
    rows = _rows(figures, summaries)
    partly = {name for name, cells in rows.items() if any(cell.figure.endswith("+") for cell in cells)}
    return {f"{name} (+ is partial)" if name in partly else name: cells for name, cells in rows.items()}


def failure_kinds(summaries: Sequence[Figures]) -> Rows:
    """How many failures had each kind as their main cause and, as the detail, how many had it at all."""
    sorted_out = [summary["failure_kinds"] for summary in summaries]
    rows: Rows = {}
    for kind in dict.fromkeys(kind for each in sorted_out for kind in each["any"]):
        if any(each["any"].get(kind) for each in sorted_out):
            rows[wording.kind(kind)] = [
                Cell() if each["unsorted"] else Cell(str(each["main"].get(kind, 0)), str(each["any"].get(kind, 0)))
                for each in sorted_out
            ]
    if rows and any(each["unsorted"] for each in sorted_out):
        rows["not sorted"] = [Cell(str(each["unsorted"])) for each in sorted_out]
    return rows


def pairs(summaries: Sequence[Figures], treatment: str, measure: str = "pass_at_1") -> Rows:
    """Each run's lead over each other one. Only a significant lead is shaded."""

    def lead(first: Figures, second: Figures) -> Cell:
        if first is second:
            return Cell("")
        if not (found := comparison_of(first, second)[treatment][measure]):
            return Cell()
        shade = 1.0 if is_clear(found) and found["value"] > 0 else None
        return Cell(wording.points(found["value"], measure), wording.p_value(found["adjusted_p_value"]), shade)

    return {first["key"]: [lead(first, second) for second in summaries] for first in summaries}


def cost_per_episode(summary: Figures) -> str:
    return ("~" if summary["cost_known"] == "part" else "") + wording.dollars(summary["cost_per_episode_usd"])


def _rows(figures: Mapping[str, _Figure], summaries: Sequence[Figures]) -> Rows:
    rows = {name: [figure(summary) for summary in summaries] for name, figure in figures.items()}
    return {name: cells for name, cells in rows.items() if any(cell != Cell() for cell in cells)}


def _trials(summaries: Sequence[Figures]) -> set[int]:
    return {summary["settings"]["trials"] for summary in summaries}


def _over_trials(figures: Sequence[Figures | None], trials: set[int]) -> Rows:
    """Mean Accuracy, and pass^k for the first few k and for each run's own number of trials."""
    rows = _both_ways("Mean Accuracy", [each["mean_accuracy"] if each else {} for each in figures], _accuracy)
    scores: list[Figures] = [each["scores"] if each else {} for each in figures]
    for k in sorted({*range(1, min(max(trials), 5) + 1), *trials}):
        estimates = [{way: own["pass_hat_k"].get(str(k)) for way, own in each.items()} for each in scores]
        rows |= _both_ways(f"pass^{k}", estimates, partial(_rate, places=1))
    return rows


def _both_ways(name: str, figures: Sequence[Figures], show: Callable[[Any], Cell]) -> Rows:
    """A row without errors and, under a star, what errors as failures change."""
    without, failing = ([show(each.get(way)) for each in figures] for way in (WITHOUT_ERRORS, ERRORS_AS_FAILURES))
    changed = [Cell("") if cell.share == plain.share else cell for plain, cell in zip(without, failing, strict=True)]
    return {name: without, f"{name} *": changed} if any(cell.figure for cell in changed) else {name: without}


def _rate(estimate: Figures | None, places: int = 0) -> Cell:
    return Cell(wording.rate(estimate, places), wording.rate_range(estimate), estimate["value"]) if estimate else Cell()


def _accuracy(share: float | None) -> Cell:
    return Cell(wording.percent(share), share=share)


def _share(part: int | None, whole: int) -> Cell:
    return Cell(wording.percent(part / whole, 0), f"{part}/{whole}") if whole and part is not None else Cell()


def _cost(figures: Figures, episodes: int) -> Cell:
    known = figures["costed_episodes"]
    if 0 < known < episodes:
        return Cell(f"{wording.dollars(figures['cost_usd'])}+", f"{known}/{episodes}")
    return Cell(wording.dollars(figures["cost_usd"]))


def _side_cost(side: str) -> _Figure:
    return lambda each: _cost(own, own["episodes"]) if (own := each["side_costs"].get(side)) else Cell()


def _with_call(status: str) -> _Figure:
    return lambda each: _share(each["calls"] and each["calls"][status]["episodes"], _graded(each))


def _ran_out(limit: str) -> _Figure:
    return lambda each: _share(each["limits"][limit], _graded(each))


def _graded(summary: Figures) -> int:
    return int(summary["passed"] + summary["failed"])
