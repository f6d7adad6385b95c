//! Guesses which listed tool is which logical one, by the words that they share.

use std::collections::{BTreeMap, HashMap, HashSet};

use heck::ToSnakeCase;
use indexmap::IndexMap;
use serde_json::Value;

use crate::rule::LogicalTool;

const LEAST_TOOL_LIKENESS: f64 = 0.15;
const LEAST_ARGUMENT_LIKENESS: f64 = 0.2;
const STEM_CHARS: usize = 5;
const DEEPEST_ARGUMENT: usize = 3;

/// Word stems, by weight.
type Words = BTreeMap<String, f64>;

fn words(parts: &[(&str, f64)]) -> Words {
    let mut words = Words::new();
    for (text, weight) in parts {
        for word in text.to_snake_case().split('_').filter(|word| word.len() > 1) {
            let known = words.entry(word.trim_end_matches('s').chars().take(STEM_CHARS).collect()).or_default();
            *known = known.max(*weight);
        }
    }
    words
}

/// Pairs left with right, the most alike first. A word counts for less the more often it occurs.
fn pair(left: &[Words], right: &[Words], least: f64, may_pair: impl Fn(usize, usize) -> bool) -> Vec<(usize, usize)> {
    let mut counts: HashMap<&str, f64> = HashMap::new();
    left.iter().chain(right).flat_map(Words::keys).for_each(|word| *counts.entry(word).or_default() += 1.0);
    let total = (left.len() + right.len()) as f64;
    let product = |a: &Words, b: &Words| -> f64 {
        a.iter()
            .filter_map(|(word, weight)| Some(weight * b.get(word)? * (1.0 + total / counts[&**word]).ln().powi(2)))
            .sum()
    };
    let mut candidates = Vec::new();
    for (i, a) in left.iter().enumerate() {
        let alike =
            right.iter().enumerate().map(|(j, b)| (product(a, b) / (product(a, a) * product(b, b)).sqrt(), i, j));
        candidates.extend(alike.filter(|(likeness, i, j)| *likeness >= least && may_pair(*i, *j)));
    }
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut lefts, mut rights) = (HashSet::new(), HashSet::new());
    let mut is_free = |i, j| !lefts.contains(&i) && !rights.contains(&j) && lefts.insert(i) && rights.insert(j);
    candidates.into_iter().filter(|(_, i, j)| is_free(*i, *j)).map(|(_, i, j)| (i, j)).collect()
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}

/// The listed tool for each logical one that seems to have one.
pub fn tools<'a>(
    wanted: &IndexMap<&'a str, &LogicalTool>,
    listed: &'a [Value],
    meaning: impl Fn(&str) -> &'a str,
    may_bind: impl Fn(&str, &str) -> bool,
) -> HashMap<&'a str, &'a Value> {
    let (same, others): (Vec<_>, Vec<_>) = listed.iter().partition(|tool| wanted.contains_key(text(tool, "name")));
    let mut found: HashMap<_, _> = same.into_iter().map(|tool| (text(tool, "name"), tool)).collect();
    let open: Vec<_> = wanted.iter().filter(|(name, _)| !found.contains_key(**name)).collect();
    let of_logical =
        open.iter().map(|(name, it)| words(&[(name, 2.0), (&it.about, 1.0), (&it.arguments.join(" "), 1.0)]));
    let of_listed = others.iter().map(|tool| {
        let arguments: Vec<_> =
            paths(&tool["inputSchema"], DEEPEST_ARGUMENT).into_iter().map(|(path, _)| path).collect();
        words(&[
            (text(tool, "name"), 2.0),
            (text(tool, "title"), 1.0),
            (text(tool, "description"), 1.0),
            (&arguments.join(" "), 1.0),
        ])
    });
    // Descriptions alone prove little: all the tools of a database speak of databases.
    let may_pair = |i: usize, j: usize| {
        let ((logical, wanted), name, schema) = (open[i], text(others[j], "name"), &others[j]["inputSchema"]);
        let in_name = words(&[(name, 1.0)]);
        let shares_a_word = words(&[(logical, 1.0)]).keys().any(|word| in_name.contains_key(word));
        let shares_an_argument = || {
            wanted.arguments.iter().any(|argument| schema["properties"].get(argument).is_some())
                || !arguments(&wanted.arguments, &meaning, schema).is_empty()
        };
        may_bind(logical, name) && (shares_a_word || shares_an_argument())
    };
    let pairs = pair(&of_logical.collect::<Vec<_>>(), &of_listed.collect::<Vec<_>>(), LEAST_TOOL_LIKENESS, may_pair);
    found.extend(pairs.into_iter().map(|(i, j)| (*open[i].0, others[j])));
    found
}

/// The path of each argument that is no mere group of others.
fn paths(schema: &Value, depth: usize) -> Vec<(String, &Value)> {
    let mut found = Vec::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten().filter(|_| depth > 0) {
        match paths(property, depth - 1) {
            inner if inner.is_empty() => found.push((name.clone(), property)),
            inner => found.extend(inner.into_iter().map(|(path, schema)| (format!("{name}.{path}"), schema))),
        }
    }
    found
}

/// The path for each logical argument that the tool seems to take under another name.
pub fn arguments<'a, 'm>(
    wanted: &'a [String],
    meaning: impl Fn(&str) -> &'m str,
    schema: &Value,
) -> Vec<(&'a str, String)> {
    let open: Vec<_> = wanted.iter().filter(|name| schema["properties"].get(name).is_none()).collect();
    let mut free = paths(schema, DEEPEST_ARGUMENT);
    free.retain(|(path, _)| !wanted.iter().any(|name| path.split('.').next() == Some(name)));
    let of_logical: Vec<_> = open.iter().map(|name| words(&[(name, 2.0), (meaning(name), 1.0)])).collect();
    let of_listed = free
        .iter()
        .map(|(path, it)| words(&[(path.rsplit('.').next().unwrap_or(path), 3.0), (text(it, "description"), 1.0)]));
    let mut pairs = pair(&of_logical, &of_listed.collect::<Vec<_>>(), LEAST_ARGUMENT_LIKENESS, |_, _| true);
    // One left over on each side can only be each other.
    if pairs.len() + 1 == open.len() && open.len() == free.len() {
        let unpaired = |side: fn(&(usize, usize)) -> usize| {
            (0..open.len()).find(|index| !pairs.iter().any(|it| side(it) == *index))
        };
        pairs.extend(unpaired(|it| it.0).zip(unpaired(|it| it.1)));
    }
    pairs.sort_unstable();
    pairs.into_iter().map(|(i, j)| (&**open[i], free[j].0.clone())).collect()
}
