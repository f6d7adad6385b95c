//! `get_document`.

use std::ops::Range;

use super::arguments::Arguments;
use super::{Answer, BUDGET, Request, markup, refuse};
use crate::wiki::pages::{Reference, Revision};
use crate::wiki::visitor::Right;

pub(super) fn get_document(request: &Request, arguments: &Arguments) -> Answer {
    let (page, locale) = (request.page(arguments, "reference", Right::View)?, arguments.locale()?);
    let revision = request.existing(&page, locale)?;
    let format = arguments.choice("format", &["plain", "html"])?;
    let full = arguments.choice("detail", &["stripped", "full"])? == Some("full");
    let rendered = arguments.flag("rendered");
    if rendered && request.who.settings.allow_rendered_content == Some(false) {
        refuse!("Rendered content is disabled on this endpoint. Leave out 'rendered' to read the source.");
    }
    let content = &revision.document.content;
    let lines: Vec<&str> = content.lines().collect();
    let range = range(arguments, &lines)?;
    let too_long = range.is_none() && content.chars().count() > BUDGET;
    let outline = outline(&lines);
    let body = if arguments.flag("outline") || too_long && !outline.is_empty() {
        format!("Outline (read a part with section, or with offset and limit):\n{outline}")
    } else {
        let shown = range.clone().unwrap_or(0..lines.len()).map(|index| match (rendered, format) {
            (false, _) => format!("{:>6}\t{}\n", index + 1, lines[index]),
            (true, Some("html")) => markup::html(lines[index], full) + "\n",
            (true, _) => markup::plain(lines[index]) + "\n",
        });
        let footer = range.map(|Range { start, end }| format!("Showing lines {}-{end} of {}.", start + 1, lines.len()));
        shown.chain(footer).collect()
    };
    Ok(format!("{}\n\n{}", header(request, &page, locale, revision), body.trim_end_matches('\n')))
}

fn header(request: &Request, page: &Reference, locale: &str, revision: &Revision) -> String {
    let document = &revision.document;
    let attachments: Vec<&str> = document.attachments.keys().map(String::as_str).collect();
    let (lines, characters) = (document.content.lines().count(), document.content.chars().count());
    let rows = [
        ("Reference", page.to_string()),
        ("URL", request.url("view", page)),
        ("Title", title(page, revision).into()),
        ("Syntax", "xwiki/2.1".into()),
        ("Version", revision.version.to_string()),
        ("Language", locale.into()),
        ("Translations", request.pages.translations(page).join(", ")),
        ("Attachments", attachments.join(", ")),
        ("Size", format!("{lines} lines, {characters} chars, about {} tokens", characters.div_ceil(4))),
    ];
    labelled(&rows)
}

/// A line for each value that is not empty.
pub(super) fn labelled(rows: &[(&str, String)]) -> String {
    let rows = rows.iter().filter(|(_, value)| !value.is_empty());
    rows.map(|(label, value)| format!("{label}: {value}")).collect::<Vec<_>>().join("\n")
}

pub(super) fn title<'a>(page: &'a Reference, revision: &'a Revision) -> &'a str {
    if revision.document.title.is_empty() { page.leaf() } else { &revision.document.title }
}

fn headings<'a>(lines: &[&'a str]) -> impl Iterator<Item = (usize, (usize, &'a str))> {
    lines.iter().enumerate().filter_map(|(index, line)| Some((index, markup::heading(line)?)))
}

fn outline(lines: &[&str]) -> String {
    headings(lines).map(|(index, (level, text))| format!("L{} {}{text}\n", index + 1, "  ".repeat(level - 1))).collect()
}

/// The lines that were asked for, if not all.
fn range(arguments: &Arguments, lines: &[&str]) -> Answer<Option<Range<usize>>> {
    if let Some(section) = arguments.text("section") {
        let mut from = headings(lines).skip_while(|(_, (_, text))| !text.eq_ignore_ascii_case(section));
        let Some((start, (level, _))) = from.next() else {
            refuse!("No such section: \"{section}\". Use outline=true for the headings.");
        };
        return Ok(Some(start..from.find(|(_, (next, _))| *next <= level).map_or(lines.len(), |(end, _)| end)));
    }
    let (offset, limit) = (arguments.count("offset")?, arguments.count("limit")?);
    if offset.is_none() && limit.is_none() || lines.is_empty() {
        return Ok(None);
    }
    let start = offset.unwrap_or(1).max(1) - 1;
    if start >= lines.len() {
        refuse!("offset={} is past the end of the page's {} lines. Use a smaller offset.", start + 1, lines.len());
    }
    Ok(Some(start..lines.len().min(start.saturating_add(limit.unwrap_or(usize::MAX).max(1)))))
}
