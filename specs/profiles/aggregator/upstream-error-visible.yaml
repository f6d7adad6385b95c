format: 1
id: aggregator.upstream-error-visible
title: An upstream's error or timeout is a failure to the caller, with its cause
why: Clients and models read the outer result. Told of a success, they go on as if the work were done.
fix: Set `isError` on the gateway's own result, and put the upstream's words in it.
each: [isError, JSON-RPC error, timeout]
let:
  failures:
    isError:
      script: {result: {isError: true, content: [{type: text, text: The order is locked.}]}}
      cause: The order is locked
    JSON-RPC error:
      script: {error: {code: 4711, message: The order is locked.}}
      cause: The order is locked
    timeout:
      script: {delay_ms: 3000}
      cause: (?i)time|deadline
  invocation: >-
    =merge({'id': mirror + 'mirror_reply', 'args': {'base64': toBase64(toJson(failures[item].script))}},
      item == 'timeout' ? {'timeoutMs': 100} : {})
steps:
  - call: gateway.invoke
    args: =invocation
    require:
      - {that: "item != 'timeout' || !res.message.matches('(?i)invalid|minimum')", else: The gateway takes no timeoutMs of 100.}
    expect:
      - {that: res.outcome != 'ok', else: "The call failed upstream, and the gateway's result is a success"}
      - {that: "res.message.matches(failures[item].cause)", else: The failure does not give its cause}
---
format: 1
id: aggregator.upstream-error-visible.retry
extends: aggregator.upstream-error-visible
title: The failure says whether a retry can help
why: A model retries for ever what cannot work, or gives up on what would.
fix: Give a boolean `retryable`, or say it in words.
each: [JSON-RPC error, timeout]
steps:
  - call: gateway.invoke
    args: =invocation
    require:
      - {that: res.outcome != 'ok', else: The failure does not come through; see aggregator.upstream-error-visible.}
    expect:
      - that: res.message.matches('(?i)retry|retri|\\bagain\\b|temporar|transient|permanent')
        else: Nothing in the failure says whether to retry
---
format: 1
id: aggregator.upstream-error-visible.exit
title: An upstream's exit during a call is a failure to the caller
why: The caller waits for ever, or takes work that may be half done for finished.
fix: When a child's output ends, fail each call that waits for it.
subject: exit
disrupts: ending an upstream
let:
  echo: {id: =mirror + 'mirror_echo', args: {}}
steps:
  - call: gateway.invoke
    args: =echo
  # Another rule has ended the upstream too, and not every gateway starts it again.
  - if: res.outcome != 'ok' && server.spawned
    steps:
      - restart: true
        save: {restarted: =now()}
      - call: gateway.invoke
        args: =echo
        repeat: {until: res.outcome == 'ok' || now() - restarted > 5000, every: 100ms}
  - require:
      - {that: res.outcome == 'ok', else: "The upstream does not answer. Restart the gateway, and run this rule alone."}
  - applies:
      - {that: "!has(parseJson(res.data.content[0].text).headers)", else: the upstream is no child of the gateway}
  - call: gateway.invoke
    args: {id: =mirror + 'mirror_reply', args: {base64: "=toBase64(toJson({'exit': true}))"}}
    give_up: 5s
    expect:
      - {that: res.outcome != 'silent', else: "The upstream exited, and five seconds later the caller still waits"}
      - {that: res.outcome != 'ok', else: "The upstream exited, and the gateway's result is a success"}
      - {that: res.message != '', else: The failure does not give its cause}
