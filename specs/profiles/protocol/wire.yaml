format: 1
id: protocol.stdout-clean
title: stdout holds nothing but messages
source: MCP, Transports, stdio
why: A client reads every line of stdout as a message, and most hang up at the first that is not one.
fix: Write logs and banners to stderr, those of libraries and child processes too.
needs: {transports: [stdio]}
builtin: stdout-noise
---
format: 1
id: protocol.strict-json
title: Every message is JSON in UTF-8
source: MCP, Transports; RFC 8259
why: A strict parser drops the whole message, and the caller waits for a reply that never comes.
fix: Use a serialiser that refuses NaN and Infinity, and encode its output as UTF-8.
builtin: strict-json
---
format: 1
id: protocol.keys-unique
title: No object repeats a key
level: should
source: RFC 8259, section 4
why: Some parsers keep the first value and some the last, so two clients read two messages.
fix: Build messages from maps, and not by joining text.
builtin: duplicate-keys
---
format: 1
id: protocol.envelope
title: Every message is JSON-RPC 2.0
source: MCP, Base Protocol, Messages
why: Clients check the envelope first, and drop a message that fails.
fix: 'Send "jsonrpc": "2.0", and either an object `result` or an `error` with an integer `code` and a `message`.'
builtin: envelope
---
format: 1
id: protocol.id-echoed
title: A response repeats its request's id, in value and type
source: MCP, Base Protocol, Responses
why: The id is all that ties a response to its request.
fix: Copy the id as it came, on the error path too. Never convert it to a string or a number.
builtin: id-echo
---
format: 1
id: protocol.nothing-unasked
title: A request gets one response, and no progress after it
source: MCP, Base Protocol, Responses; Progress
why: A client has forgotten a request once it is answered, and takes whatever follows for an error.
fix: Answer each request once and no notification, and stop reporting progress before the response.
needs: {transports: [stdio, sse]}
builtin: unsolicited
---
format: 1
id: protocol.content-type
title: A response comes as application/json or text/event-stream
source: MCP, Transports, Streamable HTTP, Sending Messages
why: Clients choose their reader by this header, and refuse any other value.
fix: Set Content-Type to one of the two.
needs: {transports: [http]}
builtin: content-type
---
format: 1
id: protocol.shape
title: Results and notifications have the shape that the revision gives them
source: MCP, Schema Reference
why: The official clients validate what they receive, and throw away a whole list or result for one wrong member.
fix: Correct the member that is named. Leave an optional member out, and do not send it as null.
on: {method: "*"}
builtin: shape
---
format: 1
id: protocol.paging-ends
title: Every listing ends
source: MCP, Pagination
why: A client follows cursors until there is none, so it never finishes connecting.
fix: Leave `nextCursor` out of the last page.
builtin: paging-ends
---
format: 1
id: protocol.survives-messages
title: No message ends or wedges the server
source: JSON-RPC 2.0, section 5.1
why: One client's mistake takes the server away from everybody.
fix: Catch errors for each message, answer with a JSON-RPC error, and read on.
builtin: survives-message
---
format: 1
id: protocol.requests-answered
title: Every request is answered
source: JSON-RPC 2.0, section 5
why: The caller can only wait until it times out.
fix: Answer with an error whatever cannot be served. If the server is only slow, raise --timeout.
builtin: answers-message
