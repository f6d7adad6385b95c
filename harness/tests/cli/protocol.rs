//! The `protocol` profile, and the server that is its reference.

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{GATEVET, Scratch, repository, results};

const CHECK: [&str; 5] = ["check", "--rule", "protocol.*", "--report", "report.json"];

fn check(scratch: &Scratch, args: &[&str], code: i32) -> Value {
    scratch.run(&[&CHECK, args].concat()).exits(code);
    scratch.json("report.json")
}

fn with_status<'a>(report: &'a Value, status: &str) -> Vec<&'a Value> {
    report["results"].as_array().unwrap().iter().filter(|result| result["status"] == status).collect()
}

/// Checks every revision of a clean server. Gives the transport and the revisions that were found.
fn passes_with(config: &str) -> (String, Vec<String>) {
    let scratch = Scratch::new();
    scratch.write("config.yaml", config);
    let _mock = scratch.mock(&["upstream", "--config", "config.yaml"]);
    let report = check(&scratch, &["--protocol", "all", "--fail-on", "should"], 0);
    let servers = report["servers"].as_array().unwrap();
    let revisions = servers.iter().map(|server| server["revision"].as_str().unwrap().to_owned());
    (servers[0]["transport"].as_str().unwrap().to_owned(), revisions.collect())
}

#[test]
fn every_revision_passes_with_replies_as_event_streams() {
    let (transport, revisions) = passes_with("stream_replies: true");
    assert_eq!(transport, "http");
    assert_eq!(revisions, ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"]);
}

#[test]
fn the_older_http_transport_is_found_and_passes() {
    let (transport, revisions) = passes_with("{transport: sse, revisions: [2024-11-05], token: a-token-for-tests}");
    assert_eq!((&*transport, revisions), ("sse", vec!["2024-11-05".to_owned()]));
}

#[test]
fn a_server_without_sessions_passes() {
    assert_eq!(passes_with("{sessions: false, revisions: [2025-06-18]}").1, ["2025-06-18"]);
}

#[test]
fn a_server_without_a_handshake_passes() {
    assert_eq!(passes_with("{revisions: [2026-07-28], page_size: 1}").1, ["2026-07-28"]);
}

#[test]
fn a_foreign_origin_is_tried_over_the_older_transport_too() {
    let scratch = Scratch::new();
    scratch.write("config.yaml", "{transport: sse, revisions: [2024-11-05]}");
    let _mock = scratch.mock(&["upstream", "--config", "config.yaml", "--fault", "origin-ignored"]);
    assert_eq!(results(&check(&scratch, &[], 1), "protocol.origin-checked")[0]["status"], "fail");
}

#[test]
fn a_server_that_dies_hangs_or_logs_gives_one_finding_and_the_run_goes_on() {
    let run = |fault: &[&str], code| {
        let command = ["--timeout", "3s", "--", GATEVET, "mock", "upstream", "--stdio"];
        check(&Scratch::new(), &[&command, fault].concat(), code)
    };
    let passed = |report: &Value| -> BTreeSet<String> {
        with_status(report, "pass").iter().map(|result| result["rule"].to_string()).collect()
    };
    let clean = passed(&run(&[], 0));
    for (fault, rule, cause) in [
        ("bad-json-exits", "protocol.survives-messages", "70"),
        ("bad-arguments-wedge", "protocol.survives-messages", r#"\"arguments\":\"x\""#),
        ("request-dropped", "protocol.requests-answered", "completion/complete"),
        ("banner-on-stdout", "protocol.stdout-clean", "info: started"),
        ("logs-on-stdout", "protocol.stdout-clean", "greeted"),
    ] {
        let report = run(&["--fault", fault], 1);
        let [failure] = with_status(&report, "fail")[..] else { panic!("{:#?}", with_status(&report, "fail")) };
        assert_eq!(failure["rule"], rule);
        assert!(failure.to_string().contains(cause), "{failure:#}");
        assert_eq!(report["complete"], true);
        // Only its own rule, and those that send the fatal message, may be lost.
        assert!(clean.difference(&passed(&report)).count() <= 3, "{fault}");
    }
}

#[test]
fn the_docs_name_every_rule_and_no_other() {
    let ids = |text: &str| -> BTreeSet<String> {
        let words = text.split(|c: char| !c.is_alphanumeric() && !".-".contains(c));
        words.filter(|word| word.starts_with("protocol.")).map(str::to_owned).collect()
    };
    let docs = std::fs::read_to_string(repository("docs/protocol.md")).unwrap();
    assert_eq!(ids(&docs), ids(&Scratch::new().run(&["rules"]).exits(0).stdout));
}

#[test]
fn the_mock_reads_on_after_any_line() {
    let deep = "[".repeat(100_000);
    let long = format!("\"{}\"", "x".repeat(17 << 20));
    let ping = json!({"jsonrpc": "2.0", "id": "last", "method": "ping"}).to_string();
    let lines = [b"\xff\xfe", &b"{\"id\":"[..], deep.as_bytes(), long.as_bytes(), b"{\"id\":{}}", ping.as_bytes()];
    let scratch = Scratch::new();
    let mut command = scratch.command(&["mock", "upstream", "--stdio"]);
    let mut mock = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    mock.stdin.take().unwrap().write_all(&lines.join(&b'\n')).unwrap();
    let output = mock.wait_with_output().unwrap();
    let replies = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let codes: Vec<_> = replies.map(|reply| reply.unwrap()["error"]["code"].as_i64()).collect();
    assert_eq!(codes, [Some(-32700), Some(-32700), Some(-32700), Some(-32700), Some(-32600), None]);
    assert!(output.status.success());
}

#[test]
fn the_mock_serves_others_while_clients_stall_or_talk_nonsense() {
    let scratch = Scratch::new();
    let mock = scratch.mock(&["upstream"]);
    let send = |bytes: &[u8]| {
        let mut socket = TcpStream::connect(mock.url.split('/').nth(2).unwrap()).unwrap();
        socket.write_all(bytes).unwrap();
        socket
    };
    let _stalled: Vec<_> = (0..50).map(|_| send(b"POST /mcp HTTP/1.1\r\ncontent-length: 99\r\n\r\n{")).collect();
    drop(send(b"GET /sse HTTP/1.1\r\n\r\n"));
    let mut refusal = String::new();
    send(b"\x00\x01 nonsense\r\n\r\n").read_to_string(&mut refusal).unwrap();
    assert!(refusal.starts_with("HTTP/1.1 400"), "{refusal}");
    check(&scratch, &["--fail-on", "should"], 0);
}

#[test]
fn a_wrong_configuration_is_named() {
    let scratch = Scratch::new();
    for (config, problem) in [("page_size: 0", "line 1"), ("revisions: []", "is empty"), ("sesions: true", "sesions")] {
        scratch.write("config.yaml", config);
        scratch.run(&["mock", "upstream", "--config", "config.yaml"]).exits(2).says("config.yaml").says(problem);
    }
}
