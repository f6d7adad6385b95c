format: 1
command: mcp-server-time --local-timezone UTC
