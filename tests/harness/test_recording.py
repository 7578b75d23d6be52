"""A bug of ours that strikes while an episode is being recorded."""

import pytest

import workfloor
from scripted.harnesses import sla_pair
from workfloor.harness import agents, play, runner
from workfloor.harness.regrade import regrade
from workfloor.harness.settings import Settings
from workfloor.harness.store import read_run


@pytest.fixture(scope="module")
def task():
    return sla_pair()[0].id


@pytest.fixture
def recorded(task, tmp_path, monkeypatch):
    async def record(calls, broken):
        with monkeypatch.context() as patch:
            patch.setitem(agents.SCRIPTS, "reference", lambda _: calls)
            patch.setattr(play, broken, lambda *_: {}["bug"])
            await runner.run(Settings(task, "reference"), tmp_path, pace=runner.Pace(retries=0))
        return (await read_run(tmp_path, logs_of=task)).records[0]

    return record


@pytest.fixture(scope="module")
def vandalism(task):
    with workfloor.start(task) as episode:
        other = episode.call("itsm_list_incidents", {"open": True}).data["items"][-1]
    return [("itsm_update_incident", {"incident_id": other["id"], "summary": "Nothing to see"})]


@pytest.mark.parametrize("broken", ["_measures", "sort_failure", "trajectory_of", "scrub"])
async def test_it_is_no_way_out_of_damage(recorded, vandalism, broken):
    record = await recorded(vandalism, broken)

    assert (record.outcome, record.score) == ("fail", 0)
    assert record.reason.startswith("damage:") and "KeyError('bug')" in record.attempt.error


async def test_with_no_damage_it_is_an_error(recorded):
    record = await recorded([("get_assignment", {})], "trajectory_of")

    assert (record.outcome, record.score, record.reason) == ("error", None, "Workfloor failed: KeyError('bug')")


async def test_the_call_log_is_kept_and_regrades_to_the_same(recorded, vandalism, tmp_path):
    record = await recorded(vandalism, "trajectory_of")

    assert len(record.calls) == 1
    assert [(each.outcome, each.differences) for each in await regrade(tmp_path)] == [("fail", [])]
