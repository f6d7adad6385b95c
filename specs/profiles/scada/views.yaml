format: 1
id: scada.view-patch-keeps-nulls
title: Patching a view keeps its null-valued keys, and can set one
why: A dropped key leaves bindings that resolve to nothing, and nothing is logged.
fix: Serialise nulls, and do not apply the patch as a JSON merge patch.
needs: {fixtures: [scratch_project]}
subject: =bound('view_patch')
draw:
  data:
    schema:
      type: object
      maxProperties: 3
      propertyNames: {pattern: "^[a-z]{1,6}$"}
      additionalProperties: {enum: [null, 0, "", {inner: null}, [null, 1], [{inner: {deeper: null}}]]}
  depth: {schema: {type: integer, minimum: 0, maximum: 6}, first: [3]}
cases: 5
let:
  place: {project: =fixture.scratch_project, path: =unique}
  nulls: "=merge(data, {'unset': null, 'count': 1})"
  label: "=toJson({'type': 'ia.display.label', 'meta': {'name': 'Label'}, 'props': {'text': null}, 'custom': nulls})"
  # Each container holds the next one, and then a label.
  opening: '{"type": "ia.container.flex", "meta": {"name": "root"}, "props": {"style": null}, "children": ['
  innermost: "='/root' + times('/children/0', depth)"
  view:
    params: =nulls
    custom: =nulls
    props: {defaultSize: {width: 800}}
    propConfig: {params.unset: {paramDirection: input, persistent: true}}
    root: "=parseJson(times(opening, depth) + label + times(',' + label + ']}', depth))"
  patches:
    - [{op: replace, path: /props/defaultSize/width, value: 640}]
    - [{op: add, path: /custom/added, value: 1}, {op: remove, path: /params/count}]
    - [{op: replace, path: "=innermost + '/custom/count'", value: 2}]
    - [{op: replace, path: /custom/count, value: null}]
    - [{op: add, path: /params/fresh, value: null}]
    - [{op: add, path: "=innermost + '/custom/fresh'", value: null}]
    - [{op: add, path: /custom/group, value: =nulls}]
setup:
  - {call: project_resource_write, args: "=merge(place, {'content': view})"}
steps:
  - for: {operations: =patches}
    steps:
      - call: view_patch
        args: "=merge(place, {'patch': operations})"
        save: {view: "=patch(view, operations)"}
        require:
          - that: res.outcome == 'ok' || operations != patches[0]
            else: "='a plain patch is not accepted: ' + res.message"
        expect:
          - that: res.outcome == 'ok'
            else: "='the patch is refused: ' + res.message"
      - call: project_resource_read
        args: =place
        save:
          stored: "=leaves(type(res.data.content) == string ? parseJson(res.data.content) : res.data.content)"
          lost: "=leaves(view).transformList(at, value, value == null && stored[?at].orValue(0) != null, at).sort()"
        expect:
          - that: lost == []
            else: "='after the patch there is no null at ' + lost.slice(0, math.least(size(lost), 3)).join(', ')"
cleanup:
  - {call: project_resource_delete, args: "=merge(place, {'confirm': place.path})"}
