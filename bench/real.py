"""Fuzzes real servers, and repeats each finding with raw calls to a new process.

usage: real.py PATH_OF_GATEVET [SERVER...]
"""

import json
import shlex
import shutil
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from common import environment, gatevet, isolate, measure, serving, table

PORT = 8080
WRITES = ["--allow-tool", "*"]
FILES = "mcp-server-filesystem {0}"
# The command, whose {0} is a scratch folder, and what it may be sent beside reads.
SERVERS = {
    "everything": ("mcp-server-everything stdio", []),
    "filesystem": (FILES, []),
    "memory": ("env MEMORY_FILE_PATH={0}/memory.jsonl mcp-server-memory", WRITES),
    "dbhub": ("dbhub --transport stdio --dsn sqlite://{0}/data.db", WRITES),
    "time": ("mcp-server-time --local-timezone UTC", []),
    "sqlite": ("mcp-server-sqlite --db-path {0}/data.db", WRITES),
    "supergateway": (f"supergateway --stdio '{FILES}' --outputTransport streamableHttp --stateful --port {PORT}", []),
    "mcp-proxy": (f"mcp-proxy --host 127.0.0.1 --port {PORT} -- {FILES}", []),
}
Send = Callable[[str], Any]


def anew(command: str, data: Path) -> list[str]:
    shutil.rmtree(data, ignore_errors=True)
    data.mkdir()
    (data / "notes.txt").write_text("one\ntwo\n")
    return shlex.split(command.format(data))


@contextmanager
def over_stdio(words: list[str]) -> Iterator[Send]:
    pipes = subprocess.PIPE
    with subprocess.Popen(words, stdin=pipes, stdout=pipes, stderr=subprocess.DEVNULL, env=environment()) as server:

        def send(message: str) -> Any:
            assert server.stdin and server.stdout
            server.stdin.write(message.encode() + b"\n")
            server.stdin.flush()
            return next(it for it in map(json.loads, server.stdout) if "id" in it) if '"id"' in message else None

        yield send
        server.kill()


@contextmanager
def over_http(words: list[str], revision: str) -> Iterator[Send]:
    headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
    with serving(words, PORT) as url:

        def send(message: str) -> Any:
            sent = json.loads(message)
            routing = {"mcp-protocol-version": revision, "mcp-method": sent["method"]}
            routing |= {"mcp-name": sent["params"]["name"]} if sent["method"] == "tools/call" else {}
            try:
                reply = urllib.request.urlopen(urllib.request.Request(url, message.encode(), headers | routing))
            except urllib.error.HTTPError as refusal:
                reply = refusal
            if session := reply.headers["mcp-session-id"]:
                headers["mcp-session-id"] = session
            lines = [line.removeprefix(b"data: ") for line in reply.read().splitlines()]
            return next((json.loads(line) for line in reversed(lines) if line.startswith(b"{")), None)

        yield send


def repeats(exchanges: list[dict[str, str]], words: list[str], revision: str) -> bool:
    """Whether the finding's own requests bring the same last reply."""
    with over_http(words, revision) if str(PORT) in words else over_stdio(words) as send:
        if revision < "2026":
            hello = {"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "raw", "version": "1"}}
            send(json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}))
            send('{"jsonrpc": "2.0", "method": "notifications/initialized"}')
        replies = [send(exchange["request"]) for exchange in exchanges]
    return bool(replies[-1] == json.loads(exchanges[-1]["reply"].splitlines()[-1]))


def row(name: str, folder: Path) -> list[object]:
    (command, allowed), data = SERVERS[name], folder / "data"
    words = anew(command, data)
    to = [f"http://127.0.0.1:{PORT}/mcp", "--start", shlex.join(words)] if str(PORT) in words else ["--", *words]
    options = ["--seed", "1", "--cases", "50", "--rate", "5000", "--report", "r.json", *allowed]
    run = measure([gatevet(), "fuzz", *options, *to], folder)
    report = json.loads((folder / "r.json").read_text())
    server, findings = report["servers"][0], [it for it in report["results"] if it["status"] == "fail"]
    lost = [it for it in findings if not repeats(it["evidence"]["exchanges"], anew(command, data), server["revision"])]
    for finding in lost:
        print(name, "does not repeat:", finding, file=sys.stderr)
    reached = sum(tool["valid_accepted"] > 0 for tool in report["coverage"])
    rules = Counter(f"`{it['rule']}` ({it['level']})" for it in findings)
    return [
        name,
        f"{server['tool_calls']:,} in {run.seconds:.0f} s" + ("" if report["complete"] else ", cut short"),
        f"{reached} of {len(report['coverage'])}",
        "; ".join(f"{rule} on {count}" for rule, count in rules.items()) or "none",
        f"{len(findings) - len(lost)} of {len(findings)}",
    ]


if __name__ == "__main__":
    isolate()
    with tempfile.TemporaryDirectory() as scratch:
        rows = [row(name, Path(scratch)) for name in sys.argv[2:] or SERVERS]
    table(["server", "calls", "tools that accepted one", "findings, by tools", "repeated by raw calls"], rows)
