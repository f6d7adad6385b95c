//! Whether the schema holds the bounds that the prose states, and those that paging needs.

use heck::ToSnakeCase;

use super::definition::{Schema, Tool};
use super::prose::{self, Side, Stated};
use super::rubric::{Criterion, Flaw};
use super::words::{self, excerpt, is_in, listed};

/// How many nested fields of one tool are read, which also ends a recursive schema.
const MAX_NESTED_FIELDS: usize = 200;

/// Schema libraries write the largest exact integer where the author gave no bound.
const NO_REAL_BOUND: f64 = 9_007_199_254_740_991.0;

const LIMITS: &str = "limit row_limit result_limit page_limit page_size per_page top_k top_n max_results max_rows \
    max_items max_count max_entries max_records max_lines num_results priority";
const OFFSETS: &str = "offset skip page page_number start_index";
/// With one of these in its description, an offset need not start at zero.
const SIGNED: &str = "negative utc timezone zone pixels";
const CHARACTERS: &str = "characters character chars";
/// Units in which a figure need not be the parameter's own value.
const OTHER_UNITS: &str = "bytes kb kib mb mib gb gib ms milliseconds seconds minutes hours days weeks months years \
    digits decimal decimals places words tokens million thousand percent";

pub(super) fn flaws(tool: &Tool) -> Vec<Flaw> {
    let in_tool_description = prose::bounds(tool.description);
    let mut flaws = Vec::new();
    for (name, schema) in &tool.parameters {
        let words = words::split(name);
        let about_it = in_tool_description.iter().filter(|bound| is_about(bound, &words, schema));
        flaws.extend(flaw(name, name, schema, about_it));
    }
    for (path, name, schema) in nested_fields(tool) {
        flaws.extend(flaw(&path, name, &schema, std::iter::empty()));
    }
    flaws
}

/// The fields below the parameters, shallowest first, each with its path.
fn nested_fields<'a>(tool: &Tool<'a>) -> Vec<(String, &'a str, Schema<'a>)> {
    let below = |path: &str, schema: &Schema<'a>| -> Vec<_> {
        let (path, fields) = match schema.items() {
            Some(items) => (format!("{path}[]"), items.properties()),
            None => (path.to_owned(), schema.properties()),
        };
        fields.into_iter().map(|(name, field)| (format!("{path}.{name}"), name, field)).collect()
    };
    let top = tool.parameters.iter().flat_map(|(name, schema)| below(name, schema));
    let mut fields: Vec<_> = top.take(MAX_NESTED_FIELDS).collect();
    let mut next = 0;
    while let Some((path, name, schema)) = fields.get(next) {
        let recurs = path.split('.').rev().skip(1).any(|outer| outer.trim_end_matches("[]") == *name);
        let deeper = if recurs { Vec::new() } else { below(path, schema) };
        fields.extend(deeper.into_iter().take(MAX_NESTED_FIELDS - fields.len()));
        next += 1;
    }
    fields
}

/// Whether a bound in the tool's description stands right beside a parameter's name: "limit (max 50)", "1-100 paths".
fn is_about(bound: &Stated, name: &[String], schema: &Schema) -> bool {
    let linking = bound.before.iter().rev().take_while(|word| is_in("is must be can may of int integer", word)).count();
    let follows_name = bound.before[..bound.before.len() - linking].ends_with(name);
    !name.is_empty() && if schema.allows("array") { bound.after.ends_with(name) } else { follows_name }
}

fn flaw<'a>(path: &str, name: &str, schema: &Schema<'a>, more: impl Iterator<Item = &'a Stated<'a>>) -> Option<Flaw> {
    if schema.has("enum") || schema.has("const") {
        return None;
    }
    let (path, name, text) = (excerpt(path), name.to_snake_case(), schema.description().unwrap_or_default());
    let said = words::split(text);
    // A server that clamps accepts larger values, and its schema is right to allow them.
    let is_open = |side| side == Side::Upper && said.iter().any(|word| word.starts_with("clamp"));
    let own = prose::bounds(text);
    // Deep in a later sentence, a figure is as likely to be about the reply.
    let first_sentence = text.split(". ").next().unwrap_or_default();
    let own = own.iter().filter(|bound| first_sentence.contains(bound.quote) || bound.before.len() <= 4);
    let stated: Vec<&Stated> = more.map(|bound| bound as &Stated).chain(own).collect();
    let unmet: Vec<(&Stated, &str)> = (stated.into_iter())
        .filter(|bound| !is_open(bound.side) && (bound.after.is_empty() || !is_in(OFFSETS, &name)))
        .filter_map(|bound| Some((bound, unmet_keyword(bound, schema)?)))
        .collect();
    if let Some((first, _)) = unmet.first() {
        let message =
            format!("the prose says \"{}\" of `{path}`, but the schema does not", first.quote.replace('`', ""));
        let entries: Vec<String> = unmet.iter().map(|(bound, keyword)| entry(bound, keyword)).collect();
        return Some(Criterion::BOUND_IN_PROSE.flaw(message, format!("Write {}.", entries.join(" and "))));
    }
    let sides: &[Side] = match &name {
        _ if !is_number(schema) => &[],
        name if is_in(LIMITS, name) => &[Side::Lower, Side::Upper],
        name if is_in(OFFSETS, name) && !said.iter().any(|word| is_in(SIGNED, word)) => &[Side::Lower],
        _ => &[],
    };
    let lacking = sides.iter().filter(|side| !is_open(**side) && declared(schema, keywords(**side)).is_none());
    let lacking: Vec<&str> = lacking.map(|side| keywords(*side)[0]).collect();
    (!lacking.is_empty()).then(|| {
        let fix = "Write the range that the server really accepts.";
        Criterion::UNBOUNDED.flaw(format!("`{path}` lacks {}", listed(&lacking)), fix)
    })
}

/// The keyword that should hold a stated bound, if the schema lacks it or allows more.
fn unmet_keyword(bound: &Stated, schema: &Schema) -> Option<&'static str> {
    let counts = |units| bound.after.first().is_some_and(|word| is_in(units, word));
    let by_side = |lower, upper| if bound.side == Side::Lower { lower } else { upper };
    let keywords: &[&str] = if is_number(schema) && !counts("digits decimal decimals") {
        keywords(bound.side)
    } else if schema.allows("array") && !counts(CHARACTERS) && !counts(OTHER_UNITS) {
        // "Scores from 1 to 5" is about each entry.
        let of_numbers = schema.items().is_some_and(|items| is_number(&items));
        (!of_numbers || counts("items entries")).then_some(by_side(&["minItems"], &["maxItems"]))?
    } else if schema.allows("string") && counts(CHARACTERS) && !schema.has("pattern") {
        by_side(&["minLength"], &["maxLength"])
    } else {
        return None;
    };
    let is_met = match declared(schema, keywords) {
        None => bound.value == 0.0 && !is_number(schema),
        Some(_) if counts(OTHER_UNITS) => true,
        Some(limit) if bound.side == Side::Upper => limit <= bound.value + slack(schema, keywords),
        Some(limit) => limit >= bound.value - slack(schema, keywords),
    };
    (!is_met).then_some(keywords[0])
}

/// `exclusiveMaximum: 51` says "at most 50" of an integer.
fn slack(schema: &Schema, keywords: &[&'static str]) -> f64 {
    if schema.has(keywords[0]) { 0.0 } else { 1.0 }
}

fn entry(bound: &Stated, keyword: &str) -> String {
    match bound.after.first().filter(|unit| is_in(OTHER_UNITS, unit)) {
        Some(unit) => format!("a `{keyword}` that stands for {} {unit}", bound.value),
        None => format!("`\"{keyword}\": {}`", bound.value),
    }
}

fn keywords(side: Side) -> &'static [&'static str] {
    match side {
        Side::Lower => &["minimum", "exclusiveMinimum"],
        Side::Upper => &["maximum", "exclusiveMaximum"],
    }
}

fn declared(schema: &Schema, keywords: &[&'static str]) -> Option<f64> {
    let values = keywords.iter().flat_map(|keyword| schema.all(keyword));
    values.filter_map(|value| value.as_f64()).find(|value| value.abs() < NO_REAL_BOUND)
}

fn is_number(schema: &Schema) -> bool {
    schema.allows("integer") || schema.allows("number")
}
