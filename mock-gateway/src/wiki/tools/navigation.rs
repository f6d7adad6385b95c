//! Finding one's way: the tree, links, and the other wikis.

use std::collections::{BTreeMap, BTreeSet};

use super::arguments::Arguments;
use super::reading::title;
use super::{Answer, Request, Window, markup, refuse};
use crate::wiki::pages::Reference;
use crate::wiki::visitor::Right;

pub(super) fn get_tree(request: &Request, arguments: &Arguments) -> Answer {
    let (wiki, depth) = (request.wiki(arguments, "access")?, arguments.clamped("depth", 2, 4));
    let root = arguments.text("root").map(|root| root.strip_suffix(".WebHome").unwrap_or(root));
    let above = root.map_or(0, |root| root.rsplit(':').next().unwrap_or(root).split('.').count());
    let wiki = root.and_then(|root| root.split_once(':')).map_or(wiki, |(wiki, _)| wiki);
    let pages = request.visible("").filter(|(page, revision)| {
        page.wiki == wiki
            && root.is_none_or(|root| page.is_under(root))
            && (arguments.flag("showHidden") || !revision.document.hidden)
    });
    // A space that has no home page is still a node, with no label.
    let mut nodes: BTreeMap<Vec<&str>, String> = BTreeMap::new();
    for (page, revision) in pages {
        let path: Vec<&str> = page.name.strip_suffix(".WebHome").unwrap_or(&page.name).split('.').collect();
        for end in above + 1..=path.len().min(above + depth) {
            let label = nodes.entry(path[..end].to_vec()).or_default();
            if end == path.len() {
                *label = format!(" - {} ({page})", title(page, revision));
            }
        }
    }
    if let Some(root) = root.filter(|_| nodes.is_empty()) {
        refuse!("No pages below \"{root}\". Leave out 'root' to survey the wiki.");
    }
    let rows = nodes.iter().map(|(path, label)| {
        format!("\n{}{}{label}", "  ".repeat(path.len() - above), path.last().copied().unwrap_or_default())
    });
    let rows: Vec<String> = rows.collect();
    let (shown, hint) = Window::new(arguments, 50, 200)?.cut(&rows)?;
    Ok(format!("Tree: root={}, wiki={wiki}, depth={depth}\n{}{hint}", root.unwrap_or("(top)"), shown.concat()))
}

pub(super) fn get_links(request: &Request, arguments: &Arguments) -> Answer {
    let (page, locale) = (request.page(arguments, "reference", Right::View)?, arguments.locale()?);
    let content = &request.existing(&page, locale)?.document.content;
    let direction = arguments.choice("direction", &["in", "out", "both"])?.unwrap_or("in");
    let shown = |other: &Reference| {
        let hidden = request.pages.current(other, "").is_some_and(|revision| revision.document.hidden);
        request.is_visible(other) && (arguments.flag("showHidden") || !hidden)
    };
    let (mut counts, mut rows) = (String::new(), Vec::new());
    let mut add = |name: &str, arrow: &str, mut others: BTreeSet<Reference>| {
        others.retain(shown);
        counts += &format!("\n{name} links: {}", others.len());
        rows.extend(others.iter().map(|other| format!("\n  {arrow} {other}")));
    };
    if direction != "out" {
        let sources = request.pages.all(locale).filter(|(source, revision)| {
            markup::links(&revision.document.content, &source.wiki).any(|target| target == page)
        });
        add("Incoming", "<-", sources.map(|(source, _)| source.clone()).collect());
    }
    if direction != "in" {
        add("Outgoing", "->", markup::links(content, &page.wiki).collect());
    }
    let (shown, hint) = Window::new(arguments, 50, 200)?.cut(&rows)?;
    Ok(format!("Links of {page} (direction: {direction}){counts}\n{}{hint}", shown.concat()))
}

pub(super) fn list_wikis(request: &Request) -> String {
    let who = request.who;
    let row = |id: &str, name: &Option<String>| format!("\n  {id} — {}", name.as_deref().unwrap_or(id));
    let others = request.farm.wikis.iter().filter(|(id, settings)| **id != who.wiki && who.sees_wiki(settings));
    let others: String = others.map(|(id, settings)| row(id, &settings.display_name)).collect();
    format!("Wikis within reach:\n{} (this endpoint){others}", row(&who.wiki, &who.settings.display_name))
}
