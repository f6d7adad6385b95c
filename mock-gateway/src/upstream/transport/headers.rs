//! The headers in which a modern request repeats its body.

use axum::http::HeaderMap;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use crate::upstream::rpc::{HEADER_MISMATCH, RpcError, VERSION_KEY};
use crate::upstream::server::Server;

pub(in crate::upstream) const VERSION_HEADER: &str = "mcp-protocol-version";

/// A header that is not ASCII reads as empty.
pub(super) fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// The value of `Mcp-Name` or `Mcp-Param-*`, which may be in base64.
pub(crate) fn decode_header(value: &str) -> Option<String> {
    match value.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok(),
        None => Some(value.to_owned()),
    }
}

/// Holds a request's headers to its body. Whatever is no request is left to the server.
pub(super) fn check(server: &Server, headers: &HeaderMap, message: &Value) -> Result<(), RpcError> {
    let (Some(method), true) = (message["method"].as_str(), message["id"].is_string() || message["id"].is_number())
    else {
        return Ok(());
    };
    let (params, named) = (&message["params"], text(headers, VERSION_HEADER));
    let Some(version) = params["_meta"][VERSION_KEY].as_str() else {
        let asked = params["protocolVersion"].as_str().filter(|_| method == "initialize");
        return match asked.or(named.filter(|date| server.config.offered(date).is_none())) {
            Some(unknown) => Err(server.unsupported(unknown)),
            None => server.modern_revision(&params["_meta"]).map(drop),
        };
    };
    agree(VERSION_HEADER, named == Some(version))?;
    server.modern_revision(&params["_meta"])?;
    agree("mcp-method", text(headers, "mcp-method") == Some(method))?;
    let name = match method {
        "tools/call" | "prompts/get" => &params["name"],
        "resources/read" => &params["uri"],
        _ => return Ok(()),
    };
    mirrored(headers, "mcp-name", name)?;
    match name.as_str().and_then(|name| server.catalog.definition(name)) {
        Some(tool) if method == "tools/call" => mirrored_arguments(headers, &tool["inputSchema"], &params["arguments"]),
        _ => Ok(()),
    }
}

fn mirrored_arguments(headers: &HeaderMap, schema: &Value, value: &Value) -> Result<(), RpcError> {
    if let Some(name) = schema["x-mcp-header"].as_str() {
        mirrored(headers, &format!("mcp-param-{name}"), value)?;
    }
    let mut properties = schema["properties"].as_object().into_iter().flatten();
    properties.try_for_each(|(key, property)| mirrored_arguments(headers, property, &value[key]))
}

fn mirrored(headers: &HeaderMap, name: &str, value: &Value) -> Result<(), RpcError> {
    let sent = text(headers, name).and_then(decode_header);
    let same = match value {
        Value::Null => !headers.contains_key(name),
        Value::String(text) => sent.as_ref() == Some(text),
        Value::Number(number) => sent.and_then(|sent| sent.parse().ok()) == number.as_f64(),
        Value::Bool(flag) => sent == Some(flag.to_string()),
        // No header can hold these, and the schema refuses them.
        Value::Array(_) | Value::Object(_) => true,
    };
    agree(name, same)
}

fn agree(name: &str, same: bool) -> Result<(), RpcError> {
    let mismatch = || RpcError::new(HEADER_MISMATCH, format!("The header {name} is missing or differs from the body."));
    same.then_some(()).ok_or_else(mismatch)
}
