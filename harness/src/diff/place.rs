//! A place in a value, and what a schema says of it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::{Map, Value};

const BRANCHES: [&str; 3] = ["allOf", "anyOf", "oneOf"];
/// Keywords that lead to other places, or that say nothing of a value.
const STRUCTURE: [&str; 8] = ["properties", "required", "$ref", "$defs", "definitions", "$schema", "$id", "$comment"];

/// Property names from the root; `None` stands for every item of a list.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(pub Vec<Option<String>>);

impl Place {
    pub fn child(&self, name: Option<&str>) -> Self {
        Self(self.0.iter().cloned().chain([name.map(String::from)]).collect())
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(index, step)| match step {
            Some(name) if index == 0 => write!(formatter, "{name}"),
            Some(name) => write!(formatter, ".{name}"),
            None => write!(formatter, "[]"),
        })
    }
}

/// Every subschema that speaks of one place, with references followed and branches laid flat.
pub struct View<'a> {
    root: &'a Value,
    nodes: Vec<&'a Map<String, Value>>,
}

impl<'a> View<'a> {
    pub fn of(root: &'a Value) -> Self {
        Self::new(root, vec![root])
    }

    fn new(root: &'a Value, mut pending: Vec<&'a Value>) -> Self {
        let (mut nodes, mut followed) = (Vec::new(), BTreeSet::new());
        while let Some(schema) = pending.pop() {
            let Some(node) = schema.as_object() else { continue };
            nodes.push(node);
            let reference = node.get("$ref").and_then(Value::as_str).filter(|reference| followed.insert(*reference));
            pending.extend(reference.and_then(|reference| root.pointer(reference.strip_prefix('#')?)));
            pending.extend(BRANCHES.iter().filter_map(|keyword| node.get(*keyword)?.as_array()).flatten().rev());
        }
        Self { root, nodes }
    }

    /// Equal for two views of the same subschemas.
    pub fn identity(&self) -> Vec<*const Map<String, Value>> {
        let own = self.nodes.iter().filter(|node| !node.contains_key("$ref") || node.contains_key("properties"));
        own.map(|node| std::ptr::from_ref(*node)).collect()
    }

    pub fn values(&self, keyword: &str) -> impl Iterator<Item = &'a Value> {
        self.nodes.iter().filter_map(move |node| node.get(keyword))
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.values(keyword).next().is_some()
    }

    /// The declarations of each property.
    pub fn properties(&self) -> BTreeMap<&'a str, Vec<&'a Value>> {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for (name, schema) in self.values("properties").filter_map(Value::as_object).flatten() {
            all.entry(name.as_str()).or_default().push(schema);
        }
        all
    }

    pub fn required(&self) -> BTreeSet<&'a str> {
        self.values("required").filter_map(Value::as_array).flatten().filter_map(Value::as_str).collect()
    }

    pub fn below(&self, declarations: &[&'a Value]) -> Self {
        Self::new(self.root, declarations.to_vec())
    }

    pub fn items(&self) -> Option<Self> {
        let items: Vec<_> = self.values("items").filter(|items| items.is_object()).collect();
        (!items.is_empty()).then(|| self.below(&items))
    }

    /// What is said of this place itself. Where branches differ, a keyword has the list of their values.
    pub fn keywords(&self) -> BTreeMap<&'a str, Value> {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for (keyword, value) in self.nodes.iter().copied().flatten() {
            let keyword = keyword.as_str();
            if !(STRUCTURE.contains(&keyword) || BRANCHES.contains(&keyword) || keyword == "items" && value.is_object())
            {
                all.entry(keyword).or_default().push(value);
            }
        }
        let joined = |mut values: Vec<&Value>| {
            values.dedup();
            if let [only] = values[..] { only.clone() } else { values.into_iter().cloned().collect() }
        };
        all.into_iter().map(|(keyword, values)| (keyword, joined(values))).collect()
    }
}
