//! `man`: the catalog, and a page for each served tool.

use std::collections::BTreeMap;

use super::arguments::Arguments;
use super::{Answer, Request, refuse};
use crate::wiki::catalog::{Definition, Parameter};

/// Pages that are not tools: name, summary and text.
const REFERENCE: [(&str, &str, &str); 2] = [
    (
        "awm",
        "How structured applications are built.",
        "A page defines a class with write_schema, and other pages hold its objects, made with write_object.",
    ),
    (
        "xwiki-syntax",
        "The markup of pages.",
        "= Heading =, == Subheading ==, **bold**, [[Space.Page]] and [[label>>Space.Page]].",
    ),
];

pub(super) fn man(request: &Request, arguments: &Arguments) -> Answer {
    let tools = request.mistakes.documented(request);
    let entries = tools.iter().map(|tool| (tool.category.as_str(), tool.name.as_str(), tool.summary.as_str()));
    let entries = entries.chain(REFERENCE.map(|(name, summary, _)| ("Reference", name, summary)));
    let Some(name) = arguments.text("tool") else { return Ok(catalog(entries)) };
    if let Some(tool) = tools.iter().find(|tool| tool.name == name) {
        return Ok(tool_page(request, tool));
    }
    if let Some((_, summary, text)) = REFERENCE.iter().find(|page| page.0 == name) {
        return Ok(sections(&[("NAME", vec![format!("{name} - {summary}")]), ("DESCRIPTION", vec![text.to_string()])]));
    }
    let names: Vec<&str> = entries.map(|(_, name, _)| name).collect();
    refuse!("No manual entry for \"{name}\". Use one of: {}.", names.join(", "))
}

fn catalog<'a>(entries: impl Iterator<Item = (&'a str, &'a str, &'a str)>) -> String {
    let mut categories: BTreeMap<&str, BTreeMap<&str, &str>> = BTreeMap::new();
    for (category, name, summary) in entries {
        categories.entry(category).or_default().insert(name, summary);
    }
    let mut text = String::from("The tools of this server. Call man with tool=<name> for one's page.");
    for (category, rows) in categories {
        text += &format!("\n\n{category}");
        text.extend(rows.iter().map(|(name, summary)| format!("\n  {name} - {summary}")));
    }
    text
}

fn tool_page(request: &Request, tool: &Definition) -> String {
    let mut parameters: Vec<(&String, &Parameter)> = tool.advertised(request.who).collect();
    parameters.sort_by_key(|(_, parameter)| !parameter.required);
    let usage = parameters.iter().map(|(name, parameter)| match (parameter.required, parameter.kind.json_type()) {
        (true, kind) => format!(" {name}=<{kind}>"),
        (false, kind) => format!(" [{name}=<{kind}>]"),
    });
    let options = parameters.iter().flat_map(|(name, parameter)| {
        let need = if parameter.required { "required" } else { "optional" };
        [format!("{name} ({}, {need})", parameter.kind.json_type()), format!("    {}", parameter.about)]
    });
    sections(&[
        ("NAME", vec![format!("{} - {}", tool.name, tool.summary)]),
        ("SYNOPSIS", vec![format!("{}{}", tool.name, usage.collect::<String>())]),
        ("OPTIONS", options.collect()),
        ("DESCRIPTION", vec![tool.description.clone()]),
    ])
}

fn sections(sections: &[(&str, Vec<String>)]) -> String {
    let filled = sections.iter().filter(|(_, lines)| !lines.is_empty());
    filled.map(|(heading, lines)| format!("{heading}\n    {}", lines.join("\n    "))).collect::<Vec<_>>().join("\n\n")
}
