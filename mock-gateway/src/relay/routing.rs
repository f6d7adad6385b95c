//! The headers that repeat parts of a request's body, from revision 2026-07-28 on.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use parking_lot::Mutex;
use serde_json::Value;

use super::exchange::VERSION;
use super::json;

const ENCODED: (&str, &str) = ("=?base64?", "?=");

/// An argument that its schema marks with `x-mcp-header`.
struct Marked {
    header: String,
    path: Vec<String>,
}

/// The marked arguments of each tool that has been listed through the relay.
#[derive(Default)]
pub(crate) struct Routing(Mutex<HashMap<String, Vec<Marked>>>);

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

fn encoded_part(value: &str) -> Option<&str> {
    value.strip_prefix(ENCODED.0)?.strip_suffix(ENCODED.1)
}

pub(crate) fn encode(value: &str) -> String {
    let is_plain = value.bytes().all(|byte| matches!(byte, b' '..=b'~')) && value.trim() == value;
    if is_plain && encoded_part(value).is_none() {
        return value.to_owned();
    }
    format!("{}{}{}", ENCODED.0, BASE64_STANDARD.encode(value), ENCODED.1)
}

pub(super) fn decode(value: &str) -> Option<String> {
    match encoded_part(value) {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok(),
        None => Some(value.to_owned()),
    }
}
