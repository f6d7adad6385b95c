//! Between them, the input schemas have each common kind of constraint, at the top and nested.

use serde_json::{Value, json};

pub(super) const FIND: &str = "find_parts";
pub(super) const GET: &str = "get_part";
pub(super) const ADD: &str = "add_numbers";

fn closed(required: &[&str], properties: Value) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn tool(name: &str, description: &str, input: Value, output: Value) -> Value {
    json!({
        "name": name, "description": description, "inputSchema": input, "outputSchema": output,
        "annotations": {"readOnlyHint": true, "openWorldHint": false},
    })
}

pub(super) fn all() -> Vec<Value> {
    let string = json!({"type": "string"});
    let part = closed(&[], json!({"code": string, "name": string, "material": string, "price": {"type": "number"}}));
    let filter = json!({
        "materials": {
            "type": "array", "items": {"type": "string", "enum": ["steel", "brass", "nylon"]}, "maxItems": 3,
            "description": "A part must be of one of these.",
        },
        "added_since": {"type": "string", "format": "date", "description": "The first day that counts."},
    });
    let search = json!({
        "text": {"type": "string", "maxLength": 40, "description": "What the name must hold, such as bolt."},
        "limit": {"type": "integer", "minimum": 1, "maximum": 50, "description": "How many to return, max 50."},
        "filter": closed(&[], filter),
    });
    let code = json!({
        "type": "string", "pattern": "^[A-Z][0-9]{3}$", "examples": ["B100"],
        "description": "A capital and three digits, as find_parts gives it.",
    });
    let term = |which: &str| json!({"type": "number", "description": format!("The {which} term of the sum.")});
    vec![
        tool(
            FIND,
            "Searches a small store of parts by name, material and age. Use it to learn a part's code.",
            closed(&[], search),
            closed(&["parts"], json!({"parts": {"type": "array", "items": part}})),
        ),
        tool(
            GET,
            "Returns the name, material and price of one part. Use it when you know the part's code.",
            closed(&["code"], json!({"code": code})),
            part,
        ),
        tool(
            ADD,
            "Returns the sum of two numbers, in double precision. Use it to total prices.",
            closed(&["a", "b"], json!({"a": term("first"), "b": term("second")})),
            closed(&["sum"], json!({"sum": {"type": "number"}})),
        ),
    ]
}
