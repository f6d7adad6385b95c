format: 1
id: wiki.enabled-list.own-wiki
title: A wiki's enabled list applies to that wiki only
why: Switching on a write tool in one wiki must not switch it on across the farm.
fix: Read the settings of the wiki whose endpoint was called, and key any cache by that wiki.
needs: {fixtures: [wiki], identities: [other_wiki]}
subject: other_wiki
setup:
  - {list: tools, as: other_wiki, save: {before: "=res.data.map(entry, entry.name).sort()"}}
steps:
  - for: {list: [[write_document], [get_links], []]}
    steps:
      - configure: {wikis: "={fixture.wiki.?id.orValue('xwiki'): {'enabledTools': list}}"}
      - {list: tools}
      - list: tools
        as: other_wiki
        expect:
          - that: res.data.map(entry, entry.name).sort() == before
            else: the other wiki's tools changed with this wiki's list
