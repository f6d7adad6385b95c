//! The index module. Its tools go by a collection's rights, and know nothing of the space filter.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::arguments::Arguments;
use super::{Answer, Request, markup};
use crate::wiki::farm::MAIN_WIKI;
use crate::wiki::faults::Mistake;

/// Words that start with the same this many letters count as similar.
const STEM: usize = 4;

pub(super) fn list_collections(request: &Request) -> String {
    let usable = request.farm.collections.iter().filter(|(_, collection)| request.who.may_query(collection));
    let ids: Vec<&str> = usable.map(|(id, _)| id.as_str()).collect();
    if ids.is_empty() { "No collections found.".into() } else { ids.join("\n") }
}

pub(super) fn search_collections(request: &Request, arguments: &Arguments) -> Answer {
    let (named, locale) = (arguments.strings("collections"), arguments.locale()?);
    let unchecked = request.mistakes.makes(Mistake::NamedCollectionUnchecked) && !named.is_empty();
    let collections = request.farm.collections.iter().filter(|(id, collection)| {
        (named.is_empty() || named.contains(id)) && (request.who.may_query(collection) || unchecked)
    });
    let spaces: Vec<&String> = collections.flat_map(|(_, collection)| &collection.spaces).collect();
    let filtered = request.mistakes.makes(Mistake::CollectionsFiltered);
    let pages = request.pages.all(locale).filter(|(page, _)| {
        let indexed = page.wiki == MAIN_WIKI && spaces.iter().any(|space| page.is_under(space));
        indexed && (!filtered || request.who.settings.lets_through(page))
    });
    let passages: Vec<_> =
        pages.flat_map(|(page, revision)| revision.document.content.lines().map(move |line| (page, line))).collect();

    let mut found = indexmap::IndexSet::new();
    for (limit, letters) in [("limitKeywordResults", usize::MAX), ("limitSemanticResults", STEM)] {
        let terms =
            |text| markup::words(text).map(|word| word.chars().take(letters).collect()).collect::<HashSet<String>>();
        let wanted = terms(arguments.string("query"));
        let scored = passages.iter().map(|passage| (terms(passage.1).intersection(&wanted).count(), *passage));
        let mut scored: Vec<_> = scored.filter(|(score, _)| *score > 0).collect();
        scored.sort_by_key(|(score, _)| Reverse(*score));
        found.extend(scored.into_iter().take(arguments.count(limit)?.unwrap_or(10)).map(|(_, passage)| passage));
    }
    let results = found.iter().map(|(page, line)| {
        let name = page.to_string();
        let (url, content) = (request.url("view", page), markup::plain(line));
        let parts =
            [("url", &*url), ("documentId", &name), ("reference", &name), ("language", locale), ("content", &content)];
        let parts = parts.iter().filter(|(_, text)| !text.is_empty());
        let parts: String = parts.map(|(tag, text)| format!("<{tag}>{}</{tag}>\n", markup::escape(text))).collect();
        format!("<result>\n{parts}</result>")
    });
    let results: Vec<String> = results.collect();
    Ok(if results.is_empty() { "No relevant content found.".into() } else { results.join("\n") })
}
