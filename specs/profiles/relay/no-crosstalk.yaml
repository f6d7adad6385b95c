format: 1
id: relay.no-crosstalk
title: Concurrent calls from two clients with the same ids each get their own reply
why: Most clients count their ids from the same start. One user is then shown another's data.
fix: Give each forwarded request an id of your own, and map the reply back by it.
subject: two clients
alone: true
let:
  # The earlier a call is sent, the later it is answered.
  calls: >-
    =[1, 2, 3, 4].map(n, ['one', 'other'].map(client, {
      'client': client, 'id': 9000 + n, 'text': 'for call ' + string(n) + ' of the ' + client, 'delay': 60 - 10 * n
    })).flatten()
steps:
  - connect: one
  - connect: other
  - together:
      - for: {own: "=calls.filter(each, each.client == 'one')"}
        via: one
        call: mirror_reply
        id: =own.id
        args: &script
          base64: >-
            =toBase64(toJson({'delay_ms': own.delay, 'result': {'content': [{'type': 'text', 'text': own.text}]}}))
        expect: &own-reply
          - res.outcome == 'ok'
          - {that: res.text == own.text, else: "='The reply ' + own.text + ' was due, but the one ' + res.text + ' came'"}
      - for: {own: "=calls.filter(each, each.client == 'other')"}
        via: other
        call: mirror_reply
        id: =own.id
        args: *script
        expect: *own-reply
