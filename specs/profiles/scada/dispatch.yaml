format: 1
id: scada.relayed-calls-checked
title: A relayed call gets the argument check of a direct one
why: A check that sits in the HTTP handler is skipped by calls that come over the gateway network.
fix: Check arguments where the tool is dispatched, whichever way the call came.
needs: {fixtures: [relay_gateway]}
each: "=tools.filter(it, it.effect == 'read')"
let:
  route: {gateway: =fixture.relay_gateway, tool: =tool.name}
steps:
  - call: gateway_call
    args: "=merge(route, {'arguments': example})"
    require:
      - that: res.outcome == 'ok'
        else: "='its example is not accepted when relayed: ' + res.message"
  - for: {extra: [{name: zz_extra, value: 1}, {name: _other, value: null}]}
    steps:
      - {call: =tool.name, args: "=merge(example, {extra.name: extra.value})", save: {direct: =res}}
      - call: gateway_call
        if: direct.outcome == 'refused'
        args: "=merge(route, {'arguments': merge(example, {extra.name: extra.value})})"
        expect:
          # A relay may wrap the other gateway's refusal in a result of its own.
          - that: res.outcome == 'refused' || leaves(res.data).exists(at, value, at.endsWith('/isError') && value == true)
            else: an unknown argument that is refused directly passes when relayed
          - that: mentions(res.body, extra.name) || !mentions(direct.message, extra.name)
            else: the relayed refusal does not name the argument, as the direct one does
---
format: 1
id: scada.policy-explain-keys
title: policy_explain refuses any key but tool and arguments, and names the right one
why: With its arguments under another key, an empty call is judged, and the verdict is about something else.
fix: Give policy_explain the check for unknown arguments that every other tool has.
each:
  - {name: args, means: arguments}
  - {name: params, means: arguments}
  - {name: input, means: arguments}
  - {name: name, means: tool}
  - {name: toolName, means: tool}
when: "!(item.name in ['tool', 'arguments'].map(it, bound('policy_explain', it)))"
let:
  inner: {tool: "=bound('gateway_logs')", arguments: "=bound('gateway_logs', {'limit': 1})"}
steps:
  - call: policy_explain
    args: =inner
    require:
      - that: res.outcome == 'ok'
        else: "='a plain question is not accepted: ' + res.message"
  - call: policy_explain
    for: {rest: [=inner, "=without(inner, item.means)"]}
    args: "=merge(rest, {item.name: inner[item.means]})"
    expect:
      - that: res.outcome == 'refused'
        else: "='`' + item.name + '` is not refused'"
      - that: bound('policy_explain', item.means).split('.').exists(name, mentions(res.message, name))
        else: "='the refusal does not name `' + bound('policy_explain', item.means) + '`'"
---
format: 1
id: scada.policy-explain-echo
title: argumentsEvaluated equals the arguments that were sent
why: It is the caller's only proof that the verdict is about the call that it meant.
fix: Echo the very object that the policy judged, nulls and nesting included.
draw:
  sent:
    schema:
      type: object
      maxProperties: 4
      propertyNames: {pattern: "^[a-z][A-Za-z]{0,7}$"}
      additionalProperties: {enum: [1, null, false, "", "é \"x\"", -0.5, [], {}, [1, null, [2]], {a: {b: null, c: 0}}]}
cases: 12
let:
  every_kind: {contains: x, limit: 1, dryRun: true, unset: null, nested: {unset: null, list: [0, {}, ""]}}
steps:
  - call: policy_explain
    for: {arguments: [=sent, "=merge(every_kind, sent)"]}
    args: {tool: "=bound('gateway_logs')", arguments: =arguments}
    require:
      - that: res.outcome == 'ok'
        else: "='the question is not accepted: ' + res.message"
    expect:
      - that: same(res.data.argumentsEvaluated, arguments)
        else: "='in argumentsEvaluated, ' + differences(arguments, res.data.argumentsEvaluated).join('; ')"
---
format: 1
id: scada.policy-explain-echo.verdict
title: The verdict of policy_explain is what the call then does
why: A caller plans by the verdict, and an administrator audits keys by it.
fix: Let policy_explain run the gates of the real call, scopes included.
each: tools
let:
  default: "=size(identities) > 0 ? identities[0].name : 'anonymous'"
  others: >-
    =identities.filter(it, it.name != default && it.listed.exists(own, own.logical == 'policy_explain')).map(it, it.name)
steps:
  - save: {mismatches: []}
  - for: {caller: "=others + [default]"}
    steps:
      - call: policy_explain
        as: =caller
        args: {tool: =tool.name, arguments: =example}
        save: {said: "=res.outcome == 'ok' ? res.data.allowed : false", echo: =res}
      - call: =tool.name
        as: =caller
        args: =example
        save: {mismatches: "=mismatches + (said == (res.outcome == 'ok') ? [] : [{'caller': caller, 'said': said}])"}
  - require:
      - that: res.outcome == 'ok' && echo.outcome == 'ok'
        else: "='its example, or the question about it, is not accepted: ' + res.message + echo.message"
    expect:
      - that: size(mismatches) == 0
        else: >-
          ='for `' + mismatches[0].caller + '` the verdict is '
          + (mismatches[0].said ? 'allowed, and the call is refused' : 'refused, and the call goes through')
---
format: 1
id: scada.api-call-reaches-rest
title: api_call reaches what has no tool of its own
why: It is the only way to report schedules and the rest of the REST API.
fix: Pass the method, path, query and body on, and return what the REST API answers.
needs: {fixtures: [rest_path]}
steps:
  - call: api_call
    args: {method: GET, path: =fixture.rest_path}
    save: {through: =res}
  - if: server.transport != 'stdio'
    http: {method: GET, path: =fixture.rest_path}
    require:
      - that: res.status != 404 || through.outcome == 'ok'
        else: the REST API does not have the fixture rest_path
  - expect:
      - that: through.outcome == 'ok'
        else: "='the route is not reached: ' + through.message"
      - that: through.data.body != null
        else: the reply has no body
  - if: server.transport != 'stdio' && res.status == 200 && res.data != null
    expect:
      - that: same(res.data, through.data.body)
        else: "='compared with a direct request, ' + differences(res.data, through.data.body).join('; ')"
