format: 1
url: http://127.0.0.1:8080/mcp
start: python/bin/python sdk/server.py streamable-http
protocol: 2025-11-25
