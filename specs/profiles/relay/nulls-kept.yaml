format: 1
id: relay.nulls-kept
title: Null, absent and empty stay distinct
why: To many tools null means "clear this" and absent means "leave it". A caller cannot loop over a list that became null.
fix: Carry arguments and results as plain JSON, not through types that omit or default empty values.
each: [arguments, results]
when: item == 'arguments' || server.revision >= '2025-06-18'
draw:
  value:
    schema:
      anyOf:
        - $ref: "#/$defs/empty"
        - {type: array, minItems: 1, maxItems: 3, items: {$ref: "#"}}
        - {type: object, properties: {a: {$ref: "#"}, b: {$ref: "#"}}, required: [a], additionalProperties: false}
      $defs:
        empty: {enum: [null, "", [], {}, 0, false, {a: null}, [null]]}
cover:
  nulls: "same(value, {'a': null})"
  empty-list: same(value, [])
  empty-object: same(value, {})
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
id: relay.nulls-kept.absent
title: An argument that was left out stays out
why: The upstream can no longer tell "not given" from "given as null", and a default that changes there never applies.
fix: Do not fill in defaults or nulls from the schema.
subject: arguments
steps:
  - call: mirror_echo
    args: {}
    expect: [res.outcome == 'ok']
  - save:
      arrived: =parseJson(string(fromBase64(res.data.request))).params.?arguments.orValue({})
    expect:
      - that: arrived != null && !has(arrived.value) && !has(arrived.serial)
        else: "='Changed on the way in: ' + differences({}, arrived).join('; ')"
