//! The headers that route a request: its session's, or from revision 2026-07-28 on those that repeat its body.

use std::collections::HashMap;

use axum::http::{HeaderMap, HeaderName, HeaderValue};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use parking_lot::Mutex;
use serde_json::Value;

use super::exchange::{SESSION, VERSION};
use super::json;

const ENCODED: &str = "=?base64?";

/// An argument that its schema marks with `x-mcp-header`.
struct Marked {
    header: String,
    path: Vec<String>,
}

/// The marked arguments of each tool that has been listed through the relay.
#[derive(Default)]
pub(super) struct Routing(Mutex<HashMap<String, Vec<Marked>>>);

impl Routing {
    /// Takes note of a `tools/list` response.
    pub fn learn(&self, response: &[u8]) {
        let tools = json::get(response, &["result", "tools"]).and_then(|tools| serde_json::from_str(tools).ok());
        let tools: Vec<Value> = tools.unwrap_or_default();
        let marks = |tool: &Value| Some((tool["name"].as_str()?.to_owned(), marked(&tool["inputSchema"], &[])));
        self.0.lock().extend(tools.iter().filter_map(marks));
    }

    /// The headers that a request must have, with their plain values.
    pub fn headers(&self, request: &[u8]) -> Vec<(String, String)> {
        let method = json::method(request);
        let name = match method.as_deref() {
            Some("tools/call" | "prompts/get") => json::string(request, &["params", "name"]),
            Some("resources/read") => json::string(request, &["params", "uri"]),
            _ => None,
        };
        let tools = self.0.lock();
        let called = name.as_ref().filter(|_| method.as_deref() == Some("tools/call")).and_then(|name| tools.get(name));
        let arguments = called.into_iter().flatten().map(|Marked { header, path }| {
            let path: Vec<&str> = ["params", "arguments"].into_iter().chain(path.iter().map(String::as_str)).collect();
            let scalar = json::get(request, &path).filter(|text| *text != "null" && !text.starts_with(['{', '[']));
            (header.as_str(), json::string(request, &path).or(scalar.map(str::to_owned)))
        });
        let fixed = [(VERSION, json::string(request, json::REVISION)), ("mcp-method", method), ("mcp-name", name)];
        fixed.into_iter().chain(arguments).filter_map(|(header, value)| Some((header.to_owned(), value?))).collect()
    }
}

fn marked(schema: &Value, path: &[String]) -> Vec<Marked> {
    let own = schema["x-mcp-header"].as_str();
    let own = own.map(|name| Marked { header: format!("mcp-param-{name}"), path: path.to_vec() });
    let properties = schema["properties"].as_object().into_iter().flatten();
    let below = properties.flat_map(|(key, property)| marked(property, &[path, std::slice::from_ref(key)].concat()));
    own.into_iter().chain(below).collect()
}

fn encode(value: &str) -> String {
    let is_plain = value.bytes().all(|byte| matches!(byte, b' '..=b'~')) && value.trim() == value;
    if is_plain && !value.starts_with(ENCODED) {
        return value.to_owned();
    }
    format!("{ENCODED}{}?=", BASE64_STANDARD.encode(value))
}

/// The headers that a client of Streamable HTTP owes with each message.
#[derive(Default)]
pub(crate) struct ClientHeaders {
    /// Those that the handshake agreed on.
    session: Mutex<HeaderMap>,
    routing: Routing,
}

impl ClientHeaders {
    pub fn headers(&self, line: &[u8]) -> HeaderMap {
        let stands_alone = json::get(line, json::REVISION).is_some();
        let is_opening = stands_alone || json::method(line).as_deref() == Some("initialize");
        let mut headers = if is_opening { HeaderMap::new() } else { self.session.lock().clone() };
        headers.insert("accept", HeaderValue::from_static("application/json, text/event-stream"));
        headers.insert("content-type", HeaderValue::from_static("application/json"));
        if stands_alone {
            let header = |(name, value): (String, String)| {
                Some((HeaderName::try_from(name).ok()?, HeaderValue::try_from(encode(&value)).ok()?))
            };
            headers.extend(self.routing.headers(line).into_iter().filter_map(header));
        }
        headers
    }

    /// Takes note of a response and the headers that it came with.
    pub fn learn(&self, request: &[u8], response: &[u8], headers: &HeaderMap) {
        match json::method(request).as_deref() {
            Some("tools/list") => self.routing.learn(response),
            Some("initialize") => {
                let Some(revision) = json::string(response, &["result", "protocolVersion"]) else { return };
                let agreed = [(VERSION, revision.parse().ok()), (SESSION, headers.get(SESSION).cloned())];
                let present = |(name, value): (_, Option<HeaderValue>)| Some((HeaderName::from_static(name), value?));
                *self.session.lock() = agreed.into_iter().filter_map(present).collect();
            }
            _ => {}
        }
    }
}
