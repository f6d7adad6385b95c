//! The checks before a tool touches a page: reach, rights, the space filter, and last existence.

use super::arguments::Arguments;
use super::{Answer, Request, refuse};
use crate::wiki::pages::{Reference, Revision};
use crate::wiki::visitor::Right;

impl Request<'_> {
    /// The wiki that the `wiki` argument names, else this endpoint's. `action` is `search` or `access`.
    pub(super) fn wiki<'a>(&'a self, arguments: &'a Arguments, action: &str) -> Answer<&'a str> {
        let wiki = arguments.text("wiki").unwrap_or(&self.who.wiki);
        if wiki != self.who.wiki && !self.who.has_reach() {
            refuse!("Cross-wiki {action} is not enabled on this endpoint. Leave out 'wiki'.");
        }
        if !self.farm.wikis.contains_key(wiki) && (wiki, action) != ("all", "search") {
            refuse!("Wiki \"{wiki}\" does not exist. Call list_wikis for the ids.");
        }
        Ok(wiki)
    }

    /// The page that an argument names, if the visitor may do this to it. It need not exist.
    pub(super) fn page(&self, arguments: &Arguments, name: &str, right: Right) -> Answer<Reference> {
        let Some(page) = Reference::parse(arguments.string(name), self.wiki(arguments, "access")?) else {
            refuse!("Error: '{name}' must be a reference. Use the form Space.Page or wiki:Space.Page.");
        };
        if page.wiki != self.who.wiki && !self.who.has_reach() {
            refuse!("\"{page}\" is in another wiki, and cross-wiki reach is not enabled. Use that wiki's endpoint.");
        }
        if !self.farm.wikis.contains_key(&page.wiki) {
            refuse!("Wiki \"{}\" does not exist. Call list_wikis for the ids.", page.wiki);
        }
        if !self.who.may(self.farm, right, &page) {
            let verb = match right {
                Right::View => "view",
                Right::Edit => "edit",
                Right::Delete => "delete",
            };
            refuse!("You do not have permission to {verb} \"{page}\". Ask an administrator for the right.");
        }
        if !self.who.settings.lets_through(&page) {
            refuse!("\"{page}\" is outside the content this MCP endpoint serves. Use get_tree to see what is inside.");
        }
        Ok(page)
    }

    pub(super) fn existing(&self, page: &Reference, locale: &str) -> Answer<&Revision> {
        match self.pages.current(page, locale) {
            Some(revision) => Ok(revision),
            None if locale.is_empty() => refuse!("No such document: \"{page}\". Use query_documents to find it."),
            None => refuse!("No such document: \"{page}\" in locale {locale}. Leave out 'locale' for the original."),
        }
    }

    /// Searches and listings drop the other pages without a word.
    pub(super) fn is_visible(&self, page: &Reference) -> bool {
        (page.wiki == self.who.wiki || self.who.has_reach())
            && self.who.may(self.farm, Right::View, page)
            && self.who.settings.lets_through(page)
    }

    pub(super) fn visible<'a>(&'a self, locale: &'a str) -> impl Iterator<Item = (&'a Reference, &'a Revision)> {
        self.pages.all(locale).filter(|(page, _)| self.is_visible(page))
    }

    pub(super) fn url(&self, action: &str, page: &Reference) -> String {
        let path: Vec<String> = page.name.split('.').map(escaped).collect();
        format!("{}/xwiki/wiki/{}/{action}/{}", self.who.origin, page.wiki, path.join("/"))
    }
}

/// One segment of a URL's path.
pub(super) fn escaped(segment: &str) -> String {
    url::form_urlencoded::byte_serialize(segment.as_bytes()).collect::<String>().replace('+', "%20")
}
