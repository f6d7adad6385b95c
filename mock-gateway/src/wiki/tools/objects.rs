//! Structured objects on pages.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::arguments::Arguments;
use super::classes::class;
use super::saving::Write;
use super::{Answer, Refusal, Request, Window, refuse};
use crate::wiki::pages::{Field, Object, Reference};
use crate::wiki::visitor::Right;

const MOST_SELECTED: usize = 10;

pub(super) fn query_objects(request: &Request, arguments: &Arguments) -> Answer {
    let window = Window::new(arguments, 10, 25)?;
    let on = arguments.text("document").map(|_| request.page(arguments, "document", Right::View)).transpose()?;
    let wiki = on.as_ref().map_or(request.wiki(arguments, "access")?, |page| &page.wiki);
    let class = arguments.text("class").map(|_| class(request, arguments, wiki)).transpose()?;
    let header = match (&on, &class) {
        (Some(page), _) => request.existing(page, "").map(|_| format!("OBJECTS on document {page}"))?,
        (None, Some((name, _))) => format!("OBJECTS of class {wiki}:{name}"),
        (None, None) => refuse!("Error: 'class' parameter is required. Give it, or give 'document'."),
    };
    let (filters, select) = (arguments.strings("filters"), arguments.strings("select"));
    let filters = filters.iter().map(|text| Filter::parse(text)).collect::<Answer<Vec<_>>>()?;
    let sort = arguments.text("sort").map(parse_sort).transpose()?;
    if select.len() > MOST_SELECTED {
        refuse!("Error: 'select' must name at most {MOST_SELECTED} fields. Leave it out to get all.");
    }
    if let Some((_, fields)) = &class {
        let named = filters.iter().map(|filter| filter.field).chain(select.iter().map(String::as_str));
        named.chain(sort.map(|(field, _)| field)).try_for_each(|name| field(fields, name).map(drop))?;
    }

    let mut found = Vec::new();
    let pages = request.visible("").filter(|(page, _)| page.wiki == wiki && on.as_ref().is_none_or(|on| on == *page));
    for (page, revision) in pages {
        let classes = revision.document.objects.iter();
        for (name, objects) in classes.filter(|(name, _)| class.as_ref().is_none_or(|class| class.0 == **name)) {
            let numbered = objects.iter().enumerate().filter_map(|(number, object)| Some((number, object.as_ref()?)));
            let matching = numbered.filter(|(_, object)| filters.iter().all(|filter| filter.holds(object)));
            found.extend(matching.map(|(number, object)| {
                (format!("{page} (object {number}, v{}) of {name}", revision.version), object)
            }));
        }
    }
    if let Some((field, descending)) = sort {
        found.sort_by(|a, b| compare(value(a.1, field), value(b.1, field)));
        if descending {
            found.reverse();
        }
    }
    let (shown, hint) = window.cut(&found)?;
    let rows = shown.iter().map(|(heading, object)| {
        let values = object.iter().filter(|(name, _)| select.is_empty() || select.contains(name));
        format!("{heading}\n{}", values.map(|(name, value)| format!("  {name}: {value}\n")).collect::<String>())
    });
    Ok(format!("{header}\n\n{}\nFound {} matching object(s).{hint}", rows.collect::<String>(), found.len()))
}

pub(super) fn write_object(request: &mut Request, arguments: &Arguments) -> Answer {
    let (values, number) = (arguments.map("fields"), arguments.count("object")?);
    request.save(arguments, Write::Update, |document, request, page| {
        let (class, fields) = class(request, arguments, &page.wiki)?;
        values.iter().try_for_each(|(name, value)| check_value(name, field(fields, name)?, value))?;
        let objects = document.objects.entry(class).or_default();
        match number {
            None => objects.push(Some(values)),
            Some(number) => {
                objects.get_mut(number).and_then(Option::as_mut).ok_or_else(|| missing(page, number))?.extend(values);
            }
        }
        Ok(())
    })
}

pub(super) fn delete_object(request: &mut Request, arguments: &Arguments) -> Answer {
    let number = arguments.count("object")?.unwrap_or_default();
    request.save(arguments, Write::Remove, |document, _, page| {
        // An object outlives its class's definition, so the class is not looked up.
        let class = Reference::parse(arguments.string("class"), &page.wiki);
        let object = class.and_then(|class| document.objects.get_mut(&class.name)?.get_mut(number)?.take());
        object.map(drop).ok_or_else(|| missing(page, number))
    })
}

fn missing(page: &Reference, number: usize) -> Refusal {
    Refusal(format!("No such object: number {number} of that class on \"{page}\". Call query_objects for the numbers."))
}

fn field<'a>(fields: &'a BTreeMap<String, Field>, name: &str) -> Answer<&'a Field> {
    fields.get(name).ok_or_else(|| Refusal(format!("No such field: \"{name}\". Call get_schema for the fields.")))
}

fn check_value(name: &str, field: &Field, value: &str) -> Answer<()> {
    match field.kind.as_str() {
        "Number" if number(value).is_none() => refuse!("The field \"{name}\" takes a number. Use one such as 7.5."),
        "Boolean" if !matches!(value, "0" | "1" | "true" | "false") => refuse!("The field \"{name}\" must be 0 or 1."),
        "Date" if value.parse::<jiff::civil::DateTime>().is_err() => {
            refuse!("The field \"{name}\" takes a date. Use one such as 2026-01-31.")
        }
        _ => Ok(()),
    }
}

struct Filter<'a> {
    field: &'a str,
    /// None for `contains`.
    order: Option<Ordering>,
    negated: bool,
    operand: &'a str,
}

impl<'a> Filter<'a> {
    fn parse(text: &'a str) -> Answer<Self> {
        let mut parts = text.trim().splitn(3, ' ');
        let (field, operator, operand) = (parts.next().unwrap_or_default(), parts.next(), parts.next());
        let order = match operator {
            Some("=" | "!=") => Some(Ordering::Equal),
            Some(">") => Some(Ordering::Greater),
            Some("<") => Some(Ordering::Less),
            Some("contains") => None,
            _ => refuse!("Error: 'filters' must each be field op value, and op must be one of: =, !=, >, <, contains."),
        };
        Ok(Self { field, order, negated: operator == Some("!="), operand: operand.unwrap_or_default() })
    }

    fn holds(&self, object: &Object) -> bool {
        let value = value(object, self.field);
        match self.order {
            Some(order) => (compare(value, self.operand) == order) != self.negated,
            None => value.to_lowercase().contains(&self.operand.to_lowercase()),
        }
    }
}

/// The field, and whether the order is descending.
fn parse_sort(text: &str) -> Answer<(&str, bool)> {
    match text.split_once(' ').unwrap_or((text, "asc")) {
        (field, order @ ("asc" | "desc")) => Ok((field, order == "desc")),
        _ => refuse!("Error: 'sort' must be a field and then asc or desc."),
    }
}

fn value<'a>(object: &'a Object, field: &str) -> &'a str {
    object.get(field).map_or("", String::as_str)
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Numbers by value, after all other text.
fn compare(a: &str, b: &str) -> Ordering {
    match (number(a), number(b)) {
        (Some(a), Some(b)) => a.total_cmp(&b),
        (None, None) => a.cmp(b),
        (a, b) => a.is_some().cmp(&b.is_some()),
    }
}
