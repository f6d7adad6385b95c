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
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import Command, environment, free_port, gatevet, inert, measure, program, serving, table

REPEATS = 5
SEEDS = 20
SAVED = Path(__file__).resolve().parent.parent / "cases/saved/upstream"
SMALL_CALL = json.dumps(
    {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "search_documents", "arguments": {"query": "a"}},
    }
)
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
    with tempfile.NamedTemporaryFile() as log:
        began, lines = time.perf_counter(), f"{SMALL_CALL}\n".encode() * calls
        subprocess.run(inert("stdio", log.name), input=lines, env=environment(), capture_output=True, check=True)
        return calls / (time.perf_counter() - began)


def wrk() -> float:
    """The most that it can do over HTTP: the same call on 64 connections, with the log on."""
    with tempfile.TemporaryDirectory() as folder:
        script, log, port = Path(folder, "post.lua"), Path(folder, "log"), free_port()
        script.write_text(f"wrk.method = 'POST'\nwrk.body = '{SMALL_CALL}'\n")
        with serving(inert("http", str(port), log), port) as url:
            run = measure([program("wrk"), "-t1", "-c64", "-d3s", "-s", script, url])
        return log.read_bytes().count(b"\n") / run.seconds


def speed() -> None:
    clients = {
        "mcp-assert fuzz": peer(),
        "gatevet fuzz": ours(),
        "gatevet fuzz --mode valid": ours("--mode", "valid"),
        "mcp-assert fuzz --runs 1000": peer("--runs", "1000"),
        "gatevet fuzz --cases 10000": ours("--cases", "10000"),
    }
    rows: list[list[object]] = []
    for transport, limiter, bare in [("stdio", "a bare pipe", bare_pipe), ("http", "wrk", wrk)]:
        # They take turns, so that all meet the same machine.
        rounds = [({name: logged(it, transport) for name, it in clients.items()}, bare()) for _ in range(REPEATS)]
        rates = {name: statistics.median(runs[name].rate for runs, _ in rounds) for name in clients}
        limit = statistics.median(limit for _, limit in rounds)
        for name, last in rounds[-1][0].items():
            shares = [f"{rates[name] / rates['mcp-assert fuzz']:.1f}x", f"{rates[name] / limit:.0%}"]
            reach = [f"{last.accepted:.0%}", last.tools]
            rows.append([transport, f"`{name}`", f"{last.calls:,}", f"{rates[name]:,.0f}", *shares, *reach])
        rows.append([transport, limiter, "", f"{limit:,.0f}", "", "100%", "", ""])
    table(["over", "client", "calls", "a second", "ratio", "of the limit", "accepted", "tools reached"], rows)


def memory() -> None:
    rows = []
    for cases in [10_000, 100_000]:
        port = free_port()
        # Over stdio the reading would be that of the larger process, which is the server.
        with tempfile.TemporaryDirectory() as folder, serving(inert("http", str(port)), port) as url:
            run = measure(ours("--cases", str(cases), "--report", "r.json")("http", [url]), Path(folder))
            calls = json.loads((Path(folder) / "r.json").read_text())["servers"][0]["tool_calls"]
        rows.append([f"{calls:,}", f"{run.peak_mib:.1f}"])
    table(["calls", "peak MiB"], rows)


def saved_by(fault: str, seed: int) -> list[Any]:
    with tempfile.TemporaryDirectory() as folder:
        server: Command = [gatevet(), "mock", "upstream", "--stdio", "--fault", fault]
        measure(ours("--seed", str(seed))("stdio", server), Path(folder))
        return [json.loads(case.read_text()) for case in Path(folder).glob("gatevet-cases/*")]


def faults() -> None:
    tallies: dict[tuple[int, int], list[str]] = {}
    with ThreadPoolExecutor(2) as pool:
        for path in sorted(SAVED.glob("rare-*.json")):
            least, runs = json.loads(path.read_text()), list(pool.map(saved_by, [path.stem] * SEEDS, range(SEEDS)))
            found, shrunk = (sum([it[key] for it in run] == [least[key]] for run in runs) for key in ("rule", "steps"))
            tallies.setdefault((found, shrunk), []).append(f"`{path.stem}`")
    rows = [[len(names) if len(names) > 3 else ", ".join(names), *tally] for tally, names in tallies.items()]
    table(["faults", f"found as one finding, of {SEEDS} seeds", "shrunk to the minimum"], rows)


if __name__ == "__main__":
    parts = {"speed": speed, "memory": memory, "faults": faults}
    for part in sys.argv[2:] or parts:
        parts[part]()
