//! A server whose tools have any names, and which can be broken and mended between runs.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use wiremock::matchers::method;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::support::{Ran, Scratch};

pub const HOSTILE: &str = "</script><img src=x>";

pub struct Shop {
    pub scratch: Scratch,
    server: MockServer,
    broken: Arc<Mutex<Vec<String>>>,
}

impl Shop {
    /// Each of the rules `shop.rule-N` asks each tool to say `ok`. A broken tool says its own name.
    pub fn open(tools: &[&str], rules: usize) -> Self {
        let annotations = json!({"readOnlyHint": true, "openWorldHint": false});
        let tool = |name| json!({"name": name, "inputSchema": {"type": "object"}, "annotations": annotations});
        let tools: Value = tools.iter().map(tool).collect();
        let broken = Arc::<Mutex<Vec<String>>>::default();
        let state = Arc::clone(&broken);
        let answer = move |request: &Request| answer(&request.body_json().unwrap_or_default(), &tools, &state.lock());
        let server = tokio::runtime::Runtime::new().unwrap().block_on(async {
            let server = MockServer::builder().disable_request_recording().start().await;
            Mock::given(method("POST")).respond_with(answer).mount(&server).await;
            server
        });
        let scratch = Scratch::new();
        scratch.write("rules.yaml", (0..rules).map(rule).collect::<String>());
        let target = json!({"format": 1, "url": server.uri(), "specs": ["rules.yaml"], "allow": {"tools": "*"}});
        scratch.write("gatevet.yaml", target.to_string());
        Self { scratch, server, broken }
    }

    pub fn url(&self) -> String {
        self.server.uri()
    }

    /// Breaks these tools, and mends the others.
    pub fn break_only(&self, tools: &[&str]) {
        *self.broken.lock() = tools.iter().map(ToString::to_string).collect();
    }

    pub fn check(&self, options: &[&str]) -> Ran {
        self.scratch.run(&[&["check", "--rule", "shop.*"], options].concat())
    }
}

fn rule(number: usize) -> String {
    format!(
        "---
format: 1
id: shop.rule-{number}
title: Every tool says ok
why: Callers wait for that word.
fix: Say ok.
each: tools
steps: [{{call: =tool.name, args: {{}}, expect: [res.text == 'ok']}}]
"
    )
}

fn answer(message: &Value, tools: &Value, broken: &[String]) -> ResponseTemplate {
    let Some(id) = message.get("id") else { return ResponseTemplate::new(202) };
    let server = json!({"name": format!("shop {HOSTILE}"), "version": "1.0"});
    let (key, value) = match message["method"].as_str().unwrap_or_default() {
        "initialize" => {
            ("result", json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": server}))
        }
        "ping" => ("result", json!({})),
        "tools/list" => ("result", json!({"tools": tools})),
        "tools/call" => {
            let text = broken.iter().find(|tool| message["params"]["name"] == **tool).map_or("ok", String::as_str);
            ("result", json!({"content": [{"type": "text", "text": text}]}))
        }
        _ => ("error", json!({"code": -32601, "message": "no such method"})),
    };
    ResponseTemplate::new(200).set_body_json(json!({"jsonrpc": "2.0", "id": id, key: value}))
}
