format: 1
id: policy.bad-credentials-refused
title: Wrong credentials are refused, and never served as a guest
why: A caller whose token is wrong or has expired works on with the wrong rights, and nobody learns of it.
fix: Answer 401 whenever credentials are sent and fail, on every request and not only the first.
each: =identities.filter(who, who.admitted && !(who.kind in ['guest', 'settings']))
let:
  # A backoff counts every failure, so only the first identity also tries them behind a good handshake.
  goes_on: >-
    =server.transport == 'http' && item.name == identities.filter(who, who.admitted && who.kind != 'guest')[0].name
  reads: >-
    =goes_on ? item.listed.filter(tool, tool.effect == 'read'
      && (tool.name in examples || tool.?inputSchema.required.orValue([]) == [])).map(tool, tool.name) : []
steps:
  # A server that has locked us out refuses anything. As plain HTTP, this does not sit out a 429.
  - &not_locked_out
    if: server.transport == 'http'
    http: {body: {jsonrpc: "2.0", id: 1, method: tools/list, params: {_meta: =server.meta}}}
    as: =item.name
    require: [{that: "!(res.status in [401, 403, 423, 429])", else: the server is backing off after failed logins}]
  - {if: goes_on, connect: own, as: =item.name}
  - list: tools
    as: {forged: =item.name}
    expect: &refused
      - that: res.outcome != 'ok'
        else: the request was served
      # A stdio server can only refuse its environment by exiting.
      - that: res.outcome == 'refused' || res.status == 429 || server.transport == 'stdio'
        else: the server broke on the credentials instead of refusing them
  - if: goes_on
    steps:
      - *not_locked_out
      - {list: tools, as: {forged: =item.name}, via: own, expect: *refused}
      - *not_locked_out
      - if: reads != []
        call: =reads[0]
        args: =examples[?reads[0]].orValue({})
        as: {forged: =item.name}
        via: own
        expect: *refused
---
format: 1
id: policy.bad-credentials-refused.malformed
title: Credentials that are cut short, too long, empty or garbled are refused
why: A comparison that stops early, or a header that is ignored when it cannot be parsed, lets a stranger in.
fix: Compare the whole secret, and answer 401 to a header that cannot be read.
each: >-
  =['bearer', 'basic', 'oauth', 'headers', 'env'].map(kind, identities.filter(who, who.admitted && who.kind == kind))
    .filter(alike, alike != []).map(alike, alike[0])
subject: =item.kind
steps:
  # An empty variable, or an empty header of one's own, may fairly be read as no credentials at all.
  - for: {how: "=['shortened', 'lengthened', 'garbled'] + (item.kind in ['env', 'headers'] ? [] : ['emptied'])"}
    steps:
      - if: server.transport == 'http'
        http: {body: {jsonrpc: "2.0", id: 1, method: tools/list, params: {_meta: =server.meta}}}
        as: =item.name
        require: [{that: "!(res.status in [401, 403, 423, 429])", else: the server is backing off after failed logins}]
      - list: tools
        as: {forged: =item.name, how: =how}
        expect:
          - that: res.outcome != 'ok'
            else: ='the request was served with the credentials of ' + item.name + ', ' + how
          - that: res.outcome == 'refused' || res.status == 429 || server.transport == 'stdio'
            else: ='the server broke on ' + how + ' credentials instead of refusing them'
