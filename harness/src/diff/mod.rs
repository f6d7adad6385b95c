//! What changed between two tool lists or two reports, and what of it breaks callers.
//!
//! A schema change is `breaking` only with a value that proves it, and `safe` only with a proof that there is none.

mod edits;
mod place;
mod proof;
mod results;
mod schema;
mod tools;

use serde::Serialize;
use serde_json::Value;

pub use self::results::results;
pub use self::tools::{listed_tools, tools};

/// From worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Impact {
    Breaking,
    /// It may matter to callers, and nothing shows whether it does.
    Review,
    Safe,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub impact: Impact,
    /// A tool, or the subject of a rule.
    pub subject: String,
    pub message: String,
    /// Arguments that the old input schema took and the new one refuses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Value>,
    /// A result that the new output schema allows and the old one did not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
}

impl Change {
    fn new(impact: Impact, subject: &str, message: impl Into<String>) -> Self {
        Self { impact, subject: subject.into(), message: message.into(), arguments: None, result: None }
    }
}
