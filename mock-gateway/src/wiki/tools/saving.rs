//! What every write does: check the version that the caller read, change the page, and save one new version.

use super::arguments::Arguments;
use super::{Answer, Request, refuse};
use crate::wiki::pages::{Change, Document, Reference, Revision};
use crate::wiki::visitor::Right;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Write {
    /// Creates the page, or replaces its text.
    Overwrite,
    /// Creates the page, or adds to it.
    Update,
    /// The same, but `base_version` is optional.
    Edit,
    /// Takes something from a page that must exist.
    Remove,
}

impl Request<'_> {
    pub(super) fn save(
        &mut self,
        arguments: &Arguments,
        write: Write,
        change: impl FnOnce(&mut Document, &Self, &Reference) -> Answer<()>,
    ) -> Answer {
        let (page, locale) = (self.page(arguments, "reference", Right::Edit)?, arguments.locale()?);
        if write == Write::Remove {
            self.existing(&page, locale)?;
        }
        if page.is_protected() {
            refuse!("Refusing to change \"{page}\", which holds settings. Use the wiki's administration pages.");
        }
        if !locale.is_empty() {
            self.existing(&page, "")?;
        }
        let current = self.pages.current(&page, locale);
        match (current, arguments.text("base_version")) {
            (Some(current), Some(base)) => check_version(&page, current, base)?,
            (Some(_), None) if write != Write::Edit => {
                refuse!("\"{page}\" already exists. Read it with get_document, and pass its version as base_version.")
            }
            (None, Some(_)) => refuse!("\"{page}\" does not exist. To create it, omit base_version."),
            _ => {}
        }
        let mut document = current.map(|current| current.document.clone()).unwrap_or_default();
        change(&mut document, self, &page)?;
        document.title = arguments.text("title").map_or(document.title, Into::into);
        document.hidden = arguments.boolean("hidden").unwrap_or(document.hidden);
        if let Some(current) = current.filter(|current| current.document == document) {
            return Ok(format!("No changes: {page} is as it was.\nVersion: {}", current.version));
        }
        let old = current.map(|current| current.version);
        let change = Change {
            author: self.author(),
            comment: format!("[AI] {}", arguments.text("comment").unwrap_or("Saved through MCP")),
            major: arguments.flag("major"),
        };
        let Some(new) = self.pages.save(&page, locale, document, change) else {
            refuse!("The wiki's storage is full. Ask an administrator to restart it.");
        };
        let (url, verb) = (self.url("view", &page), if write == Write::Overwrite { "Overwrote" } else { "Updated" });
        Ok(match old {
            None => format!("Created document {page}.\nVersion: {new}\nView: {url}"),
            Some(old) => format!(
                "{verb} document {page}.\nVersion: {old} -> {new}\nCompare: {url}?viewer=changes&rev1={old}&rev2={new}"
            ),
        })
    }

    pub(super) fn author(&self) -> String {
        format!("XWiki.{}", self.who.user.as_deref().unwrap_or("XWikiGuest"))
    }
}

pub(super) fn check_version(page: &Reference, current: &Revision, base: &str) -> Answer<()> {
    let version = current.version.to_string();
    if base != version {
        refuse!("Version conflict: \"{page}\" is at version {version}, not {base}. Read it again with get_document.");
    }
    Ok(())
}
