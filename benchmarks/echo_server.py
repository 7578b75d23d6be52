"""The floor: the SDK's low-level server on stdio, with one tool that returns its arguments."""

import json
from typing import Any

import anyio
import mcp_types as types
from mcp.server import Server
from mcp.server.stdio import stdio_server

SCHEMA = {"type": "object"}


async def list_tools(context: object, params: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[types.Tool(name="echo", input_schema=SCHEMA)])


async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
    text = types.TextContent(text=json.dumps(params.arguments))
    return types.CallToolResult(content=[text], structured_content=params.arguments)


async def serve() -> None:
    server: Server[Any] = Server(
        "echo", on_list_tools=list_tools, on_call_tool=call_tool, get_tool_input_schema=lambda name: SCHEMA
    )
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


if __name__ == "__main__":
    anyio.run(serve)
