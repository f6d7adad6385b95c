format: 1
id: scada.duplicate-keys-disabled
title: Keys that share a name or a token are all disabled at load, with a warning
why: Otherwise the order of the file decides whose rights a caller gets, and whom the audit log blames.
fix: Group the keys by name and by token at load, disable every member of a group of several, and log a WARN.
each: [name, token]
subject: "='same ' + item"
let:
  # The first, third and fourth clash. The second stands between them, and is sound.
  keys: >-
    =lists.range(4).map(index, cel.bind(clashes, index != 1, {
      'name': unique + (clashes && item == 'name' ? '' : string(index)),
      'token': 'k' + sha256(unique + (clashes && item == 'token' ? '' : string(index))).substring(0, 24),
      'tools': ['*']}))
  header: "=fixture.?key_header.orValue('Authorization')"
steps:
  - configure: {keys: "=keys.transformMapEntry(index, key, {unique + string(index): key})"}
  - restart: true
  - if: server.transport != 'stdio'
    for: {index: [1, 0, 2, 3]}
    list: tools
    as: {headers: "={header: (header == 'Authorization' ? 'Bearer ' : '') + keys[index].token}"}
    require:
      - that: index != 1 || res.outcome == 'ok'
        else: a key that `configure` added does not work
    expect:
      - that: index == 1 || res.outcome != 'ok'
        else: "='key ' + string(index + 1) + ' of 4 shares its ' + item + ', and still works'"
  - call: gateway_logs
    args: {contains: =unique, limit: 100}
    expect:
      - that: res.data.entries.exists(it, it.level.startsWith('WARN'))
        else: no WARN names a key that was disabled
---
format: 1
id: scada.bare-allowlist-warned
title: An allowlist entry such as security/, config or api logs a warning
why: It also matches a project of that name, and so grants more than it seems to.
fix: At load, log a WARN with the entry for each one that is a bare family name.
each: [security/, config, api]
let:
  family: =item.replace('/', '')
  search: {contains: =family, level: WARN, limit: 200}
steps:
  - {call: gateway_logs, args: =search, save: {earlier: =res.data.entries}}
  - configure:
      keys: >-
        ={unique: {'token': 'k' + sha256(unique).substring(0, 24), 'tools': ['*'],
          'resourceReadAllowlist': ['Scratch', item]}}
  - restart: true
  - call: gateway_logs
    args: =search
    save:
      warned: "=res.data.entries.exists(it, !(it in earlier) && it.level.startsWith('WARN') && mentions(it.message, family))"
    require:
      - that: warned || !res.data.hasMore
        else: the log has too many earlier warnings to find a new one
    expect:
      - that: warned
        else: "='no new WARN names `' + item + '`'"
---
format: 1
id: scada.empty-profile-warned
title: Each tool pattern that matches no tool logs one warning at start
why: A misspelt pattern silently takes a tool away from a key.
fix: After the tools are registered, log one WARN for each pattern without a match.
let:
  empty: [=unique + '_first', =unique + '_wild*', =unique + '_last']
  key:
    token: "='k' + sha256(unique).substring(0, 24)"
    tools: ["=empty[0]", "=bound('gateway_logs')", "=empty[1]", "=empty[2]"]
steps:
  - configure: {keys: "={unique: key}"}
  - restart: true
  - call: gateway_logs
    for: {pattern: =empty}
    args: {contains: "=pattern.replace('*', '')", limit: 100}
    save: {count: "=size(res.data.entries.filter(it, it.level.startsWith('WARN')))"}
    expect:
      - that: count == 1
        else: "='a pattern without a match logs ' + string(count) + ' warnings'"
---
format: 1
id: scada.script-endpoints-at-start
title: A script endpoint becomes a tool only after a restart
why: No list change is pushed, so a tool that comes while clients are connected is one that they never hear of.
fix: Register script endpoints when the module starts, and at no other time.
let:
  name: =nowhere + '_' + unique
steps:
  - configure: {scriptEndpoints: "={name: {'description': 'Returns the number 1, and does nothing else.', 'returns': 1}}"}
  - list: tools
    expect:
      - that: "!res.data.exists(it, it.name.contains(name))"
        else: the endpoint is listed without a restart
  - call: =name
    expect:
      - that: res.outcome != 'ok'
        else: the endpoint can be called without a restart
  - restart: true
  - list: tools
    expect:
      - that: res.data.exists(it, it.name.contains(name))
        else: the endpoint is not listed after a restart
