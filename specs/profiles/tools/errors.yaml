format: 1
id: tools.no-internal-errors
title: Valid input causes no internal error, stack trace or language exception
level: should
why: The input reached code that did not expect it. The caller cannot tell what to change, and may see the internals.
fix: Handle this input, or rule it out in the schema. Log traces, and answer with `isError` and a sentence.
on: {input: valid}
expect:
  - that: res.outcome != 'broken'
    else: "='an internal error: ' + res.message"
  # A success may rightly quote a trace, as a log or a file does.
  - that: res.outcome == 'ok' && !res.text.startsWith('Error') || !res.message.matches(exception_pattern)
    else: "='a stack trace or language exception: ' + res.message"
---
format: 1
id: tools.failure-flagged
title: A result that plainly reports a failure sets isError
level: should
why: Clients and agents branch on `isError`, and go on as if the call had worked.
fix: "Set `isError: true` on every result that reports a failure of the call."
source: Tools, Error Handling
on: {outcome: ok}
expect:
  - that: >-
      !res.text.matches(r'(?i-u)^\s*((\w+ ){0,2}\w*(error|exception)(:|\s+(executing|calling)\b)|failed to\b|\{\s*"(error"\s*:\s*("\w|\{\s*")|(success|ok)"\s*:\s*false\s*,\s*"error"))')
    else: "='a success that says: ' + res.text"
---
format: 1
id: tools.errors-guide
title: An error names its cause and a next step, and says when a retry can help
level: should
why: A model that is told only that a call failed repeats it, or gives up on a task that one change would save.
fix: Say what was wrong, and what to send or call instead. If the failure will pass, say to try again, and when.
on: {outcome: refused}
# A trace, and an exception on valid input, are matters for tools.no-internal-errors.
when: >-
  !res.message.matches(has(input.keyword) ? r'Traceback \(most recent|\n +at [^\n]+:[0-9]+' : exception_pattern)
expect:
  - that: >-
      !res.message.matches(r'(?i-u)^([\s.:!]|an?\b|error|failed|failure|unknown|unexpected|internal|occurred|something|went|wrong|bad|invalid|request|input|params|arguments|tool|call|execution|operation)*$')
    else: "='it names no cause: ' + res.message"
  - that: >-
      res.message.matches(r'(?i-u)\b(use|try|retry|again|call|pass|give|send|set|write|check|see|ask|add|remove|leave|omit|choose|pick|provide|specify|supply|correct|wait|run|create|must|should|needs?|expect\w*|requir\w*|missing|allowed|valid|available|takes|accepts|one of|did you mean|at (least|most)|(less|greater|more|fewer|longer|shorter) than|too (long|short|big|small|large|many|few)|(min|max)imum|of type|match\w*|instead|first|remedy|hint)\b')
      || res.message.matches(r'[.;!] +(?i-u:read|copy|list|look|search|find|open|fix|change|rename|split|reduce|shorten)\b')
    else: "='it names no next step: ' + res.message"
  - that: >-
      !res.message.matches(r'(?i-u)\b(timed out|unavailable|busy|overloaded|rate[ -]?limit|too many requests)')
      || res.message.matches(r'(?i-u)retry|again|later|wait|temporar|permanent')
    else: "='it does not say whether a retry can help: ' + res.message"
