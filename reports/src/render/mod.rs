//! The formats that a report is written in.

mod html;
mod junit;
mod mark;
mod markdown;
mod outline;
mod sarif;
mod side_by_side;
mod text;

use std::io;
use std::path::Path;

pub use self::side_by_side::SideBySide;
use crate::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    Junit,
    Sarif,
    Markdown,
    Html,
}

impl Format {
    /// The format that a file's extension stands for.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "json" => Some(Self::Json),
            "xml" => Some(Self::Junit),
            "sarif" => Some(Self::Sarif),
            "md" => Some(Self::Markdown),
            "html" | "htm" => Some(Self::Html),
            _ => None,
        }
    }

    /// The text of a concluded report.
    pub fn render(self, report: &Report) -> io::Result<String> {
        match self {
            Self::Json => pretty_json(report),
            Self::Junit => junit::render(report).map_err(io::Error::other),
            Self::Sarif => pretty_json(&sarif::log(report)),
            Self::Markdown => Ok(markdown::render(report)),
            Self::Html => html::render(report).map_err(io::Error::other),
        }
    }

    pub fn render_side_by_side(self, table: &SideBySide) -> io::Result<String> {
        match self {
            Self::Markdown => Ok(markdown::render_side_by_side(table)),
            Self::Html => html::render_side_by_side(table).map_err(io::Error::other),
            _ => Err(io::Error::other("reports side by side are written as .html or .md")),
        }
    }
}

pub(crate) fn pretty_json(value: &impl serde::Serialize) -> io::Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}
