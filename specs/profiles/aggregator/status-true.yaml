format: 1
id: aggregator.status-true
title: The status gives the connected servers and their true tool counts
why: It is where an operator or a model looks first when a tool is missing.
fix: Work the status out from the live connections and the catalog, each time it is asked for.
subject: gateway.status
steps:
  - call: gateway.describe
    args: {id: "=mirror + mirror_list.names[size(mirror_list.names) - 1]"}
    save: {has_last_page: =res.outcome == 'ok'}
  - call: gateway.invoke
    args: {id: =mirror + 'mirror_echo', args: {}}
    require:
      - {that: res.outcome == 'ok', else: The upstream does not answer.}
  - call: gateway.status
    expect: [res.outcome == 'ok']
  - save:
      own: =res.data.connectedServers.filter(each, each.name == mirror_key)
      counts: =res.data.connectedServers.map(each, each.toolCount)
    expect:
      - {that: size(own) == 1, else: A server that has just answered is not among connectedServers}
      # Unread pages are the concern of aggregator.search-lists-all.
      - "has_last_page ? own[0].toolCount == size(mirror_list.names) : own[0].toolCount > 0"
      - that: res.data.totalTools >= sum(counts)
        else: totalTools is less than the connected servers' counts together
      - type(res.data.codegraphProjects) == list
---
format: 1
id: aggregator.status-true.config-path
title: The status names the configuration file in use
why: An operator edits the file that it names, and nothing changes.
fix: Report the path that was read, not the default.
needs: {fixtures: [config_path]}
steps:
  - call: gateway.status
    expect: [res.outcome == 'ok', res.data.configPath == fixture.config_path]
---
format: 1
id: aggregator.status-true.reload
title: The status follows a change of configuration
why: It is the only way to know that a change has been taken in.
fix: At each reload, connect what is new, and update the servers, the counts and the time together.
# A configuration entry that starts gatevet's upstream.
needs: {fixtures: [added_server]}
steps:
  - call: gateway.status
    save: {before: =res.data}
  - configure: "={unique: fixture.added_server}"
  - call: gateway.status
    repeat:
      until: res.data.connectedServers.exists(each, each.name == unique) && !res.data.pendingReload
      max: 500
      every: 20ms
  - expect:
      - res.data.lastReloadTimestamp > before.lastReloadTimestamp
      - res.data.totalTools > before.totalTools
  - call: gateway.invoke
    args: {id: "=mirror.replace(mirror_key, unique) + 'mirror_echo'", args: {}}
    expect:
      - {that: res.outcome == 'ok', else: "The status shows the new server, and it cannot be invoked"}
---
format: 1
id: aggregator.status-true.exit
title: The status does not show an upstream that has died as connected
why: Every call to it fails, while monitors and models are told that all is well.
fix: When a child's output ends, mark it as disconnected, or start it again.
subject: gateway.status
disrupts: ending an upstream
steps:
  - call: gateway.status
    expect: [res.outcome == 'ok']
  - call: gateway.invoke
    args: {id: =mirror + 'mirror_reply', args: {base64: "=toBase64(toJson({'exit': true}))"}}
    give_up: 5s
    applies:
      - {that: "!res.text.contains('--stdio')", else: the upstream is no child of the gateway}
  # The gateway has a second to notice.
  - save: {ended: =now()}
  - steps:
      - call: gateway.status
        save: {is_shown: "=res.data.connectedServers.exists(each, each.name == mirror_key)"}
      - call: gateway.invoke
        args: {id: =mirror + 'mirror_echo', args: {}}
    repeat: {until: "!is_shown || res.outcome == 'ok' || now() - ended > 1000", every: 50ms}
  - expect:
      - {that: "!is_shown || res.outcome == 'ok'", else: "Calls to the upstream fail, and the status shows it as connected"}
