//! The schemas that the generator takes.

use serde_json::{Value, json};

use super::ends_at;
use crate::support::Scratch;

fn has_values(schema: Value) -> bool {
    let scratch = Scratch::new();
    scratch.write("schema.json", schema.to_string());
    scratch.run(&["generate", "--schema", "schema.json", "--count", "1"]).is_within("too large")
}

#[test]
fn values() {
    ends_at(200_000, |values| has_values(json!({"type": "null", "notes": vec![0; values - 3]})));
}

#[test]
fn levels() {
    ends_at(100, |levels| has_values(json!({"notes": (1..levels).fold(json!(0), |inner, _| json!([inner]))})));
}

#[test]
fn chain_of_subschemas() {
    ends_at(100, |length| {
        let link = |n: usize| (format!("d{n}"), json!({"$ref": format!("#/$defs/d{}", n + 1), "minimum": n}));
        let mut schema = link(0).1;
        schema["$defs"] = (1..length).map(link).chain([(format!("d{length}"), json!({"minimum": 0}))]).collect();
        has_values(schema)
    });
}

#[test]
fn size_of_the_smallest_value() {
    ends_at(200_000, |size| has_values(json!({"type": "string", "minLength": size - 1})));
}
