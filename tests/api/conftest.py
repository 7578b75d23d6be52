import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

import workfloor
from workfloor._cli import main
from workfloor.harness.sandbox import Sandbox
from workfloor.scenarios.worlds import world_image

COMMAND = (sys.executable, "-P", "-m", "workfloor")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run a command in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(each) for each in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def refusal(cli):
    """Run a command that must be refused as bad input, and give the message."""

    def run(*arguments):
        outcome = cli(*arguments)
        assert (outcome.status, outcome.out) == (2, ""), outcome
        assert "Traceback" not in outcome.err
        return outcome.err

    return run


@pytest.fixture
def process():
    """Start a command as a process of its own, which is killed if it outlasts the block."""

    @contextmanager
    def start(*arguments, command=COMMAND, env=None, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        line = [*command, *map(str, arguments)]
        with subprocess.Popen(line, env=os.environ | (env or {}), **pipes | options) as child:
            try:
                yield child
            finally:
                child.kill()

    return start


@pytest.fixture(scope="session")
def task():
    return next(each for each in workfloor.tasks() if each.feasible)


@pytest.fixture
def folder(task, tmp_path):
    """An episode in which nothing has been done."""
    with workfloor.start(task.id) as episode:
        episode.save(tmp_path / "episode")
    return tmp_path / "episode"


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A home with no sandbox, and with the worlds that have been built so far."""
    world_image(Sandbox().company)
    shutil.copytree(
        Path(os.environ["WORKFLOOR_HOME"]), tmp_path / "home", ignore=shutil.ignore_patterns("sandboxes", "steps", ".*")
    )
    monkeypatch.setenv("WORKFLOOR_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
