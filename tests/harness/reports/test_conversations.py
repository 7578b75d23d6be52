import csv
import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

import tau2_data
from workfloor._cli import main
from workfloor.harness.reports.summary import summarise_all

OWN = {f"retail/f{number}/0": "P" for number in range(6)}
OTHER = {f"itsm/f{number}/0": "P" for number in range(6)}


def imported(make, marks, **flags):
    usual = {"assertions": 0, "judged": False, "state_only": False, "order_only": False, "idle_passes": False}
    return make.episodes({f"tau2/{task}": own for task, own in marks.items()}, grade={"tau2": usual | flags})


def failing(marks):
    return dict.fromkeys(marks, "F")


def lead(summary):
    return summary["comparisons"][0]["errors_as_failures"]["pass_at_1"]


def section(lines, title):
    start = next(place for place, line in enumerate(lines) if line.startswith(f"{title} A"))
    return lines[start + 1 : [*lines, ""].index("", start)]


@pytest.fixture
def mixed(make):
    return [
        *imported(make, {"retail/0": "PPPP", "retail/1": "PPPF"}, state_only=True),
        *imported(make, {"retail/2": "PFPF"}, order_only=True),
        *imported(make, {"airline/0": "PPPP"}, idle_passes=True),
        *imported(make, {"airline/1": "FFFP"}),
    ]


def test_each_runs_customer_is_in_its_label_even_where_all_have_the_same(make):
    own, other = make.episodes(OWN), make.episodes(OTHER)
    runs = [make.run(own), make.run(own, user_model="small"), make.run(imported(make, {"retail/0": "P"}))]

    assert [each["label"] for each in summarise_all([*runs, make.run(other)])] == [
        "react, scripted customer (controlled)",
        "react, customer small (controlled)",
        "react, no customer (controlled)",
        "react (controlled)",
    ]
    alike = [make.run(own, agent=agent, user_model="small") for agent in ("react", "codex")]
    assert all("customer small" in each["label"] for each in summarise_all(alike))


@pytest.mark.parametrize("first", [None, "large"])
def test_runs_with_different_customers_get_no_difference_no_frontier_and_no_gate(report, make, first):
    make.stored(make.episodes(OWN, cost_usd=1.0), "a", user_model=first)
    make.stored(make.episodes(failing(OWN), cost_usd=2.0), "b", user_model="small")

    shown, (a, b) = report("a", "b"), json.loads(report("a", "b", "--json").out)
    gated = report("b", "--baseline", "a")

    assert "The customers differ in A-B. A score depends on who plays the customer" in shown.prose
    assert "Paired" not in shown.prose
    assert lead(a) is None
    assert a["comparisons"][0]["not_compared"] == {"tasks": 6, "differ": "customers"}
    assert a["frontier_group"] != b["frontier_group"]
    assert (gated.status, gated.out) == (2, "")
    assert f"the run had small, and the baseline {first or 'no --user-model'}" in " ".join(gated.err.split())


def test_runs_with_the_same_customer_are_compared_however_they_conversed(make):
    ways = {"tool": OWN, "turns": failing(OWN)}
    runs = [make.run(make.episodes(marks), user_model="small", converse=way) for way, marks in ways.items()]

    assert lead(summarise_all(runs)[0])["value"] == 1


def test_tasks_with_no_customer_are_still_compared_and_gated(report, make):
    make.stored(make.episodes(OWN | OTHER), "a")
    make.stored(make.episodes(failing(OWN) | OTHER), "b", user_model="small")

    found, gated = lead(json.loads(report("a", "b", "--json").out)[0]), report("b", "--baseline", "a")

    assert (found["tasks"], found["value"]) == (6, 0)
    assert "6 left out" in report("a", "b").prose
    assert gated.status == 0
    assert "Not compared: 6 tasks of the run." in gated.lines
    assert "A score depends on who plays the customer: the run had small" in gated.prose


def test_judged_and_unjudged_verdicts_are_compared_only_in_a_domain_that_needs_no_judge(report, make):
    plain = imported(make, {"retail/1": "P", "airline/0": "P", "airline/1": "F"})
    make.stored([*plain, *imported(make, {"retail/0": "P"}, state_only=True)], "a", user_model="small")
    make.stored([*plain, *imported(make, {"retail/0": "F"}, judged=True)], "b", user_model="small", judge_model="wise")

    a, b = json.loads(report("a", "b", "--json").out)

    assert (lead(a)["tasks"], lead(a)["value"]) == (2, 0)
    assert "judge-model wise" in b["label"]
    assert "The judges differ in A-B." in report("a", "b").prose


def test_imported_tasks_with_no_model_customer_are_not_comparable_with_published_figures(report, make, mixed):
    make.stored(mixed, "alone")
    make.stored(mixed, "played", user_model="small")

    assert "not comparable with published ones" in report("alone").prose
    assert "published" not in report("played").prose


def test_each_imported_domain_has_its_own_figures(report, make, mixed):
    make.stored(mixed, user_model="small")

    shown = report("run")
    retail, airline = (
        [line.partition(" (")[0] for line in section(shown.lines, f"tau2/{name}")] for name in ("retail", "airline")
    )

    assert retail == [
        *("customer model-played", "Mean Accuracy 75.0%"),
        *("pass^1 75.0%", "pass^2 55.6%", "pass^3 41.7%", "pass^4 33.3%"),
        *("do-nothing passes 0 of 3", "only state graded 2 of 3", "failed on list order 2 of 3"),
    ]
    assert airline[1] == "Mean Accuracy 62.5%"
    assert airline[-3:] == ["do-nothing passes 1 of 2", "only state graded 0 of 2", "failed on list order 0 of 3"]
    assert section(shown.lines, "Over several trials")[0] == "Mean Accuracy 70.0%"
    assert "only the state was graded for 2 of 3 tau2/retail tasks" in shown.prose
    assert "tau2/airline tasks, whose" not in shown.prose
    assert shown.prose.count("only the order of a list differs; not met") == 2


def test_errors_are_dropped_from_mean_accuracy_and_pass_k_and_the_report_says_what_that_leaves_out(report, make):
    make.stored(imported(make, {"airline/0": "PPPE", "airline/1": "PFPP"}))

    [summary] = json.loads(report("run", "--json").out)
    line = summary["conversations"]["tau2/airline"]

    assert line["mean_accuracy"] == pytest.approx({"without_errors": 6 / 7, "errors_as_failures": 6 / 8})
    reliability = {k: each["value"] for k, each in line["scores"]["without_errors"]["pass_hat_k"].items()}
    assert reliability == pytest.approx({"1": 7 / 8, "2": 3 / 4, "3": 5 / 8, "4": 0})
    assert "pass^4 leaves out 1 tau2/airline task with fewer than 4 graded trials" in report("run").prose


def test_imported_tasks_are_not_clustered_by_their_domain(make):
    marks = {f"{name}/{number}": "PF"[number % 2] for name in ("retail", "airline") for number in range(50)}

    found = summarise_all([make.run(imported(make, marks))])[0]["scores"]["without_errors"]["pass_at_1"]

    assert 0.38 < found["low"] < found["high"] < 0.62


def test_every_file_marks_the_verdicts(report, make, mixed):
    make.stored(mixed, user_model="small")

    report("run", "--csv", "out.csv", "--junit", "out.xml", "--html", "out.html")

    rows = list(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines()))
    assert {(row["customer"], row["user_model"]) for row in rows} == {("model", "small")}
    sums = [sum(int(row[name]) for row in rows) for name in ("state_only", "order_only", "do_nothing_passes")]
    assert sums == [8, 2, 4]
    suite = ElementTree.parse("out.xml").getroot()
    assert sum("order of a list" in each.get("message") for each in suite.iter("failure")) == 2
    assert sum("Only the state was graded" in each.text for each in suite.iter("system-out")) == 8
    page = Path("out.html").read_text("utf-8")
    assert all(words in page for words in ("Mean Accuracy", "pass^4", "do-nothing passes", "order of a list differs"))
    assert "Only the state was graded" in report("run", "--task", "tau2/retail/0").prose


def test_the_customers_and_the_judges_costs_stand_apart_from_the_agents(report, make):
    sides = {"customer": {"usage": [], "cost_usd": 0.25}, "judge": {"usage": [], "cost_usd": None}}
    make.stored(make.episodes(OWN, cost_usd=1.0, side_usage=sides), user_model="small")

    [summary], lines = json.loads(report("run", "--json").out), report("run").lines

    assert (summary["cost_usd"], summary["cost_per_episode_usd"]) == (6, 1)
    assert {side: each["cost_usd"] for side, each in summary["side_costs"].items()} == {"customer": 1.5, "judge": None}
    assert {"cost $6.00", "customer's cost $1.50"} <= set(lines)


def test_a_run_of_imported_tasks_is_reported_where_nothing_is_imported(report, tmp_path):
    with tau2_data.imported(tau2_data.write_tiny(tmp_path / "data"), tmp_path / "home"), pytest.raises(SystemExit):
        main(["run", "tau2/*", "--agent", "do-nothing", "--trials", "4", "--out", "idle"])
    shutil.rmtree(tmp_path / "home")
    report("idle")

    [summary] = json.loads(report("idle", "--json").out)

    names = ("tasks", "do_nothing_passes", "state_only_tasks", "passed")
    found = {name: [line[each] for each in names] for name, line in summary["conversations"].items()}
    assert found == {"tau2/airline": [5, 1, 0, 4], "tau2/retail": [4, 1, 2, 4]}
    assert summary["failure_kinds"]["main"]["stopped_early"] == summary["failed"]


@pytest.mark.parametrize("grade", [{}, {"tau2": None}, {"tau2": {"order_only": "no", "state_only": 1}}, []], ids=str)
def test_a_grade_of_another_shape_marks_nothing(make, grade):
    [summary] = summarise_all([make.run(make.episodes({"tau2/retail/0": "F"}, grade=grade))])

    line = summary["conversations"]["tau2/retail"]
    assert [line[name] for name in ("state_only_tasks", "order_only_failures", "do_nothing_passes")] == [0, 0, 0]
