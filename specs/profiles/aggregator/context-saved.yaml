format: 1
id: aggregator.context-saved
title: The gateway's tool list is smaller than its upstreams'
level: should
why: Every client holds the list in its model's context. Saving that is what the further hop is for.
fix: List only the gateway's own tools, and leave the upstreams' definitions to search and describe.
subject: tools/list
steps:
  - call: gateway.search
    args: {query: "", limit: 50}
    save: {others: "=res.data.results.filter(hit, hit.server != mirror_key)"}
  # The size of gatevet's upstream is exact. The others' count as far as one search shows them.
  - for: {hit: =others}
    call: gateway.describe
    args: {id: =hit.id}
  - save:
      upstream_bytes: =mirror_list.bytes + size(results.map(reply, toJson(reply.data)).join(''))
  - list: tools
    save: {gateway_bytes: =size(toJson(res.data))}
    note:
      context: {gateway_bytes: =gateway_bytes, upstream_bytes_at_least: =upstream_bytes}
    require:
      - that: gateway_bytes < upstream_bytes || size(mirror_list.names) + size(others) >= 30
        else: The upstreams have too few tools for any saving. Start gatevet's with --extra-tools 120.
    expect:
      - that: gateway_bytes < upstream_bytes
        else: "='The gateway lists ' + string(gateway_bytes) + ' bytes, and its upstreams ' + string(upstream_bytes)"
