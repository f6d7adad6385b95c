format: 1
command: mcp-server-memory
env: {MEMORY_FILE_PATH: SCRATCH/memory.jsonl}
