format: 1
url: http://127.0.0.1:8080/mcp
start: node sdk/server.mts 8080
protocol: all
