# For each target file of this folder: every `must` that fails, with the sentence that the server breaks, and the
# `should` rules that have to be among its findings. The versions are those of .ci/install. The verdicts are model-labelled.

everything:
  should: [protocol.bad-cursor-refused, protocol.parse-error, protocol.unknown-tool-refused.code]
filesystem:
  should: [protocol.malformed-call-refused]
memory:
  should: [protocol.invalid-request]
time:
  should: [protocol.bad-cursor-refused]
sqlite:
  must:
    protocol.unknown-method: >-
      "All messages between MCP clients and servers MUST follow the JSON-RPC 2.0 specification", where the code for a
      method that does not exist is -32601. It gives -32602.
    protocol.unknown-tool-refused: >-
      An unknown tool is a protocol error, and a failure inside a tool has `isError: true`. It reports a success.
dbhub:
  must:
    protocol.unsupported-version: &version >-
      "If the server does not implement the requested version [...], it MUST respond with an
      UnsupportedProtocolVersionError". It checks only the first request.
supergateway:
  must:
    protocol.origin-checked: &origin >-
      "Servers MUST validate the Origin header on all incoming connections to prevent DNS rebinding attacks"
  should: [protocol.parse-error]
mcp-proxy:
  must:
    protocol.origin-checked: *origin

# The least server on each official SDK.
typescript-stdio: {must: {protocol.unsupported-version: *version}}
typescript-http: {}
python-stdio: {}
python-http: {}
python-sse: {}
rust-stdio:
  must:
    protocol.batch-served: &batch >-
      2025-03-26: "MCP implementations MAY support sending JSON-RPC batches, but MUST support receiving JSON-RPC batches."
rust-http: {must: {protocol.batch-served: *batch}}
