format: 1
id: aggregator.result-projection
title: fields keeps only those keys of each row, and search only the rows that match
why: They are how a model gets what it needs from a large result without reading all of it.
fix: Filter the rows by `search`, count them for `total`, page them, and then pick each row's `fields`.
each: [fields, search]
draw:
  fields: {schema: {type: array, minItems: 1, maxItems: 2, uniqueItems: true, items: {enum: [n, colour, note]}}}
  search: {schema: {enum: [teal, plum, nothing-has-this]}}
cases: 8
cover:
  several-pages: item == 'fields' || search == 'teal'
let:
  rows: "=lists.range(120).map(n, {'n': n, 'colour': n % 40 == 7 ? 'plum' : 'teal', 'note': times('x', 90)})"
  script: {result: {content: [{type: text, text: =toJson(rows)}]}}
  wanted: >-
    =item == 'fields' ? rows.map(row, without(row, row.filter(key, !(key in fields))))
      : rows.filter(row, row.colour == search)
steps:
  - call: gateway.invoke
    args: {id: =mirror + 'mirror_reply', args: {base64: =toBase64(toJson(script))}}
    require:
      - {that: res.outcome == 'ok' && has(res.data._ref), else: The result is not cut; see aggregator.shield-bounds.}
  - call: gateway.get_result
    args: "=merge({'ref': res.data._ref, 'limit': 5}, item == 'fields' ? {'fields': fields} : {'search': search})"
    expect:
      - res.outcome == 'ok'
      - that: same(res.data.data, wanted.slice(0, math.least(5, size(wanted))))
        else: "='The page is not the first rows with ' + (item == 'fields' ? 'only those keys' : 'that text')"
      - res.data.total == size(wanted)
      - res.data.hasMore == (size(wanted) > 5)
