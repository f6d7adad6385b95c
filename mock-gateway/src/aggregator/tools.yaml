# The gateway's own tools. Every client's context holds them, so they say much in little.

- name: gateway.search
  title: Search tools
  description: >-
    Finds tools on the upstream servers by name or purpose, best match first. Use it first, to get the id that the
    other tools take. Returns names and argument names without schemas; an empty query lists every tool, page by page.
  inputSchema:
    type: object
    additionalProperties: false
    required: [query]
    properties:
      query: {type: string, maxLength: 1000, description: 'Words or a tool name, such as "read file". Typos are forgiven.'}
      server: {type: string, description: Key of the one server to look in. Leave it out to look in all.}
      limit: {type: integer, minimum: 1, maximum: 50, default: 10, description: Number of hits to return.}
      offset: {type: integer, minimum: 0, maximum: 100000000, default: 0, description: Number of hits to skip.}
  outputSchema:
    type: object
    required: [query, found, total, hasMore, connectedServers, results]
    properties:
      query: {type: string}
      found: {type: integer, description: Hits returned}
      total: {type: integer, description: Tools that match}
      hasMore: {type: boolean}
      connectedServers: {type: array, items: {type: string}}
      results:
        type: array
        items: {type: object, required: [id, name, displayName, server, connected, description, fieldNames, score]}
  annotations: &local {readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false}

- name: gateway.describe
  title: Describe a tool
  description: >-
    Returns one upstream tool's whole definition, with its input schema and annotations. Use it before
    gateway.invoke when the argument names from gateway.search are not enough.
  inputSchema:
    type: object
    additionalProperties: false
    required: [id]
    properties:
      id: &id {type: string, description: 'Tool id from gateway.search, of the form serverKey::toolName.'}
  outputSchema:
    type: object
    required: [id, server, name]
    properties:
      id: {type: string}
      server: {type: string}
      name: {type: string}
      inputSchema: {description: JSON Schema of the tool's args}
  annotations: *local

- name: gateway.invoke
  title: Invoke a tool
  description: >-
    Runs an upstream tool and returns its result. Use gateway.invoke_async instead for slow work. A large result is
    cut and has a _ref for gateway.get_result. A failure gives its cause, a remedy and whether it is retryable.
  inputSchema:
    type: object
    additionalProperties: false
    required: [id, args]
    properties:
      id: *id
      args: &args {type: object, description: 'What the tool takes, as gateway.describe shows it. Passed on unchanged.'}
      timeoutMs:
        type: integer
        minimum: 1
        maximum: 3600000
        default: 60000
        description: Milliseconds to wait before the call is cancelled.
  outputSchema:
    type: object
    properties:
      content: {description: The tool's content blocks}
      structuredContent: {description: 'The tool''s data, if it gives any'}
      _ref: {description: Present if the result was cut}
  annotations: &anything {readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true}

- name: gateway.invoke_async
  title: Invoke a tool in the background
  description: >-
    Queues a call to an upstream tool and returns a jobId at once. Use it for slow work, then poll
    gateway.invoke_status for the result.
  inputSchema:
    type: object
    additionalProperties: false
    required: [id, args]
    properties:
      id: *id
      args: *args
      priority:
        type: integer
        minimum: -1000
        maximum: 1000
        default: 0
        description: Jobs with a higher number leave the queue first.
  outputSchema:
    type: object
    required: [jobId, status, toolId]
    properties: {jobId: {type: string}, status: {type: string}, toolId: {type: string}}
  annotations: *anything

- name: gateway.invoke_status
  title: Check a background job
  description: >-
    Returns the state of a background job and, once it has ended, its result or error. Use it after
    gateway.invoke_async, until the status is completed or failed.
  inputSchema:
    type: object
    additionalProperties: false
    required: [jobId]
    properties:
      jobId: {type: string, description: The handle that gateway.invoke_async returned.}
  outputSchema:
    type: object
    required: [jobId, status, toolId, createdAt, logs]
    properties:
      jobId: {type: string}
      status: {enum: [queued, running, completed, failed]}
      toolId: {type: string}
      createdAt: {type: integer, description: Milliseconds since 1970}
      result: {type: object, description: As from gateway.invoke}
      error: {type: string}
      logs: {type: array, items: {type: string}}
  annotations: *local

- name: gateway.get_result
  title: Page through a cut result
  description: >-
    Returns one page of a result that was cut: items of a list, or characters of anything else. Use it when a reply
    has a _ref, and add count to offset while hasMore is true. Narrow a list with fields and search to save context.
  inputSchema:
    type: object
    additionalProperties: false
    required: [ref]
    properties:
      ref: {type: string, description: The _ref value of the cut result.}
      path: {type: string, description: 'JSON pointer to the part to read, as in _cuts. By default, all that was cut.'}
      offset: {type: integer, minimum: 0, maximum: 100000000, default: 0, description: Items or characters to skip.}
      limit: {type: integer, minimum: 1, maximum: 8192, description: Items or characters wanted. A page may hold fewer.}
      fields: {type: array, maxItems: 100, items: {type: string}, description: Keys to keep in each item.}
      search: {type: string, maxLength: 1000, description: 'Keeps the items, or lines, that hold this text in any case.'}
  outputSchema:
    type: object
    required: [ref, path, unit, total, offset, count, hasMore, data]
    properties:
      ref: {type: string}
      path: {type: string}
      unit: {enum: [items, characters]}
      total: {type: integer, description: After any search}
      offset: {type: integer}
      count: {type: integer}
      hasMore: {type: boolean}
      data: {anyOf: [{type: array}, {type: string}]}
  annotations: *local

- name: gateway.status
  title: Show the gateway's status
  description: >-
    Returns which upstream servers are connected, why others are not, their tool counts, and the state of the
    configuration. Use it when a tool is missing, or after the configuration was changed.
  inputSchema: {type: object, additionalProperties: false, properties: {}}
  outputSchema:
    type: object
    required: [connectedServers, disconnectedServers, totalTools, configPath, lastReloadTimestamp, pendingReload]
    properties:
      connectedServers: {type: array, items: {type: object, required: [name, toolCount]}}
      disconnectedServers: {type: array, items: {type: object, required: [name, toolCount, reason]}}
      totalTools: {type: integer}
      configPath: {description: Null if there is no file}
      configError: {description: 'Why the file was refused, or null'}
      lastReloadTimestamp: {type: integer, description: Milliseconds since 1970}
      pendingReload: {type: boolean}
  annotations: *local
