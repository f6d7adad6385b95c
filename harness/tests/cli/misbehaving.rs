//! Whatever a server does, a run ends promptly, in bounded memory, with a finding or a clear error.

use std::io::{self, Write};
use std::process::Stdio;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::fake::{Fake, Over, Turn, hang_up, reader};
use crate::support::{GATEVET, Ran, Scratch};

/// Far above what a run takes on a busy machine, and far below what a server would have it take.
const MOST_TIME: Duration = Duration::from_secs(90);
const MOST_MIB: u64 = 600;
const BOTH: [Over; 2] = [Over::Http, Over::Stdio];
const NOTICE: &str = r#"{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"x"}}"#;

const RULES: &str = "
format: 1
id: mine.call
title: A call succeeds
steps: [{call: probe, expect: [res.outcome == 'ok']}]
";

/// Runs gatevet under the caps. It has the built-in checks beside one rule that calls `probe`.
pub fn capped(scratch: &Scratch, words: &[&str]) -> Ran {
    let builtins = "strict-json duplicate-keys paging-ends survives-call answers-call".split(' ');
    let builtins = builtins.map(|name| format!("---\nformat: 1\nid: mine.{name}\ntitle: Built in\nbuiltin: {name}\n"));
    scratch.write("rules.yaml", builtins.fold(RULES.to_owned(), |rules, rule| rules + &rule));
    let file = |name| Stdio::from(std::fs::File::create(scratch.path(name)).unwrap());
    let words = [&words[..1], &["--spec", "rules.yaml", "--rule", "mine.*"], &words[1..]].concat();
    let (mut child, began) =
        (scratch.command(&words).stdout(file("out")).stderr(file("err")).spawn().unwrap(), Instant::now());
    loop {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let peak =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok());
        if began.elapsed() > MOST_TIME || peak.is_some_and(|kib: u64| kib > MOST_MIB << 10) {
            child.kill().unwrap();
            child.wait().unwrap();
            panic!("over a cap after {:?}, at {peak:?} KiB", began.elapsed());
        }
        if let Some(status) = child.try_wait().unwrap() {
            let ran = Ran { code: status.code(), stdout: scratch.read("out"), stderr: scratch.read("err") };
            assert!(!ran.stderr.contains("panicked") && ran.code.is_some(), "{ran:?}");
            return ran;
        }
        sleep(Duration::from_millis(10));
    }
}

type Misdeed = fn(&mut Turn) -> io::Result<bool>;

fn on_call(over: Over, misdeed: Misdeed) -> Fake {
    Fake::new(over, vec![reader("probe")], move |turn| Ok(turn.calls("probe") && misdeed(turn)?))
}

/// The run does not pass, and says why.
#[track_caller]
fn caught(over: Over, misdeed: Misdeed, timeout: &str, why: &str) {
    let ran = capped(&Scratch::new(), &on_call(over, misdeed).aim(&["check", "--timeout", timeout])).says(why);
    assert!(matches!(ran.code, Some(1 | 3)), "{ran:?}");
}

#[test]
fn no_answer() {
    BOTH.into_iter().for_each(|over| caught(over, |_| Ok(true), "3s", "no reply within"));
}

fn trickle(turn: &mut Turn) -> io::Result<bool> {
    turn.begin("application/json")?;
    loop {
        turn.out.write_all(b" ")?;
        sleep(Duration::from_secs(1));
    }
}

#[test]
fn a_byte_a_second_over_http() {
    caught(Over::Http, trickle, "3s", "no reply within");
}

#[test]
fn a_byte_a_second_over_stdio() {
    caught(Over::Stdio, trickle, "2s", "no longer answers");
}

#[test]
fn an_endless_line_or_body() {
    let endless = |turn: &mut Turn| turn.begin("application/json").and_then(|()| turn.for_ever("x"));
    BOTH.into_iter().for_each(|over| caught(over, endless, "60s", "limit of 32 MiB"));
}

#[test]
fn an_endless_event() {
    caught(
        Over::Http,
        |turn| {
            turn.begin("text/event-stream")
                .and_then(|()| turn.for_ever("data: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx\n"))
        },
        "60s",
        "limit of 32 MiB",
    );
}

#[test]
fn an_endless_event_stream() {
    caught(
        Over::Http,
        |turn| turn.begin("text/event-stream").and_then(|()| turn.for_ever(&format!("data: {NOTICE}\n\n"))),
        "3s",
        "no reply within",
    );
}

#[test]
fn a_flood_of_notifications() {
    caught(Over::Stdio, |turn| turn.for_ever(&format!("{NOTICE}\n")), "2s", "no longer answers");
}

#[test]
fn a_flood_of_stderr_does_no_harm() {
    let script = r#"yes flood >&2 & exec "$0" mock upstream --stdio"#;
    Scratch::new().run(&["lint", "--", "sh", "-c", script, GATEVET]).exits(0);
    let ran = capped(&Scratch::new(), &["check", "--timeout", "1s", "--", "sh", "-c", "yes flood >&2"]).exits(3);
    assert!(ran.stderr.len() < 5_000);
}

#[test]
fn endless_distinct_cursors() {
    for (over, are_pages_new, why) in [(Over::Http, false, "never ends"), (Over::Stdio, true, "10000 pages")] {
        let page = AtomicU32::new(0);
        let fake = Fake::new(over, vec![reader("probe")], move |turn| {
            let page = page.fetch_add(1, SeqCst);
            let name = if are_pages_new { format!("t{page}") } else { "probe".into() };
            Ok(turn.request["method"] == "tools/list"
                && turn.result(json!({"tools": [reader(&name)], "nextCursor": page.to_string()}))?)
        });
        assert_ne!(capped(&Scratch::new(), &fake.aim(&["check"])).says(why).code, Some(0));
    }
}

#[test]
fn a_reply_nested_100_000_deep() {
    let deep = |turn: &mut Turn| {
        turn.result_bytes(format!(r#"{{"content":{}{}}}"#, "[".repeat(100_000), "]".repeat(100_000)).as_bytes())
    };
    BOTH.into_iter().for_each(|over| caught(over, deep, "60s", "nested deeper"));
}

#[test]
fn invalid_utf8() {
    let latin = |turn: &mut Turn| turn.result_bytes(b"{\"content\":[{\"type\":\"text\",\"text\":\"caf\xe9\"}]}");
    BOTH.into_iter().for_each(|over| caught(over, latin, "60s", "not UTF-8"));
}

#[test]
fn duplicate_keys() {
    let twice = |turn: &mut Turn| turn.result_bytes(br#"{"content":[],"isError":true,"isError":false}"#);
    BOTH.into_iter().for_each(|over| caught(over, twice, "60s", "`isError` is repeated"));
}

#[test]
fn a_compressed_body_that_swells() {
    fn bomb(turn: &mut Turn) -> io::Result<bool> {
        let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
        member.write_all(&[b' '; 1 << 20])?;
        turn.http(200, "content-type: application/json\r\ncontent-encoding: gzip\r\n", &member.finish()?.repeat(2_000))
    }
    caught(Over::Http, bomb, "60s", "gzip");
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Fake::plain(Over::Http, vec![]);
    let location = format!("location: {}\r\n", elsewhere.url());
    let fake = Fake::new(Over::Http, vec![], move |turn| turn.http(307, &location, b""));
    capped(&Scratch::new(), &fake.aim(&["check", "--header", "X-API-Key: private"]))
        .exits(3)
        .says("follows no redirect");
    assert_eq!(elsewhere.received(), []);
}

#[test]
fn throttling_slows_the_run_and_a_lasting_one_is_an_error() {
    let refused_at = std::sync::OnceLock::new();
    let fake = Fake::new(Over::Http, vec![reader("probe")], move |turn| {
        let is_early = turn.calls("probe") && refused_at.get_or_init(Instant::now).elapsed() < Duration::from_secs(1);
        Ok(is_early && turn.http(429, "retry-after: 1\r\n", b"")?)
    });
    crate::check::check(&fake, "steps: [{call: probe, expect: [res.outcome == 'ok']}]").0.exits(0);
    assert_eq!(fake.calls("probe").len(), 2);
    caught(Over::Http, |turn| turn.http(429, "retry-after: 3600\r\n", b""), "60s", "HTTP 429");
}

#[test]
fn a_reset_in_mid_reply() {
    fn cut(turn: &mut Turn) -> io::Result<bool> {
        let head = if turn.head.is_empty() { "" } else { "HTTP/1.1 200 -\r\ncontent-length: 99\r\n\r\n" };
        write!(turn.out, "{head}{{\"jsonrpc\":\"2.0\",\"res").and_then(|()| hang_up())
    }
    caught(Over::Http, cut, "60s", "broke off");
    caught(Over::Stdio, cut, "60s", "the process ended");
}

#[test]
fn an_expired_session_is_renewed_but_expired_credentials_are_an_error() {
    let sessions = AtomicU32::new(0);
    let fake = Fake::new(Over::Http, vec![reader("probe")], move |turn| {
        if turn.request["method"] == "initialize" {
            let result = json!({"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "", "version": ""}});
            let headers =
                format!("content-type: application/json\r\nmcp-session-id: s{}\r\n", sessions.fetch_add(1, SeqCst));
            return turn.http(
                200,
                &headers,
                json!({"jsonrpc": "2.0", "id": turn.request["id"], "result": result}).to_string().as_bytes(),
            );
        }
        let has_expired =
            turn.head.contains("session-id: s0") && (turn.calls("probe") || turn.request["method"] == "ping");
        Ok(has_expired && turn.http(404, "", b"")?)
    });
    crate::check::check(&fake, "steps: [{call: probe, expect: [res.session == 's1']}]").0.exits(0);
    let fake = Fake::new(Over::Http, vec![reader("probe")], |turn| {
        Ok((turn.calls("probe") || turn.request["method"] == "ping") && turn.http(401, "", b"")?)
    });
    crate::check::check(&fake, "steps: [{call: probe, expect: [res.outcome == 'refused']}]")
        .0
        .exits(3)
        .says("no longer accepts");
}

#[test]
fn no_process_is_left_behind() {
    let scratch = Scratch::new();
    let script = r#"trap '' TERM; sleep 600 & echo $! $$ >>pids; "$0" mock upstream --stdio; exec sleep 600"#;
    scratch.run(&["lint", "--", "sh", "-c", script, GATEVET]).exits(0);
    capped(
        &scratch,
        &["check", "--timeout", "300ms", "--", "sh", "-c", "trap '' TERM; sleep 600 & echo $! $$ >>pids; wait"],
    )
    .exits(3);
    let lives =
        |pid: &str| std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "));
    let began = Instant::now();
    while scratch.read("pids").split_whitespace().any(lives) {
        assert!(began.elapsed() < Duration::from_secs(20), "still there: {}", scratch.read("pids"));
        sleep(Duration::from_millis(10));
    }
}

#[test]
fn terminal_escapes_stay_text() {
    let name = "probe\x1b]0;owned\x07\u{9b}2J\r\u{202e}";
    let fake = Fake::new(Over::Http, vec![reader("probe"), reader(name)], move |turn| {
        Ok(turn.calls("probe") && turn.refuse(name)?)
    });
    let scratch = Scratch::new();
    for ran in [
        capped(&scratch, &fake.aim(&["check", "-v"])),
        scratch.run(&fake.aim(&["check"])),
        scratch.run(&fake.aim(&["fuzz", "--cases", "3"])),
    ] {
        let said = ran.stdout + &ran.stderr;
        assert!(said.contains("owned") && !said.contains(['\x1b', '\x07', '\u{9b}', '\r', '\u{202e}']), "{said}");
    }
}

fn with_schema(name: &str, schema: Value) -> Value {
    let mut tool = reader(name);
    (tool["inputSchema"], tool["outputSchema"]) = (schema.clone(), schema);
    tool
}

#[test]
fn schemas_that_are_recursive_exponential_or_slow() {
    let doubling =
        (0..60).map(|n| (format!("d{n}"), json!({"allOf": vec![json!({"$ref": format!("#/$defs/d{}", n + 1)}); 2]})));
    let doubling: Value = doubling.chain([("d60".to_owned(), json!({"type": "object"}))]).collect();
    let slow = json!({"type": "string", "pattern": "^(?=a)(a+)+\\1$", "minLength": 60});
    let tools = vec![
        reader("probe"),
        with_schema("endless", json!({"type": "object", "properties": {"a": {"$ref": "#"}}, "required": ["a"]})),
        with_schema("circular", json!({"type": "object", "allOf": [{"$ref": "#"}]})),
        with_schema("doubling", json!({"type": "object", "$ref": "#/$defs/d0", "$defs": doubling})),
        with_schema("slow", json!({"type": "object", "properties": {"a": slow}})),
    ];
    let fake = Fake::new(Over::Stdio, tools, |turn| {
        Ok(turn.calls("slow")
            && turn.result(json!({"content": [], "structuredContent": {"a": "a".repeat(80) + "!"}}))?)
    });
    for command in ["check", "fuzz"] {
        let scratch = Scratch::new();
        capped(&scratch, &fake.aim(&[command, "--rule", "tools.*", "--report", "r.json"]));
        let report = scratch.json("r.json");
        let results = report["results"].as_array().unwrap();
        assert!(report["verdict"] != "pass" && !fake.calls("probe").is_empty());
        assert!(
            results.iter().any(|result| result["subject"] == "endless" && result["status"] == "untested"),
            "{command}"
        );
    }
}

#[test]
fn a_result_that_would_take_for_ever_to_validate_is_no_finding() {
    let branch = |name: &str| json!({"properties": {"a": {"$ref": "#"}}, "required": [name]});
    let (mut forking, mut slow) = (reader("probe"), reader("slow"));
    forking["outputSchema"] = json!({"type": "object", "oneOf": [branch("a"), branch("b"), {"maxProperties": 0}]});
    slow["outputSchema"] = json!({"type": "object", "properties": {"a": {"pattern": "^(?=a)((a+)+b\\1|a+!)$"}}});
    let fake = Fake::new(Over::Stdio, vec![forking, slow], |turn| {
        let deep = (0..100).fold(json!({}), |inner, _| json!({"a": inner}));
        let content = if turn.calls("slow") { json!({"a": "a".repeat(80) + "!"}) } else { deep };
        Ok((turn.calls("probe") || turn.calls("slow"))
            && turn.result(json!({"content": [], "structuredContent": content}))?)
    });
    capped(&Scratch::new(), &fake.aim(&["check", "--rule", "tools.output-matches-schema"])).exits(0);
    assert!(!fake.calls("slow").is_empty());
}
