//! A forgiving view of a tool definition: whatever is missing or of the wrong type reads as empty.

use serde_json::Value;

/// How many subschemas are read for one value, which also ends a cycle of `$ref`s.
const MAX_PARTS: usize = 32;

pub(super) struct Tool<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub raw: &'a Value,
    pub input: Schema<'a>,
    pub parameters: Vec<(&'a str, Schema<'a>)>,
}

impl<'a> Tool<'a> {
    pub fn new(raw: &'a Value) -> Self {
        let input = Schema::root(&raw["inputSchema"]);
        Self {
            name: raw["name"].as_str().unwrap_or_default(),
            description: raw["description"].as_str().unwrap_or_default().trim(),
            raw,
            parameters: input.properties(),
            input,
        }
    }
}

/// All that is said about one value: a subschema, with those that it refers to or combines.
pub(super) struct Schema<'a> {
    root: &'a Value,
    parts: Vec<&'a Value>,
}

impl<'a> Schema<'a> {
    pub fn root(root: &'a Value) -> Self {
        Self::new(root, root)
    }

    fn new(root: &'a Value, schema: &'a Value) -> Self {
        let mut parts = vec![schema];
        let mut next = 0;
        while let Some(&part) = parts.get(next) {
            let referred = part["$ref"].as_str().and_then(|target| root.pointer(target.strip_prefix('#')?));
            let combined = ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|key| part[key].as_array()).flatten();
            parts.extend(referred.into_iter().chain(combined).take(MAX_PARTS - parts.len()));
            next += 1;
        }
        Self { root, parts }
    }

    /// Every value that the keyword has.
    pub fn all(&self, keyword: &'static str) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().filter_map(move |part| part.get(keyword))
    }

    pub fn has(&self, keyword: &'static str) -> bool {
        self.all(keyword).next().is_some()
    }

    pub fn allows(&self, kind: &str) -> bool {
        self.all("type").any(|kinds| kinds == kind || kinds.as_array().is_some_and(|all| all.iter().any(|k| k == kind)))
    }

    pub fn description(&self) -> Option<&'a str> {
        self.all("description").filter_map(Value::as_str).map(str::trim).find(|text| !text.is_empty())
    }

    pub fn items(&self) -> Option<Self> {
        self.all("items").next().map(|items| Self::new(self.root, items))
    }

    /// The declared properties, each once.
    pub fn properties(&self) -> Vec<(&'a str, Self)> {
        let mut seen = std::collections::HashSet::new();
        let declared = self.all("properties").filter_map(Value::as_object).flatten();
        declared
            .filter(|(name, _)| seen.insert(*name))
            .map(|(name, schema)| (name.as_str(), Self::new(self.root, schema)))
            .collect()
    }
}
