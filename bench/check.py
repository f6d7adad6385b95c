"""`gatevet check` beside the official conformance suite, on one HTTP server."""

import tempfile
from pathlib import Path

from common import Command, Run, free_port, gatevet, inert, measure, median, program, serving, table

ROUNDS = 5


def main() -> None:
    port = free_port()
    with serving(inert("http", str(port)), port) as url, tempfile.TemporaryDirectory() as scratch:
        commands: dict[str, Command] = {
            "gatevet check": [gatevet(), "check", url, "--seed", "1"],
            "official suite": [program("conformance"), "server", "--url", url, "--requirements", "2025-11-25"],
        }
        runs: dict[str, list[Run]] = {name: [] for name in commands}
        # They take turns, after one round that warms the server and the disk cache.
        for _ in range(1 + ROUNDS):
            for name, command in commands.items():
                runs[name].append(measure(command, Path(scratch)))
    medians = {name: median(all_runs[1:]) for name, all_runs in runs.items()}
    for name, run in medians.items():
        if run.code not in (0, 1) or "pass" not in run.output:
            raise SystemExit(f"{name} gave no verdict:\n{run.output}")
    ours, theirs = medians.values()
    rows = [
        [name, f"{run.seconds:.3f} s", f"{run.cpu_seconds:.3f} s", f"{run.peak_mib:.1f} MiB"]
        for name, run in medians.items()
    ]
    ratios = [theirs.seconds / ours.seconds, theirs.cpu_seconds / ours.cpu_seconds, theirs.peak_mib / ours.peak_mib]
    table(["", "wall time", "CPU time", "peak memory"], [*rows, ["ratio", *(f"1/{it:.1f}" for it in ratios)]])


if __name__ == "__main__":
    main()
