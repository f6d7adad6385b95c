format: 1
id: relay.errors-kept
title: An upstream's error stays a failure
why: A caller that is told of a success goes on as if the work were done.
fix: Answer with the upstream's error, or at the least with `isError`.
each:
  - {name: application error, reply: {error: {code: 4711, message: The order is locked. Try again in a minute.}}}
  - {name: invalid params, reply: {error: {code: -32602, message: No order has that id. Use another.}}}
  - {name: isError, reply: {result: {isError: true, content: [{type: text, text: No such order. Use another id.}]}}}
steps:
  - call: mirror_reply
    args: {base64: =toBase64(toJson(item.reply))}
    expect:
      - {that: res.outcome != 'ok', else: "Changed on the way out: the upstream failed, and the caller got a success"}
      - {that: res.form != '', else: "Lost on the way out: the upstream failed, and the caller got no answer"}
---
format: 1
id: relay.errors-kept.details
title: An upstream's error keeps its code, message and data
level: should
why: Callers choose by the code whether to retry, and the data says what to change.
fix: Pass the `error` member on whole.
subject: error
let:
  error: {code: 4711, message: The order is locked. Try again in a minute., data: {order: A-17, retryAfterSeconds: 60}}
steps:
  - call: mirror_reply
    args: {base64: "=toBase64(toJson({'error': error}))"}
    require:
      - {that: res.form != '', else: The error does not come through at all; see relay.errors-kept.}
    expect:
      - {that: res.error != null, else: "Changed on the way out: the caller got no JSON-RPC error, so no code or data"}
  - save:
      # Saying where an error came from, around its message, loses nothing.
      got: "=res.error.message.contains(error.message) ? merge(res.error, {'message': error.message}) : res.error"
      changed: "=differences({'error': error}, {'error': got}).filter(change, !change.endsWith(' was added'))"
    expect:
      - {that: "changed == []", else: "='Changed on the way out: ' + changed.join('; ')"}
