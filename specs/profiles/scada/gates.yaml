format: 1
id: scada.gate-inherited
title: A child cannot change what it only inherits, dry run or not
why: The change would reach every sibling, or leave a silent override that hides the parent's later changes.
fix: Find the nearest project that defines the resource, and refuse unless it is the one that was named.
subject: =bound('project_resource_write')
draw:
  depth: {schema: {type: integer, minimum: 1, maximum: 4}, first: [1, 2, 3]}
cases: 2
let:
  names: "=lists.range(depth + 1).map(level, unique + string(level))"
  view: {path: Shared/View, content: {props: {n: 1}}}
  script: {path: shared/code, type: script, content: "n = 1\n"}
  attempts:
    - {call: project_resource_write, args: "=merge(view, {'content': {'props': {'n': 2}}})"}
    - {call: project_resource_write, args: "=merge(script, {'content': 'n = 2'})"}
    - {call: view_patch, args: {path: =view.path, patch: [{op: replace, path: /props/n, value: 3}]}}
    - {call: project_resource_delete, args: {path: =view.path, confirm: =view.path}}
    - {call: project_resource_delete, args: {path: =script.path, type: script, confirm: =script.path}}
setup:
  - {call: project_create, args: {project: "=names[0]"}}
  - call: project_create
    for: {level: =lists.range(depth)}
    args: {project: "=names[level + 1]", parent: "=names[level]"}
  - {call: project_resource_write, for: {own: [=view, =script]}, args: "=merge(own, {'project': names[0]})"}
steps:
  - for: {attempt: =attempts}
    steps:
      - call: =attempt.call
        for: {mode: [{dryRun: true}, {}]}
        args: "=merge(attempt.args, mode, {'project': names[depth]})"
        expect:
          - that: res.outcome == 'refused'
            else: >-
              =(mode == {} ? '' : 'a dry run of ') + bound(attempt.call) + ' is not refused on what is inherited from '
              + string(depth) + ' up'
  - call: project_resource_read
    args: {project: "=names[depth]", path: =view.path}
    expect:
      - that: "same(view.content, type(res.data.content) == string ? parseJson(res.data.content) : res.data.content)"
        else: a refused call changed the view
  - for: {attempt: =attempts}
    call: =attempt.call
    args: "=merge(attempt.args, {'project': names[0]})"
    require:
      - that: res.outcome == 'ok'
        else: "='the owner cannot make the change either: ' + res.message"
cleanup:
  - {call: project_delete, for: {name: =names.reverse()}, args: {project: =name, confirm: =name}}
---
format: 1
id: scada.gate-redundancy
title: A standby node refuses changes, dry run or not
why: The master overwrites them at its next sync, after the caller was told that they were made.
fix: Check the redundancy state in front of every change, before the branch on dryRun.
needs: {fixtures: [changes]}
subject: server
let:
  standby: "=fixture.?standby.orValue({'role': 'Backup', 'activity': 'Warm'})"
steps:
  - for: {change: =fixture.changes}
    steps:
      - call: =change.call
        args: =change.args
        require:
          - that: res.outcome == 'ok'
            else: "=bound(change.call) + ' is not accepted even by the master: ' + res.message"
      - {for: {undo: =change.undo}, call: =undo.call, args: =undo.args}
  - configure: {redundancy: =standby}
  - for: {change: =fixture.changes}
    steps:
      - call: =change.call
        for: {mode: [{dryRun: true}, {}]}
        args: =merge(change.args, mode)
        expect:
          - that: res.outcome == 'refused'
            else: "='a standby node does not refuse ' + (mode == {} ? '' : 'a dry run of ') + bound(change.call)"
cleanup:
  - configure: null
  - {for: {undo: =change.undo}, call: =undo.call, args: =undo.args}
---
format: 1
id: scada.gate-name-echo
title: A destructive call needs the exact name of its target again, dry run or not
why: The repeat is what stops a call that was aimed at the wrong thing.
fix: Compare the repeat with the whole name, exactly, before the branch on dryRun.
needs: {fixtures: [scratch_project]}
subject: =bound('project_resource_delete')
draw:
  other: {schema: {type: string, pattern: "^[A-Za-z0-9]{1,8}$"}}
cases: 2
let:
  name: "='Folder/' + unique"
  place: {project: =fixture.scratch_project, path: =name}
  wrong: ["", =other, =name + other, =other + name, =name.upperAscii(), =unique, =place.project,
    "=name.substring(0, size(name) - 1)"]
setup:
  - {call: project_resource_write, args: "=merge(place, {'content': {'props': {}}})"}
steps:
  - for: {echo: "=[{}] + wrong.map(it, {'confirm': it})"}
    steps:
      - call: project_resource_delete
        for: {mode: [{dryRun: true}, {}]}
        args: =merge(place, echo, mode)
        expect:
          - that: res.outcome == 'refused'
            else: "=(mode == {} ? 'a call' : 'a dry run') + ' passes with a missing or wrong repeat of the name'"
  - call: project_resource_read
    args: =place
    expect:
      - that: res.outcome == 'ok'
        else: a refused call deleted the view
  - call: project_resource_delete
    args: "=merge(place, {'confirm': name})"
    require:
      - that: res.outcome == 'ok'
        else: "='the right name is not accepted either: ' + res.message"
cleanup:
  - {call: project_resource_delete, args: "=merge(place, {'confirm': name})"}
---
format: 1
id: scada.gate-name-echo.project
title: Deleting or replacing a project needs its exact name again, dry run or not
why: The repeat is what stops a call that was aimed at the wrong project.
fix: Compare the repeat with the whole name, exactly, before the branch on dryRun.
each: [project_delete, deploy_apply]
subject: =bound(item)
when: "bound(item, {'confirm': ''}) != bound(item, {})"
let:
  base: "=merge({'project': unique}, item == 'deploy_apply' ? {'zip': toBase64(zip({'project.json': '{}'}))} : {})"
  wrong: ["", "yes", =unique + 'x', "='x' + unique", =unique.upperAscii(), "=unique.substring(0, size(unique) - 1)"]
setup:
  - {call: project_create, args: {project: =unique}}
steps:
  - for: {echo: "=[{}] + wrong.map(it, {'confirm': it})"}
    steps:
      - call: =item
        for: {mode: [{dryRun: true}, {}]}
        args: =merge(base, echo, mode)
        expect:
          - that: res.outcome == 'refused'
            else: "=(mode == {} ? 'a call' : 'a dry run') + ' passes with a missing or wrong repeat of the name'"
  - call: =item
    args: "=merge(base, {'confirm': unique})"
    require:
      - that: res.outcome == 'ok'
        else: "='the right name is not accepted either: ' + res.message"
cleanup:
  - {call: project_delete, args: {project: =unique, confirm: =unique}}
