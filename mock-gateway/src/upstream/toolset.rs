//! How a module adds tools.

use std::sync::OnceLock;

use futures::future::BoxFuture;
use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::request::Request;
use super::revision::Revision;
use super::rpc::{INTERNAL_ERROR, Reply, RpcError};
use crate::sdk::InputSchema;

/// Some tools and their state. The methods that have defaults are for faults.
pub(crate) trait ToolSet: Send + Sync {
    /// Listed just as they are.
    fn definitions(&self) -> Vec<Value>;

    /// Runs a call whose arguments fit the schema. On cancellation the future is dropped.
    fn call<'a>(&'a self, call: &'a Call<'a>) -> BoxFuture<'a, Reply>;

    /// The schema that arguments are held to.
    fn enforced_schema(&self, definition: &Value) -> Value {
        definition["inputSchema"].clone()
    }

    /// Changes the arguments before they are checked.
    fn prepare(&self, _name: &str, _arguments: &mut Value) {}

    /// Answers a call whose arguments break the schema.
    fn refuse(&self, call: &Call, problems: &str) -> Reply {
        Ok(failure(format!("Invalid arguments for {}: {problems}. Correct them and call again.", call.name)))
    }
}

pub(crate) struct Call<'a> {
    pub name: &'a str,
    pub arguments: Value,
    pub request: &'a Request,
    /// Every tool of the server.
    pub catalog: &'a Catalog,
}

pub(crate) fn text(text: impl Into<String>) -> Value {
    json!({"content": [{"type": "text", "text": text.into()}]})
}

pub(crate) fn failure(message: impl Into<String>) -> Value {
    let mut result = text(message);
    result["isError"] = true.into();
    result
}

/// Structured content, with the same as text for clients that read only that.
pub(crate) fn structured(data: Value) -> Value {
    let mut result = text(data.to_string());
    result["structuredContent"] = data;
    result
}

/// The tools of all sets.
pub(crate) struct Catalog {
    sets: Vec<Box<dyn ToolSet>>,
    tools: IndexMap<String, Tool>,
    definitions: Vec<Value>,
}

struct Tool {
    set: usize,
    definition: usize,
    /// Compiled at the first call, to start quickly.
    schema: OnceLock<Result<InputSchema, String>>,
}

impl Catalog {
    pub(super) fn new(sets: Vec<Box<dyn ToolSet>>) -> Self {
        let (mut tools, mut definitions) = (IndexMap::new(), Vec::new());
        for (set, members) in sets.iter().enumerate() {
            for member in members.definitions() {
                let name = member["name"].as_str().unwrap_or_default().to_owned();
                tools.entry(name).or_insert(Tool { set, definition: definitions.len(), schema: OnceLock::new() });
                definitions.push(member);
            }
        }
        Self { sets, tools, definitions }
    }

    pub(crate) fn definitions(&self) -> &[Value] {
        &self.definitions
    }

    pub(super) fn definition(&self, name: &str) -> Option<&Value> {
        self.tools.get(name).map(|tool| &self.definitions[tool.definition])
    }

    pub(super) async fn call(&self, request: &Request) -> Reply {
        let name = request.text("name")?;
        let tool = self.tools.get(name).ok_or_else(|| RpcError::params("No tool has that name. See tools/list."))?;
        let mut arguments = request.params.get("arguments").cloned().unwrap_or(Map::new().into());
        if !arguments.is_object() {
            return Err(RpcError::params("`arguments` is an object."));
        }
        let set = &self.sets[tool.set];
        set.prepare(name, &mut arguments);
        let schema =
            tool.schema.get_or_init(|| InputSchema::new(&set.enforced_schema(&self.definitions[tool.definition])));
        let schema = schema.as_ref().map_err(|error| RpcError::new(INTERNAL_ERROR, error))?;
        let call = Call { name, arguments, request, catalog: self };
        let mut result = match schema.check(&call.arguments) {
            Ok(()) => set.call(&call).await?,
            Err(problems) => set.refuse(&call, &problems)?,
        };
        if let Some(blocks) = result.get_mut("content").and_then(Value::as_array_mut) {
            blocks.iter_mut().for_each(|block| fit_block(block, request.revision));
        }
        Ok(result)
    }
}

/// Puts text in place of a block that the revision does not have yet.
fn fit_block(block: &mut Value, revision: Revision) {
    let stand_in = match block["type"].as_str() {
        Some("audio") if revision < Revision::Mar2025 => json!("(a sound)"),
        Some("resource_link") if revision < Revision::Jun2025 => block["uri"].clone(),
        _ => return,
    };
    *block = json!({"type": "text", "text": stand_in});
}
