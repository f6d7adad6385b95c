//! Tags and their history.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::scada::config::TagConfig;

/// A value of a tag or of a database cell.
#[derive(Clone, Deserialize, Serialize)]
#[serde(untagged, expecting = "a boolean, a number or text")]
pub(in crate::scada) enum Reading {
    Boolean(bool),
    Integer(i64),
    #[serde(serialize_with = "write_float", deserialize_with = "read_float")]
    Float(f64),
    Text(String),
}

/// JSON has no number for these.
const NON_FINITE: [(&str, f64); 3] = [("NaN", f64::NAN), ("Infinity", f64::INFINITY), ("-Infinity", f64::NEG_INFINITY)];

fn write_float<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    match NON_FINITE.iter().find(|(_, value)| value == number || (value.is_nan() && number.is_nan())) {
        Some((name, _)) => serializer.serialize_str(name),
        None => serializer.serialize_f64(*number),
    }
}

fn read_float<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Written {
        Number(f64),
        Name(String),
    }
    match Written::deserialize(deserializer)? {
        Written::Number(number) => Ok(number),
        Written::Name(text) => {
            let named = NON_FINITE.iter().find(|(name, _)| *name == text);
            named.map(|(_, value)| *value).ok_or_else(|| serde::de::Error::custom("not a number"))
        }
    }
}

impl JsonSchema for Reading {
    fn schema_name() -> Cow<'static, str> {
        "Reading".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["boolean", "number", "string"], "maxLength": 65536})
    }
}

impl Reading {
    pub(in crate::scada) fn data_type(&self) -> &'static str {
        match self {
            Self::Boolean(_) => "Boolean",
            Self::Integer(_) => "Int8",
            Self::Float(_) => "Float8",
            Self::Text(_) => "String",
        }
    }
}

#[derive(Clone)]
pub(in crate::scada) struct Tag {
    /// `[provider]Folder/Name`.
    pub path: String,
    pub value: Reading,
    pub writable: bool,
    pub history: Vec<Reading>,
}

/// By path in lower case, since lookup ignores case.
#[derive(Clone)]
pub(in crate::scada) struct Tags(BTreeMap<String, Tag>);

impl Tags {
    pub(super) fn new(config: &BTreeMap<String, TagConfig>) -> Result<Self, String> {
        let mut tags = BTreeMap::new();
        for (path, TagConfig { value, writable, history }) in config {
            if split_provider(path).is_none_or(|(_, rest)| rest.split('/').any(str::is_empty)) {
                return Err(format!("tags: '{path}' is not of the form [provider]Folder/Name"));
            }
            let tag = Tag { path: path.clone(), value: value.clone(), writable: *writable, history: history.clone() };
            if let Some(twin) = tags.insert(key(path), tag) {
                return Err(format!("tags: '{path}' and '{}' are the same tag, since case is ignored", twin.path));
            }
        }
        Ok(Self(tags))
    }

    pub(in crate::scada) fn iter(&self) -> impl Iterator<Item = &Tag> {
        self.0.values()
    }

    pub(in crate::scada) fn get(&self, path: &str) -> Option<&Tag> {
        self.0.get(&key(path))
    }

    pub(in crate::scada) fn get_mut(&mut self, path: &str) -> Option<&mut Tag> {
        self.0.get_mut(&key(path))
    }

    /// The paths directly in a folder, each with its tag unless it is a folder too. Only tags that `counts` are seen.
    pub(in crate::scada) fn children(
        &self,
        folder: &str,
        counts: impl Fn(&Tag) -> bool,
    ) -> BTreeMap<&str, Option<&Tag>> {
        let mut start = folder.trim_end_matches('/').to_ascii_lowercase();
        if !start.is_empty() && !start.ends_with(']') {
            start.push('/');
        }
        let below = self.0.range(start.clone()..).take_while(|(key, _)| key.starts_with(&start)).map(|(_, tag)| tag);
        let children = below.filter(|tag| counts(tag)).map(|tag| {
            let end = match start.len() {
                0 => tag.path.find(']').map(|bracket| bracket + 1),
                from => tag.path[from..].find('/').map(|slash| from + slash),
            };
            end.map_or((tag.path.as_str(), Some(tag)), |end| (&tag.path[..end], None))
        });
        children.collect()
    }
}

fn key(path: &str) -> String {
    path.strip_suffix(".value").unwrap_or(path).to_ascii_lowercase()
}

/// The provider and the rest. A gateway has no default provider, so a path must name one.
pub(in crate::scada) fn split_provider(path: &str) -> Option<(&str, &str)> {
    path.strip_prefix('[')?.split_once(']').filter(|(provider, _)| !provider.is_empty())
}
