format: 1
id: scada.non-finite
title: Tags, history and queries give NaN and the infinities as strings, and other numbers as numbers
why: A failed sensor that reads as null or 0 looks like a healthy one at rest.
fix: Send every reading through one serialiser that writes "NaN", "Infinity" and "-Infinity".
needs: {fixtures: [non_finite]}
each: [tag_read, tag_browse, tag_history, db_query]
subject: =bound(item)
prepare:
  - save:
      known: =fixture.non_finite
      part: "={'tag_history': 'history', 'db_query': 'rows'}[?item].orValue('tags')"
      all_values: "=leaves(known[?part].orValue([])).transformList(at, value, value)"
    require:
      - that: "['NaN', 'Infinity', '-Infinity'].all(name, name in all_values)"
        else: "='give `' + part + '`, with all three strings, in the fixture non_finite'"
draw:
  picks: {schema: {type: array, maxItems: 6, items: {type: integer, minimum: 0, maximum: 11}}}
cases: "=item == 'tag_read' ? 12 : item == 'tag_history' ? 4 : 1"
steps:
  - if: item == 'tag_read'
    steps:
      - save:
          tags: =known.tags.map(path, path).sort()
          paths: "=size(picks) == 0 ? tags : picks.map(pick, tags[pick % size(tags)]).distinct()"
      - {call: tag_read, args: {paths: =paths}}
  - {if: item == 'tag_browse', call: tag_browse, args: {path: =known.folder}}
  - if: item == 'tag_history'
    call: tag_history
    # Every other time, its series is not the first.
    args: {paths: "=(size(picks) % 2 == 1 && has(fixture.history_path) ? [fixture.history_path] : []) + [known.history_path]"}
  - {if: item == 'db_query', call: db_query, args: {sql: =known.sql}}
  - require:
      - that: res.outcome != 'refused'
        else: "='a call on the fixture non_finite is refused: ' + res.message"
    expect:
      - that: "!hasBareNonFinite(res.body) && !hasBareNonFinite(res.text)"
        else: the reply has a bare NaN or Infinity, which is not JSON
      - that: res.outcome == 'ok'
        else: "='the call breaks: ' + res.message"
  - if: item == 'tag_read'
    save: {wanted: "=paths.map(path, known.tags[path])", got: "=res.data.values.map(it, it.value)"}
  - if: item == 'tag_browse'
    save:
      wanted: =known.tags
      got: "=res.data.nodes.transformMapEntry(index, it, it.path in wanted, {it.path: it.value})"
  - if: item == 'tag_history'
    save: {wanted: =known.history, got: "=res.data.series[size(res.data.series) - 1].samples.map(it, it.value)"}
  # A row is a list, or a map whose keys sort as the columns do.
  - if: item == 'db_query'
    save:
      wanted: =known.rows
      got: "=res.data.rows.map(row, type(row) == list ? row : row.map(name, name).sort().map(name, row[name]))"
  - expect:
      - that: same(wanted, got)
        else: "=differences(wanted, got).join('; ')"
  - if: has(res.result.structuredContent) && isJson(res.text)
    save: {structured: =leaves(res.result.structuredContent), text: =leaves(parseJson(res.text))}
    expect:
      - that: structured.all(at, value, !(value in all_values && at in text) || text[at] == value)
        else: the structured content is right, and its copy in the text is not
---
format: 1
id: scada.bounded-query
title: rowCount, truncated and maxRows are true below, at and above the bound
why: A cut result that passes for whole gives wrong totals, and a whole one that says it was cut is fetched for ever.
fix: Fetch one row more than the bound, and set truncated only if it came.
draw:
  # Null leaves the bound to the gateway.
  asked: {schema: {type: [integer, "null"], minimum: 1, maximum: 120}, first: [1, 2, 3, 5, 10, null, 500]}
cases: 9
let:
  bounds: "=asked == null ? {} : {'maxRows': asked}"
  digits: "='(' + lists.range(10).map(n, 'SELECT ' + string(n) + ' AS n').join(' UNION ALL ') + ')'"
steps:
  - call: db_query
    args: "=merge(bounds, {'sql': 'SELECT n FROM ' + digits + ' d0 WHERE n < 1'})"
    require:
      - that: res.outcome == 'ok'
        else: "='a plain query is not accepted: ' + res.message"
  - save: {most: =res.data.maxRows}
    expect:
      - that: res.data.maxRows >= 1
        else: maxRows is no bound
      - that: asked == null || res.data.maxRows <= asked || bound('db_query', bounds) == bound('db_query', {})
        else: maxRows is above the bound that was asked for
  - require:
      - that: most < 50000
        else: the bound is too high to reach
  - for: {count: "=[0, most - 1, most, most + 1, most + 7].distinct()"}
    steps:
      # Plain SQL for the numbers below `count`, with one table of digits for each decimal place.
      - save:
          places: =lists.range(size(string(count)))
          number: "=places.map(place, 'd' + string(place) + '.n * 1' + times('0', place)).join(' + ')"
          tables: "=places.map(place, digits + ' d' + string(place)).join(', ')"
          sql: "='SELECT ' + number + ' AS n FROM ' + tables + ' WHERE ' + number + ' < ' + string(count)"
      - call: db_query
        args: "=merge(bounds, {'sql': sql})"
        save: {situation: "='with ' + string(count) + ' rows and a bound of ' + string(most) + ', '"}
        require:
          - that: res.outcome != 'refused' || count > most
            else: "='a plain query is not accepted: ' + res.message"
        expect:
          - that: res.outcome == 'ok'
            else: "=situation + 'the query fails: ' + res.message"
          - that: size(res.data.rows) == math.least(count, most)
            else: "=situation + string(size(res.data.rows)) + ' came'"
          - that: res.data.rowCount == size(res.data.rows)
            else: "=situation + 'rowCount is not the number of rows that came'"
          - that: res.data.truncated == (count > most)
            else: "=situation + 'truncated is wrong'"
          - that: res.data.maxRows == most
            else: "=situation + 'maxRows is wrong'"
---
format: 1
id: scada.history-path-required
title: tag_history refuses a path without histprov at any position, and says where to find one
why: A tag path matches nothing in the historian, and the empty series reads as a tag that was never logged.
fix: Check every entry before the query, and name the entry and history_browse in the refusal.
needs: {fixtures: [history_path]}
prepare:
  - save:
      good: =fixture.history_path
      lookalikes:
        - "='[default]' + findAll(good, 'tag:(.*)$').join('')"
        - "=good.split(':/').filter(part, !part.startsWith('histprov:')).join(':/')"
        - "[default]histprov/Level"
draw:
  length: {schema: {type: integer, minimum: 1, maximum: 24}, first: [1, 2, 3, 4, 5]}
  bad:
    schema: {type: string, pattern: "^\\[[a-z]{1,7}\\]([A-Z][a-z0-9]{1,5}/){1,2}Tag$"}
    first: "=[lookalikes[0]] + lookalikes + [lookalikes[0]]"
cases: 6
steps:
  - call: tag_history
    args: {paths: "=lists.range(length).map(index, good)"}
    require:
      - that: res.outcome == 'ok'
        else: "='the fixture history_path is not accepted: ' + res.message"
  - call: tag_history
    for: {position: =lists.range(length)}
    args: {paths: "=lists.range(length).map(index, index == position ? bad : good)"}
    expect:
      - that: res.outcome == 'refused'
        else: "='entry ' + string(position + 1) + ' of ' + string(length) + ' has no histprov, and is not refused'"
      - that: res.message.replace('\\/', '/').contains(bad)
        else: the refusal does not name the entry
      - that: mentions(res.message, bound('history_browse'))
        else: "='the refusal does not point to ' + bound('history_browse')"
---
format: 1
id: scada.history-browse-round-trip
title: tag_history accepts every tag path that history_browse gives
why: Browsing is the only way to learn these paths.
fix: Build the paths of both tools with one function.
steps:
  - save: {waiting: [{}], found: [], visits: 0}
  # Depth first, so that tags are reached before the cap in a large historian.
  - call: history_browse
    args: =waiting[0]
    repeat: {until: size(waiting) == 0 || visits == 60 || size(found) >= 200}
    save:
      visits: =visits + 1
      found: "=found + res.data.nodes.filter(it, !it.hasChildren).map(it, it.path)"
      waiting: "=res.data.nodes.filter(it, it.hasChildren).map(it, {'path': it.path}) + waiting.slice(1, size(waiting))"
    require:
      - that: visits > 1 || res.outcome == 'ok'
        else: "='the historian cannot be browsed: ' + res.message"
    expect:
      - that: res.outcome == 'ok'
        else: "='history_browse refuses a folder that it gave: ' + res.message"
  - require:
      - that: size(found) > 0
        else: the historian holds no tag
  - call: tag_history
    for: {path: "=found.slice(0, math.least(size(found), 200))"}
    args: {paths: [=path]}
    expect:
      - that: res.outcome == 'ok'
        else: "='a path from history_browse is refused: ' + res.message"
      - that: "!toJson(res.data).contains('Bad_NotFound')"
        else: tag_history does not know a path from history_browse
