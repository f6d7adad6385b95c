//! `get_history`.

use super::arguments::Arguments;
use super::{Answer, Refusal, Request, Window, refuse};
use crate::wiki::visitor::Right;

pub(super) fn get_history(request: &Request, arguments: &Arguments) -> Answer {
    let (page, locale) = (request.page(arguments, "reference", Right::View)?, arguments.locale()?);
    let (current, history) = (request.existing(&page, locale)?, request.pages.history(&page, locale));
    let revision = |name: &str| {
        let find = |version| {
            let found = history.iter().find(|revision| revision.version.to_string() == version);
            found.ok_or_else(|| Refusal(format!("No such version: \"{version}\". Leave out '{name}' for the list.")))
        };
        arguments.text(name).map(find).transpose()
    };
    match (revision("version")?, revision("from")?, revision("to")?) {
        (Some(old), None, None) => {
            Ok(format!("HISTORICAL SNAPSHOT of {page} at version {}\n\n{}", old.version, old.document.content))
        }
        (None, Some(from), to) => {
            let to = to.unwrap_or(current);
            let hunk = hunk(&from.document.content, &to.document.content);
            Ok(format!("--- {page} {}\n+++ {page} {}\n{hunk}", from.version, to.version))
        }
        (None, None, None) => {
            let rows = history.iter().rev().map(|revision| {
                let change = &revision.change;
                format!("\n  {}  {:.0}  {}  {}", revision.version, revision.time, change.author, change.comment)
            });
            let rows: Vec<String> = rows.collect();
            let (shown, hint) = Window::new(arguments, 20, 100)?.cut(&rows)?;
            let (version, total, shown) = (current.version, rows.len(), shown.concat());
            Ok(format!("History of {page}\nCurrent version: {version}\nTotal revisions: {total}\n{shown}{hint}"))
        }
        _ => refuse!("Error: 'version' cannot go with 'from', and 'to' needs 'from'. Use one form or the other."),
    }
}

/// One hunk of a unified diff, from the first line that differs to the last.
fn hunk(old: &str, new: &str) -> String {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (removed, added) = (&old[head..old.len() - tail], &new[head..new.len() - tail]);
    if removed.is_empty() && added.is_empty() {
        return "The text is the same.".into();
    }
    let span = |lines: &[&str]| format!("{},{}", head + usize::from(!lines.is_empty()), lines.len());
    let marked = |mark, lines: &[&str]| lines.iter().map(|line| format!("\n{mark}{line}")).collect::<String>();
    format!("@@ -{} +{} @@{}{}", span(removed), span(added), marked('-', removed), marked('+', added))
}
