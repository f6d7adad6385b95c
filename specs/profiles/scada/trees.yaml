# These rules build a chain of scratch projects, and so know what each one holds.
format: 1
id: scada.export-own-only.generated
title: In any inheritance tree, an export holds the project's own resources and no others
why: Inherited resources that are exported come back as overrides, and cut the project off from its parent.
fix: Export the project's own layer, not the merged set, and not the merged set less the parent's paths.
draw:
  # What each project defines, from the root down.
  levels:
    schema:
      type: array
      minItems: 1
      maxItems: 4
      items:
        type: array
        uniqueItems: true
        maxItems: 5
        items: {enum: [view, inner view, third view, script, query, style, pages]}
    # With overrides, what two ancestors define, and what only the root does.
    first:
      - [[view, script, style], [view, query, third view], [inner view, query], [view, pages]]
cases: 6
let:
  perspective: com.inductiveautomation.perspective
  third_view: '{"props": {"owner": "@"}}'
  kinds:
    view: {at: =perspective + '/views/Main', file: view.json, text: '{"custom": {"owner": "@"}}'}
    inner view: {at: =perspective + '/views/Main/Pop Up', file: view.json, text: '{"params": {"owner": "@"}}'}
    third view: {at: =perspective + '/views/Third', file: view.json, text: =third_view}
    script: {at: ignition/script-python/main, file: code.py, text: "owner = '@'"}
    query: {at: ignition/named-query/Main, file: query.sql, text: "SELECT '@'"}
    style: {at: =perspective + '/style-classes/Main', file: style.json, text: '{"owner": "@"}'}
    pages: {at: =perspective + '/page-config', file: config.json, text: '{"pages": {}, "owner": "@"}'}
  descriptor: {scope: G, version: 1, restricted: false, overridable: true, attributes: {}}
  last: =size(levels) - 1
  projects: >-
    =levels.transformList(level, defined, cel.bind(name, unique + string(level), {
      'name': name,
      'parent': level == 0 ? '' : unique + string(level - 1),
      'own': defined.map(it, kinds[it].at).sort(),
      'merged': levels.slice(0, level + 1).flatten().distinct().map(it, kinds[it].at).sort(),
      'data': defined.map(it, kinds[it]).transformMapEntry(index, it, {it.at + '/' + it.file: it.text.replace('@', name)}),
      'descriptors': defined.map(it, kinds[it]).transformMapEntry(index, it,
        {it.at + '/resource.json': toJson(merge(descriptor, {'files': [it.file]}))})}))
setup:
  - for: {project: =projects}
    steps:
      - call: project_create
        args: "=merge({'project': project.name}, project.parent == '' ? {} : {'parent': project.parent})"
      - save:
          properties: {title: =project.name, description: "", parent: =project.parent, enabled: true, inheritable: true}
      - call: deploy_apply
        args:
          project: =project.name
          confirm: =project.name
          zip: "=toBase64(zip(merge(project.data, project.descriptors, {'project.json': toJson(properties)})))"
steps:
  - call: deploy_export_for_git
    for: {project: =projects}
    args: {project: =project.name}
    save:
      files: =unzip(fromBase64(res.data.zip))
      exported: "=files.filter(path, path.endsWith('/resource.json')).map(path, path.replace('/resource.json', ''))"
    expect:
      - that: exported.all(it, it in project.own)
        else: "='the export holds what is not its own: ' + exported.filter(it, !(it in project.own)).join(', ')"
      - that: project.own.all(it, it in exported)
        else: "='the export lacks ' + project.own.filter(it, !(it in exported)).join(', ')"
      - that: project.data.all(path, path in files && files[path].contains(project.name))
        else: a resource is exported without its content, or with an ancestor's
      - that: projects.all(other, other == project || other.data.all(path, path in project.data || !(path in files)))
        else: the export holds a file of an ancestor
cleanup:
  - call: project_delete
    for: {project: =projects.reverse()}
    args: {project: =project.name, confirm: =project.name}
---
format: 1
id: scada.export-counts-inherited.generated
extends: scada.export-own-only.generated
title: In any inheritance tree, inheritedExcluded and inheritsFrom are right
why: They are how a reader of the zip learns that it is not the whole project.
fix: Count the merged set less the project's own resources, name the parent, and write both to deploy-manifest.json.
steps:
  - for: {project: =projects}
    steps:
      - call: deploy_export_for_git
        args: {project: =project.name}
        save:
          count: =size(project.merged) - size(project.own)
          places:
            - {name: the reply, says: =res.data}
            - {name: deploy-manifest.json, says: "=parseJson(unzip(fromBase64(res.data.zip))['deploy-manifest.json'])"}
      - for: {place: =places}
        expect:
          - that: place.says.inheritedExcluded == count
            else: "='inheritedExcluded in ' + place.name + ' is not ' + string(count)"
          - that: "place.says.?inheritsFrom.orValue(null) in (project.parent == '' ? [null, ''] : [project.parent])"
            else: "='inheritsFrom in ' + place.name + ' is not the parent'"
---
format: 1
id: scada.diff-live-side.generated
extends: scada.export-own-only.generated
title: In any inheritance tree, a diff shows inherited resources only to a baseline without inheritedExcluded
why: Otherwise every inherited resource shows as a difference, or a real one is hidden.
fix: Choose by whether the key is there, even if it is 0, and report the choice as liveSideOwnResourcesOnly.
steps:
  - for: {project: =projects}
    steps:
      - save:
          inherited: "=project.merged.filter(it, !(it in project.own))"
          files: "=merge(project.data, project.descriptors, {'project.json': toJson({'parent': project.parent})})"
          manifest: {deploy-manifest.json: "=toJson({'inheritedExcluded': size(inherited)})"}
      - call: deploy_diff
        for: {own_only: [true, false]}
        args: {project: =project.name, baseline: "=toBase64(zip(merge(files, own_only ? manifest : {})))"}
        expect:
          - that: res.data.liveSideOwnResourcesOnly == own_only
            else: "='liveSideOwnResourcesOnly is wrong for a baseline with ' + (own_only ? toJson(manifest) : 'no manifest')"
          - that: "res.data.onlyLive.sort() == (own_only ? [] : inherited)"
            else: "='the live side is not ' + (own_only ? 'the own resources' : 'the merged set')"
---
format: 1
id: scada.bounded-graph.generated
extends: scada.export-own-only.generated
title: In any inheritance tree, each resource is either parsed or skipped, a broken one too
why: A resource that is silently left out looks as if it referred to nothing, and what it needs gets deleted.
fix: Put every resource of the merged set in exactly one of the two lists, and skip what cannot be parsed.
let:
  third_view: '{"owner": "@"'
steps:
  - call: project_dependencies
    for: {project: =projects}
    args: {project: =project.name}
    save: {listed: "=(res.data.parsed + res.data.skipped.map(it, it.resource)).sort()"}
    expect:
      - that: project.merged.all(it, it in listed)
        else: "='neither parsed nor skipped: ' + project.merged.filter(it, !(it in listed)).join(', ')"
      - that: listed == project.merged
        else: a resource is listed twice, or is not in the project
      - that: "!(kinds['third view'].at in res.data.parsed)"
        else: a view that is not JSON is said to be parsed
