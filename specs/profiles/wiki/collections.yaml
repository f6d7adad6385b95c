format: 1
id: wiki.collection-rights
title: A collection is listed to, and searched for, only the identities that may query it
why: The index holds the text of pages, so a search that skips the collection's rights gives those pages away.
fix: Check the query groups of every collection, those that the caller names too.
needs: {fixtures: [collections]}
each: =fixture.collections
subject: =item.id
let:
  callers: =identities.filter(who, who.access[?'search_collections'].listed.orValue(false))
steps:
  - require:
      - that: callers.exists(who, who.name in item.to)
        else: name in `to` an identity that is served search_collections
  # Those who may search come first: unless they find the page, it proves nothing that the others do not.
  - for: {who: "=callers.filter(who, who.name in item.to) + callers.filter(who, !(who.name in item.to))"}
    steps:
      - save: {may: =who.name in item.to}
      - if: who.access[?'list_collections'].listed.orValue(false)
        call: "='list_collections'"
        as: =who.name
        expect:
          - that: (item.id in res.text.split('\n').map(line, line.trim())) == may
            else: "='the collection is ' + (may ? 'not ' : '') + 'listed to ' + who.name"
      - for: {scope: [{}, {collections: [=item.id]}]}
        call: "='search_collections'"
        args: "=merge(scope, {'query': item.query})"
        as: =who.name
        expect:
          - that: mentions(res.text, item.finds) == may
            else: "=who.name + (may ? ' may query it, and does not find ' : ' may not query it, and finds ') + item.finds"
