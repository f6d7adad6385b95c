# These rules only read, and hold the tools to what project_manifest says of one real project.
format: 1
id: scada.export-own-only
title: An export holds the project's own resources, overrides included, and no others
why: Inherited resources that are exported come back as overrides, and cut the project off from its parent.
fix: Export the project's own layer, not the merged set, and not the merged set less the parent's paths.
needs: {fixtures: [child_project]}
prepare:
  - call: project_manifest
    args: {project: =fixture.child_project}
    expect: [res.outcome == 'ok']
  - save:
      child: {project: =fixture.child_project}
      merged: =res.data.resources.map(it, it.resource).sort()
      own: =res.data.resources.filter(it, it.definedIn == child.project).map(it, it.resource).sort()
    require:
      - that: size(own) > 0 && size(own) < size(merged)
        else: the fixture child_project needs resources of its own, and inherited ones
steps:
  - call: deploy_export_for_git
    args: =child
    save:
      exported: >-
        =unzip(fromBase64(res.data.zip)).filter(path, path.endsWith('/resource.json'))
          .map(path, path.replace('/resource.json', '')).sort()
    require:
      - that: res.outcome != 'refused'
        else: "='the export is refused: ' + res.message"
    expect:
      - that: exported.all(it, it in own)
        else: "='the export holds what is not its own: ' + exported.filter(it, !(it in own)).join(', ')"
      - that: own.all(it, it in exported)
        else: "='the export lacks ' + own.filter(it, !(it in exported)).join(', ')"
---
format: 1
id: scada.export-counts-inherited
extends: scada.export-own-only
title: inheritedExcluded and inheritsFrom are right, in the reply and in the zip
why: They are how a reader of the zip learns that it is not the whole project.
fix: Count the merged set less the project's own resources, name the parent, and write both to deploy-manifest.json.
steps:
  - call: deploy_export_for_git
    args: =child
    require:
      - that: res.outcome != 'refused'
        else: "='the export is refused: ' + res.message"
  - save:
      files: =unzip(fromBase64(res.data.zip))
      places:
        - {name: the reply, says: =res.data}
        - {name: deploy-manifest.json, says: "=parseJson(files['deploy-manifest.json'])"}
  - for: {place: =places}
    expect:
      - that: place.says.inheritedExcluded == size(merged) - size(own)
        else: "='inheritedExcluded in ' + place.name + ' is not ' + string(size(merged) - size(own))"
      - that: place.says.inheritsFrom == parseJson(files['project.json']).parent
        else: "='inheritsFrom in ' + place.name + ' is not the parent'"
---
format: 1
id: scada.diff-live-side
extends: scada.export-own-only
title: A baseline with inheritedExcluded is compared with own resources, and any other with the merged set
why: Otherwise every inherited resource shows as a difference, or a real one is hidden.
fix: Choose by whether the key is there, even if it is 0, and report the choice as liveSideOwnResourcesOnly.
let:
  baselines:
    - {own_only: true, files: {deploy-manifest.json: "=toJson({'inheritedExcluded': size(merged) - size(own)})"}}
    - {own_only: true, files: {deploy-manifest.json: '{"inheritedExcluded": 0}'}}
    - {own_only: false, files: {deploy-manifest.json: "=toJson(child)"}}
    - {own_only: false, files: {}}
steps:
  - call: deploy_diff
    for: {baseline: =baselines}
    args: "=merge(child, {'baseline': toBase64(zip(merge(baseline.files, {'project.json': '{}'})))})"
    require:
      - that: res.outcome != 'refused'
        else: "='an empty baseline is refused: ' + res.message"
    expect:
      - that: res.data.liveSideOwnResourcesOnly == baseline.own_only
        else: "='liveSideOwnResourcesOnly is wrong for a baseline with ' + toJson(baseline.files)"
      - that: "res.data.onlyLive.sort() == (baseline.own_only ? own : merged)"
        else: "='the live side is not ' + (baseline.own_only ? 'the own resources' : 'the merged set')"
---
format: 1
id: scada.bounded-graph
extends: scada.export-own-only
title: The dependency graph says what it parsed and what it skipped, and the two cover everything
why: A resource that is silently left out looks as if it referred to nothing, and what it needs gets deleted.
fix: Put every resource of the merged set in exactly one of the two lists.
steps:
  - call: project_dependencies
    args: =child
    save: {listed: "=(res.data.parsed + res.data.skipped.map(it, it.resource)).sort()"}
    require:
      - that: res.outcome != 'refused'
        else: "='the graph is refused: ' + res.message"
    expect:
      - that: merged.all(it, it in listed)
        else: "='neither parsed nor skipped: ' + merged.filter(it, !(it in listed)).join(', ')"
      - that: listed == merged
        else: a resource is listed twice, or is not in the project
