format: 1
id: relay.progress-and-cancel
title: Progress reaches the caller, and cancellation reaches the upstream
level: should
why: Without progress a long call looks dead. Without cancellation the upstream finishes what the user told it to stop.
fix: Forward the progress token and its notifications. Turn a caller's cancellation into one for the forwarded request.
each: [progress, cancellation]
steps:
  - if: item == 'progress'
    call: mirror_reply
    # The pause spares a gateway that drops progress which the response has overtaken.
    args: {base64: "=toBase64(toJson({'progress': 3, 'delay_ms': 20}))"}
    meta: {progressToken: =unique}
    expect:
      - res.outcome == 'ok'
      - that: >-
          res.notifications.exists(note, note.method == 'notifications/progress'
            && note.params.progressToken == unique && note.params.?total.orValue(0) == 3)
        else: "Lost on the way out: the upstream reported three steps, and none came with the caller's token"
  - if: item == 'cancellation'
    steps:
      - call: mirror_reply
        args: {base64: "=toBase64(toJson({'ticket': unique, 'progress': 1, 'delay_ms': 10000}))"}
        meta: {progressToken: =unique}
        stop_after: 1
        give_up: 1s
        save: {cancelled: =now()}
      - call: mirror_status
        args: {ticket: =unique}
        repeat: {until: "res.data.state != 'running' || now() - cancelled > 2000", max: 500, every: 10ms}
      - require:
          - that: res.data.state != 'unknown'
            else: Each call reaches another upstream process, so none can tell of the last. Give the upstream by URL.
        expect:
          - that: res.data.state == 'cancelled'
            else: "Lost on the way in: two seconds after the caller cancelled, the upstream's call still ran"
