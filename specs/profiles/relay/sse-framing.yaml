format: 1
id: relay.sse-framing
title: Every legal framing of an upstream's event stream is understood
why: The gateway works with one SDK's servers and hangs on another's.
fix: Read event streams with a parser that follows the standard, not by splitting at "\n\n" and "data:".
source: HTML Standard, 9.2.6 Interpreting an event stream
each:
  - {name: plain, text: café}
  - {name: crlf, text: café}
  - {name: cr, text: café}
  - {name: no-space, text: café}
  - {name: comments, text: café}
  - {name: multi-line, text: café}
  - {name: all-fields, text: café}
  - {name: empty-event-first, text: café}
  - {name: byte-order-mark, text: café}
  - {name: byte-by-byte, text: café €}
  - {name: U+2028 in data, framing: plain, text: "one\u2028line"}
let:
  script: {framing: =item.?framing.orValue(item.name), result: {content: [{type: text, text: =item.text}]}}
steps:
  - call: mirror_echo
    require:
      - that: res.outcome == 'ok' && has(res.data.headers)
        else: The upstream is not reached over HTTP. Run `gatevet mock upstream`, and give the gateway its URL.
  - call: mirror_reply
    args: {base64: "=toBase64(toJson(without(script, ['framing'])))"}
    require:
      - {that: res.text == item.text, else: The text does not survive without an event stream; see relay.text-exact.}
  - call: mirror_reply
    args: {base64: =toBase64(toJson(script))}
    give_up: 5s
    expect:
      - {that: res.outcome == 'ok', else: "='Lost on the way out: the upstream answered, and the caller got no result. ' + res.message"}
      - {that: res.text == item.text, else: "='Changed on the way out: ' + toJson(item.text) + ' became ' + toJson(res.text)"}
