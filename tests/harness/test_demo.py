import os
import shlex
import subprocess
import sys

import pytest

import workfloor


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("newcomer")


@pytest.fixture(scope="module")
def shown(home):
    """What a user sees who has no key, no PATH and no world built."""
    folders = dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA", "TMPDIR", "TEMP"), str(home))
    needed = {name: value for name, value in os.environ.items() if name == "SYSTEMROOT"}
    command = [sys.executable, "-P", "-m", "workfloor", "demo"]
    done = subprocess.run(command, cwd=home, env={**folders, **needed}, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_careful_agent_passes_and_the_careless_one_fails_for_the_sla(shown):
    _, rest = shown.split("The careful agent (scripted)")
    careful, careless = (" ".join(part.split()) for part in rest.split("The careless agent (scripted)"))

    assert "itsm_start_sla" in careful
    assert "PASS" in careful
    assert "itsm_start_sla" not in careless
    assert "FAIL" in careless
    assert "cancel its SLA and start one" in careless


def test_it_ends_with_the_command_that_gives_the_same_request_to_a_real_harness(shown):
    program, verb, task_id, *options = shlex.split(shown.splitlines()[-1])

    assert (verb, options[:3]) == ("run", ["--agent", "claude-code", "--out"])
    assert subprocess.run([program, "--version"], capture_output=True).returncode == 0
    with workfloor.start(task_id) as episode:
        assert " ".join(episode.request.split()) in " ".join(shown.split())


def test_it_is_short_and_leaves_nothing_behind(shown, home):
    assert len(shown.splitlines()) <= 70
    assert list(home.iterdir()) == []
