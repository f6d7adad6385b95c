format: 1
id: protocol.any-id-served
title: Any string or integer will do as an id
source: MCP, Base Protocol, Requests
why: Clients choose their own ids, and the official ones start at 0.
fix: Tell a request from a notification by whether `id` is present, and keep the id as it is.
steps:
  - for: {id: [0, -7, 9007199254740991, "700001", "a \"b\" é"]}
    rpc: =harmless
    id: =id
    expect:
      - {that: res.outcome == 'ok', else: "='the request with the id ' + toJson(id) + ' was not served'"}
  # For `protocol.id-echoed`, as errors are often built elsewhere.
  - {for: {id: [700002, "700003"]}, rpc: =nowhere + '/method', id: =id}
---
format: 1
id: protocol.unknown-method
title: An unknown method gets the error -32601
source: JSON-RPC 2.0, section 5.1
why: It is how a client learns that a feature is missing, and falls back.
fix: Look the method up before validating anything else, and answer -32601 if there is none.
steps:
  - rpc: =nowhere + '/method'
    require: [{that: "!(res.status in [401, 403])", else: these credentials may use only known methods}]
    expect:
      - {that: res.outcome != 'ok', else: a method that does not exist was served}
      - res.code == -32601
      # `protocol.id-echoed` lets an HTTP error go without the id, but this request was read.
      - {that: "res.status < 400 || res.raw.?id.orValue(null) == res.id", else: the error does not repeat the request's id}
---
format: 1
id: protocol.unknown-method.status
title: An unknown method gets HTTP 404
source: MCP, Transports, Streamable HTTP, Protocol Version Header
why: Proxies and clients read the status, and not the body.
fix: Send the error -32601 with status 404.
needs: {revisions: [2026-07-28], transports: [http]}
steps:
  - rpc: =nowhere + '/method'
    require: [{that: res.code == -32601, else: the method was not refused as unknown; see protocol.unknown-method}]
    expect: [res.status == 404]
  # Those that this revision dropped often keep a handler of their own. Serving them still is no fault.
  - for: {method: [ping, logging/setLevel, resources/subscribe, resources/unsubscribe]}
    rpc: =method
    expect: [res.code != -32601 || res.status == 404]
---
format: 1
id: protocol.notification-unanswered
title: A notification is not answered
source: MCP, Base Protocol, Notifications
why: The client gets a response that belongs to no request.
fix: Send nothing for a message without an `id`, even if its method is unknown.
needs: {transports: [stdio, sse]}
steps:
  - for: {method: ["='notifications/' + nowhere", =harmless]}
    notify: =method
    params: =no_params
    expect:
      - {that: res.raw == null || res.status >= 400, else: the notification got a response}
---
format: 1
id: protocol.parse-error
title: Text that is not JSON gets the error -32700
level: should
source: JSON-RPC 2.0, section 5.1
why: Silence leaves the sender waiting, and a framework's own error page shows the server's insides.
fix: Catch the parser's error, and answer -32700 with a null id.
steps:
  - send: '{"jsonrpc":'
    headers: "=stateless ? {'mcp-method': harmless} : {}"
    # Over HTTP+SSE the POST itself may be refused.
    applies: [{that: server.transport != 'sse' || res.status != 400, else: the POST was refused}]
    expect:
      - {that: res.outcome != 'silent', else: the broken JSON got no answer}
      - {that: res.code != null, else: the answer is no JSON-RPC error}
      - res.code == -32700
---
format: 1
id: protocol.invalid-request
title: JSON that is no request gets the error -32600
level: should
source: JSON-RPC 2.0, section 5.1
why: Silence leaves the sender waiting, with no hint of its mistake.
fix: Check the envelope, and answer -32600.
steps:
  - send: {jsonrpc: "2.0", id: =unique, method: 7, params: =no_params}
    applies: [{that: server.transport != 'sse' || res.status != 400, else: the POST was refused}]
    expect:
      - {that: res.outcome != 'silent', else: a request whose method is a number got no answer}
      - {that: res.code != null, else: the answer is no JSON-RPC error}
      - res.code == -32600 || stateless && res.code == -32020
---
format: 1
id: protocol.malformed-not-served
title: A malformed message is neither served nor met with an internal error
level: should
source: MCP, Base Protocol, Requests
why: What one server guesses at, the proxy or policy in front of it may read otherwise.
fix: Check `jsonrpc`, `id`, `method` and `params` before dispatching.
let:
  request: {jsonrpc: "2.0", method: =harmless, params: =no_params}
steps:
  # Those that lenient servers take come last, so that the others are always sent.
  - for:
      message:
        - x
        - "null"
        - "[]"
        - {jsonrpc: "2.0", id: =unique + '-1'}
        - "=merge(request, {'id': unique + '-2', 'params': 'x'})"
        - "=merge(request, {'id': null})"
        - "=merge(request, {'id': unique + '-3', 'jsonrpc': '1.0'})"
    send: =message
    expect:
      - {that: res.outcome != 'ok', else: the message was served}
      - {that: res.outcome != 'broken', else: the message broke the server's handler}
---
format: 1
id: protocol.extra-meta-ignored
title: An unknown key in `_meta` does no harm
level: should
source: MCP, Base Protocol, General fields
why: Clients and proxies put tracing and other data of their own there.
fix: Ignore the keys that you do not know.
steps:
  - rpc: =harmless
    meta: {invalid.gatevet/note: {nested: [1]}, progressToken: =unique}
    expect: [res.outcome == 'ok']
---
format: 1
id: protocol.late-cancellation-ignored
title: Cancelling a request that is finished or unknown does no harm
level: should
source: MCP, Cancellation, Error Handling
why: A cancellation and its response cross on the wire all the time.
fix: Ignore a cancellation whose id is not in flight.
when: "!stateless || server.transport == 'stdio'"
steps:
  - {rpc: =harmless, save: {finished: =res.id}}
  - for: {id: [=finished, =nowhere]}
    notify: notifications/cancelled
    params: {requestId: =id, reason: A test}
    expect: [{that: res.status < 400, else: the cancellation was refused}]
  - {rpc: =harmless, expect: [res.outcome == 'ok']}
---
format: 1
id: protocol.no-undeclared-requests
title: The server asks the client for nothing that it did not declare
source: MCP, Lifecycle, Operation; from 2026-07-28, Message Patterns
why: A client without the capability refuses or ignores the request, and the call hangs or fails.
fix: Check the client's capabilities first. From 2026-07-28 send no request at all, and return `input_required`.
needs: {revisions: [2025-06-18, 2025-11-25, 2026-07-28]}
on: {method: "*"}
expect:
  - that: "res.requests.all(r, !stateless && !(r.method in ['roots/list', 'sampling/createMessage', 'elicitation/create']))"
    else: "='the server sent ' + toJson(res.requests.map(r, r.method)) + ', and gatevet declared no capability'"
---
format: 1
id: protocol.batch-served
title: Each request of a batch is answered
source: MCP 2025-03-26, Base Protocol, Batching
why: A client of this revision may batch its requests, and loses them all.
fix: Take an array of messages, or stop offering 2025-03-26.
needs: {revisions: [2025-03-26]}
steps:
  - send:
      - {jsonrpc: "2.0", id: =unique + '-1', method: =harmless}
      - {jsonrpc: "2.0", id: =unique + '-2', method: =harmless}
    save: {answered: "=res.messages.flatten().filter(m, has(m.result)).map(m, m.?id.orValue(null))"}
    expect:
      - that: unique + '-1' in answered && unique + '-2' in answered
        else: ='of 2 requests in a batch, ' + string(size(answered)) + ' got a result'
