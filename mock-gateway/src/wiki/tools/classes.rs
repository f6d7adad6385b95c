//! The classes that objects belong to. A class is defined by the fields of a page.

use std::collections::BTreeMap;

use super::arguments::Arguments;
use super::saving::Write;
use super::{Answer, Request, refuse};
use crate::wiki::pages::{Field, Reference};
use crate::wiki::visitor::Right;

const TYPES: &[&str] = &["String", "TextArea", "Number", "Boolean", "Date", "StaticList", "Email", "Page", "Users"];

/// The class that the `class` argument names in a wiki. The space filter does not hide definitions.
pub(super) fn class<'a>(
    request: &'a Request,
    arguments: &Arguments,
    wiki: &str,
) -> Answer<(String, &'a BTreeMap<String, Field>)> {
    let name = arguments.string("class");
    let page = Reference::parse(name, wiki).filter(|page| page.wiki == wiki);
    let page = page.filter(|page| request.who.may(request.farm, Right::View, page));
    match page.and_then(|page| Some((page.name.clone(), &request.pages.current(&page, "")?.document.fields))) {
        Some((name, fields)) if !fields.is_empty() => Ok((name, fields)),
        _ => refuse!("No such class: \"{name}\". Call get_schema for the classes in use."),
    }
}

pub(super) fn get_schema(request: &Request, arguments: &Arguments) -> Answer {
    let wiki = request.wiki(arguments, "access")?;
    if arguments.text("class").is_some() {
        let (name, fields) = class(request, arguments, wiki)?;
        let rows = fields.iter().map(|(name, field)| {
            let attributes: String = field.attributes.iter().map(|(key, value)| format!(" {key}={value:?}")).collect();
            format!("\n  {name} ({}){attributes}", field.kind)
        });
        return Ok(format!("CLASS {wiki}:{name}\n\nFIELDS{}", rows.collect::<String>()));
    }
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    let pages = request.visible("").filter(|(page, _)| page.wiki == wiki);
    for (class, objects) in pages.flat_map(|(_, revision)| &revision.document.objects) {
        *counts.entry(class).or_default() += objects.iter().flatten().count();
    }
    let rows = counts.iter().filter(|(_, count)| **count > 0).map(|(class, count)| format!("\n  {class} ({count})"));
    Ok(format!("CLASSES with instances in wiki \"{wiki}\"\n{}", rows.collect::<String>()))
}

pub(super) fn write_schema(request: &mut Request, arguments: &Arguments) -> Answer {
    let operation = arguments.choice("operation", &["add_field", "modify_field", "remove_field"])?;
    let (name, kind) = (arguments.string("field"), arguments.choice("type", TYPES)?);
    if !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        refuse!("Error: 'field' must be a name. Use only letters, digits and underscores.");
    }
    let adds = operation == Some("add_field");
    if adds != kind.is_some() {
        refuse!("Error: 'type' is required for add_field. Leave it out for the other operations.");
    }
    let mut attributes = arguments.map("attributes");
    attributes.extend(arguments.text("pretty_name").map(|label| ("prettyName".into(), label.into())));
    request.save(arguments, if adds { Write::Update } else { Write::Remove }, |document, _, page| {
        let fields = &mut document.fields;
        match (fields.get_mut(name), kind) {
            (Some(_), Some(_)) => refuse!("The field \"{name}\" already exists in \"{page}\". Use modify_field."),
            (None, None) => refuse!("No such field: \"{name}\" in \"{page}\". Call get_schema for its fields."),
            (None, Some(kind)) => drop(fields.insert(name.into(), Field { kind: kind.into(), attributes })),
            (Some(field), None) if operation == Some("modify_field") => field.attributes.extend(attributes),
            (Some(_), None) => drop(fields.remove(name)),
        }
        Ok(())
    })
}
