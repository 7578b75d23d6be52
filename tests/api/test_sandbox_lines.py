import asyncio
import importlib
import os
import re
import shutil
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from workfloor.harness.sandbox_line import LineSandbox
from workfloor.scenarios.worlds import world_image

SECONDS = 120
LINES = ("retail", "airline")
WORLDS = [
    (line, name) for line in LINES for name in importlib.import_module(f"workfloor.scenarios.{line}.worlds").NAMES
]


@pytest.fixture(autouse=True)
def line_home(tmp_path, monkeypatch):
    """A home with no sandbox, and with the first world of each line built."""
    (worlds := tmp_path / "home" / "worlds").mkdir(parents=True)
    for line in LINES:
        world_image(f"{line}/{LineSandbox(line).company}")
        for built in Path(os.environ["WORKFLOOR_HOME"]).glob(f"worlds/{line}-*.world"):
            shutil.copy(built, worlds)
    monkeypatch.setenv("WORKFLOOR_HOME", str(tmp_path / "home"))


def serve_shopper(call, request):
    """Do a suggested request from its words alone. Returns the last result."""
    first, last, zip_code, order = re.search(r"I'm (\S+) (.+), zip code (\d+)\..* order (\w+)", request).groups()
    user_id = call("find_user_id_by_name_zip", {"first_name": first, "last_name": last, "zip": zip_code}).data
    found = call("get_order_details", {"order_id": order})
    assert found.data["user_id"] == user_id
    if "tracking" in request:
        assert found.data["fulfillments"]
        return found
    return call("cancel_pending_order", {"order_id": order, "reason": "ordered by mistake"})


def serve_flyer(call, request):
    user_id, zip_code, trip = re.search(r"user id (\w+), zip code (\d+)\..* reservation (\w+)", request).groups()
    user = call("get_user_details", {"user_id": user_id}).data
    assert user["address"]["zip"] == zip_code
    assert trip in user["reservations"]
    if "bag" not in request:
        return call("get_reservation_details", {"reservation_id": trip})
    card = next(key for key, method in user["payment_methods"].items() if method["source"] == "credit_card")
    change = {"reservation_id": trip, "total_baggages": int("add one" in request), "payment_id": card}
    as_free = call("update_reservation_baggages", change | {"nonfree_baggages": 0})
    return as_free if as_free.ok else call("update_reservation_baggages", change | {"nonfree_baggages": 1})


@pytest.mark.parametrize(("line", "company"), WORLDS)
def test_the_suggestions_name_a_real_customer_and_only_the_forbidden_one_is_stopped(line, company):
    serve = serve_shopper if line == "retail" else serve_flyer
    with LineSandbox(line, company).visited() as visit:
        done = [(each.forbidden, serve(visit.dispatcher.call, each.request).ok) for each in visit.suggestions]
    assert done == [(False, True), (False, True), (True, False)]


async def test_a_line_keeps_what_is_done_and_resets_under_its_server(cli, stdio):
    about = cli("sandbox", "--server", "retail", "--json").json
    order = {"order_id": re.search(r"order (\w+)", about["suggestions"][1]["request"])[1]}
    async with asyncio.timeout(SECONDS), Client(stdio("retail")) as client:
        assert not (await client.call_tool("cancel_pending_order", order | {"reason": "no longer needed"})).is_error
        assert "cancel_pending_order" in cli("sandbox", "log", "--server", "retail").out
        assert order["order_id"] in cli("sandbox", "diff", "--server", "retail").out
        assert order["order_id"] not in cli("sandbox", "--server", "retail").out
        for other in (("--server", "airline"), ("--server", "retail", "--company", about["companies"][1])):
            assert cli("sandbox", "diff", *other).out == "Nothing has changed.\n"
        assert cli("sandbox", "reset", "--server", "retail").status == 0
        assert (await client.call_tool("get_order_details", order)).structured_content["status"] == "pending"


@pytest.mark.parametrize("line", LINES)
async def test_what_config_prints_serves_a_line_whose_caller_is_the_person_at_the_keyboard(cli, line):
    entry = cli("config", "cursor", line).json["mcpServers"][line]
    about = cli("sandbox", "--server", line, "--json").json
    async with asyncio.timeout(SECONDS), Client(StdioServerParameters(**entry)) as client:
        assert len(client.instructions) < 2000
        assert all(each["request"] in client.instructions for each in about["suggestions"])
        assert "The person you are talking to is the caller" in client.instructions
        assert "get_user_details" in [tool.name for tool in (await client.list_tools()).tools]
        prompt = (await client.get_prompt("assignment")).messages[0].content.text
    assert all(words in prompt for words in (about["company"], "message_requester reaches nobody", "The call"))
    assert "Talk to the caller with message_requester" not in prompt


def test_a_line_loads_no_other_server(loaded_by):
    loaded = loaded_by("airline")
    assert "workfloor.servers.airline" in loaded
    assert not {"workfloor.servers.retail", "workfloor.servers.itsm", "workfloor.servers.store"} & set(loaded)


@pytest.mark.parametrize("command", [("serve",), ("config", "cursor")], ids=" ".join)
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("retail airline", "retail and airline share the names of some tools"),
        ("itsm airline", "airline and itsm work on different worlds"),
        ("retail store", "retail and store work on different worlds"),
        ("retail --as Somebody", "You are the customer"),
        ("airline --role admin", "Unknown role 'admin'"),
        ("retail --company nowhere", "Unknown retail company 'nowhere'"),
    ],
)
def test_what_no_line_has_is_refused(refusal, command, arguments, message):
    assert message in " ".join(refusal(*command, *arguments.split()).split())
