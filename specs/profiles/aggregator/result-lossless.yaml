format: 1
id: aggregator.result-lossless
title: Paging get_result rebuilds the whole of a result that was cut
why: What cannot be paged is lost, or comes back in one piece as large as what the gateway cut.
fix: Page a list by item and a string by character, whether it is in a text block or in `structuredContent`.
each: [rows, characters, blocks, structuredContent]
let:
  rows: "=lists.range(120).map(n, {'n': n, 'label': 'row ' + string(n), 'note': times('x', 90)})"
  text: =lists.range(1200).map(n, string(n) + ' é\U0001F600 words\n').join('')
  blocks: "=lists.range(120).map(n, {'type': 'text', 'text': 'block ' + string(n)})"
  shapes:
    rows: {whole: =rows, result: {content: [{type: text, text: =toJson(rows)}]}}
    characters: {whole: =text, result: {content: [{type: text, text: =text}]}}
    blocks: {whole: =blocks, result: {content: =blocks}}
    structuredContent: {whole: =rows, result: {content: [{type: text, text: Rows.}], structuredContent: {rows: =rows}}}
  result: =shapes[item].result
steps:
  - call: gateway.invoke
    args: {id: =mirror + 'mirror_reply', args: {base64: "=toBase64(toJson({'result': result}))"}}
    require:
      - {that: res.outcome == 'ok' && has(res.data._ref), else: The result is not cut; see aggregator.shield-bounds.}
  - save: {ref: =res.data._ref, offset: 0, pages: []}
  - call: gateway.get_result
    args: {ref: =ref, offset: =offset}
    save:
      pages: =pages + [res.data.data]
      offset: =offset + res.data.count
    expect:
      - res.outcome == 'ok'
      - {that: res.data.count > 0 || !res.data.hasMore, else: "A page is empty, and says that there is more"}
    repeat: {until: "!res.data.hasMore", max: 1000}
  - save:
      rebuilt: "=type(pages[0]) == string ? pages.join('') : pages.flatten(1)"
      # Pages of the whole result's JSON, or of its structured content's, lose nothing either.
      is_whole_json: >-
        =item == 'structuredContent' && type(rebuilt) == string && isJson(rebuilt)
          && same(parseJson(rebuilt).?structuredContent.orValue(parseJson(rebuilt)), result.structuredContent)
    expect:
      - that: item == 'blocks' || !same(rebuilt, result.content)
        else: >-
          =item == 'structuredContent' ? 'The pages hold the content blocks, and nothing of structuredContent'
            : 'The pages hold whole content blocks, not their ' + item
      - {that: "is_whole_json || same(rebuilt, shapes[item].whole)", else: The pages together are not the result}
      - {that: res.data.total == offset, else: total is not the sum of the pages' counts}
