//! Whether the schemas compile, and the output is documented.

use regex_syntax::ast::ErrorKind;
use serde_json::Value;

use super::definition::{Schema, Tool};
use super::rubric::{Criterion, Flaw};
use super::words::{self, excerpt, is_in};
use crate::generate::{SchemaError, validator};

/// Content that travels in blocks of its own, which an output schema does not describe.
const MEDIA: &str = "image audio screenshot picture png jpeg wav";

/// Keywords that hold data, in which `$ref` and `pattern` mean nothing.
const DATA: &str = "const default enum example examples";
/// Keywords under which each key is a name and each value a schema.
const NAMED: &str = "$defs definitions dependentSchemas patternProperties properties";

pub(super) fn flaws(tool: &Tool) -> Vec<Flaw> {
    let input = match &tool.raw["inputSchema"] {
        schema if schema["type"] == "object" => invalid(Criterion::BAD_INPUT_SCHEMA, "inputSchema", schema),
        _ => Some(Criterion::BAD_INPUT_SCHEMA.flaw(
            "there is no `inputSchema` of type `object`",
            r#"Write `"type": "object"` at its root, even for a tool with no parameters."#,
        )),
    };
    let output = match &tool.raw["outputSchema"] {
        Value::Null if returns_media(tool) => None,
        Value::Null => Some(Criterion::NO_OUTPUT_SCHEMA.flaw(
            "there is no `outputSchema`",
            "Declare the fields of the result in one, and return them as `structuredContent`.",
        )),
        schema => invalid(Criterion::BAD_OUTPUT_SCHEMA, "outputSchema", schema).or_else(|| says_nothing(schema)),
    };
    input.into_iter().chain(output).collect()
}

fn invalid(criterion: Criterion, key: &str, schema: &Value) -> Option<Flaw> {
    let mut simplified = schema.clone();
    let problem = inspect(&mut simplified, Some(schema)).err().or_else(|| match validator(&simplified).err()? {
        SchemaError::Invalid(problem) => Some(problem),
        // A schema on the network may well exist, but nothing gives a relative reference an address.
        SchemaError::External(target) => (!target.starts_with("http")).then(|| dangles(&target)),
        SchemaError::TooLarge(_) | SchemaError::Unsatisfiable(_) => None,
    })?;
    let fix = "Correct the schema: a client that cannot compile it may drop the tool, or the whole list.";
    Some(criterion.flaw(format!("`{key}` does not compile: {problem}"), fix))
}

fn dangles(target: &str) -> String {
    format!("the `$ref` to {} leads nowhere", excerpt(target))
}

/// Finds dangling references, in definitions that nothing uses too, and broken patterns. It blanks the other patterns:
/// Rust's dialect refuses some that ECMA-262 allows, and that is no fault of the schema.
fn inspect(schema: &mut Value, root: Option<&Value>) -> Result<(), String> {
    let members = match schema {
        Value::Array(entries) => return entries.iter_mut().try_for_each(|entry| inspect(entry, root)),
        Value::Object(members) => members,
        _ => return Ok(()),
    };
    // Below an `$id` of its own, a pointer starts from there; the validator follows those.
    let root = root.filter(|root| members.get("$id").is_none_or(|id| *id == root["$id"]));
    for (keyword, value) in
        members.iter_mut().filter(|(keyword, _)| !is_in(DATA, keyword) && !keyword.starts_with("x-"))
    {
        match (keyword.as_str(), value) {
            ("$ref", Value::String(target)) => {
                let is_pointer = target.starts_with("#/") && !target.contains('%');
                if is_pointer && root.is_some_and(|root| root.pointer(&target[1..]).is_none()) {
                    return Err(dangles(target));
                }
            }
            ("pattern", Value::String(pattern)) => check_pattern(&std::mem::take(pattern))?,
            (_, Value::Object(named)) if is_in(NAMED, keyword) => {
                named.values_mut().try_for_each(|each| inspect(each, root))?;
                if keyword == "patternProperties" {
                    named.keys().try_for_each(|pattern| check_pattern(pattern))?;
                    *named = std::mem::take(named).into_iter().map(|(key, each)| (regex::escape(&key), each)).collect();
                }
            }
            (_, value) => inspect(value, root)?,
        }
    }
    Ok(())
}

/// Refuses only what every dialect refuses.
fn check_pattern(pattern: &str) -> Result<(), String> {
    // In ECMA-262 alone, `[]` and `[^]` are whole classes, and `[` within a class is a plain character.
    let plain_classes = !pattern.contains("[]") && !pattern.contains("[^]");
    let Err(error) = regex_syntax::ast::parse::Parser::new().parse(pattern) else { return Ok(()) };
    let is_broken = match error.kind() {
        ErrorKind::ClassUnclosed => pattern.rfind('[') > pattern.rfind(']'),
        ErrorKind::GroupUnclosed | ErrorKind::GroupUnopened | ErrorKind::RepetitionCountInvalid => plain_classes,
        ErrorKind::RepetitionMissing => pattern.starts_with(['*', '+', '?']),
        _ => false,
    };
    if is_broken { Err(format!("the pattern {} is broken: {}", excerpt(pattern), error.kind())) } else { Ok(()) }
}

fn says_nothing(schema: &Value) -> Option<Flaw> {
    let schema = Schema::root(schema);
    let types_values = schema
        .all("additionalProperties")
        .any(|values| values == false || values.as_object().is_some_and(|schema| !schema.is_empty()));
    let is_any_object = schema.allows("object") && schema.properties().is_empty() && !types_values;
    (is_any_object && schema.description().is_none() && !schema.has("patternProperties")).then(|| {
        let fix = "List the result's fields under `properties`.";
        Criterion::EMPTY_OUTPUT_SCHEMA.flaw("`outputSchema` allows any object, and names no field", fix)
    })
}

/// "Returns a tiny image", "Take a screenshot".
fn returns_media(tool: &Tool) -> bool {
    let said = words::split(tool.description);
    let mut verbs = said.iter().enumerate().filter(|(_, word)| is_in("return returns take takes", word));
    verbs.any(|(at, _)| said[at..].iter().take(6).any(|word| is_in(MEDIA, word)))
}
