//! Resources, prompts and completion.

use serde_json::{Value, json};

use super::request::Request;
use super::rpc::{self, Reply, RpcError};

pub(super) const NOTE_URI: &str = "upstream://note";
const PIXEL_URI: &str = "upstream://pixel.png";
const SQUARES_URI: &str = "upstream://squares/";

/// A PNG of one transparent pixel.
pub(crate) const PIXEL: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAAC0lEQVR4nGNgAAIAAAUAAXpeqz8AAAAASUVORK5CYII=";
/// A WAV with no samples.
pub(crate) const SILENCE: &str = "UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA=";

const LANGUAGES: [&str; 4] = ["English", "Estonian", "French", "German"];

pub(super) fn resources() -> Vec<Value> {
    vec![
        json!({"uri": NOTE_URI, "name": "note", "description": "What set_note last wrote.", "mimeType": "text/plain"}),
        json!({"uri": PIXEL_URI, "name": "pixel", "description": "One transparent pixel.", "mimeType": "image/png"}),
    ]
}

pub(super) fn templates() -> Vec<Value> {
    vec![json!({
        "uriTemplate": format!("{SQUARES_URI}{{number}}"),
        "name": "square",
        "description": "The square of a whole number.",
        "mimeType": "text/plain",
    })]
}

pub(super) fn read(request: &Request, note: &str) -> Reply {
    let uri = request.text("uri")?;
    let square = uri.strip_prefix(SQUARES_URI).and_then(|number| number.parse::<i64>().ok()?.checked_pow(2));
    let contents = match (uri, square) {
        (NOTE_URI, _) => json!({"uri": uri, "mimeType": "text/plain", "text": note}),
        (PIXEL_URI, _) => json!({"uri": uri, "mimeType": "image/png", "blob": PIXEL}),
        (_, Some(square)) => json!({"uri": uri, "mimeType": "text/plain", "text": square.to_string()}),
        _ => {
            let code = if request.revision.is_modern() { rpc::INVALID_PARAMS } else { rpc::RESOURCE_NOT_FOUND };
            return Err(RpcError::new(code, "No resource has that URI. See resources/list.").with(json!({"uri": uri})));
        }
    };
    Ok(json!({"contents": [contents]}))
}

pub(super) fn prompts() -> Vec<Value> {
    vec![
        json!({"name": "describe_pixel", "description": "Asks what a very small image shows."}),
        json!({
            "name": "translate",
            "description": "Asks for a translation.",
            "arguments": [
                {"name": "text", "description": "What to translate.", "required": true},
                {"name": "language", "description": "The language wanted. Default: English."},
            ],
        }),
    ]
}

pub(super) fn prompt(request: &Request) -> Reply {
    let from_user = |content| json!({"role": "user", "content": content});
    let says = |text: &str| from_user(json!({"type": "text", "text": text}));
    let arguments = &request.params["arguments"];
    let messages = match request.text("name")? {
        "describe_pixel" => vec![
            from_user(json!({"type": "image", "mimeType": "image/png", "data": PIXEL})),
            says("What does this image show?"),
        ],
        "translate" => {
            let text =
                arguments["text"].as_str().ok_or_else(|| RpcError::params("The argument `text` is required."))?;
            vec![says(&format!("Translate into {}: {text}", arguments["language"].as_str().unwrap_or("English")))]
        }
        _ => return Err(unknown_prompt()),
    };
    Ok(json!({"messages": messages}))
}

pub(super) fn complete(request: &Request) -> Reply {
    let (reference, argument) = (&request.params["ref"], &request.params["argument"]);
    let (Some(name), Some(start)) = (argument["name"].as_str(), argument["value"].as_str()) else {
        return Err(RpcError::params("`argument` needs a `name` and a `value`."));
    };
    let choices = match reference["type"].as_str() {
        Some("ref/prompt") if reference["name"] == "translate" && name == "language" => &LANGUAGES[..],
        Some("ref/prompt") if prompts().iter().all(|prompt| prompt["name"] != reference["name"]) => {
            return Err(unknown_prompt());
        }
        Some("ref/prompt" | "ref/resource") => &[],
        _ => return Err(RpcError::params("`ref.type` is ref/prompt or ref/resource.")),
    };
    let values: Vec<_> = choices.iter().filter(|choice| choice.starts_with(start)).collect();
    Ok(json!({"completion": {"values": values, "total": values.len(), "hasMore": false}}))
}

fn unknown_prompt() -> RpcError {
    RpcError::params("No prompt has that name. See prompts/list.")
}
