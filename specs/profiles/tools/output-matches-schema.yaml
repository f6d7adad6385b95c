format: 1
id: tools.output-matches-schema
title: A success has structured content that fits the output schema
why: The official clients check it, and throw the whole result away.
fix: Validate each result before sending it. Mind nulls, and numbers that overflow, which most encoders write as null.
source: Tools, Output Schema
needs: {revisions: ["2025-06-18", "2025-11-25", "2026-07-28"]}
on: {outcome: ok}
builtin: output-schema
---
format: 1
id: tools.output-matches-schema.errors
title: A refusal has no structured content that breaks the output schema
level: should
why: Some clients check the structured content of errors too, and report a broken schema in place of the error.
fix: Put the error in a text block alone, or allow for its shape in the schema.
needs: {revisions: ["2025-06-18", "2025-11-25", "2026-07-28"]}
on: {outcome: refused}
builtin: output-schema
