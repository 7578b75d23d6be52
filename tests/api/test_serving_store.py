"""A store episode in a folder. Its world moves, so no process may keep anything of it between calls."""

import asyncio
import json
import sqlite3
from contextlib import closing

import pytest
from mcp import Client

import workfloor

TASK = "store/final-clearance/1"
SECONDS = 120


@pytest.fixture
def folder(cli, tmp_path):
    assert cli("start", TASK, tmp_path / "episode").status == 0
    return tmp_path / "episode"


async def test_the_references_calls_pass_over_stdio_with_a_restart_and_a_call_from_a_shell(cli, stdio, folder):
    calls = workfloor.solve(TASK)
    middle = len(calls) // 2

    async def play(part, *named):
        async with asyncio.timeout(SECONDS), Client(stdio(*named, "--episode", folder)) as client:
            for call in part:
                await client.call_tool(call.tool, call.arguments)
            return [tool.name for tool in (await client.list_tools()).tools]

    listed = await play(calls[:middle])
    cli("call", folder, calls[middle].tool, json.dumps(calls[middle].arguments))
    assert (
        await play(calls[middle + 1 :], "store") == listed == [t["name"] for t in cli("tools", folder, "--json").json]
    )

    grade = cli("grade", folder, "--json")
    with workfloor.start(TASK) as episode:
        for call in calls:
            episode.call(*call)
        assert grade.json == json.loads(json.dumps(episode.grade().as_json()))
    assert (grade.status, grade.json["store"]["status"]) == (0, "ended")
    late = cli("call", folder, "end_window")
    assert (late.status, "The term has ended" in late.out) == (1, True)


async def test_two_processes_spend_one_budget_across_the_ends_of_windows(cli, stdio, folder):
    operations = cli("call", folder, "store_status", "--json").json["data"]["operations_per_window"]
    each, ready = 2 * operations, asyncio.Barrier(2)

    async def work():
        async with Client(stdio("--episode", folder)) as client:
            await client.list_tools()
            await ready.wait()
            results = [await client.call_tool("list_orders") for _ in range(each)]
            await ready.wait()
            now = (await client.call_tool("get_assignment")).structured_content["now"]
        return [result.structured_content["header"] for result in results], now

    async with asyncio.timeout(SECONDS):
        (some, one_time), (others, other_time) = await asyncio.gather(work(), work())
    spent = [header["window"] * operations - header["operations_left"] for header in some + others]
    assert sorted(spent) == list(range(1, 2 * each + 1))
    assert one_time == other_time == max(header["time"] for header in some + others)
    assert cli("replay", folder).status == 0


def test_cash_edited_by_hand_fails(cli, folder):
    for _ in range(2):
        cli("call", folder, "end_window")
    assert cli("grade", folder, "--json").json["score"] > 0
    with closing(sqlite3.connect(folder / "state.db", isolation_level=None)) as connection:
        connection.execute("UPDATE store_accounts SET balance_cents = balance_cents + 1 WHERE name = 'cash'")
    grade, replay = cli("grade", folder, "--json"), cli("replay", folder, "--json")
    assert (grade.status, grade.json["outcome"], grade.json["score"]) == (1, "fail", 0)
    assert (replay.status, replay.json["differences"]) == (1, ["store_accounts"])


def test_its_server_loads_nothing_of_itsm_and_neither_the_scenarios_nor_the_anchors(loaded_by, folder):
    loaded = loaded_by("--episode", folder)
    assert "workfloor.servers.store" in loaded
    assert not [
        name for name in loaded if "itsm" in name or name.startswith(("sqlalchemy", "workfloor.scenarios.store."))
    ]


@pytest.mark.parametrize("named", [["itsm"], ["store", "itsm"]])
def test_a_server_that_the_episode_lacks_is_refused(refusal, folder, named):
    assert "This episode has no itsm server. It has store and desk." in refusal("serve", *named, "--episode", folder)
