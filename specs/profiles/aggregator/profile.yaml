format: 1
about: Many servers stand behind a few tools that search, describe and invoke theirs
reads:
  - gateway.search
  - gateway.describe
  - gateway.invoke_status
  - gateway.get_result
  - gateway.status
  # The tools of gatevet's own upstream, by their ids. The rules invoke no other.
  - "*mirror_echo"
  - "*mirror_reply"
  - "*mirror_catalog"
dispatchers:
  gateway.invoke: {tool: id, arguments: args}
  gateway.invoke_async: {tool: id, arguments: args}
tools:
  gateway.search: {about: Finds upstream tools by name or purpose, arguments: [query, limit, server]}
  gateway.describe: {about: Gives an upstream tool's input schema, arguments: [id]}
  gateway.invoke: {about: Runs an upstream tool, arguments: [id, args, timeoutMs]}
  gateway.invoke_async: {about: Queues a call to an upstream tool as a job, arguments: [id, args, priority]}
  gateway.invoke_status: {about: Gives a job's status and result, arguments: [jobId]}
  gateway.get_result: {about: Pages through a result that was cut, arguments: [ref, offset, limit, fields, search]}
  gateway.status: {about: Gives the connected servers and the state of the configuration}
requires:
  tools: [gateway.search, gateway.invoke]
  steps:
    - save: {mirror_searches: 0}
    # A gateway may serve before its upstreams have connected.
    - call: gateway.search
      args: {query: mirror_reply, limit: 50}
      save:
        mirror_hits: >-
          =res.data.results.filter(hit, hit.id.endsWith('mirror_reply') && hit.server != fixture.?disabled_server.orValue(''))
        mirror_searches: =mirror_searches + 1
      repeat: {until: "mirror_hits != [] || mirror_searches == 50", every: 100ms}
    - require:
        - {that: "mirror_hits != []", else: a search for mirror_reply finds no such tool}
    - save:
        # The server's key, and what stands before a tool's name in its id.
        mirror_key: =mirror_hits[0].server
        mirror: =mirror_hits[0].id.substring(0, size(mirror_hits[0].id) - size('mirror_reply'))
    - call: gateway.invoke
      args: {id: =mirror + 'mirror_catalog', args: {}}
      save:
        mirror_list: =parseJson(res.data.content[0].text)
  else: |
    The aggregator profile needs gateway.search and gateway.invoke (other names go under `bindings` in the target file),
    and gatevet's upstream behind them. Add it to the gateway's configuration:

      "upstream": {"type": "local", "command": ["gatevet", "mock", "upstream", "--stdio", "--extra-tools", "120"]}
