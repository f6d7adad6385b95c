format: 1
id: scada.scoped-read-refused
title: A read outside a key's lists is refused, whether or not the thing exists
why: An empty result or "not found" sends the caller after a fault that is not there, and shows what exists.
fix: Check the scope of every path first, and say that it is the scope that refuses.
needs: {fixtures: [scopes], identities: [restricted]}
each:
  - {name: tag_read, takes: tag, lists: true}
  - {name: tag_history, takes: history_path, lists: true}
  - {name: tag_browse, takes: folder}
  - {name: history_browse, takes: history_folder}
  - {name: project_manifest, takes: project}
  - {name: project_dependencies, takes: project}
  - {name: project_resource_read, takes: view}
  - {name: deploy_export_for_git, takes: project}
  - {name: deploy_diff, takes: project}
subject: =bound(item.name)
prepare:
  - require:
      - that: item.takes in fixture.scopes.inside && item.takes in fixture.scopes.outside
        else: "='give `' + item.takes + '` on both sides of the fixture scopes'"
    applies:
      - that: identities.exists(it, it.name == 'restricted' && it.listed.exists(own, own.logical == item.name))
        else: the identity `restricted` does not have this tool
let:
  outside: =fixture.scopes.outside
  sides:
    inside: =fixture.scopes.inside
    outside: =outside
    missing: "=outside.transformMap(key, name, name + unique)"
  calls: >-
    =sides.transformMap(side, it,
      has(item.lists) ? {'paths': [it[item.takes]]}
      : item.takes == 'view' ? {'project': it.project, 'path': it.view}
      : item.name == 'deploy_diff' ? {'project': it.project, 'baseline': toBase64(zip({'project.json': '{}'}))}
      : item.takes == 'project' ? {'project': it.project} : {'path': it[item.takes]})
  mixed: >-
    =!has(item.lists) ? [] : [[0, 1], [1, 0], [0, 1, 0], [0, 0, 0, 1]].map(order,
      {'paths': order.map(side, [calls.inside, calls.outside][side].paths[0])})
  missing_view: "=item.takes == 'view' ? [merge(calls.outside, {'path': unique})] : []"
steps:
  - call: =item.name
    as: restricted
    args: =calls.inside
    require:
      - that: res.outcome == 'ok'
        else: "='`restricted` cannot read inside the fixture scopes: ' + res.message"
  - call: =item.name
    as: restricted
    for: {arguments: "=[calls.outside, calls.missing] + mixed + missing_view"}
    args: =arguments
    save:
      # "A refusal, not a 'not found'" says the opposite.
      denials: >-
        =findAll(res.message, '(?i)(?:(?:not|never|than)(?: a)?[^a-z]{1,4})?(?:not[ _-]?found|no such|does not exist)')
          .filter(phrase, phrase.matches('(?i)^(not[ _-]?found|no such|does)'))
    expect:
      - that: res.outcome == 'refused'
        else: a read outside the key's scope is not refused
      - that: size(denials) == 0
        else: "='a read outside the scope is answered as if nothing were there: ' + res.message"
  - expect:
      - that: results.all(it, [it.form, it.code] == [res.form, res.code])
        else: the kind of refusal shows whether the thing exists
---
format: 1
id: scada.ancestors-need-scope
title: Reading a child's merged resources needs every ancestor in the key's scope
why: The merged set shows what the ancestors hold, to a key that may not read them.
fix: Walk the whole chain of parents, and check each against resourceReadAllowlist.
needs: {fixtures: [child_project, lacking_ancestors]}
each: [project_manifest, deploy_diff]
subject: =bound(item)
let:
  child: {project: =fixture.child_project}
  baselines: [{project.json: "{}"}, {project.json: "{}", deploy-manifest.json: '{"inheritedExcluded": 1}'}]
  calls: "=item == 'deploy_diff' ? baselines.map(it, merge(child, {'baseline': toBase64(zip(it))})) : [child]"
steps:
  - for: {arguments: =calls}
    steps:
      - call: =item
        args: =arguments
        require:
          - that: res.outcome == 'ok'
            else: "='the fixture child_project cannot be read: ' + res.message"
      - for: {caller: =fixture.lacking_ancestors}
        steps:
          - call: deploy_export_for_git
            as: =caller
            args: =child
            require:
              - that: res.outcome == 'ok'
                else: "='`' + caller + '` may not read the child itself: ' + res.message"
          - call: =item
            as: =caller
            args: =arguments
            expect:
              - that: res.outcome == 'refused'
                else: "='`' + caller + '` lacks an ancestor, and is not refused'"
