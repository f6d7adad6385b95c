format: 1
id: aggregator.async-jobs
title: A job's status only moves forward, and ends in the synchronous result or its error
why: A caller stops polling at the first final status, and acts on what comes with it.
fix: Run a job through the code of gateway.invoke, and record its outcome before its status.
each:
  - {name: success, script: {result: {content: [{type: text, text: Done.}], structuredContent: {rows: [1, null]}}}}
  - {name: failure, script: {error: {code: 4711, message: The order is locked.}}}
let:
  order: {queued: 0, running: 1, completed: 2, failed: 2}
  invocation: {id: =mirror + 'mirror_reply', args: {base64: "=toBase64(toJson(merge(item.script, {'delay_ms': 30})))"}}
steps:
  - call: gateway.invoke_async
    args: =invocation
    expect: [res.outcome == 'ok']
  - save: {job: =res.data.jobId, seen: [=res.data.status]}
  - call: gateway.invoke_status
    args: {jobId: =job}
    save: {seen: "=seen + [res.data.status]"}
    expect:
      - res.outcome == 'ok'
      - res.data.status in order
      - {that: "seen.all(status, order[status] <= order[res.data.status])", else: "='The status went ' + seen.join(', ')"}
    repeat: {until: "order[res.data.status] == 2", max: 1000, every: 10ms}
  - save: {ended: =res.data}
  - call: gateway.invoke_status
    args: {jobId: =job}
    expect:
      - {that: res.outcome == 'ok' && res.data.status == ended.status, else: The status of a job that has ended changed}
  - if: item.name == 'success'
    expect:
      - ended.status == 'completed'
      - {that: has(ended.result), else: A completed job has no result}
  - if: item.name == 'success'
    call: gateway.invoke
    args: =invocation
    expect:
      - that: "['content', 'structuredContent'].all(key, !(key in res.data) || same(ended.result[key], res.data[key]))"
        else: The job's result is not the one that gateway.invoke gives
  - if: item.name == 'failure'
    expect:
      - ended.status == 'failed'
      - {that: toJson(ended).contains(item.script.error.message), else: A failed job does not give the upstream's error}
---
format: 1
id: aggregator.async-jobs.at-once
title: invoke_async answers before the job has ended
why: A caller that must wait has gained nothing over gateway.invoke, and its request may time out.
fix: Queue the job, and answer with its id.
let:
  # The upstream holds the call until it is released, or for two seconds.
  script: {ticket: =unique, delay_ms: 2000}
steps:
  - call: gateway.invoke_async
    args: {id: =mirror + 'mirror_reply', args: {base64: =toBase64(toJson(script))}}
    save: {waited: =res.ms}
    expect: [res.outcome == 'ok']
  - call: gateway.invoke_status
    args: {jobId: =res.data.jobId}
    expect:
      - that: waited < script.delay_ms || res.data.status in ['queued', 'running']
        else: The answer came only when the job had ended
cleanup:
  - call: gateway.invoke
    args: {id: =mirror + 'mirror_reply', args: {base64: "=toBase64(toJson({'release': [unique]}))"}}
---
format: 1
id: aggregator.async-jobs.priority
title: A job of higher priority leaves the queue first
why: Urgent work waits behind a batch, and the caller has no way to know.
fix: Take the next job by priority, and by age only among equals.
subject: priority
alone: true
let:
  tickets: =lists.range(17).map(n, unique + string(n))
steps:
  # Held calls take every worker, until one stays in the queue.
  - save: {held: 0}
  - steps:
      - call: gateway.invoke_async
        args:
          id: =mirror + 'mirror_reply'
          args: {base64: "=toBase64(toJson({'ticket': tickets[held], 'delay_ms': 5000}))"}
          priority: 1
        give_up: 2s
        require:
          - {that: res.outcome == 'ok', else: Jobs are not taken at once; see aggregator.async-jobs.at-once.}
      - save: {earlier: =res.data.jobId, held: =held + 1, looks: 0}
      - call: gateway.invoke_status
        args: {jobId: =earlier}
        save: {looks: =looks + 1}
        repeat: {until: res.data.status != 'queued' || looks == 4, every: 10ms}
    repeat: {until: res.data.status == 'queued' || held == size(tickets)}
  - require:
      - {that: res.data.status == 'queued', else: "The gateway runs over 16 jobs at once, so no queue forms."}
  - call: gateway.invoke_async
    args: {id: =mirror + 'mirror_reply', args: {}, priority: 5}
    save: {urgent: =res.data.jobId}
  - call: gateway.invoke_status
    args: {jobId: =earlier}
    require:
      - {that: res.data.status == 'queued' && held > 1, else: "The queue moves by itself, so its order cannot be seen."}
  - call: gateway.invoke
    args: {id: =mirror + 'mirror_reply', args: {base64: "=toBase64(toJson({'release': [tickets[0]]}))"}}
  - call: gateway.invoke_status
    args: {jobId: =earlier}
    repeat: {until: res.data.status != 'queued', max: 1000, every: 10ms}
  - call: gateway.invoke_status
    args: {jobId: =urgent}
    expect:
      - {that: res.data.status != 'queued', else: "A job of priority 1 has started, and one of priority 5 still waits"}
cleanup:
  - call: gateway.invoke
    args: {id: =mirror + 'mirror_reply', args: {base64: "=toBase64(toJson({'release': tickets}))"}}
