format: 1
command: [dbhub, --transport, stdio, --dsn, "sqlite:///:memory:"]
profiles: [strict]
bindings:
  db_query: {tool: execute_sql}
fixtures:
  non_finite_calls:
    - {call: db_query, args: {sql: select 1e999 as x}, gives: [Infinity]}
