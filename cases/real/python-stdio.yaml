format: 1
command: python/bin/python sdk/server.py
