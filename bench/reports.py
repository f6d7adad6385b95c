"""CPU time, memory and size of each format, of a merge and of a diff, as a report grows tenfold."""

import json
import sys
import tempfile
from pathlib import Path

from common import Command, gatevet, measure, median, table

RULES = 20
SHARDS = 4
REPEATS = 3
SIZES = (10_000, 100_000)


def result(rule: int, tool: int) -> dict[str, object]:
    """One in twenty is a failure, with an exchange."""
    named: dict[str, object] = {"rule": f"p.rule-{rule}", "profile": "p", "level": "must", "subject": f"tool_{tool}"}
    if tool % 20:
        return named | {"status": "pass", "message": ""}
    evidence = {"exchanges": [{"request": "q" * 200, "reply": "r" * 400}], "replay": "gatevet check"}
    return named | {"status": "fail", "message": "it was accepted", "evidence": evidence}


def report(size: int, most: int, shard: int | None = None) -> str:
    """`size` results on tools whose one argument is at most `most`."""
    tools = range(size // RULES)
    schema = {"type": "object", "properties": {"limit": {"type": "integer", "maximum": most}}}
    listed = [{"name": f"tool_{tool}", "inputSchema": schema} for tool in tools]
    server = dict.fromkeys(("target", "transport", "revision", "name", "version"), "x")
    return json.dumps(
        {
            "format": 1,
            "complete": True,
            "verdict": "fail",
            "seed": 0,
            "shard": None if shard is None else {"index": shard + 1, "count": SHARDS},
            "servers": [{**server, "tools": listed, "tool_calls": size}],
            "results": [
                result(rule, tool) for rule in range(RULES) for tool in tools if shard in (None, rule % SHARDS)
            ],
        }
    )


def figures(folder: Path, arguments: Command, output: str | None) -> str:
    run = median([measure([gatevet(), *arguments], folder) for _ in range(REPEATS)])
    if run.code != 1:
        sys.exit(f"{arguments} exited with {run.code}, not with findings:\n{run.output}")
    size = f", {(folder / output).stat().st_size / 1e6:.2f} MB written" if output else ""
    return f"{run.cpu_seconds:.2f} s, {run.peak_mib:.0f} MiB{size}"


def column(size: int) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        parts = {f"{shard}.json": report(size, 100, shard) for shard in range(SHARDS)}
        for name, text in {"old.json": report(size, 100), "new.json": report(size, 50), **parts}.items():
            (folder / name).write_text(text)
        outputs = {f"convert to `.{end}`": f"out.{end}" for end in ("json", "xml", "sarif", "md", "html")}
        return {
            **{job: figures(folder, ["report", "old.json", "--report", out], out) for job, out in outputs.items()},
            "merge four shards": figures(folder, ["report", *parts, "--report", "out.json"], "out.json"),
            "diff, with every tool's schema broken": figures(folder, ["diff", "old.json", "new.json"], None),
        }


if __name__ == "__main__":
    columns = [column(size) for size in SIZES]
    head = ["job", *(f"{size:,} results, {size // RULES:,} tools" for size in SIZES)]
    table(head, ([job, *(each[job] for each in columns)] for job in columns[0]))
