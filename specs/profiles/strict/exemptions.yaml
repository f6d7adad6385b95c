format: 1
id: strict.meta-allowed
title: _meta is never an unknown argument
why: Clients add _meta for tracing and progress, some of them among the arguments, and could then call nothing.
fix: Leave _meta out of the check for unknown arguments, whatever it holds.
each: tools
draw:
  content: {schema: {enum: [{gatevet.invalid/trace: {id: 1}}, {}, {progressToken: gv}]}}
cases: "=tool.effect == 'read' ? 4 : 1"
steps:
  - call: =tool.name
    args: "=merge(example, {'_meta': content})"
    meta: =content
    save: {marked: =res}
  - call: =tool.name
    if: marked.outcome != 'ok'
    args: =example
    require:
      - that: res.outcome == 'ok'
        else: "='its example is not accepted: ' + res.message"
  - expect:
      - that: marked.outcome == 'ok'
        else: "='a call that works fails once it has _meta: ' + marked.message"
---
format: 1
id: strict.object-contents-free
title: Keys inside a free-form object argument are not policed
why: Such an object carries the caller's own data, whose keys the tool cannot know.
fix: Check for unknown names at the top level alone, or declare the object's properties.
each: tools
when: toJson(tool.inputSchema.?properties.orValue({})).contains('"object"')
prepare:
  - save:
      free: >-
        =tool.inputSchema.properties.transformList(name, it, type(it) == map && name != '_meta'
          && it.?type.orValue('') in ['object', ['object', 'null']] && it.?properties.orValue({}) == {}
          && it.?additionalProperties.orValue(true) in [true, {}]
          && !has(it.propertyNames) && !has(it.patternProperties), name).sort()
      flag: =bound(tool.logical, 'dryRun')
      base: "=flag in tool.inputSchema.properties ? merge(example, {flag: true}) : example"
    applies:
      - that: size(free) > 0
        else: it has no free-form object argument
      - that: tool.effect == 'read' || !all_tools.exists(inner, example.exists(name, example[name] == inner.name))
        else: the object holds another tool's arguments, which that tool checks
draw:
  key: {schema: {type: string, pattern: "^_?gv[A-Za-z0-9_]{0,8}$"}}
  value: {schema: {enum: [1, null, {inner: {deeper: 1}}, [{inner: 1}], text]}}
cases: 8
steps:
  - for: {name: =free}
    steps:
      - call: =tool.name
        args: "=merge(base, {name: merge(name in base ? base[name] : {}, {key: value})})"
        save: {filled: =res}
      - call: =tool.name
        if: filled.outcome != 'ok'
        args: =base
        require:
          - that: res.outcome == 'ok'
            else: "='its example is not accepted: ' + res.message"
      - expect:
          - that: filled.outcome == 'ok'
            else: "='a key inside `' + name + '` is refused: ' + filled.message"
