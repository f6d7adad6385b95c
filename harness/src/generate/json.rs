//! Comparing JSON values, and naming places in them by pointer.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::Value;

/// Equality as the loosest validator sees it: every number is a double.
pub fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

/// Tells apart values that are written differently, as `0.0` and `-0.0` are.
pub fn digest(value: &Value) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value.to_string())
}

/// Equal for values that are the [`same`].
pub fn fingerprint(value: &Value) -> u64 {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    match value {
        Value::Number(number) => hasher.hash_one((number.as_f64().unwrap_or_default() + 0.0).to_bits()),
        Value::Array(items) => items.iter().fold(0, |all, item| hasher.hash_one((all, fingerprint(item)))),
        Value::Object(members) => {
            members.iter().fold(1, |all, (key, member)| hasher.hash_one((all, key, fingerprint(member))))
        }
        _ => hasher.hash_one(value),
    }
}

pub fn has_repeat(list: &[Value]) -> bool {
    list.iter().map(fingerprint).collect::<HashSet<_>>().len() < list.len()
}

/// How many changed copies of a value are made at a time, so that a large one does not cost its square.
pub fn copies(value: &Value) -> usize {
    (40_000 / extent(value).0 as usize).clamp(4, 600)
}

pub fn is_container(value: &Value) -> bool {
    value.is_array() || value.is_object()
}

/// How many values this one is made of, and on how many levels.
pub fn extent(value: &Value) -> (u64, u32) {
    let add = |(count, levels): (u64, u32), inner: &Value| {
        let below = extent(inner);
        (count + below.0, levels.max(below.1 + 1))
    };
    match value {
        Value::Array(items) => items.iter().fold((1, 1), add),
        Value::Object(members) => members.values().fold((1, 1), add),
        _ => (1, 1),
    }
}

/// Orders values from simple to complex.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Weight {
    pub values: usize,
    pub characters: usize,
    oddness: f64,
}

pub fn weight(value: &Value) -> Weight {
    let mut weight = Weight::default();
    weight.add(value);
    weight
}

impl Weight {
    pub fn size(self) -> usize {
        self.values + self.characters
    }

    fn add(&mut self, value: &Value) {
        self.values += 1;
        match value {
            Value::Null => {}
            Value::Bool(flag) => self.oddness += 1.0 + f64::from(u8::from(*flag)),
            Value::Number(number) => {
                let float = number.as_f64().unwrap_or_default();
                let marks = [float.is_sign_negative(), number.is_f64(), float.fract() != 0.0];
                self.oddness += 1.0 + float.abs().ln_1p() + marks.into_iter().filter(|mark| *mark).count() as f64;
            }
            Value::String(text) => self.add_text(text),
            Value::Array(items) => items.iter().for_each(|item| self.add(item)),
            Value::Object(members) => members.iter().for_each(|(key, member)| {
                self.add_text(key);
                self.add(member);
            }),
        }
    }

    fn add_text(&mut self, text: &str) {
        self.characters += text.chars().count();
        self.oddness += 0.5 + text.chars().map(rank).sum::<u64>() as f64;
    }
}

/// Orders characters from plain to odd.
pub fn rank(c: char) -> u64 {
    u64::from(match c {
        'a' => 0,
        '0' => 1,
        'A' => 2,
        _ if c.is_ascii_alphanumeric() => u32::from(c),
        _ => u32::from(c) + 128,
    })
}

pub fn child(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}

pub fn unescape(token: &str) -> String {
    token.replace("~1", "/").replace("~0", "~")
}

/// Whether one place is the other, or lies inside it.
pub fn overlap(a: &str, b: &str) -> bool {
    let (outer, inner) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// What a container holds, by key or position.
pub fn entries(value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        Value::Object(members) => members.iter().map(|(key, member)| (key.clone(), member)).collect(),
        _ => Vec::new(),
    }
}

/// A copy of `whole` with another value at a place that it has.
pub fn replaced(whole: &Value, pointer: &str, value: Value) -> Value {
    if pointer.is_empty() {
        return value;
    }
    let mut whole = whole.clone();
    if let Some(place) = whole.pointer_mut(pointer) {
        *place = value;
    }
    whole
}

/// A copy of an object with one member set, or taken out.
pub fn with_member(object: &Value, key: &str, member: Option<Value>) -> Value {
    let mut members = object.as_object().cloned().unwrap_or_default();
    match member {
        Some(member) => members.insert(key.into(), member),
        None => members.remove(key),
    };
    members.into()
}

pub fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
