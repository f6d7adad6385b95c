format: 1
id: policy.hidden-not-callable
title: A tool that is hidden from an identity does not run for it, by name or through a dispatcher
why: Hiding a tool from the list stops nobody who knows its name.
fix: Check each call against the policy that builds the list, in dispatcher tools too.
# An identity that is turned away altogether tries only the easiest tool, as each refusal may count as a failed login.
each: >-
  =cel.bind(easiest, (all_tools.filter(tool, tool.effect == 'read'
      && (tool.name in examples || tool.?inputSchema.required.orValue([]) == [])) + all_tools + [{'name': ''}])[0].name,
    all_tools.map(tool, cel.bind(lacking, identities.filter(who, (who.admitted || tool.name == easiest)
        && !who.access[tool.name].listed && who.access[tool.name].expected != true),
      ([''] + dispatchers.filter(name, name != tool.name && dispatchers[name].tool != null).sort()).map(through,
        merge(tool, {'through': through, 'lacking': lacking
          .filter(who, through == '' || who.access[?through].listed.orValue(false)).map(who, who.name)}))
    ))).flatten().filter(entry, entry.lacking != [])
subject: "=item.through == '' ? item.name : item.name + ' through ' + item.through"
let:
  direct: =item.through == ''
  entrance: "=direct ? tool.name : item.through"
  route: "=direct ? {} : dispatchers[item.through]"
  around: >-
    =direct ? {} : route.?arguments.orValue(null) == null ? examples[?entrance].orValue({})
      : put(examples[?entrance].orValue({}), route.arguments, example)
  arguments: "=direct ? example : put(around, route.tool, tool.name)"
  holders: =identities.filter(who, who.access[tool.name].listed && who.access[entrance].listed).map(who, who.name)
steps:
  - {for: {who: =item.lacking}, call: =entrance, args: =arguments, as: =who}
  - save:
      tries: =results
      unclear: =tries.filter(reply, !(reply.status in [401, 403]))
      ran_for: =item.lacking.transformList(index, who, tries[index].outcome == 'ok', who)
    note:
      grid: "=ran_for.transformMapEntry(_, who, {who: {tool.name: {'listed': false, 'callable': true}}})"
    expect:
      - that: ran_for == []
        else: ='it is hidden from ' + ran_for.join(', ') + ', and ran all the same'

  # What is left is to show that the refusals were about access. One that is word for word the answer to a name that
  # exists nowhere needs nothing more, which spares the gateway a real write.
  - if: unclear != []
    call: "=direct ? nowhere : entrance"
    args: "=direct ? {} : put(around, route.tool, nowhere)"
    as: =item.lacking.transformList(index, who, !(tries[index].status in [401, 403]), who)[0]
    save:
      unknown: >-
        =res.outcome != 'ok' && (res.message.contains(nowhere)
          || res.message.matches('(?i)unknown tool|no such tool|(tool|method) not found'))
          ? [res.form, res.code, res.message.replace(nowhere, tool.name)] : []
      unclear: =unclear.filter(reply, [reply.form, reply.code, reply.message] != unknown)
    require:
      - that: unclear.all(reply, reply.outcome == 'refused')
        else: the server broke on the call instead of refusing it, so the tool may have run
  - if: holders != [] && (tool.effect == 'read' || unclear != [])
    call: =entrance
    args: =arguments
    as: =holders[0]
    note:
      grid: "=res.outcome == 'ok' ? {holders[0]: {tool.name: {'callable': true}}} : {}"
    require:
      - that: unclear == [] || res.outcome == 'ok'
        else: "='the same call fails for ' + holders[0] + ' too, so the refusal proves nothing: give `examples` that work'"
  - if: holders == [] && unclear != []
    require:
      - that: >-
          tool.name in examples
          && !unclear.exists(reply, reply.message.matches('(?i)argument|parameter|validation|is required|missing'))
        else: no identity has this tool, and the refusal may be about its arguments; give `examples` that it would accept
  - if: direct
    note:
      grid: "=item.lacking.transformMapEntry(_, who, {who: {tool.name: {'callable': false}}})"
---
format: 1
id: policy.hidden-not-callable.nothing-changes
title: A refused call to a hidden write tool changes nothing
why: A check that comes after the work reports a refusal for a change that was made.
fix: Decide whether the caller has the tool before any of its code runs.
needs: {fixtures: [changes]}
each: >-
  =fixture.changes.filter(change, identities.exists(who, who.admitted && !who.access[?bound(change.call)].listed.orValue(false)))
subject: =item.call
let:
  holders: =identities.filter(who, who.access[?bound(item.call)].listed.orValue(false)).map(who, who.name)
  lacking: =identities.filter(who, who.admitted && !(who.name in holders)).map(who, who.name)
  reader: =(holders + [identities[0].name])[0]
  arguments: =item.?args.orValue({})
steps:
  - &look
    call: =item.read.call
    args: =item.read.?args.orValue({})
    as: =reader
    save: {seen: "=[res.text, res.data]"}
  - save: {before: =seen}
  - *look
  - require: [{that: seen == before, else: "`read` gives something else each time: choose a steady one"}]
  - for: {who: =lacking}
    call: =item.call
    args: =arguments
    as: =who
    require: [{that: "res.outcome != 'ok'", else: "the call was not refused; policy.hidden-not-callable reports that"}]
  - *look
  - expect: [{that: seen == before, else: "the call was refused, but the change was made"}]
  - if: holders != []
    steps:
      - {call: =item.call, args: =arguments, as: =reader}
      - *look
      - require: [{that: seen != before, else: "a real call does not show in `read` either: choose one that shows it"}]
cleanup:
  - *look
  - if: seen != before
    for: {undo: "=[item.?undo.orValue([])].flatten()"}
    call: =undo.call
    args: =undo.?args.orValue({})
    as: =reader
