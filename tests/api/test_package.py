import os
import re
import shlex
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

import workfloor

PYTHON = (sys.executable, "-P", "-c")
COMMANDS = "demo servers tasks start serve tools call grade replay solve check run report config sandbox"


@pytest.mark.parametrize("module", ["workfloor", "workfloor._cli"])
def test_importing_loads_nothing_heavy(process, module):
    with process(f"import sys, {module}; print(*sys.modules)", command=PYTHON) as child:
        loaded = set(child.communicate(timeout=60)[0].decode().split())
    assert module in loaded
    assert not loaded & {"mcp", "sqlalchemy", "rich", "workfloor.servers", "workfloor.scenarios"}


def test_every_public_name_resolves_and_no_other():
    assert all(getattr(workfloor, name) for name in workfloor.__all__)
    assert set(workfloor.__all__) <= set(dir(workfloor))
    with pytest.raises(AttributeError, match="begin"):
        workfloor.begin  # noqa: B018


def test_the_python_interface_plays_a_task(task):
    with workfloor.start(task.id) as episode:
        results = [episode.call(call.tool, call.arguments) for call in workfloor.solve(task.id)]
        grade = episode.grade()
    assert isinstance(episode, workfloor.Episode)
    assert all(isinstance(result, workfloor.Result) for result in results)
    assert isinstance(grade, workfloor.Grade)
    assert (grade.outcome, grade.score) == ("pass", 1)
    assert next(workfloor.sample(seed=1)).id not in {each.id for each in workfloor.tasks()}


def test_version_is_the_installed_one(cli):
    assert cli("--version") == (0, f"workfloor {version('workfloor')}\n", "")


@pytest.mark.parametrize("command", COMMANDS.split())
def test_each_command_is_listed_and_has_help(cli, command):
    assert f"\n  {command} " in cli().out
    outcome = cli(command, "--help")
    assert (outcome.status, outcome.out.split()[:3]) == (0, ["Usage:", "workfloor", command])


@pytest.mark.parametrize(
    ("arguments", "named"),
    [(["grdae"], "grade"), (["grade"], "DIR"), (["tasks", "--jsno"], "--json"), (["check", "--jobs", "0"], "--jobs")],
)
def test_wrong_use_exits_2_with_nothing_on_stdout(refusal, arguments, named):
    assert named in refusal(*arguments)


def test_a_bug_of_ours_exits_3_so_that_it_is_not_read_as_a_failed_grade(cli, monkeypatch, task):
    monkeypatch.setattr(workfloor, "solve", lambda task: 1 / 0)
    outcome = cli("solve", task.id)
    assert (outcome.status, outcome.out) == (3, "")
    assert "ZeroDivisionError" in outcome.err


def test_a_closed_pipe_is_no_error_and_keeps_the_status(process, folder):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed:
        for arguments, status in ((["servers", "--json"], 0), (["grade", folder], 1)):
            with process(*arguments, stdout=closed) as child:
                assert child.communicate(timeout=120)[1] == b""
                assert child.returncode == status


def test_text_survives_a_locale_that_is_not_utf8(process, folder):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    arguments = '{"Zoë 山": 1}'
    for argument, given in ((arguments, b""), ("-", arguments.encode())):
        with process("call", folder, "get_assignment", argument, env=ascii_only) as child:
            out, err = child.communicate(given, timeout=60)
        assert (child.returncode, err) == (1, b"")
        assert rb"Zo\xeb \u5c71" in out


def test_the_manuals_examples_run(cli, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")
    examples = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL))
    monkeypatch.chdir(tmp_path)
    assert [cli(*shlex.split(line)[1:]).status for line in examples["sh"].splitlines()] == [0, 0, 0, 1]
    exec(examples["python"], {})
