format: 1
id: protocol.session-id-visible
title: A session id holds only visible ASCII
source: MCP, Transports, Streamable HTTP, Session Management
why: Clients and proxies trim or refuse other characters, and the session is lost.
fix: Use only the characters 0x21 to 0x7E, as a UUID does.
needs: {revisions: [2025-03-26, 2025-06-18, 2025-11-25], transports: [http]}
steps:
  - rpc: =harmless
    applies: [{that: res.session != null, else: the server has no sessions}]
    expect: ["res.session.matches('^[!-~]+$')"]
---
format: 1
id: protocol.session-id-unguessable
extends: protocol.session-id-visible
title: Session ids are long, and differ
level: should
source: MCP, Transports, Streamable HTTP, Session Management
why: Whoever guesses an id takes over the session.
fix: Draw each id from a secure random source.
steps:
  - rpc: =harmless
    save: {first: =res.session}
    applies: [{that: first != null, else: the server has no sessions}]
  - connect: own
  - {rpc: =harmless, via: own, expect: [res.session != first, size(first) >= 16]}
---
format: 1
id: protocol.session-required
extends: protocol.session-id-visible
title: A request with no session id gets 400, and one with an unknown id 404
level: should
source: MCP, Transports, Streamable HTTP, Session Management
why: After the server restarts, only a 404 tells a client to start a new session.
fix: Answer 400 if the header is missing, and 404 if it names no live session.
steps:
  - {rpc: =harmless, applies: [{that: res.session != null, else: the server has no sessions}]}
  - {rpc: =harmless, headers: {mcp-session-id: null}, expect: [res.status == 400]}
  # A server that cannot read the id at all may call it a bad request, so this one has a common form.
  - rpc: =harmless
    headers: {mcp-session-id: 00000000-0000-4000-8000-000000000000}
    expect: [res.status == 404]
---
format: 1
id: protocol.ended-session-gone
extends: protocol.session-id-visible
title: A session that has ended gets HTTP 404
source: MCP, Transports, Streamable HTTP, Session Management
why: Only a 404 tells the client to start a new session.
fix: After a DELETE, answer 404 to that id. If sessions cannot be ended, answer the DELETE with 405.
steps:
  - {rpc: =harmless, applies: [{that: res.session != null, else: the server has no sessions}], save: {main: =res.session}}
  - connect: own
  - rpc: =harmless
    via: own
    require: [{that: res.session != main, else: all clients share one session; see protocol.session-id-unguessable}]
  - http: {method: DELETE}
    via: own
    applies: [{that: res.outcome == 'ok', else: the server does not let a client end its session}]
  # The session may be torn down just after the DELETE is answered.
  - {rpc: =harmless, via: own, give_up: 1s}
  - if: res.status != 404
    steps: [{wait: 100ms}, {rpc: =harmless, via: own}]
  - expect: [res.status == 404]
