import asyncio
import json
import os
import shlex
import signal
import socket
import sqlite3
import sys
import tomllib
from contextlib import closing

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, KNOWN_PROTOCOL_VERSIONS

import workfloor
from workfloor.harness.clients import CLIENTS, launcher

SECONDS = 120
STORE = {f"workfloor.{folder}.store" for folder in ("shared_state", "policies", "servers", "scenarios")}

# The hook runs after the tool has written and before the commit. The filler forces those writes out to the file.
STALLS_IN_MID_WRITE = """
import sys, threading
from workfloor._cli import main
from workfloor.servers import dispatcher

def stall(connection, call):
    connection.execute("CREATE TABLE filler AS SELECT zeroblob(20000000)")
    print(call.status, call.last_change > 0, connection.in_transaction, file=sys.stderr, flush=True)
    threading.Event().wait(120)

dispatcher.log_call = stall
main()
"""
WITH_NO_ENVIRONMENT = "import os, subprocess, sys; sys.exit(subprocess.call(sys.argv[1:], env={}))"


def request(method, **params):
    meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
    return (
        json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params | {"_meta": meta}}).encode() + b"\n"
    )


@pytest.fixture
def incident(cli, folder):
    """The arguments of a write that every role may make."""
    actor = cli("call", folder, "get_assignment", "--json").json["data"]["acting_as"]["id"]
    services = cli("call", folder, "itsm_list_services", "--json").json["data"]["items"]
    service = next(each["id"] for each in services if each.get("active", True))
    words = {"summary": "Slow", "description": "It is slow.", "category": "software"}
    return words | {"impact": "low", "urgency": "low", "caller_id": actor, "service_id": service}


@pytest.mark.parametrize("version", KNOWN_PROTOCOL_VERSIONS)
async def test_a_task_is_solved_over_stdio_in_each_protocol_version(cli, stdio, task, folder, monkeypatch, version):
    handshake = version in HANDSHAKE_PROTOCOL_VERSIONS
    if handshake:
        monkeypatch.setattr("mcp.client.session.LATEST_HANDSHAKE_VERSION", version)
    server = stdio("--episode", folder)
    async with asyncio.timeout(SECONDS), Client(server, mode="legacy" if handshake else "auto") as client:
        assert client.protocol_version == version
        listed = [tool.name for tool in (await client.list_tools()).tools]
        for call in workfloor.solve(task.id):
            await client.call_tool(call.tool, call.arguments)
    assert listed == [tool["name"] for tool in cli("tools", folder, "--json").json]
    assert cli("grade", folder).status == 0


async def test_the_server_that_start_prints_needs_no_environment_and_no_particular_folder(cli, task, tmp_path):
    entry = cli("start", task.id, tmp_path / "an épisode", "--json").json["mcpServers"]["workfloor"]
    for shadow in ("workfloor.py", "typer.py"):
        (tmp_path / shadow).write_text("raise SystemExit", encoding="utf-8")
    arguments = ["-P", "-c", WITH_NO_ENVIRONMENT, entry["command"], *entry["args"]]
    server = StdioServerParameters(command=sys.executable, args=arguments, cwd=tmp_path)
    async with asyncio.timeout(SECONDS), Client(server) as client:
        assert not (await client.call_tool("get_assignment")).is_error


def test_an_episodes_server_loads_no_family_and_no_store_and_exits_when_its_input_ends(loaded_by, folder):
    loaded = loaded_by("--episode", folder)
    assert "workfloor.servers.itsm" in loaded
    assert not [name for name in loaded if name.startswith(("sqlalchemy", "rich", "workfloor.scenarios.itsm"))]
    assert STORE.isdisjoint(loaded)


def test_with_no_server_named_the_sandbox_is_a_company_and_loads_nothing_of_the_store(loaded_by, home):
    loaded = loaded_by()
    assert "workfloor.servers.itsm" in loaded
    assert STORE.isdisjoint(loaded)


async def test_servers_split_over_processes_share_out_the_tools_and_still_replay(cli, stdio, folder):
    async with (
        asyncio.timeout(SECONDS),
        Client(stdio("itsm", "--no-desk", "--episode", folder)) as itsm,
        Client(stdio("desk", "--episode", folder)) as desk,
    ):
        listed = [tool.name for client in (itsm, desk) for tool in (await client.list_tools()).tools]
        for client, tool in ((itsm, "get_assignment"), (desk, "itsm_list_users"), (desk, "itsm_list_user")):
            assert (await client.call_tool(tool)).is_error
    assert listed == [tool["name"] for tool in cli("tools", folder, "--json").json]
    assert cli("replay", folder).status == 0


async def test_four_processes_writing_one_episode_lose_no_update(cli, stdio, folder, incident):
    each, ready = 40, asyncio.Barrier(4)

    async def write():
        async with Client(stdio("--episode", folder)) as client:
            await client.list_tools()
            await ready.wait()
            results = await asyncio.gather(*(client.call_tool("itsm_create_incident", incident) for _ in range(each)))
        return [result.structured_content["id"] for result in results]

    async with asyncio.timeout(SECONDS):
        batches = await asyncio.gather(*(write() for _ in range(4)))
    told = sorted(key for batch in batches for key in batch)
    changes = cli("grade", folder, "--json").json["changes"]
    assert told == sorted(change["id"] for change in changes if change["table"] == "itsm_incidents")
    assert len(set(told)) == 4 * each
    assert cli("replay", folder).status == 0


def test_a_server_killed_in_mid_write_leaves_no_half_call(cli, process, folder, incident):
    before = cli("grade", folder, "--json").json
    with process("serve", "--episode", folder, command=(sys.executable, "-P", "-c", STALLS_IN_MID_WRITE)) as child:
        child.stdin.write(request("tools/call", name="itsm_create_incident", arguments=incident))
        child.stdin.flush()
        assert child.stderr.readline().split() == [b"ok", b"True", b"True"]
        assert (folder / "state.db-wal").stat().st_size > 10**7
        with closing(sqlite3.connect(folder / "state.db", timeout=0)) as other:  # noqa: SIM117
            with pytest.raises(sqlite3.OperationalError, match="locked"):
                other.execute("BEGIN IMMEDIATE")
    assert cli("grade", folder, "--json").json == before
    assert cli("call", folder, "itsm_create_incident", json.dumps(incident)).status == 0
    assert cli("replay", folder).status == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--role", "admin"], "--role cannot be given with --episode"),
        (["--as", "anyone"], "--as cannot be given with --episode"),
        (["--tools", "core"], "started with --tools all"),
        (["--rules", "enforce"], "started with --rules audit"),
        (["itms"], "'itms'. Nearest: itsm"),
        (["store"], "This episode has no store server. It has itsm and desk."),
        (["desk", "--no-desk"], "--no-desk cannot"),
        (["--port", "0"], "--port needs --http"),
        (["--http", "--port", "0", "--token", "short"], "16 to 512"),
        (["--http", "--port", "0", "--allow-host", "*"], "not a host's name"),
    ],
)
def test_serve_refuses_options_that_do_not_fit(refusal, folder, arguments, words):
    assert words in refusal("serve", "--episode", folder, *arguments)


def test_the_agents_token_cannot_be_the_admins(refusal, folder, monkeypatch):
    for name in ("WORKFLOOR_TOKEN", "WORKFLOOR_ADMIN_TOKEN"):
        monkeypatch.setenv(name, "one-token-for-both")
    assert "must differ" in refusal("serve", "--episode", folder, "--http", "--port", 0)


def test_a_port_in_use_is_named(refusal, folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal("serve", "--episode", folder, "--http", "--port", port, "--json")


async def test_http_serves_an_episode_on_loopback_and_prints_one_line_of_json(cli, process, task, folder):
    with process("serve", "--episode", folder, "--tools", "all", "--http", "--port", 0, "--json") as child:
        printed = json.loads(child.stdout.readline())
        assert printed["url"].startswith("http://127.0.0.1:")
        async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {printed['token']}"}, trust_env=False) as http:
            async with (
                asyncio.timeout(SECONDS),
                Client(streamable_http_client(printed["url"], http_client=http)) as mcp,
            ):
                for call in workfloor.solve(task.id):
                    await mcp.call_tool(call.tool, call.arguments)
            admin = {"Authorization": f"Bearer {printed['admin_token']}"}
            assert (await http.get(printed["url"].replace("/mcp", "/episodes"), headers=admin)).json() == []
        if os.name != "nt":
            child.send_signal(signal.SIGINT)
            assert (*child.communicate(timeout=SECONDS), child.returncode) == (b"", b"", 0)
    assert cli("grade", folder).status == 0


def test_http_serves_the_sandbox_with_tokens_that_were_fixed_and_does_not_print_the_admins(process, home):
    fixed = {"WORKFLOOR_TOKEN": "the-token-of-the-agent", "WORKFLOOR_ADMIN_TOKEN": "the-token-of-the-admin"}
    with process("serve", "itsm", "--http", "--port", 0, env=fixed) as child, httpx2.Client(trust_env=False) as http:
        printed = b"".join(child.stdout.readline() for _ in range(3)).decode()
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_assignment"}}
        headers = {"Authorization": "Bearer the-token-of-the-agent", "Accept": "application/json"}
        reply = http.post(printed.split()[1], json=call, headers=headers).json()
    assert "the-token-of-the-admin" not in printed
    assert "sandbox" in reply["result"]["structuredContent"]["request"]


def entry_in(client, text):
    if client == "codex":
        return tomllib.loads(text)["mcp_servers"]["itsm"]
    if client != "claude-code":
        return json.loads(text)["mcpServers"]["itsm"]
    words = shlex.split(text)
    assert words[:7] + words[8:9] == ["claude", "mcp", "add", "--scope", "user", "itsm", "--env", "--"]
    return {"command": words[9], "args": words[10:], "env": dict([words[7].split("=", 1)])}


@pytest.mark.parametrize("client", CLIENTS)
def test_each_clients_format_holds_the_same_launcher_whatever_is_in_the_path(cli, home, monkeypatch, client):
    odd = home.rename(home.with_name("Zoë's 🏠 & home"))
    monkeypatch.setenv("WORKFLOOR_HOME", str(odd))
    entry = entry_in(client, cli("config", client, "itsm", "--role", "manager").out)
    expected = launcher("itsm", "--role", "manager") | {"env": {"WORKFLOOR_HOME": str(odd)}}
    assert {name: entry[name] for name in expected} == expected


async def test_what_config_prints_works_from_any_folder_with_an_empty_path(cli, home, tmp_path):
    entry = cli("config", "cursor", "--role", "employee").json["mcpServers"]["workfloor"]
    server = StdioServerParameters(**entry | {"env": entry["env"] | {"PATH": ""}}, cwd=tmp_path)
    async with asyncio.timeout(SECONDS), Client(server) as client:
        assert (await client.call_tool("get_assignment")).structured_content["roles"] == {"itsm": "employee"}
    assert "get_assignment" in cli("sandbox", "log").out


def test_config_names_an_unknown_client_and_the_nearest(refusal, home):
    assert "'curser'. Choose from: cursor" in refusal("config", "curser")


async def test_the_sandbox_needs_no_set_up_suggests_requests_persists_and_resets_under_its_server(cli, stdio, home):
    async with asyncio.timeout(SECONDS), Client(stdio("itsm")) as client:
        assignment = (await client.call_tool("get_assignment")).structured_content
        suggestions = cli("sandbox", "--json").json["suggestions"]
        assert (assignment["roles"], len(suggestions)) == ({"itsm": "agent"}, 3)
        assert len(client.instructions) < 2000
        for each in suggestions:
            [message] = (await client.get_prompt(each["name"])).messages
            assert message.content.text == each["request"]
            assert all(each["request"] in text for text in (client.instructions, assignment["request"]))
        ticket = {"ticket_id": (await client.call_tool("itsm_list_incidents")).structured_content["items"][0]["id"]}
        await client.call_tool("itsm_add_comment", ticket | {"text": "Zyzzyva"})
    async with asyncio.timeout(SECONDS), Client(stdio("itsm")) as client:
        assert "Zyzzyva" in (await client.call_tool("itsm_list_notes", ticket)).content[0].text
        assert cli("sandbox", "reset").status == 0
        assert "Zyzzyva" not in (await client.call_tool("itsm_list_notes", ticket)).content[0].text
        await client.call_tool("itsm_add_comment", ticket | {"text": "Afterwards"})
        assert [change["after"]["text"] for change in cli("sandbox", "diff", "--json").json] == ["Afterwards"]


@pytest.mark.parametrize("command", [("serve",), ("config", "cursor")])
def test_the_sandbox_refuses_a_tool_set_that_is_made_from_a_task(refusal, home, command):
    assert "a sandbox has none. Use all or core." in refusal(*command, "--tools", "needed+5")
