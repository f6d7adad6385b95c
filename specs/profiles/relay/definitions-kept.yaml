format: 1
id: relay.definitions-kept
title: A tool's definition is listed as the upstream gave it
why: Clients validate by the schemas and decide by the annotations whether to ask the user. What is lost, they must guess.
fix: Pass each definition on whole, and change only its name.
each:
  - {name: description, since: "2024-11-05"}
  - {name: inputSchema, since: "2024-11-05"}
  - {name: annotations, since: "2025-03-26"}
  - {name: outputSchema, since: "2025-06-18"}
  - {name: title, since: "2025-06-18"}
  - {name: _meta, since: "2025-06-18"}
  - {name: icons, since: "2025-11-25"}
when: server.revision >= item.since
let:
  listed: =tools.filter(tool, tool.name == bound('mirror_catalog'))[0]
steps:
  - call: mirror_catalog
    args: {definitions: mirror_catalog}
    expect: [res.outcome == 'ok']
  - save:
      sent: =parseJson(string(fromBase64(res.data.definitions)))[0]
      # Saying which server a tool is from, around its description, loses nothing.
      listed: "=listed.?description.orValue('').contains(sent.description) ? merge(listed, {'description': sent.description}) : listed"
      # A gateway may add hints and metadata of its own. A vendor's keys are the next rule's concern.
      changed: >-
        =differences({item.name: sent[item.name]}, without(listed, listed.filter(key, key != item.name)))
          .filter(change, !change.endsWith(' was added') && !change.startsWith('/annotations/x-'))
    expect:
      - {that: "changed == []", else: "='Changed on the way out: ' + changed.join('; ')"}
---
format: 1
id: relay.definitions-kept.unknown-fields
title: Fields that the gateway does not know stay in a tool's definition
level: should
why: Extensions and the next revision's fields reach no client until the gateway is rebuilt.
fix: Keep unknown keys when parsing a definition, or pass it on unparsed.
subject: mirror_catalog
let:
  listed: =leaves(tools.filter(tool, tool.name == bound('mirror_catalog'))[0])
steps:
  - call: mirror_catalog
    args: {definitions: mirror_catalog}
    expect: [res.outcome == 'ok']
  - save:
      sent: =leaves(parseJson(string(fromBase64(res.data.definitions)))[0])
      annotated: =listed.exists(pointer, pointer.startsWith('/annotations/'))
      unknown: =sent.filter(pointer, pointer.startsWith('/x-') || annotated && pointer.startsWith('/annotations/x-'))
      lost: =unknown.filter(pointer, !(pointer in listed) || listed[pointer] != sent[pointer]).sort()
    expect:
      - {that: "lost == []", else: "='Lost on the way out: ' + lost.join(', ')"}
