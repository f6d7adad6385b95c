"""Times every subcommand and transport at a usual size and at ten times it, and with latency added.

usage: scaling.py PATH_OF_GATEVET
"""

import json
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.request import urlopen

from common import Command, Run, free_port, gatevet, measure, median, program, serving, table

SERVER = Path(__file__).with_name("echo_server.py")
WORDS = ["order", "line", "batch", "plant", "meter", "owner", "region", "ticket", "status", "window", "amount", "label"]


@dataclass(frozen=True)
class Job:
    tools: int = 50
    properties: int = 6
    reply_bytes: int = 1_000
    rules: int = 0
    cases: int = 0
    latency_ms: int = 0


def schema(rng: random.Random, properties: int, depth: int = 2) -> dict[str, object]:
    makers: list[Callable[[], dict[str, object]]] = [
        lambda: {"type": "string", "maxLength": rng.randint(5, 200)},
        lambda: {"type": "string", "format": rng.choice(["date-time", "uuid", "email"])},
        lambda: {"type": "string", "pattern": "^[a-z]{2,8}-[0-9]+$"},
        lambda: {"type": "integer", "minimum": 0, "maximum": rng.randint(1, 10_000)},
        lambda: {"enum": rng.sample(WORDS, 3)},
        lambda: {"type": "boolean"},
        lambda: {"type": "array", "items": {"type": "number"}, "maxItems": 20},
        lambda: schema(rng, 3, depth - 1) if depth else {"type": "null"},
    ]
    names = [f"{rng.choice(WORDS)}_{index}" for index in range(properties)]
    described = {name: {**rng.choice(makers)(), "description": f"The {name} to look for"} for name in names}
    return {"type": "object", "properties": described, "required": names[:2]}


def prepare(job: Job, folder: Path) -> None:
    """Writes the tool list, a changed copy of it, the rules and the saved cases."""
    rng = random.Random(job.tools * job.properties)
    hints = {"readOnlyHint": True, "openWorldHint": False}
    tools = [
        {"name": f"get_{rng.choice(WORDS)}_{n}", "inputSchema": schema(rng, job.properties), "annotations": hints}
        for n in range(job.tools)
    ]
    (folder / "tools.json").write_text(json.dumps(tools))
    (folder / "changed.json").write_text(json.dumps(tools).replace('"minimum": 0', '"minimum": 1'))
    rule = '---\nformat: 1\nid: mine.r{0}\ntitle: T\nsteps: [{{rpc: ping, expect: ["res.ms > -{0}"]}}]\n'
    (folder / "rules").mkdir()
    (folder / "cases").mkdir()
    for n in range(job.cases):
        steps = [{"call": tools[n % job.tools]["name"], "args": {"n": n}}]
        case = {"format": 1, "rule": "tools.survives-valid", "steps": steps}
        (folder / "cases" / f"{n}.json").write_text(json.dumps(case))
    for first in range(0, job.rules + 1, 100):
        text = "".join(rule.format(n + 1) for n in range(first, min(first + 100, job.rules + 1)))
        (folder / "rules" / f"{first}.yaml").write_text(text)


@contextmanager
def target(job: Job, folder: Path, transport: str) -> Iterator[Command]:
    server: Command = [sys.executable, SERVER, folder / "tools.json", str(job.reply_bytes), str(job.latency_ms)]
    if transport == "stdio":
        yield ["--", *server]
    elif transport == "file":
        yield []
    else:
        port = free_port()
        with serving([*server, str(port)], port) as url:
            yield [url.replace("/mcp", "/sse") if transport == "sse" else url]


def timed(words: str, transport: str, job: Job) -> Run:
    with tempfile.TemporaryDirectory() as name:
        prepare(job, folder := Path(name))
        with target(job, folder, transport) as address:
            run = median([measure([gatevet(), *words.split(), *address], folder) for _ in range(3)])
    if run.code not in (0, 1) or "INCOMPLETE" in run.output:
        sys.exit(f"{words} over {transport} ended with {run.code}:\n{run.output[-2000:]}")
    return run


CHECK, FUZZ = "check --seed 1 --spec rules", "fuzz --seed 1"
CASES = [
    *[(CHECK, transport, "tools", Job()) for transport in ("stdio", "http", "sse")],
    (CHECK, "stdio", "properties", Job(tools=10)),
    (CHECK, "http", "reply_bytes", Job(tools=5, reply_bytes=100_000)),
    (CHECK, "stdio", "rules", Job(tools=1, rules=200)),
    *[(FUZZ, transport, "tools", Job(tools=10)) for transport in ("stdio", "http", "sse")],
    (FUZZ, "stdio", "properties", Job(tools=5)),
    (FUZZ, "stdio", "reply_bytes", Job(tools=2, reply_bytes=100_000)),
    ("init --force", "stdio", "tools", Job(tools=200)),
    ("lint --tools tools.json", "file", "tools", Job(tools=200)),
    ("lint --tools tools.json", "file", "properties", Job()),
    ("generate --tools tools.json --count 100", "file", "tools", Job()),
    ("generate --tools tools.json --count 100", "file", "properties", Job()),
    ("diff tools.json changed.json", "file", "tools", Job()),
    ("diff tools.json changed.json", "file", "properties", Job(tools=10)),
    ("replay cases", "stdio", "cases", Job(tools=5, cases=100)),
    ("rules --spec rules", "file", "rules", Job(rules=200)),
]


def growth() -> Iterator[list[str]]:
    for words, transport, axis, job in CASES:
        size = getattr(job, axis)
        usual, large = timed(words, transport, job), timed(words, transport, replace(job, **{axis: size * 10}))
        figures = [f"{run.cpu_seconds:.2f} s, {run.peak_mib:.0f} MiB" for run in (usual, large)]
        ratio = large.cpu_seconds / max(usual.cpu_seconds, 0.01)
        yield [f"`{words.split()[0]}`", transport, f"{size:,} {axis.replace('_', ' ')}", *figures, f"{ratio:.1f}x"]


def latency() -> Iterator[list[str]]:
    """One run of each on ten tools over HTTP, at once and with 20 ms before every reply."""
    commands: dict[str, Command] = {
        "gatevet check": [gatevet(), "check", "--seed", "1"],
        "official suite": [program("conformance"), "server", "--requirements", "2025-11-25", "--url"],
        "gatevet fuzz": [gatevet(), "fuzz", "--seed", "1"],
        "mcp-assert fuzz": [program("mcp-assert"), "fuzz", "--transport", "http", "--server"],
    }
    for name, command in commands.items():
        row = [name]
        for delay in (0, 20):
            with tempfile.TemporaryDirectory() as scratch:
                prepare(job := Job(tools=10, latency_ms=delay), folder := Path(scratch))
                with target(job, folder, "http") as [url]:
                    seconds = measure([*command, url], folder).seconds
                    with urlopen(str(url).replace("/mcp", "/count")) as reply:
                        requests = int(reply.read())
            row.append(f"{seconds:.2f} s")
        yield [*row, f"{requests:,}", f"{requests / seconds:,.0f}"]


if __name__ == "__main__":
    table(["command", "over", "usual size", "CPU, memory", "at ten times it", "CPU grows"], growth())
    table(["client", "wall time", "with 20 ms of latency", "messages sent then", "a second"], latency())
