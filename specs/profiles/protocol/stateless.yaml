format: 1
id: protocol.unsupported-version
title: Every request with an unknown version gets the error -32022
source: MCP, Versioning, Protocol Version Negotiation
why: The client believes that the server speaks its revision, and never learns which ones it does.
fix: Check the version in `_meta` on every request, and not only the first. Give `supported` and `requested` as data.
needs: {revisions: [2026-07-28]}
steps:
  - for: {method: "=['server/discover'] + ('tools' in declared ? ['tools/list'] : [])"}
    rpc: =method
    meta: {io.modelcontextprotocol/protocolVersion: "2099-01-01"}
    expect:
      - {that: res.outcome != 'ok', else: a request with the version 2099-01-01 was served}
      - res.code == -32022
      - server.revision in res.error.data.supported
      - res.error.data.requested == '2099-01-01'
      - server.transport == 'stdio' || res.status == 400
---
format: 1
id: protocol.meta-required
title: A request that lacks a required `_meta` field gets the error -32602
source: MCP, Base Protocol, General fields
why: The server can only be guessing, or relying on an earlier request.
fix: Require the protocol version and the client's capabilities in every request. Over HTTP, answer 400.
needs: {revisions: [2026-07-28]}
steps:
  - rpc: server/discover
    meta: {io.modelcontextprotocol/clientCapabilities: null}
    expect: [res.code == -32602, server.transport == 'stdio' || res.status == 400]
  # Over stdio, a request with no version may be taken for one of an older revision. Over HTTP two errors fit it.
  - if: server.transport == 'http'
    rpc: server/discover
    meta: {io.modelcontextprotocol/protocolVersion: null}
    expect: ["res.code in [-32602, -32020]", res.status == 400]
---
format: 1
id: protocol.client-info-optional
title: A request need not say who sends it
source: MCP, Base Protocol, General fields
why: A correct client that leaves `clientInfo` out is locked out.
fix: Require only the protocol version and the client's capabilities.
needs: {revisions: [2026-07-28]}
steps:
  - {rpc: server/discover, meta: {io.modelcontextprotocol/clientInfo: null}, expect: [res.outcome == 'ok']}
---
format: 1
id: protocol.no-handshake-needed
title: The first request need not be `server/discover`
source: MCP, Base Protocol, Statelessness
why: A client is free to begin with any request.
fix: Take the version and capabilities from each request, and keep nothing between them.
needs: {revisions: [2026-07-28], transports: [stdio], capabilities: [tools]}
steps:
  - {connect: own, handshake: false}
  - rpc: tools/list
    via: own
    require: [{that: res.raw != null, else: "='a further connection failed: ' + res.message"}]
    expect: [res.outcome == 'ok']
---
format: 1
id: protocol.server-info
title: Results say which server gave them
level: should
source: MCP, Base Protocol, General fields
why: With no handshake, it is the only place where a client learns the server's name and version.
fix: Put `io.modelcontextprotocol/serverInfo` in the `_meta` of every result.
needs: {revisions: [2026-07-28]}
steps:
  - expect: [{that: server.name != '', else: the result of server/discover does not name the server}]
---
format: 1
id: protocol.result-type
title: A result is complete, or asks for input in the allowed way
source: MCP, Base Protocol, ResultType; Multi Round-Trip Requests
why: A client treats an unknown type as invalid, and cannot give input that it has no capability for.
fix: >-
  Use `complete`. Use `input_required` only for tools/call, prompts/get and resources/read, with `requestState` or with
  `inputRequests` that the client has declared; if it has not, answer -32021.
needs: {revisions: [2026-07-28]}
on: {method: "*"}
when: res.result != null
let: {kind: "=res.result.?resultType.orValue('complete')"}
expect:
  # gatevet declares no extension, so no other type has been agreed.
  - "kind in ['complete', 'input_required']"
  - "kind == 'complete' || req.method in ['tools/call', 'prompts/get', 'resources/read']"
  - that: kind == 'complete' || size(res.result.?inputRequests.orValue({})) == 0
    else: the server asks for input, and gatevet declared no capability
  - kind == 'complete' || has(res.result.requestState) || has(res.result.inputRequests)
---
format: 1
id: protocol.reserved-codes
title: No error has a code that is retired or reserved
source: MCP, Base Protocol, Error Codes
why: Clients give these codes meanings that the server did not intend.
fix: Use -32602 for -32002, and give your own errors codes outside -32768 to -32000.
needs: {revisions: [2026-07-28]}
on: {method: "*", outcome: refused}
when: res.code != null
expect: [res.code != -32002, res.code > -32023 || res.code < -32099]
---
format: 1
id: protocol.logs-only-on-request
title: Log messages come only for a request that names a log level
source: MCP, Logging, Per-request log level
why: The client has not asked for them, and may have nowhere to put them.
fix: Send `notifications/message` only if the request has `io.modelcontextprotocol/logLevel` in its `_meta`.
needs: {revisions: [2026-07-28]}
on: {method: "*"}
expect:
  - that: >-
      res.notifications.all(n, n.method != 'notifications/message')
      || 'io.modelcontextprotocol/logLevel' in req.params.?_meta.orValue({})
    else: a log message came unasked
---
format: 1
id: protocol.one-cache-scope
title: The pages of a listing have one cache scope
source: MCP, Caching, Interaction with Pagination
why: A shared cache would hand part of a private list to other users.
fix: Decide `cacheScope` for the listing, and not for the page.
needs: {revisions: [2026-07-28], capabilities: [tools]}
steps:
  - rpc: tools/list
    save: {first: =res.result}
    applies: [{that: res.outcome == 'ok' && has(first.nextCursor), else: the list has one page}]
  - list: tools
    require: [{that: res.outcome == 'ok', else: the last page did not come; see protocol.capabilities-served}]
    expect: [res.result.?cacheScope.orValue(null) == first.?cacheScope.orValue(null)]
---
format: 1
id: protocol.tools-stable
title: The tools are listed in the same order each time
level: should
source: MCP, Tools, Capabilities
why: A list that changes defeats the client's cache, and the model's prompt cache too.
fix: Sort the tools, and let the list depend on nothing but the credentials.
needs: {revisions: [2026-07-28], capabilities: [tools]}
steps:
  - {list: tools, save: {names: "=res.data.map(t, t.?name.orValue(''))"}}
  - {list: tools, expect: ["res.data.map(t, t.?name.orValue('')) == names"]}
---
format: 1
id: protocol.subscription-acknowledged
title: A subscription begins with an acknowledgement of no more than was asked for
source: MCP, Subscriptions, Acknowledgment
why: The client waits for it, and sorts what follows by its id.
fix: First send `notifications/subscriptions/acknowledged`, with the request's id as `subscriptionId` in `_meta`.
needs: {revisions: [2026-07-28]}
alone: true
steps:
  - rpc: subscriptions/listen
    params: {notifications: {toolsListChanged: true}}
    stop_after: 1
    applies: [{that: res.outcome != 'refused', else: the server takes no such subscription}]
    require: [{that: res.error == null, else: "='the subscription failed: ' + res.message"}]
    expect: [{that: size(res.notifications) > 0, else: no acknowledgement came}]
  - save:
      first: =res.notifications[0]
      tag: "=first.?params.?_meta[?'io.modelcontextprotocol/subscriptionId'].orValue(null)"
      is_acknowledgement: =first.method == 'notifications/subscriptions/acknowledged'
    require:
      - {that: server.transport == 'http' || tag != null || is_acknowledgement, else: something else came first on stdout}
    expect:
      - {that: is_acknowledgement, else: "='the first message is ' + toJson(first.method)"}
      - tag == res.id
      - "first.params.notifications.all(kind, kind == 'toolsListChanged' || first.params.notifications[kind] in [false, []])"
