"""The industrial gateway's rate of reads beside the TypeScript SDK's, and a full run beside the official suite's."""

import itertools
import json
import selectors
import shutil
import socket
import statistics
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack
from pathlib import Path

from common import Command, free_port, gatevet, installed, measure, median, program, serving, table

CONNECTIONS = 16
ROUNDS = 3
SECONDS = 2.0
REVISION = "2025-11-25"
HEADERS = {
    "Authorization": "Bearer demo-operator-3f8a61c47be0",
    "Content-Type": "application/json",
    "Accept": "application/json, text/event-stream",
    "MCP-Protocol-Version": REVISION,
}
READ = json.dumps({"name": "tag_read", "arguments": {"paths": ["[default]Line1/Filler/Speed"]}})


def request_head(url: str, port: int) -> str:
    """Shakes hands, and gives the head of every later request, up to the value of Content-Length."""
    params = {"protocolVersion": REVISION, "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
    hello = json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params})
    with urllib.request.urlopen(urllib.request.Request(url, hello.encode(), HEADERS)) as reply:
        session = reply.headers["Mcp-Session-Id"]
    headers = {"Host": f"127.0.0.1:{port}", **HEADERS, **({"Mcp-Session-Id": session} if session else {})}
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"POST /mcp HTTP/1.1\r\n{lines}Content-Length: "


def reads_per_second(port: int, head: str) -> float:
    """Keeps one call in flight on each connection. Only a reply that holds the tag's value counts."""
    ids = itertools.count(time.monotonic_ns() // 1000)

    def send(connection: socket.socket) -> None:
        body = f'{{"jsonrpc":"2.0","id":{next(ids)},"method":"tools/call","params":{READ}}}'
        connection.sendall(f"{head}{len(body)}\r\n\r\n{body}".encode())

    with selectors.DefaultSelector() as selector, ExitStack() as stack:
        for _ in range(CONNECTIONS):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            selector.register(connection, selectors.EVENT_READ, (connection, bytearray()))
            send(connection)
        answered, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < SECONDS:
            for key, _ in selector.select(1):
                connection, reply = key.data
                reply += connection.recv(65536)
                if reply.endswith((b"}", b"\r\n0\r\n\r\n")):
                    if b'"value":412.5' not in reply:
                        sys.exit(f"a wrong reply: {reply!r}")
                    answered += 1
                    reply.clear()
                    send(connection)
        return answered / elapsed


def rate(command: Command) -> float:
    """The median of some rounds, after one that warms the server up. The command takes its port last."""
    port = free_port()
    with serving([*command, str(port)], port) as url:
        head = request_head(url, port)
        return statistics.median([reads_per_second(port, head) for _ in range(ROUNDS + 1)][1:])


def compare_reads(folder: Path) -> None:
    (folder / "node_modules").symlink_to(installed("GATEVET_SERVERS", "node_modules"))
    peer = shutil.copy(Path(__file__).parent / "tag_read.mts", folder)
    ours, theirs = rate([gatevet(), "mock", "scada", "--port"]), rate([program("node"), peer])
    table(
        ["server", "reads a second", "ratio"],
        [["gatevet mock scada", f"{ours:,.0f}", f"{ours / theirs:.1f}x"], ["TypeScript SDK", f"{theirs:,.0f}", "1x"]],
    )


def compare_runs(folder: Path) -> None:
    """The official suite gets the gateway that has what it tests: the plain upstream."""
    port, other = free_port(), free_port()
    target = folder / "gatevet.yaml"
    with (
        serving([gatevet(), "mock", "scada", "--port", str(port), "--write-target", target], port),
        serving([gatevet(), "mock", "upstream", "--port", str(other)], other) as url,
    ):
        commands: dict[str, Command] = {
            "gatevet check": [gatevet(), "check", "--seed", "1", "--rule", "strict.*", "--rule", "scada.*"],
            "conformance server": [program("conformance"), "server", "--url", url],
        }
        runs = {name: median([measure(command, folder) for _ in range(ROUNDS)]) for name, command in commands.items()}
    if runs["gatevet check"].code != 0:
        sys.exit(runs["gatevet check"].output)
    table(
        ["run", "seconds", "CPU seconds", "peak MiB"],
        [[name, f"{it.seconds:.2f}", f"{it.cpu_seconds:.2f}", f"{it.peak_mib:.0f}"] for name, it in runs.items()],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compare_reads(Path(scratch))
        compare_runs(Path(scratch))
