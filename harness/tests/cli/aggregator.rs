//! `gatevet mock aggregator`, and the `aggregator` profile. `cases/` runs each of its rules and faults.

use std::process::Command;

use serde_json::{Value, json};

use crate::peer::{Peer, http, scripted};
use crate::support::{GATEVET, Ran, Scratch, installed, results};

const STATUS: &str = "gateway.status";
pub const INVOKE: &str = "gateway.invoke";

pub fn upstream() -> Value {
    json!({"type": "local", "command": [GATEVET, "mock", "upstream", "--stdio"]})
}

pub fn gateway(scratch: &Scratch, config: Value) -> Peer {
    scratch.write("servers.json", config.to_string());
    Peer::start(&mut scratch.command(&["mock", "aggregator", "--stdio", "--config", "servers.json"]))
}

fn connected(status: &Value) -> Vec<&str> {
    status["connectedServers"].as_array().unwrap().iter().map(|server| server["name"].as_str().unwrap()).collect()
}

/// Which process answers for a server.
#[track_caller]
fn instance(gateway: &mut Peer, server: &str) -> String {
    let echo = gateway.call(INVOKE, json!({"id": format!("{server}::mirror_echo"), "args": {}}));
    echo["structuredContent"]["instance"].as_str().unwrap_or_else(|| panic!("{echo}")).to_owned()
}

#[test]
fn the_profile_passes_over_stdio_and_reports_the_context_saved() {
    let scratch = Scratch::new();
    scratch.run(&["mock", "aggregator", "--stdio", "--write-target", "gatevet.yaml"]).exits(0);
    scratch.run(&["check", "--rule", "aggregator.*", "--fail-on", "untested", "--report", "r.json"]).exits(0);
    let report = scratch.json("r.json");
    let sizes = &results(&report, "aggregator.context-saved")[0]["notes"]["context"];
    assert!(sizes["gateway_bytes"].as_u64().unwrap() * 4 < sizes["upstream_bytes_at_least"].as_u64().unwrap());
}

#[test]
fn without_permission_the_upstream_is_not_ended_and_the_rest_is_tested() {
    let scratch = Scratch::new();
    let mock = scratch.mock(&["aggregator"]);
    let mut client = Peer::start(&mut scratch.command(&["mock", "relay", "--stdio", &mock.url]));
    let before = instance(&mut client, "upstream");
    let ran = scratch.run(&["check", &mock.url, "--profile", "aggregator", "--rule", "aggregator.upstream-error*"]);
    ran.exits(0).says("ending an upstream may disturb").says("5 passed, 1 untested");
    assert_eq!(instance(&mut client, "upstream"), before);
}

#[test]
fn a_gateway_without_the_upstream_is_told_what_to_add_and_that_works() {
    let scratch = Scratch::new();
    let check = ["check", "--profile", "aggregator", "--rule", "aggregator.limits-hold", "--fail-on", "untested"];
    let check = [&check[..], &["--", GATEVET, "mock", "aggregator", "--stdio", "--config", "servers.json"]].concat();
    scratch.write("servers.json", "{}");
    let said = scratch.run(&check).exits(3).stderr;
    let entry = said.lines().find(|line| line.contains(r#""upstream":"#)).unwrap();
    scratch.write("servers.json", format!("{{{}}}", entry.replace(r#""gatevet""#, &json!(GATEVET).to_string())));
    scratch.run(&check).exits(0);
}

#[test]
fn its_own_tools_earn_the_top_grade() {
    let lint = ["lint", "--", GATEVET, "mock", "aggregator", "--stdio"];
    let said = Scratch::new().run(&lint).exits(0).stdout;
    let grades = said.lines().filter(|line| line.contains("gateway."));
    assert_eq!(grades.filter(|line| line.split_whitespace().any(|word| word == "A")).count(), 7, "{said}");
}

#[test]
fn a_broken_configuration_is_refused_by_line() {
    let scratch = Scratch::new();
    for (entry, problem) in [
        (r#""b": {"type": "local", "command": ["x"],}"#, "trailing comma"),
        (r#""b": {"type": "local", "comand": ["x"]}"#, "unknown field `comand`"),
        (r#""b": {"type": "local", "command": "x y"}"#, "expected a sequence"),
        (r#""b": {"type": "local"}"#, "`b` needs `command`"),
        (r#""b": {"type": "remote", "url": "ws://127.0.0.1/", "transport": "websocket"}"#, "only `streamable_http`"),
        (r#""a": {"type": "local", "command": ["x"]}"#, "`a` is there twice"),
        (r#""b::c": {"type": "local", "command": ["x"]}"#, "cannot be a server key"),
        (r#""mcpServers": {}"#, "at the top level"),
    ] {
        scratch.write("servers.json", format!("{{\n\"a\": {},\n{entry}\n\n}}", upstream()));
        let ran = scratch.run(&["mock", "aggregator", "--stdio", "--config", "servers.json"]);
        ran.exits(2).says("servers.json:3:").says(problem);
    }
}

#[test]
fn a_reload_keeps_what_is_unchanged_and_a_broken_file_changes_nothing() {
    let scratch = Scratch::new();
    let mut gateway = gateway(&scratch, json!({"a": upstream()}));
    let first = instance(&mut gateway, "a");
    scratch.write("servers.json", json!({"a": upstream(), "b": upstream()}).to_string());
    let good = gateway.call_until(STATUS, json!({}), |status| connected(status) == ["a", "b"]);

    scratch.write("servers.json", "{\n\"a\": 5}");
    let is_refused = |status: &Value| status["configError"].as_str().is_some_and(|why| why.contains("servers.json:2:"));
    let broken = gateway.call_until(STATUS, json!({}), is_refused);
    assert_eq!((connected(&broken), &broken["lastReloadTimestamp"]), (vec!["a", "b"], &good["lastReloadTimestamp"]));
    assert_eq!(instance(&mut gateway, "a"), first);

    scratch.write("servers.json", json!({"b": upstream()}).to_string());
    gateway.call_until(STATUS, json!({}), |status| connected(status) == ["b"] && status["configError"].is_null());
    assert_eq!(gateway.call("gateway.search", json!({"query": "a::greet"}))["results"][0]["id"], "b::greet");
}

#[test]
fn http_upstreams_of_either_era_are_served_beside_one_that_cannot_start() {
    let scratch = Scratch::new();
    scratch.write("modern.yaml", "revisions: [2026-07-28]");
    let (old, new) = (scratch.mock(&["upstream"]), scratch.mock(&["upstream", "--config", "modern.yaml"]));
    let remote = |url: &str| json!({"type": "remote", "url": url});
    let absent = json!({"type": "local", "command": [scratch.path("absent")]});
    let mut gateway = gateway(&scratch, json!({"old": remote(&old.url), "new": remote(&new.url), "absent": absent}));
    for id in ["old::greet", "new::greet"] {
        let greeted = gateway.call(INVOKE, json!({"id": id, "args": {"person": "Zoë"}}));
        assert_eq!(greeted["structuredContent"]["greeting"], "Hello, Zoë.", "{greeted}");
    }
    let failure = gateway.call(INVOKE, json!({"id": "absent::greet", "args": {}}));
    assert!(failure["error"].as_str().unwrap().contains("cannot start"), "{failure}");
    assert_eq!(gateway.call(STATUS, json!({}))["disconnectedServers"][0]["name"], "absent");
}

#[test]
fn a_lazy_upstream_is_found_while_stopped_and_one_that_exits_starts_again() {
    let mut lazy = upstream();
    lazy["lazy"] = json!({"enabled": true});
    let mut gateway = gateway(&Scratch::new(), json!({"lazy": lazy}));
    let stopped = |found: &Value| found["results"][0]["connected"] == false;
    gateway.call_until("gateway.search", json!({"query": "greet"}), stopped);
    let first = instance(&mut gateway, "lazy");
    let failure = gateway.call(INVOKE, json!({"id": "lazy::mirror_reply", "args": scripted(json!({"exit": true}))}));
    assert_eq!(failure["retryable"], true, "{failure}");
    assert_ne!(instance(&mut gateway, "lazy"), first);
}

#[test]
fn a_call_that_times_out_is_cancelled_upstream() {
    let mut gateway = gateway(&Scratch::new(), json!({"a": upstream()}));
    instance(&mut gateway, "a");
    let slow = scripted(json!({"ticket": "t", "delay_ms": 60_000}));
    gateway.call(INVOKE, json!({"id": "a::mirror_reply", "args": slow, "timeoutMs": 200}));
    let asked = json!({"id": "a::mirror_status", "args": {"ticket": "t"}});
    gateway.call_until(INVOKE, asked, |answer| answer["structuredContent"]["state"] == "cancelled");
}

#[test]
fn the_daemon_outlives_clients_that_misbehave() {
    let scratch = Scratch::new();
    let mock = scratch.mock(&["aggregator"]);
    for body in [b"\xff\xfe".to_vec(), b"{\"jsonrpc\":".to_vec(), b"[".repeat(100_000), b"null".to_vec()] {
        assert!(http("POST", &mock.url, "", &body).starts_with("HTTP/1.1 4"));
    }
    let mut client = Peer::start(&mut scratch.command(&["mock", "relay", "--stdio", &mock.url]));
    let refusal = client.call("gateway.describe", json!({"id": "x".repeat(1 << 20)}));
    assert!(refusal["error"].as_str().unwrap().len() < 1000);
    let tools = client.call(STATUS, json!({}))["totalTools"].as_u64().unwrap();
    assert!(tools > 120);
    assert!(http("GET", &mock.url.replace("/mcp", "/health"), "", b"").contains(&format!(r#""tools":{tools}"#)));
}

/// Makes the calls that its first argument lists, and prints their results. The client checks each against its schema.
const TYPESCRIPT_CLIENT: &str = r#"
    const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
    const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");
    (async () => {
      const [client, results] = [new Client({ name: "test", version: "1" }), []];
      await client.connect(new StreamableHTTPClientTransport(new URL(process.argv[2])));
      await client.listTools();
      for (const [name, args] of JSON.parse(process.argv[1])) results.push(await client.callTool({ name, arguments: args }));
      console.log(JSON.stringify(results.map((result) => result.structuredContent ?? result)));
      await client.close();
    })();
"#;

#[test]
#[ignore = "needs the servers of .ci/install"]
fn the_official_client_searches_describes_and_invokes_three_real_servers() {
    let (scratch, program) = (Scratch::new(), |name: &str| installed("GATEVET_SERVERS", &format!("bin/{name}")));
    let server =
        |name, argument: Value| json!({"type": "local", "command": [program("node"), program(name), argument]});
    let mut config = json!({
        "everything": server("mcp-server-everything", json!("stdio")),
        "files": server("mcp-server-filesystem", json!(scratch.path("files"))),
        "memory": server("mcp-server-memory", json!("stdio")),
    });
    config["memory"]["environment"] = json!({"MEMORY_FILE_PATH": scratch.path("memory.jsonl")});
    scratch.write("files/note.txt", "from the disk");
    scratch.write("servers.json", config.to_string());
    let mock = scratch.mock(&["aggregator", "--config", "servers.json"]);
    let mut watcher = Peer::start(&mut scratch.command(&["mock", "relay", "--stdio", &mock.url]));
    watcher.call_until(STATUS, json!({}), |status| connected(status).len() == 3);

    let entity = json!({"name": "Pump", "entityType": "machine", "observations": []});
    let calls = json!([
        ["gateway.search", {"query": "read text file"}],
        ["gateway.describe", {"id": "files::read_text_file"}],
        [INVOKE, {"id": "files::read_text_file", "args": {"path": scratch.path("files/note.txt")}}],
        [INVOKE, {"id": "everything::echo", "args": {"message": "there and back"}}],
        [INVOKE, {"id": "memory::create_entities", "args": {"entities": [entity]}}],
    ]);
    let mut node = Command::new(program("node"));
    node.env("NODE_PATH", installed("GATEVET_SERVERS", "node_modules"));
    let said = Ran::of(node.args(["-e", TYPESCRIPT_CLIENT, &calls.to_string(), &mock.url])).exits(0).stdout;
    let answers: Value = serde_json::from_str(&said).unwrap();
    assert_eq!(answers[0]["results"][0]["id"], "files::read_text_file");
    assert_eq!(answers[1]["inputSchema"]["required"], json!(["path"]));
    assert_eq!(answers[2]["content"][0]["text"], "from the disk");
    assert_eq!(answers[3]["content"][0]["text"], "Echo: there and back");
    assert!(scratch.read("memory.jsonl").contains("Pump"));
}
