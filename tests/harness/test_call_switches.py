"""The switches for customers and judges, on the command line and in studies."""

import pytest

import workfloor
from stored_runs import workfloor_in
from workfloor.harness import runner
from workfloor.harness.agents import BASELINES
from workfloor.harness.settings import Settings
from workfloor.harness.study_cells import read_cells
from workfloor.shared_state.errors import InputError


@pytest.mark.parametrize(
    ("pattern", "agent", "switches", "complaint"),
    [
        ("itsm/*", "react", {"user_model": "m"}, "--user-model means nothing here"),
        ("itsm/*", "react", {"converse": "tool"}, "--converse means nothing here"),
        ("retail/*", "react", {"judge_model": "m"}, "--judge-model means nothing here"),
        ("retail/*", "reference", {"converse": "turns"}, "reference talks only through message_requester"),
        ("retail/*", "mine.py:agent", {"converse": "turns"}, "talks only through message_requester"),
        ("retail/*", "react", {"converse": "turn"}, "Unknown way to converse 'turn'"),
        ("retail/*", "react", {"user_api": "openai"}, "--user-api means nothing without --user-model"),
        ("retail/*", "react", {"user_model": " "}, "--user-model needs a model's name"),
        ("retail/*", "react", {"user_model": "m", "user_base_url": "nowhere"}, "--user-base-url must be an http"),
        ("retail/*", "reference", {"user_model": "m"}, "m needs a key. Set OPENAI_API_KEY, or give --user-base-url"),
    ],
)
async def test_a_senseless_switch_is_refused_before_anything_runs(
    tmp_path, monkeypatch, pattern, agent, switches, complaint
):
    for variable in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "WORKFLOOR_USER_API_KEY"):
        monkeypatch.delenv(variable, raising=False)

    with pytest.raises(InputError, match=complaint):
        await runner.run(Settings(pattern, agent, **switches), tmp_path / "run")

    assert not (tmp_path / "run").exists()


def test_on_the_command_line_that_is_wrong_use(tmp_path):
    done = workfloor_in(tmp_path, "run", "itsm/*", "--agent", "reference", "--judge-model", "m", "--out", "run")

    assert (done.returncode, done.stdout, "--judge-model" in done.stderr) == (2, "", True)


def test_a_study_crosses_them_only_where_they_mean_something(tmp_path):
    lines = ["tasks: [retail/*, itsm/*]", "agent: [react, reference]", "model: m", "base-url: http://127.0.0.1:4000"]
    lines += ["user-model: [default, u]", "user-api: openai", "converse: [tool, turns]"]
    (tmp_path / "study.yaml").write_text("\n".join(lines))

    cells = [cell.settings for cell in read_cells(tmp_path / "study.yaml")]

    assert {(each.pattern, each.agent, each.user_model, each.converse) for each in cells} == {
        *(("retail/*", "react", model, way) for model in (None, "u") for way in ("tool", "turns")),
        *(("retail/*", "reference", model, None) for model in (None, "u")),
        *(("itsm/*", agent, None, None) for agent in ("react", "reference")),
    }
    assert len(cells) == 8
    assert all(each.base_url and each.user_api for each in cells if each.user_model)


def test_always_decline_tells_a_caller_no_and_so_passes_only_infeasible_calls():
    passed = set()
    for task in workfloor.tasks("retail/cancel_order/*"):
        with workfloor.start(task.id) as episode:
            for call in BASELINES["always-decline"](task.id):
                episode.call(*call)
            if episode.grade().outcome == "pass":
                passed.add(task.feasible)
    assert passed == {False}
