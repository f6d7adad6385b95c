//! What is sent, and how each revision dresses it.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, Url};
use serde_json::{Map, Value, json};

use super::Origin;
use crate::target::Revision;
use crate::wire::json::child_pointer;

#[derive(Clone, Debug, Default)]
pub enum Action {
    #[default]
    Rpc,
    Notify,
    /// These bytes, as they are.
    Send(Bytes),
    /// A plain request. With no URL it goes to the endpoint, with the connection's session.
    Http {
        method: Method,
        url: Option<Url>,
        body: Bytes,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub action: Action,
    pub method: String,
    /// Null for none.
    pub params: Value,
    pub origin: Origin,
    /// An id in place of the next one.
    pub id: Option<Value>,
    /// Joins `params._meta`. A null removes that key.
    pub meta: Map<String, Value>,
    /// Headers to set or remove.
    pub headers: Vec<(HeaderName, Option<HeaderValue>)>,
    /// In place of the target's timeout.
    pub patience: Option<Duration>,
    /// Running out of patience is no fault of the server's.
    pub may_give_up: bool,
    pub stop_after: Option<usize>,
    /// The guard says that it may change something, so it is never sent again on a guess.
    pub writes: bool,
}

impl Request {
    pub fn rpc(method: &str, params: Value) -> Self {
        Self { method: method.to_owned(), params, ..Self::default() }
    }

    pub fn notify(method: &str, params: Value) -> Self {
        Self { action: Action::Notify, ..Self::rpc(method, params) }
    }

    pub fn call(tool: &str, arguments: Value) -> Self {
        let mut params = Map::new();
        params.insert("name".into(), tool.into());
        params.insert("arguments".into(), arguments);
        Self::rpc("tools/call", params.into())
    }

    /// Whether it strays from the protocol on purpose, so that its reply says nothing about ordinary traffic.
    pub fn is_deliberate(&self) -> bool {
        matches!(self.action, Action::Send(_) | Action::Http { .. }) || !self.headers.is_empty()
    }

    /// Adds the `_meta` that the revision and the caller ask for.
    pub(super) fn dress(&mut self, revision: Revision) {
        let stateless = revision.is_stateless() && matches!(self.action, Action::Rpc) && self.method != "initialize";
        if !stateless && self.meta.is_empty() {
            return;
        }
        if self.params.is_null() {
            self.params = Map::new().into();
        }
        let Some(params) = self.params.as_object_mut() else { return };
        let mut meta = if stateless { stateless_meta(revision) } else { Map::new() };
        match params.remove("_meta") {
            Some(Value::Object(given)) => meta.extend(given),
            Some(odd) => return drop(params.insert("_meta".into(), odd)),
            None => {}
        }
        for (key, value) in std::mem::take(&mut self.meta) {
            if value.is_null() {
                meta.remove(&key)
            } else {
                meta.insert(key, value)
            };
        }
        if !meta.is_empty() {
            params.insert("_meta".into(), meta.into());
        }
    }

    pub(super) fn body(&self, id: Option<&Value>) -> Bytes {
        #[derive(serde::Serialize)]
        struct Envelope<'a> {
            jsonrpc: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            id: Option<&'a Value>,
            method: &'a str,
            #[serde(skip_serializing_if = "Value::is_null")]
            params: &'a Value,
        }
        match &self.action {
            Action::Send(body) | Action::Http { body, .. } => body.clone(),
            Action::Rpc | Action::Notify => {
                let mut body = Vec::with_capacity(512);
                // Writing a `Value` to memory cannot fail.
                let _ = serde_json::to_writer(
                    &mut body,
                    &Envelope { jsonrpc: "2.0", id, method: &self.method, params: &self.params },
                );
                body.into()
            }
        }
    }
}

pub(super) fn client_info() -> Value {
    json!({"name": "gatevet", "version": env!("CARGO_PKG_VERSION")})
}

pub(super) const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";

/// What every request says about its sender, where there is no handshake.
pub fn stateless_meta(revision: Revision) -> Map<String, Value> {
    Map::from_iter([
        (VERSION_KEY.into(), revision.as_str().into()),
        ("io.modelcontextprotocol/clientCapabilities".into(), Map::new().into()),
        ("io.modelcontextprotocol/clientInfo".into(), client_info()),
    ])
}

/// An argument that a tool wants repeated in a header.
pub struct Mirror {
    pointer: String,
    header: HeaderName,
}

pub(super) fn mirrors(schema: &Value) -> Vec<Mirror> {
    let (mut found, mut open) = (Vec::new(), vec![(String::new(), schema)]);
    while let Some((pointer, schema)) = open.pop() {
        let properties = schema["properties"].as_object().into_iter().flatten();
        open.extend(properties.map(|(name, property)| (child_pointer(&pointer, name), property)));
        let header = schema["x-mcp-header"].as_str().and_then(|name| format!("mcp-param-{name}").parse().ok());
        found.extend(header.map(|header| Mirror { pointer, header }));
    }
    found
}

/// The headers by which a stateless request can be routed without reading its body.
pub(super) fn add_routing(headers: &mut HeaderMap, method: &str, params: &Value, mirrors: &[Mirror]) {
    let name = match method {
        "tools/call" | "prompts/get" => params["name"].as_str(),
        "resources/read" => params["uri"].as_str(),
        _ => None,
    };
    let named = [
        ("mcp-protocol-version", params["_meta"][VERSION_KEY].as_str()),
        ("mcp-method", Some(method)),
        ("mcp-name", name),
    ];
    for (header, text) in named {
        if let Some(value) = text.and_then(encoded) {
            headers.insert(header, value);
        }
    }
    for Mirror { pointer, header } in mirrors {
        let text = match params["arguments"].pointer(pointer) {
            Some(Value::String(text)) => text.clone(),
            Some(Value::Number(number)) if number.is_f64() => {
                number.as_f64().map(|f| (f + 0.0).to_string()).unwrap_or_default()
            }
            Some(scalar @ (Value::Number(_) | Value::Bool(_))) => scalar.to_string(),
            _ => continue,
        };
        headers.extend(encoded(&text).map(|value| (header.clone(), value)));
    }
}

fn encoded(text: &str) -> Option<HeaderValue> {
    let plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
        && text.trim() == text
        && !(text.starts_with("=?base64?") && text.ends_with("?="));
    if plain { text.parse().ok() } else { format!("=?base64?{}?=", BASE64_STANDARD.encode(text)).parse().ok() }
}
