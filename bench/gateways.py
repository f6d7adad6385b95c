"""The latency that a relay adds, and how the aggregator's search grows with its catalog.

usage: bench/gateways.py PATH_OF_GATEVET
"""

import json
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from common import Command, free_port, gatevet, isolate, program, serving, table

Message = dict[str, Any]
Send = Callable[[Message], Any]

REVISION = "2025-11-25"
WARM_UP, CALLS = 300, 1000
QUERIES = ["get_invoice_91", "list order", "shipmnt", "cust", "records of branch", ""]


def request(method: str, params: Message) -> Message:
    return {"jsonrpc": "2.0", "id": time.monotonic_ns() % 2**31, "method": method, "params": params}


def greeted(send: Send) -> Send:
    client = {"name": "bench", "version": "1"}
    send(request("initialize", {"protocolVersion": REVISION, "capabilities": {}, "clientInfo": client}))
    send({"jsonrpc": "2.0", "method": "notifications/initialized"})
    return send


@contextmanager
def over_stdio(command: Command) -> Iterator[Send]:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def send(message: Message) -> Any:
            assert server.stdin and server.stdout
            server.stdin.write(json.dumps(message).encode() + b"\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline()) if "id" in message else None

        yield greeted(send)


@contextmanager
def over_http(command: Callable[[str], Command]) -> Iterator[Send]:
    """One session on one connection, to the server that `command` starts on a port."""
    port = free_port()
    headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
    with serving(command(str(port)), port), closing(HTTPConnection("127.0.0.1", port)) as connection:

        def send(message: Message) -> Any:
            connection.request("POST", "/mcp", json.dumps(message).encode(), headers)
            response = connection.getresponse()
            body = response.read().decode()
            if session := response.getheader("mcp-session-id"):
                headers.update({"mcp-session-id": session, "mcp-protocol-version": REVISION})
            return json.loads(body[body.index("{") : body.rindex("}") + 1]) if "id" in message else None

        yield greeted(send)


def call(send: Send, tool: str, arguments: Message) -> Any:
    return send(request("tools/call", {"name": tool, "arguments": arguments}))["result"]["structuredContent"]


def milliseconds(servers: Sequence[Send], tool: str, arguments: Message) -> list[list[float]]:
    """Each server's times for one call. The servers take turns, so that all meet the same machine."""
    times: list[list[float]] = [[] for _ in servers]
    for _ in range(WARM_UP + CALLS):
        for send, own in zip(servers, times, strict=True):
            start = time.perf_counter()
            call(send, tool, arguments)
            own.append((time.perf_counter() - start) * 1000)
    return [own[WARM_UP:] for own in times]


def relays(binary: str) -> None:
    upstream = [binary, "mock", "upstream", "--stdio"]
    stateful = ["--outputTransport", "streamableHttp", "--stateful", "--logLevel", "none"]
    gateways: dict[str, Callable[[str], Command]] = {
        "gatevet mock relay": lambda port: [binary, "mock", "relay", "--port", port, "--", *upstream],
        "supergateway": lambda port: [
            program("supergateway"),
            "--stdio",
            shlex.join(upstream),
            *stateful,
            "--port",
            port,
        ],
        "mcp-proxy": lambda port: [program("mcp-proxy"), "--host", "127.0.0.1", "--port", port, "--", *upstream],
    }
    with ExitStack() as running:
        servers = [running.enter_context(each) for each in [over_stdio(upstream), *map(over_http, gateways.values())]]
        times = milliseconds(servers, "greet", {"person": "Ada"})
    direct = statistics.median(times[0])
    figures = [(statistics.median(own), statistics.quantiles(own, n=100)[98]) for own in times]
    rows = zip(["none (stdio)", *gateways], figures, strict=True)
    table(
        ["gateway", "median ms", "99th percentile ms", "added ms"],
        ([name, f"{middle:.3f}", f"{tail:.3f}", f"{middle - direct:.3f}"] for name, (middle, tail) in rows),
    )


@contextmanager
def aggregator(binary: str, tools: int) -> Iterator[Send]:
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "servers.json")
        upstream = [binary, "mock", "upstream", "--stdio", "--extra-tools", str(tools)]
        config.write_text(json.dumps({"upstream": {"type": "local", "command": upstream}}))
        with over_stdio([binary, "mock", "aggregator", "--stdio", "--config", config]) as send:
            if call(send, "gateway.search", {"query": ""})["total"] < tools:
                sys.exit(f"the aggregator has not loaded {tools} tools")
            yield send


def search(binary: str) -> None:
    rows = []
    with aggregator(binary, 1_000) as few, aggregator(binary, 10_000) as many:
        for query in QUERIES:
            small, large = map(statistics.median, milliseconds([few, many], "gateway.search", {"query": query}))
            rows.append([f"`{json.dumps(query)}`", f"{small:.3f}", f"{large:.3f}", f"{large / small:.1f}"])
    table(["query", "1,000 tools, ms", "10,000 tools, ms", "ratio"], rows)


def main() -> None:
    binary = str(gatevet())
    isolate()
    relays(binary)
    search(binary)


if __name__ == "__main__":
    main()
