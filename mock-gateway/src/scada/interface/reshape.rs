//! Moves the members of JSON objects to dotted paths, in values and in their schemas.

use serde_json::{Value, json};

use crate::sdk::JsonObject;

/// The declared members of an object schema.
pub(super) fn members(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

pub(super) fn put(object: &mut Value, path: &str, value: Value) {
    *path.split('.').fold(object, |object, key| &mut object[key]) = value;
}

pub(super) fn take(object: &mut Value, path: &str) -> Option<Value> {
    path.split('.').try_fold(object, |object, key| object.get_mut(key)).map(Value::take)
}

/// The schema of an object after `moved` has given each member a new path and schema.
pub(super) fn schema(original: &Value, moved: impl Fn(&str, &Value) -> (String, Value)) -> JsonObject {
    let mut reshaped = original.as_object().cloned().unwrap_or_default();
    reshaped.remove("required");
    reshaped.insert("properties".into(), json!({}));
    let mut reshaped = Value::Object(reshaped);
    for (name, member) in members(original) {
        let is_required = original["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
        let (path, member) = moved(name, member);
        declare(&mut reshaped, &path, member, is_required);
    }
    reshaped.as_object_mut().map(std::mem::take).unwrap_or_default()
}

fn declare(object: &mut Value, path: &str, member: Value, is_required: bool) {
    let (name, below) = path.split_once('.').map_or((path, None), |(name, below)| (name, Some(below)));
    if is_required {
        match object["required"].as_array_mut() {
            Some(names) if names.contains(&json!(name)) => {}
            Some(names) => names.push(name.into()),
            None => object["required"] = json!([name]),
        }
    }
    let slot = &mut object["properties"][name];
    let Some(below) = below else { return *slot = member };
    if slot.is_null() {
        let about = format!("A group of related values, such as {below}.");
        *slot = json!({"type": "object", "description": about, "additionalProperties": false});
    }
    declare(slot, below, member, is_required);
}
