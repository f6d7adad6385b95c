"""How the policy grid's cost grows with the number of identities. Usage: policy.py PATH_OF_GATEVET"""

import json
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from common import Run, gatevet, measure, median, table

TOOLS = [f"read_{number:03}" for number in range(500)]
SIZES = (5, 50)
RUNS = 3


def tools_of(identity: int) -> list[str]:
    """About half of the tools, and other ones for each identity."""
    return [name for number, name in enumerate(TOOLS) if (number // (identity // 2 + 1) + identity) % 2 == 0]


def token_of(identity: int) -> str:
    return f"benchmark-token-{identity:02}-for-the-grid"


POLICY = {
    f"Bearer {token_of(identity)}": {
        name: {"name": name, "inputSchema": {"type": "object"}} for name in tools_of(identity)
    }
    for identity in range(max(SIZES))
}


class Gateway(BaseHTTPRequestHandler):
    """Enforces POLICY, and does nothing else."""

    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        tools = POLICY.get(self.headers.get("authorization", ""))
        if tools is None or "id" not in request:
            self.reply(401 if tools is None else 202, b"")
            return
        result: object = None
        match request["method"]:
            case "initialize":
                about = {"name": "grid", "version": "1"}
                result = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": about}
            case "ping":
                result = {}
            case "tools/list":
                result = {"tools": list(tools.values())}
            case "tools/call" if request["params"]["name"] in tools:
                result = {"content": []}
        answer = {"error": {"code": -32602, "message": "Unknown tool"}} if result is None else {"result": result}
        self.reply(200, json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}).encode())

    def reply(self, status: int, body: bytes) -> None:
        self.send_response_only(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Server(ThreadingHTTPServer):
    request_queue_size = 256


def check(url: str, size: int, folder: Path) -> Run:
    identities = {f"user{n}": {"bearer": token_of(n), "tools": tools_of(n)} for n in range(size)}
    target = {"format": 1, "url": url, "protocol": "2025-11-25", "identities": identities, "reads": ["*"]}
    (folder / "gatevet.yaml").write_text(json.dumps(target))
    options = ["--profile", "policy", "--rule", "policy.*", "--allow-disruption", "--report", "report.json"]
    run = median([measure([gatevet(), "check", *options], cwd=folder) for _ in range(RUNS)])
    if run.code != 0 or f"{size} identities, {len(TOOLS)} tools" not in run.output:
        sys.exit(run.output)
    return run


def main() -> None:
    with Server(("127.0.0.1", 0), Gateway) as server, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        runs = {size: check(f"http://127.0.0.1:{server.server_port}/mcp", size, Path(folder)) for size in SIZES}
        server.shutdown()
    figures = {
        size: (sum(len(TOOLS) - len(tools_of(n)) for n in range(size)), run.seconds, run.cpu_seconds, run.peak_mib)
        for size, run in runs.items()
    }
    rows: list[list[object]] = [[size, *(f"{round(figure, 2):g}" for figure in figures[size])] for size in SIZES]
    rows.append(["ratio", *(f"{large / small:.1f}" for small, large in zip(*figures.values(), strict=True))])
    table(["identities", "hidden cells", "seconds", "gatevet's CPU seconds", "peak MiB"], rows)


if __name__ == "__main__":
    main()
