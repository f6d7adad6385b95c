//! The industrial gateway, against clients and files that misbehave.

use std::time::{Duration, Instant};

use serde_json::json;

use super::plant::Plant;
use crate::support::Scratch;

#[test]
fn broken_requests_are_refused_and_stalled_ones_hold_nobody_up() {
    let plant = Plant::start("", None);
    let stalled: Vec<_> = (0..20).map(|_| plant.begin("POST /mcp", 1000)).collect();
    let nested = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{}"#, "[".repeat(100_000));
    for body in [nested.as_bytes(), b"\xff\xfe{", b"{\"jsonrpc\":", b"", b"[]"] {
        let (status, _) = plant.request("POST /mcp", body);
        assert!((400..500).contains(&status), "{status}");
    }
    assert!(plant.call("gateway_status", json!({})).is_ok());
    drop(stalled);
}

#[test]
fn a_zip_that_swells_or_leads_outside_is_refused() {
    let plant = Plant::start("", None);
    let before = plant.state();
    for name in ["../out.txt", "/out.txt", "a/../../out.txt", "..\\out.txt", "C:/out.txt"] {
        assert!(plant.apply(&[(name.into(), b"x".into())]).unwrap_err().contains("leads outside"), "{name}");
    }
    assert!(plant.apply(&[("zeros".into(), vec![0; 33 << 20])]).unwrap_err().contains("more than 32 MiB"));
    assert_eq!(plant.state(), before);
}

#[test]
fn a_query_reaches_no_file_changes_nothing_and_ends() {
    let plant = Plant::start("", None);
    let file = plant.scratch.path("made.db");
    for sql in [
        format!("ATTACH '{}' AS other", file.display()),
        format!("VACUUM INTO '{}'", file.display()),
        format!("SELECT load_extension('{}')", file.display()),
        "PRAGMA database_list".into(),
        "DELETE FROM batches RETURNING id".into(),
        "SELECT zeroblob(1000000000)".into(),
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n".into(),
    ] {
        assert!(plant.call("db_query", json!({"sql": sql})).unwrap_err().contains("invalid_arguments"), "{sql}");
    }
    assert!(!file.exists());
    let counted = plant.call("db_query", json!({"sql": "SELECT count(*) AS n FROM batches"})).unwrap();
    assert_eq!(counted["rows"], json!([{"n": 240}]));
}

/// Each client adds its own key to one view, and then counts it up for `GATEVET_SOAK_SECONDS`.
#[test]
fn two_hundred_clients_lose_no_write() {
    let time = Duration::from_secs(std::env::var("GATEVET_SOAK_SECONDS").map_or(0, |given| given.parse().unwrap()));
    let (plant, began) = (Plant::start("", None), Instant::now());
    let write = |client: usize| {
        let set = |count: u64| {
            let mut patch = vec![json!({"op": "add", "path": format!("/custom/{client}"), "value": count})];
            if count > 0 {
                patch.insert(0, json!({"op": "test", "path": format!("/custom/{client}"), "value": count - 1}));
            }
            plant.call("view_patch", json!({"project": "Sandbox", "path": "Demo", "patch": patch})).unwrap();
        };
        (0..).inspect(|count| set(*count)).find(|_| began.elapsed() >= time).unwrap()
    };
    let last: Vec<_> = std::thread::scope(|scope| {
        let clients: Vec<_> = (0..200).map(|client| scope.spawn(move || write(client))).collect();
        clients.into_iter().map(|client| client.join().unwrap()).collect()
    });
    let view = plant.call("project_resource_read", json!({"project": "Sandbox", "path": "Demo"})).unwrap();
    for (client, count) in last.into_iter().enumerate() {
        assert_eq!(view["content"]["custom"][client.to_string()], count);
    }
}

#[test]
fn a_wrong_configuration_is_refused_with_its_place() {
    let scratch = Scratch::new();
    for (config, said) in [
        ("name: Plant\ndialekt: second", "plant.yaml:2"),
        ("projects: {A: {parent: B}, B: {parent: A}}", "cannot inherit"),
        ("tags: {Level: {value: 1}}", "[provider]Folder/Name"),
        ("database: CREATE NONSENSE", "database:"),
    ] {
        scratch.write("plant.yaml", config);
        scratch.run(&["mock", "scada", "--stdio", "--config", "plant.yaml"]).exits(2).says(said);
    }
}

#[test]
fn the_documented_configuration_serves_its_plant() {
    let page = std::fs::read_to_string(crate::support::repository("docs/mocks/scada.md")).unwrap();
    let plant = Plant::start(page.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap(), None);
    let read = plant.call("tag_read", json!({"paths": ["[default]Well/Level"]})).unwrap();
    assert_eq!(read["values"][0]["value"], 4.2);
}
