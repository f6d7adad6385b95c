//! Whether the schemas compile, and the output is documented.

use serde_json::Value;

use super::definition::{Schema, Tool};
use super::rubric::{Criterion, Flaw};
use super::words::{self, is_in};

/// Content that travels in blocks of its own, which an output schema does not describe.
const MEDIA: &str = "image audio screenshot picture png jpeg wav";

pub(super) fn flaws(tool: &Tool) -> Vec<Flaw> {
    let input = invalid(Criterion::BAD_INPUT_SCHEMA, "inputSchema", &tool.raw["inputSchema"]);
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
    let problem = jsonschema::validator_for(schema).err()?;
    Some(criterion.flaw(format!("`{key}` does not compile: {problem}"), "Correct it."))
}

fn says_nothing(schema: &Value) -> Option<Flaw> {
    let schema = Schema::root(schema);
    let types_values = schema.all("additionalProperties").any(|values| values == false || values["type"].is_string());
    let is_any_object = schema.allows("object") && schema.properties().is_empty() && !types_values;
    (is_any_object && schema.description().is_none() && !schema.has("patternProperties")).then(|| {
        Criterion::EMPTY_OUTPUT_SCHEMA.flaw(
            "`outputSchema` allows any object, and names no field",
            "List the result's fields under `properties`.",
        )
    })
}

/// "Returns a tiny image", "Take a screenshot".
fn returns_media(tool: &Tool) -> bool {
    let said = words::split(tool.description);
    let mut verbs = said.iter().enumerate().filter(|(_, word)| is_in("return returns take takes", word));
    verbs.any(|(at, _)| said[at..].iter().take(6).any(|word| is_in(MEDIA, word)))
}
