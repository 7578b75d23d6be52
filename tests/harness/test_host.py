import asyncio
import json
import threading
from contextlib import asynccontextmanager, closing
from typing import NamedTuple

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, KNOWN_PROTOCOL_VERSIONS

import workfloor
from workfloor.harness.host import BODY_BYTES, Host
from workfloor.harness.host_admin import Admin
from workfloor.scenarios.store.task import StoreTask
from workfloor.servers.mcp_adapter import Endpoint

MOST_EPISODES = 2
STORE_TASK = "store/final-clearance/1"
CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_assignment"}}


def bearer(token):
    return {"Authorization": f"Bearer {token}", "Accept": "application/json"}


class Site(NamedTuple):
    host: Host
    url: str
    http: httpx2.AsyncClient
    admin: dict

    async def make(self, task, **settings):
        return await self.http.post("/episodes", json={"task": task, **settings}, headers=self.admin)

    async def grade(self, made, **query):
        return await self.http.get(f"/episodes/{made['id']}/grade", params=query, headers=self.admin)

    async def show(self, made):
        return await self.http.get(f"/episodes/{made['id']}", headers=self.admin)

    @asynccontextmanager
    async def connect(self, token, mode="auto"):
        async with (
            asyncio.timeout(120),
            httpx2.AsyncClient(headers=bearer(token), trust_env=False) as http,
            Client(streamable_http_client(self.url, http_client=http), mode=mode) as client,
        ):
            yield client


@pytest.fixture
async def site():
    host = Host(["lab.example", "gate.example:8443"])
    with closing(Admin(host, MOST_EPISODES)) as admin:
        token = host.administer(admin.routes)
        async with (
            host.serving() as url,
            httpx2.AsyncClient(base_url=url.removesuffix("/mcp"), trust_env=False, timeout=120) as http,
        ):
            yield Site(host, url, http, bearer(token))


@pytest.fixture
def task():
    return next(each.id for each in workfloor.tasks("itsm/*") if each.feasible)


@pytest.fixture
def episode(task):
    with workfloor.start(task) as episode:
        yield episode


@pytest.mark.parametrize("version", KNOWN_PROTOCOL_VERSIONS)
async def test_an_episode_is_made_solved_graded_and_deleted_in_each_protocol_version(site, task, monkeypatch, version):
    handshake = version in HANDSHAKE_PROTOCOL_VERSIONS
    if handshake:
        monkeypatch.setattr("mcp.client.session.LATEST_HANDSHAKE_VERSION", version)
    made = (await site.make(task)).json()
    assert made["url"] == site.url
    async with site.connect(made["token"], "legacy" if handshake else "auto") as client:
        assert client.protocol_version == version
        for call in workfloor.solve(task):
            await client.call_tool(call.tool, call.arguments)
    assert (await site.grade(made, strict="true")).json()["outcome"] == "pass"
    assert (await site.http.delete(f"/episodes/{made['id']}", headers=site.admin)).status_code == 204
    assert (await site.grade(made)).status_code == (await site.show(made)).status_code == 404
    assert (await site.http.post("/mcp", json=CALL, headers=bearer(made["token"]))).status_code == 401


async def test_a_trainer_gets_a_store_episodes_rewards_and_its_end_and_the_agent_gets_no_reward(site):
    made, played = (await site.make(STORE_TASK)).json(), []
    async with site.connect(made["token"]) as client:
        with workfloor.start(STORE_TASK) as twin:
            for tool in ("get_assignment", "no_such_tool", *["end_window"] * twin.task.scenario.terms.windows):
                assert not (await site.show(made)).json()["done"]
                played.append(twin.call(tool))
                sent = await client.call_tool(tool)
                assert (sent.content[0].text, sent.structured_content) == (played[-1].text, played[-1].data)
        shown = (await site.show(made)).json()
        assert (await client.call_tool("end_window")).is_error
    assert (shown["done"], shown["rewards"]) == (True, [result.reward for result in played])
    growth = (await site.grade(made)).json()["store"]["growth_cents"]
    assert round(sum(shown["rewards"]) * 100) == growth != 0


async def test_calls_go_on_while_a_grade_waits_for_its_calibration(site, monkeypatch):
    begun, called = threading.Event(), threading.Event()
    monkeypatch.setattr(StoreTask, "steps", lambda task: (begun.set(), called.wait(60)))
    made = (await site.make(STORE_TASK)).json()
    grading = asyncio.create_task(site.grade(made))
    assert await asyncio.to_thread(begun.wait, 60)
    await site.http.post("/mcp", json=CALL, headers=bearer(made["token"]))
    called.set()
    assert (await grading).json()["calls"] == 1


async def test_a_token_fixes_the_episode_its_user_and_its_tools(site, task):
    worked, idle = (await site.make(task)).json(), (await site.make(task, tools="core")).json()
    async with site.connect(worked["token"]) as one, site.connect(idle["token"], "legacy") as other:
        for call in workfloor.solve(task):
            await asyncio.gather(one.call_tool(call.tool, call.arguments), other.call_tool("get_assignment"))
        assert len((await other.list_tools()).tools) < len((await one.list_tools()).tools)
    assert (await site.grade(worked)).json()["outcome"] == "pass"
    untouched = (await site.grade(idle)).json()
    assert (untouched["outcome"], untouched["changes"]) == ("fail", [])


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_clients_that_interleave_never_get_anothers_answer(site, mode):
    async def visit(task):
        with workfloor.start(task.id) as episode:
            token = site.host.add(Endpoint(episode.dispatcher, notice=episode.request))
            async with site.connect(token, mode) as client:
                assert client.instructions.endswith(episode.request)
                results = await asyncio.gather(*(client.call_tool("get_assignment") for _ in range(10)))
            assert {result.structured_content["request"] for result in results} == {episode.request}
            assert len(episode.calls()) == 10

    await asyncio.gather(*map(visit, workfloor.tasks("itsm/*")[:4]))


async def test_each_kind_of_token_opens_only_its_own_routes(site, task):
    made = (await site.make(task)).json()
    strangers = [{}, bearer("x" * 48), bearer(made["id"]), {"Authorization": f"Basic {made['token']}"}]
    for headers in (*strangers, site.admin, {"Authorization": "Bearer é".encode("latin-1")}):
        reply = await site.http.post("/mcp", json=CALL, headers=headers)
        assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
    one = f"/episodes/{made['id']}"
    reads = [("GET", path) for path in ("/episodes", one, f"{one}/grade")]
    for method, path in (("POST", "/episodes"), *reads, ("DELETE", one)):
        for headers in (*strangers, bearer(made["token"])):
            assert (await site.http.request(method, path, json={"task": task}, headers=headers)).status_code == 401
    listing = (await site.http.get("/episodes", headers=site.admin)).json()
    assert listing == [{"id": made["id"], "task": task, "listed": False}]


@pytest.mark.parametrize("task", ["itsm/widen_impact/0", STORE_TASK])
async def test_nothing_that_an_agent_can_get_names_its_task(site, task):
    made = (await site.make(task)).json()
    async with site.connect(made["token"]) as client:
        seen = [made, client.instructions, client.server_info, await client.list_tools()]
        seen += [await client.call_tool("get_assignment"), await client.get_prompt("assignment")]
        seen += [await client.read_resource(each.uri) for each in (await client.list_resources()).resources]
    assert task.split("/")[1] not in repr(seen)


@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("Host", "rebound.example", 421),
        ("Host", "localhost.rebound.example:80", 421),
        ("Host", "gate.example:8000", 421),
        ("Origin", "http://rebound.example", 403),
        ("Origin", "null", 403),
        ("Host", "localhost:1234", 200),
        ("Host", "lab.example", 200),
        ("Host", "gate.example:8443", 200),
        ("Origin", "https://lab.example:3000", 200),
    ],
)
async def test_host_and_origin_are_checked_on_every_route(site, episode, header, value, status):
    agent = bearer(site.host.add(episode))
    assert (await site.http.post("/mcp", json=CALL, headers=agent | {header: value})).status_code == status
    assert (await site.http.get("/episodes", headers=site.admin | {header: value})).status_code == status
    assert len(episode.calls()) == (status == 200)


async def test_open_episodes_are_capped_even_when_asked_for_at_once(site, task):
    replies = await asyncio.gather(*(site.make(task) for _ in range(MOST_EPISODES + 2)))
    assert sorted(reply.status_code for reply in replies) == [201] * MOST_EPISODES + [429] * 2
    made = next(reply.json() for reply in replies if reply.status_code == 201)
    await site.http.delete(f"/episodes/{made['id']}", headers=site.admin)
    assert (await site.make(task)).status_code == 201


async def test_a_body_past_the_limit_is_refused(site, episode):
    for path, headers in (("/mcp", bearer(site.host.add(episode))), ("/episodes", site.admin)):
        assert (await site.http.post(path, json="x" * BODY_BYTES, headers=headers)).status_code == 413


async def test_a_bad_order_for_an_episode_says_what_is_wrong_and_takes_no_place(site, task):
    for body, words in (
        ("{", "JSON object"),
        ("{}", "JSON object"),
        (json.dumps({"task": task.replace("/", "x/", 1)}), task),
        (json.dumps({"task": 7}), "task must be a string"),
        (json.dumps({"task": task, "rule": "audit"}), "Choose from: rules"),
        (json.dumps({"task": task, "rules": "audi"}), "Choose from: audit"),
        (json.dumps({"task": task, "max_calls": -1}), "whole number"),
    ):
        reply = await site.http.post("/episodes", content=body, headers=site.admin)
        assert reply.status_code == 400
        assert words in reply.json()["error"]
    made = (await site.make(task, max_calls=None)).json()
    assert (await site.grade(made, strict="maybe")).status_code == 400


async def test_the_host_tells_whether_tools_were_listed(site, episode):
    token = site.host.add(episode)
    async with site.connect(token) as client:
        assert not site.host.listed(token)
        await client.list_tools()
    assert site.host.listed(token)


async def test_a_call_on_its_way_when_the_episode_is_removed_does_not_land(site, episode, monkeypatch):
    token, admitted, route = site.host.add(episode), asyncio.Event(), site.host._route
    monkeypatch.setattr(site.host, "_route", lambda request: admitted.set() or route(request))

    async def body():
        yield b" "
        await admitted.wait()
        site.host.remove(token)
        yield json.dumps(CALL).encode()

    reply = await site.http.post("/mcp", content=body(), headers=bearer(token) | {"Content-Type": "application/json"})
    assert reply.json()["result"]["isError"]
    assert episode.calls() == []
    assert episode.grade().outcome == "fail"


async def test_a_host_without_admin_routes_has_only_mcp_and_frees_its_port(episode):
    host = Host()
    async with host.serving() as url, httpx2.AsyncClient(headers=bearer(host.add(episode)), trust_env=False) as http:
        assert (await http.get(url.replace("/mcp", "/episodes"))).status_code == 404
    async with host.serving(port=httpx2.URL(url).port) as again:
        assert again == url
