format: 1
id: strict.refusal-has-remedy
title: A refusal tells the caller what to do next
level: should
why: A caller that is told only what went wrong repeats the call, or gives up.
fix: End each refusal with the next step, such as the tool to call or the value to send.
on: {outcome: refused}
let:
  # The protocol layer refuses these, before any tool is reached.
  by_tool: >-
    =res.status < 400 && (res.form == 'isError' || !(res.code in [-32700, -32600, -32601, -32020, -32021, -32022]))
    && !res.message.matches('(?i)unknown tool|no such tool|tool \\S+ not found|_meta|malformed')
  remedy: >-
    =has(fixture.remedy_field) ? leaves(res.data)[?('/' + fixture.remedy_field.replace('.', '/'))].orValue('') : ''
when: has(tool.name)
expect:
  - that: >-
      !by_tool || !(remedy in ['', null]) || res.message.matches('(?i-u)\\b(use|try|retry|call|pass|send|set|give|provide|'
        + 'supply|specify|add|remove|omit|leave|ask|contact|check|choose|pick|correct|fix|change|make|run|see|wait|please|'
        + 'instead|should|must|expected|did you mean|accepted|allowed|valid)\\b')
    else: "='the refusal gives no next step: ' + res.message"
---
format: 1
id: strict.refusal-has-remedy.field
extends: strict.refusal-has-remedy
title: Every refusal fills the gateway's remedy field
why: Clients show or follow this field, and have nothing to go on where it is empty.
fix: Make the remedy a required part of every refusal.
on: {outcome: refused}
when: has(tool.name) && has(fixture.remedy_field)
expect:
  - that: "!by_tool || type(remedy) == string && remedy.trim() != ''"
    else: "='the refusal has no `' + fixture.remedy_field + '`: ' + res.message"
---
format: 1
id: strict.non-finite-as-strings
title: NaN and the infinities arrive as strings
why: A bare token is not JSON, and null or 0 passes for a reading that was never made.
fix: Write "NaN", "Infinity" and "-Infinity" wherever a number is serialised.
needs: {fixtures: [non_finite_calls]}
each: =fixture.non_finite_calls
subject: =bound(item.call)
steps:
  - call: =item.call
    args: =item.?args.orValue({})
    require:
      - that: res.outcome != 'refused'
        else: "='the call of fixture non_finite_calls is refused: ' + res.message"
    save:
      found: =leaves(res.data)
      lost: >-
        =item.gives.filter(name, size(found.filter(at, found[at] == name)) < size(item.gives.filter(it, it == name)))
    expect:
      - that: "!hasBareNonFinite(res.body) && !hasBareNonFinite(res.text)"
        else: the reply has a bare NaN or Infinity, which is not JSON
      - that: res.outcome == 'ok'
        else: "='the call breaks: ' + res.message"
      - that: lost == []
        else: "='the reply lacks ' + toJson(lost)"
  - if: has(res.result.structuredContent) && isJson(res.text)
    save: {structured: =leaves(res.result.structuredContent), text: =leaves(parseJson(res.text))}
    expect:
      - that: structured.all(at, value, !(value in item.gives && at in text) || text[at] == value)
        else: the structured content has the strings, and its copy in the text does not
---
format: 1
id: strict.secrets-never-returned
title: No reply holds a credential
why: A reply goes to a model, and from there into transcripts and logs.
fix: Mask every known secret wherever text leaves the gateway, errors and logs included.
on: {method: "*"}
when: size(server.secrets) > 0
expect:
  - that: size(res.leaks) == 0
    else: "='the reply holds ' + res.leaks.join(', ')"
