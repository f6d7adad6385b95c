format: 1
id: aggregator.search-lists-all
title: Every upstream tool can be found, and a list that is cut says so
why: A model concludes that a tool does not exist, and nothing tells it otherwise.
fix: Follow each upstream's `nextCursor` to the end. With more hits than the limit, give `hasMore` or `total`.
each: [later pages, empty query]
let:
  last: =mirror_list.names[size(mirror_list.names) - 1]
steps:
  - if: item == 'later pages'
    call: gateway.search
    args: {query: =last, server: =mirror_key, limit: 50}
    expect:
      - res.outcome == 'ok'
      - that: res.data.results.exists(hit, hit.name == last)
        else: "=last + ' is on the last page of the upstream\\'s tools/list, and a search does not find it'"
  - if: item == 'empty query'
    steps:
      - call: gateway.search
        args: {query: "", server: =mirror_key, limit: 50}
        expect: [res.outcome == 'ok']
      - save:
          found: =res.data.results.map(hit, hit.name)
          missing: =mirror_list.names.filter(name, !(name in found))
          says_cut: >-
            =['hasMore', 'truncated', '_truncated'].exists(key, res.data[?key].orValue(false) == true)
              || res.data.?nextCursor.orValue(null) != null
              || ['total', 'found'].exists(key, res.data[?key].orValue(0) > size(found))
        expect:
          - that: missing == [] || says_cut
            else: >-
              ='An empty query gives ' + string(size(found)) + ' of the upstream\'s ' + string(size(mirror_list.names))
                + ' tools, and does not say that there are more'
