format: 1
id: aggregator.search-ranks
title: The tool that a query names comes first, scores fall, and a typo is forgiven
why: A model takes the first hit, and gives up on a tool that its first guess at the name does not find.
fix: Rank by BM25 with more weight on names, order by that score, and match words that are one edit away.
each:
  - {name: exact name, queries: [mirror_echo, mirror_reply, mirror_catalog, mirror_status]}
  # One word, so that no rightly spelt part finds the tool by itself.
  - {name: one-letter typo, queries: [catelog, catalg, cataloog]}
steps:
  - for: {query: =item.queries}
    steps:
      - call: gateway.search
        args: {query: =query, server: =mirror_key, limit: 50}
        expect: [res.outcome == 'ok']
      - save:
          names: =res.data.results.map(hit, hit.name)
          scores: =res.data.results.map(hit, double(hit.score))
        expect:
          - that: scores.all(rank, score, rank == 0 || score <= scores[rank - 1])
            else: "='The scores for ' + query + ' do not fall: ' + toJson(scores)"
          - that: item.name != 'exact name' || names[?0].orValue('') == query
            else: "='A search for ' + query + ' gives ' + names[?0].orValue('nothing') + ' first'"
          - that: item.name == 'exact name' || 'mirror_catalog' in names
            else: "='A search for ' + query + ' does not find mirror_catalog'"
