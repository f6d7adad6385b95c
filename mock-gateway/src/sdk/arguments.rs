//! Checks a call's arguments against the tool's input schema.

use serde_json::Value;

const MOST_PROBLEMS: usize = 5;

pub(crate) struct InputSchema(jsonschema::Validator);

impl InputSchema {
    pub(crate) fn new(schema: &Value) -> Result<Self, String> {
        jsonschema::validator_for(schema).map(Self).map_err(|error| error.to_string())
    }

    /// Says where the arguments break the schema. It repeats none of their values, which may be huge or secret.
    pub(crate) fn check(&self, arguments: &Value) -> Result<(), String> {
        if self.0.is_valid(arguments) {
            return Ok(());
        }
        let problems = self.0.iter_errors(arguments).take(MOST_PROBLEMS).map(|error| {
            match error.instance_path().to_string().strip_prefix('/') {
                Some(path) => format!("`{path}`: {}", error.masked()),
                None => error.masked().to_string(),
            }
        });
        Err(problems.collect::<Vec<_>>().join("; "))
    }
}
