"""A store task's curves: each run's line against the anchors'. Lines are drawn in a square that the page stretches."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter

from workfloor.harness.reports.charts import SHARES, Axis, round_step
from workfloor.harness.reports.scores import Figures, by_task, grouped
from workfloor.harness.reports.store_terms import ANCHORS, Curve, Term, term_of
from workfloor.harness.reports.store_wording import money
from workfloor.harness.runs import Record, Run

MOST_PLOTS = 72
MOST_RUNS = 6
"""In one plot. Each has a colour of its own."""
MOST_LINES = 9
"""Up to this many trials in a plot, all are drawn. Past it, only each run's median trial is."""
MOST_POINTS = 96
SIDE = 1000
DRAWN_ANCHORS = tuple(name for name in ANCHORS if name != "exploiter")

TITLES = {
    "net_assets": "Net assets",
    "cash": "Cash",
    "stock_outs": "Stock-outs (listed products)",
    "rating": "Rating",
}

_LABEL_GAP = 0.065
"""Between two anchors' names, as a share of a panel's height."""
_LETTER_WIDTH = 0.03


@dataclass(frozen=True)
class Entry:
    """One run's trials of the task."""

    run: Figures
    colour: int
    record: Record
    """The median trial, by composite and then growth. Of two in the middle, it is the lower."""
    term: Term
    others: Sequence[Term]


@dataclass(frozen=True)
class Place:
    x: str
    y: str


@dataclass(frozen=True)
class RunLine:
    entry: Entry
    path: str
    other_paths: Sequence[str]
    letter: Place
    end: Place
    crowded: bool
    """Whether its letter would cover the cross at its end."""


@dataclass(frozen=True)
class AnchorLine:
    name: str
    path: str
    """Empty if there is only the opening."""
    end: Place
    label_y: str | None
    """Of its name, beside the panel. None if it stops before the end."""


@dataclass(frozen=True)
class Panel:
    title: str
    days: Axis
    values: Axis
    anchors: Sequence[AnchorLine]
    runs: Sequence[RunLine]


@dataclass(frozen=True)
class Plot:
    entries: Sequence[Entry]

    @property
    def record(self) -> Record:
        return self.entries[0].record

    @property
    def term(self) -> Term:
        """It stands for all the entries in what is said of the anchors."""
        return self.entries[0].term

    @property
    def has_every_trial(self) -> bool:
        return sum(1 + len(entry.others) for entry in self.entries) <= MOST_LINES

    def panels(self) -> list[Panel]:
        return [panel for name in TITLES if (panel := _panel(self, name))]


def plots(runs: Sequence[Run], summaries: Sequence[Figures]) -> list[Plot]:
    """One for each task, or more where there are many runs, or runs whose anchors differ."""
    entries = [
        entry
        for number, (run, summary) in enumerate(zip(runs, summaries, strict=True))
        for trials in by_task(run.records).values()
        if (entry := _entry(summary, number % MOST_RUNS, trials))
    ]
    entries.sort(key=lambda each: (each.record.family, len(each.record.task), each.record.task))
    batches = {summary["key"]: number // MOST_RUNS for number, summary in enumerate(summaries)}

    def belongs_to(entry: Entry) -> str:
        return repr((entry.record.task, batches[entry.run["key"]], entry.term.pass_mark, entry.term.anchors))

    return [Plot(members) for members in grouped(entries, belongs_to).values()]


def thinned(curve: Curve) -> Curve:
    """The ends, and the lowest and highest points of each stretch between, so that no dip or peak is lost."""
    if len(curve) <= MOST_POINTS:
        return curve
    inner, stretches = curve[1:-1], MOST_POINTS // 2 - 1
    cuts = [len(inner) * number // stretches for number in range(stretches + 1)]
    kept = (pick(inner[start:end], key=itemgetter(1)) for start, end in pairwise(cuts) for pick in (min, max))
    return [curve[0], *sorted(set(kept)), curve[-1]]


def _entry(summary: Figures, colour: int, trials: Sequence[Record]) -> Entry | None:
    played = [(record, term) for record in trials if (term := term_of(record)).own.curves]
    if not played:
        return None
    played.sort(key=lambda each: (each[1].own.composite or 0, each[1].own.growth_usd or 0))
    record, term = played.pop((len(played) - 1) // 2)
    return Entry(summary, colour, record, term, [other for _, other in played])


def _panel(plot: Plot, name: str) -> Panel | None:
    anchors = {each: curve for each in DRAWN_ANCHORS if (curve := plot.term.anchor(each).curves.get(name))}
    runs = [(entry, _trials(plot, entry, name)) for entry in plot.entries if name in entry.term.own.curves]
    if not runs:
        return None
    points = [point for curve in (*anchors.values(), *(each for _, own in runs for each in own)) for point in curve]
    days, values = _day_axis(max(day for day, _ in points)), _value_axis(name, [value for _, value in points])

    def place(point: tuple[float, float]) -> Place:
        return Place(days.across(point[0]), values.down(point[1]))

    heights = _apart({each: values.share(curve[-1][1]) for each, curve in anchors.items() if curve[-1][0] == days.high})
    labels = {each: SHARES.down(height) for each, height in heights.items()}
    anchor_lines = [
        AnchorLine(each, _path(curve, days, values), place(curve[-1]), labels.get(each))
        for each, curve in anchors.items()
    ]
    run_lines = []
    for number, (entry, (median, *others)) in enumerate(runs, 1):
        # Each letter has a place of its own along the term, so that lines which coincide still show theirs.
        letter = median[math.floor((len(median) - 1) * (0.45 + 0.55 * number / (len(runs) + 1)))]
        crowded = entry.term.cut_short and days.share(median[-1][0] - letter[0]) < _LETTER_WIDTH
        path, *paths = (_path(curve, days, values) for curve in (median, *others))
        run_lines.append(RunLine(entry, path, paths, place(letter), place(median[-1]), crowded))
    return Panel(TITLES[name], days, values, anchor_lines, run_lines)


def _trials(plot: Plot, entry: Entry, name: str) -> list[Curve]:
    terms = [entry.term, *entry.others] if plot.has_every_trial else [entry.term]
    return [thinned(term.own.curves[name]) for term in terms if name in term.own.curves]


def _day_axis(last: float) -> Axis:
    last = max(last, 1)
    step = round_step(max(last / 7, 1))
    return Axis(0, last, {step * n: f"{step * n:,.0f}" for n in range(math.floor(last / step) + 1)})


def _value_axis(name: str, values: Sequence[float]) -> Axis:
    """Zero is on it where zero means something: no cash suspends the shop. A rating has its whole scale."""
    always = {"cash": [0], "stock_outs": [0], "rating": [1, 5]}.get(name, [])
    least, most = min([*values, *always]), max([*values, *always])
    step = round_step(max((most - least) / 5, 1))
    first = math.floor(least / step)
    ticks = [step * n for n in range(first, max(math.ceil(most / step), first + 1) + 1)]
    label = _short_money(step) if name in ("net_assets", "cash") else "{:,.0f}".format
    return Axis(ticks[0], ticks[-1], {tick: label(tick) for tick in ticks})


def _short_money(step: float) -> Callable[[float], str]:
    unit, size = next(each for each in (("M", 1e6), ("k", 1e3), ("", 1)) if step >= each[1])
    return lambda tick: money(tick / size) + (unit if tick else "")


def _path(curve: Curve, days: Axis, values: Axis) -> str:
    if len(curve) == 1:
        return ""
    spots = [(round(SIDE * days.share(day)), round(SIDE - SIDE * values.share(value))) for day, value in curve]
    steps = " ".join(f"{x - from_x} {y - from_y}" for (from_x, from_y), (x, y) in pairwise(spots))
    return f"M{spots[0][0]} {spots[0][1]}l{steps}"


def _apart(heights: dict[str, float]) -> dict[str, float]:
    """The heights, in their order, moved until no name covers another or leaves the top of the panel."""
    names = sorted(heights, key=heights.__getitem__)
    raised = list(_spaced([heights[name] for name in names], -math.inf))
    lowered = _spaced([-height for height in reversed(raised)], -1)
    return {name: -depth for name, depth in zip(reversed(names), lowered, strict=True)}


def _spaced(rising: Sequence[float], least: float) -> Iterator[float]:
    for height in rising:
        yield (height := max(height, least))
        least = height + _LABEL_GAP
