//! What `gatevet mock relay` takes.

use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use super::{MIB, ends_at, padded};
use crate::fake::{Fake, Over};
use crate::peer::{PING, Peer, http, open_session};
use crate::support::{Ran, Scratch};

#[test]
fn message_size() {
    let (fake, scratch) = (Fake::plain(Over::Http, vec![]), Scratch::new());
    let relay = scratch.mock(&fake.aim(&["relay"]));
    ends_at(16 * MIB, |bytes| http("POST", &relay.url, "", &padded(PING, bytes)).starts_with("HTTP/1.1 200"));
}

#[test]
fn sessions_with_a_process() {
    let (fake, scratch) = (Fake::plain(Over::Stdio, vec![]), Scratch::new());
    let relay = scratch.mock(&fake.aim(&["relay"]));
    ends_at(32, |count| {
        let sessions: Vec<_> = (0..count).map(|_| open_session(&relay.url, "2025-11-25")).collect();
        http("POST", &relay.url, &sessions[0], PING.as_bytes()).starts_with("HTTP/1.1 200")
    });
}

#[test]
fn requests_in_flight() {
    let fake = Fake::new(Over::Http, vec![], |turn| Ok(turn.calls("silent")));
    let mut client = Peer::start(&mut Scratch::new().command(&fake.aim(&["mock", "relay", "--stdio"])));
    for id in 1000..1513 {
        client.send(
            json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": "silent"}}).to_string(),
        );
    }
    assert!((0..600).any(|_| {
        sleep(Duration::from_millis(100));
        fake.calls("silent").len() >= 512
    }));
    sleep(Duration::from_millis(300));
    assert_eq!(fake.calls("silent").len(), 512);
}

#[test]
fn time_for_replies_once_stdin_has_ended() {
    let scratch = Scratch::new();
    scratch.write("input", format!("{PING}\n"));
    let replied_after = |seconds: &str| {
        let server = r#"exec 2>&-; read -r line; sleep "$0"; echo '{"jsonrpc":"2.0","id":1,"result":{}}'"#;
        let mut relay = scratch.command(&["mock", "relay", "--stdio", "--", "sh", "-c", server, seconds]);
        Ran::of(relay.stdin(std::fs::File::open(scratch.path("input")).unwrap())).stdout.contains("result")
    };
    assert!(replied_after("0.3") && !replied_after("10"));
}
