"""The official conformance suite on the bundled gateways, and beside gatevet on the faults of `mock upstream`.

It exits with 1 if a clean gateway fails a scenario that fits any server, or if the suite alone catches a fault.
"""

import json
import re
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import compress
from pathlib import Path
from urllib.parse import urlsplit

from common import gatevet, measure, program, table

REVISIONS = ["2025-11-25", "2026-07-28"]
PERSONAS = ["upstream", "scada", "aggregator", "relay", "wiki"]
FIT_ANY_SERVER = {
    "dns-rebinding-protection",
    "http-header-validation",
    "input-required-result-unsupported-methods",
    "ping",
    "server-initialize",
    "server-session-lifecycle",
    "server-sse-multiple-streams",
    "server-stateless",
    "tools-list",
}


@contextmanager
def mock(*arguments: str | Path) -> Iterator[str]:
    with subprocess.Popen([gatevet(), "mock", *arguments], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            yield server.stdout.readline().strip()
        finally:
            server.kill()


@contextmanager
def with_token(url: str, token: str) -> Iterator[str]:
    """A URL that adds a bearer token to each request, since the suite cannot."""
    address = urlsplit(url)

    def pump(source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data.replace(b" HTTP/1.1\r\n", f" HTTP/1.1\r\nauthorization: Bearer {token}\r\n".encode()))
            sink.shutdown(socket.SHUT_WR)

    def accept(listener: socket.socket) -> None:
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection((address.hostname, address.port or 80))
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=pump, args=pair, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, args=[listener], daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}{address.path}"


def official(url: str, revision: str) -> dict[tuple[str, str], bool]:
    """Whether each check passed, by scenario and id. Those that say they lack a fixture tool are left out."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--url", url, "--requirements", revision, "--timeout", "10000", "--output-dir", folder]
        measure([program("conformance"), "server", *options])
        passed: dict[tuple[str, str], bool] = {}
        for file in Path(folder).glob("*/checks.json"):
            scenario = re.sub(r"^server-|-\d{4}-\d\d-\d\dT.*", "", file.parent.name)
            for check in json.loads(file.read_text()):
                if check["status"] in ("SUCCESS", "FAILURE") and "Not testable" not in check.get("errorMessage", ""):
                    key = scenario, check["id"]
                    passed[key] = passed.get(key, True) and check["status"] == "SUCCESS"
        return passed


def clean_gateways() -> bool:
    rows = []
    for persona in PERSONAS:
        with tempfile.TemporaryDirectory() as folder, mock(persona, "--write-target", f"{folder}/target.yaml") as url:
            token = re.search(r"bearer: (\S+)", Path(folder, "target.yaml").read_text())
            with with_token(url, token[1] if token else "none") as logged_in:
                for revision in REVISIONS:
                    checks = official(logged_in if persona == "scada" else url, revision)
                    fitting = {key: passed for key, passed in checks.items() if key[0] in FIT_ANY_SERVER}
                    failed = [name for (_, name), passed in fitting.items() if not passed]
                    rows.append([persona, revision, str(len(fitting)), ", ".join(failed) or "none"])
    table(["gateway", "revision", "checks", "failed"], rows)
    return all(count != "0" and failed == "none" for _, _, count, failed in rows)


def suite_catches(fault: str, revision: str, usual: dict[tuple[str, str], bool]) -> bool:
    with mock("upstream", "--fault", fault) as url:
        return any(usual.get(key, True) and not passed for key, passed in official(url, revision).items())


def gatevet_catches(fault: str, revision: str) -> bool:
    """A server that the fault keeps from saying hello gives exit code 3."""
    with mock("upstream", "--fault", fault) as url:
        options = ["--protocol", revision, "--rule", "protocol.*", "--fail-on", "should", "--timeout", "2s"]
        return measure([gatevet(), "check", url, *options]).code in (1, 3)


def faults() -> bool:
    listed = measure([gatevet(), "mock", "upstream", "--list-faults"]).output.splitlines()
    names = [line.split()[0] for line in listed if "[protocol." in line]
    rows = []
    for revision in REVISIONS:
        with mock("upstream") as url:
            usual = official(url, revision)
        with ThreadPoolExecutor(3) as pool:
            theirs = set(compress(names, pool.map(partial(suite_catches, revision=revision, usual=usual), names)))
            ours = set(compress(names, pool.map(partial(gatevet_catches, revision=revision), names)))
        rows.append(
            [revision, str(len(names)), str(len(ours)), str(len(theirs)), ", ".join(sorted(theirs - ours)) or "none"]
        )
    table(["revision", "faults", "gatevet", "official suite", "official suite alone"], rows)
    return all(row[-1] == "none" for row in rows)


if __name__ == "__main__":
    parts = {"gateways": clean_gateways, "faults": faults}
    verdicts = [parts[name]() for name in sys.argv[2:] or parts]
    sys.exit(not all(verdicts))
