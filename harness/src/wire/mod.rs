//! Bytes to and from a server, over stdio, Streamable HTTP and HTTP+SSE. It knows JSON-RPC, and nothing of MCP's
//! methods but their progress tokens.

mod events;
mod http;
pub mod json;
pub mod limits;
mod message;
mod pipe;
mod process;
mod router;

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
pub use http::{Http, cryptography};
pub use message::Message;
use parking_lot::Mutex;
pub use pipe::Pipe;
pub use process::{Process, run_command};
use reqwest::header::HeaderMap;
use serde_json::Value;
pub use sse_stream::Sse;

/// One message on its way out.
#[derive(Clone, Debug, Default)]
pub struct Outgoing {
    pub body: Bytes,
    pub headers: HeaderMap,
    /// The id that a response is awaited for.
    pub id: Option<Value>,
    pub progress_token: Option<Value>,
    pub patience: Duration,
    /// Stop waiting after this many notifications or events.
    pub stop_after: Option<usize>,
}

/// All that came back for one message.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// The HTTP status, or 0.
    pub status: u16,
    pub headers: HeaderMap,
    pub response: Option<Arc<Message>>,
    /// The other messages, which came before the response.
    pub others: Vec<Arc<Message>>,
    /// A body that is no JSON.
    pub plain_body: String,
    pub events: Vec<Sse>,
    pub end: End,
    pub flaws: Vec<Flaw>,
}

/// Why the wait ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum End {
    /// All that was waited for has come.
    #[default]
    Complete,
    TimedOut,
    /// The connection broke, or the process ended.
    Lost(String),
    /// What came is no answer.
    Unreadable(String),
    /// It may be right, but it is past one of our limits.
    OverLimit(String),
}

impl Reply {
    pub fn ended(end: End) -> Self {
        Self { end, ..Self::default() }
    }

    pub fn messages(&self) -> impl Iterator<Item = &Arc<Message>> {
        self.others.iter().chain(&self.response)
    }

    /// The response or body, as it arrived.
    pub fn body(&self) -> &str {
        self.response.as_ref().map_or(&self.plain_body, |response| &response.text)
    }

    fn respond(&mut self, message: Arc<Message>) {
        self.flaws.extend(message.flaws.iter().cloned());
        self.end = message.unread.clone().unwrap_or_default();
        self.response = Some(message);
    }
}

/// A breach of the protocol that only the raw traffic shows.
#[derive(Clone, Debug)]
pub struct Flaw {
    pub kind: FlawKind,
    pub message: String,
    /// The text that shows it.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlawKind {
    StdoutNoise,
    StrictJson,
    DuplicateKeys,
    Envelope,
    IdEcho,
    Unsolicited,
    ContentType,
    EndlessPaging,
}

impl FlawKind {
    pub fn shown_by(self, text: &str, message: impl Into<String>) -> Flaw {
        Flaw { kind: self, message: message.into(), text: text.to_owned() }
    }
}

/// Flaws that belong to no one exchange. The first of each kind is enough.
#[derive(Clone, Debug, Default)]
pub struct Strays(Arc<Mutex<Vec<Flaw>>>);

impl Strays {
    pub fn add(&self, flaw: Flaw) {
        let mut flaws = self.0.lock();
        if !flaws.iter().any(|known| known.kind == flaw.kind) {
            flaws.push(flaw);
        }
    }

    pub fn all(&self) -> Vec<Flaw> {
        self.0.lock().clone()
    }
}

/// An error with its causes, which is where reqwest says what happened.
pub fn describe(error: &(dyn std::error::Error + 'static)) -> String {
    let causes = std::iter::successors(error.source(), |cause| cause.source());
    causes.last().map_or_else(|| error.to_string(), ToString::to_string)
}
