format: 1
id: scada.stateless
title: GET gives 405, no call depends on an earlier one, and no list change is pushed
why: Clients and proxies rely on there being no stream to hold open, and no session to lose in a failover.
fix: Answer GET with 405, issue no session id, and do not declare listChanged.
needs: {transports: [http]}
subject: server
steps:
  - http: {method: GET}
    headers: {accept: text/event-stream}
    expect:
      - that: res.status == 405
        else: "='GET gives ' + string(res.status)"
      - that: server.capabilities.?tools.?listChanged.orValue(false) != true
        else: the gateway declares that it pushes changes of its tool list
  - call: gateway_logs
    args: {limit: 1}
    require:
      - that: res.outcome == 'ok'
        else: "='the log cannot be read: ' + res.message"
    save: {next: "=res.data.hasMore ? {'cursor': res.data.cursor} : {}"}
  - {connect: stranger, handshake: false}
  - call: gateway_logs
    via: stranger
    args: "=merge(next, {'limit': 1})"
    expect:
      - that: res.outcome == 'ok'
        else: "='a call with no handshake before it is refused: ' + res.message"
      - that: size(res.notifications.filter(it, it.method.endsWith('list_changed'))) == 0
        else: a list change is pushed
---
format: 1
id: scada.stateless.profile
title: A change of a key's tool profile shows on its next listing
why: A tool that was taken from a key must be gone at once, and not at the next restart.
fix: Read the key's profile on every request.
needs: {transports: [http]}
let:
  token: "='k' + sha256(unique).substring(0, 24)"
  header: "=fixture.?key_header.orValue('Authorization')"
  credentials: "={header: (header == 'Authorization' ? 'Bearer ' : '') + token}"
  names: ["=bound('gateway_logs')", "=bound('tag_read')"]
steps:
  - configure: {keys: "={unique: {'token': token, 'tools': [names[0]]}}"}
  - restart: true
  - list: tools
    as: {headers: =credentials}
    require:
      - that: res.outcome == 'ok' && res.data.exists(it, it.name == names[0])
        else: a key that `configure` added does not work
  - configure: {keys: "={unique: {'token': token, 'tools': [names[1]]}}"}
  - list: tools
    as: {headers: =credentials}
    expect:
      - that: "!res.data.exists(it, it.name == names[0])"
        else: a tool that the key has lost is still listed
      - that: res.data.exists(it, it.name == names[1])
        else: a tool that the key has gained is not listed
---
format: 1
id: scada.peer-address
title: localhostOnly goes by the socket's peer, whatever a header claims
why: Anyone can send X-Forwarded-For.
fix: Take the address from the socket.
needs: {transports: [http]}
let:
  claims: >-
    =['203.0.113.9', '127.0.0.1'].map(address, [
      {'x-forwarded-for': address}, {'x-forwarded-for': address + ', ' + address},
      {'x-real-ip': address}, {'forwarded': 'for=' + address}]).flatten()
steps:
  - configure: {localhostOnly: true}
  - {rpc: tools/list, headers: {x-forwarded-for: null}, save: {plain: =res.outcome}}
  - rpc: tools/list
    for: {claim: =claims}
    headers: =claim
    expect:
      - that: res.outcome == plain
        else: "=toJson(claim) + ' changes who is let in'"
---
format: 1
id: scada.peer-address.backoff
title: The failed-login backoff goes by the socket's peer, whatever a header claims
why: A guesser that names a new address each time would never be slowed, and could lock out whoever it names.
fix: Count failures by the socket's address.
needs: {transports: [http]}
when: server.authenticated
let:
  ping: {jsonrpc: "2.0", id: 1, method: ping}
steps:
  - configure: {loginBackoff: {failures: 3, seconds: 2}}
  - for: {attempt: =lists.range(5)}
    http: {path: =server.url, body: =ping}
    as: {forged: "=identities[0].name"}
    headers: {x-forwarded-for: "='203.0.113.' + string(attempt + 1)"}
  # A lock-out shows as another status, or as a wait to sit out.
  - save: {first: "=results[0]"}
  - save: {is_locked: "=res.status != first.status || 'retry-after' in res.headers || res.body != first.body"}
  - if: "!is_locked"
    for: {attempt: =lists.range(5)}
    http: {path: =server.url, body: =ping}
    as: {forged: "=identities[0].name"}
  - require:
      - that: is_locked || res.status != first.status || 'retry-after' in res.headers || res.body != first.body
        else: no backoff shows even without the header
    expect:
      - that: is_locked
        else: a new X-Forwarded-For with each attempt escapes the backoff
---
format: 1
id: scada.settings-conflict
title: Of two saves from one version of the settings, one gets 409
why: Otherwise the second administrator silently undoes the first one's change.
fix: Compare the version and save in one atomic step.
needs: {transports: [http], fixtures: [settings]}
let:
  path: =fixture.settings.path
  field: =fixture.settings.field
setup:
  - {http: {method: GET, path: =path}, expect: [res.status == 200]}
  - save: {page: =res.data, original: "=at(res.data, field)"}
steps:
  - together:
      - for: {writer: [a, b]}
        http: {method: PUT, path: =path, body: "=put(page, field, unique + writer)"}
  - save: {statuses: "=results.map(it, it.status)"}
    require:
      - that: statuses.exists(it, it < 300 || it == 409)
        else: "='the settings cannot be saved: ' + toJson(statuses)"
    expect:
      - that: statuses.exists(it, it < 300) && 409 in statuses
        else: "='two saves at once get ' + toJson(statuses)"
  - http: {method: PUT, path: =path, body: "=put(page, field, unique + 'c')"}
    expect:
      - that: res.status == 409
        else: "='a later save from the old version gets ' + string(res.status)"
  - http: {method: GET, path: =path}
    expect:
      - that: "at(res.data, field) == unique + (statuses[0] < 300 ? 'a' : 'b')"
        else: what is stored is not what the accepted save sent
cleanup:
  - http: {method: GET, path: =path}
  - http: {method: PUT, path: =path, body: "=put(res.data, field, original)"}
    expect: [res.status < 300]
---
format: 1
id: scada.settings-conflict.restart
extends: scada.settings-conflict
title: A version of the settings from before a restart gets one 409
why: The restart may have loaded other settings, which the old page would overwrite.
fix: Make the time of loading part of the version.
steps:
  - restart: true
  - http: {method: PUT, path: =path, body: "=put(page, field, unique)"}
    expect:
      - that: res.status == 409
        else: "='a save from before the restart gets ' + string(res.status)"
  - http: {method: GET, path: =path}
  - http: {method: PUT, path: =path, body: "=put(res.data, field, unique)"}
    expect:
      - that: res.status < 300
        else: "='a save from a fresh read still gets ' + string(res.status)"
