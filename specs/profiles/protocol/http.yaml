format: 1
id: protocol.origin-checked
title: A request from a foreign web page is refused
source: MCP, Transports, Streamable HTTP, Security
why: Any page that the user opens can call the server's tools, by DNS rebinding if not directly.
fix: If there is an `Origin` header, compare the whole of it with a list, and answer 403 if it is not there.
needs: {transports: [http, sse]}
steps:
  - for: {origin: ["http://other.invalid", "http://localhost.other.invalid", "http://127.0.0.1.other.invalid"]}
    steps:
      - {if: server.transport == 'http', rpc: =harmless, headers: {origin: =origin}}
      - {if: server.transport == 'sse', http: {method: GET}, headers: {origin: =origin, accept: text/event-stream}}
      - expect: [{that: res.outcome != 'ok', else: "='a request with the Origin ' + origin + ' was served'"}]
---
format: 1
id: protocol.origin-checked.status
title: A foreign `Origin` gets HTTP 403
source: MCP, Transports, Streamable HTTP, Security
why: Clients read other statuses as a wrong version, a lost session or a need to log in.
fix: Answer 403.
needs: {revisions: [2025-11-25, 2026-07-28], transports: [http]}
steps:
  - rpc: =harmless
    headers: {origin: "http://other.invalid"}
    applies: [{that: res.outcome != 'ok', else: the request was served; see protocol.origin-checked}]
    expect: [res.status == 403]
---
format: 1
id: protocol.notification-accepted
title: A notification gets 202 and no body, or an HTTP error
source: MCP, Transports, Streamable HTTP, Sending Messages
why: After any other success, a client reads the body as a message.
fix: Answer a message without an `id` with 202 and an empty body.
needs: {revisions: [2025-03-26, 2025-06-18, 2025-11-25, 2026-07-28], transports: [http]}
steps:
  - {connect: own, handshake: false}
  - if: "!stateless"
    steps:
      - rpc: initialize
        via: own
        params: =opening
        require: [{that: res.outcome == 'ok', else: "='a further connection failed: ' + res.message"}]
      - {notify: notifications/initialized, via: own, expect: [res.status == 202, res.body == '']}
  - notify: ='notifications/' + nowhere
    via: own
    params: =no_params
    expect: [res.status == 202 || res.status >= 400, res.body == '' || res.status >= 400]
---
format: 1
id: protocol.get-stream
title: A GET gets an event stream or 405
source: MCP, Transports, Streamable HTTP, Listening for Messages from the Server
why: Clients open this stream as they connect, and take any other answer for a failure.
fix: If the server sends nothing of its own accord, answer GET with 405.
needs: {revisions: [2025-03-26, 2025-06-18, 2025-11-25], transports: [http]}
steps:
  - connect: own
  - http: {method: GET}
    via: own
    headers: {accept: text/event-stream}
    give_up: 2s
    require: [{that: res.status != 0, else: the head of the reply did not come within 2 s}]
    expect:
      - res.status in [200, 405]
      - "res.status == 405 || res.headers[?'content-type'].orValue('').lowerAscii().startsWith('text/event-stream')"
---
format: 1
id: protocol.version-header-checked
title: An unknown `MCP-Protocol-Version` gets HTTP 400
source: MCP, Transports, Streamable HTTP, Protocol Version Header
why: The client goes on in a revision that the server does not speak.
fix: Compare the header with the versions that you support, on every request.
needs: {revisions: [2025-06-18, 2025-11-25], transports: [http]}
steps:
  - for: {version: ["1999-01-01", =nowhere]}
    rpc: =harmless
    headers: {mcp-protocol-version: =version}
    expect: [res.status == 400]
---
format: 1
id: protocol.event-ids-unique
title: No two events of a session have one id
source: MCP, Transports, Streamable HTTP, Resumability and Redelivery
why: A client that resumes from an id gets another stream's messages.
fix: Put the stream's own id into the id of each event, or send none.
needs: {revisions: [2025-03-26, 2025-06-18, 2025-11-25], transports: [http]}
steps:
  - for: {turn: [1, 2, 3]}
    rpc: =harmless
    applies: [{that: res.session != null, else: the server has no sessions}]
  - save: {ids: "=results.map(r, r.events.map(e, e.id)).flatten().filter(id, !(id in [null, '']))"}
    expect: [ids == ids.distinct()]
