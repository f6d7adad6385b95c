format: 1
id: aggregator.shield-bounds
title: A large result is cut to the stated size and has a _ref, and a small one has none
why: One unbounded result fills a model's context, and a cut one without a ref is lost for good.
fix: Measure the whole result after cutting its lists and strings, and cut again until it fits.
each: [small, long text, many rows, nested]
let:
  # With room for the gateway's notes. The fixture `shield_bytes` states another bound.
  most: =fixture.?shield_bytes.orValue(65536) + 2048
  cell: =times('x', most / 800)
steps:
  - save:
      script: >-
        =item == 'small' ? {'result': {'content': [{'type': 'text', 'text': toJson([1, 2, 3])}]}}
          : item == 'long text' ? {'result': {'content': []}, 'fill': ['words ', most]}
          : item == 'many rows' ? {'result': {'content': [{'type': 'text', 'text': toJson(lists.range(900).map(n, cell))}]}}
          : {'result': {'content': [], 'structuredContent': {'grid': lists.range(30).map(y, lists.range(30).map(x, cell))}}}
  - call: gateway.invoke
    args: {id: =mirror + 'mirror_reply', args: {base64: =toBase64(toJson(script))}}
    require:
      - {that: res.status != 413, else: The gateway takes no request as large as its own bound on results.}
    expect: [res.outcome == 'ok']
  - if: item == 'small'
    expect:
      - {that: "!has(res.data._ref)", else: A result of seven characters has a _ref}
  - if: item != 'small'
    save:
      bytes: =size(toJson(res.data))
    expect:
      - {that: bytes <= most, else: "='The result is ' + string(bytes) + ' bytes, past the bound of ' + string(most - 2048)"}
      - {that: has(res.data._ref), else: "The result was cut, and has no _ref"}
