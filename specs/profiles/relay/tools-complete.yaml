format: 1
id: relay.tools-complete
title: Every tool of every upstream page is listed, once
why: Tools past the upstream's first page cannot be found, and nothing says that they are missing.
fix: Follow `nextCursor` until there is none, or hand the cursor on to the client.
subject: tools/list
let:
  own: =bound('mirror_echo')
  prefix: "=own.endsWith('mirror_echo') ? own.substring(0, size(own) - size('mirror_echo')) : ''"
steps:
  - call: mirror_catalog
    expect: [res.outcome == 'ok']
    save: {upstream: "=res.outcome == 'ok' ? res.data.names : []"}
  - list: tools
    expect: [res.outcome == 'ok']
  - save:
      missing: =upstream.filter(name, !res.data.exists(tool, tool.name == prefix + name))
      repeated: =upstream.filter(name, size(res.data.filter(tool, tool.name == prefix + name)) > 1)
    expect:
      - {that: "missing == []", else: "='The upstream has tools that are not listed: ' + missing.join(', ')"}
      - {that: "repeated == []", else: "='Listed more than once: ' + repeated.join(', ')"}
