format: 1
command: ./rust-server
protocol: all
