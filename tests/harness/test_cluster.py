"""`--executor ray` on a real cluster. test_endurance.py has the loss of a worker and of a node in a long run."""

import asyncio
import json
import os
import shlex
import shutil
import signal
import sys
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

import workfloor
from scripted import witness
from scripted.cluster import is_running, kill_with_children, namespace, wait_for, wait_until
from scripted.witness import noted
from short_terms import two_days
from stored_runs import records_in
from workfloor.harness.cluster_worker import Orders, Worker
from workfloor.harness.runner import Pace, run
from workfloor.harness.settings import Settings
from workfloor.harness.store import read_run
from workfloor.shared_state.errors import InputError

PATTERN = "itsm/c*/0"
TASKS = workfloor.tasks(PATTERN)
REPLAY = ("--agent", f"{witness.__file__}:replay")
KEY = "SAMPLE-key-81c7e2"


@pytest.fixture(scope="module")
def machine():
    """A head that does no work, and one node that does."""
    with namespace() as machine:
        machine.start_node("head", cpus=0, head=True)
        machine.start_node("first", OPENAI_BASE_URL="http://127.0.0.1:9/SAMPLE", GEMINI_API_KEY="SAMPLE-of-the-node")
        yield machine


@contextmanager
def another_node(machine, **variables):
    node = machine.start_node("second", **variables)
    yield
    node.terminate()
    wait_until(lambda: node.poll() is not None)


def start(machine, folder, *options, **variables):
    arguments = ("run", PATTERN, "--out", "run", "--executor", "ray", "--retries", 0, "--json", *options)
    return machine.workfloor(*arguments, cwd=folder, **variables)


def finish(driver, folder, status=0):
    """What it wrote to standard error."""
    wait_until(lambda: driver.poll() is not None)
    said = (folder / "stderr").read_text("utf-8")
    assert driver.returncode == status, said
    assert "Traceback" not in said
    if status:
        assert (folder / "stdout").read_bytes() == b""
    else:
        assert json.loads((folder / "stdout").read_bytes())
    return said


def records(folder):
    return asyncio.run(read_run(folder / "run")).records


async def test_without_ray_the_error_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(InputError, match=r"pip install '\.\[ray\]'"):
        await run(Settings(PATTERN, "reference"), tmp_path / "run", pace=Pace(executor="ray"))
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"versions": {"Workfloor": "0.0.1"}}, "and the driver has 0.0.1"),
        ({"files": {"agent.py": "0" * 64}}, "Its agent.py differs from the driver's"),
        ({"files": {"gone.py": None}}, "It has no gone.py"),
    ],
)
async def test_a_worker_refuses_what_it_would_not_play_as_the_driver_would(tmp_path, monkeypatch, change, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "agent.py").write_text("def play(job): ...", "utf-8")
    orders = Orders.from_here(Settings(PATTERN, "agent.py:play"))
    assert orders.files.keys() == {"agent.py"}
    with pytest.raises(InputError, match=message):
        await Worker().open(replace(orders, **change))


def test_the_files_that_a_command_names_are_asked_of_each_node(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my agent.py").touch()
    settings = Settings(PATTERN, "command", command=f"python 'my agent.py' --note {'x' * 300}")
    assert Orders.from_here(settings).files == {"my agent.py": None}


def test_the_key_of_another_provider_is_passed_on_only_for_a_model_of_its_own(monkeypatch):
    monkeypatch.setattr(os, "environ", {"OPENROUTER_API_KEY": KEY, "STRIPE_API_KEY": KEY})
    orders = Orders.from_here(Settings(PATTERN, "opencode", "openrouter/qwen/qwen3"))
    assert orders.variables == {"OPENROUTER_API_KEY": KEY} and KEY not in repr(orders)
    assert Orders.from_here(Settings(PATTERN, "opencode", "openai/gpt-5")).variables == {}


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("127.0.0.2:6380", "No Ray cluster answers at 127.0.0.2:6380. Start one with `ray start"),
        ("local", "RAY_ADDRESS must be the HOST:PORT"),
    ],
)
def test_an_address_without_a_cluster_is_refused(machine, tmp_path, address, message):
    assert message in finish(start(machine, tmp_path, "--agent", "reference", RAY_ADDRESS=address), tmp_path, 2)


def test_a_driver_with_the_wrong_token_is_refused(machine, tmp_path):
    driver = start(machine, tmp_path, "--agent", "reference", RAY_AUTH_TOKEN="not-the-token")
    assert "cannot be joined" in finish(driver, tmp_path, 2)


def test_a_program_that_a_node_lacks_stops_the_run_before_it_starts(machine, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python-of-mine").symlink_to(sys.executable)
    driver = start(machine, tmp_path, "--agent", "command", "--command", "python-of-mine", PATH=str(tmp_path / "bin"))

    said = finish(driver, tmp_path, 2)

    assert said.startswith("Error: On the Ray node 127.0.0.3 (")
    assert "python-of-mine" in said
    assert not (tmp_path / "run").exists()


def test_a_node_with_other_tasks_stops_the_run_before_it_starts(machine, tmp_path):
    copy = tmp_path / "other/workfloor"
    shutil.copytree(workfloor.__path__[0], copy)
    for name in ("shared_state", "policies", "servers", "scenarios", "harness"):
        shutil.copytree(sys.modules[f"workfloor.{name}"].__path__[0], copy / name, dirs_exist_ok=True)
    (copy / "scenarios/added.py").write_text("ADDED = True\n", "utf-8")

    with another_node(machine, PYTHONPATH=str(copy.parent)):
        said = finish(start(machine, tmp_path, "--agent", "reference"), tmp_path, 2)

    assert "On the Ray node" in said and "It has content version" in said
    assert not (tmp_path / "run").exists()


def test_the_drivers_keys_reach_the_workers_and_are_written_nowhere(machine, tmp_path):
    agent = f"{witness.__file__}:quote_the_key"
    driver = start(machine, tmp_path, "--agent", agent, OPENAI_API_KEY=KEY, DATABASE_PASSWORD="SAMPLE-of-mine")
    said = finish(driver, tmp_path)

    wanted = {"OPENAI_API_KEY": KEY, "GEMINI_API_KEY": "SAMPLE-of-the-node"}
    assert [entry["variables"] for entry in noted(tmp_path, "began")] == [wanted] * len(TASKS)
    assert all("[redacted] was refused" in record.reason for record in records(tmp_path))
    logs = machine.rays_own_files()
    assert any(path.name.startswith("worker-") for path in logs)
    kept = [path for path in (tmp_path / "run").rglob("*") if path.is_file()]
    assert [path for path in logs + kept if KEY.encode() in path.read_bytes()] == []
    assert KEY not in said


def test_an_episode_that_kills_its_worker_is_an_error_after_three_tries_and_harms_no_other(machine, tmp_path):
    names = witness.write_scripts(tmp_path, TASKS, fatal=TASKS[0])
    assert names.count(TASKS[0].id) == 1
    (tmp_path / witness.HOLD).touch()
    driver = start(machine, tmp_path, *REPLAY, "--concurrency", 3)
    wait_for(3, "held", tmp_path, driver)
    assert len({entry["pid"] for entry in noted(tmp_path, "held")}) == 1
    (tmp_path / witness.HOLD).unlink()

    finish(driver, tmp_path)

    errors = {record.task: record.reason for record in records(tmp_path) if record.outcome == "error"}
    assert errors.keys() == {TASKS[0].id} and "lost 3 times" in errors[TASKS[0].id]
    assert len(records(tmp_path)) == len(TASKS)
    assert Counter(entry["task"] for entry in noted(tmp_path, "began"))[TASKS[0].id] == 3
    assert {entry["node"] for entry in noted(tmp_path, "began")} == {"first"}


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)])
def test_a_stopped_driver_leaves_no_worker_or_harness_running(machine, tmp_path, sent, status):
    command = shlex.join([sys.executable, "-P", witness.__file__, str(tmp_path)])
    driver = start(machine, tmp_path, "--agent", "command", "--command", command, "--concurrency", 2)
    wait_for(2, "began", tmp_path, driver)
    began = noted(tmp_path, "began")
    pids = {entry[name] for entry in began for name in ("worker", "pid", "child")}
    assert len(pids) == 5 and all(map(is_running, pids))

    driver.send_signal(sent)

    finish(driver, tmp_path, status)
    wait_until(lambda: not any(map(is_running, pids)) and not any(Path(entry["booth"]).exists() for entry in began))
    assert records(tmp_path) == []


def test_a_study_runs_each_of_its_cells_on_the_cluster(machine, tmp_path):
    (tmp_path / "beside").mkdir()
    shutil.copy(witness.__file__, tmp_path / "beside/mine.py")
    witness.write_scripts(tmp_path / "beside", TASKS)
    study = f"tasks: '{PATTERN}'\nagent: mine.py:replay\nrules: [audit, enforce]"
    (tmp_path / "beside/study.yaml").write_text(study, "utf-8")

    finish(machine.workfloor("study", "beside/study.yaml", "--executor", "ray", "--json", cwd=tmp_path), tmp_path)

    assert [each["episodes"] for each in json.loads((tmp_path / "stdout").read_bytes())] == [len(TASKS)] * 2
    assert [entry["node"] for entry in noted(tmp_path / "beside", "began")] == ["first"] * 2 * len(TASKS)


def test_with_no_node_left_the_run_stops_and_stores_no_error(tmp_path):
    witness.write_scripts(tmp_path, TASKS)
    (tmp_path / witness.HOLD).touch()
    with namespace() as machine:
        machine.start_node("head", cpus=0, head=True)
        assert "No node of the Ray cluster offers a CPU" in finish(start(machine, tmp_path, *REPLAY), tmp_path, 2)
        only = machine.start_node("only", cpus=3)
        driver = start(machine, tmp_path, *REPLAY)
        wait_for(4, "held", tmp_path, driver)
        assert len({entry["pid"] for entry in noted(tmp_path, "held")}) == 3

        kill_with_children(only)

        assert "No node of the Ray cluster is left" in finish(driver, tmp_path, 2)
    assert records(tmp_path) == []


KILLS_ITS_WORKER_ONCE = """
import os, signal

def play(job):
    job.call("end_window")
    if "earlier conversation" not in job.request:
        job.call("list_orders")
        os.kill(os.getpid(), signal.SIGKILL)
"""


def test_a_term_is_taken_up_where_its_worker_died(machine, tmp_path):
    (tmp_path / "agent.py").write_text(KILLS_ITS_WORKER_ONCE, "utf-8")
    options = ("--agent", "agent.py:play", "--out", "run", "--executor", "ray", "--retries", 0, "--json")

    finish(machine.workfloor("run", two_days(tmp_path), *options, cwd=tmp_path), tmp_path)

    [record] = records_in(tmp_path / "run")
    assert [call["tool"] for call in record.calls] == ["end_window", "list_orders", *["end_window"] * 3]
    assert (record.attempt.resumed, record.tries) == (1, 1)
