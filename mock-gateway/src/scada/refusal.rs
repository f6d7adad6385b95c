//! Why a call was refused, and what to do about it.

use std::fmt::Display;

use serde::Serialize;

const MOST_QUOTED_CHARS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Cause {
    UnknownTool,
    InvalidArguments,
    Forbidden,
    NotFound,
    Conflict,
}

/// In `message` and `remedy`, tools and arguments stand in backticks, so that a dialect can rename them.
#[derive(Clone, Debug)]
pub(super) struct Refusal {
    pub cause: Cause,
    pub message: String,
    pub remedy: String,
}

impl Cause {
    pub(super) fn refusal(self, message: impl Into<String>, remedy: impl Into<String>) -> Refusal {
        Refusal { cause: self, message: message.into(), remedy: remedy.into() }
    }

    pub(super) fn refuse<T>(self, message: impl Into<String>, remedy: impl Into<String>) -> Result<T, Refusal> {
        Err(self.refusal(message, remedy))
    }
}

impl Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.message, self.remedy)
    }
}

/// A caller's text, cut short and fit to stand in a message.
pub(super) fn quoted(text: impl AsRef<str>) -> String {
    let mut chars = text.as_ref().chars();
    let shown: String = chars.by_ref().take(MOST_QUOTED_CHARS).collect();
    format!("'{shown}{}'", if chars.next().is_some() { "..." } else { "" })
}
