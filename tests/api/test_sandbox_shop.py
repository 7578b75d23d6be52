import asyncio
import json
import os
import re
import shutil
from pathlib import Path

import httpx2
import pytest
from mcp import Client, StdioServerParameters

import workfloor
from workfloor.harness import sandbox_shop
from workfloor.harness.sandbox_shop import ShopSandbox
from workfloor.scenarios.store.opening import OPENING_TIME
from workfloor.scenarios.store.scenario import Scenario
from workfloor.scenarios.store.world.images import shop_image, shop_version

SECONDS = 120
SHOP = ("--server", "store")


@pytest.fixture(autouse=True)
def shop_home(tmp_path, monkeypatch):
    """A home with no sandbox, and with the one shop built."""
    shop_image(sandbox_shop.SEED, Scenario("any").starts + OPENING_TIME)
    (shops := tmp_path / "home" / "worlds" / "store").mkdir(parents=True)
    for built in Path(os.environ["WORKFLOOR_HOME"]).glob(f"worlds/store/{sandbox_shop.SEED}-*-{shop_version()}.world"):
        shutil.copy(built, shops)
    monkeypatch.setenv("WORKFLOOR_HOME", str(tmp_path / "home"))


def call(tool, role=None, **arguments):
    with ShopSandbox().visited(role=role) as visit:
        return visit.dispatcher.call(tool, arguments)


def first_row(result):
    return dict(zip(result.data["columns"], result.data["items"][0], strict=True))


def test_the_shop_is_on_no_evaluation_seed():
    assert sandbox_shop.SEED not in {task.number for task in workfloor.tasks("store/*") if task.split == "test"}


async def test_the_roles_share_one_shop_which_persists_and_resets_under_its_servers(cli, stdio):
    async with (
        asyncio.timeout(SECONDS),
        Client(stdio("store")) as owner,
        Client(stdio("store", "--role", "clerk", "--tools", "core")) as clerk,
    ):
        opening = (await owner.call_tool("store_status")).structured_content
        assert (await owner.call_tool("get_assignment")).structured_content["roles"] == {"store": "owner"}
        assert "set_price" not in [tool.name for tool in (await clerk.list_tools()).tools]
        later = (await clerk.call_tool("end_window")).structured_content["header"]
        assert (await owner.call_tool("store_status")).structured_content["header"] == later != opening["header"]
        assert call("store_status", "buyer").data["header"] == later
        assert cli("sandbox", *SHOP, "--json").json["now"] == later["time"]
        assert cli("sandbox", "reset", *SHOP).status == 0
        assert (await owner.call_tool("store_status")).structured_content == opening
        assert (await clerk.call_tool("end_window")).structured_content["header"] == later


async def test_what_config_prints_serves_the_shop_with_its_suggestions_and_no_order_to_work_alone(cli):
    entry = cli("config", "cursor", "store", "--role", "buyer").json["mcpServers"]["store"]
    about = cli("sandbox", *SHOP, "--role", "buyer", "--json").json
    async with asyncio.timeout(SECONDS), Client(StdioServerParameters(**entry)) as client:
        assert len(client.instructions) < 2000
        assert "company" not in client.instructions
        for each in about["suggestions"]:
            assert (await client.get_prompt(each["name"])).messages[0].content.text == each["request"]
            assert each["request"] in client.instructions
        prompt = (await client.get_prompt("assignment")).messages[0].content.text
    assert all(words in prompt for words in (about["acting_as"]["name"], "# The platform's terms", "sandbox"))
    assert "Work alone" not in prompt


def test_http_serves_the_shop(process):
    with process("serve", "store", "--http", "--port", 0, "--json") as child, httpx2.Client(trust_env=False) as http:
        printed = json.loads(child.stdout.readline())
        sent = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "end_window"}}
        headers = {"Authorization": f"Bearer {printed['token']}", "Accept": "application/json"}
        reply = http.post(printed["url"], json=sent, headers=headers).json()
    assert reply["result"]["structuredContent"]["header"] == call("store_status").data["header"]


def test_its_server_loads_nothing_of_itsm_nor_of_the_scenarios(loaded_by):
    call("store_status")
    loaded = loaded_by("store")
    assert "workfloor.servers.store" in loaded
    assert not [name for name in loaded if "itsm" in name or name.startswith("workfloor.scenarios.store.")]


@pytest.mark.parametrize("role", ["owner", "clerk", "buyer"])
def test_each_role_gets_three_requests_and_the_last_is_refused(cli, role):
    suggestions = cli("sandbox", *SHOP, "--role", role, "--json").json["suggestions"]
    assert [each["forbidden"] for each in suggestions] == [False, False, True]
    product = call("get_product", product_id=re.search(r"PRD\d+", suggestions[-1]["request"])[0]).data
    on_it = {"product_id": product["product_id"]}
    tool, arguments, words = {
        "owner": ("set_price", on_it | {"price_cents": 1}, "The platform refuses"),
        "clerk": ("set_price", on_it | {"price_cents": product["price_cents"] * 9 // 10}, "may not use"),
        "buyer": ("place_purchase_order", {"sku_id": product["sku_id"], "quantity": 2000}, "may commit"),
    }[role]
    assert words in call(tool, role, **arguments).error


def test_log_and_diff_show_what_happened_until_a_reset(cli):
    product = first_row(call("list_products"))
    assert cli("sandbox", "diff", *SHOP, "--json").json == []
    assert call("set_price", product_id=product["product_id"], price_cents=product["price_cents"] + 1).ok
    [change] = cli("sandbox", "diff", *SHOP, "--json").json
    assert (change["id"], change["after"]["price_cents"]) == (product["product_id"], product["price_cents"] + 1)
    call("finance_summary", "clerk")
    call("end_window", "clerk")
    clerk, log = cli("sandbox", *SHOP, "--role", "clerk", "--json").json["acting_as"], cli("sandbox", "log", *SHOP).out
    assert f"3. {clerk['name']}: finance_summary {{}}\n   forbidden: The clerk role" in log
    diff = cli("sandbox", "diff", *SHOP).out
    assert all(words in diff for words in ("window 1 -> 2", "~ account sales: "))
    assert "hidden" not in cli("sandbox", "diff", *SHOP, "--json").out
    cli("sandbox", "reset", *SHOP)
    assert cli("sandbox", "log", *SHOP, "--json").json == cli("sandbox", "diff", *SHOP, "--json").json == []


def test_a_member_of_staff_is_found_by_id_or_name(cli, refusal):
    buyer = cli("sandbox", *SHOP, "--role", "buyer", "--json").json["acting_as"]
    for name in (buyer["id"], buyer["name"].upper()):
        assert cli("sandbox", *SHOP, "--as", name, "--json").json["roles"] == {"store": "buyer"}
    assert buyer["id"] in refusal("serve", "store", "--as", "Nobody")
    assert "has the buyer role" in refusal("serve", "store", "--as", buyer["id"], "--role", "owner")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["itsm", "store"], "no sandbox has both"),
        (["store", "--company", "alderwick"], "--company cannot be given with store"),
        (["store", "--role", "clark"], "'clark'. Choose from: clerk"),
        (["store", "--tools", "needed"], "a sandbox has none"),
    ],
)
def test_serve_and_config_refuse_what_does_not_fit_the_shop(refusal, arguments, words):
    assert words in refusal("serve", *arguments)
    assert words in refusal("config", "codex", *arguments)


def test_a_reset_that_names_its_sandbox_wrongly_resets_nothing(cli, refusal):
    call("end_window")
    assert "'stor'. Nearest: store" in refusal("sandbox", "reset", "--server", "stor")
    assert "after the subcommand" in refusal("sandbox", *SHOP, "reset")
    assert "--company cannot" in refusal("sandbox", "reset", *SHOP, "--company", "alderwick")
    assert len(cli("sandbox", "log", *SHOP, "--json").json) == 1


def test_a_shop_whose_term_is_over_says_how_to_begin_again(cli, monkeypatch):
    monkeypatch.setattr(sandbox_shop, "DAYS", 1)
    assert "is over" not in cli("sandbox", *SHOP).out
    while call("end_window").ok:
        pass
    assert "Its term is over. `workfloor sandbox reset --server store`" in cli("sandbox", *SHOP).out


def test_a_damaged_shop_is_reported_and_a_reset_mends_it(cli, refusal):
    call("store_status")
    ShopSandbox().path.write_bytes(b"rubbish " * 1000)
    assert "sandbox reset --server store" in refusal("serve", "store")
    assert cli("sandbox", "reset", *SHOP).status == cli("sandbox", *SHOP).status == 0
