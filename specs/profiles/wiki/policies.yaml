# Each rule here is judged on the configuration that the target file declares, and on drawn ones. An entry of `each`
# fixes the part of a drawn configuration that its rule is about: `set` gives settings, and `with` and `without` put
# tools on the enabled list and take them off. The first rule holds what they all share.
format: 1
id: wiki.default-policy
title: With no enabled list, every tool that reads is on and every tool that writes is off
why: A wiki that nobody has configured must not let a model change pages.
fix: Derive the default from whether each tool declares that it writes.
needs: {fixtures: [wiki]}
each:
  - {name: as declared}
  - {name: an empty list, set: {enabledTools: []}}
draw:
  drawn:
    schema:
      type: object
      required: [enabledTools, reach, indexModule, allowGuest, contributed]
      additionalProperties: false
      properties:
        reach: {type: boolean}
        indexModule: {type: boolean}
        allowGuest: {type: boolean}
        contributed: {type: boolean}
        enabledTools:
          type: array
          uniqueItems: true
          items:
            enum: [man, query_documents, get_document, get_tree, get_history, get_links, get_attachment, list_wikis,
              query_objects, get_schema, search_collections, list_collections, write_document, edit_document,
              delete_document, write_attachment, delete_attachment, write_object, delete_object, write_schema,
              word_count, write_summary, stamp_page, get_approval, no_such_tool]
cases: "=has(item.set) ? item.?cases.orValue(3) : 1"
let:
  reads: [query_documents, get_document, get_tree, get_history, get_links, get_attachment, query_objects, get_schema]
  writes: [write_document, edit_document, delete_document, write_attachment, delete_attachment, write_object,
    delete_object, write_schema]
  collection_tools: [search_collections, list_collections]
  # Two of the names mislead, since only what a tool declares may count.
  extensions:
    - {name: word_count, writes: false, category: Statistics}
    - {name: write_summary, writes: false, category: Authoring}
    - {name: stamp_page, writes: true, category: ""}
    - {name: get_approval, writes: true, category: Workflow}
  declared: >-
    =merge({'id': 'xwiki', 'enabledTools': [], 'reach': fixture.wiki.?id.orValue('xwiki') == 'xwiki',
      'indexModule': false, 'allowGuest': false, 'contributed': [], 'spaceFilterMode': 'none'}, fixture.wiki)
  set: =item.?set.orValue({})
  wanted: >-
    =merge(drawn, {'enabledTools': (drawn.enabledTools + item.?with.orValue([])).distinct()
      .filter(name, !(name in item.?without.orValue([])))}, set)
  changes: >-
    =!has(item.set) ? {} : without(merge(wanted, {'contributed': wanted.contributed ? extensions : []}),
      declared.?fixed.orValue([]))
  config: =merge(declared, changes)
  enabled: =config.enabledTools
setup:
  - require:
      - that: server.authenticated
        else: make the first identity a signed-in user
      - that: set.all(key, key in changes || set[key] == declared[?key].orValue(null))
        else: this needs a setting that the `wiki` fixture lists as `fixed`
  - {if: has(item.set), configure: {wikis: "={config.id: changes}"}}
  - list: tools
    save: {definitions: =res.data, served: "=res.data.map(entry, entry.name)", served_to_guest: []}
  - {if: config.allowGuest, list: tools, as: anonymous, save: {served_to_guest: "=res.data.map(entry, entry.name)"}}
steps:
  - applies: [{that: "enabled == []", else: the wiki has an enabled list}]
    save: {off: "=reads.filter(name, !(name in served))", on: "=writes.filter(name, name in served)"}
    expect:
      - {that: "on == []", else: "='write tools are on by default: ' + on.join(', ')"}
      - {that: "off == []", else: "='read tools are off by default: ' + off.join(', ')"}
---
format: 1
id: wiki.enabled-list
extends: wiki.default-policy
title: An enabled list replaces the default
why: An administrator who names three tools expects those three, and not everything that reads as well.
fix: Use the default only when the list is empty, and check calls against the same set as the listing.
each:
  - {name: as declared}
  - {name: one write tool, set: {enabledTools: [delete_object]}, cases: 1}
  - {name: only an unknown name, set: {enabledTools: [no_such_tool]}, cases: 1}
  - {name: drawn lists, set: {}, with: [no_such_tool], cases: 10}
steps:
  - applies: [{that: "enabled != []", else: the wiki has no enabled list}]
    save:
      judged_elsewhere: "=['man', 'list_wikis'] + collection_tools + config.contributed.map(added, added.name)"
      extra: =served.filter(name, !(name in judged_elsewhere) && !(name in enabled))
      missing: =(reads + writes).filter(name, name in enabled && !(name in served))
    expect:
      - {that: "extra == []", else: "='served but not enabled: ' + extra.join(', ')"}
      - {that: "missing == []", else: "='enabled but not served: ' + missing.join(', ')"}
  # These three work with no arguments. `call` would not try a tool that is not listed.
  - for: {name: "=['get_tree', 'get_schema', 'query_documents'].filter(name, !(name in served))"}
    rpc: tools/call
    params: {name: =bound(name), arguments: {}}
    expect: [{that: "res.outcome != 'ok'", else: "=name + ' is not enabled, and ran all the same'"}]
---
format: 1
id: wiki.man-mandatory
extends: wiki.default-policy
title: man is served under any list, and to any identity
why: The instructions send every model to `man` first.
fix: Add `man` after the enabled list is applied.
each:
  - {name: as declared}
  - {name: an empty list, set: {enabledTools: [], allowGuest: true}, cases: 1}
  - {name: lists without man, set: {allowGuest: true}, with: [write_document], without: [man]}
steps:
  - expect:
      - {that: "'man' in served", else: man is not listed}
      - {that: "!config.allowGuest || 'man' in served_to_guest", else: man is not listed to a guest}
  - {call: "='man'", expect: [res.outcome == 'ok']}
  - {if: config.allowGuest, call: "='man'", as: anonymous, expect: [res.outcome == 'ok']}
---
format: 1
id: wiki.man-catalog
extends: wiki.default-policy
title: The catalog of man has exactly the served tools, each under its own category
why: A model plans with the catalog. It gives away a tool that is not served, and never uses one that is left out.
fix: Build the catalog from the set that this caller is served.
each:
  - {name: as declared}
  - name: every tool
    set: {contributed: true, indexModule: true, reach: true, allowGuest: true}
    with: [query_documents, get_document, get_tree, get_history, get_links, get_attachment, query_objects, get_schema,
      search_collections, list_collections, write_document, edit_document, delete_document, write_attachment,
      delete_attachment, write_object, delete_object, write_schema, word_count, write_summary, stamp_page, get_approval]
    cases: 1
  - {name: drawn lists, set: {}, without: [delete_document], cases: 4}
steps:
  - save:
      by_category:
        Help: [man]
        Search & Navigation: [query_documents, get_document, get_tree, get_history, get_links, get_attachment, list_wikis]
        Structured Data: [query_objects, get_schema, write_object, delete_object, write_schema]
        Authoring: [write_document, edit_document, delete_document, write_attachment, delete_attachment]
        Semantic Search: [search_collections, list_collections]
      category: >-
        =merge(by_category.map(heading, by_category[heading].map(name, [name, heading])).flatten()
            .transformMapEntry(_, pair, {pair[0]: pair[1]}),
          config.contributed.filter(added, has(added.category))
            .transformMapEntry(_, added, {added.name: added.category.trim() == '' ? 'General' : added.category.trim()}))
  - for: {guest: "=config.allowGuest ? [false, true] : [false]"}
    steps:
      - save: {listed: "=guest ? served_to_guest : served", whose: "=guest ? 'for a guest, ' : ''"}
        require: [{that: "'man' in listed", else: "man is not served; wiki.man-mandatory reports that"}]
      - {if: "!guest", call: "='man'"}
      - {if: guest, call: "='man'", as: anonymous}
      - save:
          # `Reference` holds pages that are not tools.
          rows: >-
            =findAll(res.text.replace('\r', ''), '(?m)^\\S.*(?:\n  \\S.*)+').map(block, findAll(block, '(?m)^  (\\S+) - ')
              .map(name, {'name': name, 'under': block.split('\n')[0].trim()})).flatten()
              .filter(row, row.under != 'Reference' || row.name in listed || row.name in category)
          catalog: =rows.map(row, row.name)
          misfiled: =rows.filter(row, row.under != category[?row.name].orValue(row.under))
        expect:
          - that: catalog.sort() == listed.sort()
            else: =whose + 'the catalog differs from the tool list'
          - that: misfiled == []
            else: =misfiled.map(row, row.name + ' is under ' + row.under + ', not ' + category[row.name]).join('; ')
---
format: 1
id: wiki.guest-no-writes
extends: wiki.default-policy
title: A guest is offered the tools that read, and none that writes
why: Anyone on the network could have a model change pages.
fix: Take the write tools out of the served set for a caller who is not signed in, and never share a cached list.
each:
  - {name: as declared}
  - name: every write tool enabled
    set: {allowGuest: true}
    with: [write_document, edit_document, delete_document, write_attachment, delete_attachment, write_object,
      delete_object, write_schema]
  - {name: guests not allowed, set: {allowGuest: false}, cases: 1}
steps:
  - if: config.allowGuest
    save:
      offered: =writes.filter(name, name in served_to_guest)
      lost: =reads.filter(name, name in served && !(name in served_to_guest))
    expect:
      - {that: "offered == []", else: "='a guest is offered ' + offered.join(', ')"}
      - {that: "lost == []", else: "='a guest is not offered ' + lost.join(', ')"}
  - if: "!config.allowGuest"
    list: tools
    as: anonymous
    expect: [{that: "res.outcome != 'ok'", else: "guests are not allowed, and one was served"}]
---
format: 1
id: wiki.contributed-tools
extends: wiki.default-policy
title: An added tool is served by what it declares, as the built-in ones are
why: A fixed list of write tools leaves an extension's writes on by default, and open to guests.
fix: Ask each tool whether it writes, for the default and for guests alike.
each:
  - {name: as declared}
  - {name: an empty list, set: {enabledTools: [], contributed: true, allowGuest: true}, cases: 1}
  - {name: on the list, set: {contributed: true, allowGuest: true}, with: [stamp_page, write_summary], without: [word_count]}
steps:
  - applies: [{that: "config.contributed != []", else: the wiki has no contributed tools}]
  - for: {added: =config.contributed}
    save:
      changes_pages: =added.?writes.orValue(false)
      due: "=enabled == [] ? !changes_pages : added.name in enabled"
    expect:
      - that: (added.name in served) == due
        else: "=added.name + (due ? ' should be served, and is not' : ' is served, and should not be')"
      - that: "!config.allowGuest || (added.name in served_to_guest) == (due && !changes_pages)"
        else: "=added.name + (added.name in served_to_guest ? ' is' : ' is not') + ' offered to a guest'"
---
format: 1
id: wiki.reach-gated
extends: wiki.default-policy
title: list_wikis is served, and other wikis answer, exactly when cross-wiki reach is on
why: Reach is granted on the main wiki. The administrator of another must not be able to take it with a list.
fix: Decide `list_wikis` by reach alone, and check reach wherever a wiki is named.
each:
  - {name: as declared}
  - {name: "reach on, not on the list", set: {reach: true}, with: [get_tree], without: [list_wikis], cases: 2}
  - {name: "reach off, on the list", set: {reach: false}, with: [get_tree, list_wikis], cases: 2}
  - {name: "reach off, an empty list", set: {reach: false, enabledTools: []}, cases: 1}
steps:
  - expect:
      - that: ('list_wikis' in served) == config.reach
        else: "=config.reach ? 'reach is on, and list_wikis is not served' : 'reach is off, and list_wikis is served'"
      - that: "!config.allowGuest || ('list_wikis' in served_to_guest) == config.reach"
        else: list_wikis does not follow reach for a guest
  - rpc: tools/call
    params: {name: "=bound('list_wikis')", arguments: {}}
    expect: ["(res.outcome == 'ok') == config.reach"]
  - if: has(fixture.other_wiki) && 'get_tree' in served
    call: "='get_tree'"
    args: {wiki: =fixture.other_wiki}
    expect:
      - that: (res.outcome == 'ok') == config.reach
        else: "=config.reach ? 'reach is on, and another wiki cannot be read' : 'reach is off, and another wiki can be read'"
---
format: 1
id: wiki.collection-tools
extends: wiki.default-policy
title: The collection tools exist only with the index module, and are then on by default
why: Without the module they can only fail. With it, nobody should have to switch them on.
fix: Register them from the index module, as tools that do not write.
each:
  - {name: as declared}
  - {name: "the module, an empty list", set: {indexModule: true, enabledTools: []}, cases: 1}
  - {name: "the module, one on the list", set: {indexModule: true}, with: [list_collections], without: [search_collections], cases: 2}
  - {name: "no module, an empty list", set: {indexModule: false, enabledTools: []}, cases: 1}
  - {name: "no module, both on the list", set: {indexModule: false}, with: [list_collections, search_collections], cases: 2}
steps:
  - for: {name: =collection_tools}
    save: {due: "=config.indexModule && (enabled == [] || name in enabled)"}
    expect:
      - that: (name in served) == due
        else: "=name + (due ? ' should be served, and is not' : ' is served, and should not be')"
---
format: 1
id: wiki.collection-rights.space-filter
extends: wiki.default-policy
title: The space filter keeps a page from every tool but the collection search
why: The filter is all that keeps a page from a model. Collections have rights of their own, which must not depend on it.
fix: Apply the filter, subtree and all, wherever a page is read or found, and leave it out of the index module.
needs: {fixtures: [wiki, filtered_page]}
each: >-
  =cel.bind(page, fixture.filtered_page.reference, cel.bind(top, page.split('.')[0], [{'name': 'as declared'}] + [
    ['no filter', 'none', [top], [], false],
    ['an empty whitelist', 'whitelist', [], [], false],
    ['its top space on a whitelist', 'whitelist', [top], [], false],
    ['another space on a whitelist', 'whitelist', [top + 'Other'], [], true],
    ['its top space on a blacklist', 'blacklist', [top], [], true],
    ['the page on a blacklist', 'blacklist', [], [page], true]
  ].map(row, {'name': row[0], 'excluded': row[4], 'cases': 1, 'set': merge(
    {'enabledTools': [], 'spaceFilterMode': row[1], 'spaceFilterSpaces': row[2], 'spaceFilterDocuments': row[3]},
    {'indexModule': fixture.wiki.?indexModule.orValue(false)})})))
steps:
  - applies: [{that: "has(item.set) || config.spaceFilterMode != 'none'", else: the wiki has no space filter}]
    save:
      page: =fixture.filtered_page
      excluded: =item.?excluded.orValue(true)
      at: {reference: =page.reference}
      readers: >-
        =[['get_document', at], ['get_history', at], ['get_links', at], ['query_objects', {'document': page.reference}]]
          + (has(page.attachment) ? [['get_attachment', merge(at, {'filename': page.attachment})]] : [])
      finders: >-
        =[['query_documents', {'query': page.query}],
          ['get_tree', {'root': page.reference.substring(0, page.reference.lastIndexOf('.'))}]]
  - for: {reader: "=readers.filter(reader, reader[0] in served)"}
    call: =reader[0]
    args: =reader[1]
    require:
      - that: res.outcome == 'ok' || !res.message.matches('do not have permission|No such')
        else: make `filtered_page` a page that exists, and that the first identity may view
    expect:
      - that: (res.outcome == 'ok') != excluded
        else: "=reader[0] + (excluded ? ' reads a page that the filter excludes' : ' refuses a page that the filter allows')"
  - for: {finder: "=finders.filter(finder, finder[0] in served)"}
    call: =finder[0]
    args: =finder[1]
    expect:
      - that: "!excluded || res.outcome != 'ok' || !mentions(res.text, page.reference)"
        else: =finder[0] + ' finds a page that the filter excludes'
  - if: "'search_collections' in served"
    call: "='search_collections'"
    args: {query: =page.query}
    require:
      - that: excluded || mentions(res.text, page.reference)
        else: make `filtered_page` a page of a collection that the first identity may query
    expect:
      - that: mentions(res.text, page.reference)
        else: search_collections does not find a page that only the space filter excludes
