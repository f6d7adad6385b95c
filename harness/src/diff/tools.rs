//! Compares two tool lists.

use std::collections::{BTreeMap, BTreeSet};

use gatevet_reports::Report;
use serde_json::{Value, json};

use super::edits::Flow;
use super::{Change, Impact, schema};
use crate::generate::Generator;

/// Each hint, the value that promises something, and the value that holds when it is not given.
const HINTS: [(&str, bool, bool); 4] = [
    ("readOnlyHint", true, false),
    ("idempotentHint", true, false),
    ("destructiveHint", false, true),
    ("openWorldHint", false, true),
];

/// The tools of a report's servers. Where there are several gateways, each tool's name starts with its gateway's.
pub fn listed_tools(report: &Report) -> Vec<Value> {
    let several = report.servers.iter().any(|server| server.name != report.servers[0].name);
    let mut all = Vec::new();
    for server in &report.servers {
        all.extend(server.tools.iter().cloned().map(|mut tool| {
            if several && let Some(Value::String(name)) = tool.get_mut("name") {
                *name = format!("{}/{name}", server.name);
            }
            tool
        }));
    }
    all
}

pub fn tools(old: &[Value], new: &[Value]) -> Vec<Change> {
    let (old, new) = (by_name(old), by_name(new));
    let mut changes = Vec::new();
    for (name, was) in &old {
        match new.get(name) {
            Some(is) => changes.extend(definition(name, was, is)),
            None => {
                let arguments = Generator::new(&was["inputSchema"]).ok().map(|generator| generator.minimal());
                changes.push(Change { arguments, ..Change::new(Impact::Breaking, name, "tool removed") });
            }
        }
    }
    let added = new.keys().filter(|name| !old.contains_key(*name));
    changes.extend(added.map(|name| Change::new(Impact::Safe, name, "tool added")));
    changes
}

fn by_name(tools: &[Value]) -> BTreeMap<&str, &Value> {
    tools.iter().filter_map(|tool| Some((tool["name"].as_str()?, tool))).collect()
}

fn definition(name: &str, old: &Value, new: &Value) -> Vec<Change> {
    let keys: BTreeSet<_> = [old, new].into_iter().filter_map(Value::as_object).flat_map(|tool| tool.keys()).collect();
    let one = |impact, message: &str| vec![Change::new(impact, name, message)];
    let any_object = json!({"type": "object"});
    let or_any = |schema: &Value| if schema.is_null() { any_object.clone() } else { schema.clone() };
    let changed = keys.into_iter().map(|key| (key.as_str(), &old[key], &new[key])).filter(|(_, was, is)| was != is);
    let changes = changed.flat_map(|difference| match difference {
        ("inputSchema", was, is) => schema::changes(name, &or_any(was), &or_any(is), Flow::Arguments),
        ("outputSchema", Value::Null, _) => one(Impact::Safe, "output schema added"),
        ("outputSchema", _, Value::Null) => one(Impact::Review, "output schema removed"),
        ("outputSchema", was, is) => schema::changes(name, was, is, Flow::Results),
        ("annotations", was, is) => annotations(name, was, is),
        (key @ ("description" | "title" | "icons" | "_meta"), ..) => one(Impact::Safe, &format!("{key} changed")),
        (key, ..) => one(Impact::Review, &format!("{key} changed")),
    });
    changes.collect()
}

fn annotations(name: &str, old: &Value, new: &Value) -> Vec<Change> {
    let change = |(hint, promise, unstated): (&str, bool, bool)| {
        let [was, is] = [old, new].map(|annotations| annotations[hint].as_bool().unwrap_or(unstated));
        let impact = if was == promise { Impact::Review } else { Impact::Safe };
        (was != is).then(|| Change::new(impact, name, format!("{hint} was {was}, is {is}")))
    };
    let changes: Vec<_> = HINTS.into_iter().filter_map(change).collect();
    if changes.is_empty() { vec![Change::new(Impact::Safe, name, "annotations changed")] } else { changes }
}
