"""Offers the tools over MCP.

It uses the SDK's low-level server, since the high-level one drops an argument that it doesn't
know. A misspelt time would then publish at once.
"""

import asyncio
import inspect
from collections.abc import Callable
from importlib.metadata import version
from typing import Any, get_type_hints

import msgspec
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from duepost.decoding import decode
from duepost.errors import DuepostError, NotFound
from duepost_tools.assistant.tools import Tools


def serve(tools: Tools) -> None:
    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    server = build(tools)
    asyncio.run(run())


def build(tools: Tools) -> Server[Any]:
    offered = {tool.__name__: tool for tool in (*tools.reading, *tools.writing)}

    async def list_tools(_context: object, _page: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(it, tools) for it in offered.values()])

    async def call_tool(
        _context: object, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            if not (tool := offered.get(call.name)):
                raise NotFound(f"There is no tool {call.name[:64]}. {tools.mode}")
            given = decode(call.arguments or {}, _arguments(tool))
            result = await asyncio.to_thread(tool, given)
        except DuepostError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        return types.CallToolResult(
            content=[types.TextContent(text=msgspec.json.encode(result).decode())],
            structured_content=msgspec.to_builtins(result),
        )

    return Server(
        "duepost",
        version=version("duepost"),
        instructions=f"{inspect.getdoc(tools)}\n\n{tools.mode}",
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _described(tool: Callable[..., Any], tools: Tools) -> types.Tool:
    writes = tool in tools.writing
    return types.Tool(
        name=tool.__name__,
        description=f"{inspect.getdoc(tool)}\n\n{tools.mode if writes else ''}".strip(),
        input_schema=_schema(_arguments(tool)),
        annotations=types.ToolAnnotations(
            read_only_hint=not writes,
            destructive_hint=writes and tools.may_publish,
            open_world_hint=writes and tools.may_publish,
        ),
    )


def _arguments(tool: Callable[..., Any]) -> Any:
    return get_type_hints(tool)["given"]


def _schema(shape: Any) -> dict[str, Any]:
    """MCP wants the object itself at the top, not a reference to it."""
    definitions = msgspec.json.schema(shape)["$defs"]
    own: dict[str, Any] = definitions.pop(shape.__name__)
    return own | ({"$defs": definitions} if definitions else {})
