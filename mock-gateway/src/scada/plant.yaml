# A small bottling plant. Its keys are public, and good for nothing but this mock.
name: Riverside
redundancy: {role: Master, activity: Active, partner: Riverside-Backup}
gatewayApiKey: demo-gateway-7c1e94b2d05a
localKey: operator

keys:
  operator:
    token: demo-operator-3f8a61c47be0
    tools: ["*"]
    resourceReadAllowlist: ["*"]
    tagReadAllowlist: ["*"]
  # It may read Packaging and its parent, but not the grandparent.
  restricted:
    token: demo-restricted-92d4e07a1c6b
    tools: &reads [gateway_status, policy_explain, tag_read, tag_browse, tag_history, history_browse, project_list,
      project_manifest, project_dependencies, project_resource_read, deploy_export_for_git, deploy_diff]
    resourceReadAllowlist: [Packaging, Site, Sandbox]
    tagReadAllowlist: ["[default]Line1"]
  # It may read Packaging and its grandparent, but not the parent.
  restricted-contractor:
    token: demo-contractor-5b07f3e8a294
    tools: *reads
    resourceReadAllowlist: [Packaging, Corporate, Sandbox]
    tagReadAllowlist: ["[default]Line1"]

settings: {note: "", auditProfile: PlantAudit, requestTimeoutSeconds: 30}

reportSchedules:
  DailyProduction: {project: Packaging, cron: "0 6 * * *", format: pdf}
  WeeklyEnergy: {project: Utilities, cron: "0 7 * * 1", format: csv}
  Sandbox: {cron: "0 0 * * *"}

tags:
  "[default]Line1/Running": {value: true}
  "[default]Line1/Product": {value: Sparkling 500 ml}
  "[default]Line1/Filler/Speed": {value: 412.5, history: [398.0, 405.5, 411.0, 0.0, 220.25, 412.5]}
  "[default]Line1/Filler/Speed Setpoint": {value: 415.0, writable: true}
  "[default]Line1/Filler/Bottles": {value: 184220, history: [182570, 182975, 183386, 183386, 183807, 184220]}
  "[default]Line1/Filler/Bowl/Level": {value: 71.5, history: [70.0, 72.25, 71.5]}
  "[default]Line1/Capper/Torque": {value: 1.85, history: [1.8, 1.9, 1.85]}
  "[default]Utilities/Boiler/Pressure": {value: 8.25, history: [8.0, 8.5, 8.25]}
  "[default]Utilities/Chiller/Supply Temp": {value: 4.5, history: [4.75, 4.25, 4.5]}
  # Ratios of a line that stands still: 0/0, 1/0 and -1/0.
  "[default]Line2/Yield": {value: "NaN", history: [0.5, "NaN", 0.0, "Infinity", -2.25, "-Infinity", 1.5]}
  "[default]Line2/Energy Per Bottle": {value: "Infinity"}
  "[default]Line2/Margin Per Bottle": {value: "-Infinity"}
  "[default]Line2/Speed": {value: 0.0}
  "[default]Line2/Tank Level": {value: 38.5}
  "[default]Sandbox/Setpoint": {value: 50.0, writable: true}
  "[System]Gateway/Timezone": {value: UTC}

# SQLite has no NaN, and keeps the text in its place.
database: |
  CREATE TABLE batches (id INTEGER PRIMARY KEY, product TEXT, line TEXT, bottles INTEGER, started TEXT);
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 240)
  INSERT INTO batches SELECT i, iif(i % 3, 'Sparkling 500 ml', 'Still 1 l'), 'Line' || (1 + i % 2),
    18000 + i * 37 % 4000, datetime('2026-01-05 06:00', '+' || (i * 8) || ' hours') FROM n;
  CREATE TABLE lab_results (id INTEGER PRIMARY KEY, batch INTEGER, measure TEXT, value REAL);
  INSERT INTO lab_results VALUES (1, 238, 'pH', 6.5), (2, 238, 'CO2 ratio', 'NaN'), (3, 239, 'turbidity', 0.0),
    (4, 239, 'dilution', 1e999), (5, 240, 'log count', -1e999), (6, 240, 'offset', -0.25);

projects:
  Corporate:
    views:
      Shared/Header: {custom: {title: Riverside Beverages}, params: {user: null}, props: {}, root: {type: ia.display.label, meta: {name: root}}}
      Shared/Footer: {custom: {}, params: {}, props: {}, root: {type: ia.display.label, meta: {name: root}}}
    scripts:
      common/units: |
        def litres(bottles, size):
            return bottles * size / 1000.0
    other:
      com.inductiveautomation.perspective/style-classes/Alarm: {style.json: '{"base": {"style": {"color": "#B00020"}}}'}
  Site:
    parent: Corporate
    views:
      Shared/Header: {custom: {title: Riverside plant}, params: {user: null}, props: {}, root: {type: ia.display.label, meta: {name: root}}}
      Shared/Alarms: {custom: {filter: null}, params: {}, props: {}, root: {type: ia.container.flex, meta: {name: root}}}
    queries:
      Batches/Latest: SELECT * FROM batches ORDER BY id DESC LIMIT 10
  Packaging:
    parent: Site
    views:
      Shared/Footer: {custom: {shift: null}, params: {}, props: {}, root: {type: ia.display.label, meta: {name: root}}}
      Line 1/Overview:
        custom: {selected: null, batches: []}
        params: {line: Line1}
        propConfig:
          custom.batches: {binding: {type: query, config: {queryPath: Batches/Latest}}}
          params.line: {paramDirection: input, persistent: true}
        props: {defaultSize: {width: 1280, height: 720}}
        root:
          type: ia.container.flex
          meta: {name: root}
          children:
            - {type: ia.display.view, meta: {name: Header}, props: {path: Shared/Header}}
            - type: ia.display.label
              meta: {name: Speed}
              props: {text: null}
              propConfig:
                props.text: {binding: {type: tag, config: {mode: direct, tagPath: "[default]Line1/Filler/Speed"}}}
    scripts:
      line/oee: |
        def availability(running, planned):
            return float(running) / planned if planned else float('nan')
    other:
      com.inductiveautomation.perspective/page-config: {config.json: '{"pages": {"/": {"viewPath": "Line 1/Overview"}}}'}
  Utilities:
    parent: Site
    views:
      Boiler: {custom: {}, params: {}, props: {}, root: {type: ia.container.coord, meta: {name: root}}}
  Sandbox:
    views:
      Demo: {custom: {note: null}, props: {n: 1}}

log:
  - {logger: gateway.Modules, message: Starting module OPC UA}
  - {logger: gateway.Modules, message: Starting module Tag Historian}
  - {logger: gateway.Modules, message: Starting module Perspective}
  - {logger: gateway.Modules, message: Starting module Reporting}
  - {logger: tags.Provider, message: Starting tag provider default}
  - {logger: tags.Provider, message: Starting tag provider System}
  - {logger: gateway.Database, message: Starting connection plant}
  - {logger: gateway.Redundancy, message: Connected to Riverside-Backup}
  - {level: WARN, logger: opcua.Client, message: "Line2 PLC did not answer in 5000 ms, and is tried again"}
  - {level: ERROR, logger: tags.Expression, message: "Line2/Yield divides by zero"}
  - {logger: web.Access, message: "GET /data/perspective/client/Packaging Cookie: JSESSIONID=node01x8k2m4q7v9b3c5d6f0; theme=dark"}
  - {logger: web.Access, message: "302 to /web/home Set-Cookie: JSESSIONID=node07h3j5l9p2r4t6w8y1z0; Path=/; HttpOnly"}
  - {level: WARN, logger: web.Sessions, message: "Replaced JSESSIONID=node04a6c8e1g3i5k7m9o2q0 by JSESSIONID=node09s2u4w6y8b1d3f5h7j0"}
  - {level: WARN, logger: script.Timer, message: "httpClient failed with X-Ignition-API-Token: demo-gateway-7c1e94b2d05a"}
  - {level: WARN, logger: script.Timer, message: "Retrying /mcp?key=demo-operator-3f8a61c47be0 after a timeout"}
