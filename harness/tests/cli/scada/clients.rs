//! The industrial gateway, against clients and files that misbehave.

use std::io::{Cursor, Write};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use super::plant::Plant;
use crate::support::{Ran, Scratch};

const MIB: usize = 1 << 20;

fn listing_of(bytes: usize) -> Vec<u8> {
    let mut request = br#"{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}"#.to_vec();
    request.resize(bytes, b' ');
    request
}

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
fn a_request_may_have_four_mib() {
    let plant = Plant::start("", None);
    assert_eq!(plant.request("POST /mcp", &listing_of(4 * MIB)).0, 200);
    assert!(matches!(plant.request("POST /mcp", &listing_of(4 * MIB + 1)).0, 0 | 413));
    assert!(plant.call("gateway_status", json!({})).is_ok());
}

#[test]
fn over_stdio_bad_lines_and_those_of_sixteen_mib_are_passed_over() {
    let scratch = Scratch::new();
    let client = json!({"name": "test", "version": "1"});
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let hello = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params}).to_string();
    let serve = |lines: &[&[u8]]| {
        scratch.write("input", [&[hello.as_bytes()], lines, &[b""]].concat().join(&b'\n'));
        let input = std::fs::File::open(scratch.path("input")).unwrap();
        Ran::of(scratch.command(&["mock", "scada", "--stdio"]).stdin(input))
    };
    serve(&[b"x", b"\xff", "[".repeat(100_000).as_bytes(), &listing_of(16 * MIB - 1)]).exits(0).says("gateway_logs");
    assert!(!serve(&[&listing_of(16 * MIB)]).exits(0).stdout.contains("gateway_logs"));
}

fn apply(plant: &Plant, name: &str, content: &[u8]) -> Result<Value, String> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [("project.json", &b"{}"[..]), (name, content)] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    let zip = BASE64_STANDARD.encode(zip.finish().unwrap().into_inner());
    plant.call("deploy_apply", json!({"project": "Sandbox", "confirm": "Sandbox", "zip": zip}))
}

#[test]
fn a_zip_that_swells_or_leads_outside_is_refused() {
    let plant = Plant::start("", None);
    let before = plant.state();
    for name in ["../out.txt", "/out.txt", "a/../../out.txt", "..\\out.txt", "C:/out.txt"] {
        assert!(apply(&plant, name, b"x").unwrap_err().contains("leads outside"), "{name}");
    }
    let zeros = vec![0; 32 * MIB - 1];
    assert!(apply(&plant, "zeros", &zeros).unwrap_err().contains("more than 32 MiB"));
    assert_eq!(plant.state(), before);
    assert!(apply(&plant, "zeros", &zeros[1..]).is_ok());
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
