format: 1
url: http://127.0.0.1:8080/sse
start: python/bin/python sdk/server.py sse
