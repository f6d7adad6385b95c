format: 1
command: mcp-server-filesystem sdk
