import json

import pytest
from mcp import Client, MCPError

import workfloor
from workfloor.servers.mcp_adapter import HANDBOOK_URI, Endpoint


@pytest.fixture
def episode():
    with workfloor.start(workfloor.tasks("itsm/*")[0].id) as episode:
        yield episode


@pytest.fixture(params=["auto", "legacy"])
def client(request, episode):
    return Client(Endpoint(episode.dispatcher).server(), mode=request.param)


async def test_tools_are_the_episodes_with_their_hints(episode, client):
    async with client:
        tools = (await client.list_tools()).tools
    assert [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools] == episode.tools()
    hints = {tool.name: (tool.annotations.read_only_hint, tool.annotations.destructive_hint) for tool in tools}
    assert (hints["itsm_get_incident"], hints["itsm_cancel_incident"]) == ((True, False), (False, True))


async def test_a_result_is_the_same_as_text_and_as_structured_content(episode, client):
    async with client:
        result = await client.call_tool("itsm_list_users")
    [content] = result.content
    assert not result.is_error
    assert json.loads(content.text) == result.structured_content == episode.call("itsm_list_users").data


@pytest.mark.parametrize(("tool", "arguments"), [("get_asignment", {}), ("read_handbook", {"page": "first"})])
async def test_a_failed_call_is_a_flagged_result_that_the_model_can_read(episode, client, tool, arguments):
    async with client:
        result = await client.call_tool(tool, arguments)
    assert (result.is_error, result.structured_content) == (True, None)
    assert result.content[0].text == episode.call(tool, arguments).error


async def test_geminis_own_argument_is_dropped(episode, client):
    async with client:
        assert not (await client.call_tool("read_handbook", {"page": 1, "wait_for_previous": True})).is_error
    assert episode.calls()[-1].arguments == {"page": 1}


async def test_the_handbook_is_a_resource_and_the_assignment_a_prompt(episode, client):
    async with client:
        [resource], [prompt] = (await client.list_resources()).resources, (await client.list_prompts()).prompts
        [handbook] = (await client.read_resource(resource.uri)).contents
        [message] = (await client.get_prompt(prompt.name)).messages
    assert handbook.text == episode.dispatcher.briefing.handbook
    assert message.content.text.startswith(episode.system_prompt)
    assert message.content.text.endswith(episode.request)
    assert episode.calls() == []


async def test_an_unknown_resource_or_prompt_gets_the_choices(client):
    async with client:
        with pytest.raises(MCPError, match=HANDBOOK_URI):
            await client.read_resource("workfloor://solution")
        with pytest.raises(MCPError, match="Choose from: assignment"):
            await client.get_prompt("solution")


async def test_the_instructions_are_short_and_point_only_to_what_is_offered(episode, client):
    async with client, Client(Endpoint(episode.dispatcher, ["itsm"]).server()) as without_desk:
        assert len(client.instructions) < 2000
        assert all(tool in client.instructions for tool in ("get_assignment", "read_handbook"))
        assert "get_assignment" not in without_desk.instructions
        assert HANDBOOK_URI in without_desk.instructions


async def test_a_shops_instructions_speak_of_its_clock_and_of_no_company():
    with workfloor.start("store/final-clearance/1") as episode:
        async with Client(Endpoint(episode.dispatcher).server()) as client:
            assert all(word in client.instructions for word in ("get_assignment", "read_handbook", "header"))
            assert "company" not in client.instructions
