//! The `policy` profile on servers of its own, and the keeping of secrets.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use base64::prelude::*;
use serde_json::{Value, json};
use wiremock::matchers::method;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::support::{Ran, Scratch, installed, repository, results};

const POLICY: [&str; 7] = ["check", "--profile", "policy", "--rule", "policy.*", "--report", "report.json"];
const TWO_TOKENS: &str = "
identities:
  owner: {bearer: owner-token, tools: ['*']}
  reader: {bearer: reader-token, tools: [look]}
";

/// What a request comes to: a result, or an HTTP status.
type Answer = Result<Value, u16>;

async fn serve(answer: impl Fn(&Request, &Value) -> Answer + Send + Sync + 'static) -> MockServer {
    let server = MockServer::start().await;
    let respond = move |request: &Request| {
        let message: Value = serde_json::from_slice(&request.body).unwrap_or_default();
        match answer(request, &message) {
            Err(status) => ResponseTemplate::new(status),
            Ok(token) if request.url.path() == "/token" => ResponseTemplate::new(200).set_body_json(token),
            Ok(_) if message["id"].is_null() => ResponseTemplate::new(202),
            Ok(result) => ResponseTemplate::new(200)
                .set_body_json(json!({"jsonrpc": "2.0", "id": message["id"], "result": result})),
        }
    };
    Mock::given(method("POST")).respond_with(respond).mount(&server).await;
    server
}

fn header<'a>(request: &'a Request, name: &str) -> &'a str {
    request.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

fn hello(name: &str) -> Value {
    json!({"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": name, "version": "1"}})
}

fn said(text: &str, is_error: bool) -> Value {
    json!({"content": [{"type": "text", "text": text}], "isError": is_error})
}

/// A sound server, on which the owner alone has `wipe`.
fn desk(request: &Request, message: &Value) -> Answer {
    let tools: &[&str] = match header(request, "authorization") {
        "Bearer owner-token" => &["look", "wipe"],
        "Bearer reader-token" => &["look"],
        _ => return Err(401),
    };
    let define = |name| json!({"name": name, "inputSchema": {"type": "object"}});
    let name = message["params"]["name"].as_str().unwrap_or_default();
    Ok(match message["method"].as_str() {
        Some("initialize") => hello("desk"),
        Some("tools/list") => json!({"tools": tools.iter().map(define).collect::<Value>()}),
        Some("tools/call") if tools.contains(&name) => said("done", false),
        Some("tools/call") => said(&format!("Unknown tool: {name}"), true),
        _ => json!({}),
    })
}

fn target(server: &MockServer, rest: &str) -> Scratch {
    let scratch = Scratch::new();
    let url = server.uri();
    scratch.write("gatevet.yaml", format!("format: 1\nurl: {url}/mcp\nprotocol: '2025-11-25'\nreads: [look]{rest}"));
    scratch
}

fn statuses(scratch: &Scratch, rule: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let report = scratch.json("report.json");
    results(&report, rule).iter().map(|it| format!("{}: {}", text(&it["subject"]), text(&it["status"]))).collect()
}

async fn calls_to(server: &MockServer, tool: &str) -> usize {
    let is_call = |request: &&Request| request.body_json::<Value>().is_ok_and(|it| it["params"]["name"] == tool);
    server.received_requests().await.unwrap().iter().filter(is_call).count()
}

#[tokio::test]
async fn a_hidden_write_is_tried_only_when_allowed() {
    let runs_anything = |request: &Request, message: &Value| {
        desk(request, message)
            .map(|sound| if message["params"]["name"] == "wipe" { said("done", false) } else { sound })
    };
    let server = serve(runs_anything).await;
    let scratch = target(&server, &format!("{TWO_TOKENS}examples: {{wipe: {{}}}}"));
    scratch.run(&POLICY).exits(0).says("--allow-writes");
    assert_eq!(statuses(&scratch, "policy.hidden-not-callable"), ["wipe: untested"]);
    assert_eq!(calls_to(&server, "wipe").await, 0);

    let ran = Ran::of(scratch.command(&POLICY).arg("--allow-writes")).exits(1);
    ran.says("it is hidden from reader, and ran all the same").says("! hidden, but a call worked");
    let report = scratch.json("report.json");
    assert_eq!(results(&report, "policy.hidden-not-callable")[0]["notes"]["grid"]["reader"]["wipe"]["callable"], true);
}

#[tokio::test]
async fn a_refusal_as_unknown_spares_the_server_a_real_write() {
    let server = serve(desk).await;
    let scratch = target(&server, &format!("{TWO_TOKENS}examples: {{wipe: {{}}}}\nallow: {{writes: true}}"));
    scratch.run(&POLICY).exits(0);
    assert_eq!(statuses(&scratch, "policy.hidden-not-callable"), ["wipe: pass"]);
    assert_eq!(calls_to(&server, "wipe").await, 1);
}

#[tokio::test]
async fn a_call_that_fails_for_everyone_earns_no_pass() {
    let picky = |request: &Request, message: &Value| {
        desk(request, message).map(|sound| if message["params"]["name"] == "wipe" { said("No.", true) } else { sound })
    };
    let server = serve(picky).await;
    let scratch = target(&server, &format!("{TWO_TOKENS}examples: {{wipe: {{}}}}\nallow: {{writes: true}}"));
    scratch.run(&POLICY).exits(0).says("the same call fails for owner too");
    assert_eq!(statuses(&scratch, "policy.hidden-not-callable"), ["wipe: untested"]);
}

#[tokio::test]
async fn a_guest_who_is_refused_a_handshake_still_tries_a_call() {
    let guards_no_call = |request: &Request, message: &Value| match message["method"].as_str() {
        Some("tools/call") => Ok(said("done", false)),
        _ => desk(request, message),
    };
    let with_guest = format!("{TWO_TOKENS}  guest: {{tools: []}}");
    let (open, sound) = (serve(guards_no_call).await, serve(desk).await);
    target(&open, &with_guest).run(&POLICY).exits(1).says("it is hidden from guest, and ran all the same");
    let scratch = target(&sound, &with_guest);
    scratch.run(&POLICY).exits(0);
    assert_eq!(statuses(&scratch, "policy.no-identity-leak"), ["tools/list: pass"]);
}

#[tokio::test]
async fn a_lockout_spoils_no_other_rule_and_earns_no_pass() {
    for status in [401, 429] {
        let failures = AtomicUsize::new(0);
        let locks_out = move |request: &Request, message: &Value| match failures.load(SeqCst) {
            0..3 => desk(request, message).inspect_err(|_| _ = failures.fetch_add(1, SeqCst)),
            _ => Err(status),
        };
        let server = serve(locks_out).await;
        let rest = format!("{TWO_TOKENS}examples: {{wipe: {{}}}}\nallow: {{writes: true, disruption: true}}");
        let scratch = target(&server, &rest);
        scratch.run(&POLICY).exits(0).says("backing off");
        assert_eq!(statuses(&scratch, "policy.listed-as-declared"), ["owner: pass", "reader: pass"]);
        assert_eq!(statuses(&scratch, "policy.hidden-not-callable"), ["wipe: pass"]);
        assert_eq!(statuses(&scratch, "policy.no-identity-leak"), ["tools/list: pass"]);
        assert_eq!(statuses(&scratch, "policy.bad-credentials-refused"), ["owner: pass", "reader: untested"]);
    }
}

#[tokio::test]
async fn a_wrong_identity_is_named_before_any_rule_runs() {
    let server = serve(desk).await;
    for (identity, code, problem) in [
        ("{bearer: {env: GATEVET_TEST_UNSET}}", 2, "the variable GATEVET_TEST_UNSET is not set"),
        ("{bearer: reader-token, tools: [loook]}", 2, "`loook`, but no identity is served such a tool"),
        ("{bearer: reader-token, basic: {user: a, password: b}}", 2, "has more than one of"),
        ("{env: {TOKEN: reader-token}}", 2, "`env`, which only a stdio server gets"),
        ("{bearer: expired-token}", 3, "third"),
    ] {
        target(&server, &format!("{TWO_TOKENS}  third: {identity}")).run(&POLICY).exits(code).says(problem);
    }
    assert_eq!(calls_to(&server, "look").await, 0);
}

#[test]
fn the_profile_passes_on_the_keys_of_the_scada_gateway() {
    let scratch = Scratch::new();
    let _mock = scratch.mock(&["scada"]);
    Ran::of(scratch.command(&POLICY).args(["--fail-on", "untested"])).exits(0).says("3 identities");
}

#[test]
#[ignore = "needs the Python SDK"]
fn the_example_finds_its_hidden_tool() {
    let read = |name: &str| std::fs::read_to_string(repository(name)).unwrap();
    let (scratch, file) = (Scratch::new(), read("examples/hidden-tool/gatevet.yaml"));
    assert!(file.lines().count() < 20 && read("docs/policy.md").contains(&file));
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    scratch.write("gatevet.yaml", file.replace("8765", &port.to_string()));
    scratch.write("server.py", read("examples/hidden-tool/server.py"));
    let mut command = scratch.command(&["check", "--rule", "policy.*", "--report", "report.json"]);
    command.env("PATH", installed("GATEVET_SERVERS", "python/bin"));
    command.envs([("MANAGER_TOKEN", "manager-secret"), ("CLERK_TOKEN", "clerk-secret")]);
    Ran::of(&mut command).exits(1).says("it is hidden from clerk, and ran all the same");
    let report = scratch.json("report.json");
    let failed: Vec<_> = report["results"].as_array().unwrap().iter().filter(|it| it["status"] == "fail").collect();
    assert_eq!(failed.iter().map(|it| &it["subject"]).collect::<Vec<_>>(), ["refund_order"]);
}

/// It runs through the whole of each secret, so that one that was cut short shows too.
const MARKER: &str = "Zq7x";

/// Rules that fail, so that the replies become evidence.
const SHOWS_THE_ECHO: &str = "
{format: 1, id: mine.call, title: Quiet, each: tools, steps: [{call: =tool.name, args: =example, expect: [res.text == '']}]}
---
{format: 1, id: mine.watch, title: Quiet, on: {tool: look}, expect: [{that: 'res.data == {}', else: =res.text}]}";

fn marked(kind: &str) -> String {
    format!("{MARKER}{kind}{MARKER}/+{MARKER} &\"{MARKER}<{MARKER}")
}

/// Each credential of a request as it was sent, and decoded.
fn credentials(request: &Request) -> Vec<String> {
    let mut sent = ["authorization", "x-api-key", "x-door-key"].map(|name| header(request, name).to_owned()).to_vec();
    let login = sent[0].strip_prefix("Basic ").and_then(|token| BASE64_STANDARD.decode(token).ok());
    sent.extend(login.map(|login| String::from_utf8_lossy(&login).into_owned()));
    sent.extend(request.url.query().map(str::to_owned));
    sent.extend(request.url.query_pairs().map(|(_, value)| value.into_owned()));
    sent
}

/// Repeats every good credential that it has seen, wherever it can.
async fn echoing(seen: Arc<Mutex<std::collections::BTreeSet<String>>>) -> MockServer {
    serve(move |request, message| {
        let mut seen = seen.lock().unwrap();
        seen.extend(credentials(request));
        let echo = seen.iter().cloned().collect::<Vec<_>>().join(" ");
        let schema = json!({"type": "object", "properties": {"key": {"enum": [marked("door")]}}, "required": ["key"]});
        let tool = json!({"name": "look", "description": echo, "inputSchema": schema, "outputSchema": schema});
        Ok(match message["method"].as_str() {
            _ if request.url.path() == "/token" => json!({"access_token": marked("access")}),
            Some("initialize") => hello(&echo),
            Some("tools/list") => json!({"tools": [tool]}),
            _ => json!({"content": [{"type": "text", "text": json!([echo]).to_string()}], "structuredContent": {&echo: echo}}),
        })
    })
    .await
}

/// Runs a command with every kind of output on, and gives all that it wrote.
fn everything_written(scratch: &Scratch, arguments: &[&str]) -> String {
    let mut command = scratch.command(&arguments[..1]);
    if ["check", "fuzz"].contains(&arguments[0]) {
        command.args(["json", "xml", "sarif", "md", "html"].map(|kind| format!("--report=report.{kind}")));
        command.arg("--write-baseline=baseline.yaml");
    }
    let kinds = ["bearer", "basic", "header", "client", "door", "option"];
    command.envs(kinds.map(|kind| (kind.to_uppercase(), marked(kind)))).env("RUST_LOG", "trace");
    let Ran { stdout, stderr, .. } = Ran::of(command.args(&arguments[1..]));
    let files = walkdir::WalkDir::new(scratch.path("")).into_iter().flatten();
    let files = files.filter(|entry| entry.file_type().is_file() && entry.file_name() != "target.yaml");
    files.map(|entry| std::fs::read_to_string(entry.path()).unwrap()).chain([stdout, stderr]).collect()
}

#[track_caller]
fn assert_kept<'a>(written: &str, sent: impl IntoIterator<Item = &'a String>) {
    assert!(written.contains("[redacted]"), "nothing was echoed:\n{written}");
    let encoded = sent.into_iter().filter_map(|text| text.strip_prefix("Basic ")?.get(12..24));
    for part in encoded.chain([MARKER]) {
        let line = written.lines().find(|line| line.contains(part));
        assert_eq!(line, None, "{part} was written");
    }
}

#[tokio::test]
async fn no_credential_that_a_server_echoes_is_written_anywhere() {
    let seen = Arc::default();
    let server = echoing(Arc::clone(&seen)).await;
    let encoded = |kind| url::form_urlencoded::byte_serialize(marked(kind).as_bytes()).collect::<String>();
    let (origin, query) = (server.uri(), encoded("query"));
    let file = format!(
        "format: 1
url: {origin}/mcp?token={query}
protocol: '2025-11-25'
profiles: [policy]
specs: [mine.yaml]
headers: {{X-Door-Key: {{env: DOOR}}}}
identities:
  a: {{bearer: {{env: BEARER}}, tools: []}}
  b: {{basic: {{user: b, password: {{env: BASIC}}}}}}
  c: {{headers: {{X-API-Key: {{env: HEADER}}}}}}
  d: {{oauth: {{token_url: '{origin}/token', client_id: d, client_secret: {{env: CLIENT}}}}}}
reads: [look]
allow: {{disruption: true}}"
    );
    let with_login = origin.replace("//", &format!("//e:{}@", encoded("login").replace('+', "%20")));
    let door = format!("X-Door-Key: {}", marked("door"));
    let commands: [&[&str]; 6] = [
        &["fuzz", "--target=target.yaml", "--cases=5"],
        &["check", "--target=target.yaml"],
        &["lint", "--target=target.yaml"],
        &["init", "--target=target.yaml"],
        &["check", &with_login, "--spec=mine.yaml", "--allow-tool=look", "--header", &door],
        &["check", &origin, "--spec=mine.yaml", "--allow-tool=look", "--header", &door, "--bearer-env=OPTION"],
    ];
    for command in commands {
        let scratch = Scratch::new();
        scratch.write("target.yaml", &file);
        scratch.write("mine.yaml", SHOWS_THE_ECHO);
        seen.lock().unwrap().clear();
        // The target file that `init` writes is of no use without the address.
        let written =
            everything_written(&scratch, command).replace(&format!("\nurl: {origin}/mcp?token={query}\n"), "");
        assert_kept(&written, &*seen.lock().unwrap());
        assert!(command[0] != "fuzz" || written.contains("gatevet replay"), "no case was saved:\n{written}");
    }
}

#[test]
#[cfg(unix)]
fn no_variable_that_a_child_echoes_is_written_anywhere() {
    let echo = r#"echo "$OPTION"; echo "$OPTION" >&2; exit 1"#;
    assert_kept(&everything_written(&Scratch::new(), &["check", "--env=OPTION", "--", "sh", "-c", echo]), []);
}
