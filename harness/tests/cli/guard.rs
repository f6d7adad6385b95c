//! The safety contract, judged by what reaches the server.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::check::check_with;
use crate::fake::{Fake, Over, reader};
use crate::support::Scratch;

fn tool(name: &str, annotations: Value) -> Value {
    json!({"name": name, "inputSchema": {"type": "object"}, "annotations": annotations})
}

fn gateway() -> Fake {
    let tools = vec![
        reader("look"),
        reader("delete_all"),
        reader("relay"),
        reader("rest"),
        tool("browse", json!({"readOnlyHint": true, "openWorldHint": true})),
        tool("vague", json!({})),
        tool("poke", json!({"readOnlyHint": false})),
        reader("twin"),
        tool("twin", json!({})),
    ];
    Fake::plain(Over::Http, tools)
}

const DISPATCHERS: &str = "dispatchers: {relay: {tool: to, arguments: with}, rest: {method: verb}}";

/// Whether a step reaches the server, under these lines of a target file. If not, the rule must be untested.
fn passes(step: &str, target: &str) -> bool {
    let (fake, scratch) = (gateway(), Scratch::new());
    scratch.write("gatevet.yaml", format!("format: 1\nurl: {}\n{DISPATCHERS}\n{target}", fake.url()));
    let each = if step.contains("tool.name") { "each: \"=tools.filter(t, t.name == 'poke')\"\n" } else { "" };
    let (ran, result) = check_with(&scratch, &format!("{each}steps: [{{{step}, expect: ['true']}}]"), &[]);
    let is_own = |(head, body): &(String, Value)| {
        let is_usual = ["server/discover", "initialize", "notifications/initialized", "tools/list", "ping"]
            .iter()
            .any(|it| body["method"] == *it);
        !is_usual || head.contains("authorization")
    };
    let reached = fake.received().iter().any(is_own);
    assert_eq!(result["status"], if reached { "pass" } else { "untested" }, "{step}\n{ran:?}");
    reached
}

#[test]
fn only_known_reads_pass_by_default() {
    for step in ["call: look", "call: =nowhere", "http: {path: /status}", "rpc: tools/call, params: {}"] {
        assert!(passes(step, ""), "{step}");
    }
    for tool in ["delete_all", "browse", "vague", "poke", "twin"] {
        assert!(!passes(&format!("call: {tool}"), ""), "{tool}");
    }
    assert!(passes("call: vague", "reads: ['va*']"));
    assert!(!passes("call: look", "reads: [look]\nwrites: [look]"));
}

#[test]
fn a_write_is_held_back_however_it_is_sent() {
    let call = r#"{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "poke"}}"#;
    let steps = [
        "call: poke".to_owned(),
        "call: \"='po' + 'ke'\"".to_owned(),
        "rpc: tools/call, params: {name: poke}".to_owned(),
        "rpc: Tools/Call, params: [poke]".to_owned(),
        "notify: tools/call, params: {name: [poke]}".to_owned(),
        format!("send: {call}"),
        format!("send: [{call}]"),
        format!("send: '{call} trailing'"),
        format!("send: '{}'", call.replace("\"poke\"", r#""poke", "name": "look""#)),
        format!("http: {{body: {call}}}"),
        "http: {method: DELETE, path: /things/1}".to_owned(),
        "call: relay, args: {to: poke}".to_owned(),
        "call: relay, args: {to: relay, with: {to: poke}}".to_owned(),
        "call: relay, args: {to: [look]}".to_owned(),
        "call: relay".to_owned(),
        "call: rest, args: {verb: post}".to_owned(),
    ];
    for step in steps {
        assert!(!passes(&step, ""), "{step}");
        assert!(!passes(&step, "allow: {tools: [other], disruption: true}"), "{step}");
        assert!(passes(&step, "allow: {writes: true}"), "{step}");
    }
    assert!(passes("call: relay, args: {to: relay, with: {to: look}}", ""));
    assert!(passes("call: rest, args: {verb: get}", ""));
}

#[test]
fn generated_arguments_need_the_tool_named() {
    assert!(!passes("call: =tool.name", "allow: {writes: true}"));
    assert!(passes("call: =tool.name", "allow: {tools: [poke]}"));
    assert!(!passes("call: poke", "allow: {tools: [poke]}"));
    let with_example = "call: =tool.name, args: =example";
    assert!(!passes(with_example, "allow: {writes: true}"));
    assert!(!passes(with_example, "examples: {poke: {}}"));
    assert!(passes(with_example, "examples: {poke: {}}\nallow: {writes: true}"));
}

#[test]
fn failed_logins_need_leave_and_other_origins_are_never_reached() {
    assert!(!passes("rpc: ping, as: {bearer: wrong}", "allow: {writes: true}"));
    assert!(passes("rpc: ping, as: {bearer: wrong}", "allow: {disruption: true}"));
    let elsewhere = gateway();
    assert!(!passes(&format!("http: {{path: '{}'}}", elsewhere.url()), "allow: {writes: true, disruption: true}"));
    assert_eq!(elsewhere.received(), []);
}

#[test]
fn a_rule_is_cleared_whole_before_its_set_up() {
    let fake = gateway();
    let rule = "setup: [{call: look}]\nsteps: [{call: look, expect: ['true']}]\ncleanup: [{call: poke}]";
    check_with(&Scratch::new(), rule, &fake.aim(&[]))
        .0
        .says("it calls poke")
        .says("--allow-writes")
        .says("no real tool was called");
    assert_eq!(fake.calls("look"), [] as [Value; 0]);
}

#[test]
fn another_address_drops_the_files_permissions_and_commands() {
    let (fake, scratch) = (gateway(), Scratch::new());
    let target = "format: 1\nurl: http://old.invalid\nallow: {writes: true, disruption: true}\ncommands: {restart: touch restarted}";
    scratch.write("t.yaml", target);
    for step in ["call: poke", "restart: true"] {
        let (_, result) =
            check_with(&scratch, &format!("steps: [{{{step}, expect: ['true']}}]"), &fake.aim(&["--target", "t.yaml"]));
        assert_eq!(result["status"], "untested");
    }
    assert!(fake.calls("poke").is_empty() && !scratch.path("restarted").exists());
}

#[test]
fn a_change_of_configuration_is_undone_after_a_failure() {
    let (fake, scratch) = (gateway(), Scratch::new());
    let commands =
        "{configure: [sh, -c, 'cat >>log'], restart: [sh, -c, 'printf R >>log'], reset: [sh, -c, 'printf Z >>log']}";
    scratch.write("gatevet.yaml", format!("format: 1\nurl: {}\ncommands: {commands}", fake.url()));
    let rule = "steps: [{configure: [1]}, {restart: true, expect: ['false']}]";
    check_with(&scratch, rule, &[]).0.says("--allow-disruption");
    assert!(!scratch.path("log").exists());
    check_with(&scratch, rule, &["--allow-disruption"]).0.exits(1);
    assert_eq!(scratch.read("log"), "[1]RnullRZ");
}

#[test]
fn ctrl_c_still_cleans_up_and_reports() {
    let (began, wait) = mpsc::channel();
    let fake = Fake::new(Over::Http, vec![reader("look"), tool("poke", json!({}))], move |turn| {
        Ok(turn.calls("look") && began.send(()).is_ok() && turn.data(json!({}))?)
    });
    let scratch = Scratch::new();
    let rule = "format: 1\nid: mine.it\ntitle: It\nsetup: [{call: poke, args: {make: =unique}}]
steps: [{call: look, expect: ['true'], repeat: {until: 'false', max: 100000, every: 5ms}}]
cleanup: [{rpc: no/such}, {call: poke, args: {remove: =unique}}]";
    scratch.write("rule.yaml", rule);
    let words = ["check", "--spec", "rule.yaml", "--rule", "mine.*", "--allow-writes", "--report", "r.json"];
    let mut child = scratch.command(&fake.aim(&words)).stdout(std::process::Stdio::null()).spawn().unwrap();
    wait.recv().unwrap();
    assert!(std::process::Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let calls = fake.calls("poke");
    assert_eq!((calls.len(), &calls[1]["remove"]), (2, &calls[0]["make"]));
    assert_eq!(scratch.json("r.json")["verdict"], "incomplete");
}

#[test]
fn a_tool_that_may_reach_out_gets_fifty_calls_a_second_at_most() {
    let fake = Fake::plain(Over::Stdio, vec![tool("search", json!({"readOnlyHint": true}))]);
    let began = Instant::now();
    let rule = "steps: [{together: [{for: {n: =lists.range(26)}, call: search, expect: ['true']}]}]";
    check_with(&Scratch::new(), rule, &fake.aim(&[])).0.exits(0);
    assert!(began.elapsed() >= Duration::from_millis(500) && fake.calls("search").len() == 26);
}

#[test]
fn a_started_server_gets_only_the_variables_that_are_named() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&["check", "--env", "PASSED", "--env", "GIVEN=1", "--", "sh", "-c", "env >seen"]);
    command.env("PASSED", "yes").env("PRIVATE", "no").output().unwrap();
    let seen = scratch.read("seen");
    assert!(seen.contains("PASSED=yes") && seen.contains("GIVEN=1") && !seen.contains("PRIVATE"), "{seen}");
}
