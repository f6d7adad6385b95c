format: 1
id: tools.rejects-invalid
title: Input that breaks the schema is refused
why: The caller believes that it was understood, and acts on the answer to another question.
fix: Validate the arguments against the listed schema before the tool runs, or loosen the schema to what the tool takes.
source: Tools, Security Considerations
on: {input: invalid, outcome: [ok, refused]}
let:
  # A refusal without `isError` is a matter for tools.failure-flagged.
  treated: >-
    =res.outcome != 'ok' || res.text.matches(r'(?i-u)^[\s{"]*(\w+ ){0,2}(\w*error|invalid|failed)\b') ? 'refused'
    : input.keyword == 'format' ? 'ignored the format'
    : !has(input.value) || input.keyword in ['additionalProperties', 'unevaluatedProperties'] ? 'accepted'
    : input.value == null ? 'took null as absent'
    : input.keyword in ['type', 'anyOf', 'oneOf'] && !(type(input.value) in [list, map])
      && !(input.value == 1.5 && toJson(input.schema).contains('"integer"')) ? 'coerced a scalar'
    : input.keyword == 'type' && type(input.value) == list && size(input.value) < 2
      && input.schema.?type.orValue('') in ['integer', 'number'] ? 'read a list as a number'
    : input.keyword.matches('^(max|min|exclusive)') && (
      res.text.matches(r'(?i-u)\b(clamp|capp|truncat|lowered|raised|reduced|adjusted|limited to)')
      || input.keyword in ['maximum', 'minimum'] && [input.pointer.split('/').reverse()[0]].exists(name,
        [leaves(res.data)].exists(shown, shown.exists(at, at.lowerAscii().contains(name.lowerAscii())
          && same(shown[at], input.schema[input.keyword])))
        || mentions(res.text, name) && mentions(res.text, toJson(input.schema[input.keyword]))
          && !mentions(res.text, toJson(input.value)))) ? 'clamped a value'
    : 'accepted'
expect:
  - that: treated != 'accepted'
    else: "='accepted arguments that break `' + input.keyword + '`' + (input.pointer == '' ? '' : ' at ' + input.pointer)"
---
format: 1
id: tools.rejects-invalid.leniency
title: A wrong format, a scalar of the wrong type, a null and a value out of bounds are refused too
level: should
why: The schema promises a refusal. Callers come to rely on the leniency, and break when it ends.
fix: Validate strictly, formats included, or say in the schema what the tool really takes.
extends: tools.rejects-invalid
on: {input: invalid, outcome: [ok, refused]}
expect:
  - that: treated == 'refused' || treated == 'accepted'
    else: "=treated + ' at ' + input.pointer"
---
format: 1
id: tools.rejects-invalid.cleanly
title: Input that breaks the schema is no internal error
level: should
why: The caller takes its own mistake for the server's, and retries where it should correct.
fix: Validate before the tool runs, and answer with `isError` and what to change.
on: {input: invalid}
expect:
  - that: res.outcome != 'broken'
    else: "='broke on `' + input.keyword + '` at ' + input.pointer + ': ' + res.message"
