"""The least server on the official Python SDK: over stdio, or over the HTTP transport that is named, on port 8080."""

import sys

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("minimal")


@server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))
def greet(name: str) -> str:
    return f"Hello, {name}."


@server.resource("minimal://note")
def note() -> str:
    return "A note."


@server.prompt()
def ask() -> str:
    return "Why?"


match sys.argv[1:]:
    case ["sse"]:
        server.run("sse", host="127.0.0.1", port=8080)
    case ["streamable-http"]:
        server.run("streamable-http", host="127.0.0.1", port=8080)
    case _:
        server.run()
