//! What `gatevet mock upstream` takes.

use serde_json::{Value, json};

use super::{MIB, ends_at, nested, padded};
use crate::peer::{PING, Peer, http, open_session, scripted};
use crate::support::Scratch;

#[test]
fn size_and_nesting_of_a_message() {
    let scratch = Scratch::new();
    let mock = scratch.mock(&["upstream"]);
    let session = open_session(&mock.url, "2025-11-25");
    let is_served = |body: &[u8]| http("POST", &mock.url, &session, body).starts_with("HTTP/1.1 200");
    ends_at(16 * MIB, |bytes| is_served(&padded(PING, bytes)));
    ends_at(127, |depth| {
        is_served(PING.replace('}', &format!(r#","params":{{"a":{}}}}}"#, nested(depth - 2))).as_bytes())
    });
}

#[test]
fn messages_in_a_batch() {
    let scratch = Scratch::new();
    let mock = scratch.mock(&["upstream"]);
    let session = open_session(&mock.url, "2025-03-26");
    ends_at(1024, |count| {
        let batch: Value = (0..count).map(|id| json!({"jsonrpc": "2.0", "id": id, "method": "ping"})).collect();
        let reply = http("POST", &mock.url, &session, batch.to_string().as_bytes());
        assert_eq!(reply.contains("-32600"), !reply.contains("result"));
        reply.matches("result").count() == count
    });
}

#[test]
fn requests_in_flight() {
    let mut peer = Peer::start(&mut Scratch::new().command(&["mock", "upstream", "--stdio"]));
    let slow = json!({"name": "mirror_reply", "arguments": scripted(json!({"delay_ms": 60_000}))});
    let mut held = 0;
    ends_at(4096, |count| {
        for id in std::mem::replace(&mut held, count - 1)..count - 1 {
            peer.send(
                json!({"jsonrpc": "2.0", "id": format!("s{id}"), "method": "tools/call", "params": slow}).to_string(),
            );
        }
        peer.request("ping", json!({}))["error"].is_null()
    });
}

#[test]
fn sessions() {
    let scratch = Scratch::new();
    let mock = scratch.mock(&["upstream"]);
    let (oldest, mut open) = (open_session(&mock.url, "2025-11-25"), 1);
    ends_at(4096, |count| {
        (std::mem::replace(&mut open, count)..count).for_each(|_| drop(open_session(&mock.url, "2025-11-25")));
        http("POST", &mock.url, &oldest, PING.as_bytes()).starts_with("HTTP/1.1 200")
    });
}
