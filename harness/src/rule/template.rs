//! Values with expressions in them, and checks.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::Value;

use super::cel::{Datum, EvalError, Expression, Scope};
use crate::files::Located;

/// JSON in which a string that starts with `=` is an expression.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(from = "Located<Value>")]
#[schemars(!from, with = "Value", inline)]
pub enum Template {
    Literal(Value),
    Computed(Expression),
    List(Vec<Template>),
    Map(Vec<(String, Template)>),
}

impl From<Located<Value>> for Template {
    fn from(Located { value, line }: Located<Value>) -> Self {
        let inner = |value| Self::from(Located { value, line });
        let template = match value {
            Value::String(text) => match text.strip_prefix('=') {
                Some(literal) if literal.starts_with('=') => Self::Literal(literal.into()),
                Some(source) => Self::Computed(Expression::new(source, line)),
                None => Self::Literal(text.into()),
            },
            Value::Array(items) => Self::List(items.into_iter().map(inner).collect()),
            Value::Object(map) => Self::Map(map.into_iter().map(|(key, item)| (key, inner(item))).collect()),
            scalar => Self::Literal(scalar),
        };
        if template.expressions().is_empty() { Self::Literal(template.outline()) } else { template }
    }
}

impl Template {
    pub fn datum(&self, scope: &Scope) -> Result<Datum, EvalError> {
        match self {
            Self::Literal(value) => Ok(value.into()),
            Self::Computed(expression) => expression.datum(scope),
            Self::List(items) => items.iter().map(|item| item.datum(scope)).collect(),
            Self::Map(entries) => entries.iter().map(|(key, item)| Ok((key.clone(), item.datum(scope)?))).collect(),
        }
    }

    pub fn json(&self, scope: &Scope) -> Result<Value, EvalError> {
        match self {
            Self::Literal(value) => Ok(value.clone()),
            Self::Computed(expression) => expression.json(scope),
            Self::List(items) => items.iter().map(|item| item.json(scope)).collect(),
            Self::Map(entries) => entries.iter().map(|(key, item)| Ok((key.clone(), item.json(scope)?))).collect(),
        }
    }

    /// A string as it is, and anything else as JSON.
    pub fn text(&self, scope: &Scope) -> Result<String, EvalError> {
        self.json(scope).map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Literal(value) = self { value.as_str() } else { None }
    }

    /// What is known before anything runs: the value, with null for each expression.
    pub fn outline(&self) -> Value {
        match self {
            Self::Literal(value) => value.clone(),
            Self::Computed(_) => Value::Null,
            Self::List(items) => items.iter().map(Self::outline).collect(),
            Self::Map(entries) => entries.iter().map(|(key, item)| (key.clone(), item.outline())).collect(),
        }
    }

    pub fn expressions(&self) -> Vec<&Expression> {
        match self {
            Self::Literal(_) => Vec::new(),
            Self::Computed(expression) => vec![expression],
            Self::List(items) => items.iter().flat_map(Self::expressions).collect(),
            Self::Map(entries) => entries.iter().flat_map(|(_, item)| item.expressions()).collect(),
        }
    }
}

/// An expression that should hold, and what to say if it does not.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Located<Value>")]
pub struct Check {
    pub that: Expression,
    pub otherwise: Option<Template>,
}

impl TryFrom<Located<Value>> for Check {
    type Error = &'static str;

    fn try_from(Located { value, line }: Located<Value>) -> Result<Self, Self::Error> {
        let is_long_form = value.as_object().is_some_and(|map| map.keys().all(|key| key == "that" || key == "else"));
        let that = if is_long_form { &value["that"] } else { &value };
        let source = match that {
            Value::String(source) => source.clone(),
            Value::Bool(constant) => constant.to_string(),
            _ => return Err("a check is an expression, or {that, else}. Quote an expression that holds `: ` or `,`"),
        };
        let otherwise = value.get("else").map(|message| Located { value: message.clone(), line }.into());
        Ok(Self { that: Expression::new(&source, line), otherwise })
    }
}

impl JsonSchema for Check {
    fn schema_name() -> Cow<'static, str> {
        "Check".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let expression = json_schema!({"type": ["string", "boolean"]});
        json_schema!({"anyOf": [expression, {
            "type": "object",
            "properties": {"that": expression, "else": {"type": "string"}},
            "required": ["that"],
            "additionalProperties": false,
        }]})
    }
}
