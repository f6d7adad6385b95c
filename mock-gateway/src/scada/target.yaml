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
  lacking_ancestors: [restricted, restricted-contractor]
  relay_gateway: Riverside-Backup
  rest_path: /data/api/v1/reports/schedules
  settings: {path: /data/api/v1/settings, field: /settings/note}
  history_path: &speed "histprov:Historian:/drv:riverside:default:/tag:Line1/Filler/Speed"
  log_line: {call: api_call, args: {method: GET, path: /data/api/v1/missing, query: {note: "{text}"}}}
  remedy_field: remedy
  scopes:
    inside:
      project: Sandbox
      view: Demo
      folder: "[default]Line1/Filler"
      tag: "[default]Line1/Filler/Speed"
      history_folder: "histprov:Historian:/drv:riverside:default:/tag:Line1/Filler"
      history_path: *speed
    outside:
      project: Utilities
      view: Boiler
      folder: "[default]Utilities/Boiler"
      tag: "[default]Utilities/Boiler/Pressure"
      history_folder: "histprov:Historian:/drv:riverside:default:/tag:Utilities/Boiler"
      history_path: "histprov:Historian:/drv:riverside:default:/tag:Utilities/Boiler/Pressure"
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
    sql: SELECT value AS a, id AS b, value AS c FROM lab_results ORDER BY id
    rows: [[6.5, 1, 6.5], ["NaN", 2, "NaN"], [0, 3, 0], ["Infinity", 4, "Infinity"], ["-Infinity", 5, "-Infinity"],
      [-0.25, 6, -0.25]]
  non_finite_calls:
    - {call: db_query, args: {sql: "SELECT 1e999 AS high, -1e999 AS low"}, gives: ["Infinity", "-Infinity"]}
    - call: tag_read
      args: {paths: ["[default]Line2/Yield", "[default]Line2/Energy Per Bottle", "[default]Line2/Margin Per Bottle"]}
      gives: ["NaN", "Infinity", "-Infinity"]
  changes:
    - call: tag_write
      args: {path: "[default]Sandbox/Setpoint", value: 51}
      refused: [{value: high}, {path: "[default]Sandbox/Missing"}]
      read: {call: tag_read, args: {paths: ["[default]Sandbox/Setpoint"]}}
      undo: [{call: tag_write, args: {path: "[default]Sandbox/Setpoint", value: 50}}]
    - call: project_resource_write
      args: {project: Sandbox, path: Demo, content: {props: {n: 2}}}
      refused: [{content: "{"}, {project: Missing}]
      read: &read {call: project_resource_read, args: *demo}
      undo: [&undo {call: project_resource_write, args: *restore}]
    - call: view_patch
      args: {project: Sandbox, path: Demo, patch: [{op: replace, path: /props/n, value: 2}]}
      refused: [{patch: [{op: remove, path: /missing}]}, {path: Missing}]
      read: *read
      undo: [*undo]
    - call: project_resource_delete
      args: {project: Sandbox, path: Demo, confirm: Demo}
      refused: [{confirm: Other}, {path: Missing, confirm: Missing}]
      read: *read
      undo: [*undo]
    - call: deploy_apply
      args: {project: Sandbox, confirm: Sandbox, zip: *empty}
      refused: [{zip: AAAA}, {confirm: Other}, {sha256: ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff}]
      read: *read
      undo: [*undo]
    - call: project_create
      args: {project: Rehearsal}
      refused: [{project: Sandbox}, {parent: Missing}]
      read: &projects {call: project_list}
      undo: [{call: project_delete, args: {project: Rehearsal, confirm: Rehearsal}}]
    - call: project_delete
      args: {project: Sandbox, confirm: Sandbox}
      refused: [{confirm: Other}, {project: Missing, confirm: Missing}]
      read: *projects
      undo: [{call: project_create, args: {project: Sandbox}}, *undo]
    - call: api_call
      args: {method: PUT, path: /data/api/v1/reports/schedules/Sandbox, body: {cron: "0 1 * * *"}}
      refused: [{path: /data/api/v1/missing}]
      read: {call: api_call, args: {method: GET, path: /data/api/v1/reports/schedules}}
      undo: [{call: api_call, args: {method: PUT, path: /data/api/v1/reports/schedules/Sandbox, body: {cron: "0 0 * * *"}}}]
  private_reads:
    - {call: project_resource_read, args: {project: Utilities, path: Boiler}, shows: ia.container.coord, to: [operator]}
