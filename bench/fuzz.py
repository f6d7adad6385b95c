"""The fuzzer's speed beside mcp-assert, its memory, and the rare faults that it finds.

usage: fuzz.py PATH_OF_GATEVET [speed] [memory] [faults]
"""

import json
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common import (
    Command,
    environment,
    free_port,
    gatevet,
    inert,
    measure,
    program,
    serving,
    table,
)

REPEATS = 3
SEEDS = 20
SAVED = Path(__file__).resolve().parent.parent / "cases/saved/upstream"
Client = Callable[[str, Command], Command]


@dataclass(frozen=True)
class Logged:
    """What the inert server saw."""

    calls: int
    rate: float
    accepted: float
    tools: int


def ours(*options: str) -> Client:
    return lambda transport, to: [
        gatevet(),
        *("fuzz", "--allow-tool", "*", *options),
        *(["--env", "NODE_PATH", "--"] if transport == "stdio" else []),
        *to,
    ]


def peer(*options: str) -> Client:
    return lambda transport, to: [
        *(program("mcp-assert"), "fuzz", "--transport", transport),
        *("--server", shlex.join(map(str, to)), *options),
    ]


def logged(client: Client, transport: str) -> Logged:
    with tempfile.TemporaryDirectory() as folder:
        log, port = Path(folder) / "log", free_port()
        if transport == "stdio":
            measure(client(transport, inert("stdio", log)), Path(folder))
        else:
            with serving(inert("http", str(port), log), port) as url:
                measure(client(transport, [url]), Path(folder))
        calls = [json.loads(line) for line in log.read_bytes().splitlines()]
    accepted = [call["name"] for call in calls if call["ok"]]
    rate = 1000 * len(calls) / (calls[-1]["t"] - calls[0]["t"])
    return Logged(len(calls), rate, len(accepted) / len(calls), len(set(accepted)))


def bare_pipe(calls: int = 200_000) -> float:
    """The most that the server can do over stdio: one small call, written ahead of it, with the log on."""
    params = {"name": "search_documents", "arguments": {"query": "a"}}
    line = (
        json.dumps(
            {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        )
        + "\n"
    )
    with tempfile.NamedTemporaryFile() as log:
        began = time.perf_counter()
        subprocess.run(
            inert("stdio", log.name),
            input=line.encode() * calls,
            env=environment(),
            capture_output=True,
            check=True,
        )
        return calls / (time.perf_counter() - began)


def speed() -> None:
    clients = {
        "mcp-assert fuzz": peer(),
        "mcp-assert fuzz --runs 1000": peer("--runs", "1000"),
        "gatevet fuzz": ours(),
        "gatevet fuzz --mode valid": ours("--mode", "valid"),
        "gatevet fuzz --cases 10000": ours("--cases", "10000"),
    }
    rows = []
    for transport in ["stdio", "http"]:
        for name, client in clients.items():
            runs = [logged(client, transport) for _ in range(REPEATS)]
            rate, last = statistics.median(run.rate for run in runs), runs[-1]
            rows.append(
                [
                    transport,
                    f"`{name}`",
                    last.calls,
                    f"{rate:,.0f}",
                    f"{last.accepted:.0%}",
                    last.tools,
                ]
            )
    table(
        [
            "transport",
            "command",
            "calls",
            "calls a second",
            "accepted",
            "tools reached",
        ],
        rows,
    )
    print(f"A bare pipe: {bare_pipe():,.0f} calls a second\n")


def memory() -> None:
    rows = []
    for cases in [10_000, 100_000]:
        port = free_port()
        # Over stdio the reading would be that of the larger process, which is the server.
        with (
            tempfile.TemporaryDirectory() as folder,
            serving(inert("http", str(port)), port) as url,
        ):
            run = measure(
                ours("--cases", str(cases), "--report", "r.json")("http", [url]),
                Path(folder),
            )
            calls = json.loads((Path(folder) / "r.json").read_text())["servers"][0][
                "tool_calls"
            ]
        rows.append([f"{calls:,}", f"{run.peak_mib:.1f}"])
    table(["calls", "peak MiB"], rows)


def faults() -> None:
    rows = []
    for path in sorted(SAVED.glob("rare-*.json")):
        least, found, shrunk = json.loads(path.read_text()), 0, 0
        tool = least["steps"][-1]["call"]
        # The other tools' calls are the same with or without these, so leaving them out only saves time.
        tools = "*_basket" if tool.endswith("_basket") else tool
        for seed in range(SEEDS):
            with tempfile.TemporaryDirectory() as folder:
                server: Command = [
                    gatevet(),
                    "mock",
                    "upstream",
                    "--stdio",
                    "--fault",
                    path.stem,
                ]
                measure(
                    ours("--seed", str(seed), "--tool", tools)("stdio", server),
                    Path(folder),
                )
                cases = [
                    json.loads(case.read_text())
                    for case in Path(folder).glob("gatevet-cases/*")
                ]
            found += [case["rule"] for case in cases] == [least["rule"]]
            shrunk += [case["steps"] for case in cases] == [least["steps"]]
        rows.append([f"`{path.stem}`", len(least["steps"]), found, shrunk])
    table(
        [
            "fault",
            "calls in the minimum",
            f"found, of {SEEDS} seeds",
            "shrunk to the minimum",
        ],
        rows,
    )


if __name__ == "__main__":
    parts = {"speed": speed, "memory": memory, "faults": faults}
    for part in sys.argv[2:] or parts:
        parts[part]()
