format: 1
id: tools.schemas-valid
title: Input and output schemas compile, with no dangling reference
why: A client that cannot compile a schema drops the tool, and some drop the whole list.
fix: Check each schema against its dialect's meta-schema in a test, and ship every `$defs` entry that it refers to.
source: Basic, JSON Schema Usage
lint: schemas-valid
---
format: 1
id: tools.output-schema-present
title: A tool documents its output
level: should
why: A caller that does not know a result's fields must call the tool to find out, and cannot check what it gets.
fix: Declare the result's fields in `outputSchema`, and return them as `structuredContent`.
needs: {revisions: ["2025-06-18", "2025-11-25", "2026-07-28"]}
lint: output-schema-present
---
format: 1
id: tools.bounds-declared
title: Bounds are in the schema, and not only in prose
level: should
why: Clients and constrained decoding enforce the schema alone, so a bound in prose is met by trial and error.
fix: Add `minimum`, `maximum`, `maxItems` or `maxLength`. Give limits, offsets and priorities their real range.
lint: bounds-declared
---
format: 1
id: tools.annotations-present
title: Hints say what a call does, and agree with the name and each other
level: should
why: With no hints a client must take every tool for destructive. With wrong ones it runs a write without asking.
fix: Give `readOnlyHint`, and unless it is true also `destructiveHint` and `idempotentHint`.
needs: {revisions: ["2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"]}
lint: annotations-present
---
format: 1
id: tools.description-useful
title: Descriptions say what, when and how, and more than the name does
level: should
why: The descriptions are all that a model has for choosing a tool and filling in its arguments.
fix: Say what the tool does, when to choose it and what it returns; and of each parameter, its meaning and form.
lint: description-useful
---
format: 1
id: tools.names-consistent
title: Names are legal, unique and in one style
level: should
why: Clients refuse illegal names, a call reaches only one of two namesakes, and a model guesses a name by the others.
fix: Use up to 128 letters, digits, `_`, `-` and `.`, in one of snake, kebab and camel case.
source: Tools, Tool Names
lint: names-consistent
