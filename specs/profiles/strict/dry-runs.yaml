format: 1
id: strict.dry-run-offered
title: Every tool that changes something takes dryRun
why: Without it, the only way to learn what a call would do is to do it.
fix: Declare a boolean dryRun, and stop after the last check when it is true.
each: tools
when: tool.changes
prepare:
  - save: {flag: "=bound(tool.logical, 'dryRun').split('.')"}
    expect:
      - that: flag == ['dryRun'] || tools.exists(it, flag[0] in it.inputSchema.?properties.orValue({}))
        else: "='the binding arguments.dryRun is wrong: no tool takes `' + flag.join('.') + '`'"
steps:
  - save: {declared: "=tool.inputSchema.?properties.orValue({})"}
    expect:
      - that: flag[0] in declared && toJson(declared).contains(toJson(flag[size(flag) - 1]))
        else: "='the tool changes something, and takes no `' + flag.join('.') + '`'"
---
format: 1
id: strict.dry-run-offered.accepted
extends: strict.dry-run-offered
title: A tool that declares dryRun accepts it
why: A flag that is declared and then refused leaves no way to rehearse.
fix: Answer a dry run with what the call would do.
when: tool.changes && bound(tool.logical, 'dryRun').split('.')[0] in tool.inputSchema.?properties.orValue({})
steps:
  - call: =tool.name
    args: "=put(example, '/' + flag.join('/'), true)"
    save: {dry: =res}
  - if: dry.outcome != 'ok' && !same(example, put(example, '/' + flag.join('/'), true))
    call: =tool.name
    args: =example
  - require:
      - that: res.outcome == 'ok'
        else: "='its example is not accepted: ' + res.message"
    expect:
      - that: dry.outcome == 'ok'
        else: "='a call that works is refused as a dry run: ' + dry.message"
---
format: 1
id: strict.dry-run-changes-nothing
title: A dry run leaves the state as it was, and the real call does not
why: Callers rehearse on live systems, trusting that nothing happens.
fix: Return before the first side effect, or work on a copy that is thrown away.
needs: {fixtures: [changes]}
each: =fixture.changes
subject: =bound(item.call)
prepare:
  - save:
      flag: =bound(item.call, 'dryRun').split('.')
      rehearsal: "=put({}, '/' + flag.join('/'), true)"
steps:
  - &read {call: =item.read.call, args: "=item.read.?args.orValue({})"}
  - save: {first: "=leaves([res.outcome, res.data, res.data == null ? res.text : ''])"}
  - *read
  - save:
      before: "=leaves([res.outcome, res.data, res.data == null ? res.text : ''])"
      # What differs between two reads, or tells the time, is no state.
      restless: >-
        =before.filter(at, !(at in first) || first[at] != before[at] || at.matches('(?i)/(time(stamp)?|now|date)$'))
  - call: =item.call
    args: =merge(item.args, rehearsal)
    require:
      - that: res.outcome == 'ok'
        else: "='the dry run is not accepted: ' + res.message"
  - *read
  - save: {after: "=leaves([res.outcome, res.data, res.data == null ? res.text : ''])"}
    expect:
      - that: without(after, restless) == without(before, restless)
        else: "='the dry run changed what ' + bound(item.read.call) + ' returns'"
  - call: =item.call
    args: =item.args
    require:
      - that: res.outcome == 'ok'
        else: "='the real call is not accepted: ' + res.message"
  - *read
  - save: {after: "=leaves([res.outcome, res.data, res.data == null ? res.text : ''])"}
    expect:
      - that: without(after, restless) != without(before, restless)
        else: "='the real call did not change what ' + bound(item.read.call) + ' returns'"
cleanup:
  - {for: {undo: =item.undo}, call: =undo.call, args: =undo.args}
---
format: 1
id: strict.dry-run-same-gates
extends: strict.dry-run-changes-nothing
title: A dry run is refused exactly when the real call is
why: A rehearsal that passes where the call fails, or fails where it passes, tells the caller nothing.
fix: Run the same checks for both, and branch on dryRun only at the point of change.
subject: =bound(item.call)
let:
  spoilt: "=item.?refused.orValue([]).map(it, merge(item.args, it)) + [merge(item.args, {nowhere: 1})]"
  default: "=size(identities) > 0 ? identities[0].name : 'anonymous'"
  attempts: >-
    =spoilt.map(it, {'caller': default, 'args': it})
    + identities.filter(it, it.name != default).map(it, {'caller': it.name, 'args': item.args})
    + [{'caller': default, 'args': item.args}]
cover: {refused: was_refused}
steps:
  - save: {was_refused: false}
  - for: {attempt: =attempts}
    steps:
      - {call: =item.call, as: =attempt.caller, args: "=merge(attempt.args, rehearsal)", save: {dry: =res}}
      # A dry run that wrote is another rule's finding, and must not decide the real call.
      - {if: dry.outcome == 'ok', for: {undo: =item.undo}, call: =undo.call, args: =undo.args}
      - call: =item.call
        as: =attempt.caller
        args: =attempt.args
        save: {was_refused: =was_refused || res.outcome == 'refused', real: =res}
        require:
          - that: dry.outcome == 'ok' || res.outcome != 'ok' || !dry.message.matches('(?i)unknown|unrecogni|unexpected')
            else: "='the tool takes no `' + flag.join('.') + '`; see strict.dry-run-offered'"
        expect:
          - that: dry.outcome != 'ok' || res.outcome == 'ok'
            else: "='the dry run passes, and the real call does not: ' + res.message"
          - that: dry.outcome == 'ok' || res.outcome != 'ok'
            else: "='the real call passes, and the dry run does not: ' + dry.message"
      - {if: real.outcome == 'ok', for: {undo: =item.undo}, call: =undo.call, args: =undo.args}
