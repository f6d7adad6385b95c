format: 1
id: aggregator.limits-hold
title: No limit, however odd, returns more than 50
why: A model that sends -1 to mean "no preference" gets everything, which is what the gateway is there to prevent.
fix: Refuse a limit that is not a whole number from 1 to 50, or clamp it at both ends before slicing.
each:
  - {name: gateway.search, list: results}
  - {name: gateway.get_result, list: data}
draw:
  limit: {schema: {enum: [-1, -2, 0, 2.5, 50.5, 51, 500, 4294967297]}}
cover:
  negative: same(limit, -1)
  huge: same(limit, 500)
let:
  # As blocks, since every gateway pages those.
  script: {result: {content: "=lists.range(120).map(n, {'type': 'text', 'text': string(n)})"}}
steps:
  - if: item.name == 'gateway.search'
    steps:
      - call: gateway.search
        args: {query: "", limit: 50}
        require:
          - that: res.outcome == 'ok' && size(res.data.results) >= 50
            else: The gateway has too few tools to pass the bound. Start its upstream with --extra-tools 120.
      - call: gateway.search
        args: {query: "", limit: =limit}
  - if: item.name == 'gateway.get_result'
    steps:
      - call: gateway.invoke
        args: {id: =mirror + 'mirror_reply', args: {base64: =toBase64(toJson(script))}}
        require:
          - {that: res.outcome == 'ok' && has(res.data._ref), else: A result of 120 blocks is not cut.}
      - call: gateway.get_result
        args: {ref: =res.data._ref, limit: =limit}
  - save:
      count: "=res.outcome == 'ok' && type(res.data[item.list]) == list ? size(res.data[item.list]) : 0"
    expect:
      - res.outcome != 'broken'
      - {that: count <= 50, else: "='limit: ' + toJson(limit) + ' returns ' + string(count)"}
