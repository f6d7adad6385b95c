format: 1
url: http://127.0.0.1:8080/mcp
start: supergateway --stdio mcp-server-memory --outputTransport streamableHttp --port 8080
env: {MEMORY_FILE_PATH: SCRATCH/memory.jsonl}
# It starts a process for every request, so no tool is called.
concurrency: 2
writes: ["*"]
