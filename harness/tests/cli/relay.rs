//! `gatevet mock relay`, and the `relay` profile. `cases/` runs each of its rules and faults.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::peer::{Peer, http, scripted};
use crate::support::{GATEVET, Ran, Scratch, installed, repository, results};

const UPSTREAM: [&str; 5] = ["--", GATEVET, "mock", "upstream", "--stdio"];
const CHECK: [&str; 7] = ["check", "--profile", "relay", "--seed", "1", "--report", "r.json"];

fn check(scratch: &Scratch, rule: &str, target: &[&str]) -> Ran {
    scratch.run(&[&CHECK[..], &["--rule", rule], target].concat())
}

/// The ids of the rules that have a result of this status.
fn rules_with(scratch: &Scratch, status: &str) -> Vec<String> {
    let report = scratch.json("r.json");
    let results = report["results"].as_array().unwrap().iter().filter(|result| result["status"] == status);
    Vec::from_iter(results.map(|result| result["rule"].as_str().unwrap().to_owned()).collect::<BTreeSet<_>>())
}

/// The relay over HTTP, in front of an upstream over stdio.
fn bridge(scratch: &Scratch) -> crate::support::Mock {
    scratch.mock(&[&["relay"][..], &UPSTREAM].concat())
}

#[test]
fn nothing_changes_from_http_to_stdio_in_either_era() {
    let scratch = Scratch::new();
    let _relay = bridge(&scratch);
    for revision in ["2025-03-26", "2026-07-28"] {
        check(&scratch, "relay.*", &["--protocol", revision, "--fail-on", "should"]).exits(0);
        assert_eq!(rules_with(&scratch, "untested"), ["relay.sse-framing"]);
    }
}

#[test]
fn nothing_changes_from_stdio_to_http_in_either_era() {
    let scratch = Scratch::new();
    let upstream = scratch.mock(&["upstream"]);
    for revision in ["2025-11-25", "2026-07-28"] {
        let relay = ["--", GATEVET, "mock", "relay", "--stdio", &upstream.url];
        check(&scratch, "relay.*", &[&["--protocol", revision, "--fail-on", "untested"][..], &relay].concat()).exits(0);
        assert!(rules_with(&scratch, "fail").is_empty());
    }
}

#[test]
fn a_failure_shows_the_smallest_value_with_its_direction_and_pointer() {
    for (fault, rule, message) in [
        ("rounds-arguments", "relay.numbers-exact", "in: /value: 9007199254740993 became 9007199254740992"),
        ("drops-empty", "relay.nulls-kept", "out: /value: [] was lost"),
        ("drops-annotations", "relay.definitions-kept", "out: /annotations: "),
    ] {
        let scratch = Scratch::new();
        let relay = [&["--", GATEVET, "mock", "relay", "--stdio", "--fault", fault][..], &UPSTREAM].concat();
        check(&scratch, rule, &relay).exits(1).says(&format!("Changed on the way {message}"));
        let report = scratch.json("r.json");
        assert_eq!(results(&report, rule).iter().filter(|result| result["status"] == "fail").count(), 1);
    }
}

#[test]
#[cfg(unix)]
fn tool_names_may_gain_a_prefix() {
    let gateway =
        r#"sed -u 's/"name":"up__/"name":"/' | "$0" mock upstream --stdio | sed -u '/"tools":\[/s/"name":"/&up__/g'"#;
    let scratch = Scratch::new();
    check(&scratch, "relay.{tools-complete,definitions-kept}", &["--", "sh", "-c", gateway, GATEVET]).exits(0);
    assert_eq!(rules_with(&scratch, "pass").len(), 3);
    assert_eq!(scratch.json("r.json")["servers"][0]["tools"][0]["name"], "up__mirror_echo");
}

#[test]
fn a_gateway_without_the_upstream_is_told_what_to_add() {
    let ran = check(&Scratch::new(), "relay.*", &["--", GATEVET, "mock", "aggregator", "--stdio"]);
    ran.exits(3).says(r#""command": "gatevet", "args": ["mock", "upstream", "--stdio"]"#);
}

#[test]
fn arguments_arrive_byte_for_byte() {
    let scratch = Scratch::new();
    let relay = bridge(&scratch);
    let mut client = Peer::start(&mut scratch.command(&["mock", "relay", "--stdio", &relay.url]));
    let params = r#"{ "arguments":{"value":[123456789012345678901234567890, 1.50, "\u0061"]},"name":"mirror_echo"}"#;
    client.send(format!(r#"{{"jsonrpc":"2.0","id":"mine","method":"tools/call","params":{params}}}"#));
    let echo = client.response(&json!("mine"));
    let arrived = BASE64_STANDARD.decode(echo["result"]["structuredContent"]["request"].as_str().unwrap()).unwrap();
    assert!(String::from_utf8(arrived).unwrap().contains(params));
}

#[test]
fn an_upstream_that_ends_fails_the_call_and_not_the_relay() {
    let scratch = Scratch::new();
    let relay = bridge(&scratch);
    let client = || Peer::start(&mut scratch.command(&["mock", "relay", "--stdio", &relay.url]));
    let (mut one, mut other) = (client(), client());
    assert_eq!(one.call("mirror_reply", scripted(json!({"exit": true})))["error"]["code"], -32603);
    assert_eq!(other.call("greet", json!({"person": "Ada"}))["greeting"], "Hello, Ada.");
    drop(relay);
    assert_eq!(other.call("greet", json!({"person": "Ada"}))["error"]["code"], -32603);
}

#[test]
fn the_relay_outlives_clients_that_misbehave() {
    let scratch = Scratch::new();
    let relay = bridge(&scratch);
    let ping = br#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
    for (headers, body, status) in [
        ("", b"\xff\xfe".to_vec(), "400"),
        ("", b"[".repeat(100_000), "400"),
        ("", br#"{"jsonrpc":"2.0","id":{},"method":"ping"}"#.to_vec(), "400"),
        ("", b" ".repeat((16 << 20) + 1), "413"),
        ("mcp-session-id: none\r\n", ping.to_vec(), "404"),
        ("origin: http://other.invalid\r\n", ping.to_vec(), "403"),
    ] {
        let reply = http("POST", &relay.url, headers, &body);
        assert!(reply.starts_with(&format!("HTTP/1.1 {status}")), "{reply}");
    }
    let mut client = Peer::start(&mut scratch.command(&["mock", "relay", "--stdio", &relay.url]));
    [b"\xff".to_vec(), Vec::new(), b"x".repeat(17 << 20)].into_iter().for_each(|line| client.send(line));
    assert_eq!(client.request("ping", json!({}))["result"], json!({}));
}

#[test]
fn a_wrong_upstream_is_a_usage_error() {
    let scratch = Scratch::new();
    scratch.run(&["mock", "relay", "ftp://127.0.0.1/"]).exits(2).says("http or https");
    scratch.run(&["mock", "aggregator", "--stdio", "--", "server"]).exits(2).says("only the relay");
    scratch.run(&["mock", "relay", "--stdio", "--extra-tools", "9"]).exits(2).says("only the upstream");
    let ran = scratch.run(&["mock", "relay", "--", "./absent"]).says("cannot start `./absent`");
    assert_ne!(ran.code, Some(0));
}

/// Runs the guide's recipe under a heading, where there is no network but loopback, and gives the rules that failed.
fn follow_recipe(heading: &str) -> Value {
    let guide = std::fs::read_to_string(repository("docs/gateways.md")).unwrap();
    let recipe = guide.split_once(heading).unwrap().1.split("```").nth(1).unwrap().strip_prefix("sh\n").unwrap();
    let recipe = recipe.replace("gatevet check", "gatevet check --seed 1 --rule 'relay.*' --report r.json");
    let (scratch, programs) = (Scratch::new(), installed("GATEVET_SERVERS", "bin"));
    let own = Path::new(GATEVET).parent().unwrap();
    let path = format!("{}:{}:{}", own.display(), programs.display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("unshare");
    shell.args(["--map-root-user", "--net", "sh", "-ec", &format!("ip link set lo up\n{recipe}")]);
    Ran::of(shell.env("PATH", path).current_dir(scratch.path(""))).exits(1);
    assert_eq!(scratch.json("r.json")["complete"], true);
    json!(rules_with(&scratch, "fail"))
}

#[test]
#[ignore = "needs the gateways of .ci/install, and network namespaces"]
fn supergateway_rounds_integers_and_changes_nothing_else() {
    assert_eq!(follow_recipe("## supergateway"), json!(["relay.numbers-exact", "relay.numbers-exact.schemas"]));
}

#[test]
#[ignore = "needs the gateways of .ci/install, and network namespaces"]
fn mcp_proxy_rounds_integers_and_drops_unknown_fields() {
    let failed = json!(["relay.definitions-kept.unknown-fields", "relay.numbers-exact", "relay.numbers-exact.schemas"]);
    assert_eq!(follow_recipe("## mcp-proxy"), failed);
}
