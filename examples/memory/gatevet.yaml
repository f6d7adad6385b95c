format: 1
command: [mcp-server-memory]
specs: [no-lost-writes.yaml]
