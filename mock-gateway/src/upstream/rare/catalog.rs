//! The tools that read the catalog of parts.

use std::ops::Range;

use serde_json::{Value, json};

use super::{Answer, items, text, whole};

pub const KINDS: [&str; 4] = ["bolt", "nut", "washer", "spring"];
pub const SIZE: usize = 24;

struct Part {
    name: String,
    price: usize,
    stock: usize,
}

impl Part {
    fn to_json(&self) -> Value {
        json!({"name": self.name, "price": self.price, "stock": self.stock})
    }
}

fn parts() -> impl Iterator<Item = Part> {
    (0..SIZE).map(|index| Part {
        name: format!("{}-m{}", KINDS[index % KINDS.len()], 3 + index / KINDS.len()),
        price: 5 + index * 7 % 40,
        stock: index * 13 % 50,
    })
}

pub fn search(args: &Value) -> Answer {
    let query = text(&args["query"]);
    let matches = |part: &Part| match text(&args["match"]) {
        "exact" => part.name == query,
        "prefix" => part.name.starts_with(query),
        _ => part.name.contains(query),
    };
    let mut found: Vec<Part> = parts().filter(matches).collect();
    match text(&args["sort"]) {
        "price" => found.sort_by_key(|part| part.price),
        "stock" => found.sort_by_key(|part| part.stock),
        _ => found.sort_by(|a, b| a.name.cmp(&b.name)),
    }
    let shown = found.iter().skip(whole(&args["offset"]).unwrap_or(0)).take(whole(&args["limit"]).unwrap_or(10));
    Ok(json!({"parts": shown.map(Part::to_json).collect::<Vec<_>>(), "total": found.len()}))
}

pub fn count(args: &Value) -> Answer {
    Ok(json!({"count": parts().filter(|part| passes(part, &args["filter"])).count()}))
}

fn passes(part: &Part, filter: &Value) -> bool {
    match filter.as_object().and_then(|filter| filter.iter().next()).map(|(key, value)| (key.as_str(), value)) {
        Some(("all", inner)) => items(inner).iter().all(|inner| passes(part, inner)),
        Some(("any", inner)) => items(inner).iter().any(|inner| passes(part, inner)),
        Some(("not", inner)) => !passes(part, inner),
        _ => part.name.starts_with(text(&filter["kind"])),
    }
}

fn cursor(start: usize) -> String {
    format!("p{:x}", 0x5f3a_91c7 + start * 0x1_0d31)
}

/// The positions that a `list_stock` call asks for, unless its cursor is none of ours.
pub fn page(args: &Value) -> Option<Range<usize>> {
    let start = args["cursor"].as_str().map_or(Some(0), |given| (1..SIZE).find(|start| cursor(*start) == given))?;
    Some(start..SIZE.min(start + whole(&args["limit"]).unwrap_or(5)))
}

pub fn list(args: &Value) -> Answer {
    let page = page(args).ok_or("`cursor` is unknown. Use a `nextCursor` from list_stock, or leave it out.")?;
    let shown: Vec<_> = parts().take(page.end).skip(page.start).map(|part| part.to_json()).collect();
    Ok(json!({"parts": shown, "nextCursor": (page.end < SIZE).then(|| cursor(page.end))}))
}
