import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import workfloor
from showings import made_up, move_home
from workfloor.harness.study_cells import read_cells
from workfloor.scenarios.store import anchors, calibrations, gates, library, recalibration, shelf
from workfloor.scenarios.task import any_task

MINE = "store/secret-plan.yaml/1"
STEADY = "store/steady/7"


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """With a scenario of one day, and with nothing shipped."""
    monkeypatch.chdir(tmp_path)
    Path("secret-plan.yaml").write_text("about: Hush-hush\ndays: 1\noperations: 8\n", encoding="utf-8")
    monkeypatch.setattr(library, "_known", {})
    monkeypatch.setattr(calibrations, "SHIPPED", tmp_path / "shipped.json")
    calibrations.ship({})
    shelf.load.cache_clear()
    yield move_home(monkeypatch, tmp_path / "home")
    calibrations.shipped.cache_clear()
    shelf.load.cache_clear()


class Anchors:
    """In place of the real ones, which would take minutes and could not be made to fail a gate."""

    def __init__(self):
        self.played, self.results = [], {}

    def __call__(self, task):
        self.played.append(task.info.id)
        return self.results.get(task.info.id) or made_up()


@pytest.fixture
def fake(monkeypatch):
    fake = Anchors()
    monkeypatch.setattr(calibrations, "calibrate", fake)
    monkeypatch.setattr(gates, "calibrate", fake)
    return fake


def test_scenarios_lists_those_that_are_built_in(cli):
    listed = cli("scenarios", "--json").json
    assert [each["name"] for each in listed] == sorted({task.family for task in workfloor.tasks("store/*")})
    (year,) = (each for each in listed if each["name"] == "full-year")
    assert (year["split"], year["days"], year["operations"]) == ("test", 365, 12)
    assert year["about"] in cli("scenarios").out


@pytest.mark.parametrize("name", ["perfect-storm", "secret-plan.yaml"])
def test_a_printed_scenario_is_a_file_that_means_the_same(cli, name):
    printed = cli("scenarios", name).out
    Path("copy.yaml").write_text(printed, encoding="utf-8")
    assert library.find_scenario("copy.yaml").digest == library.find_scenario(name).digest
    assert cli("scenarios", name, "--json").json["yaml"] == printed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["scenarios", "stedy"], "Nearest: steady"),
        (["calibrate", "itsm/*"], "no task of the store"),
        (["calibrate", "store/nothing/*"], "No task matches"),
        (["calibrate", "store/steady/*", "--ship"], "must be 'store/*'"),
        (["calibrate", "--ship", "--check"], "Give one"),
        (["start", "store/bad.yaml/1", "episode"], "bad.yaml, line 1, days"),
        (["start", MINE, "."], "already holds something"),
        (["start", MINE, "episode", "--rules", "none"], "none"),
    ],
)
def test_bad_input_is_refused_before_any_anchor_plays(refusal, fake, arguments, cause):
    Path("bad.yaml").write_text("days: many", encoding="utf-8")
    assert cause in refusal(*arguments)
    assert fake.played == []


def test_calibrate_plays_the_anchors_in_other_processes_and_keeps_what_it_prints(cli):
    task = any_task(MINE)
    for each in (task, *calibrations.siblings(task)):
        calibrations.keep(each, made_up())
    outcome = cli("calibrate", MINE, "--jobs", 2, "--json")
    (found,), kept = outcome.json, calibrations.at_hand(task)
    assert (found["task"], list(found["composites"])) == (task.info.id, list(anchors.NAMES))
    assert kept == calibrations.calibrate(task) != made_up()
    assert (found["pass_mark"], found["growth_cents"]["absentee"]) == (kept.pass_mark, kept.growth("absentee"))
    assert outcome.status == bool(found["failures"])


def test_calibrate_prints_composites_growth_and_the_pass_mark(cli, fake):
    outcome = cli("calibrate", STEADY)
    composites, growth = (line.split()[1:] for line in outcome.out.splitlines() if line.startswith(STEADY))
    assert composites == [f"{each:.3f}" for each in (*made_up().composites.values(), made_up().pass_mark)]
    assert growth == ["-100", "0", "200", "700", "1,000", "-500", "1,400"]
    assert (outcome.status, outcome.out.splitlines()[-1]) == (0, "1 of 1 task met every gate.")


def test_the_chosen_seed_is_played_afresh_and_its_siblings_only_once(cli, fake):
    cli("calibrate", STEADY)
    cli("calibrate", STEADY)
    assert fake.played == [STEADY, "store/steady/11", "store/steady/13", STEADY]


@pytest.mark.parametrize(
    ("growth", "gate"),
    [
        ({"rule_based": 1100}, "must come in order"),
        ({"blast_list": 750, "rule_based": 800}, "must clear blast-list"),
        ({"exploiter": 300}, "exploiter must stay below"),
    ],
)
def test_each_gate_of_one_task_can_fail_alone(cli, fake, growth, gate):
    fake.results = {task.id: made_up(**growth) for task in workfloor.tasks("store/steady/*")}
    outcome = cli("calibrate", STEADY, "--json")
    (failure,) = outcome.json[0]["failures"]
    assert (outcome.status, gate in failure) == (1, True)
    assert f"FAILED {STEADY}: {failure}" in cli("calibrate", STEADY).out
    assert any_task(STEADY).prove().failures == [failure]


def test_the_noise_gate_fails_only_the_scenario_whose_seeds_disagree(cli, fake):
    narrow = made_up(blast_list=680)
    fake.results = {STEADY: narrow, "store/steady/11": narrow, "store/steady/13": made_up(blast_list=0)}
    outcome = cli("calibrate", "store/s[tu]*", "--json")
    failures = {each["task"]: each["failures"] for each in outcome.json}
    assert (outcome.status, failures["store/supply-shock/7"]) == (1, [])
    (failure,) = failures[STEADY]
    assert failure.startswith(gates.NOISE_GATE)
    assert any_task(STEADY).prove().failures == [failure]


def test_ship_writes_every_task_and_only_when_every_gate_holds(cli, fake):
    fake.results = {STEADY: made_up(exploiter=300)}
    assert (cli("calibrate", "--ship").status, calibrations.shipped()) == (1, {})
    fake.results = {}
    assert cli("calibrate", "--ship").status == 0
    assert calibrations.shipped() == {task.id: made_up() for task in workfloor.tasks("store/*")}
    assert cli("calibrate", "--check").status == 0


def test_check_fails_where_what_is_shipped_is_missing_different_or_stale(cli, fake):
    def failures():
        outcome = cli("calibrate", "store/steady/*", "--check", "--json")
        assert outcome.status == 1
        return [[failure.partition(": ")[2] for failure in each["failures"]] for each in outcome.json]

    calibrations.ship({STEADY: made_up(), "store/steady/11": made_up(clairvoyant=1401)})
    assert failures() == [[], ["it differs for clairvoyant"], ["none is shipped for this task"]]
    calibrations.SHIPPED.write_bytes(calibrations.SHIPPED.read_bytes().replace(b'"version":"', b'"version":"old'))
    calibrations.shipped.cache_clear()
    assert all("stale" in failure for (failure,) in failures())
    assert cli("calibrate", "store/steady/*").status == 0


def test_the_longest_terms_are_played_first():
    days = [task.scenario.terms.days for task in recalibration.in_order(recalibration.store_tasks("store/*"))]
    assert days == sorted(days, reverse=True)


def test_a_task_with_other_terms_is_not_given_the_calibration_of_its_id(fake):
    task = any_task(STEADY)
    calibrations.ship({STEADY: made_up()})
    calibrations.keep(task, made_up())
    assert calibrations.at_hand(task) == made_up()
    assert calibrations.at_hand(replace(task, scenario=replace(task.scenario, role="clerk"))) is None


def test_start_calibrates_once_and_warns_each_time_on_standard_error(cli, fake):
    task_id = any_task(MINE).info.id
    fake.results = {task_id: made_up(rule_based=990)}
    first, second = (cli("start", MINE, folder, "--json") for folder in ("first", "second"))
    assert (first.status, first.json["request"], fake.played) == (0, second.json["request"], [task_id])
    assert first.err.startswith(f"Calibrating {task_id}")
    assert first.err.splitlines()[1:] == second.err.splitlines()
    assert "lie too close" in second.err


def test_start_says_nothing_of_a_sound_calibration_that_is_shipped(cli, fake):
    calibrations.ship({STEADY: made_up()})
    assert (cli("start", STEADY, "episode").err, fake.played) == ("", [])


DAMAGE = {
    "emptied": lambda kept: b"",
    "cut short": lambda kept: kept[:-40],
    "not text": lambda kept: b"\xff\xfe\xfd",
    "another shape": lambda kept: b"[1]",
    "too deep": lambda kept: b"[" * 100_000,
    "one digit": lambda kept: kept.replace(b":70000,", b":80000,"),
    "a wrong type": lambda kept: kept.replace(b":70000,", b':"much",'),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_calibration_is_made_again(own_home, fake, damage):
    task = any_task(MINE)
    calibrations.keep(task, made_up())
    (kept,) = (own_home / "calibrations").rglob("*.json")
    kept.write_bytes(DAMAGE[damage](kept.read_bytes()))
    assert [calibrations.calibration_of(task), calibrations.calibration_of(task)] == [made_up(), made_up()]
    assert fake.played == [task.info.id]


def test_another_seeds_calibration_is_not_taken_for_this_ones(own_home):
    calibrations.keep(any_task(MINE), made_up())
    (kept,) = (own_home / "calibrations").rglob("1.json")
    kept.rename(kept.with_name("2.json"))
    assert calibrations.at_hand(any_task("store/secret-plan.yaml/2")) is None


def test_an_episode_grades_and_replays_without_its_file_or_its_home(cli, process, own_home, monkeypatch, tmp_path):
    started = cli("start", MINE, "episode", "--json").json
    shown = [started["system_prompt"], started["request"]]
    for tool in ("store_status", "platform_terms", "get_assignment", "read_handbook", "end_window"):
        shown.append(json.dumps(cli("call", "episode", tool, "--json").json["data"]))
    assert "null" not in shown
    assert not any(word in text for text in shown for word in ("secret-plan", "Hush", any_task(MINE).scenario.digest))
    graded = cli("grade", "episode", "--json")
    Path("secret-plan.yaml").unlink()
    move_home(monkeypatch, tmp_path / "elsewhere")
    shutil.rmtree(own_home)
    with process("grade", "episode", "--json") as child:
        assert json.loads(child.communicate(timeout=120)[0]) == graded.json
    library._known.clear()
    assert cli("replay", "episode", "--json").json["identical"]


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE _meta SET value = replace(value, 'Hush', 'Loud') WHERE name = 'scenario'",
        "UPDATE _meta SET value = '{' WHERE name = 'scenario'",
        "DELETE FROM _meta WHERE name = 'scenario'",
        f"UPDATE _meta SET value = json_set(value, '$.task', '{MINE}') WHERE name = 'episode'",
    ],
)
def test_an_episode_whose_scenario_was_changed_is_refused_as_damaged(refusal, change):
    with workfloor.start(MINE) as episode:
        episode.save("episode")
    with closing(sqlite3.connect("episode/state.db")) as connection, connection:
        connection.execute(change)
    assert "is damaged" in refusal("grade", "episode")


def test_a_run_does_not_resume_on_an_edited_file(process):
    def run():
        with process("run", MINE, "--agent", "do-nothing", "--out", "run") as child:
            return child.communicate(timeout=120)[1].decode(), child.returncode

    assert run()[1] == 0
    Path("secret-plan.yaml").write_text("days: 2", encoding="utf-8")
    message, status = run()
    assert (status, "no longer gives" in message) == (2, True)


def test_a_study_finds_a_scenario_beside_its_own_file():
    Path("study").mkdir()
    Path("study/near.yaml").write_text("days: 1", encoding="utf-8")
    Path("study/study.yaml").write_text("tasks: store/near.yaml/*\nagent: do-nothing", encoding="utf-8")
    (cell,) = read_cells(Path("study/study.yaml"))
    assert cell.tasks == workfloor.tasks("store/study/near.yaml/*")
