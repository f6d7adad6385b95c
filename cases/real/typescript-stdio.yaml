format: 1
command: node sdk/server.mts
