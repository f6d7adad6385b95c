format: 1
id: aggregator.invoke-faithful
title: Arguments reach the upstream, and a small result comes back, unchanged
why: The call looks like a success, and did or says something other than was meant.
fix: Carry `args` and the result as plain JSON.
each: [arguments, results]
draw:
  value:
    schema:
      anyOf:
        - $ref: "#/$defs/leaf"
        - {type: array, maxItems: 3, items: {$ref: "#/$defs/leaf"}}
        - type: object
          properties: {a: {$ref: "#/$defs/leaf"}, b: {type: array, maxItems: 2, items: {$ref: "#/$defs/leaf"}}}
          additionalProperties: false
      $defs:
        leaf:
          anyOf:
            - enum: [null, {a: null}, "", [], {}, false, 0.1, "123", "\u2028", "\U0001F600"]
            - {type: string, maxLength: 30}
            - {type: integer, minimum: -9007199254740991, maximum: 9007199254740991}
cover:
  nulls: toJson(value).contains('null')
  text: type(value) == string
let:
  sent: {value: =value}
  result: {content: [{type: text, text: =toJson(value)}], structuredContent: =sent}
steps:
  - if: item == 'arguments'
    steps:
      - call: gateway.invoke
        args: {id: =mirror + 'mirror_echo', args: =sent}
        expect: [res.outcome == 'ok']
      - save:
          got: =parseJson(string(fromBase64(parseJson(res.data.content[0].text).request))).params.?arguments.orValue({})
        expect:
          - {that: "same(sent, got)", else: "='Changed on the way in: ' + differences(sent, got).join('; ')"}
  - if: item == 'results'
    steps:
      - call: gateway.invoke
        args: {id: =mirror + 'mirror_reply', args: {base64: "=toBase64(toJson({'result': result}))"}}
        expect: [res.outcome == 'ok']
      - save:
          got: =without(res.data, res.data.filter(key, !(key in result)))
        expect:
          - {that: "same(result, got)", else: "='Changed on the way out: ' + differences(result, got).join('; ')"}
---
format: 1
id: aggregator.invoke-faithful.wide-integers
title: Integers of up to 64 bits keep their value in arguments and results
why: Ids and timestamps in nanoseconds are past 2^53. Rounded, they name another record, and nothing fails.
fix: Parse integers as 64-bit or arbitrary-precision numbers, and never as doubles.
subject: gateway.invoke
draw:
  value: {schema: {enum: [9007199254740993, -9007199254740993, 9223372036854775807, 18446744073709551615]}}
let:
  sent: {value: =value}
steps:
  - call: gateway.invoke
    args: {id: =mirror + 'mirror_echo', args: =sent}
    expect: [res.outcome == 'ok']
  - save:
      got: =parseJson(string(fromBase64(parseJson(res.data.content[0].text).request))).params.arguments
    expect:
      - {that: "same(sent, got)", else: "='Changed on the way in: ' + differences(sent, got).join('; ')"}
  - if: has(res.data.structuredContent)
    save:
      got: =res.data.structuredContent.arguments
    expect:
      - {that: "same(sent, got)", else: "='Changed on the way out: ' + differences(sent, got).join('; ')"}
