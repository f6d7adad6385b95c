format: 1
id: strict.unknown-argument-refused
title: An undeclared argument fails the call, as a missing one does
why: A misspelt filter or dry-run flag is ignored, and the call does something that nobody asked for.
fix: Compare the top-level keys with the schema's properties before the tool runs, and refuse as for a missing one.
each: tools
# A schema for further properties declares them.
when: >-
  !has(tool.inputSchema.patternProperties) && tool.inputSchema.?additionalProperties.orValue(true) in [true, false, {}]
prepare:
  - save:
      declared: =tool.inputSchema.?properties.orValue({})
      needed: =tool.inputSchema.?required.orValue([]).filter(name, name in example)
      respelt: >-
        =declared.map(name, name).sort().map(name, {
          'name': name.matches('.[A-Z]') ? findAll(name, '[A-Z]*[^A-Z]*').join('_').lowerAscii() : name.upperAscii(),
          'value': name in example ? example[name] : true})
      # What a careless check lets by: empty values, names like its own or another tool's, and a language's own.
      lookalikes:
        - {name: aaa, value: null}
        - {name: zzz, value: false}
        - {name: zzz, value: ""}
        - {name: zzz, value: {}}
        - {name: zzz, value: []}
        - {name: _other, value: 0}
        - {name: _metadata, value: {a: 1}}
        - {name: dryRun, value: true}
        - {name: limit, value: 1}
        - {name: toString, value: text}
      probes: >-
        =(respelt.filter(it, it.value == true) + respelt.filter(it, it.value != true) + lookalikes)
          .filter(it, !toJson(tool.inputSchema).contains(toJson(it.name)))
  - call: =tool.name
    if: tool.effect == 'read'
    args: =example
    require:
      - that: res.outcome == 'ok'
        else: "='its example is not accepted: ' + res.message"
draw:
  extra:
    schema:
      type: object
      required: [name, value]
      additionalProperties: false
      properties:
        name: {type: string, pattern: "^[a-z]{1,6}_x[A-Za-z0-9]{0,6}$"}
        value: {type: ["null", boolean, integer, string], minimum: -9, maximum: 9, maxLength: 8}
    first: =probes
cases: 3
steps:
  - call: =tool.name
    args: "=merge(example, {extra.name: extra.value})"
    save: {unknown: =res}
    expect:
      - that: res.outcome != 'ok'
        else: "='the unknown argument `' + extra.name + '` was ignored'"
      - that: res.outcome == 'refused'
        else: "='the unknown argument `' + extra.name + '` broke the call: ' + res.message"
  # A write is made for real only if the refusal does not speak for itself.
  - call: =tool.name
    if: tool.effect != 'read' && !mentions(unknown.message, extra.name)
    args: =example
    require:
      - that: res.outcome == 'ok'
        else: "='its example is not accepted: ' + res.message"
  - call: =tool.name
    if: size(needed) > 0 && extra == probes[0]
    args: =without(example, needed[0])
    expect:
      - that: res.outcome != 'refused' || [res.form, res.code] == [unknown.form, unknown.code]
        else: an unknown argument and a missing one give different kinds of error
---
format: 1
id: strict.unknown-argument-explained
title: The refusal names the argument, the likely intended one, and all that the tool takes
why: With these a caller corrects itself in one step. Without them it guesses.
fix: Put the unknown name, the nearest declared one and the whole list of declared ones in the message.
each: tools
prepare:
  - call: =tool.name
    args: "=merge(example, {nowhere: 1})"
    save:
      plain: =res
      declared: =tool.inputSchema.?properties.orValue({}).map(name, name).filter(name, name != '_meta').sort()
    require:
      - that: res.outcome == 'refused'
        else: an unknown argument is not refused; see strict.unknown-argument-refused
draw:
  slip: {schema: {enum: [doubled, dropped, respelt]}}
  place: {schema: {type: integer, minimum: 0, maximum: 11}}
cases: 4
let:
  typos: >-
    =declared.map(name, cel.bind(cut, size(name) - 1 - place % size(name), {'means': name, 'name':
      slip == 'respelt' && name.matches('^[a-z]+[A-Z][a-z]+$') ? findAll(name, '[A-Z]?[a-z]+').join('_').lowerAscii()
      : slip == 'dropped' && size(name) > 4 ? name.substring(0, cut) + name.substring(cut + 1)
      : name.substring(0, cut + 1) + name.substring(cut)}))
    .filter(it, declared.all(other, other == it.means || distance(it.name, other) > distance(it.name, it.means)))
steps:
  - expect:
      - that: mentions(plain.message, nowhere)
        else: the refusal does not name the unknown argument
      - that: declared.all(name, mentions(plain.message, name))
        else: "='the refusal does not list ' + declared.filter(name, !mentions(plain.message, name)).join(', ')"
  - call: =tool.name
    for: {typo: =typos}
    # A typo stands in place of the name, unless that could take a safeguard off a write.
    args: >-
      =merge(tool.effect == 'read' ? without(example, typo.means) : example,
        {typo.name: typo.means in example ? example[typo.means] : true})
    require:
      - that: res.outcome == 'refused'
        else: an unknown argument is not refused; see strict.unknown-argument-refused
    expect:
      - that: mentions(res.message, typo.name)
        else: "='the refusal does not name `' + typo.name + '`'"
      - that: suggests(res.message, typo.means, declared)
        else: "='the refusal of `' + typo.name + '` does not suggest `' + typo.means + '`'"
      - that: declared.all(name, mentions(res.message, name))
        else: "='the refusal does not list ' + declared.filter(name, !mentions(res.message, name)).join(', ')"
---
format: 1
id: strict.unknown-argument-first
title: An unknown argument is reported ahead of every other problem
why: The other problem is often its symptom, and sends the caller after a permission or a target that is not at fault.
fix: Check for unknown arguments before values, permissions and look-ups.
each: tools
when: size(tool.inputSchema.?properties.orValue({})) > 0
prepare:
  - call: =tool.name
    args: "=merge(example, {'zz_extra': 1})"
    require:
      - that: res.outcome == 'refused' && mentions(res.message, 'zz_extra')
        else: an unknown argument is not refused by name even alone; see strict.unknown-argument-refused
let:
  declared: =tool.inputSchema.properties
  given: =example.map(name, name).sort()
  misaimed: >-
    =given.filter(name, type(example[name]) == string).map(name, merge(example, {name: nowhere}))
    + given.filter(name, type(example[name]) == list).map(name, merge(example, {name: [nowhere]}))
  mistyped: >-
    =declared.map(name, name).sort().filter(name, name != '_meta').map(name,
      merge(example, {name: toJson(declared[name]).contains('"array"') ? 1.5 : [[1.5]]}))
  incomplete: =tool.inputSchema.?required.orValue([]).map(name, without(example, name))
  others: =identities.filter(it, it.name != identities[0].name && it.listed.exists(own, own.name == tool.name))
steps:
  - call: =tool.name
    for: {spoilt: =mistyped + incomplete + misaimed}
    args: "=merge(spoilt, {'zz_extra': 1})"
    expect:
      - that: res.outcome == 'refused' && mentions(res.message, 'zz_extra')
        else: "='another problem hides the unknown argument: ' + res.message"
  - for: {other: =others}
    steps:
      - call: =tool.name
        as: =other.name
        for: {aimed: "=[example] + misaimed"}
        args: "=merge(aimed, {'zz_extra': 1})"
        expect:
          - that: res.outcome == 'refused' && mentions(res.message, 'zz_extra')
            else: "='for `' + other.name + '`, another problem hides the unknown argument: ' + res.message"
