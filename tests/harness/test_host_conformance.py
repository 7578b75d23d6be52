"""The scenarios of the official MCP conformance suite that need none of its own fixture tools."""

import asyncio
import json
import os
import shutil
from pathlib import Path

import pytest

import workfloor
from workfloor.harness.host import MCP_PATH, Host
from workfloor.harness.host_socket import listening

LISTS = ("tools-list", "resources-list", "prompts-list")
HANDSHAKE = ("server-initialize", "ping", "dns-rebinding-protection", *LISTS)
STATELESS = (
    "server-stateless",
    "http-header-validation",
    "dns-rebinding-protection",
    "caching",
    "sep-2164-resource-not-found",
    *LISTS,
)
SCENARIOS = [
    *(("stable", "2025-11-25", name) for name in HANDSHAKE),
    *(("alpha", "2026-07-28", name) for name in STATELESS),
]

# These checks call a tool that only the suite's own example server has.
NEED_FIXTURE_TOOLS = {"sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400"}


@pytest.fixture
def modules():
    if not (root := os.environ.get("WORKFLOOR_TEST_NODE_DIR")):
        pytest.skip("WORKFLOOR_TEST_NODE_DIR does not name a folder in which tests/node is installed")
    return Path(root, "conformance", "node_modules").absolute()


@pytest.fixture
async def url():
    host = Host()
    with workfloor.start(workfloor.tasks("itsm/*")[0].id) as episode:
        credentials = (b"authorization", f"Bearer {host.add(episode)}".encode())

        async def with_token(scope, receive, send):
            """The suite has no way to send one."""
            await host(scope | {"headers": [*scope.get("headers", ()), credentials]}, receive, send)

        async with listening(with_token) as origin:
            yield origin + MCP_PATH


@pytest.mark.parametrize(("suite", "version", "scenario"), SCENARIOS)
async def test_the_host_conforms(modules, url, tmp_path, suite, version, scenario):
    command = [shutil.which("node", path=modules / ".bin"), modules / f"conformance-{suite}" / "dist" / "index.js"]
    options = ["--url", url, "--scenario", scenario, "--spec-version", version, "--output-dir", tmp_path]
    pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
    program = await asyncio.create_subprocess_exec(*command, "server", *options, cwd=tmp_path, **pipes)
    try:
        output = (await asyncio.wait_for(program.communicate(), 120))[0].decode()
    finally:
        if program.returncode is None:
            program.kill()
            await program.wait()
    checks = [check for path in tmp_path.rglob("checks.json") for check in json.loads(path.read_bytes())]
    assert any(check["status"] == "SUCCESS" for check in checks), output
    faults = {check["id"]: check.get("errorMessage") for check in checks if check["status"] in ("FAILURE", "WARNING")}
    assert {name: why for name, why in faults.items() if name not in NEED_FIXTURE_TOOLS} == {}
