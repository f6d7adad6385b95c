//! Compiles a schema that someone else wrote: in its own dialect, with nothing remote, and within limits.

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, PatternOptions, ReferencingError, ValidationError, Validator};
use serde_json::Value;

const MAX_VALUES: usize = 200_000;
const MAX_DEPTH: usize = 100;
const MAX_BACKTRACKS: usize = 20_000;
const MAX_PATTERN_BYTES: usize = 4 << 20;

/// The dialects that a schema without `$schema` is tried in, MCP's default first.
pub(super) const USUAL_DRAFTS: &[Draft] = &[Draft::Draft202012, Draft::Draft7];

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
    compile(schema, USUAL_DRAFTS, false)
}

pub(super) fn compile(schema: &Value, drafts: &[Draft], check_formats: bool) -> Result<Validator, SchemaError> {
    measure(schema, 0, &mut 0)?;
    let build = |draft| {
        jsonschema::options()
            .with_draft(draft)
            .offline()
            .should_validate_formats(check_formats)
            .without_content_media_type_support("application/json")
            .without_content_encoding_support("base64")
            .with_pattern_options(patterns())
            .build(schema)
            .map_err(explain)
    };
    match schema.get("$schema").and_then(Value::as_str).map(Draft::from_schema_uri) {
        Some(draft) if draft != Draft::Unknown => build(draft),
        _ => build(Draft::Draft202012).or_else(|error| drafts.iter().skip(1).find_map(|d| build(*d).ok()).ok_or(error)),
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
