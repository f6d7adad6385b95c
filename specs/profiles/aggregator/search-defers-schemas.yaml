format: 1
id: aggregator.search-defers-schemas
title: A hit says enough to choose a tool, and has no schema
why: Schemas are what fills a model's context. With too little, it must describe every hit to choose one.
fix: Give `id`, `name`, `displayName`, `fieldNames`, `description` and `score`, and leave schemas to gateway.describe.
let:
  keys: [id, name, displayName, fieldNames, description, score]
steps:
  - call: gateway.search
    args: {query: mirror_echo, limit: 50}
    expect: [res.outcome == 'ok']
  - save:
      hits: =res.data.results
      own: =hits.filter(hit, hit.id == mirror + 'mirror_echo')
      lacking: =keys.filter(key, hits.exists(hit, hit.server == mirror_key && !(key in hit)))
      schemas: >-
        =hits.map(hit, hit.filter(key, key.matches('(?i)schema') && type(hit[key]) == map
          || type(hit[key]) == map && 'properties' in hit[key])).flatten().distinct()
    require:
      - {that: "own != []", else: A search for a tool's name does not find it; see aggregator.search-ranks.}
    expect:
      - {that: "lacking == []", else: "='Hits lack ' + lacking.join(', ')"}
      - {that: "schemas == []", else: "='Hits carry ' + schemas.join(', ')"}
      - own[0].name == 'mirror_echo'
      - own[0].fieldNames.sort() == ['serial', 'value']
      - own[0].description.startsWith('Returns the arguments')
