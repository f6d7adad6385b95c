format: 1
about: A proxy or gateway changes nothing that it passes on
prefixed: true
reads: [mirror_echo, mirror_reply, mirror_catalog, mirror_status]
tools:
  mirror_echo: {about: "Returns the arguments, bytes and headers that reached the upstream", arguments: [value, serial]}
  mirror_reply: {about: Answers as a script says, arguments: [base64]}
  mirror_catalog: {about: Returns the upstream's own tool list, arguments: [definitions]}
  mirror_status: {about: Says whether a call was cancelled, arguments: [ticket]}
requires:
  tools: [mirror_echo, mirror_reply]
  else: |
    The relay profile needs gatevet's upstream behind the gateway, and the gateway lists none of its mirror_* tools.
    Add it to the gateway's configuration as a stdio server:

      "mcpServers": {"upstream": {"command": "gatevet", "args": ["mock", "upstream", "--stdio"]}}

    or run `gatevet mock upstream --port 8901`, and add it by URL:

      "mcpServers": {"upstream": {"url": "http://127.0.0.1:8901/mcp"}}
