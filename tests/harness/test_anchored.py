import asyncio
import json

import pytest

import workfloor
from stored_runs import records_in, workfloor_in
from workfloor.harness import agents, runner
from workfloor.harness.anchored import ANCHORS, REFERENCE
from workfloor.harness.doctor import examine
from workfloor.harness.play import play
from workfloor.harness.settings import Settings
from workfloor.harness.study_cells import read_cells
from workfloor.scenarios.store import anchors
from workfloor.scenarios.task import any_task
from workfloor.shared_state.errors import InputError

TASK = "store/final-clearance/1"
MIXED = "*/[fi][im][np]a*/1"
"""final-clearance and impact_question."""


async def played(agent, **more):
    settings = Settings(TASK, agent, **more)
    async with agents.open_agent(settings) as opened:
        return await play(opened, settings, workfloor.tasks(TASK)[0], 1)


def calibrated(name):
    return any_task(TASK).calibration.composites[name]


def test_every_anchor_is_an_agent():
    assert {*ANCHORS, "do-nothing"} == set(anchors.NAMES)
    assert REFERENCE == anchors.REFERENCE


@pytest.mark.parametrize("name", anchors.NAMES)
def test_a_runs_score_for_an_anchor_is_its_calibrated_composite(tmp_path, name):
    asyncio.run(runner.run(Settings(TASK, name), tmp_path))

    (record,) = records_in(tmp_path)
    assert record.score == calibrated(name)
    assert len(record.calls) == any_task(TASK).calibration.anchors[name].calls


@pytest.mark.parametrize(("agent", "anchor"), [("reference", REFERENCE), ("always-decline", "do-nothing")])
def test_a_script_of_every_domain_plays_a_mixed_pattern(tmp_path, agent, anchor):
    asyncio.run(runner.run(Settings(MIXED, agent), tmp_path, concurrency=2))

    records = {record.domain: record for record in records_in(tmp_path)}
    assert records["store"].score == calibrated(anchor)
    assert records["itsm"].outcome == ("pass" if agent == "reference" else "fail")


@pytest.mark.parametrize("setting", [{"tools": "core"}, {"tools": "needed"}, {"strict": True}])
async def test_a_smaller_tool_set_or_strictness_costs_an_anchor_nothing(setting):
    assert (await played(REFERENCE, **setting)).score == calibrated(REFERENCE)


@pytest.mark.parametrize("name", ANCHORS)
@pytest.mark.parametrize("budget", [0, 9])
async def test_an_anchor_stops_in_the_window_where_its_calls_run_out(name, budget):
    record = await played(name, max_calls=budget)

    charged = [call for call in record.calls if call["tool"] != "store_status" and call["status"] != "spent"]
    refused = [call for call in record.calls if call["status"] == "spent"]
    assert (record.outcome, record.attempt.stop, len(charged)) == ("fail", "finished", budget)
    assert len(refused) <= any_task(TASK).scenario.terms.operations


async def test_episodes_at_once_take_their_windows_in_turn():
    windows = []

    async def attempt(agent, label):
        with workfloor.start(TASK) as episode:
            call = episode.call

            def noting(tool, arguments):
                windows.extend([label] * (tool == "end_window"))
                return call(tool, arguments)

            episode.call = noting
            await agent.attempt(episode, TASK)

    async with agents.open_agent(Settings(TASK, "absentee")) as agent:
        await asyncio.gather(attempt(agent, "a"), attempt(agent, "b"))

    assert windows == ["a", "b"] * any_task(TASK).scenario.terms.windows


@pytest.mark.parametrize("agent", [["smart-triage"], ["triage-plus-model", "--model", "small"]])
def test_an_agent_of_the_store_is_refused_other_tasks_before_anything_is_written(tmp_path, agent):
    done = workfloor_in(tmp_path, "run", MIXED, "--out", "out", "--agent", *agent)

    assert (done.returncode, done.stdout) == (2, "")
    assert "itsm/impact_question/1 is not a store task" in done.stderr
    assert "'store/*'" in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_study_runs_anchors_once_whatever_its_models(tmp_path):
    study = f"tasks: {TASK}\nmodel: [one, two]\nagent: [absentee, rule-based, reference]\n"
    (tmp_path / "study.yaml").write_text(study, encoding="utf-8")

    done = workfloor_in(tmp_path, "study", "study.yaml", "--out", "out", "--max-run-cost", "1", "--json")

    assert done.returncode == 0, done.stderr
    folders = [path.parent for path in tmp_path.rglob("run.db")]
    reported = json.loads(workfloor_in(tmp_path, "report", *folders, "--json").stdout)
    expected = {name: calibrated(name) for name in ("absentee", "rule-based")} | {"reference": calibrated(REFERENCE)}
    assert len(reported) == 3
    assert {run["agent"]: run["mean_score"] for run in reported} == pytest.approx(expected, abs=1e-4)


def test_a_study_names_the_cell_that_gives_an_anchor_other_tasks(tmp_path):
    (tmp_path / "study.yaml").write_text("tasks: itsm/*\nagent: [reference, absentee]\n", encoding="utf-8")

    with pytest.raises(InputError, match=r"In the cell absentee.*can only run a shop"):
        read_cells(tmp_path / "study.yaml")


@pytest.mark.parametrize("name", ANCHORS)
async def test_the_doctor_finds_that_an_anchor_needs_nothing(name):
    (finding,) = await examine(Settings("smoke", name))

    assert finding.ok
    assert "only store tasks" in finding.detail
