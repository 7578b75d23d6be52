import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest
from mcp import StdioServerParameters

import workfloor
from workfloor._cli import main
from workfloor.harness.clients import launcher
from workfloor.scenarios.worlds import world_image, worlds_of
from workfloor.servers.registry import COMPANY_SERVERS

COMMAND = (sys.executable, "-P", "-m", "workfloor")
REPORTS_MODULES = """
import atexit, runpy, sys

atexit.register(lambda: print(*sys.modules, file=sys.stderr))
runpy.run_module("workfloor", run_name="__main__")
"""
META = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": META}}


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


@pytest.fixture
def stdio():
    """How an MCP client starts `workfloor serve` with these arguments, on the present home."""

    def parameters(*arguments):
        home = {"WORKFLOOR_HOME": os.environ["WORKFLOOR_HOME"]}
        return StdioServerParameters(**launcher(*map(str, arguments)), env=home)

    return parameters


@pytest.fixture
def loaded_by(process):
    """The modules of a stdio server that has listed its tools, and has exited as its input ended."""

    def serve(*arguments):
        with process("serve", *arguments, command=(sys.executable, "-P", "-c", REPORTS_MODULES)) as child:
            child.stdin.write(json.dumps(LIST_TOOLS).encode() + b"\n")
            child.stdin.flush()
            assert json.loads(child.stdout.readline())["result"]["tools"]
            out, err = child.communicate(timeout=120)
        assert (child.returncode, out) == (0, b"")
        return err.decode().split()

    return serve


@pytest.fixture(scope="session")
def task():
    return next(each for each in workfloor.tasks("itsm/*") if each.feasible)


@pytest.fixture
def folder(task, tmp_path):
    """An episode in which nothing has been done."""
    with workfloor.start(task.id) as episode:
        episode.save(tmp_path / "episode")
    return tmp_path / "episode"


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A home with no sandbox, and with the companies that have been built so far."""
    for server in COMPANY_SERVERS:
        world_image(worlds_of(server)[0])
    worlds = Path(os.environ["WORKFLOOR_HOME"], "worlds")
    shutil.copytree(worlds, tmp_path / "home" / "worlds", ignore=shutil.ignore_patterns("store", ".*"))
    monkeypatch.setenv("WORKFLOOR_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
