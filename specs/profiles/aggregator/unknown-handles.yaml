format: 1
id: aggregator.unknown-handles
title: An unknown id, ref or job is refused by name
why: An empty answer reads as "there is nothing", and a nameless refusal does not say which handle to correct.
fix: Refuse the call, and repeat the handle in the message.
each:
  - {name: id to describe, tool: gateway.describe, args: {id: =mirror + nowhere}}
  - {name: id to invoke, tool: gateway.invoke, args: {id: =mirror + nowhere, args: {}}}
  - {name: server, tool: gateway.invoke, args: {id: "=mirror.replace(mirror_key, nowhere) + 'mirror_echo'", args: {}}}
  - {name: ref, tool: gateway.get_result, args: {ref: =nowhere}}
  - {name: job, tool: gateway.invoke_status, args: {jobId: =nowhere}}
steps:
  - call: =item.tool
    args: =item.args
    expect:
      - res.outcome == 'refused'
      - {that: res.message.contains(nowhere), else: The refusal does not name the handle}
