format: 1
id: scada.apply-no-digest
title: Without a digest, integrityChecked is false and a note says so
why: A caller that is told of a check that never ran will not send a digest next time either.
fix: Set integrityChecked only after comparing a digest, and otherwise add an integrityNote.
subject: =bound('deploy_apply')
let:
  target: {project: =unique, confirm: =unique}
  views: com.inductiveautomation.perspective/views/
  descriptor: '{"scope": "G", "version": 1, "restricted": false, "overridable": true, "files": ["view.json"], "attributes": {}}'
  properties: {title: Scratch, description: "", parent: "", enabled: true, inheritable: false}
  # Two releases of one project: B changes, A goes, and C and D come.
  releases: >-
    ={'old': ['A', 'B'], 'new': ['B', 'C', 'D']}.transformMap(release, names, merge(
      {'project.json': toJson(properties)},
      names.transformMapEntry(index, name, {views + name + '/resource.json': descriptor}),
      names.transformMapEntry(index, name, {views + name + '/view.json': toJson({'custom': {'release': release}})})))
  archive: =zip(releases.new)
setup:
  - {call: project_create, args: {project: =unique}}
  - {call: deploy_apply, args: "=merge(target, {'zip': toBase64(zip(releases.old))})"}
  - call: deploy_export_for_git
    args: {project: =unique}
  - save: {before: "=unzip(fromBase64(res.data.zip)).transformMap(path, text, path.endsWith('/view.json'), text)"}
steps:
  # An apply with a digest comes first, in case its result lingers.
  - {call: deploy_apply, args: "=merge(target, {'zip': toBase64(archive), 'sha256': sha256(archive)})"}
  - call: deploy_apply
    args: "=merge(target, {'zip': toBase64(archive)})"
    expect:
      - that: res.outcome == 'ok'
        else: "='a zip without a digest is refused: ' + res.message"
      - that: res.data.integrityChecked == false
        else: integrityChecked is not false, though no digest was given
      - that: type(res.data.integrityNote) == string && res.data.integrityNote.trim() != ''
        else: the integrityNote is empty
cleanup:
  - {call: project_delete, args: =target}
---
format: 1
id: scada.apply-digest
extends: scada.apply-no-digest
title: A wrong digest or a damaged zip is refused, with nothing applied
why: An archive that was cut or changed on the way would replace a running project.
fix: Compare the whole SHA-256 of the decoded bytes, and read the whole zip, before the first change.
subject: =bound('deploy_apply')
draw:
  digit: {schema: {type: integer, minimum: 0, maximum: 63}, first: [0, 63]}
  percent: {schema: {type: integer, minimum: 1, maximum: 95}}
cases: 3
let:
  digest: =sha256(archive)
  cut: =sliceBytes(archive, 0, size(archive) * percent / 100)
  # The first entry's data follows a header of 30 bytes and its name.
  spot: =34 + size(views + 'B/resource.json')
  flipped: >-
    =sliceBytes(archive, 0, spot) + (sliceBytes(archive, spot, spot + 1) == b'x' ? b'y' : b'x')
    + sliceBytes(archive, spot + 1, size(archive))
  attempts:
    - what: a digest with one wrong digit
      zip: =archive
      sha256: "=digest.substring(0, digit) + (digest.charAt(digit) == '0' ? '1' : '0') + digest.substring(digit + 1)"
    - {what: the digest of the encoded text, zip: =archive, sha256: =sha256(toBase64(archive))}
    - {what: a zip that was changed after its digest was taken, zip: =flipped, sha256: =digest}
    - {what: a zip with a changed byte, zip: =flipped}
    - {what: a cut zip, zip: =cut}
    - {what: a cut zip with its own digest, zip: =cut, sha256: =sha256(cut)}
steps:
  - for: {attempt: =attempts}
    steps:
      - call: deploy_apply
        args: "=merge(target, without(attempt, 'what'), {'zip': toBase64(attempt.zip)})"
        expect:
          - that: res.outcome == 'refused'
            else: =attempt.what + ' is not refused'
      - call: deploy_export_for_git
        args: {project: =unique}
        expect:
          - that: unzip(fromBase64(res.data.zip)).transformMap(path, text, path.endsWith('/view.json'), text) == before
            else: =attempt.what + ' is refused, and yet the project changed'
  - call: deploy_apply
    args: "=merge(target, {'zip': toBase64(archive), 'sha256': digest})"
    expect:
      - that: res.outcome == 'ok'
        else: "='the digest of the decoded bytes is refused: ' + res.message"
      - that: res.data.integrityChecked == true
        else: integrityChecked is not true, though the digest was right
---
format: 1
id: scada.bounded-apply
extends: scada.apply-no-digest
title: deploy_apply reports its safeguards, and a failed apply leaves the project as it was
why: Half of one release and half of another is a project that nobody has tested.
fix: Stage the whole archive and swap it in at once, or restore a snapshot after any failure.
subject: =bound('deploy_apply')
let:
  # Each is a sound zip that fails part of the way through: at its first, middle or last resource, or at the very end.
  failing: >-
    =['B', 'C', 'D'].map(name, without(releases.new, views + name + '/view.json'))
    + ['B', 'C', 'D'].map(name, merge(releases.new, {views + name + '/resource.json': '{'}))
    + [merge(releases.new, {'project.json': toJson(merge(properties, {'parent': nowhere}))})]
cover: {an-apply-fails: has_failed}
steps:
  - save: {has_failed: false}
  - for: {files: =failing}
    steps:
      - {call: deploy_apply, args: "=merge(target, {'zip': toBase64(zip(files))})", save: {failed: =res.outcome != 'ok'}}
      - if: failed
        call: deploy_export_for_git
        args: {project: =unique}
        save:
          has_failed: true
          after: "=unzip(fromBase64(res.data.zip)).transformMap(path, text, path.endsWith('/view.json'), text)"
        expect:
          - that: after == before
            else: the apply failed, and yet the project changed
      - {if: "!failed", call: deploy_apply, args: "=merge(target, {'zip': toBase64(zip(releases.old))})"}
  - call: deploy_apply
    for: {digest: [{}, {sha256: =sha256(archive)}]}
    args: "=merge(target, digest, {'zip': toBase64(archive)})"
    require:
      - that: res.outcome == 'ok'
        else: "='a sound zip is not accepted: ' + res.message"
    expect:
      - that: type(res.data.rollbackArmed) == bool
        else: rollbackArmed is no boolean
      - that: type(res.data.integrityChecked) == bool
        else: integrityChecked is no boolean
---
format: 1
id: scada.write-validates
title: project_resource_write refuses broken JSON and scripts, and deploy_apply takes them
why: A broken view or script fails only when an operator opens it. A deploy must restore a backup exactly as it is.
fix: Parse the content before a single write, and do not parse it in a deploy.
each:
  - name: view
    file: com.inductiveautomation.perspective/views/Main/view.json
    sound: '{"custom": {"a": [1, 2]}, "props": {}}'
    broken: ['{"custom": {"a": [1, 2]}', '{"custom": {"a": [1, 2}}', '{"custom": {}} }', '{"custom": "open}', '{"a" 1}']
  - name: script
    file: ignition/script-python/Main/code.py
    sound: "def sound(a):\n    return [a]\n"
    broken: ["def broken(:\n    pass\n", "x = (1,\n", "if True\n    x = 1\n", "x = 'open\n", "x = [1)\n"]
subject: "=bound('project_resource_write') + ' (' + item.name + ')'"
draw:
  # How much that is sound comes first.
  lead: {schema: {type: integer, minimum: 0, maximum: 200}}
cases: 3
let:
  place: {project: =unique, path: Main, type: =item.name}
  contents: "=item.broken.map(it, times(item.name == 'script' ? item.sound : ' ', lead) + it)"
  parts: =item.file.split('/Main/')
  descriptor: {scope: G, version: 1, restricted: false, overridable: true, files: ["=parts[1]"], attributes: {}}
setup:
  - {call: project_create, args: {project: =unique}}
  - {call: project_resource_write, args: "=merge(place, {'content': item.sound})"}
  - {call: project_resource_read, args: =place}
  - save: {before: =res.data.content}
steps:
  - for: {content: =contents}
    steps:
      - call: project_resource_write
        for: {path: [Main, Fresh]}
        args: "=merge(place, {'path': path, 'content': content})"
        expect:
          - that: res.outcome == 'refused'
            else: "='a broken ' + item.name + ' is not refused'"
  - call: project_resource_read
    args: =place
    expect:
      - that: res.data.content == before
        else: the write was refused, and yet the resource changed
  - call: deploy_apply
    for: {content: =contents}
    args:
      project: =unique
      confirm: =unique
      zip: >-
        =toBase64(zip({'project.json': '{}', item.file: content, parts[0] + '/Main/resource.json': toJson(descriptor)}))
    expect:
      - that: res.outcome == 'ok'
        else: "='a zip that holds a broken ' + item.name + ' is refused: ' + res.message"
cleanup:
  - {call: project_delete, args: {project: =unique, confirm: =unique}}
