import re
from itertools import accumulate, pairwise

import pytest

from workfloor.harness.reports import store_charts
from workfloor.harness.reports.page import as_html
from workfloor.harness.reports.summary import summarise_all


def plots(*runs):
    return store_charts.plots(runs, summarise_all(runs))


def points(path, panel):
    """The days and values that a reader would take from the axes."""
    numbers = [int(each) / store_charts.SIDE for each in re.findall(r"-?\d+", path)]
    low, high = panel.values.low, panel.values.high
    places = zip(accumulate(numbers[::2]), accumulate(numbers[1::2]), strict=True)
    return [(across * panel.days.high, high - down * (high - low)) for across, down in places]


def test_lines_lie_where_the_axes_say_and_one_cut_short_stops_there(make):
    stopped = make.term("steady/7", 0.1, store={"status": "suspended", "curves": make.curves(12, 13, -24_000)})

    [plot] = plots(make.run([stopped]))

    assets, cash, stock_outs, rating = plot.panels()
    anchors = {line.name: line for line in assets.anchors}
    assert points(assets.runs[0].path, assets)[-1] == pytest.approx((12, 6000), rel=0.01)
    assert points(anchors["clairvoyant"].path, assets)[-1] == pytest.approx((30, 41_000), rel=0.01)
    assert (anchors["do-nothing"].path, anchors["do-nothing"].end.x) == ("", "0.00%")
    assert cash.values.low < -2000 < 0 < cash.values.high
    assert (stock_outs.values.low, rating.values.low, rating.values.high) == (0, 1, 5)


def test_anchors_that_end_together_have_their_names_apart(make):
    [plot] = plots(make.run([make.term("steady/7")]))

    for panel in plot.panels():
        heights = sorted(float(line.label_y.rstrip("%")) for line in panel.anchors if line.label_y)
        assert (len(heights), heights[0] >= 0) == (3, True)
        assert all(lower - upper > 6 for upper, lower in pairwise(heights))


def test_the_median_trial_is_drawn_and_the_others_while_there_is_room(make):
    run = make.run([make.term("steady/7", score, trial) for trial, score in enumerate((0.9, 0.1, 0.5), 1)])

    [few], [many] = plots(run, run), plots(*[run] * 6)

    assert {entry.record.trial for entry in (*few.entries, *many.entries)} == {3}
    assert [[len(line.other_paths) for line in each.panels()[0].runs] for each in (few, many)] == [[2, 2], [0] * 6]
    assert len({line.letter for line in many.panels()[0].runs}) == 6


def test_runs_share_a_plot_only_with_the_same_anchors_and_a_colour_each(make):
    usual, other = (make.run([make.term("steady/7", days=days)]) for days in (30, 31))

    found = plots(usual, other, *[usual] * 6)

    assert ["".join(entry.run["key"] for entry in plot.entries) for plot in found] == ["ACDEF", "B", "GH"]


def test_a_year_is_thinned_without_losing_a_dip_or_a_peak():
    year = [(day, {101: -500, 102: 900}.get(day, day % 7)) for day in range(366)]

    kept = store_charts.thinned(year)

    assert len(kept) <= store_charts.MOST_POINTS
    assert kept == sorted(kept)
    assert {year[0], year[101], year[102], year[-1]} <= {*kept} <= {*year}


def test_the_page_is_bounded_however_many_the_tasks_and_says_what_it_left_out(make):
    runs = [make.run([make.term(f"steady/{seed}", days=365) for seed in range(100)])]

    page = as_html(runs, [{**each, "gates": []} for each in summarise_all(runs)]).decode()

    assert (page.count("<figure>"), len(page) < 1_500_000) == (store_charts.MOST_PLOTS, True)
    assert "Of 100 plots, the first 72 are drawn" in page
    assert not re.search(r"<script|url\(|@import|https?:|href=", page)
