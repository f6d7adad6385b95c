//! The definitions are test material too. Each kind of fragile thing is in one of them alone, so that a gateway
//! that loses it fails one rule: `mirror_echo` has the wide integers and nulls, and `mirror_catalog` the rest.

use serde_json::{Value, json};

use crate::upstream::library::PIXEL;

pub(super) const ECHO: &str = "mirror_echo";
pub(super) const REPLY: &str = "mirror_reply";
pub(super) const CATALOG: &str = "mirror_catalog";
const STATUS: &str = "mirror_status";

pub(super) fn all() -> Vec<Value> {
    let hints = json!({"readOnlyHint": true, "destructiveHint": false, "idempotentHint": true, "openWorldHint": false});
    let annotate = |mut tool: Value| {
        json_patch::merge(&mut tool, &json!({"annotations": hints}));
        tool
    };
    [echo(), reply(), catalog(), status()].map(annotate).into()
}

fn echo() -> Value {
    json!({
        "name": ECHO,
        "description": "Returns the arguments, exact bytes and HTTP headers that reached this server. \
            Use it to see what a gateway changes on the way in.",
        "inputSchema": {"type": "object", "properties": {
            "value": {"description": "Any JSON at all.", "default": null, "examples": [null, "", [], {}]},
            "serial": {
                "description": "Any 64-bit integer, signed or not.",
                "type": "integer", "minimum": i64::MIN + 1, "maximum": u64::MAX, "default": (1u64 << 53) + 1,
            },
        }},
        "outputSchema": {"type": "object", "required": ["request", "revision", "instance"], "properties": {
            "arguments": {"type": "object", "description": "As this server read them."},
            "request": {"type": "string", "description": "The whole line or body, in base64."},
            "revision": {"type": "string", "description": "Of MCP, as spoken to this server."},
            "instance": {"type": "string", "description": "Differs from one process to the next."},
            "headers": {"type": "object", "description": "By lower-case name. Absent over stdio."},
        }},
    })
}

/// It has no output schema, since its results are the caller's to choose.
fn reply() -> Value {
    json!({
        "name": REPLY,
        "description": "Returns whatever text, image, audio or error a script asks for, with nothing added. \
            Use it to see what a gateway changes on the way out.",
        "inputSchema": {"type": "object", "additionalProperties": false, "properties": {"base64": {
            "type": "string",
            "description": "A JSON object in base64, with `result` or `error`, and optionally `fill` (a text and a \
                count), `progress` (steps), `delay_ms`, `framing`, `ticket`, `release` (tickets whose delay is to \
                end) and `exit`.",
        }}},
    })
}

fn catalog() -> Value {
    json!({
        "name": CATALOG,
        "title": "The upstream's own tool list",
        "description": "Returns the names of all of this server's tools, or the exact definitions of some. \
            Use it to see what a gateway changes in a listing.",
        "inputSchema": {
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "type": "object",
            "title": "Selection",
            "properties": {"definitions": {
                "description": "The tool, or tools, to define.",
                "oneOf": [
                    {"$ref": "#/$defs/Name"},
                    {"type": "array", "items": {"$ref": "#/$defs/Name"}, "uniqueItems": true, "maxItems": 16},
                ],
            }},
            "additionalProperties": false,
            "$defs": {"Name": {"type": "string", "pattern": "^[a-z0-9_]+$", "maxLength": 64, "examples": [ECHO]}},
        },
        "outputSchema": {"type": "object", "properties": {
            "names": {"type": "array", "items": {"type": "string"}, "description": "From every page, in order."},
            "bytes": {"type": "integer", "description": "The size of the whole list, as compact JSON."},
            "definitions": {"type": "string", "description": "A JSON array, in base64."},
        }},
        "annotations": {"title": "Upstream catalog", "x-cost": "low"},
        "icons": [{"src": format!("data:image/png;base64,{PIXEL}"), "mimeType": "image/png", "sizes": ["1x1"]}],
        "_meta": {"org.example/owner": {"team": "tools", "tier": 2}},
        "x-category": {"path": ["testing", "gateways"]},
    })
}

fn status() -> Value {
    json!({
        "name": STATUS,
        "description": "Returns what became of the mirror_reply call that had a ticket. \
            Use it to see whether a cancellation arrived.",
        "inputSchema": {"type": "object", "required": ["ticket"], "additionalProperties": false, "properties": {
            "ticket": {"type": "string", "description": "The one in that call's script."},
        }},
        "outputSchema": {"type": "object", "required": ["state"], "properties": {
            "state": {"type": "string", "enum": ["unknown", "running", "answered", "cancelled"]},
        }},
    })
}
