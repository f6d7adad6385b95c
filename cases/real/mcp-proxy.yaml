format: 1
url: http://127.0.0.1:8080/mcp
start: mcp-proxy --host 127.0.0.1 --port 8080 -- mcp-server-filesystem sdk
