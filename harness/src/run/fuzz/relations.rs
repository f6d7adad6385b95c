//! Arguments that stand in a relation to one another, which no edge of either one reaches.

use std::collections::HashMap;

use serde_json::Value;

use super::pointer;
use crate::generate::{Edge, Generator};

const MOST_PLACES: usize = 16;
const MOST_VALUES: usize = 300;
/// In how many surroundings each relation is tried.
const MOST_REPEATS: usize = 8;
const LONGEST_COPY: usize = 100;
const HUGE: f64 = 1e9;

/// Valid variants of `surroundings` in which one place equals another, is one off it, or is its length.
pub fn related<'v>(generator: &Generator, surroundings: impl Iterator<Item = &'v Value>) -> Vec<Value> {
    let (mut found, mut repeats) = (Vec::new(), HashMap::new());
    for args in surroundings {
        let mut places = pointer::places(args, 1);
        places.truncate(MOST_PLACES);
        for (to, present) in &places {
            for (from, source) in places.iter().filter(|(from, _)| from != to) {
                for (kind, value) in derived(source, present).into_iter().enumerate() {
                    let count: &mut usize = repeats.entry((to.clone(), from.clone(), kind)).or_default();
                    let changed =
                        (*count < MOST_REPEATS && value != **present).then(|| pointer::replaced(args, to, value));
                    if let Some(changed) = changed.flatten().filter(|changed| generator.is_valid(changed)) {
                        *count += 1;
                        found.push((*count, changed));
                    }
                }
            }
        }
    }
    // Every relation once, before any again.
    found.sort_by_key(|(count, _)| *count);
    found.into_iter().take(MOST_VALUES).map(|(_, args)| args).collect()
}

/// The edge's huge number in every place that takes it. Numbers that are each accepted may overflow together.
pub fn spread(generator: &Generator, edge: &Edge) -> Option<Value> {
    let huge = edge.value.pointer(&edge.pointer).filter(|it| it.as_f64().is_some_and(|number| number.abs() > HUGE))?;
    let places = pointer::places(&edge.value, 1).into_iter().filter(|(_, present)| present.is_number());
    let spread = places.take(MOST_PLACES).fold(edge.value.clone(), |args, (to, _)| {
        pointer::replaced(&args, &to, huge.clone()).filter(|changed| generator.is_valid(changed)).unwrap_or(args)
    });
    (spread != edge.value).then_some(spread)
}

/// Values to stand for `present` that are worked out from `source`.
fn derived(source: &Value, present: &Value) -> Vec<Value> {
    let around = |number: i64| [0, 1, -1].map(|offset| number.saturating_add(offset).into()).into();
    match (source, present) {
        (Value::String(text), Value::String(_)) if (1..=LONGEST_COPY).contains(&text.len()) => vec![source.clone()],
        (Value::Number(number), Value::Number(_)) => number.as_i64().map_or_else(|| vec![source.clone()], around),
        (Value::String(text), Value::Number(_)) if text.len() > 1 => around(text.chars().count() as i64),
        (Value::Array(items), Value::Number(_)) => around(items.len() as i64),
        _ => Vec::new(),
    }
}
