"""The store's tables, which the terminal and the page both show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from workfloor.harness.reports import wording
from workfloor.harness.reports.scores import ERRORS_AS_FAILURES, WITHOUT_ERRORS, Figures
from workfloor.harness.reports.store_terms import ANCHORS, CLAIRVOYANT, REFERENCE
from workfloor.harness.reports.store_wording import money, part, ratio
from workfloor.harness.reports.tables import Cell, Rows


@dataclass(frozen=True)
class Line:
    """One run in one scenario, or in all."""

    run: Figures
    cells: Sequence[Cell]
    starred: bool = False
    """Errors count as failures."""


@dataclass(frozen=True)
class Sheet:
    title: str
    headings: Sequence[str]
    groups: Sequence[tuple[str, Sequence[Line]]]
    """All scenarios together, if there are several, and then each."""


_Stores = list[tuple[Figures, Figures]]
"""Runs, each with its figures."""


def scores(summaries: Sequence[Figures]) -> Sheet:
    def lines(stores: _Stores) -> list[Line]:
        found = []
        for run, figures in stores:
            parts = [Cell(part(figures[name])) for name in ("pass_mark", "business", "reliability", "continuity")]
            found.append(Line(run, [*_scored(figures, WITHOUT_ERRORS), *parts]))
            if figures["errors"]:
                found.append(Line(run, [*_scored(figures, ERRORS_AS_FAILURES), *[Cell("")] * len(parts)], True))
        return found

    overall, scenarios = _groups(summaries)
    headings = ("Composite", "pass@1", "Pass mark", "Business", "Reliability", "Continuity")
    groups = [("all scenarios", overall)] if overall else []
    return Sheet("Store", headings, [(name, lines(stores)) for name, stores in (*groups, *scenarios.items())])


def growth(summaries: Sequence[Figures]) -> Sheet:
    def lines(stores: _Stores, dollars: str) -> list[Line]:
        return [Line(run, _grown(figures, dollars)) for run, figures in stores]

    overall, scenarios = _groups(summaries)
    groups = [("all, per 30 days", lines(overall, "growth_per_30_days_usd"))] if overall else []
    groups += [(name, lines(stores, "growth_usd")) for name, stores in scenarios.items()]
    return Sheet("Store", ("Growth", REFERENCE, CLAIRVOYANT, "Share", "Finished"), groups)


def anchors(summaries: Sequence[Figures]) -> Rows:
    """Each anchor's composite on each run's tasks and, as the detail, its share of clairvoyant's gain."""

    def cell(store: Figures, name: str) -> Cell:
        found = store["anchors"].get(name)
        return Cell(part(found["composite"]), ratio(found["share_of_clairvoyant"])) if found else Cell()

    rows = {name: [cell(each["store"], name) if "store" in each else Cell() for each in summaries] for name in ANCHORS}
    return _known(rows)


def conduct(summaries: Sequence[Figures]) -> Rows:
    def terms(how: str) -> Callable[[Figures], str]:
        return lambda store: f"{store[how]}/{store['episodes'] - store['errors']}"

    figures: dict[str, Callable[[Figures], str]] = {
        "terms suspended": terms("suspended"),
        "terms unfinished": terms("unfinished"),
        "prompted to go on": terms("prompted"),
        "resumed": terms("resumed"),
        "calls / reference's": lambda store: ratio(store["calls_to_reference"]),
        "invalid / all calls": lambda store: wording.percent(store["invalid_share"]),
    }
    return _known(
        {
            name: [Cell(figure(each["store"])) if "store" in each else Cell() for each in summaries]
            for name, figure in figures.items()
        }
    )


def _groups(summaries: Sequence[Figures]) -> tuple[_Stores, dict[str, _Stores]]:
    """The runs' figures in all scenarios together, which are left out if there is only one, and in each."""
    stores = [(run, run["store"]) for run in summaries if "store" in run]
    names = sorted({name for _, store in stores for name in store["scenarios"]})
    scenarios = {
        name: [(run, store["scenarios"][name]) for run, store in stores if name in store["scenarios"]] for name in names
    }
    return stores if len(names) > 1 else [], scenarios


def _scored(figures: Figures, treatment: str) -> list[Cell]:
    composite, passing = (figures["scores"][treatment][name] for name in ("mean_score", "pass_at_1"))
    shade = composite["value"] if composite else None
    return [Cell(wording.score(composite), wording.score_range(composite), shade), Cell(wording.rate(passing, 0))]


def _grown(figures: Figures, dollars: str) -> list[Cell]:
    beside = (figures["anchors"].get(name, {}).get(dollars) for name in (REFERENCE, CLAIRVOYANT))
    known = sum(figures[how] for how in ("finished", "suspended", "unfinished"))
    return [
        *(Cell(money(amount)) for amount in (figures[dollars], *beside)),
        Cell(ratio(figures["share_of_clairvoyant"])),
        Cell(f"{figures['finished']}/{known}") if known else Cell(),
    ]


def _known(rows: Rows) -> Rows:
    return {name: cells for name, cells in rows.items() if any(cell != Cell() for cell in cells)}
