//! Whether a model can tell what to pass.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::definition::{Schema, Tool};
use super::rubric::{Criterion, Flaw};
use super::words::{self, listed};

/// How a docstring introduces a parameter: `name:`, `name (int):`, `name - `, or the name in quotes.
static INTRODUCED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([\w-]+)(?: \([^()]*\))?(?::| - )|[`'"]([\w-]+)[`'"]"#).expect("the pattern is valid")
});

const WHAT_TO_WRITE: &str = "what the value means, its form or unit, and an example";

pub(super) fn flaws(tool: &Tool) -> Vec<Flaw> {
    let explained: HashSet<&str> =
        INTRODUCED.captures_iter(tool.description).map(|found| found.extract::<1>().1[0]).collect();
    let those = |is_flawed: fn(&str, &Schema) -> bool| -> Vec<&str> {
        let unexplained = tool.parameters.iter().filter(|(name, _)| !explained.contains(name));
        unexplained.filter(|(name, schema)| is_flawed(name, schema)).map(|(name, _)| *name).collect()
    };
    let mut flaws = Vec::new();
    let undescribed = those(|_, schema| !is_described(schema));
    if !undescribed.is_empty() {
        let message = format!("no description for {}", listed(&undescribed));
        let flaw = Criterion::UNDESCRIBED.flaw(message, format!("Add a `description`: {WHAT_TO_WRITE}."));
        flaws.push(flaw.share(undescribed.len(), tool.parameters.len()));
    }
    let echoed = those(only_repeats_name);
    if !echoed.is_empty() {
        let message = format!("the description of {} only repeats the name", listed(&echoed));
        let flaw = Criterion::ECHOED.flaw(message, format!("Say {WHAT_TO_WRITE}."));
        flaws.push(flaw.share(echoed.len(), tool.parameters.len()));
    }
    let undeclared = required_but_undeclared(tool);
    if !undeclared.is_empty() {
        let message = format!("`required` names {}, which `properties` lacks", listed(&undeclared));
        flaws.push(Criterion::UNDECLARED.flaw(message, "Declare it under `properties`, or correct the spelling."));
    }
    flaws
}

/// A list or an object also counts as described when its entries or all of its fields are.
fn is_described(schema: &Schema) -> bool {
    let speaks = |schema: &Schema| schema.description().is_some() || schema.has("const");
    let in_full = |schema: &Schema| {
        let fields = schema.properties();
        speaks(schema) || !fields.is_empty() && fields.iter().all(|(_, field)| speaks(field))
    };
    in_full(schema) || schema.items().is_some_and(|items| in_full(&items))
}

fn only_repeats_name(name: &str, schema: &Schema) -> bool {
    schema.description().is_some_and(|text| words::meaning(text).is_subset(&words::meaning(name)))
}

fn required_but_undeclared<'a>(tool: &Tool<'a>) -> Vec<&'a str> {
    let mut others = tool.input.all("additionalProperties");
    if tool.input.has("patternProperties") || tool.input.has("$ref") || others.any(|schema| schema.is_object()) {
        return Vec::new();
    }
    let declared: HashSet<&str> = tool.parameters.iter().map(|(name, _)| *name).collect();
    let required = tool.raw["inputSchema"]["required"].as_array().into_iter().flatten();
    required.filter_map(|name| name.as_str()).filter(|name| !declared.contains(name)).collect()
}
