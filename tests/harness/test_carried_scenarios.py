"""A user's scenario, where neither its file nor the home folder's copy is at hand."""

import asyncio
import pickle

import pytest

import workfloor
from short_terms import two_days
from showings import move_home
from workfloor.harness import cluster_worker, runner
from workfloor.harness.regrade import regrade
from workfloor.harness.settings import Settings
from workfloor.harness.study import survey
from workfloor.harness.study_cells import read_cells
from workfloor.scenarios.store import library
from workfloor.shared_state.errors import InputError


@pytest.fixture
def task(tmp_path):
    return two_days(tmp_path)


@pytest.fixture
def go_elsewhere(tmp_path, monkeypatch):
    def go():
        (tmp_path / "two-days.yaml").unlink()
        move_home(monkeypatch, tmp_path / "another home")
        monkeypatch.setattr(library, "_known", {})

    return go


async def test_a_run_is_regraded_from_its_own_copy(task, tmp_path, go_elsewhere):
    await runner.run(Settings(task, "absentee"), tmp_path / "run")
    go_elsewhere()

    assert [each.differences for each in await regrade(tmp_path / "run")] == [[]]


@pytest.mark.parametrize(("text", "message"), [("days: 3\n", "holds another scenario"), (None, "is not known here")])
async def test_a_copy_that_was_changed_or_removed_is_named(task, tmp_path, go_elsewhere, text, message):
    await runner.run(Settings(task, "absentee"), tmp_path / "run")
    [copy] = (tmp_path / "run/scenarios").iterdir()
    copy.unlink()
    if text:
        copy.write_text(text, encoding="utf-8")
    go_elsewhere()

    with pytest.raises(InputError, match=message):
        await regrade(tmp_path / "run")


@pytest.mark.parametrize("agent", ["do-nothing", "absentee"])
async def test_a_cluster_worker_is_sent_the_scenario(task, go_elsewhere, monkeypatch, agent):
    monkeypatch.setattr(cluster_worker, "_redact_log", lambda: None)
    [info], sent = workfloor.tasks(task), pickle.dumps(cluster_worker.Orders.from_here(Settings(task, agent)))
    go_elsewhere()
    worker = cluster_worker.Worker()

    await worker.open(pickle.loads(sent))
    record = await worker.play(info, 1)
    await worker.close()

    assert (record.task, record.outcome, record.grade["store"]["days"]) == (info.id, "fail", 2)


def test_a_study_does_not_take_a_cell_for_done_once_its_scenario_is_edited(task, tmp_path):
    study = tmp_path / "study.yaml"
    study.write_text(f"tasks: {task}\nagent: absentee\n", encoding="utf-8")
    [cell] = read_cells(study)
    asyncio.run(runner.run(cell.settings, tmp_path / "out" / cell.name))
    two_days(tmp_path, "role: clerk\n")

    with pytest.raises(InputError, match="If its scenario file was edited"):
        asyncio.run(survey(read_cells(study), tmp_path / "out", runner.Pace()))
