"""What the benchmarks share: finding programs, running servers, measuring a command and printing a table.

GATEVET_SERVERS names the folder that `.ci/install` filled, and GATEVET_SHARED the one that holds `bench/inert.js`.
"""

import os
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


def gatevet() -> Path:
    """The binary that the command line names."""
    if len(sys.argv) < 2 or not Path(sys.argv[1]).is_file():
        sys.exit(f"usage: {sys.argv[0]} PATH_OF_GATEVET")
    return Path(sys.argv[1]).resolve()


def installed(variable: str, path: str) -> Path:
    """A path under the folder that an environment variable names."""
    if variable not in os.environ:
        sys.exit(f"{variable} is not set; see .ci/run")
    found = Path(os.environ[variable]).resolve() / path
    if not found.exists():
        sys.exit(f"{found} is missing")
    return found


def program(name: str) -> Path:
    return installed("GATEVET_SERVERS", f"bin/{name}")


def environment() -> dict[str, str]:
    """This process's environment, with the installed programs and npm packages in reach."""
    if "GATEVET_SERVERS" not in os.environ:
        return dict(os.environ)
    path = f"{installed('GATEVET_SERVERS', 'bin')}{os.pathsep}{os.environ['PATH']}"
    return {**os.environ, "PATH": path, "NODE_PATH": str(installed("GATEVET_SERVERS", "node_modules"))}


def inert(*arguments: str | Path) -> list[str | Path]:
    """The command of the inert ten-tool server: `stdio [LOG]` or `http PORT [LOG]`."""
    return [program("node"), installed("GATEVET_SHARED", "bench/inert.js"), *arguments]


def isolate() -> None:
    """Goes on in a network that has only loopback, since supergateway listens on every interface."""
    if "GATEVET_ISOLATED" not in os.environ:
        again = ["sh", "-ec", 'ip link set lo up; GATEVET_ISOLATED=1 exec "$@"', "sh", sys.executable, *sys.argv]
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", *again])


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def serving(command: Command, port: int) -> Iterator[str]:
    """Runs an HTTP server, gives its `/mcp` URL once it listens, and then ends its process group."""
    with subprocess.Popen(
        command, env=environment(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    ) as server:
        try:
            deadline = time.monotonic() + 60
            while not _listens(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"nothing listens on port {port} after starting {command[0]}")
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    peak_mib: float
    code: int
    output: str


def measure(command: Command, cwd: Path | None = None) -> Run:
    """Runs a command to its end. `output` is its stdout and stderr.

    GNU time takes the readings: a child of this process would count Python's memory as its own.
    """
    with tempfile.NamedTemporaryFile("r") as readings, tempfile.TemporaryFile("w+", errors="replace") as output:
        timed: Command = ["time", "--quiet", "--format=%M %U %S", f"--output={readings.name}", *command]
        start = time.perf_counter()
        ended = subprocess.run(
            timed, cwd=cwd, env=environment(), stdin=subprocess.DEVNULL, stdout=output, stderr=output, check=False
        )
        seconds = time.perf_counter() - start
        kib, user, system = map(float, readings.read().split())
        output.seek(0)
        return Run(seconds, user + system, kib / 1024, ended.returncode, output.read())


def median(runs: Sequence[Run]) -> Run:
    """The median of each figure, with the last run's code and output."""
    return Run(
        statistics.median(run.seconds for run in runs),
        statistics.median(run.cpu_seconds for run in runs),
        statistics.median(run.peak_mib for run in runs),
        runs[-1].code,
        runs[-1].output,
    )


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table."""
    for row in [head, ["---"] * len(head), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")
    print()
