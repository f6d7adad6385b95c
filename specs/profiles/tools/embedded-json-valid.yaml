format: 1
id: tools.embedded-json-valid
title: JSON inside a text has no bare NaN or Infinity
level: should
why: It is not JSON, so a caller that parses the text loses the whole result.
fix: Write non-finite numbers as strings or null. In Python, pass `allow_nan=False` to find where they arise.
on: {outcome: ok}
expect:
  - that: >-
      !res.body.matches('NaN|Infinity')
      || ![leaves(res.result), leaves(res.data)].exists(part,
        part.exists(at, type(part[at]) == string && hasBareNonFinite(part[at])))
    else: a text is JSON but for a bare NaN or Infinity
