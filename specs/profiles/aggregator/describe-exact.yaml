format: 1
id: aggregator.describe-exact
title: A tool's input schema is described as the upstream gave it
why: It is all that a model learns of the arguments. With a part missing, it sends what the upstream refuses.
fix: Keep each schema as the JSON that it came as.
subject: gateway.describe
let:
  # The extra tools are all alike, so one of them will do.
  names: =mirror_list.names.filter(name, !name.matches('_[1-9][0-9]*$'))
steps:
  - for: {name: =names}
    steps:
      - call: gateway.invoke
        args: {id: =mirror + 'mirror_catalog', args: {definitions: =name}}
        save:
          sent: =parseJson(string(fromBase64(parseJson(res.data.content[0].text).definitions)))[0].inputSchema
      - call: gateway.search
        args: {query: =name, server: =mirror_key, limit: 50}
      # One that is not found is the concern of aggregator.search-lists-all.
      - if: res.outcome == 'ok' && res.data.results.exists(hit, hit.name == name)
        steps:
          - call: gateway.describe
            args: {id: =mirror + name}
            expect: [res.outcome == 'ok']
          - save:
              changed: >-
                =differences(sent, res.data.inputSchema)
                  .filter(change, !change.matches('^/properties/serial/(minimum|maximum|default): .* became '))
            expect:
              - {that: "changed == []", else: "='The schema of ' + name + ' is changed: ' + changed.join('; ')"}
---
format: 1
id: aggregator.describe-exact.wide-integers
title: Integers of up to 64 bits keep their value in a described schema
why: A rounded bound or default makes a model send values that the upstream refuses.
fix: Parse integers as 64-bit or arbitrary-precision numbers, and never as doubles.
subject: gateway.describe
steps:
  - call: gateway.invoke
    args: {id: =mirror + 'mirror_catalog', args: {definitions: mirror_echo}}
    save:
      sent: =parseJson(string(fromBase64(parseJson(res.data.content[0].text).definitions)))[0].inputSchema.properties.serial
  - call: gateway.describe
    args: {id: =mirror + 'mirror_echo'}
    require:
      - that: res.outcome == 'ok' && res.data.inputSchema.?properties.?serial.?maximum.hasValue()
        else: The bounds are not described at all; see aggregator.describe-exact.
  - save:
      changed: =differences(sent, res.data.inputSchema.properties.serial).filter(change, change.matches('[0-9] became '))
    expect:
      - {that: "changed == []", else: "='Changed on the way out: ' + changed.join('; ')"}
