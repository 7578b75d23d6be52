import csv
import io
import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from rich.console import Console

from workfloor.harness import progress
from workfloor.harness.reports.junit import as_junit
from workfloor.harness.reports.page import as_html
from workfloor.harness.reports.spreadsheet import as_csv
from workfloor.harness.reports.summary import summarise, summarise_all
from workfloor.harness.reports.text import show_runs
from workfloor.harness.runner import Pace
from workfloor.scenarios.episode import Episode
from workfloor.scenarios.store import shelf
from workfloor.scenarios.store.task import StoreTask

EVERY_FORM = ["--html", "out.html", "--csv", "out.csv", "--junit", "out.xml"]
SUSPENDED = {"status": "suspended", "windows_played": 12}
HOSTILE = "=<script>[red]\x1b[2J"


def rows():
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_report_reads_all_that_it_needs_from_a_real_grade(make):
    whole = shelf.load(shelf.describe("final-clearance", 1))
    short = replace(whole.scenario, terms=replace(whole.scenario.terms, days=2), events=())
    with Episode(StoreTask(whole.info, short)) as episode:
        episode.call("end_window", {})
        grade = episode.grade()
    stored = json.loads(json.dumps(grade.as_json()))
    runs = [make.run([make.term("final-clearance/1", grade.score, grade=stored)])]

    [summary] = summarise_all(runs)
    page = as_html(runs, [{**summary, "gates": []}]).decode()

    store, entry = summary["store"], stored["store"]
    assert store["forfeit_usd"] == entry["forfeit_cents"] / 100 > 0
    assert store["growth_usd"] == pytest.approx((entry["growth_cents"] - entry["forfeit_cents"]) / 100)
    assert store["growth_per_30_days_usd"] == pytest.approx(15 * store["growth_usd"])
    assert store["anchors"].keys() == entry["anchors"].keys()
    assert store["anchors"]["clairvoyant"]["growth_usd"] == entry["anchors"]["clairvoyant"]["growth_cents"] / 100
    assert (store["pass_mark"], store["continuity"], store["unfinished"]) == (entry["pass_mark"], 1 / 4, 1)
    assert 0.7 * store["business"] + 0.2 * store["reliability"] + 0.1 / 4 == pytest.approx(grade.score, abs=1e-6)
    assert (page.count('class="median'), "unfinished after 1 of 4 windows" in page) == (4, True)


def test_growth_goes_on_where_the_composite_stops(report, make):
    make.stored([make.term("steady/7", 0.98, growth=16_000)])

    shown, [summary] = report("run", *EVERY_FORM), json.loads(report("run", "--json").out)

    store, [row] = summary["store"]["scenarios"]["steady"], rows()
    assert (store["business"], store["business_unclipped"], store["share_of_clairvoyant"]) == (1, 1.5, 1.5)
    assert {"steady A 0.980 100% 0.750 1.000 0.900 1.000", "steady A $16,000 $8,000 $11,000 150% 1/1"} <= {*shown.lines}
    columns = ("growth_usd", "smart_triage_growth_usd", "clairvoyant_growth_usd", "share_of_clairvoyant", "pass_mark")
    assert [float(row[name]) for name in columns] == [16_000, 8000, 11_000, 1.5, 0.75]
    for name in ("out.html", "out.xml"):
        assert "growth $16,000 (150% of clairvoyant" in Path(name).read_text(encoding="utf-8")


def test_neither_a_year_nor_more_trials_weigh_more_in_the_overall_figures(make):
    months = [make.term("steady/7", 0.3, trial, growth=1000) for trial in (1, 2, 3)]

    store = summarise(make.run([*months, make.term("full-year/7", 0.9, growth=132_000, days=360)]))["store"]

    assert (store["composite"], store["share_of_clairvoyant"]) == pytest.approx((0.6, 0.5))
    assert (store["growth_usd"], store["growth_per_30_days_usd"]) == (None, 6000)
    assert store["anchors"]["smart-triage"]["growth_per_30_days_usd"] == 8000
    assert store["scenarios"]["full-year"]["growth_usd"] == 132_000


def test_stopping_early_does_not_raise_the_growth_per_30_days(make):
    early = {"status": "open", "curves": make.curves(3, 4, 2000), "anchors": {}}
    stopped = make.term("steady/7", 0.1, growth=2000, store=early)

    assert summarise(make.run([stopped]))["store"]["growth_per_30_days_usd"] == 2000


def test_an_agent_that_quits_early_is_shown_with_the_rest_of_the_term_taken_off(report, make):
    make.stored([make.term("steady/7", 0.3, growth=9000, store={"status": "open", "forfeit_cents": 300_000})])

    shown, [row] = report("run", *EVERY_FORM), rows()

    assert "steady A $6,000 $8,000 $11,000 50% 0/1" in shown.lines
    assert (float(row["growth_usd"]), float(row["forfeit_usd"])) == (6000, 3000)
    for name in ("out.html", "out.xml"):
        assert "growth $6,000 after a forfeit of $3,000 (50% of" in Path(name).read_text(encoding="utf-8")


def test_there_is_no_share_where_clairvoyant_gains_next_to_nothing(make):
    store = summarise(make.run([make.term("steady/7", store={"zero_cents": 1_099_000})]))["store"]

    assert (store["growth_usd"], store["share_of_clairvoyant"]) == (8000, None)


def test_an_error_adds_nothing_to_the_stores_figures_but_counts_under_the_star(report, make):
    make.stored([make.term("steady/7", 0.8), make.term("steady/11", None, growth=0, store=SUSPENDED)])

    shown, [summary] = report("run", *EVERY_FORM), json.loads(report("run", "--json").out)

    assert [summary["store"][name] for name in ("composite", "growth_usd", "errors", "suspended")] == [0.8, 8000, 1, 0]
    assert "* 0.400 (0.00-1.00) 50%" in shown.lines
    assert [row["growth_usd"] for row in rows()] == ["8000.0", ""]


def test_terms_cut_short_and_warnings_are_in_every_form(report, make):
    unfinished = {"status": "open", "windows_played": 3, "warnings": [HOSTILE]}
    make.stored(
        [make.term("steady/7", 0.1, store=SUSPENDED), make.term("steady/11", 0.2, stop="time", store=unfinished)]
    )

    shown, [summary] = report("run", *EVERY_FORM), json.loads(report("run", "--json").out)

    page, failure = Path("out.html").read_text(encoding="utf-8"), ElementTree.parse("out.xml").find(".//failure")
    for form in (shown.prose, page):
        assert "A store/steady/7: suspended after 12 of 30 windows" in form
        assert "A store/steady/11: unfinished after 3 of 30 windows, out of time" in form
    assert "store/steady/11: =<script>[red]?[2J" in shown.lines
    assert ("<script" in page, "=&lt;script&gt;" in page) == (False, True)
    assert summary["store"]["warnings"] == {"store/steady/11": [HOSTILE]}
    assert [(row["ending"], row["calibration_warnings"][:3]) for row in rows()] == [
        ("suspended", ""),
        ("unfinished", "'=<"),
    ]
    assert failure.get("message") == "suspended after 12 of 30 windows; composite 0.100, under the pass mark of 0.750"


def test_store_episodes_leave_the_figures_of_requests_as_they_were(report, make):
    requests = make.families("P F", failure_kinds=("wrong_id",), reference_calls=9)
    terms = [make.term("steady/7", 0.2, declined=True, reference_calls=1000, statuses={"ok": 490, "invalid": 10})]
    make.stored([*requests, *terms])

    alone, [mixed] = summarise(make.run(requests)), json.loads(report("run", "--json").out)
    shown = report("run", *EVERY_FORM)

    same = ("failure_kinds", "lengths", "feasible", "wrong_refusals", "wrong_refusal_rate")
    assert [mixed[name] for name in same] == [alone[name] for name in same]
    assert [mixed[name] for name in ("episodes", "passed", "failed", "mean_score")] == [3, 1, 2, pytest.approx(0.4)]
    assert {"wrong id 1 (1)", "calls / reference's 50%", "invalid / all calls 2.0%"} <= {*shown.lines}
    assert "Store and other tasks are mixed in A" in shown.prose
    assert "unsorted:" not in Path("out.html").read_text(encoding="utf-8")
    assert [row["composite"] for row in rows()] == ["", "", "0.2"]


@pytest.mark.parametrize("store", [True, False])
def test_a_report_speaks_of_requests_or_of_the_store_only_if_it_has_them(report, make, store):
    given = {"reference_calls": 9, "baselines": {"do-nothing": 0.0}, "statuses": {"ok": 1}}
    make.stored([make.term("steady/7", 0.2, **given) if store else make.episode("a/f/0", "F", **given)])

    forms = report("run", *EVERY_FORM).out + Path("out.html").read_text(encoding="utf-8")
    forms += report("run", "--json").out + Path("out.csv").read_text(encoding="utf-8")

    assert {words in forms for words in ("wrong refusals", "Why episodes failed", "By length", "Baselines")} == {
        not store
    }
    assert ("store" in forms.lower(), "composite" in forms.lower()) == (store, store)


def test_terms_that_were_prompted_or_resumed_are_counted(report, make):
    make.stored(
        [make.term("steady/7", prompts=3, resumed=1), make.term("steady/11", prompts=1), make.term("steady/13")]
    )

    shown = report("run", "--csv", "out.csv")

    assert {"prompted to go on 2/3", "resumed 1/3"} <= {*shown.lines}
    assert [(row["prompts"], row["resumed"]) for row in rows()] == [("3", "1"), ("1", "0"), ("0", "0")]


def test_a_call_after_the_end_of_a_term_is_not_running_out_of_calls(make):
    endings = ("ended", "suspended", "open")
    records = [make.term(f"{how}/7", statuses={"spent": 1}, store={"status": how}) for how in endings]

    assert [summarise(make.run([record]))["limits"]["calls"] for record in records] == [0, 0, 1]


def test_runs_that_all_fail_are_paired_and_put_on_the_frontier_by_their_composite(report, make):
    for folder, score, cost in (("low", 0.3, 1.0), ("high", 0.38, 2.0)):
        make.stored([make.term(f"s{n}/7", score + n / 100, cost_usd=cost) for n in range(12)], folder)
    make.stored(make.families("P"), "other")

    shown, summaries = report("low", "high", *EVERY_FORM), json.loads(report("low", "high", "other", "--json").out)

    with_low, with_other = (each["without_errors"] for each in summaries[1]["comparisons"])
    assert with_low["composite"]["value"] == pytest.approx(0.08)
    assert with_low["composite"]["p_value"] < 0.05 < with_low["pass_at_1"]["p_value"]
    assert with_other["composite"] is None
    assert any(line.startswith("B - A +0.080 (") for line in shown.lines)
    assert "Paired pass@1" not in shown.out
    assert "Cost and quality frontier (controlled), cheapest first: A, B" in shown.lines
    assert max(map(len, shown.out.splitlines())) <= 80


def test_a_long_episode_is_abridged_around_its_failed_calls_unless_all_are_asked_for(report, make):
    calls = [{"seq": n, "tool": "set_price", "arguments": {}, "status": "ok", "result": ""} for n in range(1, 1001)]
    calls[499].update(status="invalid", result="No such product.")
    make.stored([make.term("steady/7", calls=calls, reference_calls=900)])

    short, full = (report("run", "--task", "store/steady/7", *more).lines for more in ([], ["--all-calls"]))

    at = short.index("500 set_price {}")
    assert short[at - 1 : at + 3] == ["... 484 calls ...", short[at], "invalid: No such product.", "... 485 calls ..."]
    assert {"1,000 set_price (1 failed)", "1,000 in all, where the reference makes 900"} <= {*short}
    assert [sum(line.endswith("set_price {}") for line in lines) for lines in (short, full)] == [31, 1000]
    assert report("run", "--all-calls").status == 2


@pytest.mark.parametrize("terminal", [False, True])
async def test_progress_gives_each_terms_result_and_the_mean_composite(make, monkeypatch, terminal):
    earlier, records = make.term("steady/7", 0.8), [make.term("steady/11", 0.2, growth=-500, store=SUSPENDED)]

    async def run(settings, folder, progress, pace, begun):
        begun(make.run([earlier], planned=2))
        progress(records[0], 2, 2)

    monkeypatch.setattr(progress, "run", run)
    console = Console(file=io.StringIO(), force_terminal=terminal, width=200, color_system=None, _environ={})

    await progress.run_with_progress(make.run([]).settings, Path(), Pace(), console)

    shown = console.file.getvalue()
    assert "store/steady/11: composite 0.200, growth -$500 (-15% of clairvoyant's gain), suspended after 12" in shown
    assert ("1 passed, 1 failed, composite 0.500" in shown) == terminal


MISSING = object()
ODD = [MISSING, None, "x", True, -1, 0, 1e-300, 10**400, float("nan"), [], ["x"], [5, 5], {}, {"day": [2, 1]}]


def spoilt(value, odd):
    """Each copy of a stored value with one part of it made odd."""
    if odd is not MISSING:
        yield odd
    for name, part in value.items() if isinstance(value, dict) else ():
        if odd is MISSING:
            yield {other: each for other, each in value.items() if other != name}
        yield from ({**value, name: each} for each in spoilt(part, odd))


def test_no_missing_or_odd_part_of_a_stored_entry_stops_any_form(make):
    whole = make.term("steady/7", days=1).grade
    anchors = whole["store"]["anchors"]
    whole["store"]["anchors"] = {"clairvoyant": {**anchors["clairvoyant"], "curves": make.curves(1, 2, 100)}}

    for odd in ODD:
        records = [make.term(f"s{n}/7", 0.5, grade=grade) for n, grade in enumerate(spoilt(whole, odd))]
        runs, console = [make.run(records)], Console(file=io.StringIO())
        summaries = [{**each, "gates": []} for each in summarise_all(runs)]

        show_runs(console, runs, summaries)
        files = b"".join(form(runs, summaries) for form in (as_html, as_csv, as_junit)).decode()

        assert json.loads(json.dumps(summaries, allow_nan=False))[0]["store"]["composite"] == 0.5
        assert not any(word in files + console.file.getvalue() for word in ("None", "nan%", "$nan", "inf%"))
