//! From the names that rules use to a gateway's own.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::KeyPath;
use crate::files::suggest;

pub const EVERY_TOOL: &str = "*";

/// Bindings by logical tool name.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Bindings(BTreeMap<String, Binding>);

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Binding {
    /// The gateway's name for the tool.
    pub tool: Option<String>,
    /// From a logical argument's path to the gateway's.
    pub arguments: BTreeMap<KeyPath, KeyPath>,
    /// Arguments added to every call.
    pub with: Map<String, Value>,
    /// Logical arguments that the gateway does not take.
    pub without: Vec<String>,
    /// Where the data sits in a result.
    pub root: Option<KeyPath>,
    /// From a logical path to the gateway's, below `root`.
    pub result: BTreeMap<KeyPath, KeyPath>,
}

impl Bindings {
    pub fn own(&self, logical: &str) -> Option<&Binding> {
        self.0.get(logical)
    }

    /// A tool's binding, with what is given for every tool.
    pub fn of(&self, logical: &str) -> Binding {
        let (mut all, own) = (self.own(EVERY_TOOL).cloned().unwrap_or_default(), self.own(logical).cloned());
        let own = own.unwrap_or_default();
        all.arguments.extend(own.arguments);
        all.with.extend(own.with);
        all.without.extend(own.without);
        all.result.extend(own.result);
        Binding { tool: own.tool, root: own.root.or(all.root), ..all }
    }

    pub fn tool<'a>(&'a self, logical: &'a str) -> &'a str {
        self.own(logical).and_then(|binding| binding.tool.as_deref()).unwrap_or(logical)
    }

    pub fn bind(&mut self, logical: &str, tool: &str) {
        self.0.entry(logical.to_owned()).or_default().tool = Some(tool.to_owned());
    }

    pub fn logical<'a>(&'a self, tool: &'a str) -> &'a str {
        let bound = self.0.iter().find(|(_, binding)| binding.tool.as_deref() == Some(tool));
        bound.map_or(tool, |(logical, _)| logical)
    }

    pub fn argument(&self, logical: &str, argument: &KeyPath) -> KeyPath {
        let bound = [logical, EVERY_TOOL].into_iter().find_map(|tool| self.own(tool)?.arguments.get(argument));
        bound.unwrap_or(argument).clone()
    }

    /// What is wrong with a tool's binding, as far as the gateway's input schema shows.
    pub fn misfit(&self, logical: &str, input_schema: &Value) -> Option<String> {
        self.own(logical)?.arguments.iter().find_map(|(from, to)| {
            let (key, declared) = to.undeclared_in(input_schema)?;
            let (tool, hint) = (self.tool(logical), suggest(key, declared.keys()));
            Some(format!("the binding {logical}.arguments.{from} is wrong: `{tool}` takes no `{to}`.{hint}"))
        })
    }
}

impl Binding {
    pub fn arguments(&self, mut logical: Value) -> Value {
        if let Some(arguments) = logical.as_object_mut() {
            arguments.retain(|name, _| !self.without.contains(name));
        }
        rearrange(&mut logical, self.arguments.iter());
        if let Some(arguments) = logical.as_object_mut() {
            for (key, value) in &self.with {
                add_missing(arguments.entry(key).or_insert_with(|| value.clone()), value);
            }
        }
        logical
    }

    pub fn logical_arguments(&self, mut own: Value) -> Value {
        rearrange(&mut own, self.arguments.iter().map(|(logical, own)| (own, logical)));
        own
    }

    pub fn reshapes_results(&self) -> bool {
        self.root.is_some() || !self.result.is_empty()
    }

    /// A result's data in logical names, with the logical paths that were found. None if it has no `root`.
    pub fn result(&self, data: &Value) -> Option<(Value, Vec<KeyPath>)> {
        let mut data = self.root.as_ref().map_or(Some(data), |root| root.find(data).pop())?.clone();
        let found = rearrange(&mut data, self.result.iter().map(|(logical, own)| (own, logical)));
        Some((data, found))
    }
}

fn add_missing(place: &mut Value, added: &Value) {
    if let (Some(place), Some(added)) = (place.as_object_mut(), added.as_object()) {
        for (key, value) in added {
            add_missing(place.entry(key).or_insert_with(|| value.clone()), value);
        }
    }
}

/// Moves values between paths all at once, so that two can swap. Gives the paths that received one.
fn rearrange<'a>(value: &mut Value, moves: impl Iterator<Item = (&'a KeyPath, &'a KeyPath)>) -> Vec<KeyPath> {
    let mut moves: Vec<_> = moves.map(|(from, to)| (from.clone(), to.clone())).collect();
    // To move the entries of a list is to move the list, also an empty one.
    let lists: Vec<_> = moves.iter().flat_map(|(from, to)| from.lists().zip(to.lists())).collect();
    moves.extend(lists);
    moves.sort_by_key(|(from, _)| std::cmp::Reverse(from.len()));
    let mut taken: Vec<_> = moves.into_iter().map(|(from, to)| (to, from.take(value))).collect();
    taken.retain(|(_, values)| !values.is_empty());
    taken.sort_by_key(|(to, _)| to.len());
    let put = |(to, values): (KeyPath, Vec<_>)| {
        values.into_iter().for_each(|taken| to.put(value, taken));
        to
    };
    taken.into_iter().map(put).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn binding(json: Value) -> Binding {
        serde_json::from_value(json).unwrap()
    }

    #[test]
    fn arguments_nest_swap_and_gain_constants() {
        let binding = binding(json!({"arguments": {"a": "b", "b": "a", "n": "at.n"}, "with": {"at": {"db": 1}}}));
        let bound = binding.arguments(json!({"a": 1, "b": null, "n": 3, "other": 4}));
        assert_eq!(bound, json!({"a": null, "b": 1, "at": {"n": 3, "db": 1}, "other": 4}));
    }

    #[test]
    fn arguments_that_the_gateway_lacks_are_left_out() {
        assert_eq!(binding(json!({"without": ["a"]})).arguments(json!({"a": 1, "b": 2})), json!({"b": 2}));
    }

    #[test]
    fn results_are_renamed_inside_lists_and_empty_lists_move() {
        let binding = binding(json!({"root": "out", "result": {"count": "meta.n", "rows[].value": "records[].v"}}));
        let data = |records| binding.result(&json!({"out": {"meta": {"n": 2}, "records": records}})).unwrap().0;
        assert_eq!(data(json!([{"v": null, "k": 1}, {}])), json!({"count": 2, "rows": [{"value": null, "k": 1}, {}]}));
        assert_eq!(data(json!([])), json!({"count": 2, "rows": []}));
        assert!(binding.result(&json!({"elsewhere": 1})).is_none());
    }
}
