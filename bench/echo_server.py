"""A server that lists the tools of a file, and answers every call with padding, after a delay.

usage: echo_server.py TOOLS REPLY_BYTES LATENCY_MS [PORT]

With a port it serves Streamable HTTP at /mcp and HTTP+SSE at /sse, and otherwise stdio. /count gives the number
of messages so far.
"""

import asyncio
import io
import itertools
import json
import sys
from collections.abc import Callable
from pathlib import Path

TOOLS = json.loads(Path(sys.argv[1]).read_text())
NAMES = {tool["name"] for tool in TOOLS}
LATENCY = int(sys.argv[3]) / 1000
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "echo", "version": "1"}}
RESULTS = {
    "initialize": json.dumps(HELLO),
    "ping": "{}",
    "tools/list": json.dumps({"tools": TOOLS}),
    "tools/call": json.dumps({"content": [{"type": "text", "text": "x" * int(sys.argv[2])}]}),
}
OUTPUT = io.FileIO(sys.stdout.fileno(), "w")
received = itertools.count()
streams: list[asyncio.StreamWriter] = []


def answer(body: bytes) -> bytes:
    """The reply, which is empty for a notification."""
    next(received)
    try:
        request = json.loads(body)
        if "id" not in request and "method" in request:
            return b""
        start = f'{{"jsonrpc":"2.0","id":{json.dumps(request["id"])},'
    except (ValueError, KeyError, TypeError):
        return b'{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"unreadable"}}'
    try:
        if request["method"] != "tools/call" or request["params"]["name"] in NAMES:
            return f'{start}"result":{RESULTS[request["method"]]}}}'.encode()
    except (KeyError, TypeError):
        pass
    return f'{start}"error":{{"code":-32601,"message":"unknown"}}}}'.encode()


def later(write: Callable[[bytes], object], data: bytes) -> None:
    if LATENCY:
        asyncio.get_running_loop().call_later(LATENCY, write, data)
    else:
        write(data)


async def serve_stdio() -> None:
    reader = asyncio.StreamReader(limit=1 << 26)
    await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin)
    while line := await reader.readline():
        if reply := answer(line):
            later(OUTPUT.write, reply + b"\n")


async def serve_connection(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while first := await reader.readline():
        method, path, _ = first.decode().split()
        head = (await reader.readuntil(b"\r\n\r\n")).decode(errors="replace").lower()
        body = await reader.readexactly(int((head + "content-length: 0").split("content-length:")[1].split()[0]))
        status, reply = 405, b""
        if (method, path) == ("GET", "/sse"):
            writer.write(b"HTTP/1.1 200 -\r\ncontent-type: text/event-stream\r\n\r\n")
            writer.write(b"event: endpoint\ndata: /posts/%d\n\n" % len(streams))
            streams.append(writer)
            continue
        if (method, path) == ("POST", "/mcp"):
            reply = answer(body)
            status = 200 if reply else 202
        elif path == "/count":
            status, reply = 200, b"%d" % next(received)
        elif method == "POST" and path.startswith("/posts/"):
            status = 202
            if event := answer(body):
                later(streams[int(path.removeprefix("/posts/"))].write, b"data: " + event + b"\n\n")
        start = b"HTTP/1.1 %d -\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n" % (status, len(reply))
        later(writer.write, start + reply)


async def serve_http(port: int) -> None:
    await (await asyncio.start_server(serve_connection, "127.0.0.1", port, backlog=1024)).serve_forever()


if __name__ == "__main__":
    asyncio.run(serve_http(int(sys.argv[4])) if len(sys.argv) > 4 else serve_stdio())
