format: 1
url: http://127.0.0.1:8080/mcp
start: supergateway --stdio "mcp-server-filesystem sdk" --outputTransport streamableHttp --port 8080
