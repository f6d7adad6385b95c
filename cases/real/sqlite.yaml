format: 1
command: mcp-server-sqlite --db-path sqlite.db
