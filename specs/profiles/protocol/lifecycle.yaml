format: 1
id: protocol.ping
title: A ping gets an empty result
source: MCP, Ping
why: Clients hang up on a server that fails their pings.
fix: Answer `ping` with `{}`.
needs: {revisions: [2024-11-05, 2025-03-26, 2025-06-18, 2025-11-25]}
steps:
  - rpc: ping
    expect: [res.outcome == 'ok', "without(res.result, ['_meta', 'resultType']) == {}"]
---
format: 1
id: protocol.version-negotiated
title: An unknown version is met with one that the server does support
source: MCP, Lifecycle, Version Negotiation
why: Both sides go on in a revision that one of them does not speak.
fix: Echo the client's version if you support it, and otherwise answer with your newest.
needs: {revisions: [2024-11-05, 2025-03-26, 2025-06-18, 2025-11-25]}
steps:
  - {connect: first, handshake: false}
  - {rpc: initialize, via: first, params: "=merge(opening, {'protocolVersion': '1999-01-01'})", save: {answer: =res}}
  # A server that cannot run twice leaves the rule untested here.
  - {if: answer.outcome != 'ok', connect: control}
  - applies: [{that: answer.outcome != 'refused', else: the version was refused; see protocol.version-negotiated.offer}]
    expect: [{that: answer.outcome == 'ok', else: "='an unknown version broke the handshake: ' + answer.message"}]
  - save: {offered: "=answer.result.?protocolVersion.orValue(null)"}
    require: [{that: type(offered) == string, else: no version was named; see protocol.shape}]
    expect: [{that: offered != '1999-01-01', else: the server claims a revision that does not exist}]
  - {connect: second, handshake: false}
  - rpc: initialize
    via: second
    params: "=merge(opening, {'protocolVersion': offered})"
    require: [{that: res.outcome == 'ok', else: "='a further connection failed: ' + res.message"}]
    expect: [{that: res.result.protocolVersion == offered, else: the version that the server offered is not echoed}]
---
format: 1
id: protocol.version-negotiated.offer
title: An unknown version gets an offer, and not an error
level: should
source: MCP, Lifecycle, Version Negotiation
why: Every client that is newer than the server is locked out, though it could speak an older revision.
fix: Answer with the newest version that you support, and let the client decide.
needs: {revisions: [2024-11-05, 2025-03-26, 2025-06-18, 2025-11-25]}
steps:
  - {connect: own, handshake: false}
  - rpc: initialize
    via: own
    params: "=merge(opening, {'protocolVersion': '2025-12-31'})"
    require: [{that: res.outcome != 'broken', else: "='a further connection failed: ' + res.message"}]
    expect: [res.outcome == 'ok']
---
format: 1
id: protocol.capabilities-declared
title: What the server lists, it has declared
source: MCP, Tools, Resources and Prompts, Capabilities
why: A client does not ask for what was not declared, so it never sees these entries.
fix: Add the capability to the result of `initialize` or `server/discover`.
each: [tools, resources, prompts]
subject: =item + '/list'
steps:
  - rpc: =item + '/list'
    expect:
      - that: "item in declared || res.outcome != 'ok' || res.result[?item].orValue([]) in [[], null]"
        else: "='the server lists ' + item + ', but does not declare the capability'"
---
format: 1
id: protocol.capabilities-served
title: What the server has declared, it lists
source: MCP, Tools, Resources and Prompts, Capabilities
why: Clients list all that is declared as they connect, and many give up if that fails.
fix: Answer every page, with an empty list if need be, or drop the capability.
each: [tools, resources, prompts]
when: item in declared
subject: =item + '/list'
steps:
  - {if: item == 'tools', list: tools}
  - {if: item == 'resources', list: resources}
  - {if: item == 'prompts', list: prompts}
  - require: [{that: "!(res.status in [401, 403])", else: these credentials may not list them}]
    expect: [res.outcome == 'ok']
---
format: 1
id: protocol.bad-cursor-refused
title: A cursor that the server never gave gets the error -32602
level: should
source: MCP, Pagination, Error Handling
why: A client with a stale cursor gets the first page again, and takes it for the next.
fix: Refuse a cursor that you cannot read, even if you never page.
needs: {capabilities: [tools]}
steps:
  - rpc: tools/list
    params: {cursor: =nowhere}
    expect: [{that: res.outcome != 'ok', else: the cursor was ignored}, res.code == -32602]
---
format: 1
id: protocol.logging-declared
title: A server that sends log messages has declared `logging`
source: MCP, Logging, Capabilities
why: A client cannot expect the messages, or set their level.
fix: 'Add "logging": {} to the capabilities.'
on: {method: "*"}
expect:
  - that: res.notifications.all(n, n.method != 'notifications/message') || 'logging' in declared
    else: a log message came, and the capability is not declared
---
format: 1
id: protocol.log-level-set
title: "`logging/setLevel` takes a level, and refuses what is none"
level: should
source: MCP, Logging, Setting Log Level
why: Some clients set the level as they connect, and give up if that fails.
fix: Handle `logging/setLevel`, with -32602 for an unknown level, or drop the capability.
needs: {revisions: [2024-11-05, 2025-03-26, 2025-06-18, 2025-11-25], capabilities: [logging]}
steps:
  - {rpc: logging/setLevel, params: {level: info}, expect: [res.outcome == 'ok']}
  - {rpc: logging/setLevel, params: {level: =nowhere}, expect: [res.code == -32602]}
---
format: 1
id: protocol.meta-keys
title: The keys of `_meta` and of extensions are well-formed
level: should
source: MCP, Base Protocol, General fields
why: A client may drop or refuse a key outside the grammar.
fix: Use `com.example/name`. The name starts and ends with a letter or digit, and an extension needs the prefix.
needs: {revisions: [2025-06-18, 2025-11-25, 2026-07-28]}
let:
  label: "[A-Za-z]([A-Za-z0-9-]*[A-Za-z0-9])?"
  grammar: "='^(' + label + '([.]' + label + ')*/)?([A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?)?$'"
  maps: "=([server.hello] + tools).map(o, o.?_meta.orValue({})).filter(m, type(m) == map)"
  extensions: "=[server.capabilities.?extensions.orValue({})].filter(m, type(m) == map)"
steps:
  - save:
      wrong: >-
        =(maps + extensions).map(m, m.filter(k, !k.matches(grammar))).flatten()
        + extensions.map(m, m.filter(k, !k.contains('/'))).flatten()
    expect: [{that: size(wrong) == 0, else: "='the key ' + toJson(wrong[0]) + ' is outside the grammar'"}]
