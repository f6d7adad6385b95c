//! The keywords that hold no subschema.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::quoted;
use super::shape::{Kinds, Shape, Span};
use crate::generate::scalar::{Format, Limit, Numbers, Pattern, Texts};

pub type Keywords = Map<String, Value>;

/// Some validators assert `format`, and others take it for an annotation. Under `oneOf`, `not` and `if`, each sort can
/// accept a value that the other refuses.
#[derive(Clone, Copy, PartialEq)]
pub enum Formats {
    /// Values are valid for both sorts.
    EitherWay,
    Asserted,
    Ignored,
}

/// The type that a keyword is about.
fn subject(keyword: &str) -> Kinds {
    match keyword {
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => Kinds::NUMBER,
        "minLength" | "maxLength" | "pattern" | "format" | "contentMediaType" | "contentEncoding" => Kinds::STRING,
        "items" | "contains" | "minContains" | "maxContains" => Kinds::ARRAY,
        "properties" | "propertyNames" | "required" | "dependencies" | "dependentRequired" | "dependentSchemas" => {
            Kinds::OBJECT
        }
        _ if keyword.ends_with("Items") => Kinds::ARRAY,
        _ if keyword.ends_with("Properties") => Kinds::OBJECT,
        _ => Kinds::default(),
    }
}

fn kinds(named: &Value) -> Kinds {
    match (named, named.as_str()) {
        (Value::Array(names), _) => Kinds(names.iter().fold(0, |all, name| all | kinds(name).0)),
        (_, Some("null")) => Kinds::NULL,
        (_, Some("boolean")) => Kinds::BOOLEAN,
        (_, Some("integer")) => Kinds::INTEGER,
        (_, Some("number")) => Kinds::NUMBER,
        (_, Some("string")) => Kinds::STRING,
        (_, Some("array")) => Kinds::ARRAY,
        (_, Some("object")) => Kinds::OBJECT,
        _ => Kinds::ALL,
    }
}

pub fn span(keywords: &Keywords, min: &str, max: &str) -> Span {
    let read = |keyword| keywords.get(keyword)?.as_f64().map(|length| length as usize);
    Span { min: read(min).unwrap_or(0), max: read(max).unwrap_or(usize::MAX) }
}

pub fn flat(keywords: &Keywords, formats: Formats) -> Shape {
    let list = |keyword| keywords.get(keyword).and_then(Value::as_array).cloned();
    let typed = keywords.get("type").map(kinds);
    let format = keywords.get("format").and_then(Value::as_str).filter(|_| formats != Formats::Ignored);
    let examples = list("examples").or_else(|| keywords.get("description")?.as_str().map(quoted::examples));
    let mut shape = Shape {
        barred: typed.map(Kinds::complement).unwrap_or_default(),
        meant: typed.unwrap_or(Kinds(keywords.keys().fold(0, |all, keyword| all | subject(keyword).0))),
        listed: keywords.get("const").map(|only| vec![only.clone()]).or_else(|| list("enum")),
        seeds: keywords.get("default").cloned().into_iter().chain(examples.unwrap_or_default()).collect(),
        numbers: numbers(keywords).meet(&format.map(Numbers::of_format).unwrap_or_default()),
        texts: Texts {
            length: span(keywords, "minLength", "maxLength"),
            patterns: keywords.get("pattern").and_then(Value::as_str).map(pattern).into_iter().collect(),
            format: format.and_then(Format::named),
            hint: ["contentEncoding", "contentMediaType"]
                .iter()
                .find_map(|k| Format::named(keywords.get(*k)?.as_str()?)),
            is_format_deniable: formats == Formats::Asserted,
            refused: Vec::new(),
        },
        ..Shape::default()
    };
    shape.items.count = span(keywords, "minItems", "maxItems");
    shape.items.unique = keywords.get("uniqueItems").and_then(Value::as_bool).filter(|unique| *unique);
    shape.members.count = span(keywords, "minProperties", "maxProperties");
    shape
}

pub fn pattern(source: &str) -> Arc<Pattern> {
    Arc::new(Pattern::new(source))
}

fn numbers(keywords: &Keywords) -> Numbers {
    let number = |keyword| keywords.get(keyword).and_then(Value::as_number).cloned();
    // Draft 4 says with a boolean whether the plain bound is exclusive.
    let plain =
        |keyword, flag| number(keyword).map(|at| Limit { at, exclusive: keywords.get(flag) == Some(&true.into()) });
    let exclusive = |keyword| number(keyword).map(|at| Limit { at, exclusive: true });
    let inner =
        Numbers { min: exclusive("exclusiveMinimum"), max: exclusive("exclusiveMaximum"), ..Numbers::default() };
    inner.meet(&Numbers {
        min: plain("minimum", "exclusiveMinimum"),
        max: plain("maximum", "exclusiveMaximum"),
        multiples: number("multipleOf").into_iter().collect(),
        not_multiples: Vec::new(),
    })
}
