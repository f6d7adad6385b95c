//! Reads JSON without hiding what serde_json would: repeated keys, and bare `NaN`.

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

pub struct Parsed {
    pub value: Value,
    pub repeated_key: Option<String>,
    /// It had a bare `NaN` or `Infinity`, which reads as null.
    pub bare_non_finite: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum Unparsed {
    #[error("{0}")]
    NotJson(serde_json::Error),
    #[error("it is nested deeper than gatevet's limit of {}", super::limits::NESTING)]
    TooDeep,
}

pub fn parse(text: &str) -> Result<Parsed, Unparsed> {
    let error = match read(text) {
        Ok(parsed) => return Ok(parsed),
        Err(error) => error,
    };
    let (mended, bare_non_finite) = mend(text);
    match read(&mended) {
        Ok(parsed) => Ok(Parsed { bare_non_finite, ..parsed }),
        // Skipping needs no stack, so it gets through where only the depth was in the way.
        Err(_) if serde_json::from_str::<IgnoredAny>(&mended).is_ok() => Err(Unparsed::TooDeep),
        Err(_) => Err(Unparsed::NotJson(error)),
    }
}

fn read(text: &str) -> Result<Parsed, serde_json::Error> {
    let repeated = Cell::new(None);
    let mut reader = serde_json::Deserializer::from_str(text);
    let value = Reader(&repeated).deserialize(&mut reader)?;
    reader.end()?;
    Ok(Parsed { value, repeated_key: repeated.take(), bare_non_finite: false })
}

/// Replaces what a `Value` cannot hold. Lone surrogates and huge numbers are legal JSON; bare words are not.
fn mend(text: &str) -> (Cow<'_, str>, bool) {
    fn pattern(source: &str) -> Regex {
        Regex::new(source).expect("a fixed pattern")
    }
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#""(?:[^"\\]|\\.)*"|-?(?:NaN|Infinity)|-?[0-9][0-9.]*(?:[eE][-+]?[0-9]+)?"#));
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}|(\\u[dD][89a-fA-F][[:xdigit:]]{2})|\\.")
    });
    let mut bare = false;
    let mended = TOKEN.replace_all(text, |found: &Captures| match &found[0] {
        string if string.starts_with('"') => {
            let paired = |escape: &Captures| escape.get(1).map_or(&escape[0], |_| r"\ufffd").to_owned();
            ESCAPE.replace_all(string, paired).into_owned()
        }
        word if word.ends_with(['N', 'y']) => {
            bare = true;
            "null".to_owned()
        }
        number => match number.parse::<f64>() {
            Ok(huge) if huge.is_infinite() => format!("{:e}", f64::MAX.copysign(huge)),
            _ => number.to_owned(),
        },
    });
    (mended, bare)
}

#[derive(Clone, Copy)]
struct Reader<'a>(&'a Cell<Option<String>>);

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident: $kind:ty),*) => {
        $(fn $visit<E>(self, value: $kind) -> Result<Value, E> {
            Ok(value.into())
        })*
    };
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("JSON")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| access.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some(key) = access.next_key::<String>()? {
            let value = access.next_value_seed(self)?;
            match map.entry(key) {
                serde_json::map::Entry::Vacant(entry) => drop(entry.insert(value)),
                serde_json::map::Entry::Occupied(mut entry) => {
                    self.0.set(Some(entry.key().clone()));
                    entry.insert(value);
                }
            }
        }
        Ok(map.into())
    }
}

/// Exact equality: `1.0` is `1`, and 2^53+1 is not 2^53.
pub fn same(a: &Value, b: &Value) -> bool {
    let whole = |value: &Value| {
        let number = value.as_number()?;
        number.as_i128().or(number.as_f64().filter(|f| f.fract() == 0.0 && f.abs() < 1e30).map(|f| f as i128))
    };
    match (a, b) {
        (Value::Number(_), Value::Number(_)) => a == b || whole(a).is_some_and(|a| whole(b) == Some(a)),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

/// Each scalar and empty container, by JSON pointer.
pub fn leaves(value: &Value) -> Map<String, Value> {
    fn walk(value: &Value, pointer: String, found: &mut Map<String, Value>) {
        match value {
            Value::Array(items) if !items.is_empty() => {
                items.iter().enumerate().for_each(|(index, item)| walk(item, format!("{pointer}/{index}"), found));
            }
            Value::Object(map) if !map.is_empty() => {
                map.iter().for_each(|(key, item)| walk(item, child_pointer(&pointer, key), found));
            }
            leaf => drop(found.insert(pointer, leaf.clone())),
        }
    }
    let mut found = Map::new();
    walk(value, String::new(), &mut found);
    found
}

/// Each place at which two values differ, with what each has there.
pub fn differences<'a>(a: &'a Value, b: &'a Value) -> Vec<Difference<'a>> {
    fn walk<'a>(pointer: String, a: Option<&'a Value>, b: Option<&'a Value>, found: &mut Vec<Difference<'a>>) {
        match (a, b) {
            (Some(Value::Array(a)), Some(Value::Array(b))) => {
                (0..a.len().max(b.len())).for_each(|at| walk(format!("{pointer}/{at}"), a.get(at), b.get(at), found));
            }
            (Some(Value::Object(a)), Some(Value::Object(b))) => {
                let keys = a.keys().chain(b.keys().filter(|key| !a.contains_key(*key)));
                keys.for_each(|key| walk(child_pointer(&pointer, key), a.get(key), b.get(key), found));
            }
            (Some(a), Some(b)) if same(a, b) => {}
            _ => found.push((pointer, a, b)),
        }
    }
    let mut found = Vec::new();
    walk(String::new(), Some(a), Some(b), &mut found);
    found
}

pub type Difference<'a> = (String, Option<&'a Value>, Option<&'a Value>);

pub fn child_pointer(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn legal_json_that_a_value_cannot_hold_is_no_flaw() {
        let parsed = parse(r#"["\ud800", "\\ud800", "\ud83d\ude00", -1e999, "NaN"]"#).unwrap();
        assert_eq!(parsed.value, json!(["\u{fffd}", "\\ud800", "😀", f64::MIN, "NaN"]));
        assert!(!parsed.bare_non_finite);
    }

    #[test]
    fn bare_words_repeated_keys_and_depth_are_told_apart() {
        assert!(parse(r#"{"a": -Infinity}"#).unwrap().bare_non_finite);
        assert_eq!(parse(r#"[{"a": 1, "a": 2}]"#).unwrap().repeated_key.as_deref(), Some("a"));
        assert!(matches!(parse("[{'x': inf}]"), Err(Unparsed::NotJson(_))));
        let nested = |depth| parse(&("[".repeat(depth) + &"]".repeat(depth)));
        assert!(nested(crate::wire::limits::NESTING).is_ok());
        assert!(matches!(nested(crate::wire::limits::NESTING + 1), Err(Unparsed::TooDeep)));
    }

    #[test]
    fn numbers_are_compared_exactly() {
        assert!(same(&json!([1.0, -0.0]), &json!([1, 0])));
        assert!(!same(&json!(9007199254740993_u64), &json!(9007199254740992.0)));
    }
}
