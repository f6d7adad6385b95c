//! Pages through one part of a kept result.

use serde::Deserialize;
use serde_json::{Value, json};

use super::shield::{Limits, escape, fitting};
use crate::aggregator::failure::{Failure, abridge};

/// The arguments of `gateway.get_result`.
#[derive(Deserialize)]
pub(in crate::aggregator) struct Query {
    #[serde(rename = "ref")]
    pub reference: String,
    pub path: Option<String>,
    #[serde(default)]
    offset: f64,
    limit: Option<f64>,
    pub fields: Option<Vec<String>>,
    pub search: Option<String>,
}

/// What the pages of a query are cut from.
pub(super) struct Part {
    path: String,
    units: Units,
}

enum Units {
    Items(Vec<Value>),
    Characters(Vec<char>),
}

/// Which part a query is about. Queries that agree on it can share the work of finding it.
#[derive(PartialEq)]
pub(super) struct Selection {
    pub path: String,
    pub search: Option<String>,
    pub has_fields: bool,
}

impl Part {
    pub(super) fn select(result: &Value, selection: &Selection) -> Result<Self, Failure> {
        let mut path = selection.path.clone();
        let nothing = || Failure::Arguments(format!("the result has nothing at `path` {}", abridge(&path, 200)));
        let value = reach(result, &path).ok_or_else(nothing)?;
        let wants_items = selection.has_fields || selection.search.is_some();
        let items = match (json_in(&value).as_ref().unwrap_or(&value), &value) {
            (Value::Array(items), _) => items.clone(),
            (Value::Object(members), _) if wants_items => {
                let lists = members.iter().filter_map(|(key, member)| Some((key, member.as_array()?)));
                let (key, items) = lists.max_by_key(|(_, items)| items.len()).ok_or_else(no_list)?;
                path = format!("{path}/{}", escape(key));
                items.clone()
            }
            _ if selection.has_fields => return Err(no_list()),
            (_, Value::String(text)) if wants_items => text.lines().map(Value::from).collect(),
            (_, Value::String(text)) => return Ok(Self { path, units: Units::Characters(text.chars().collect()) }),
            (other, _) => return Ok(Self { path, units: Units::Characters(other.to_string().chars().collect()) }),
        };
        let wanted = selection.search.as_deref().unwrap_or_default().to_lowercase();
        let matching = items.into_iter().filter(|item| wanted.is_empty() || holds(item, &wanted));
        Ok(Self { path, units: Units::Items(matching.collect()) })
    }

    pub(super) fn page(&self, query: &Query) -> Value {
        let Limits { items: most_items, characters: most_characters, bytes, .. } = Limits::STATED;
        let offset = query.offset as usize;
        let limit = |most: usize| query.limit.map_or(most, |limit| most.min(limit as usize));
        let (unit, total, count, data) = match &self.units {
            Units::Characters(text) => {
                let page = text.iter().skip(offset).take(limit(most_characters));
                ("characters", text.len(), page.len(), Value::from(page.collect::<String>()))
            }
            Units::Items(items) => {
                let page = items.iter().skip(offset).take(limit(most_items));
                let mut page: Vec<Value> = page.map(|item| project(item, query.fields.as_deref())).collect();
                // An item that is too large for any page has one to itself.
                page.truncate(fitting(page.iter(), bytes).max(1));
                ("items", items.len(), page.len(), Value::from(page))
            }
        };
        json!({
            "ref": query.reference, "path": self.path, "unit": unit, "total": total, "offset": offset, "count": count,
            "hasMore": offset.saturating_add(count) < total, "data": data,
        })
    }
}

fn no_list() -> Failure {
    Failure::Arguments("`fields` and `search` need a list; give the `path` of one".into())
}

/// The value at a JSON pointer, which may lead on into JSON that is held as text.
fn reach(value: &Value, path: &str) -> Option<Value> {
    if path.is_empty() {
        return Some(value.clone());
    }
    let step_end = path.strip_prefix('/')?.find('/').map_or(path.len(), |at| at + 1);
    let (step, rest) = path.split_at(step_end);
    reach(json_in(value).as_ref().unwrap_or(value).pointer(step)?, rest)
}

/// The array or object that a string spells.
pub(super) fn json_in(value: &Value) -> Option<Value> {
    serde_json::from_str(value.as_str()?).ok().filter(|json: &Value| json.is_array() || json.is_object())
}

/// Whether any value in the item, at any depth, holds this lower-case text.
fn holds(item: &Value, wanted: &str) -> bool {
    match item {
        Value::String(text) => text.to_lowercase().contains(wanted),
        Value::Array(items) => items.iter().any(|item| holds(item, wanted)),
        Value::Object(members) => members.values().any(|member| holds(member, wanted)),
        scalar => scalar.to_string().contains(wanted),
    }
}

fn project(item: &Value, fields: Option<&[String]>) -> Value {
    match (item, fields) {
        (Value::Object(members), Some(fields)) if !fields.is_empty() => {
            fields.iter().filter_map(|field| Some((field.clone(), members.get(field)?.clone()))).collect()
        }
        _ => item.clone(),
    }
}
