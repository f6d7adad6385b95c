//! One JSON-RPC message, with what is wrong with it.

use std::sync::LazyLock;

use bytes::Bytes;
use regex::Regex;
use serde_json::{Value, json};

use super::json::{self, Unparsed};
use super::{End, Flaw, FlawKind};

#[derive(Debug)]
pub struct Message {
    /// For a message that cannot be read, only its id, if that can be found.
    pub value: Value,
    pub text: String,
    pub flaws: Vec<Flaw>,
    /// Why it cannot be read.
    pub unread: Option<End>,
}

impl Message {
    pub fn read(bytes: &[u8]) -> Self {
        let decoded = String::from_utf8_lossy(bytes);
        let mut found = Vec::new();
        if decoded.as_bytes() != bytes {
            found.push((FlawKind::StrictJson, "a message is not UTF-8".to_owned()));
        }
        let text = decoded.into_owned();
        let (value, unread) = match json::parse(&text) {
            Ok(parsed) => {
                if parsed.bare_non_finite {
                    found.push((FlawKind::StrictJson, "a message holds a bare NaN or Infinity".to_owned()));
                }
                found.extend(parsed.repeated_key.map(|key| (FlawKind::DuplicateKeys, format!("`{key}` is repeated"))));
                found.extend(envelope_problem(&parsed.value).map(|problem| (FlawKind::Envelope, problem.to_owned())));
                (parsed.value, None)
            }
            Err(deep @ Unparsed::TooDeep) => {
                (salvage(&text), Some(End::OverLimit(format!("a reply is unread: {deep}"))))
            }
            Err(Unparsed::NotJson(error)) => {
                found.push((FlawKind::StrictJson, format!("a message is not JSON: {error}")));
                (salvage(&text), Some(End::Unreadable(format!("the reply is not JSON: {error}"))))
            }
        };
        let flaws = found.into_iter().map(|(kind, message)| kind.shown_by(&text, message)).collect();
        Self { value, text, flaws, unread }
    }

    /// Whether it is meant as a message at all, and not as a log line, which may be JSON too.
    pub fn is_json_rpc(&self) -> bool {
        let meant = |value: &Value| {
            let has = |key| value.get(key).is_some();
            has("jsonrpc") || has("id") && (has("result") || has("error"))
        };
        match &self.unread {
            Some(_) => self.text.trim_start().starts_with(['{', '[']) && self.text.contains("\"jsonrpc\""),
            None => self.value.as_array().map_or_else(|| meant(&self.value), |batch| batch.iter().any(meant)),
        }
    }

    pub fn id(&self) -> Option<&Value> {
        self.value.get("id")
    }

    pub fn is_response(&self) -> bool {
        self.value.get("method").is_none() || self.value.get("result").or(self.value.get("error")).is_some()
    }

    pub fn is_notification(&self) -> bool {
        !self.is_response() && self.id().is_none()
    }

    /// What to answer, if this is a request from the server. gatevet declares no capability, so it serves only pings.
    pub fn answer(&self) -> Option<Bytes> {
        let id = self.id().filter(|_| !self.is_response())?;
        let answer = if self.value["method"] == "ping" {
            json!({"jsonrpc": "2.0", "id": id, "result": {}})
        } else {
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "Method not found"}})
        };
        Some(answer.to_string().into())
    }

    /// The flaw, if this response does not repeat the request's id.
    pub fn id_flaw(&self, sent: &Value) -> Option<Flaw> {
        let shown = match self.id() {
            Some(id) if json::same(id, sent) => return None,
            _ if self.unread.is_some() => return None,
            Some(id) => format!("id {id}"),
            None => "no id".to_owned(),
        };
        Some(FlawKind::IdEcho.shown_by(&self.text, format!("the request with id {sent} was answered with {shown}")))
    }
}

/// Finds whom an unreadable message is for, so that its caller need not wait.
fn salvage(text: &str) -> Value {
    #[derive(serde::Deserialize)]
    struct Addressed {
        id: Value,
    }
    static ID: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""id"\s*:\s*(\d+|"[^"\\]*")"#).expect("a fixed pattern"));
    let exact = serde_json::from_str(text).ok().map(|Addressed { id }| id);
    let id = exact.or_else(|| serde_json::from_str(&ID.captures(text)?[1]).ok());
    id.map_or(Value::Null, |id| json!({"id": id}))
}

fn envelope_problem(message: &Value) -> Option<&'static str> {
    if let Some(batch) = message.as_array() {
        return batch.iter().find_map(envelope_problem);
    }
    if message.get("jsonrpc").is_none_or(|version| version != "2.0") {
        return Some("a message lacks `\"jsonrpc\": \"2.0\"`");
    }
    match (message.get("result"), message.get("error")) {
        (Some(_), Some(_)) => Some("a response has both `result` and `error`"),
        (Some(result), None) => (!result.is_object()).then_some("a `result` is not an object"),
        (None, Some(error)) if !error["code"].as_f64().is_some_and(|code| code.fract() == 0.0) => {
            Some("an `error` lacks an integer `code`")
        }
        (None, Some(error)) => (!error["message"].is_string()).then_some("an `error` lacks a `message`"),
        (None, None) => (!message["method"].is_string()).then_some("a message has no `result`, `error` or `method`"),
    }
}
