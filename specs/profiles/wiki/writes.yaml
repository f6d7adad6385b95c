format: 1
id: wiki.stale-write-refused
title: A write with a stale base_version is refused, and changes nothing
why: A model that works from an old reading would silently undo what someone else has saved since.
fix: Compare `base_version` with the current version as text, before anything is saved.
needs: {fixtures: [scratch_space]}
# `after` is the entry that makes what this one removes.
each:
  - {name: write_document, args: {content: Replaced.}}
  - {name: edit_document, args: {edits: [{old_string: Scratch, new_string: Edited}]}}
  - {name: delete_document, args: {}}
  - &attach {name: write_attachment, args: {filename: scratch.txt, content: Scratch.}}
  - {name: delete_attachment, args: {filename: scratch.txt}, after: *attach}
  - &tag {name: write_object, args: {class: XWiki.TagClass, fields: {tags: scratch}}}
  - {name: delete_object, args: {class: XWiki.TagClass, object: 0}, after: *tag}
  - {name: write_schema, args: {operation: add_field, field: scratch, type: String}}
let:
  at: {reference: "=fixture.scratch_space + '.' + unique"}
  version_line: '(?m)^Version: (?:\S+ -> )?(\d+\.\d+)'
  needed: "=['get_document', 'write_document', 'delete_document', item.name] + (has(item.after) ? [item.after.name] : [])"
setup:
  - list: tools
    save: {off: "=needed.distinct().filter(name, !res.data.exists(entry, entry.name == bound(name)))"}
    require: [{that: "off == []", else: "='enable ' + off.join(', ') + ' for the first identity'"}]
  - call: write_document
    args: "=merge(at, {'content': 'Scratch page.'})"
    save: {first: "=findAll(res.text, version_line)[0]", current: =first}
  - if: has(item.after)
    call: =item.after.name
    args: "=merge(at, item.after.args, {'base_version': current})"
    save: {current: "=findAll(res.text, version_line)[0]"}
steps:
  # Up to version 1.10, which as a number is 1.1.
  - for: {save: "=lists.range(has(item.after) ? 8 : 9)"}
    call: write_document
    args: "=merge(at, {'content': 'Scratch page, save ' + string(save), 'base_version': current})"
    save: {previous: =current, current: "=findAll(res.text, version_line)[0]"}
  - {call: get_document, args: =at, save: {before: =res.text}}
  - for: {stale: [=previous, =first]}
    steps:
      - call: =item.name
        args: "=merge(at, item.args, {'base_version': stale})"
        expect: [{that: "res.outcome == 'refused'", else: "='base_version ' + stale + ' was not refused at ' + current"}]
      - call: get_document
        args: =at
        expect: [{that: res.text == before, else: "the write was refused, but the page changed"}]
  - call: =item.name
    args: "=merge(at, item.args, {'base_version': current})"
    require: [{that: "res.outcome == 'ok'", else: "the write fails with the current version too, so its refusal proves nothing"}]
cleanup:
  - {call: get_document, args: =at, save: {last: "=findAll(res.text, version_line)"}}
  - {if: "last != []", call: delete_document, args: "=merge(at, {'base_version': last[0]})"}
---
format: 1
id: wiki.guest-no-writes.call
extends: wiki.stale-write-refused
title: A guest's call to a write tool is refused before the tool runs
why: Where guests have the edit right, as on an open wiki, the tool's own check of rights lets the write through.
fix: Look a call up in the set that this caller is served.
needs: {fixtures: [wiki, scratch_space]}
when: fixture.wiki.?allowGuest.orValue(false)
steps:
  - {call: get_document, args: =at, save: {before: =res.text, arguments: "=merge(at, item.args, {'base_version': current})"}}
  - call: =item.name
    args: =arguments
    as: anonymous
    expect:
      - {that: "res.outcome == 'refused'", else: the call was not refused}
      - {that: "!res.message.contains('do not have permission to')", else: "the tool ran, and only its check of rights stopped it"}
  - call: get_document
    args: =at
    expect: [{that: res.text == before, else: "the call was refused, but the page changed"}]
  - call: =item.name
    args: =arguments
    require: [{that: "res.outcome == 'ok'", else: "the write fails when signed in too, so its refusal proves nothing"}]
