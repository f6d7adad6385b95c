format: 1
id: protocol.prompts-served
title: The first listed prompts that need no argument can be got
level: should
source: MCP, Prompts, Getting a Prompt
why: The user picks a prompt from the list, and gets an error.
fix: List only what `prompts/get` serves, and mark the arguments that it needs as `required`.
needs: {capabilities: [prompts]}
steps:
  - list: prompts
    save:
      named: >-
        =res.data.filter(p, has(p.name) && type(p.?arguments.orValue([])) == list
        && p.?arguments.orValue([]).all(a, type(a) == map && has(a.name)))
      plain: "=named.filter(p, !p.?arguments.orValue([]).exists(a, a.?required.orValue(false) == true))"
    applies: [{that: size(plain) > 0, else: no such prompt is listed}]
  - for: {prompt: "=size(plain) > 3 ? plain.slice(0, 3) : plain"}
    rpc: prompts/get
    params: {name: =prompt.name, arguments: {}}
    give_up: 3s
    require: [{that: res.outcome != 'silent', else: a prompt took more than 3 s to get}]
    expect: [res.outcome == 'ok']
---
format: 1
id: protocol.bad-prompt-refused
title: An unknown prompt, or one without a required argument, gets the error -32602
level: should
source: MCP, Prompts, Error Handling
why: The model is handed a prompt with a hole in it, or the user an error that blames the server.
fix: Check the name and the required arguments, and answer -32602.
needs: {capabilities: [prompts]}
steps:
  - {rpc: prompts/get, params: {name: =nowhere}, expect: [res.code == -32602]}
  - list: prompts
    save:
      named: >-
        =res.data.filter(p, has(p.name) && type(p.?arguments.orValue([])) == list
        && p.?arguments.orValue([]).all(a, type(a) == map && has(a.name)))
      needy: "=named.filter(p, p.?arguments.orValue([]).exists(a, a.?required.orValue(false) == true))"
  - if: size(needy) > 0
    rpc: prompts/get
    params: {name: "=needy[0].name", arguments: {}}
    expect: [res.code == -32602]
---
format: 1
id: protocol.completion-served
title: A server that declares `completions` completes a prompt's argument
level: should
source: MCP, Completion
why: The client asks at every key press, and gets an error each time.
fix: Answer `completion/complete` with at most 100 values, or none, or drop the capability.
needs: {revisions: [2025-03-26, 2025-06-18, 2025-11-25, 2026-07-28], capabilities: [completions, prompts]}
steps:
  - list: prompts
    save:
      prompts: >-
        =res.data.filter(p, has(p.name) && type(p.?arguments.orValue(null)) == list
        && size(p.arguments) > 0 && type(p.arguments[0]) == map && has(p.arguments[0].name))
    applies: [{that: size(prompts) > 0, else: no prompt has an argument}]
  - rpc: completion/complete
    params:
      ref: {type: ref/prompt, name: "=prompts[0].name"}
      argument: {name: "=prompts[0].arguments[0].name", value: ""}
    expect: [res.outcome == 'ok', size(res.result.completion.values) <= 100]
