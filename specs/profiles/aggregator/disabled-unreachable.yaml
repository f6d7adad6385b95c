format: 1
id: aggregator.disabled-unreachable
title: A disabled upstream can be neither found nor invoked
why: Switching a server off is how an operator takes a dangerous one away. Any caller who knows an id still has it.
fix: Check `enabled` wherever a server is looked up, connections on demand included.
# The key of a second entry for gatevet's upstream, with `enabled: false`.
needs: {fixtures: [disabled_server]}
each: [gateway.search, gateway.describe, gateway.invoke]
let:
  id: =mirror.replace(mirror_key, fixture.disabled_server) + 'mirror_echo'
steps:
  - if: item == 'gateway.search'
    for: {filter: [{}, {server: =fixture.disabled_server}]}
    call: gateway.search
    args: "=merge({'query': 'mirror_echo', 'limit': 50}, filter)"
    expect:
      - that: res.outcome == 'refused' || res.data.results.all(hit, hit.server != fixture.disabled_server)
        else: A search finds the disabled server's tools
  - if: item != 'gateway.search'
    call: =item
    args: "=merge({'id': id}, item == 'gateway.invoke' ? {'args': {}} : {})"
    expect:
      - {that: res.outcome == 'refused', else: "=id + ' is not refused'"}
