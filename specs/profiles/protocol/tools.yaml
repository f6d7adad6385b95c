format: 1
id: protocol.unknown-tool-refused
title: A call to a tool that does not exist fails
source: MCP, Tools, Error Handling
why: The model is told that its call worked, and builds on nothing.
fix: Answer with the error -32602. Text that says "error" in a successful result is not one.
needs: {capabilities: [tools]}
steps:
  - rpc: tools/call
    params: {name: =nowhere, arguments: {}}
    expect: [{that: res.outcome != 'ok', else: the call to a tool that does not exist was answered as a success}]
---
format: 1
id: protocol.unknown-tool-refused.code
title: An unknown tool gets the error -32602
level: should
source: MCP, Tools, Error Handling
why: A client refreshes its tool list on this error, while `isError` says that the tool ran.
fix: Answer with a JSON-RPC error, and keep `isError` for failures inside a tool.
needs: {capabilities: [tools]}
steps:
  - rpc: tools/call
    params: {name: =nowhere, arguments: {}}
    applies: [{that: res.outcome != 'ok', else: the call did not fail; see protocol.unknown-tool-refused}]
    expect: [{that: res.form != 'isError', else: the call got `isError` and no JSON-RPC error}, res.code == -32602]
---
format: 1
id: protocol.malformed-call-refused
title: A call with no name, or with arguments that are no object, is refused as the caller's mistake
level: should
source: MCP, Tools, Error Handling
why: An internal error tells the caller to try the same again, and a success hides the mistake.
fix: Check `name` and `arguments` first, and answer -32602.
needs: {capabilities: [tools]}
let:
  calls:
    - {about: no name, params: {}}
    - {about: a number for a name, params: {name: 7}}
    - {about: a string for arguments, params: {name: =harmless_tool, arguments: x}}
    - {about: a list for arguments, params: {name: =harmless_tool, arguments: [1]}}
steps:
  # All are sent before any is judged, as any of them may end the server.
  - for: {index: [0, 1, 2, 3]}
    send: {jsonrpc: "2.0", id: =unique + string(index), method: tools/call, params: "=merge(no_params, calls[index].params)"}
  # The first that was not refused is sent again, so that the failure shows its exchange.
  - for: {index: [0, 1, 2, 3]}
    steps:
      - if: results[index].outcome != 'refused'
        send: {jsonrpc: "2.0", id: =unique, method: tools/call, params: "=merge(no_params, calls[index].params)"}
    expect:
      - that: results[index].outcome == 'refused'
        else: >-
          ='a call with ' + calls[index].about + {'ok': ' was served', 'silent': ' got no answer', 'broken': ' got an internal error'}[results[index].outcome]
---
format: 1
id: protocol.arguments-optional
title: A call may leave `arguments` out
level: should
source: MCP, Schema Reference, CallToolRequest
why: Clients leave it out when they have none to give.
fix: Read missing `arguments` as `{}`.
needs: {capabilities: [tools]}
each: tools
when: tool.effect == 'read' && type(tool.?inputSchema.orValue(null)) == map && tool.inputSchema.?required.orValue([]) == []
steps:
  - applies: [{that: "example == {}", else: the tool needs arguments}]
  - {rpc: tools/call, params: {name: =tool.name}, save: {bare: =res}}
  - if: bare.outcome != 'ok'
    call: =tool.name
    require: [{that: res.outcome == 'ok', else: the tool fails with empty arguments too}]
  - expect: [bare.outcome == 'ok']
---
format: 1
id: protocol.structured-content-as-text
title: A result with structured content has ordinary content too
level: should
source: MCP, Tools, Structured Content
why: A client that reads only `content` shows the model nothing.
fix: Put the same JSON in a text block.
needs: {revisions: [2025-06-18, 2025-11-25, 2026-07-28], capabilities: [tools]}
on: {outcome: ok}
expect:
  - that: "res.text != '' || res.result.?content.orValue(null) != [] || res.result.?structuredContent.orValue(null) == null"
    else: "`content` is empty"
---
format: 1
id: protocol.progress
title: Progress carries the caller's token, and rises
source: MCP, Progress
why: The client sorts progress by its token, and takes a value that does not rise for a stalled call.
fix: Copy `progressToken` as it came, and send a larger `progress` each time.
needs: {capabilities: [tools]}
each: tools
when: tool.effect == 'read'
# On a shared stream, only then is every notification known to be this call's.
alone: true
let: {token: =now()}
steps:
  - call: =tool.name
    args: =example
    meta: {progressToken: =token}
    save: {reports: "=res.notifications.filter(n, n.method == 'notifications/progress').map(n, n.?params.orValue({}))"}
    applies: [{that: size(reports) > 0, else: the tool reported no progress}]
    require: [{that: "reports.all(r, has(r.progress) && has(r.progressToken))", else: a report lacks a member; see protocol.shape}]
    expect:
      - reports.all(r, r.progressToken == token)
      - that: lists.range(size(reports)).all(i, i == 0 || reports[i].progress > reports[i - 1].progress)
        else: "='progress does not rise: ' + toJson(reports.map(r, r.progress))"
