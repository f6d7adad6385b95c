//! The tools. Each is a function from typed arguments to a typed result, and its schemas come from those types.

mod deploy;
mod dispatch;
mod graph;
mod history;
mod projects;
mod resources;
mod system;
mod tags;

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, ReplaceBoolSchemas};
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::config::ScriptEndpoint;
use super::refusal::{Cause, Refusal};
use super::transaction::Transaction;
use crate::sdk::JsonObject;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    Reads,
    Adds,
    /// Destroys what was there, and does the same if it is called twice.
    Replaces,
    Alters,
}

impl Effect {
    pub(super) fn changes(self) -> bool {
        self != Self::Reads
    }
}

type Run = dyn Fn(&mut Transaction, JsonObject) -> Result<Value, Refusal> + Send + Sync;

/// A tool under its standard names.
pub(super) struct Spec {
    pub name: String,
    pub about: String,
    pub effect: Effect,
    pub input: Value,
    pub output: Value,
    pub run: Box<Run>,
}

pub(super) fn built_in() -> impl Iterator<Item = Spec> {
    [
        system::tools,
        tags::tools,
        history::tools,
        projects::tools,
        graph::tools,
        resources::tools,
        deploy::tools,
        dispatch::tools,
    ]
    .into_iter()
    .flat_map(|tools| tools())
}

pub(super) fn script_endpoint(name: &str, endpoint: &ScriptEndpoint) -> Spec {
    #[derive(Serialize, JsonSchema)]
    struct Returned {
        /// What the script returned.
        returned: Value,
    }
    let returns = endpoint.returns.clone();
    tool(name, Effect::Reads, &endpoint.description, move |_, Nothing {}| Ok(Returned { returned: returns.clone() }))
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

#[derive(Deserialize, Serialize, JsonSchema)]
struct OneProject {
    /// The project's name, as `project_list` gives it.
    #[schemars(length(min = 1, max = 64))]
    project: String,
}

fn tool<A: DeserializeOwned + JsonSchema, R: Serialize + JsonSchema>(
    name: &str,
    effect: Effect,
    about: &str,
    run: impl Fn(&mut Transaction, A) -> Result<R, Refusal> + Send + Sync + 'static,
) -> Spec {
    let mut input = schema::<A>(SchemaSettings::draft2020_12().with_transform(RecursiveTransform(without_null)));
    input["additionalProperties"] = false.into();
    let output = schema::<R>(SchemaSettings::draft2020_12().for_serialize());
    let invalid = |error: serde_json::Error| {
        Cause::InvalidArguments.refusal(format!("Invalid arguments: {error}."), "Correct that and call again.")
    };
    let run = move |tx: &mut Transaction, arguments: JsonObject| {
        serde_json::to_value(run(tx, A::deserialize(arguments).map_err(invalid)?)?).map_err(invalid)
    };
    Spec { name: name.into(), about: about.into(), effect, input, output, run: Box::new(run) }
}

fn schema<T: JsonSchema>(settings: SchemaSettings) -> Value {
    let settings = settings.with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    // The formats would be Rust's own, such as `uint`.
    let settings = settings.with_transform(RecursiveTransform(|schema: &mut Schema| drop(schema.remove("format"))));
    // Before 2026-07-28, the schema of a property has to be an object.
    let mut as_objects = ReplaceBoolSchemas::default();
    as_objects.skip_additional_properties = true;
    let mut schema = settings.with_transform(as_objects).into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.into()
}

/// An optional argument is left out, and is never null.
fn without_null(schema: &mut Schema) {
    if let Some(types) = schema.get_mut("type")
        && types[1] == "null"
    {
        *types = types[0].take();
    }
}

/// A default for serde.
fn number<const N: usize>() -> usize {
    N
}
