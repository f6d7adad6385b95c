format: 1
id: tools.survives-valid
title: No valid input ends or wedges the server
why: One call takes every tool away from every caller.
fix: Catch failures around each tool, answer with `isError`, and keep blocking work off the loop that reads requests.
builtin: survives-call
---
format: 1
id: tools.survives-valid.in-time
title: A call is answered in time
level: should
why: The server lives, but the caller waits until its own timeout and learns nothing.
fix: Bound the work by the schema, or refuse what will take too long. If the tool is slow by design, raise --timeout.
builtin: answers-call
