//! Paths into JSON: keys joined by dots, with `[]` for every entry of a list.

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(from = "String")]
#[schemars(with = "String")]
pub struct KeyPath(Vec<Segment>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Segment {
    Key(String),
    Each,
}

/// A value that was taken out, with its place in each list on the way.
type Taken = (Vec<usize>, Value);

impl KeyPath {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn last_key(&self) -> &str {
        let keys =
            self.0.iter().rev().find_map(|segment| if let Segment::Key(key) = segment { Some(key) } else { None });
        keys.map_or("", String::as_str)
    }

    pub fn pointer(&self) -> String {
        self.0.iter().fold(String::new(), |pointer, segment| match segment {
            Segment::Key(key) => format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")),
            Segment::Each => pointer + "/0",
        })
    }

    /// The paths of the lists that this one leads through.
    pub fn lists(&self) -> impl Iterator<Item = Self> {
        (0..self.len()).filter(|index| self.0[*index] == Segment::Each).map(|index| Self(self.0[..index].to_vec()))
    }

    /// Every value at this path.
    pub fn find<'a>(&self, value: &'a Value) -> Vec<&'a Value> {
        self.0.iter().fold(vec![value], |found, segment| match segment {
            Segment::Key(key) => found.into_iter().filter_map(|value| value.get(key)).collect(),
            Segment::Each => found.into_iter().filter_map(Value::as_array).flatten().collect(),
        })
    }

    /// Whether a key on this path is absent. An empty list on the way shows nothing.
    pub fn is_missing_in(&self, value: &Value) -> bool {
        let is_reached = |length: usize| !Self(self.0[..length].to_vec()).find(value).is_empty();
        (0..self.len()).find(|index| !is_reached(index + 1)).is_some_and(|index| self.0[index] != Segment::Each)
    }

    /// The first key on this path that a JSON Schema leaves out of the properties it declares, with those.
    pub fn undeclared_in<'a>(&self, mut schema: &'a Value) -> Option<(&str, &'a Map<String, Value>)> {
        for segment in &self.0 {
            schema = match segment {
                Segment::Each => schema.get("items")?,
                Segment::Key(key) => {
                    let properties = schema.get("properties")?.as_object()?;
                    let Some(property) = properties.get(key) else { return Some((key, properties)) };
                    property
                }
            };
        }
        None
    }

    pub(super) fn take(&self, value: &mut Value) -> Vec<Taken> {
        let mut taken = Vec::new();
        take(&self.0, value, &mut Vec::new(), &mut taken);
        taken
    }

    pub(super) fn put(&self, mut place: &mut Value, (indices, value): Taken) {
        let mut indices = indices.into_iter();
        for segment in &self.0 {
            if place.is_null() {
                *place = if *segment == Segment::Each { Vec::<Value>::new().into() } else { Map::new().into() };
            }
            place = match (segment, place) {
                (Segment::Key(key), Value::Object(map)) => map.entry(key).or_insert(Value::Null),
                (Segment::Each, Value::Array(items)) => {
                    let index = indices.next().unwrap_or(0);
                    items.resize(items.len().max(index + 1), Value::Null);
                    &mut items[index]
                }
                _ => return,
            };
        }
        *place = value;
    }
}

fn take(path: &[Segment], value: &mut Value, indices: &mut Vec<usize>, taken: &mut Vec<Taken>) {
    match (path, value) {
        ([], value) => taken.push((indices.clone(), value.take())),
        ([Segment::Key(key), rest @ ..], Value::Object(map)) => {
            let before = taken.len();
            let Some(inner) = map.get_mut(key) else { return };
            take(rest, inner, indices, taken);
            // A wrapper that held only what was moved goes with it.
            if rest.is_empty() || taken.len() > before && inner.as_object().is_some_and(Map::is_empty) {
                map.remove(key);
            }
        }
        ([Segment::Each, rest @ ..], Value::Array(items)) => {
            for (index, item) in items.iter_mut().enumerate() {
                indices.push(index);
                take(rest, item, indices, taken);
                indices.pop();
            }
        }
        _ => {}
    }
}

impl From<String> for KeyPath {
    fn from(text: String) -> Self {
        let text = text.replace("[]", ".[]");
        let parts = text.split('.').filter(|part| !part.is_empty());
        Self(parts.map(|part| if part == "[]" { Segment::Each } else { Segment::Key(part.to_owned()) }).collect())
    }
}

impl fmt::Display for KeyPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(index, segment)| match segment {
            Segment::Key(key) => write!(f, "{}{key}", if index == 0 { "" } else { "." }),
            Segment::Each => f.write_str("[]"),
        })
    }
}
