//! What `gatevet mock scada` takes.

use serde_json::{Value, json};

use super::{MIB, ends_at, is_within, nested, padded};
use crate::peer::hello;
use crate::scada::plant::Plant;
use crate::support::{Ran, Scratch};

const LISTING: &str = r#"{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}"#;

#[test]
fn size_and_nesting_of_a_request() {
    let plant = Plant::start("", None);
    let is_served = |body: &[u8]| plant.request("POST /mcp", body).0 == 200;
    ends_at(4 * MIB, |bytes| is_served(&padded(LISTING, bytes)));
    ends_at(127, |depth| {
        is_served(LISTING.replace('}', &format!(r#","params":{{"a":{}}}}}"#, nested(depth - 2))).as_bytes())
    });
}

#[test]
fn size_of_a_line_after_others_that_are_bad() {
    let (scratch, hello, deep) = (Scratch::new(), hello("2025-11-25"), "[".repeat(100_000));
    ends_at(16 * MIB, |bytes| {
        let lines = [hello.as_bytes(), b"x", b"\xff", deep.as_bytes(), &padded(LISTING, bytes - 1), b""];
        scratch.write("input", lines.join(&b'\n'));
        let input = std::fs::File::open(scratch.path("input")).unwrap();
        Ran::of(scratch.command(&["mock", "scada", "--stdio"]).stdin(input)).exits(0).stdout.contains("gateway_logs")
    });
}

#[test]
fn size_of_a_configuration_file() {
    let scratch = Scratch::new();
    ends_at(16 * MIB, |bytes| {
        // A file that was read is refused for its first line.
        scratch.write("plant.yaml", padded("]", bytes));
        let said = scratch.run(&["mock", "scada", "--stdio", "--config", "plant.yaml"]).exits(2).stderr;
        assert_eq!(said.contains("16 MiB"), !said.contains("plant.yaml:1"), "{said}");
        !said.contains("16 MiB")
    });
}

#[test]
fn entries_and_bytes_of_a_zip() {
    let plant = Plant::start("", None);
    let empty = |count| (1..count).map(|n| (format!("folder{n}/"), Vec::new())).collect::<Vec<_>>();
    ends_at(10_000, |entries| is_within(plant.apply(&empty(entries)), "10000 entries"));
    ends_at(32 * MIB, |bytes| is_within(plant.apply(&[("zeros".into(), vec![0; bytes - 2])]), "32 MiB"));
}

#[test]
fn size_and_nesting_of_a_view() {
    let plant = Plant::start("", None);
    let write = |content: Value| {
        plant.call("project_resource_write", json!({"project": "Sandbox", "path": "Big", "content": content}))
    };
    ends_at(MIB, |bytes| is_within(write(String::from_utf8(padded("{}", bytes)).unwrap().into()), "1 MiB"));
    ends_at(100, |depth| is_within(write(format!(r#"{{"a":{}}}"#, nested(depth - 1)).into()), "100 levels"));
}

#[test]
fn projects() {
    let plant = Plant::start("", None);
    let mut known = plant.state()["projects"].as_object().unwrap().len();
    ends_at(1000, |count| {
        let create = |n| is_within(plant.call("project_create", json!({"project": format!("P{n}")})), "1000 projects");
        (std::mem::replace(&mut known, count)..count).all(create)
    });
}

#[test]
fn rows_cells_and_bytes_of_a_query() {
    let plant = Plant::start("", None);
    let select = |rows: usize, cell: &str| {
        let sql = format!(
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {rows}) SELECT {cell} AS c FROM n"
        );
        plant.call("db_query", json!({"sql": sql, "maxRows": 1000}))
    };
    ends_at(1000, |rows| select(rows, "i").unwrap()["truncated"] == false);
    ends_at(64 << 10, |bytes| is_within(select(1, &format!("length(zeroblob({bytes}))")), "too big"));
    // With its column's name, each cell is 32 KiB.
    ends_at(128, |rows| is_within(select(rows, "printf('%32767s', '')"), "4 MiB"));
}

#[test]
fn entries_and_characters_of_the_log() {
    let oldest = |lines: usize, length: usize| {
        let log: Vec<_> = (0..lines).map(|n| json!({"logger": "t", "message": format!("{n:.<length$}")})).collect();
        let plant = Plant::start(&json!({"log": log}).to_string(), None);
        let page = plant.call("gateway_logs", json!({"limit": 1})).unwrap();
        page["entries"][0]["message"].as_str().unwrap().to_owned()
    };
    // The gateway logs its own start too.
    ends_at(5000, |entries| oldest(entries - 1, 1) == "0");
    ends_at(2000, |length| oldest(1, length).len() == length);
}

#[test]
fn size_of_a_change_of_configuration() {
    let scratch = Scratch::new();
    ends_at(MIB, |bytes| {
        scratch.write("change", format!("\"{}\"", "x".repeat(bytes - 2)));
        let change = std::fs::File::open(scratch.path("change")).unwrap();
        Ran::of(scratch.command(&["mock-control", "configure", "changes"]).stdin(change)).is_within("1 MiB")
    });
}
