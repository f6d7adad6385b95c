format: 1
about: An industrial gateway, with tags, a historian, a database, projects that inherit, and API keys
includes: [strict]
reads: [gateway_status, gateway_logs, db_query, tag_read, tag_browse, tag_history, history_browse, policy_explain,
  project_list, project_manifest, project_dependencies, project_resource_read, deploy_export_for_git, deploy_diff]
writes: [tag_write, project_create, project_delete, project_resource_write, project_resource_delete, view_patch,
  deploy_apply, gateway_call, api_call]
dispatchers:
  gateway_call: {tool: tool, arguments: arguments}
  api_call: {method: method}
tools:
  gateway_logs:
    about: Searches the log or journal, and returns one page of its lines with cookies masked
    arguments: [contains, level, limit, cursor]
    results: [entries, "entries[].message", "entries[].level"]
  db_query:
    about: Runs one SQL SELECT query on a database and returns the rows
    arguments: [sql, maxRows]
    results: [rows]
  tag_read:
    about: Returns the current value and quality of each tag
    arguments: [paths]
    results: [values, "values[].value"]
  tag_browse:
    about: Returns the tags and folders in one folder, with current values
    arguments: [path]
    results: [nodes, "nodes[].path"]
  tag_write:
    about: Sets one writable tag to a value
    arguments: [path, value, dryRun]
  tag_history:
    about: Returns the stored samples of each tag from the historian
    arguments: [paths]
    results: [series, "series[].samples", "series[].samples[].value"]
  history_browse:
    about: Returns what the historian holds below one path
    arguments: [path]
    results: [nodes, "nodes[].path", "nodes[].hasChildren"]
  policy_explain:
    about: Returns whether a call by this key would be allowed, and why
    arguments: [tool, arguments]
    results: [allowed]
  project_create:
    about: Makes (adds) an empty project, which may inherit from a base
    arguments: [project, parent, dryRun]
  project_delete:
    about: Removes a project with all its resources
    arguments: [project, confirm, dryRun]
  project_manifest:
    about: Returns every resource that a project has or inherits, with the project that defines it
    arguments: [project]
    results: [resources, "resources[].resource", "resources[].definedIn"]
  project_dependencies:
    about: Returns the graph of what a project's resources refer to, and which it parsed and skipped
    arguments: [project]
  project_resource_read:
    about: Returns the content of one view, script or query
    arguments: [project, path, type]
    results: [content]
  project_resource_write:
    about: Makes or replaces one view, script or query, and validates its content
    arguments: [project, path, type, content, dryRun]
  project_resource_delete:
    about: Removes one of a project's own resources
    arguments: [project, path, type, confirm, dryRun]
  view_patch:
    about: Applies a JSON Patch to one view
    arguments: [project, path, patch, dryRun]
  deploy_export_for_git:
    about: Returns a zip of a project's own resources, for version control
    arguments: [project]
    results: [zip]
  deploy_diff:
    about: Returns how a live project differs from a baseline zip
    arguments: [project, baseline]
    results: [onlyLive]
  deploy_apply:
    about: Replaces a project's resources with those of a zip
    arguments: [project, zip, sha256, confirm, dryRun]
  gateway_call:
    about: Relays one tool call to another gateway node
    arguments: [gateway, tool, arguments, dryRun]
  api_call:
    about: Sends one request to the gateway's REST API
    arguments: [method, path, query, body, dryRun]
    results: [body]
arguments:
  arguments: The inputs, args or params to call it with
  baseline: The reference zip, bundle or archive to compare with
  body: The JSON payload to send
  confirm: The name again, as a repeat or echo that shows you mean it
  contains: Keep entries whose message has this text; a search, filter or needle
  content: The document, source or text of a view or script
  cursor: Where to go on after the page before; a token
  dryRun: Preview or simulate every check, and change nothing
  gateway: The partner node or peer
  level: The least severity
  limit: The most entries on a page; its size
  maxRows: The most rows to return; a limit
  method: The HTTP verb
  parent: The base to inherit from
  patch: JSON Patch operations or edits
  path: The location, folder, route or address
  paths: The tags, points or addresses
  project: The project's or app's name
  query: URL parameters
  sha256: The digest, hash or checksum
  sql: One SELECT statement or query
  tool: The name of the operation to call
  type: The kind or sort of resource
  value: The setting to write
  zip: The archive or bundle data, in base64
