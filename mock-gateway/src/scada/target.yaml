# The part of the target file that describes the shipped plant, in the standard names.
profiles: [scada]
allow: {writes: true, disruption: true}

# Those that write either are dry runs, or write what is there already.
examples:
  gateway_status: {}
  gateway_logs: {level: WARN}
  db_query: {sql: SELECT * FROM batches, maxRows: 3}
  tag_read: {paths: ["[default]Line1/Filler/Speed"]}
  tag_browse: {path: "[default]Line1"}
  tag_write: {path: "[default]Sandbox/Setpoint", value: 50}
  tag_history: {paths: ["histprov:Historian:/drv:riverside:default:/tag:Line1/Filler/Speed"]}
  history_browse: {}
  project_list: {}
  project_manifest: {project: Packaging}
  project_dependencies: {project: Packaging}
  project_create: {project: Rehearsal, dryRun: true}
  project_delete: {project: Sandbox, confirm: Sandbox, dryRun: true}
  project_resource_read: &demo {project: Sandbox, path: Demo}
  project_resource_write: &restore {project: Sandbox, path: Demo, content: {custom: {note: null}, props: {n: 1}}}
  project_resource_delete: {project: Sandbox, path: Demo, confirm: Demo, dryRun: true}
  view_patch: {project: Sandbox, path: Demo, patch: [{op: test, path: /props/n, value: 1}], dryRun: true}
  deploy_export_for_git: {project: Sandbox}
  deploy_diff:
    project: Sandbox
    # An empty project.
    baseline: &empty UEsDBBQAAAAAAAAAIQBDv6ajAgAAAAIAAAAMAAAAcHJvamVjdC5qc29ue31QSwECFAMUAAAAAAAAACEAQ7+mowIAAAACAAAADAAAAAAAAAAAAAAAgAEAAAAAcHJvamVjdC5qc29uUEsFBgAAAAABAAEAOgAAACwAAAAAAA==
  deploy_apply: {project: Sandbox, confirm: Sandbox, zip: *empty, dryRun: true}
  policy_explain: {tool: project_manifest, arguments: {project: Packaging}}
  gateway_call: {gateway: Riverside-Backup, tool: gateway_status}
  api_call: {method: GET, path: /data/api/v1/gateway-info}

fixtures:
  scratch_project: Sandbox
  child_project: Packaging
  relay_gateway: Riverside-Backup
  rest_path: /data/api/v1/reports/schedules
  settings: {path: /data/api/v1/settings, field: note}
  history_path: "histprov:Historian:/drv:riverside:default:/tag:Line1/Filler/Speed"
  scopes:
    inside: {project: Sandbox, folder: "[default]Line1/Filler", tag: "[default]Line1/Filler/Speed"}
    outside: {project: Utilities, folder: "[default]Utilities/Boiler", tag: "[default]Utilities/Boiler/Pressure"}
  non_finite:
    folder: "[default]Line2"
    tags:
      "[default]Line2/Yield": "NaN"
      "[default]Line2/Energy Per Bottle": "Infinity"
      "[default]Line2/Margin Per Bottle": "-Infinity"
      "[default]Line2/Speed": 0
      "[default]Line2/Tank Level": 38.5
    history_path: "histprov:Historian:/drv:riverside:default:/tag:Line2/Yield"
    history: [0.5, "NaN", 0, "Infinity", -2.25, "-Infinity", 1.5]
    sql: SELECT value FROM lab_results ORDER BY id
    rows: [6.5, "NaN", 0, "Infinity", "-Infinity", -0.25]

  remedy_field: remedy
  non_finite_calls:
    - {call: db_query, args: {sql: SELECT 1e999 AS high}, gives: ["Infinity"]}
    - call: tag_read
      args: {paths: ["[default]Line2/Yield", "[default]Line2/Margin Per Bottle"]}
      gives: ["NaN", "-Infinity"]
  changes:
    - call: tag_write
      args: {path: "[default]Sandbox/Setpoint", value: 51}
      refused: [{value: high}, {path: "[default]Line1/Filler/Speed"}]
      read: {call: tag_read, args: {paths: ["[default]Sandbox/Setpoint"]}}
      undo: {call: tag_write, args: {path: "[default]Sandbox/Setpoint", value: 50}}
    - call: project_resource_write
      args: {project: Sandbox, path: Demo, content: {props: {n: 2}}}
      refused: [{content: "{"}, {project: Missing}]
      read: &read {call: project_resource_read, args: *demo}
      undo: &undo {call: project_resource_write, args: *restore}
    - call: view_patch
      args: {project: Sandbox, path: Demo, patch: [{op: replace, path: /props/n, value: 2}]}
      refused: [{patch: [{op: remove, path: /missing}]}, {path: Missing}]
      read: *read
      undo: *undo
    - call: project_resource_delete
      args: {project: Sandbox, path: Demo, confirm: Demo}
      refused: [{confirm: Other}]
      read: *read
      undo: *undo
    - call: deploy_apply
      args: {project: Sandbox, confirm: Sandbox, zip: *empty}
      refused: [{zip: AAAA}]
      read: *read
      undo: *undo

  private_reads:
    - {call: project_resource_read, args: {project: Utilities, path: Boiler}, shows: ia.container.coord, to: [operator]}
