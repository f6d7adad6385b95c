//! `query_documents`.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::RangeInclusive;

use jiff::{SignedDuration, Timestamp};

use super::arguments::Arguments;
use super::reading::{labelled, title};
use super::{Answer, Request, Window, markup, refuse};
use crate::wiki::pages::Document;

const SNIPPET_CHARACTERS: usize = 200;

pub(super) fn query_documents(request: &Request, arguments: &Arguments) -> Answer {
    let (wiki, locale) = (request.wiki(arguments, "search")?, arguments.locale()?);
    let (window, period) = (Window::new(arguments, 10, 25)?, period(arguments)?);
    let sort = arguments.choice("sort", &["relevance", "newest", "oldest", "title"])?;
    let terms: HashSet<String> = markup::words(arguments.string("query")).collect();
    let author = arguments.text("author").map(|name| format!("XWiki.{}", name.rsplit('.').next().unwrap_or(name)));
    let pages = request.visible(locale).filter(|(page, revision)| {
        (wiki == "all" || page.wiki == wiki)
            && arguments.text("space").is_none_or(|space| page.is_under(space))
            && author.as_ref().is_none_or(|author| *author == revision.change.author)
            && period.contains(&revision.time)
            && (arguments.flag("includeHidden") || !revision.document.hidden)
    });
    let mut hits: Vec<_> =
        pages.filter_map(|(page, revision)| Some((page, revision, score(&revision.document, &terms)?))).collect();
    match sort {
        Some("newest") => hits.sort_by_key(|(_, revision, _)| Reverse(revision.time)),
        Some("oldest") => hits.sort_by_key(|(_, revision, _)| revision.time),
        Some("title") => hits.sort_by_key(|(page, revision, _)| title(page, revision)),
        _ => hits.sort_by_key(|(.., score)| Reverse(*score)),
    }
    let (shown, hint) = window.cut(&hits)?;
    if hits.is_empty() {
        return Ok("No documents found.".into());
    }
    let rows = shown.iter().map(|(page, revision, score)| {
        labelled(&[
            ("Title", title(page, revision).into()),
            ("Reference", page.to_string()),
            ("Language", locale.into()),
            ("URL", request.url("view", page)),
            ("Modified", format!("{:.0}", revision.time)),
            ("Score", score.to_string()),
            ("Snippet", snippet(&revision.document.content, &terms)),
        ])
    });
    let (rows, about) = (rows.collect::<Vec<_>>().join("\n---\n"), if hint.is_empty() { "" } else { "about " });
    Ok(format!("{rows}\n\nFound {about}{} matching document(s).{hint}", hits.len()))
}

/// How often the terms occur, if they all do.
fn score(document: &Document, terms: &HashSet<String>) -> Option<usize> {
    let words = markup::words(&document.title).chain(markup::words(&document.content));
    let found: Vec<String> = words.filter(|word| terms.contains(word)).collect();
    (found.iter().collect::<HashSet<_>>().len() == terms.len()).then_some(found.len())
}

fn snippet(content: &str, terms: &HashSet<String>) -> String {
    let matching = content.lines().find(|line| markup::words(line).any(|word| terms.contains(&word)));
    markup::plain(matching.or(content.lines().next()).unwrap_or_default()).chars().take(SNIPPET_CHARACTERS).collect()
}

fn period(arguments: &Arguments) -> Answer<RangeInclusive<Timestamp>> {
    let (now, within) = (Timestamp::now(), arguments.choice("modifiedWithin", &["day", "week", "month", "year"])?);
    if let Some(range) = arguments.text("modifiedRange") {
        let end = |text: &str, open| match text {
            "*" => Some(open),
            "NOW" => Some(now),
            _ => text.parse().ok(),
        };
        let ends = range.trim_matches(['[', ']']).split_once(" TO ");
        match ends.and_then(|(from, to)| Some(end(from, Timestamp::MIN)?..=end(to, Timestamp::MAX)?)) {
            Some(period) => return Ok(period),
            None => refuse!("Error: 'modifiedRange' must be a range. Use one such as [2026-01-01T00:00:00Z TO NOW]."),
        }
    }
    let days = match within {
        None => return Ok(Timestamp::MIN..=Timestamp::MAX),
        Some("day") => 1,
        Some("week") => 7,
        Some("month") => 31,
        Some(_) => 366,
    };
    Ok(now - SignedDuration::from_hours(24 * days)..=Timestamp::MAX)
}
