//! The harness's limits in `docs/limits.md`, each from both sides.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use gatevet::files::MAX_FILE_BYTES;
use gatevet::wire::limits::{
    IDLE_PAGES, KEPT_MESSAGES, LISTING_BYTES, MESSAGE_BYTES, NESTING, PAGES, SERVER_REQUESTS, STDERR_BYTES,
};
use serde_json::{Value, json};

use crate::check::{check, check_with};
use crate::fake::{Fake, Over, hang_up, reader};
use crate::support::{Ran, Scratch};

const CALL: &str = "steps: [{call: probe, expect: [res.outcome == 'ok']}]";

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
fn cases_of_a_rule() {
    let fake = Fake::plain(Over::Http, vec![reader("probe")]);
    check(&fake, &format!("cases: 100000\n{CALL}")).0.exits(0);
    check(&fake, &format!("cases: 100001\n{CALL}")).0.exits(3).says("from 1 to 100000");
}

#[test]
fn file_size() {
    let scratch = Scratch::new();
    let of_size = |bytes: u64| {
        scratch.write("tools.json", reader("look").to_string().replacen('{', "[{", 1) + "]");
        let mut text = scratch.read("tools.json");
        text.extend(std::iter::repeat_n(' ', bytes as usize - text.len()));
        scratch.write("tools.json", text);
        scratch.run(&["lint", "--tools", "tools.json"])
    };
    of_size(MAX_FILE_BYTES).exits(0);
    of_size(MAX_FILE_BYTES + 1).exits(2).says("limit of 64 MiB");
}

#[test]
fn yaml_nesting_documents_and_aliases() {
    let scratch = Scratch::new();
    let loading = |text: String| {
        scratch.write("rules.yaml", text);
        scratch.run(&["rules", "mine", "--spec", "rules.yaml"])
    };
    let rule = |id: usize, value: &str| {
        format!("---\nformat: 1\nid: mine.r{id}\ntitle: T\nlet: {{v: {value}}}\nsteps: [{{expect: ['true']}}]\n")
    };
    let nested = |depth: usize| rule(0, &("[".repeat(depth - 2) + &"]".repeat(depth - 2)));
    loading(nested(64)).exits(0);
    loading(nested(65)).exits(2).says("rules.yaml:5");
    loading((0..1024).map(|id| rule(id, "1")).collect()).exits(0);
    loading((0..1025).map(|id| rule(id, "1")).collect()).exits(2).says("rules.yaml");
    let doubling: String = (1..40).map(|n| format!(", &a{n} [*a{0}, *a{0}]", n - 1)).collect();
    loading(rule(0, &format!("[&a0 1{doubling}]"))).exits(2).says("rules.yaml");
    loading(rule(0, &format!("'={}1{}'", "[".repeat(30), "]".repeat(30)))).exits(0);
    loading(rule(0, &format!("'={}1{}'", "[".repeat(33), "]".repeat(33)))).exits(2).says("rules.yaml:5");
    loading(rule(0, &format!("'=[{}]'", "1,".repeat(1_999)))).exits(0);
    loading(rule(0, &format!("'=[{}]'", "1,".repeat(2_000)))).exits(2).says("rules.yaml:5");
}
