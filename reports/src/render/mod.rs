//! The formats that a report is written in.

use std::io;
use std::path::Path;

use crate::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
}

impl Format {
    /// The format that a file's extension stands for.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "json" => Some(Self::Json),
            _ => None,
        }
    }

    pub fn render(self, report: &Report) -> io::Result<String> {
        match self {
            Self::Json => Ok(serde_json::to_string_pretty(report)? + "\n"),
        }
    }
}
