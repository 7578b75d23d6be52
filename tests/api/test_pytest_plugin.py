import subprocess
import sys

import workfloor

USERS_TESTS = """
import asyncio
import httpx2
import pytest
import workfloor
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

async def my_agent(url, headers, calls):
    async with httpx2.AsyncClient(headers=headers) as http:
        async with Client(streamable_http_client(url, http_client=http)) as client:
            for call in calls:
                await client.call_tool(call.tool, call.arguments)

@pytest.mark.workfloor("itsm/widen_impact/[0-2]", rules="enforce")
def test_careful(workfloor_episode):
    episode = workfloor_episode
    asyncio.run(my_agent(episode.url, episode.headers, workfloor.solve(episode.task)))
    episode.assert_passed()

@pytest.mark.workfloor("itsm/widen_impact/0", max_calls=0)
def test_idle(workfloor_episode):
    assert workfloor_episode.done
    workfloor_episode.assert_passed()

@pytest.mark.workfloor("store/final-clearance/1")
def test_shop(workfloor_episode):
    while not workfloor_episode.done:
        assert workfloor_episode.call("end_window").ok

def test_unmarked(workfloor_episode): ...
"""


def pytest_on(folder, source):
    (folder / "test_mine.py").write_text(source)
    command = [sys.executable, "-P", "-m", "pytest", "-q", "--strict-markers", "-W", "error", "-p", "no:asyncio"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_a_users_test_gets_a_served_episode_for_each_task_and_a_failure_explains_itself(tmp_path):
    printed = pytest_on(tmp_path, USERS_TESTS)

    assert "1 failed, 4 passed, 1 error" in printed
    assert "FAILED test_mine.py::test_idle[itsm/widen_impact/0]" in printed
    assert "Mark the test" in printed
    with workfloor.start("itsm/widen_impact/0") as episode:
        assert episode.grade().checks[0].name in printed


def test_a_pattern_that_matches_nothing_is_an_error_and_not_a_skip(tmp_path):
    printed = pytest_on(tmp_path, USERS_TESTS.replace("widen_impact/[0-2]", "widen_impakt/*"))

    assert "test_careful: No task matches" in printed
    assert "1 error" in printed
