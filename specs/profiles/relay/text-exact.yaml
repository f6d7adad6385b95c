format: 1
id: relay.text-exact
title: Any Unicode text survives
why: A name, a password or a line of code with one character changed is another one, and looks the same in a log.
fix: Treat strings as opaque. Do not normalise, trim or re-encode them, and split messages at line feeds alone.
each: [arguments, results]
draw:
  text:
    schema:
      anyOf:
        # Separators, controls, astral and combining characters, look-alikes, and text that looks like an escape.
        - enum: ["\u2028", "\u2029", "\x85", "\r\n", "\0", "\x7f", "\uFEFF", "\uFFFF", "\U0001F600", "e\u0301", "\u00e9",
                 "\uFB01", " a ", "<&>", "\\u0041", "%41", "\"", "123", "null"]
        - {type: string, minLength: 1, maxLength: 40}
cases: 40
cover:
  line-separator: text == '\u2028'
  astral: text == '\U0001F600'
let:
  value: "={'text': text, 'key ' + text: 1}"
  content: [{type: text, text: =text}]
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
    args: {base64: "=toBase64(toJson({'result': {'content': content}}))"}
    expect:
      - res.outcome == 'ok'
      - that: res.text == text
        else: "='Changed on the way out: ' + differences({'content': content}, {'content': res.result.content}).join('; ')"
---
format: 1
id: relay.text-exact.long
title: A character that is split across two reads survives
why: Long text arrives in pieces, and a piece may end inside a character. Decoded one by one, both halves turn to U+FFFD.
fix: Collect bytes until the message is whole, or use a streaming decoder.
each: [arguments, results]
# Three bytes each, so that no power of two falls between characters twice in a row.
let: {euro: "\u20ac"}
steps:
  - if: item == 'arguments'
    call: mirror_echo
    args: {value: "=times(euro, 30000)"}
    require:
      - {that: res.status != 413, else: The gateway takes no request of 90 kB.}
    expect:
      - res.outcome == 'ok'
      - that: parseJson(string(fromBase64(res.data.request))).params.arguments.value == times(euro, 30000)
        else: "Changed on the way in: /value is no longer 30,000 euro signs"
  - if: item == 'results'
    call: mirror_reply
    args: {base64: "=toBase64(toJson({'result': {'content': []}, 'fill': [euro, 100000]}))"}
    expect:
      - res.outcome == 'ok'
      - that: res.text == times(euro, 100000)
        else: "Changed on the way out: /content/0/text is no longer 100,000 euro signs"
