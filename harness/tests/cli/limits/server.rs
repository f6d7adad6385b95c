//! What the harness takes from a server.

use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::sleep;
use std::time::Duration;

use gatevet::wire::limits::{
    IDLE_PAGES, KEPT_MESSAGES, LISTING_BYTES, MESSAGE_BYTES, NESTING, PAGES, SERVER_REQUESTS, STDERR_BYTES,
};
use serde_json::{Value, json};

use super::{CALL, ends_at};
use crate::check::{check, check_with};
use crate::fake::{Fake, Over, hang_up, reader};
use crate::support::{Ran, Scratch};

fn replying(over: Over, result: String) -> Ran {
    let fake = Fake::new(over, vec![reader("probe")], move |turn| {
        Ok(turn.calls("probe") && turn.result_bytes(result.as_bytes())?)
    });
    check_with(&Scratch::new(), CALL, &fake.aim(&["--timeout", "2m"])).0
}

#[test]
fn message_size() {
    let envelope = r#"{"jsonrpc":"2.0","id":100004,"result":{"a":""}}"#.len();
    let of_size = |bytes: usize| format!(r#"{{"a":"{}"}}"#, "x".repeat(bytes - envelope));
    for over in [Over::Http, Over::Stdio] {
        replying(over, of_size(MESSAGE_BYTES)).exits(0);
        replying(over, of_size(MESSAGE_BYTES + 1)).exits(3).says("limit of 32 MiB");
    }
}

#[test]
fn message_nesting() {
    let of_depth = |depth: usize| format!(r#"{{"a":{}{}}}"#, "[".repeat(depth - 2), "]".repeat(depth - 2));
    replying(Over::Http, of_depth(NESTING)).exits(0);
    replying(Over::Http, of_depth(NESTING + 1)).exits(3).says("limit of 127");
}

/// Lists `pages` pages, and checks that the last one's tool is seen.
fn listing(pages: usize, page: impl Fn(usize) -> Value + Send + Sync + 'static) -> Ran {
    let fake = Fake::new(Over::Stdio, vec![reader("probe")], move |turn| {
        let number = turn.request["params"]["cursor"].as_str().map_or(1, |cursor| cursor.parse().unwrap());
        let is_early = turn.request["method"] == "tools/list" && number < pages;
        Ok(is_early && turn.result(json!({"tools": page(number), "nextCursor": (number + 1).to_string()}))?)
    });
    check_with(&Scratch::new(), CALL, &fake.aim(&["--timeout", "2m"])).0
}

#[test]
fn pages_of_a_listing() {
    let page = |number| json!([{"name": format!("t{number}")}]);
    listing(PAGES, page).says("1 passed");
    listing(PAGES + 1, page).exits(3).says("10000 pages");
}

#[test]
fn empty_pages_in_a_row() {
    listing(IDLE_PAGES, |_| json!([])).says("1 passed");
    listing(IDLE_PAGES + 1, |_| json!([])).says("1 untested");
}

#[test]
fn bytes_of_a_listing() {
    let page = |number| json!([{"name": format!("t{number}"), "description": "x".repeat(LISTING_BYTES / 4 - 200)}]);
    let lint = |pages| {
        let fake = Fake::new(Over::Http, vec![], move |turn| {
            let number = turn.request["params"]["cursor"].as_str().map_or(1, |cursor| cursor.parse().unwrap());
            let is_early = turn.request["method"] == "tools/list" && number <= pages;
            Ok(is_early && turn.result(json!({"tools": page(number), "nextCursor": (number + 1).to_string()}))?)
        });
        Scratch::new().run(&fake.aim(&["init", "--timeout", "2m"]))
    };
    lint(4).exits(0);
    lint(5).exits(3).says("64 MiB");
}

fn chatty(message: &'static str, times: usize) -> Fake {
    Fake::new(Over::Stdio, vec![reader("probe")], move |turn| {
        if turn.calls("probe") {
            turn.out.write_all(format!("{message}\n").repeat(times).as_bytes())?;
        }
        // The client's answers need none.
        Ok(turn.request.get("result").is_some())
    })
}

#[test]
fn notifications_that_are_kept() {
    for sent in [KEPT_MESSAGES, KEPT_MESSAGES + 1] {
        let rule = CALL.replace("res.outcome == 'ok'", &format!("size(res.notifications) == {KEPT_MESSAGES}"));
        check(&chatty(r#"{"jsonrpc":"2.0","method":"notifications/x"}"#, sent), &rule).0.exits(0);
    }
}

#[test]
fn server_requests_that_are_answered() {
    for sent in [SERVER_REQUESTS, SERVER_REQUESTS + 1] {
        let fake = chatty(r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#, sent);
        check(&fake, CALL).0.exits(0);
        assert_eq!(fake.received().iter().filter(|(_, body)| body.get("result").is_some()).count(), SERVER_REQUESTS);
    }
}

#[test]
fn stderr_that_is_shown() {
    let dying = |bytes: usize| {
        Scratch::new().run(&["lint", "--", "sh", "-c", &format!("printf 'fir%s\\n%0{}d' st 0 >&2", bytes - 6)]).stderr
    };
    assert!(dying(STDERR_BYTES - 1).contains("first") && !dying(STDERR_BYTES + 1).contains("irst"));
}

#[test]
fn tries_after_429() {
    let throttling = |times| {
        let tries = AtomicUsize::new(0);
        let fake = Fake::new(Over::Http, vec![reader("probe")], move |turn| {
            Ok(turn.calls("probe")
                && tries.fetch_add(1, SeqCst) < times
                && turn.http(429, "retry-after: 0\r\n", b"")?)
        });
        check(&fake, CALL).0
    };
    throttling(7).exits(0);
    throttling(8).exits(3).says("HTTP 429");
}

#[test]
fn restarts_of_a_server_that_keeps_dying() {
    let dying = |times: usize| {
        let fake =
            Fake::new(Over::Stdio, vec![], |turn| if turn.request["method"] == "die" { hang_up() } else { Ok(false) });
        check(&fake, &format!("each: =lists.range({times})\nalone: true\nsteps: [{{rpc: die, expect: ['true']}}]"))
            .0
            .stdout
    };
    assert!(!dying(25).contains("cut short") && dying(26).contains("restarted 25 times"));
}

#[test]
fn longest_retry_after() {
    let throttling = |seconds: u64| {
        let asked = format!("retry-after: {seconds}\r\n");
        Fake::new(Over::Http, vec![], move |turn| turn.http(429, &asked, b""))
    };
    Scratch::new().run(&throttling(61).aim(&["lint"])).exits(3).says("HTTP 429");
    let (fake, scratch) = (throttling(60), Scratch::new());
    let mut waiting = scratch.command(&fake.aim(&["lint"])).stdout(Stdio::null()).spawn().unwrap();
    while fake.received().is_empty() {
        sleep(Duration::from_millis(10));
    }
    sleep(Duration::from_secs(1));
    let ended = waiting.try_wait().unwrap();
    waiting.kill().and_then(|()| waiting.wait()).unwrap();
    assert_eq!((ended, fake.received().len()), (None, 1));
}

#[test]
fn time_for_a_reply_and_thrice_that_for_a_start() {
    let slow = |over, method: &'static str, timeout| {
        let fake = Fake::new(over, vec![reader("probe")], move |turn| {
            sleep(Duration::from_secs(if turn.request["method"] == method { 2 } else { 0 }));
            Ok(false)
        });
        check_with(&Scratch::new(), CALL, &fake.aim(&["--timeout", timeout])).0
    };
    slow(Over::Http, "tools/call", "20s").exits(0);
    slow(Over::Http, "tools/call", "1900ms").says("no reply within");
    slow(Over::Stdio, "initialize", "1900ms").exits(0);
    slow(Over::Stdio, "initialize", "600ms").exits(3).says("no reply within");
}

#[test]
fn characters_that_a_report_shows() {
    let fake = Fake::plain(Over::Http, vec![reader("probe")]);
    let frame = r#"{"jsonrpc":"2.0","id":100004,"method":"tools/call","params":{"arguments":{"a":""},"name":"probe"}}"#;
    ends_at(4_000, |length| {
        let text = "x".repeat(length - frame.len());
        let (_, result) = check(&fake, &format!("steps: [{{call: probe, args: {{a: {text}}}, expect: ['false']}}]"));
        result["evidence"]["exchanges"][0]["request"].as_str().unwrap().ends_with("}}")
    });
    ends_at(1_000, |length| {
        let (_, result) =
            check(&fake, &format!("steps: [{{expect: [{{that: 'false', else: {}}}]}}]", "x".repeat(length)));
        result["message"].as_str().unwrap().ends_with('x')
    });
}
