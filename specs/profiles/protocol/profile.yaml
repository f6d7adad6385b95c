format: 1
about: What the MCP specification asks of every server
let:
  stateless: =server.revision >= '2026-07-28'
  declared: "=server.capabilities.filter(name, !(server.capabilities[name] in [null, false]))"
  # A request that changes nothing and that this server must answer, and its `params` for a raw message.
  harmless: "=stateless ? 'server/discover' : 'tools' in declared ? 'tools/list' : 'ping'"
  no_params: "=stateless ? {'_meta': server.meta} : {}"
  opening: {protocolVersion: =server.revision, capabilities: {}, clientInfo: {name: gatevet, version: "1"}}
  # A tool that may be called with anything, or else one that does not exist.
  harmless_tool: "=(tools.filter(t, t.effect == 'read' && has(t.name)).map(t, t.name) + [nowhere])[0]"
