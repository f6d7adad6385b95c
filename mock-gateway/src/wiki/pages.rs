//! The pages of every wiki, with all their versions.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::farm::{Farm, FirstPage, MAIN_WIKI};

const LONGEST_REFERENCE: usize = 768;
/// Nothing is ever forgotten, so a flood of writes must meet an end.
const MOST_STORED_BYTES: usize = 512 << 20;

/// A page's full name: `wiki:Space.Sub.Page`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Reference {
    pub wiki: String,
    pub name: String,
}

impl Reference {
    /// A bare page name is in the space `Main`.
    pub(super) fn parse(text: &str, current_wiki: &str) -> Option<Self> {
        let (wiki, name) = text.split_once(':').unwrap_or((current_wiki, text));
        let sound = text.len() <= LONGEST_REFERENCE
            && !text.contains(char::is_control)
            && !wiki.is_empty()
            && name.split('.').all(|part| !part.is_empty());
        let name = if name.contains('.') { name.to_owned() } else { format!("Main.{name}") };
        sound.then(|| Self { wiki: wiki.to_owned(), name })
    }

    pub(super) fn space(&self) -> &str {
        self.name.rsplit_once('.').map_or("", |(space, _)| space)
    }

    pub(super) fn leaf(&self) -> &str {
        self.name.rsplit_once('.').map_or("", |(_, leaf)| leaf)
    }

    /// Whether the page is anywhere in the subtree of a space.
    pub(super) fn is_under(&self, space: &str) -> bool {
        let (wiki, space) = space.split_once(':').unwrap_or((&self.wiki, space));
        wiki == self.wiki && self.name.strip_prefix(space).is_some_and(|rest| rest.starts_with('.'))
    }

    /// Settings pages, which no tool may change.
    pub(super) fn is_protected(&self) -> bool {
        matches!(self.leaf(), "WebPreferences" | "XWikiPreferences")
            || self.name == "AI.MCP.Code.MCPServerConfig"
            || self.wiki == MAIN_WIKI && self.name.starts_with("XWiki.XWikiServer")
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.wiki, self.name)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Version {
    major: u64,
    minor: u64,
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}", self.major, self.minor)
    }
}

/// The values of one object, by field.
pub(super) type Object = BTreeMap<String, String>;

/// One field of a class.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Field {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub attributes: BTreeMap<String, String>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Document {
    pub title: String,
    pub content: String,
    pub hidden: bool,
    pub attachments: BTreeMap<String, Arc<[u8]>>,
    /// The class that the page defines.
    pub fields: BTreeMap<String, Field>,
    /// By class and number. A deleted object leaves a gap, since numbers are never used again.
    pub objects: BTreeMap<String, Vec<Option<Object>>>,
}

impl Document {
    fn bytes(&self) -> usize {
        let attributes = self.fields.values().map(|field| &field.attributes);
        let values = self.objects.values().flatten().flatten().chain(attributes).flatten();
        let values = values.map(|(key, value)| key.len() + value.len());
        let names = self.fields.keys().chain([&self.title, &self.content]).map(String::len);
        let files = self.attachments.iter().map(|(name, data)| name.len() + data.len());
        values.chain(names).chain(files).map(|bytes| bytes + 64).sum::<usize>() + 1024
    }
}

impl From<&FirstPage> for Document {
    fn from(page: &FirstPage) -> Self {
        let objects = page.objects.iter().map(|(class, all)| (class.clone(), all.iter().cloned().map(Some).collect()));
        Self {
            title: page.title.clone(),
            content: page.content.clone(),
            hidden: page.hidden,
            attachments: page.attachments.iter().map(|(name, text)| (name.clone(), text.as_bytes().into())).collect(),
            fields: page.fields.clone(),
            objects: objects.collect(),
        }
    }
}

/// Who made a version, and why.
pub(super) struct Change {
    pub author: String,
    pub comment: String,
    pub major: bool,
}

pub(super) struct Revision {
    pub version: Version,
    pub time: Timestamp,
    pub change: Change,
    pub document: Document,
}

/// By page and then by locale, which is empty for the original. Each history is oldest first.
#[derive(Default)]
pub(super) struct Pages {
    histories: BTreeMap<Reference, BTreeMap<String, Vec<Revision>>>,
    stored_bytes: usize,
}

impl Pages {
    pub(super) fn first(farm: &Farm) -> Self {
        let mut pages = Self::default();
        for (name, page) in &farm.pages {
            let Some(reference) = Reference::parse(name, MAIN_WIKI) else { continue };
            let translations = page.translations.iter().map(|(locale, page)| (locale.as_str(), page));
            for (locale, page) in translations.chain([("", page)]) {
                let change = Change { author: "XWiki.Admin".into(), comment: "Imported".into(), major: true };
                pages.save(&reference, locale, page.into(), change);
            }
        }
        pages
    }

    pub(super) fn history(&self, page: &Reference, locale: &str) -> &[Revision] {
        self.histories.get(page).and_then(|locales| locales.get(locale)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn current(&self, page: &Reference, locale: &str) -> Option<&Revision> {
        self.history(page, locale).last()
    }

    pub(super) fn translations(&self, page: &Reference) -> Vec<&str> {
        let locales = self.histories.get(page).into_iter().flat_map(BTreeMap::keys);
        locales.map(String::as_str).filter(|locale| !locale.is_empty()).collect()
    }

    /// The newest version of every page that exists in this locale.
    pub(super) fn all<'a>(&'a self, locale: &'a str) -> impl Iterator<Item = (&'a Reference, &'a Revision)> {
        self.histories.iter().filter_map(move |(page, locales)| Some((page, locales.get(locale)?.last()?)))
    }

    /// Gives the new version, or none if the store is full.
    pub(super) fn save(
        &mut self,
        page: &Reference,
        locale: &str,
        document: Document,
        change: Change,
    ) -> Option<Version> {
        let bytes = self.stored_bytes + document.bytes() + change.comment.len();
        self.stored_bytes = (bytes <= MOST_STORED_BYTES).then_some(bytes)?;
        let history = self.histories.entry(page.clone()).or_default().entry(locale.to_owned()).or_default();
        let version = match history.last().map(|last| last.version) {
            Some(Version { major, minor }) if !change.major => Version { major, minor: minor + 1 },
            last => Version { major: last.unwrap_or_default().major + 1, minor: 1 },
        };
        history.push(Revision { version, time: Timestamp::now(), change, document });
        Some(version)
    }

    pub(super) fn delete(&mut self, page: &Reference) {
        self.histories.remove(page);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_versions_may_hold_512_mib() {
        let holds = |bytes: usize| {
            let (page, document) = (Reference::parse("Page", MAIN_WIKI).unwrap(), Document::default());
            let mut pages = Pages { stored_bytes: bytes - document.bytes(), ..Pages::default() };
            let change = Change { author: String::new(), comment: String::new(), major: false };
            pages.save(&page, "", document, change).is_some()
        };
        assert!(holds(512 << 20) && !holds((512 << 20) + 1));
    }
}
