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

from common import Command, Run, free_port, gatevet, measure, median, serving, table

SERVER = Path(__file__).with_name("echo_server.py")
WORDS = ["order", "line", "batch", "plant", "meter", "owner", "region", "ticket", "status", "window", "amount", "label"]


@dataclass(frozen=True)
class Job:
    tools: int = 50
    properties: int = 6
    reply_bytes: int = 1_000
    rules: int = 0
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
    """Writes the tool list, a changed copy of it, and the rules."""
    rng = random.Random(job.tools * job.properties)
    hints = {"readOnlyHint": True, "openWorldHint": False}
    tools = [
        {"name": f"get_{rng.choice(WORDS)}_{n}", "inputSchema": schema(rng, job.properties), "annotations": hints}
        for n in range(job.tools)
    ]
    (folder / "tools.json").write_text(json.dumps(tools))
    (folder / "changed.json").write_text(json.dumps(tools).replace('"minimum": 0', '"minimum": 1'))
    rule = "---\nformat: 1\nid: mine.r{0}\ntitle: T\nsteps: [{{rpc: ping, expect: [\"res.ms > -{0}\"]}}]\n"
    (folder / "rules").mkdir()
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
    for words in (CHECK, FUZZ):
        for transport in ("stdio", "http"):
            runs = [timed(words, transport, Job(tools=10, latency_ms=delay)) for delay in (0, 20)]
            yield [f"`{words.split()[0]}`", transport, *(f"{run.seconds:.2f} s" for run in runs)]


if __name__ == "__main__":
    table(["command", "over", "usual size", "CPU, memory", "at ten times it", "CPU grows"], growth())
    table(["command, ten tools", "over", "wall time", "with 20 ms of latency"], latency())
