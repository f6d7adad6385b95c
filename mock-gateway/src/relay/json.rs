//! Reads and replaces single members of a message, and leaves every other byte of it alone.

use bytes::Bytes;
use indexmap::IndexMap;
use serde_json::value::RawValue;

pub(super) const ID: &[&str] = &["id"];
pub(super) const REVISION: &[&str] = &["params", "_meta", "io.modelcontextprotocol/protocolVersion"];
pub(super) const CANCELLED_ID: &[&str] = &["params", "requestId"];
pub(super) const CANCELLED: &str = "notifications/cancelled";

fn members(json: &[u8]) -> Option<IndexMap<String, &RawValue>> {
    serde_json::from_slice(json).ok()
}

/// The JSON text at a path of keys.
pub(super) fn get<'a>(json: &'a [u8], path: &[&str]) -> Option<&'a str> {
    let (key, rest) = path.split_first()?;
    let member = members(json)?.get(*key).copied()?.get();
    if rest.is_empty() { Some(member) } else { get(member.as_bytes(), rest) }
}

pub(super) fn string(json: &[u8], path: &[&str]) -> Option<String> {
    serde_json::from_str(get(json, path)?).ok()
}

pub(super) fn method(json: &[u8]) -> Option<String> {
    string(json, &["method"])
}

/// The id of a message that is owed a response.
pub(super) fn request_id(json: &[u8]) -> Option<&str> {
    let members = members(json)?;
    members.contains_key("method").then(|| members.get("id").map(|id| id.get()))?
}

pub(super) fn is_response(json: &[u8]) -> bool {
    members(json).is_some_and(|members| members.contains_key("result") || members.contains_key("error"))
}

/// A copy with other JSON text at a path. Where there is no such member, the same message.
pub(super) fn replace(json: Bytes, path: &[&str], new: &str) -> Bytes {
    match get(&json, path) {
        Some(old) => {
            // `old` borrows from `json`, so their addresses give its place.
            let start = old.as_ptr().addr() - json.as_ptr().addr();
            [&json[..start], new.as_bytes(), &json[start + old.len()..]].concat().into()
        }
        None => json,
    }
}

/// An error response to the request with this id.
pub(super) fn error(id: Option<&str>, code: i64, message: &str) -> Bytes {
    let error = serde_json::json!({"code": code, "message": message});
    format!(r#"{{"jsonrpc":"2.0","id":{},"error":{error}}}"#, id.unwrap_or("null")).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replacing_a_member_keeps_every_other_byte() {
        let message = r#"{ "z": 1e999, "params": {"id": 1, "n": 123456789012345678901234567890}, "id" : "\u0061" }"#;
        let replaced = replace(message.into(), ID, "7");
        assert_eq!(replaced, message.replace(r#""\u0061""#, "7"));
        assert_eq!(replace(message.into(), CANCELLED_ID, "7"), message);
    }
}
