//! The tools. Each answers in plain text.

mod access;
mod arguments;
mod attachments;
mod authoring;
mod classes;
mod collections;
mod contributed;
mod history;
mod man;
mod markup;
mod navigation;
mod objects;
mod reading;
mod saving;
mod search;

use self::arguments::Arguments;
use super::catalog::{Catalog, Definition, Tools};
use super::farm::{Extension, Farm};
use super::mistakes::Mistakes;
use super::pages::Pages;
use super::visitor::Visitor;
use crate::sdk::{self, Call, CallToolResult, ErrorData};

/// The most characters in one reply.
const BUDGET: usize = 24_000;

/// Why a tool would not do as asked, in words for the caller.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Refusal(String);

type Answer<T = String> = Result<T, Refusal>;

macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::wiki::tools::Refusal(format!($($message)*))) };
}
use refuse;

/// Everything that one call works on.
pub(super) struct Request<'a> {
    pub catalog: &'a Catalog,
    pub farm: &'a Farm,
    pub pages: &'a mut Pages,
    pub who: &'a Visitor,
    pub mistakes: &'a Mistakes,
}

impl Request<'_> {
    pub(super) fn installed(&self) -> Tools {
        self.catalog.installed(self.who)
    }

    pub(super) fn served(&self) -> Tools {
        self.mistakes.served(self.catalog, self.farm, self.who)
    }

    /// None if the tool is not among these.
    pub(super) fn call(&mut self, among: &Tools, call: &Call) -> Option<CallToolResult> {
        let tool = among.iter().find(|tool| tool.name == call.name)?;
        Some(self.run(tool, &call.arguments).unwrap_or_else(|refusal| sdk::failure(within_budget(refusal.0))))
    }

    fn run(&mut self, tool: &Definition, given: &sdk::JsonObject) -> Answer<CallToolResult> {
        let arguments = &Arguments::new(tool, given)?;
        let text = match (tool.extension, tool.name.as_str()) {
            (Some(Extension::Dispatch), _) => return contributed::dispatch(self, arguments),
            (Some(Extension::Count), _) => contributed::count(self, arguments),
            (Some(Extension::Stamp), _) => contributed::stamp(self, arguments),
            (_, "man") => man::man(self, arguments),
            (_, "query_documents") => search::query_documents(self, arguments),
            (_, "get_document") => reading::get_document(self, arguments),
            (_, "get_history") => history::get_history(self, arguments),
            (_, "get_tree") => navigation::get_tree(self, arguments),
            (_, "get_links") => navigation::get_links(self, arguments),
            (_, "list_wikis") => Ok(navigation::list_wikis(self)),
            (_, "get_attachment") => return attachments::get_attachment(self, arguments),
            (_, "write_attachment") => attachments::write_attachment(self, arguments),
            (_, "delete_attachment") => attachments::delete_attachment(self, arguments),
            (_, "query_objects") => objects::query_objects(self, arguments),
            (_, "write_object") => objects::write_object(self, arguments),
            (_, "delete_object") => objects::delete_object(self, arguments),
            (_, "get_schema") => classes::get_schema(self, arguments),
            (_, "write_schema") => classes::write_schema(self, arguments),
            (_, "write_document") => authoring::write_document(self, arguments),
            (_, "edit_document") => authoring::edit_document(self, arguments),
            (_, "delete_document") => authoring::delete_document(self, arguments),
            (_, "search_collections") => collections::search_collections(self, arguments),
            (_, "list_collections") => Ok(collections::list_collections(self)),
            (_, name) => refuse!("The tool \"{name}\" is defined, but has no code. Call man for another."),
        };
        Ok(sdk::text(within_budget(text?)))
    }
}

/// A tool that is not served cannot be told from one that does not exist.
pub(super) fn unknown_tool(name: &str) -> ErrorData {
    let data = within_budget(format!("Tool not found: {name}"));
    ErrorData::invalid_params("Unknown tool: invalid_tool_name", Some(data.into()))
}

fn within_budget(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(BUDGET) {
        text.truncate(end);
        text.push_str("\n\nOutput truncated. Ask for less, with offset and limit.");
    }
    text
}

/// One window on a list of results.
struct Window {
    offset: usize,
    limit: usize,
}

impl Window {
    fn new(arguments: &Arguments, usual: usize, most: usize) -> Answer<Self> {
        Ok(Self { offset: arguments.count("offset")?.unwrap_or(0), limit: arguments.clamped("limit", usual, most) })
    }

    /// The rows in the window, and the hint that leads to the next one.
    fn cut<'a, T>(&self, rows: &'a [T]) -> Answer<(&'a [T], String)> {
        let (offset, total) = (self.offset, rows.len());
        if offset > 0 && offset >= total {
            refuse!("offset={offset} is past the end of the {total} result(s). Use a smaller offset.");
        }
        let end = total.min(offset + self.limit);
        let hint = if end < total { format!("\nContinue with offset={end}.") } else { String::new() };
        Ok((&rows[offset..end], hint))
    }
}
