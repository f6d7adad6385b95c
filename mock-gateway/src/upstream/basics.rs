//! The tools that show the protocol's own features.

use futures::future::BoxFuture;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::library::{NOTE_URI, PIXEL, SILENCE};
use super::rpc::Reply;
use super::toolset::{Call, ToolSet, structured};

pub(super) struct Basics {
    pub note: watch::Sender<String>,
}

impl ToolSet for Basics {
    fn definitions(&self) -> Vec<Value> {
        let object = |properties: Value| {
            let required: Vec<_> = properties.as_object().into_iter().flat_map(|map| map.keys()).collect();
            json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
        };
        let tool = |name: &str, description: &str, input, output| {
            json!({
                "name": name,
                "description": description,
                "inputSchema": object(input),
                "outputSchema": object(output),
                "annotations": {
                    "readOnlyHint": name != "set_note",
                    "destructiveHint": name == "set_note",
                    "idempotentHint": true,
                    "openWorldHint": false,
                },
            })
        };
        vec![
            tool(
                "greet",
                "Returns a greeting for one person. Use it to see that calls get through. It changes nothing.",
                json!({"person": {
                    "type": "string", "minLength": 1, "maxLength": 100, "x-mcp-header": "Person",
                    "description": "The name of whom to greet, such as Ada.",
                }}),
                json!({"greeting": {"type": "string", "description": "The sentence to say."}}),
            ),
            tool(
                "count_steps",
                "Counts up at once, with progress and a log message at each step, and returns the count. \
                 Use it to see notifications arrive. It changes nothing.",
                json!({"steps": {
                    "type": "integer", "minimum": 2, "maximum": 10,
                    "description": "How far to count, from 2 to 10.",
                }}),
                json!({"counted": {"type": "integer", "description": "The last number reached."}}),
            ),
            tool(
                "show_content",
                "Returns one block of each content type: text, image, audio, resource and link. \
                 Use it to see how a client shows them. It changes nothing.",
                json!({}),
                json!({"note": {"type": "string", "description": "The text of the embedded resource."}}),
            ),
            tool(
                "set_note",
                "Replaces the text of the note resource, which is lost, and returns the new length. \
                 Use it to see subscribers told of a change.",
                json!({"text": {"type": "string", "maxLength": 1000, "description": "What the note is to say from now on."}}),
                json!({"characters": {"type": "integer", "description": "How long the note now is."}}),
            ),
        ]
    }

    fn call<'a>(&'a self, call: &'a Call<'a>) -> BoxFuture<'a, Reply> {
        Box::pin(async move {
            let text = |name: &str| call.arguments[name].as_str().unwrap_or_default();
            Ok(match call.name {
                "greet" => structured(json!({"greeting": format!("Hello, {}.", text("person"))})),
                "count_steps" => count(call).await,
                "show_content" => every_block(&self.note.borrow()),
                _ => {
                    self.note.send_replace(text("text").to_owned());
                    structured(json!({"characters": text("text").chars().count()}))
                }
            })
        })
    }
}

async fn count(call: &Call<'_>) -> Value {
    // JSON Schema takes 3.0 for an integer.
    let steps = call.arguments["steps"].as_f64().unwrap_or_default() as u64;
    for step in 1..=steps {
        call.request.log("info", format!("Step {step}.").into()).await;
        call.request.progress(step, steps).await;
    }
    structured(json!({"counted": steps}))
}

fn every_block(note: &str) -> Value {
    let data = json!({"note": note});
    json!({
        "content": [
            {"type": "text", "text": data.to_string()},
            {"type": "image", "mimeType": "image/png", "data": PIXEL},
            {"type": "audio", "mimeType": "audio/wav", "data": SILENCE},
            {"type": "resource", "resource": {"uri": NOTE_URI, "mimeType": "text/plain", "text": note}},
            {"type": "resource_link", "uri": NOTE_URI, "name": "note"},
        ],
        "structuredContent": data,
    })
}
