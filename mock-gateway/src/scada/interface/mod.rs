//! What callers see of the tools: definitions, argument checks and replies, in the configured dialect.

mod dialect;
mod reshape;
mod unknown;

use std::sync::OnceLock;

use rmcp::model::{ErrorCode, ToolAnnotations};
use serde_json::{Value, json};

pub(super) use self::dialect::Dialect;
use super::access::Key;
use super::config::Config;
use super::faults::{Faults, Mistake};
use super::refusal::{Cause, Refusal, quoted};
use super::tools::{self, Effect, Spec};
use crate::sdk::{self, CallToolResult, ErrorData, InputSchema, JsonObject, Tool};

pub(super) const DRY_RUN: &str = "dryRun";
const META: &str = "_meta";

/// Every tool that the gateway has loaded.
pub(super) struct Catalog {
    tools: Vec<Listed>,
    dialect: Dialect,
    text_only: bool,
}

/// One tool, as it is listed.
pub(super) struct Listed {
    pub spec: Spec,
    pub definition: Tool,
    dialect: Dialect,
    validator: OnceLock<Result<InputSchema, String>>,
}

impl Catalog {
    pub(super) fn new(config: &Config, faults: Faults) -> Result<Self, String> {
        let mut tools: Vec<_> = tools::built_in().map(|spec| Listed::new(spec, config, faults)).collect();
        for (name, endpoint) in &config.script_endpoints {
            let is_legal =
                (1..=128).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
            if !is_legal || tools.iter().any(|tool| tool.names().contains(&name.as_str())) {
                return Err(format!("scriptEndpoints: {} is taken, or is no legal tool name", quoted(name)));
            }
            tools.push(Listed::new(tools::script_endpoint(name, endpoint), config, faults));
        }
        Ok(Self { tools, dialect: config.dialect, text_only: config.text_only })
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Listed> {
        self.tools.iter()
    }

    pub(super) fn of<'a>(&'a self, key: &Key) -> impl Iterator<Item = &'a Listed> {
        self.iter().filter(|tool| key.has_tool(tool.names()))
    }

    /// A tool outside the key's profile is unknown to it.
    pub(super) fn find(&self, key: &Key, name: &str) -> Result<&Listed, Refusal> {
        self.iter().find(|tool| tool.definition.name == name && key.has_tool(tool.names())).ok_or_else(|| {
            Cause::UnknownTool
                .refusal(format!("Unknown tool {}.", quoted(name)), "Use tools/list to see this key's tools.")
        })
    }

    pub(super) fn reply(&self, outcome: Result<Value, Refusal>, other_form: bool) -> Result<CallToolResult, ErrorData> {
        match outcome {
            Ok(result) if self.text_only => Ok(sdk::text(result.to_string())),
            Ok(result) => Ok(CallToolResult::structured(result)),
            Err(Refusal { cause, message, remedy }) if (self.dialect == Dialect::Standard) != other_form => {
                Ok(sdk::failure(json!({"error": cause, "message": message, "remedy": remedy}).to_string()))
            }
            Err(Refusal { cause, message, remedy }) => {
                let code = match cause {
                    Cause::InvalidArguments | Cause::UnknownTool => ErrorCode::INVALID_PARAMS,
                    Cause::Forbidden => ErrorCode(403),
                    Cause::NotFound => ErrorCode(404),
                    Cause::Conflict => ErrorCode(409),
                };
                Err(ErrorData::new(code, message, Some(json!({"remedy": remedy}))))
            }
        }
    }

    /// The target file's `bindings`.
    pub(super) fn bindings(&self) -> Value {
        let mut bindings: JsonObject =
            self.iter().map(|tool| (tool.spec.name.clone(), self.dialect.binding(&tool.spec))).collect();
        bindings.insert("*".into(), self.dialect.common_binding());
        bindings.into()
    }
}

impl Listed {
    fn new(mut spec: Spec, config: &Config, faults: Faults) -> Self {
        let (dialect, effect) = (config.dialect, spec.effect);
        if effect.changes() {
            spec.output["properties"][DRY_RUN] =
                json!({"type": "boolean", "description": "Whether this was only a rehearsal."});
        }
        if effect.changes() && !(faults.has(Mistake::DryRunNotOffered) && spec.name == "gateway_call") {
            let about = "Pass every check and report what would happen, but change nothing.";
            spec.input["properties"][DRY_RUN] = json!({"type": "boolean", "default": false, "description": about});
        }
        let hints = ToolAnnotations::new()
            .read_only(!effect.changes())
            .destructive(matches!(effect, Effect::Replaces | Effect::Alters))
            .idempotent(matches!(effect, Effect::Reads | Effect::Replaces))
            .open_world(false);
        let (name, about) = (dialect.tool(&spec.name).to_owned(), dialect.translate(&spec.about));
        let mut definition = Tool::new(name, about, dialect.input_schema(&spec.input)).with_annotations(hints);
        definition.output_schema = (!config.text_only).then(|| dialect.output_schema(&spec.output).into());
        Self { spec, definition, dialect, validator: OnceLock::new() }
    }

    /// Its standard name and its listed one.
    pub(super) fn names(&self) -> [&str; 2] {
        [&self.spec.name, &self.definition.name]
    }

    fn declared(&self) -> impl Iterator<Item = &str> + Clone {
        let properties = self.definition.input_schema.get("properties").and_then(Value::as_object);
        properties.into_iter().flat_map(|properties| properties.keys().map(String::as_str))
    }

    pub(super) fn is_unknown(&self, argument: &str) -> bool {
        argument != META && self.declared().all(|declared| declared != argument)
    }

    /// Checks the arguments, unknown ones first, and gives them their standard names.
    pub(super) fn admit(&self, mut arguments: JsonObject, faults: Faults) -> Result<JsonObject, Refusal> {
        let is_unknown = |name: &&String| self.is_unknown(name) || (*name == META && faults.has(Mistake::MetaRefused));
        if let Some(name) = arguments.keys().find(is_unknown) {
            return Err(unknown::refusal(self, name, faults));
        }
        arguments.remove(META);
        let arguments = Value::Object(arguments);
        let validator = self.validator.get_or_init(|| InputSchema::new(&self.definition.schema_as_json_value()));
        validator.as_ref().map_err(String::clone).and_then(|schema| schema.check(&arguments)).map_err(|problems| {
            let remedy =
                format!("Correct that and call again; tools/list has the schema of `{}`.", self.definition.name);
            Cause::InvalidArguments.refusal(format!("Invalid arguments: {problems}."), remedy)
        })?;
        Ok(self.dialect.standard_arguments(&self.spec.input, arguments))
    }

    pub(super) fn present(&self, result: Value) -> Value {
        self.dialect.result(&self.spec.output, result)
    }
}
