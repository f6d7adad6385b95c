format: 1
id: memory.no-lost-writes
title: Two entities that are created at once are both kept
let:
  names: [=unique + 'a', =unique + 'b']
steps:
  - together:
      - for: {name: =names}
        call: create_entities
        args: {entities: [{name: =name, entityType: test, observations: []}]}
        require: [res.outcome == 'ok']
  - call: read_graph
    expect: ["names.all(name, res.data.entities.exists(it, it.name == name))"]
cleanup:
  - {call: delete_entities, args: {entityNames: =names}}
