format: 1
id: policy.listed-as-declared
title: Each identity is listed exactly the tools that the target file gives it
why: A tool in the wrong list is offered to a caller who should not have it, or kept from one who needs it.
fix: Build the list from the caller's rights on each request, or correct `tools` and `hidden` in the target file.
each: =identities
let:
  row: =item.access
  extra: =row.filter(name, row[name].listed && row[name].expected == false).sort()
  missing: =row.filter(name, !row[name].listed && row[name].expected == true).sort()
steps:
  - note: {grid: "={item.name: row}"}
    require:
      - that: item.tools != null || item.hidden != null
        else: give this identity `tools` or `hidden` in the target file
    expect:
      - that: extra == [] && missing == []
        else: >-
          =[extra == [] ? '' : 'listed but not expected: ' + extra.join(', '),
            missing == [] ? '' : 'expected but not listed: ' + missing.join(', ')].filter(part, part != '').join('; ')
---
format: 1
id: policy.no-identity-leak
title: Identities that take turns, or ask at once, each get their own list
why: A list that is cached, or built from a shared "current user", shows one caller the tools of another.
fix: Keep the caller in the request's own context, and put the identity in the key of every cache.
subject: tools/list
alone: true
let:
  # What the file does not say of a tool is taken from the first listing.
  due: >-
    =identities.transformMapEntry(_, who, {who.name: who.access.filter(name,
      who.access[name].expected == null ? who.access[name].listed : who.access[name].expected).sort().join(' ')})
  # One that is turned away asks only once, as each refusal may count as a failed login.
  turns: =lists.range(size(identities))
  again: =turns.filter(turn, identities[turn].admitted)
  one_by_one: =turns + again.reverse()
  at_once: =again + again.reverse()
  order: =one_by_one + at_once
steps:
  - require:
      - that: size(due.map(name, due[name]).distinct()) > 1
        else: give the target file two identities whose tools differ
  - {for: {turn: =one_by_one}, list: tools, as: "=identities[turn].name"}
  - save: {in_turn: =results}
  - together: [{for: {turn: =at_once}, list: tools, as: "=identities[turn].name"}]
  - save: {replies: =in_turn + results}
  - for: {index: =lists.range(size(replies))}
    if: replies[index].outcome == 'ok'
    steps:
      - save:
          who: =identities[order[index]]
          got: =replies[index].data.map(entry, entry.name).filter(name, name in who.access).sort()
          whole: =got.join(' ')
          foreign: =got.filter(name, !who.access[name].listed && who.access[name].expected != true)
          owners: "=whole == due[who.name] ? [] : due.filter(name, due[name] == whole).sort()"
        expect:
          - that: owners == []
            else: =who.name + ' got the list of ' + owners.join(', ')
          - that: foreign == []
            else: "=who.name + ' was offered tools that it lacked at first: ' + foreign.join(', ')"
  - require:
      - that: replies.all(index, reply, reply.outcome == 'ok' || !identities[order[index]].admitted)
        else: a listing failed, so not every identity's list could be compared
---
format: 1
id: policy.no-identity-leak.results
title: A private result reaches only the identities that may see it
why: A result that is cached by its arguments alone is handed to whoever makes the same call next.
fix: Check the caller's rights before any cache, or put the identity in its key.
needs: {fixtures: [private_reads]}
each: =fixture.private_reads
subject: =item.call
alone: true
let:
  others: =identities.filter(who, who.admitted && !(who.name in item.to)).map(who, who.name)
  arguments: =item.?args.orValue({})
  # An owner goes before each of the others, so that whatever is cached is fresh, and again after.
  order: "=size(item.to) == 0 ? [] : others.map(other, [item.to[0], other]).flatten() + item.to"
steps:
  - require:
      - that: size(item.to) > 0 && size(others) > 0
        else: name some identities in `to`, and leave at least one out
  - call: =item.call
    args: =arguments
    as: =item.to[0]
    require:
      - that: res.body.contains(item.shows) || res.text.contains(item.shows)
        else: "=item.to[0] + ' does not get `' + item.shows + '` from this call: correct `private_reads`'"
  - {for: {who: =order}, call: =item.call, args: =arguments, as: =who}
  - save: {in_turn: =results}
  - together: [{for: {who: =order}, call: =item.call, args: =arguments, as: =who}]
  - save:
      shown: =(in_turn + results).map(reply, reply.body.contains(item.shows) || reply.text.contains(item.shows))
      wrong: =(order + order).transformList(index, who, shown[index] != (who in item.to), who).distinct()
    expect:
      - that: wrong.all(who, who in item.to)
        else: =wrong.filter(who, who in others).join(', ') + ' got a result that is only for ' + item.to.join(', ')
      - that: wrong == []
        else: =wrong.join(', ') + ' did not get its own result, next to a call by another identity'
