format: 1
id: relay.numbers-exact
title: Integers of up to 64 bits keep their value
why: Ids and timestamps in nanoseconds are past 2^53. Rounded, they name another record, and nothing fails.
fix: Pass the JSON on as it came, or parse integers as 64-bit or arbitrary-precision numbers and never as doubles.
each: [arguments, results]
when: item == 'arguments' || server.revision >= '2025-06-18'
draw:
  value:
    schema:
      anyOf:
        - enum: [0, 0.1, 2147483648, 9007199254740993, -9007199254740993, 9223372036854775807, 18446744073709551615]
        - enum: [0.30000000000000004, 1.0e-7, [9007199254740993], {id: 9007199254740993}]
        - {type: integer, minimum: -9223372036854775808, maximum: 9223372036854775807}
cover:
  past-doubles: same(value, 9007199254740993)
  past-signed: same(value, parseJson('18446744073709551615'))
steps:
  - if: item == 'arguments'
    call: mirror_echo
    args: {value: =value}
    expect: [res.outcome == 'ok']
  - if: item == 'arguments'
    save:
      arrived: =parseJson(string(fromBase64(res.data.request))).params.?arguments.orValue({})
      got: =without(arrived, arrived.filter(key, key != 'value'))
    expect:
      - that: "same({'value': value}, got)"
        else: "='Changed on the way in: ' + differences({'value': value}, got).join('; ')"
  - if: item == 'results'
    call: mirror_reply
    args:
      base64: >-
        =toBase64(toJson({'result': {
          'content': [{'type': 'text', 'text': 'A value.'}], 'structuredContent': {'value': value, 'n': 1}
        }}))
    expect: [res.outcome == 'ok']
  - if: item == 'results'
    require:
      - {that: has(res.result.structuredContent), else: No structured content comes through; see relay.results-kept.}
    expect:
      - that: "same(res.result.structuredContent, {'value': value, 'n': 1})"
        else: >-
          ='Changed on the way out: ' + differences({'value': value, 'n': 1}, res.result.structuredContent).join('; ')
---
format: 1
id: relay.numbers-exact.schemas
title: Integers of up to 64 bits keep their value in schemas
why: A rounded bound or default makes clients refuse good values, or send ones that the upstream refuses.
fix: Keep each schema as the JSON that it came as.
subject: schemas
steps:
  - call: mirror_catalog
    args: {definitions: mirror_echo}
    expect: [res.outcome == 'ok']
  - save:
      sent: =parseJson(string(fromBase64(res.data.definitions)))[0].inputSchema.properties.serial
      listed: =tools.filter(tool, tool.name == bound('mirror_echo'))[0].inputSchema.?properties.?serial.orValue({})
      keys: [minimum, maximum, default]
      changed: >-
        =keys.filter(key, key in listed && !same(sent[key], listed[key]))
          .map(key, '/serial/' + key + ': ' + toJson(sent[key]) + ' became ' + toJson(listed[key]))
    require:
      - {that: "keys.exists(key, key in listed)", else: The bounds are not listed at all; see relay.definitions-kept.}
    expect:
      - {that: "changed == []", else: "='Changed on the way out: ' + changed.join('; ')"}
