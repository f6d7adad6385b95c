//! What `gatevet mock aggregator` takes.

use serde_json::{Value, json};

use super::{MIB, ends_at};
use crate::aggregator::{INVOKE, gateway, upstream};
use crate::fake::{Fake, Over, reader};
use crate::peer::{Peer, scripted};
use crate::support::Scratch;

fn in_front_of(fake: &Fake) -> Peer {
    gateway(&Scratch::new(), json!({"a": {"type": "remote", "url": fake.url()}}))
}

#[test]
fn servers() {
    let scratch = Scratch::new();
    ends_at(256, |count| {
        let idle = json!({"type": "local", "command": ["absent"], "enabled": false});
        scratch
            .write("servers.json", (0..count).map(|n| (format!("s{n}"), idle.clone())).collect::<Value>().to_string());
        let said = scratch.run(&["mock", "aggregator", "--stdio", "--config", "servers.json"]).stderr;
        !said.contains("256 servers")
    });
}

/// Whether an upstream is served that lists this page so many times.
fn lists(pages: usize, tools: Vec<Value>) -> bool {
    let fake = Fake::new(Over::Http, vec![], move |turn| {
        let number = turn.request["params"]["cursor"].as_str().map_or(1, |cursor| cursor.parse().unwrap());
        let next = (number < pages).then(|| (number + 1).to_string());
        Ok(turn.request["method"] == "tools/list" && turn.result(json!({"tools": tools, "nextCursor": next}))?)
    });
    let described = in_front_of(&fake).call("gateway.describe", json!({"id": "a::t"}));
    assert!(described["name"] == "t" || described.to_string().contains("lists over"), "{described}");
    described["name"] == "t"
}

#[test]
fn tools_and_pages_of_one_server() {
    ends_at(100_000, |tools| lists(1, vec![json!({"name": "t"}); tools]));
    ends_at(10_000, |pages| lists(pages, vec![json!({"name": "t"})]));
}

#[test]
fn message_from_an_upstream() {
    let fake = Fake::new(Over::Http, vec![reader("t")], |turn| {
        let Some(bytes) = turn.arguments()["bytes"].as_u64() else { return Ok(false) };
        let reply = json!({"jsonrpc": "2.0", "id": turn.request["id"], "result": {"content": []}});
        turn.http(200, "content-type: application/json\r\n", &super::padded(&reply.to_string(), bytes as usize))
    });
    let mut gateway = in_front_of(&fake);
    ends_at(16 * MIB, |bytes| gateway.call(INVOKE, json!({"id": "a::t", "args": {"bytes": bytes}}))["error"].is_null());
}

#[test]
fn queued_jobs() {
    let mut gateway = gateway(&Scratch::new(), json!({"a": upstream()}));
    let job = json!({"id": "a::mirror_reply", "args": scripted(json!({"ticket": "t", "delay_ms": 60_000}))});
    let answers: Vec<_> = (0..260).map(|_| gateway.call("gateway.invoke_async", job.clone())).collect();
    assert_eq!(answers.iter().position(|answer| answer["error"] == "The job queue is full"), Some(3 + 256));
    gateway.call(INVOKE, json!({"id": "a::mirror_reply", "args": scripted(json!({"release": ["t"]}))}));
    let last = json!({"jobId": answers[258]["jobId"]});
    gateway.call_until("gateway.invoke_status", last, |job| job["status"] == "completed");
}

#[test]
fn finished_jobs() {
    let fake = Fake::plain(Over::Http, vec![reader("t")]);
    let (mut gateway, mut jobs) = (in_front_of(&fake), Vec::new());
    ends_at(200, |count| {
        while jobs.len() < count {
            let job =
                json!({"jobId": gateway.call("gateway.invoke_async", json!({"id": "a::t", "args": {}}))["jobId"]});
            gateway.call_until("gateway.invoke_status", job.clone(), |job| job["status"] == "completed");
            jobs.push(job);
        }
        gateway.call("gateway.invoke_status", jobs[0].clone())["status"] == "completed"
    });
}

#[test]
fn words_of_a_query() {
    let mut gateway = gateway(&Scratch::new(), json!({"a": upstream()}));
    ends_at(32, |words| {
        gateway.call("gateway.search", json!({"query": "qqqq ".repeat(words - 1) + "greet"}))["found"] != 0
    });
}
