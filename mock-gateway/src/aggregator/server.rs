//! The gateway as an MCP server.

use std::sync::Arc;

use axum::routing::get;
use axum::{Json, Router};
use indexmap::IndexMap;
use serde_json::Value;

use super::failure::Failure;
use super::faults::Mistake;
use super::fleet::Source;
use super::gateway::Gateway;
use crate::Error;
use crate::control::Update;
use crate::sdk::{self, About, Call, CallToolResult, Caller, Denial, ErrorData, InputSchema, Tool, ToolServer};

const TOOLS: &str = include_str!("tools.yaml");
const INSTRUCTIONS: &str = "Find a tool with gateway.search, read its schema with gateway.describe, and run it with \
                            gateway.invoke.";

pub(super) struct Server {
    gateway: Arc<Gateway>,
    mistake: Mistake,
    tools: IndexMap<String, (Tool, InputSchema)>,
}

impl Server {
    pub(super) async fn start(source: Source, mistake: Mistake) -> Result<Self, Error> {
        let gateway = Gateway::start(source, mistake);
        let compile = |tool: Tool| {
            let schema = InputSchema::new(&Value::Object((*tool.input_schema).clone())).map_err(Error::Usage)?;
            Ok((tool.name.to_string(), (tool, schema)))
        };
        let mut tools: Vec<Tool> = sdk::parse_yaml("the gateway's tools", TOOLS)?;
        mistake.define(&mut tools, &gateway).await;
        Ok(Self { gateway, mistake, tools: tools.into_iter().map(compile).collect::<Result<_, Error>>()? })
    }

    /// What is served beside the endpoint.
    pub(super) fn routes(&self) -> Router {
        let gateway = self.gateway.clone();
        Router::new().route("/health", get(async move || Json(gateway.health())))
    }
}

impl ToolServer for Server {
    type Identity = ();

    fn admit(&self, _: &Caller) -> Result<(), Denial> {
        Ok(())
    }

    fn about(&self, (): &()) -> About {
        About { name: "gatevet-aggregator".into(), instructions: INSTRUCTIONS.into() }
    }

    fn tools(&self, (): &()) -> Vec<Tool> {
        self.tools.values().map(|(tool, _)| tool.clone()).collect()
    }

    async fn call(&self, (): &(), Call { name, arguments }: Call) -> Result<CallToolResult, ErrorData> {
        let Some((_, schema)) = self.tools.get(&name) else {
            let message = "No tool has that name. Use one from tools/list; gateway.invoke runs an upstream's tools.";
            return Err(ErrorData::invalid_params(message, None));
        };
        let arguments = Value::Object(arguments);
        let outcome = match schema.check(&self.mistake.checked(&name, &arguments)) {
            Ok(()) => self.mistake.call(&self.gateway, &name, arguments).await,
            Err(problems) => Err(self.gateway.report(Failure::Arguments(problems))),
        };
        Ok(match outcome {
            Ok(data) => CallToolResult::structured(data),
            // As text alone, since the output schema describes a success.
            Err(report) => sdk::failure(report.to_string()),
        })
    }

    async fn update(&self, update: Update) -> Result<(), String> {
        self.gateway.fleet.update(update)
    }
}
