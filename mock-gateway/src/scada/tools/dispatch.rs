//! Tools that pass a call on: to the policy, to the redundant partner, or to the REST API.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Effect, Spec, tool};
use crate::scada::faults::Mistake;
use crate::scada::refusal::{Cause, Refusal, quoted};
use crate::scada::rest;
use crate::scada::transaction::Transaction;
use crate::sdk::JsonObject;

pub(super) fn tools() -> Vec<Spec> {
    vec![
        tool(
            "policy_explain",
            Effect::Reads,
            "Returns whether a call by this key would go through, and if not, why. Use it when you are unsure of your rights. It changes nothing, whatever the call.",
            explain,
        ),
        tool(
            "gateway_call",
            Effect::Alters,
            "Relays one tool call to this node's redundant partner, which checks it as a direct one, and returns the result. Use it to reach the master from the standby.",
            relay,
        ),
        tool(
            "api_call",
            Effect::Alters,
            "Sends one request to the gateway's REST API and returns the reply's body. Use it for what has no tool of its own, such as report schedules and settings.",
            api,
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct InnerCall {
    /// The name of what to call, as tools/list gives it.
    #[schemars(length(min = 1, max = 128))]
    tool: String,
    /// What to call it with, as in a direct call.
    #[serde(default)]
    arguments: JsonObject,
}

impl InnerCall {
    fn make(mut self, tx: &mut Transaction) -> Result<Value, Refusal> {
        let tool = tx.setup.catalog.find(tx.key, &self.tool)?;
        if tx.relayed && tx.makes(Mistake::RelayedCallsUnchecked) {
            self.arguments.retain(|name, _| !tool.is_unknown(name));
        }
        tx.call(tool, self.arguments)
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Verdict {
    allowed: bool,
    /// Null if it is allowed.
    reason: Option<String>,
    arguments_evaluated: Value,
}

fn explain(tx: &mut Transaction, call: InnerCall) -> Result<Verdict, Refusal> {
    let arguments_evaluated = call.arguments.clone().into();
    let refusal = call.make(&mut tx.rehearsal()).err();
    let refusal =
        refusal.filter(|refusal| !(refusal.cause == Cause::Forbidden && tx.makes(Mistake::ExplainIgnoresScope)));
    Ok(Verdict { allowed: refusal.is_none(), reason: refusal.map(|refusal| refusal.to_string()), arguments_evaluated })
}

#[derive(Deserialize, JsonSchema)]
struct Relay {
    /// The partner's name, as `gateway_status` gives it.
    #[schemars(length(min = 1, max = 128))]
    gateway: String,
    #[serde(flatten)]
    call: InnerCall,
}

#[derive(Serialize, JsonSchema)]
struct Relayed {
    /// What the partner returned.
    result: Value,
}

/// The two nodes of a pair hold the same plant, and exactly one of them takes changes.
fn relay(tx: &mut Transaction, Relay { gateway, call }: Relay) -> Result<Relayed, Refusal> {
    if tx.relayed || gateway != tx.setup.config.redundancy.partner {
        return Cause::NotFound.refuse(
            format!("There is no route to {}.", quoted(gateway)),
            "Use `gateway_status` to learn the partner's name. A call is relayed once at most.",
        );
    }
    (tx.relayed, tx.standby) = (true, !tx.standby);
    Ok(Relayed { result: call.make(tx)? })
}

#[derive(Deserialize, JsonSchema)]
struct Request {
    /// The HTTP method: GET reads, and PUT saves.
    #[schemars(extend("enum" = ["GET", "PUT"]))]
    method: String,
    /// The route, such as /data/api/v1/reports/schedules.
    #[schemars(length(min = 1, max = 500))]
    path: String,
    /// URL parameters by name, passed on unchecked.
    #[serde(default)]
    query: JsonObject,
    /// The JSON to send, passed on unchecked.
    #[serde(default)]
    body: JsonObject,
}

#[derive(Serialize, JsonSchema)]
struct Response {
    status: u16,
    /// The reply's JSON.
    body: Value,
}

fn api(tx: &mut Transaction, Request { method, path, query, body }: Request) -> Result<Response, Refusal> {
    if let Some(key) = body.keys().find(|_| method == "GET" && tx.makes(Mistake::ObjectContentsPoliced)) {
        return Cause::InvalidArguments.refuse(format!("Unknown argument {}.", quoted(key)), "Leave it out.");
    }
    if path.contains("/reports/") && tx.makes(Mistake::ApiCallBlocksReports) {
        return Cause::Forbidden.refuse("That route is not open to `api_call`.", "Use the gateway's web pages.");
    }
    let body = rest::answer(tx, rest::Request { method: &method, path: &path, query: &query, body: body.into() })?;
    Ok(Response { status: 200, body })
}
