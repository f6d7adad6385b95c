//! JSON-RPC messages.

use serde_json::{Map, Value, json};

pub(crate) const PARSE_ERROR: i64 = -32700;
pub(crate) const INVALID_REQUEST: i64 = -32600;
pub(crate) const METHOD_NOT_FOUND: i64 = -32601;
pub(crate) const INVALID_PARAMS: i64 = -32602;
pub(crate) const INTERNAL_ERROR: i64 = -32603;
pub(crate) const RESOURCE_NOT_FOUND: i64 = -32002;
pub(crate) const HEADER_MISMATCH: i64 = -32020;
pub(crate) const UNSUPPORTED_VERSION: i64 = -32022;

pub(crate) const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
pub(crate) const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
pub(crate) const LOG_LEVEL_KEY: &str = "io.modelcontextprotocol/logLevel";
pub(crate) const SERVER_KEY: &str = "io.modelcontextprotocol/serverInfo";
pub(crate) const SUBSCRIPTION_KEY: &str = "io.modelcontextprotocol/subscriptionId";

/// A result, or an error.
pub(crate) type Reply = Result<Value, RpcError>;

#[derive(Clone, Debug)]
pub(crate) struct RpcError {
    pub code: i64,
    pub message: String,
    pub data: Option<Value>,
}

impl RpcError {
    pub(crate) fn new(code: i64, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: None }
    }

    pub(crate) fn params(message: impl Into<String>) -> Self {
        Self::new(INVALID_PARAMS, message)
    }

    pub(crate) fn with(self, data: Value) -> Self {
        Self { data: Some(data), ..self }
    }
}

pub(super) fn response(id: &Value, reply: Reply) -> Value {
    let mut message = json!({"jsonrpc": "2.0", "id": id});
    match reply {
        Ok(result) => message["result"] = result,
        Err(RpcError { code, message: text, data }) => {
            message["error"] = json!({"code": code, "message": text});
            if let Some(data) = data {
                message["error"]["data"] = data;
            }
        }
    }
    message
}

pub(super) fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

/// One message from a client.
pub(super) enum Message {
    Request {
        id: Value,
        method: String,
        params: Value,
    },
    Notification {
        method: String,
        params: Value,
    },
    /// This server asks nothing, so it has no use for one.
    Response,
    /// `id` is null if there is none that could be echoed.
    Invalid {
        id: Value,
        why: &'static str,
    },
}

impl From<Value> for Message {
    fn from(value: Value) -> Self {
        let invalid = |id: Option<Value>, why| Self::Invalid { id: id.unwrap_or_default(), why };
        let Value::Object(mut members) = value else { return invalid(None, "A message is an object.") };
        if !members.contains_key("method") && (members.contains_key("result") || members.contains_key("error")) {
            return Self::Response;
        }
        let id = members.remove("id");
        if id.as_ref().is_some_and(|id| !(id.is_string() || id.is_i64() || id.is_u64())) {
            return invalid(None, "`id` is a string or an integer.");
        }
        if members.get("jsonrpc").is_none_or(|version| version != "2.0") {
            return invalid(id, "`jsonrpc` is \"2.0\".");
        }
        let Some(Value::String(method)) = members.remove("method") else {
            return invalid(id, "`method` is a string.");
        };
        match (id, members.remove("params").unwrap_or(Map::new().into())) {
            (id, params) if !params.is_object() => invalid(id, "`params` is an object."),
            (Some(id), params) => Self::Request { id, method, params },
            (None, params) => Self::Notification { method, params },
        }
    }
}
