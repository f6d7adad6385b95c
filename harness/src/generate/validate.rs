//! Compiles a schema that someone else wrote: in its own dialect, with nothing remote, and within limits.

use std::sync::{Arc, OnceLock};

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, PatternOptions, ReferencingError, ValidationError, Validator};
use serde_json::Value;

use super::schema::{self, Formats, Graph, Term};

const MAX_VALUES: usize = 200_000;
const MAX_DEPTH: usize = 100;
const MAX_BACKTRACKS: usize = 20_000;
const MAX_PROBLEMS: usize = 20;
const MAX_PATTERN_BYTES: usize = 4 << 20;

/// Why a schema cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SchemaError {
    #[error("the schema is not valid: {0}")]
    Invalid(String),
    #[error("the schema refers outside itself, to {0}, and nothing is fetched")]
    External(String),
    #[error("the schema is too large: {0}")]
    TooLarge(String),
    #[error("the schema cannot be satisfied: {0}")]
    Unsatisfiable(String),
}

/// A validator that takes `format` as an annotation, as the standard does.
pub fn validator(schema: &Value) -> Result<Validator, SchemaError> {
    prepare(schema, Formats::Ignored).map(|prepared| prepared.validator)
}

/// Judges values that someone else wrote, within a bound on the work.
pub struct Checker(Prepared);

impl Checker {
    pub fn new(schema: &Value) -> Result<Self, SchemaError> {
        prepare(schema, Formats::Ignored).map(Self)
    }

    /// How a value breaks the schema, by JSON pointer. None if that would take too long to tell.
    pub fn problems(&self, value: &Value) -> Option<Vec<(String, String)>> {
        let Prepared { graph, root, validator } = &self.0;
        if !graph.is_affordable(*root, value) {
            return None;
        }
        if validator.is_valid(value) {
            return Some(Vec::new());
        }
        let told = |error: ValidationError| {
            let gave_up = matches!(error.kind(), ValidationErrorKind::BacktrackLimitExceeded { .. });
            (!gave_up).then(|| (error.instance_path().to_string(), error.to_string()))
        };
        let problems: Vec<_> = validator.iter_errors(value).take(MAX_PROBLEMS).filter_map(told).collect();
        (!problems.is_empty()).then_some(problems)
    }
}

pub(super) struct Prepared {
    pub graph: Graph,
    pub root: Term,
    pub validator: Validator,
}

pub(super) fn prepare(schema: &Value, formats: Formats) -> Result<Prepared, SchemaError> {
    measure(schema, 0, &mut 0)?;
    let build = |draft| {
        // Reading comes first: it refuses what the validator would never finish.
        let (graph, root) = schema::read(schema, draft, formats)?;
        Ok(Prepared { graph, root, validator: compile(schema, draft, formats != Formats::Ignored)? })
    };
    match schema.get("$schema").and_then(Value::as_str).map(Draft::from_schema_uri) {
        Some(draft) if draft != Draft::Unknown => build(draft),
        // MCP's default, and then what older servers mean.
        _ => build(Draft::Draft202012).or_else(|error| build(Draft::Draft7).or(Err(error))),
    }
}

fn compile(schema: &Value, draft: Draft, with_formats: bool) -> Result<Validator, SchemaError> {
    jsonschema::options()
        .with_draft(draft)
        .offline()
        .should_validate_formats(with_formats)
        .without_content_media_type_support("application/json")
        .without_content_encoding_support("base64")
        .with_pattern_options(patterns())
        .build(schema)
        .map_err(explain)
}

/// The last word on each value.
pub(super) struct Judge {
    pub schema: Arc<Value>,
    pub graph: Graph,
    pub root: Term,
    pub validator: Validator,
    /// If `validator` asserts formats: one that does not, compiled when it is first needed.
    pub lenient: Option<OnceLock<Option<Validator>>>,
    pub needs_both: bool,
}

impl Judge {
    pub fn is_affordable(&self, value: &Value) -> bool {
        self.graph.is_affordable(self.root, value)
    }

    pub fn accepts(&self, value: &Value) -> bool {
        self.is_affordable(value)
            && self.validator.is_valid(value)
            && (!self.needs_both || self.lenient().is_valid(value))
    }

    /// Whether a value is invalid, whatever is made of `format`.
    pub fn refuses(&self, value: &Value) -> bool {
        self.is_affordable(value)
            && !self.lenient().is_valid(value)
            && (self.lenient.is_none() || !self.validator.is_valid(value))
    }

    pub fn lenient(&self) -> &Validator {
        let compile = || compile(&self.schema, self.validator.draft(), false).ok();
        self.lenient.as_ref().and_then(|lenient| lenient.get_or_init(compile).as_ref()).unwrap_or(&self.validator)
    }
}

impl From<ReferencingError> for SchemaError {
    fn from(error: ReferencingError) -> Self {
        explain(error.into())
    }
}

pub(super) fn patterns() -> PatternOptions<jsonschema::FancyRegex> {
    PatternOptions::fancy_regex().backtrack_limit(MAX_BACKTRACKS).size_limit(MAX_PATTERN_BYTES)
}

fn measure(value: &Value, depth: usize, count: &mut usize) -> Result<(), SchemaError> {
    *count += 1;
    if *count > MAX_VALUES {
        return Err(SchemaError::TooLarge(format!("it holds more than {MAX_VALUES} values")));
    }
    if depth > MAX_DEPTH {
        return Err(SchemaError::TooLarge(format!("it is nested more than {MAX_DEPTH} deep")));
    }
    match value {
        Value::Array(items) => items.iter().try_for_each(|item| measure(item, depth + 1, count)),
        Value::Object(members) => members.values().try_for_each(|member| measure(member, depth + 1, count)),
        _ => Ok(()),
    }
}

fn explain(error: ValidationError<'_>) -> SchemaError {
    if let ValidationErrorKind::Referencing(ReferencingError::Unretrievable { uri, .. }) = error.kind() {
        return SchemaError::External(uri.clone());
    }
    let message: String = error.to_string().chars().take(300).collect();
    SchemaError::Invalid(match error.instance_path().as_str() {
        "" => message,
        place => format!("at {place}, {message}"),
    })
}
