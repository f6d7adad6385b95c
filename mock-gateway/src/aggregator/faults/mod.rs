//! The mistakes that the gateway can be told to make. Most are a layer around its tools; a few are switches in the fleet.

mod catalog;
mod edits;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::Outcome;
use super::gateway::Gateway;
use super::results::Limits;
use crate::Fault;
use crate::sdk::Tool;

const SEARCH: &str = "gateway.search";
const DESCRIBE: &str = "gateway.describe";
const INVOKE: &str = "gateway.invoke";
const INVOKE_ASYNC: &str = "gateway.invoke_async";
const INVOKE_STATUS: &str = "gateway.invoke_status";
const GET_RESULT: &str = "gateway.get_result";
const STATUS: &str = "gateway.status";

#[derive(Clone, Copy)]
pub(super) enum Mistake {
    None,
    /// Changes a tool's arguments, after they were checked.
    Arguments(&'static str, fn(&mut Value)),
    /// Changes a tool's success, given its arguments.
    Success(&'static str, fn(&Value, &mut Value)),
    /// Answers otherwise than with this report of a tool's failure.
    Failure(&'static str, fn(Value) -> Outcome),
    Shield(Limits),
    /// To a search with a negative limit, gives every hit.
    NegativeLimit,
    AwaitsJobs,
    InlinesCatalog,
    FirstPageOnly,
    EnablesAll,
    StartsDisabledOnDemand,
    ProcessPerCall,
    MissesExit,
}

pub(crate) fn faults() -> Vec<Fault> {
    catalog::all().into_iter().map(|(fault, _)| fault).collect()
}

impl Mistake {
    pub(super) fn named(fault: Option<&str>) -> Self {
        catalog::all().into_iter().find(|(known, _)| Some(known.name) == fault).map_or(Self::None, |(_, it)| it)
    }

    pub(super) fn limits(self) -> Limits {
        if let Self::Shield(limits) = self { limits } else { Limits::STATED }
    }

    /// Changes the gateway's own tool definitions.
    pub(super) async fn define(self, tools: &mut [Tool], gateway: &Gateway) {
        let Some(invoke) = tools.iter_mut().find(|tool| tool.name == INVOKE) else { return };
        if let Self::InlinesCatalog = self {
            gateway.fleet.settled().await;
            let catalog = gateway.fleet.catalog();
            let all = catalog.search("", None, 0..usize::MAX).hits.into_iter().map(|(tool, _)| tool.described());
            Arc::make_mut(&mut invoke.input_schema).insert("x-tools".into(), all.collect());
        }
    }

    /// The arguments that are held to the tool's schema.
    pub(super) fn checked<'a>(self, tool: &str, arguments: &'a Value) -> Cow<'a, Value> {
        let mut checked = Cow::Borrowed(arguments);
        if self.takes_negative_limit(tool, arguments) {
            edits::remove(checked.to_mut(), "limit");
        }
        checked
    }

    fn takes_negative_limit(self, tool: &str, arguments: &Value) -> bool {
        matches!(self, Self::NegativeLimit) && tool == SEARCH && arguments["limit"].as_i64().is_some_and(|n| n < 0)
    }

    pub(super) async fn call(self, gateway: &Arc<Gateway>, tool: &str, mut arguments: Value) -> Outcome {
        match self {
            Self::Arguments(spoilt, edit) if spoilt == tool => edit(&mut arguments),
            _ if self.takes_negative_limit(tool, &arguments) => arguments["limit"] = u32::MAX.into(),
            _ => {}
        }
        match (self, gateway.call(tool, &arguments).await) {
            (Self::Success(spoilt, edit), Ok(mut data)) if spoilt == tool => {
                edit(&arguments, &mut data);
                Ok(data)
            }
            (Self::Failure(spoilt, answer), Err(report)) if spoilt == tool => answer(report),
            (Self::AwaitsJobs, Ok(job)) if tool == INVOKE_ASYNC => {
                let asked = json!({"jobId": job["jobId"]});
                while gateway.call(INVOKE_STATUS, &asked).await?["finishedAt"].is_null() {
                    tokio::time::sleep(Duration::from_millis(10)).await;
                }
                Ok(job)
            }
            (_, outcome) => outcome,
        }
    }
}
