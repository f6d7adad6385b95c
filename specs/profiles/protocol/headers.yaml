format: 1
id: protocol.headers-match
title: A request whose headers are missing or differ from its body gets 400 and -32020
source: MCP, Transports, Streamable HTTP, Server Validation
why: A proxy routes and authorises by the headers, while the server runs what the body says.
fix: Compare `MCP-Protocol-Version` and `Mcp-Method` with the body before anything else.
needs: {revisions: [2026-07-28], transports: [http]}
steps:
  - for: {value: [null, tools/list, SERVER/DISCOVER]}
    rpc: server/discover
    headers: {mcp-method: =value}
    # An intermediary need not send a JSON-RPC error.
    expect: [res.status == 400, "res.code in [-32020, null]"]
  - rpc: server/discover
    headers: {mcp-protocol-version: "2099-01-01"}
    expect: [res.status == 400, "res.code in [-32020, -32022, null]"]
---
format: 1
id: protocol.headers-match.name
title: A call whose `Mcp-Name` is missing or names another tool gets 400 and -32020
source: MCP, Transports, Streamable HTTP, Server Validation
why: A proxy that allows one tool by its header lets every tool through.
fix: Compare `Mcp-Name` with `params.name` or `params.uri`.
needs: {revisions: [2026-07-28], transports: [http], capabilities: [tools]}
steps:
  - for: {value: [null, =nowhere + '_other']}
    rpc: tools/call
    params: {name: =harmless_tool, arguments: {}}
    headers: {mcp-name: =value}
    require:
      - that: harmless_tool != nowhere || res.status == 400
        else: "no tool is known to be harmless: list one under `reads` in the target file"
    expect: [res.status == 400, "res.code in [-32020, null]"]
---
format: 1
id: protocol.headers-match.base64
title: "`Mcp-Name` is decoded before it is compared"
source: MCP, Transports, Streamable HTTP, Value Encoding
why: A name or URI that is not plain ASCII can travel in no other way.
fix: Decode a value of the form `=?base64?...?=` first.
needs: {revisions: [2026-07-28], transports: [http], capabilities: [tools]}
steps:
  - rpc: tools/call
    params: {name: =nowhere + '_é', arguments: {}}
    headers: {mcp-name: "='=?base64?' + toBase64(nowhere + '_é') + '?='"}
    expect: [res.code != -32020]
---
format: 1
id: protocol.headers-match.param
title: A call whose `Mcp-Param` header is missing or differs from the argument gets 400 and -32020
source: MCP, Transports, Streamable HTTP, Server Behavior for Custom Headers
why: A proxy routes by a value that the tool does not get.
fix: Compare each argument that has `x-mcp-header` with its header.
needs: {revisions: [2026-07-28], transports: [http], capabilities: [tools]}
each: tools
when: "toJson(tool.?inputSchema.orValue({})).contains('\"x-mcp-header\"')"
let:
  marks: =leaves(tool.inputSchema)
  names: >-
    =example.filter(k, example[k] != null).map(k, '/properties/' + k + '/x-mcp-header')
    .filter(p, p in marks && type(marks[p]) == string && marks[p].matches('^[A-Za-z0-9_-]+$')).map(p, marks[p]).sort()
steps:
  - require: [{that: size(names) > 0, else: "give the tool `examples` with an argument that has `x-mcp-header`"}]
  - for: {value: [null, =nowhere]}
    call: =tool.name
    args: =example
    headers: "={'mcp-param-' + names[0]: value}"
    expect: [res.status == 400, "res.code in [-32020, null]"]
---
format: 1
id: protocol.header-annotations-valid
title: "`x-mcp-header` names a header, once, for a plain property"
source: MCP, Transports, Streamable HTTP, Schema Extension
why: A client over HTTP must drop the whole tool.
fix: Use a unique HTTP token, on a string, integer or boolean that is reached through `properties` alone.
needs: {revisions: [2026-07-28], capabilities: [tools]}
each: tools
when: "toJson(tool.?inputSchema.orValue({})).contains('\"x-mcp-header\"')"
let:
  all: =leaves(tool.inputSchema)
  marks: "=all.filter(p, p.endsWith('/x-mcp-header') && !p.matches('/(default|const|examples/[0-9]+|properties)/x-mcp-header$')).sort()"
steps:
  - for: {mark: =marks}
    save:
      name: =all[mark]
      kinds: "=[at(tool.inputSchema, mark.substring(0, size(mark) - size('/x-mcp-header'))).?type.orValue([])].flatten()"
    expect:
      - that: mark.matches('^(/properties/[^/]*)+/x-mcp-header$')
        else: =mark + ' is not reached through `properties` alone'
      - that: type(name) == string && name.matches("^[!#$%&'*+.^_`|~0-9A-Za-z-]+$")
        else: =mark + ' is no HTTP token'
      - that: "!kinds.exists(kind, kind in ['number', 'object', 'array'])"
        else: =mark + ' is not on a string, integer or boolean'
      - that: marks.filter(other, toJson(all[other]).lowerAscii() == toJson(name).lowerAscii()).size() == 1
        else: ='two properties name the header ' + name
