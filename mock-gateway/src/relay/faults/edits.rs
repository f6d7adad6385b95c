//! The changes that faults make to parts of messages. None of them minds a part of the wrong shape.

use serde_json::{Value, json};

const KNOWN_FIELDS: [&str; 9] =
    ["name", "title", "description", "inputSchema", "outputSchema", "annotations", "icons", "execution", "_meta"];

fn everywhere(value: &mut Value, edit: &impl Fn(&mut Value)) {
    edit(value);
    match value {
        Value::Array(entries) => entries.iter_mut().for_each(|entry| everywhere(entry, edit)),
        Value::Object(members) => members.values_mut().for_each(|member| everywhere(member, edit)),
        _ => {}
    }
}

fn keep(object: &mut Value, keeps: impl Fn(&str, &Value) -> bool) {
    if let Some(members) = object.as_object_mut() {
        members.retain(|key, member| keeps(key, member));
    }
}

fn entries(list: &mut Value) -> impl Iterator<Item = &mut Value> {
    list.as_array_mut().into_iter().flatten()
}

pub(crate) fn remove(object: &mut Value, key: &str) {
    keep(object, |own, _| own != key);
}

/// Removes a key from each entry of a list.
pub(super) fn each(list: &mut Value, key: &str) {
    entries(list).for_each(|entry| remove(entry, key));
}

pub(crate) fn round(part: &mut Value) {
    everywhere(part, &|value| {
        if let (true, Some(double)) = (value.is_i64() || value.is_u64(), value.as_f64()) {
            *value = format!("{double:.0}").parse().unwrap_or(json!(double));
        }
    });
}

pub(super) fn wrap(part: &mut Value) {
    everywhere(part, &|value| {
        if let Some(unsigned) = value.as_u64() {
            *value = json!(unsigned.cast_signed());
        }
    });
}

pub(crate) fn drop_nulls(part: &mut Value) {
    everywhere(part, &|value| keep(value, |_, member| !member.is_null()));
}

/// As a gateway does that reads a call into a type with an optional field, and writes all of that type's fields.
pub(super) fn null_absent(params: &mut Value) {
    let is_echo = params["name"] == "mirror_echo";
    if let Some(arguments) = params.get_mut("arguments").and_then(Value::as_object_mut).filter(|_| is_echo) {
        arguments.entry("value").or_insert(Value::Null);
    }
}

pub(super) fn drop_empty(part: &mut Value) {
    everywhere(part, &|value| keep(value, |_, member| ![json!([]), json!({})].contains(member)));
}

pub(super) fn null_lists(part: &mut Value) {
    everywhere(part, &|value| {
        if value.as_array().is_some_and(Vec::is_empty) {
            value.take();
        }
    });
}

fn replace_characters(part: &mut Value, picks: fn(char) -> bool, with: &str) {
    everywhere(part, &|value| {
        if let Value::String(text) = value {
            *text = text.replace(picks, with);
        }
    });
}

pub(super) fn break_lines(part: &mut Value) {
    replace_characters(part, |c| c == '\u{2028}', "\n");
}

pub(super) fn lose_astral(part: &mut Value) {
    replace_characters(part, |c| c > '\u{ffff}', "\u{fffd}\u{fffd}");
}

pub(super) fn first_page_only(result: &mut Value) {
    if result.get("tools").is_some() {
        remove(result, "nextCursor");
    }
}

pub(super) fn skip_last_tool(result: &mut Value) {
    if result.get("nextCursor").is_none() {
        result.get_mut("tools").and_then(Value::as_array_mut).map(Vec::pop);
    }
}

pub(super) fn repeat_last(tools: &mut Value) {
    if let Some(tools) = tools.as_array_mut() {
        tools.extend(tools.last().cloned());
    }
}

pub(super) fn cut_descriptions(tools: &mut Value) {
    for description in entries(tools).filter_map(|tool| tool.get_mut("description")) {
        *description = description.as_str().unwrap_or_default().chars().take(100).collect::<String>().into();
    }
}

pub(super) fn flatten(tools: &mut Value) {
    for schema in entries(tools).filter_map(|tool| tool.get_mut("inputSchema")) {
        keep(schema, |key, _| ["type", "properties", "required"].contains(&key));
    }
}

pub(super) fn known_fields_only(tools: &mut Value) {
    entries(tools).for_each(|tool| keep(tool, |key, _| KNOWN_FIELDS.contains(&key)));
}

pub(super) fn drop_audio(content: &mut Value) {
    if let Some(blocks) = content.as_array_mut() {
        blocks.retain(|block| block["type"] != "audio");
    }
}

/// Whether an error code is outside the range that JSON-RPC reserves.
pub(super) fn is_application_code(code: &Value) -> bool {
    code.as_i64().is_some_and(|code| !(-32768..=-32000).contains(&code))
}

pub(super) fn hide_error(message: &mut Value) {
    if is_application_code(&message["error"]["code"]) {
        let content = json!([{"type": "text", "text": message["error"]["message"]}]);
        let result = json!({"resultType": "complete", "content": content, "structuredContent": {}});
        *message = json!({"jsonrpc": "2.0", "id": message["id"], "result": result});
    }
}

pub(super) fn drop_progress(message: &mut Value) {
    if message["method"] == "notifications/progress" {
        message.take();
    }
}
