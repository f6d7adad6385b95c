//! A server whose tools have any names, and which can be broken and mended between runs.

use std::io;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::json;

use crate::fake::{Fake, Over, Turn, reader};
use crate::support::{Ran, Scratch};

pub const HOSTILE: &str = "</script><img src=x>";

pub struct Shop {
    pub scratch: Scratch,
    server: Fake,
    broken: Arc<Mutex<Vec<String>>>,
}

impl Shop {
    /// Each of the rules `shop.rule-N` asks each tool to say `ok`. A broken tool says its own name.
    pub fn open(tools: &[&str], rules: usize) -> Self {
        let broken = Arc::<Mutex<Vec<String>>>::default();
        let state = Arc::clone(&broken);
        let server =
            Fake::new(Over::Http, tools.iter().copied().map(reader).collect(), move |turn| answer(turn, &state.lock()));
        let scratch = Scratch::new();
        scratch.write("rules.yaml", (0..rules).map(rule).collect::<String>());
        let target = json!({"format": 1, "url": server.url(), "specs": ["rules.yaml"], "allow": {"tools": "*"}});
        scratch.write("gatevet.yaml", target.to_string());
        Self { scratch, server, broken }
    }

    pub fn url(&self) -> &str {
        self.server.url()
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

fn answer(turn: &mut Turn, broken: &[String]) -> io::Result<bool> {
    match turn.request["method"].as_str() {
        Some("initialize") => {
            let server = json!({"name": format!("shop {HOSTILE}"), "version": "1.0"});
            turn.result(json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": server}))
        }
        Some("tools/call") => {
            let text = broken.iter().find(|tool| turn.calls(tool)).map_or("ok", String::as_str);
            turn.result(json!({"content": [{"type": "text", "text": text}]}))
        }
        _ => Ok(false),
    }
}
