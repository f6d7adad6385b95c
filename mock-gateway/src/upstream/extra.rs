//! As many further tools as `--extra-tools` asks for: a large catalog for a gateway to list, page and search.

use futures::future::BoxFuture;
use serde_json::{Value, json};

use super::rpc::Reply;
use super::toolset::{Call, ToolSet, structured};

const VERBS: [&str; 7] = ["get", "list", "find", "count", "show", "inspect", "preview"];
const NOUNS: [&str; 13] = [
    "invoice",
    "order",
    "customer",
    "shipment",
    "ticket",
    "contract",
    "payment",
    "meeting",
    "supplier",
    "warehouse",
    "refund",
    "budget",
    "receipt",
];

struct Extra(usize);

pub(super) fn tool_set(count: usize) -> Box<dyn ToolSet> {
    Box::new(Extra(count))
}

impl ToolSet for Extra {
    fn definitions(&self) -> Vec<Value> {
        (0..self.0).map(definition).collect()
    }

    fn call<'a>(&'a self, call: &'a Call<'a>) -> BoxFuture<'a, Reply> {
        Box::pin(async move { Ok(structured(json!({"tool": call.name}))) })
    }
}

fn definition(number: usize) -> Value {
    let (verb, noun) = (VERBS[number % VERBS.len()], NOUNS[number % NOUNS.len()]);
    let key = json!({"type": "string", "maxLength": 40, "description": "The record's key, such as A-17."});
    json!({
        "name": format!("{verb}_{noun}_{number}"),
        "description": format!(
            "Stands for a tool to {verb} the {noun} records of branch {number}, and returns only its own name. \
             Use it to fill a catalog."
        ),
        "inputSchema": {"type": "object", "additionalProperties": false, "properties": {noun: key}},
        "outputSchema": {"type": "object", "required": ["tool"], "properties": {"tool": {"type": "string"}}},
        "annotations": {"readOnlyHint": true, "openWorldHint": false},
    })
}
