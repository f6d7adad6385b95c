//! A small parts store whose tools keep their contracts, for the `tools` profile.

mod definitions;
mod faults;

use futures::future::BoxFuture;
use jiff::civil::Date;
use serde_json::{Value, json};

use self::definitions::{ADD, FIND};
pub(super) use self::faults::{faults, tool_set};
use super::rpc::Reply;
use super::toolset::{Call, ToolSet, failure, structured};

struct Part {
    code: &'static str,
    name: &'static str,
    material: &'static str,
    price: f64,
    added: Date,
}

const PARTS: [Part; 4] = [
    Part { code: "B100", name: "hex bolt", material: "steel", price: 0.25, added: Date::constant(2024, 3, 1) },
    Part { code: "N200", name: "wing nut", material: "brass", price: 0.5, added: Date::constant(2024, 9, 15) },
    Part { code: "W300", name: "flat washer", material: "nylon", price: 0.125, added: Date::constant(2025, 1, 20) },
    Part { code: "B400", name: "eye bolt", material: "steel", price: 1.75, added: Date::constant(2025, 6, 2) },
];

impl Part {
    fn to_json(&self) -> Value {
        json!({"code": self.code, "name": self.name, "material": self.material, "price": self.price})
    }
}

struct Store;

impl ToolSet for Store {
    fn definitions(&self) -> Vec<Value> {
        definitions::all()
    }

    fn call<'a>(&'a self, call: &'a Call<'a>) -> BoxFuture<'a, Reply> {
        let answer = match call.name {
            FIND => find(&call.arguments),
            ADD => add(&call.arguments),
            _ => get(&call.arguments),
        };
        Box::pin(std::future::ready(Ok(answer.map_or_else(failure, structured))))
    }
}

fn find(arguments: &Value) -> Result<Value, &'static str> {
    let filter = &arguments["filter"];
    let since = filter["added_since"].as_str().map(date).transpose()?;
    let materials = filter["materials"].as_array();
    let matches = |part: &&Part| {
        part.name.contains(arguments["text"].as_str().unwrap_or_default())
            && materials.is_none_or(|materials| materials.contains(&part.material.into()))
            && since.is_none_or(|since| part.added >= since)
    };
    let limit = arguments["limit"].as_f64().unwrap_or(10.0) as usize;
    let parts: Vec<Value> = PARTS.iter().filter(matches).take(limit).map(Part::to_json).collect();
    Ok(json!({"parts": parts}))
}

/// The parser would also take a time of day, or a date without dashes.
fn date(text: &str) -> Result<Date, &'static str> {
    let date = text.parse().ok().filter(|date: &Date| date.to_string() == text);
    date.ok_or("`filter.added_since` is no date. Write it as YYYY-MM-DD.")
}

fn get(arguments: &Value) -> Result<Value, &'static str> {
    let part = PARTS.iter().find(|part| arguments["code"] == part.code);
    part.map(Part::to_json).ok_or("No part has that code. Use find_parts to see the codes.")
}

fn add(arguments: &Value) -> Result<Value, &'static str> {
    let sum: f64 = ["a", "b"].iter().filter_map(|term| arguments[term].as_f64()).sum();
    sum.is_finite().then(|| json!({"sum": sum})).ok_or("The sum is too large for a double. Use smaller terms.")
}
