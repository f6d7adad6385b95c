format: 1
command: node sdk/server.mts
protocol: all
