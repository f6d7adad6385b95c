format: 1
id: protocol.resource-uris
title: Every listed resource has a URI
source: MCP, Resources, Common URI Schemes; RFC 3986
why: Clients parse it, and some refuse the whole list for one that has no scheme.
fix: Give each a scheme, as in `notes://today`.
needs: {capabilities: [resources]}
steps:
  - list: resources
    save: {uris: "=res.data.map(r, r.?uri.orValue(null)).filter(uri, type(uri) == string)"}
    applies: [{that: size(uris) > 0, else: no resource is listed}]
  - save: {wrong: "=uris.filter(uri, !uri.matches('^[A-Za-z][A-Za-z0-9+.-]*:'))"}
    expect: [{that: size(wrong) == 0, else: "=toJson(wrong[0]) + ' has no scheme'"}]
---
format: 1
id: protocol.resources-readable
title: The first listed resources can be read
level: should
source: MCP, Resources, Reading Resources
why: The user picks a resource from the list, and gets an error.
fix: List only what `resources/read` serves.
needs: {capabilities: [resources]}
steps:
  - list: resources
    save: {small: "=res.data.filter(r, has(r.uri) && (type(r.?size.orValue(null)) != int || r.size < 1000000))"}
    applies: [{that: size(small) > 0, else: no resource under 1 MB is listed}]
  - for: {resource: "=size(small) > 3 ? small.slice(0, 3) : small"}
    rpc: resources/read
    params: {uri: =resource.uri}
    give_up: 3s
    require: [{that: res.outcome != 'silent', else: a resource took more than 3 s to read}]
    expect: [res.outcome == 'ok']
---
format: 1
id: protocol.unknown-resource
title: Reading a resource that does not exist gets the error -32602
source: MCP, Resources, Error Handling
why: The client cannot tell a missing resource from an empty one, or from a broken server.
fix: Answer -32602, and never an empty `contents`.
needs: {revisions: [2026-07-28], capabilities: [resources]}
steps:
  - {rpc: resources/read, params: {uri: "='gatevet://nowhere/' + unique"}, save: {read: =res}}
  - if: read.outcome == 'ok' && read.result.?contents.orValue([]) != []
    list: resourceTemplates
    require: [{that: size(res.data) == 0, else: a template of the server's may match any URI}]
  - expect: [read.code == -32602]
---
format: 1
id: protocol.unknown-resource.legacy
title: Reading a resource that does not exist gets the error -32002
level: should
source: MCP, Resources, Error Handling
why: The client cannot tell a missing resource from an empty one, or from a broken server.
fix: Answer -32002, or -32602 as later revisions do.
needs: {revisions: [2024-11-05, 2025-03-26, 2025-06-18, 2025-11-25], capabilities: [resources]}
steps:
  - rpc: resources/read
    params: {uri: "='gatevet://nowhere/' + unique"}
    expect: ["res.code in [-32002, -32602]"]
---
format: 1
id: protocol.resource-subscriptions
title: A server that declares `subscribe` takes a subscription, and ends it
level: should
source: MCP, Resources, Subscriptions
why: The client relies on updates that never come.
fix: Handle `resources/subscribe` and `resources/unsubscribe`, or do not declare `subscribe`.
needs: {revisions: [2024-11-05, 2025-03-26, 2025-06-18, 2025-11-25], capabilities: [resources.subscribe]}
steps:
  - list: resources
    save: {uris: "=res.data.filter(r, has(r.uri)).map(r, r.uri)"}
    applies: [{that: size(uris) > 0, else: no resource is listed}]
  - for: {method: [resources/subscribe, resources/unsubscribe]}
    rpc: =method
    params: {uri: "=uris[0]"}
    expect: [res.code != -32601, res.outcome != 'broken']
