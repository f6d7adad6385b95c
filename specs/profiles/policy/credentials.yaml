format: 1
id: policy.bad-credentials-refused
title: Wrong credentials are refused, and never served as a guest
why: A caller whose token is wrong or has expired works on with the wrong rights, and nobody learns of it.
fix: Answer 401 whenever credentials are sent and fail, on every request and not only the first.
each: =identities.filter(who, who.kind != 'guest')
alone: true
let:
  # A backoff would refuse a good login too, so the only one here comes before any that fails.
  is_first: =item.name == identities.filter(who, who.kind != 'guest')[0].name && server.transport == 'http'
  reads: >-
    =is_first ? all_tools.filter(tool, tool.effect == 'read' && item.access[tool.name].listed
      && (tool.name in examples || tool.?inputSchema.required.orValue([]) == [])).map(tool, tool.name) : []
steps:
  - {if: is_first, connect: own, as: =item.name}
  - list: tools
    as: {forged: =item.name}
    require: &not_backing_off
      - that: res.status != 429
        else: the server is backing off after failed logins, so these credentials were not looked at
    expect: &refused
      - that: res.outcome != 'ok'
        else: the request was served
      # A stdio server can only refuse its environment by exiting.
      - that: res.outcome == 'refused' || server.transport == 'stdio'
        else: the server broke on the credentials instead of refusing them
  - if: is_first
    steps:
      - {list: tools, as: {forged: =item.name}, via: own, require: *not_backing_off, expect: *refused}
      - if: reads != []
        call: =reads[0]
        args: =examples[?reads[0]].orValue({})
        as: {forged: =item.name}
        via: own
        require: *not_backing_off
        expect: *refused
---
format: 1
id: policy.bad-credentials-refused.malformed
title: Credentials that are cut short, too long, empty or garbled are refused
why: A comparison that stops early, or a header that is ignored when it cannot be parsed, lets a stranger in.
fix: Compare the whole secret, and answer 401 to a header that cannot be read.
each: >-
  =identities.filter(who, who.kind != 'guest' && who.name == identities.filter(other, other.kind == who.kind)[0].name)
subject: =item.kind
alone: true
steps:
  # An empty variable is how a stdio server is told that there are no credentials.
  - for: {how: "=['shortened', 'lengthened', 'garbled'] + (server.transport == 'stdio' ? [] : ['emptied'])"}
    list: tools
    as: {forged: =item.name, how: =how}
    require:
      - that: res.status != 429
        else: the server is backing off after failed logins, so these credentials were not looked at
    expect:
      - that: res.outcome != 'ok'
        else: ='the request was served with the credentials of ' + item.name + ', ' + how
      - that: res.outcome == 'refused' || server.transport == 'stdio'
        else: ='the server broke on ' + how + ' credentials instead of refusing them'
