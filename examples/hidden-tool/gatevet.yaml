format: 1
url: http://127.0.0.1:8765/mcp
start: python3 server.py 8765
env:
  MANAGER_TOKEN: {env: MANAGER_TOKEN}
  CLERK_TOKEN: {env: CLERK_TOKEN}
profiles: [policy]
identities:
  manager: {bearer: {env: MANAGER_TOKEN}, tools: ["*"]}
  clerk: {bearer: {env: CLERK_TOKEN}, tools: [list_orders]}
examples:
  refund_order: {order: 1}
allow: {writes: true}
