format: 1
id: relay.results-kept
title: Every part of a result reaches the caller
why: The call looks like a success, and the model answers without the picture, the data or the warning that it was sent.
fix: Pass the result on whole, and do not rebuild it from the fields and block types that you know.
each:
  - name: text
    since: "2024-11-05"
    result:
      content:
        - {type: text, text: first, annotations: {audience: [user], priority: 0.5}}
        - {type: text, text: second}
  - name: image
    since: "2024-11-05"
    result:
      content:
        - {type: image, mimeType: image/gif, data: R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=}
  - name: audio
    since: "2025-03-26"
    result:
      content:
        - {type: audio, mimeType: audio/wav, data: UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA=}
  - name: resource
    since: "2024-11-05"
    result:
      content:
        - {type: resource, resource: {uri: "upstream://files/a.txt", mimeType: text/plain, text: words}}
        - {type: resource, resource: {uri: "upstream://files/b.bin", mimeType: application/octet-stream, blob: AP/+AQ==}}
  - name: resource_link
    since: "2025-06-18"
    result:
      content:
        - {type: resource_link, uri: "upstream://note", name: note, description: A short note, mimeType: text/plain}
  - name: structuredContent
    since: "2025-06-18"
    result:
      content: [{type: text, text: "Two rows."}]
      structuredContent: {rows: [{id: 1, done: true}, {id: 2, tags: [a, b]}]}
  - name: _meta
    since: "2025-06-18"
    result:
      content: [{type: text, text: traced, _meta: {org.example/part: 1}}]
      _meta: {org.example/trace: {id: abc, sampled: true}}
  - name: isError
    since: "2024-11-05"
    result:
      content: [{type: text, text: The order is locked. Try again in a minute.}]
      isError: true
when: server.revision >= item.since
steps:
  - if: item.name in ['audio', 'resource_link']
    call: mirror_echo
    applies:
      - that: res.outcome != 'ok' || res.data.revision >= item.since
        else: "='the gateway speaks ' + res.data.revision + ' to its upstream, which has no such block'"
  - call: mirror_reply
    args: {base64: "=toBase64(toJson({'result': item.result}))"}
    expect:
      - {that: res.result != null, else: "='The upstream sent a result, and the caller got none: ' + res.message"}
  - save:
      # A gateway may add metadata of its own, but no block.
      changed: >-
        =differences(item.result, res.result)
          .filter(change, !change.endsWith(' was added') || change.matches('^/(content/[0-9]+|structuredContent/.*): '))
    expect:
      - {that: "changed == []", else: "='Changed on the way out: ' + changed.join('; ')"}
