"""The store's tables, drawn in the terminal. All that came from a run is shown through `plain`."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console

from workfloor.harness.reports import store_tables, store_wording
from workfloor.harness.reports.scores import Figures
from workfloor.harness.reports.store_tables import Sheet
from workfloor.harness.terminal import plain

MOST_NOTES = 6

_GAP = 2
_SHORT_HEADINGS = {"Pass mark": "Mark", "Business": "Busin.", "Reliability": "Reliab.", "Continuity": "Contin."}


def show_store(console: Console, summaries: Sequence[Figures]) -> None:
    for sheet in (store_tables.scores(summaries), store_tables.growth(summaries)):
        _show_sheet(console, sheet)
    console.print(store_wording.ON_GROWTH, style="dim")
    for heading, lines in store_wording.notes(summaries, MOST_NOTES).items():
        console.print(f"\n{heading}", style="bold")
        for line in lines:
            console.print(plain(line))


def _show_sheet(console: Console, sheet: Sheet) -> None:
    """It shortens its headings to fit, and never cuts a figure."""
    rows = [
        [
            name if line is lines[0] else "",
            "*" if line.starred else line.run["key"],
            *(f"{cell.figure} ({cell.detail})" if cell.detail else cell.figure for cell in line.cells),
        ]
        for name, lines in sheet.groups
        for line in lines
    ]
    headings = [sheet.title, "", *sheet.headings]
    if sum(_widths([headings, *rows])) + _GAP * (len(headings) - 1) > console.width:
        headings = [_SHORT_HEADINGS.get(heading, heading) for heading in headings]
    margin, *widths = _widths([headings, *rows])
    console.print()
    for row in (headings, *rows):
        name, *cells = row
        figures = "".join(cell.rjust(width + _GAP) for cell, width in zip(cells, widths, strict=True))
        line = name + " " * (margin - cell_len(name)) + figures
        console.print(plain(line.rstrip(), "bold" if row is headings else ""), soft_wrap=True)


def _widths(rows: Sequence[Sequence[str]]) -> list[int]:
    return [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
