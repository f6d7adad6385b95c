//! Writing, editing and deleting pages.

use super::arguments::{Arguments, Edit};
use super::saving::{Write, check_version};
use super::{Answer, Request, refuse};
use crate::wiki::visitor::Right;

const LONGEST_CONTENT: usize = 1_000_000;
const LONGEST_EDIT: usize = 100_000;
const MOST_EDITS: usize = 100;

pub(super) fn write_document(request: &mut Request, arguments: &Arguments) -> Answer {
    let content = page_text(arguments.string("content"), "content", LONGEST_CONTENT)?;
    request.save(arguments, Write::Overwrite, |document, _, _| {
        document.content = content;
        Ok(())
    })
}

pub(super) fn edit_document(request: &mut Request, arguments: &Arguments) -> Answer {
    let (edits, locale): (Vec<Edit>, _) = (arguments.typed("edits"), arguments.locale()?);
    if edits.len() > MOST_EDITS || edits.is_empty() && arguments.text("title").is_none() {
        refuse!("Error: 'edits' must hold 1 to {MOST_EDITS} edits. Leave it out only to change the title.");
    }
    request.save(arguments, Write::Edit, |document, request, page| match edits.as_slice() {
        [only] if only.old_string.is_empty() && request.pages.current(page, locale).is_none() => {
            document.content = page_text(&only.new_string, "new_string", LONGEST_EDIT)?;
            Ok(())
        }
        _ => {
            request.existing(page, locale)?;
            edits.iter().zip(1..).try_for_each(|(edit, number)| apply(edit, number, &mut document.content))
        }
    })
}

fn apply(edit: &Edit, number: usize, content: &mut String) -> Answer<()> {
    let old = page_text(&edit.old_string, "old_string", LONGEST_EDIT)?;
    let new = page_text(&edit.new_string, "new_string", LONGEST_EDIT)?;
    let found = if old.is_empty() { 0 } else { content.matches(&old).count() };
    if found == 0 {
        refuse!("Edit {number}: old_string not found. Read the page with get_document, and copy the text exactly.");
    }
    if found > 1 && !edit.replace_all {
        refuse!("Edit {number}: old_string found {found} times. Give more of the text, or set replace_all.");
    }
    if content.chars().count() + found * new.chars().count() > LONGEST_CONTENT + found * old.chars().count() {
        refuse!("Edit {number} would make the page longer than {LONGEST_CONTENT} characters. Split the page.");
    }
    *content = content.replace(&old, &new);
    Ok(())
}

pub(super) fn delete_document(request: &mut Request, arguments: &Arguments) -> Answer {
    let page = request.page(arguments, "reference", Right::Delete)?;
    let current = request.existing(&page, "")?;
    if page.is_protected() {
        refuse!("Refusing to delete \"{page}\", which holds settings. Use the wiki's administration pages.");
    }
    check_version(&page, current, arguments.string("base_version"))?;
    if !request.farm.recycle_bin {
        refuse!("This wiki has no recycle bin, so the page could not be restored. Delete it in the browser.");
    }
    let (space, preferences) = (format!("{}:{}", page.wiki, page.space()), format!("{}.WebPreferences", page.space()));
    let others = || request.pages.all("").map(|(other, _)| other).filter(|other| **other != page);
    if page.leaf() == "WebHome" && others().any(|other| other.is_under(&space) && other.name != preferences) {
        refuse!("Refusing to delete \"{page}\", the home of a space that has other pages. Delete those first.");
    }
    request.pages.delete(&page);
    Ok(format!("Deleted document {page}. It is in the recycle bin."))
}

/// Text as pages hold it, with LF line endings.
fn page_text(text: &str, name: &str, longest: usize) -> Answer {
    if text.chars().count() > longest {
        refuse!("Error: '{name}' must be at most {longest} characters. Split it into parts.");
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
