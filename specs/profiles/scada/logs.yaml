format: 1
id: scada.logs-suggests-contains
title: gateway_logs refuses search and filter, and suggests contains
why: These are the names that a caller tries first. Ignored, they return the whole log as if it matched.
fix: Keep a table of synonyms beside the search for typos.
each: [search, filter]
prepare:
  - call: gateway_logs
    args: {contains: gv, limit: 1}
    save:
      declared: "=tools.filter(it, it.logical == 'gateway_logs')[0].inputSchema.?properties.orValue({}).map(name, name)"
    expect: [res.outcome == 'ok']
    applies:
      - that: "!(item in declared)"
        else: the gateway takes this argument
steps:
  - call: gateway_logs
    for: {given: ["={item: 'gv'}", "={item: 'gv', 'limit': 1}"]}
    args: =given
    expect:
      - that: res.outcome == 'refused'
        else: "='`' + item + '` is not refused'"
      - that: bound('gateway_logs', 'contains').split('.').exists(name, suggests(res.message, name, declared))
        else: "='the refusal does not suggest `' + bound('gateway_logs', 'contains') + '`'"
---
format: 1
id: scada.bounded-logs
title: At any page size, the pages of the log hold every entry once, in order
why: An entry that falls between two pages is often the one that explains the failure.
fix: Fetch one entry more than the page holds to set hasMore, and let the cursor name the last entry that was sent.
prepare:
  - call: gateway_logs
    args: {limit: 60}
    expect: [res.outcome == 'ok']
  # A filter gives an end to reach even in a long log.
  - save:
      needles: "=[''] + res.data.entries.map(it, findAll(it.message, '[A-Za-z]{4,}')).flatten().distinct()"
    require:
      - that: size(res.data.entries) >= 3
        else: the log has fewer than three entries
draw:
  limit: {schema: {type: integer, minimum: 1, maximum: 25}, first: [1, 2, 3, 4, 5, 7, 10]}
  word: {schema: {type: integer, minimum: 0, maximum: 5}, first: [1, 1, 2, 3, 0, 0, 0]}
cases: 5
cover: {several-pages: most_pages > 2}
steps:
  - save: {most_pages: 0}
  - for: {filter: "=[{}] + (word > 0 ? [{'contains': needles[word % size(needles)]}] : [])"}
    steps:
      - call: gateway_logs
        args: "=merge(filter, {'limit': 60})"
        save: {whole: "=res.data.entries.map(it, toJson(it))"}
      - for: {size_asked: "=[limit, size(whole) - 1, size(whole)].filter(it, it > 0).distinct()"}
        steps:
          - save: {seen: [], next: {}, pages: 0}
          - call: gateway_logs
            args: "=merge(filter, next, {'limit': size_asked})"
            # The log grows, so the walk ends one page after the last entry that was there before it.
            repeat: {until: "!res.data.hasMore || is_past", max: 200}
            save:
              is_past: "=size(whole) > 0 && whole[size(whole) - 1] in seen && size(seen) >= size(whole)"
              seen: "=seen + res.data.entries.map(it, toJson(it))"
              next: "=res.data.hasMore ? {'cursor': res.data.cursor} : {}"
              pages: =pages + 1
              most_pages: =math.greatest(most_pages, pages)
            expect:
              - that: res.outcome == 'ok'
                else: "='a page is refused: ' + res.message"
              - that: type(res.data.hasMore) == bool
                else: hasMore is no boolean
              - that: size(res.data.entries) <= size_asked
                else: a page holds more entries than were asked for
              - that: pages == 1 || res.data.hasMore || size(res.data.entries) > 0
                else: hasMore was true, and there was no more
          # An entry may have been rotated out meanwhile.
          - call: gateway_logs
            if: seen.filter(it, it in whole) != whole
            args: "=merge(filter, {'limit': 60})"
            save: {whole: "=cel.bind(still, res.data.entries.map(it, toJson(it)), whole.filter(it, it in still))"}
          - save: {walked: "=seen.filter(it, it in whole)"}
            expect:
              - that: whole.all(it, it in walked)
                else: "='pages of ' + string(size_asked) + ' leave out ' + whole.filter(it, !(it in walked))[0]"
              - that: walked == whole
                else: "='pages of ' + string(size_asked) + ' repeat an entry, or change their order'"
              - that: "!has(filter.contains) || seen.all(it, it.lowerAscii().contains(filter.contains.lowerAscii()))"
                else: a later page forgets the filter
---
format: 1
id: scada.logs-are-a-query
title: A search of the log that matches nothing is answered at once
why: A caller cannot tell a search that waits for new lines from a gateway that hangs.
fix: Read what is there, and return an empty page with hasMore false.
steps:
  - for: {options: [{}, {limit: 1}]}
    steps:
      - &search {call: gateway_logs, args: "=merge(options, {'contains': unique})", give_up: 1s}
      # One slow answer may be chance.
      - {<<: *search, if: res.outcome == 'silent'}
      - save: {found: =res}
      - call: gateway_logs
        if: found.outcome != 'ok'
        args: {limit: 1}
        require:
          - that: res.outcome == 'ok' && (found.outcome != 'silent' || res.ms < 500.0)
            else: the log is slow or refused even where something matches
      - expect:
          - that: found.outcome != 'silent'
            else: twice there was no answer within a second
          - that: found.outcome == 'ok'
            else: "='a search that matches nothing is refused: ' + found.message"
          # A gateway may log the search itself.
          - that: found.data.entries.all(it, toJson(it).contains(unique))
            else: the page holds entries that do not match
          - that: found.data.hasMore == false || size(found.data.entries) > 0
            else: an empty page says that there is more
          - that: size(found.notifications) == 0
            else: the reply came with a stream of notifications
---
format: 1
id: scada.logs-masked
title: The log shows no cookie, session id or key
why: Whoever may read the log could take over another user's session, or the gateway.
fix: Mask every occurrence as the line is written, in any letter case and anywhere in the line.
steps:
  - save: {has_cookies: false}
  - for: {filter: [{}, {contains: cookie}, {contains: Cookie}, {contains: JSESSIONID}]}
    steps:
      - save: {next: {}, pages: 0}
      - call: gateway_logs
        args: "=merge(filter, next, {'limit': 100})"
        repeat: {until: "!res.data.hasMore || pages == 10"}
        require:
          - that: res.outcome == 'ok'
            else: "='the log cannot be read: ' + res.message"
        save:
          next: "=res.data.hasMore ? {'cursor': res.data.cursor} : {}"
          pages: =pages + 1
          has_cookies: "=has_cookies || toJson(res.data.entries).matches('(?i)cookie|jsessionid')"
          # No mask has both letters and digits.
          shown: >-
            =findAll(toJson(res.data.entries), '(?i-u)(?:cookie *[:=] *[\\w-]+=|jsessionid=)([\\w.%+/-]{8,})')
              .filter(value, value.matches('[0-9]') && value.matches('[A-Za-z]'))
        expect:
          - that: size(res.leaks) == 0
            else: "='the log shows ' + res.leaks.join(', ')"
          - that: size(shown) == 0
            else: the log shows the value of a cookie
  - require:
      - that: has_cookies || has(fixture.log_line)
        else: no entry mentions a cookie; give `log_line` under `fixtures` in the target file, to plant some
---
format: 1
id: scada.logs-masked.planted
title: A cookie that reaches the log is masked, wherever it stands in the line
why: A mask that knows one spelling, or stops at its first match, lets the rest through.
fix: Mask every occurrence as the line is written, in any letter case and anywhere in the line.
needs: {fixtures: [log_line]}
subject: =bound('gateway_logs')
prepare:
  - save:
      spellings: ["JSESSIONID=@", "Cookie: sid=@", "Set-Cookie: sid=@; Path=/", "cookie: a=b; sid=@", "/a;jsessionid=@?b"]
draw:
  forms:
    schema:
      type: array
      minItems: 1
      maxItems: 3
      items: {enum: =spellings}
    first: "=spellings.map(it, [it]) + [[spellings[0], spellings[0]]]"
cases: 6
let:
  value: "='node0' + sha256(unique).substring(0, 20)"
  line: "=unique + ' ' + forms.map(it, it.replace('@', value)).join(' and ')"
steps:
  - call: =fixture.log_line.call
    args: "=parseJson(toJson(fixture.log_line.args).replace('{text}', line))"
  - call: gateway_logs
    args: {contains: =unique, limit: 100}
    require:
      - that: res.outcome == 'ok' && size(res.data.entries) > 0
        else: the call of fixture log_line leaves nothing in the log
    expect:
      - that: "!res.body.contains(value)"
        else: the log shows the value of a cookie
