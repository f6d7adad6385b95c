//! Every way a call can fail, and what its caller is told.

use serde_json::{Map, Value, json};

/// How much of a name or of an upstream's words a message repeats.
const QUOTED_CHARACTERS: usize = 500;
const INTERNAL_ERROR: i64 = -32603;

#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error("Invalid arguments: {0}")]
    Arguments(String),
    #[error("Tool not found: {}", quote(.0))]
    UnknownTool(String),
    #[error("Server not found: {}", quote(.0))]
    UnknownServer(String),
    #[error("Result not found or expired: {}", quote(.0))]
    UnknownRef(String),
    #[error("Job not found: {}", quote(.0))]
    UnknownJob(String),
    #[error("The job queue is full")]
    QueueFull,
    #[error("Could not connect to server: {server}: {cause}")]
    Unreachable { server: String, cause: String },
    #[error("TIMEOUT: {id} gave no answer in {ms}ms, and was cancelled")]
    Timeout { id: String, ms: u64 },
    #[error("Connection closed: {0}")]
    Closed(String),
    #[error("The upstream's reply cannot be read: {0}")]
    Unreadable(String),
    /// A JSON-RPC error object.
    #[error("MCP error {}: {}", .0["code"], quote(.0["message"].as_str().unwrap_or_default()))]
    Refused(Value),
    /// A result with `isError`.
    #[error("The tool failed: {}", quote(first_text(.0)))]
    Failed(Map<String, Value>),
}

impl Failure {
    /// Whether the same call may succeed later, and what to do next.
    fn advice(&self) -> (bool, &'static str) {
        match self {
            Self::Arguments(_) => (false, "Correct the arguments to fit the tool's input schema."),
            Self::UnknownTool(_) => (false, "Use an `id` from gateway.search, of the form serverKey::toolName."),
            Self::UnknownServer(_) => (false, "Use a server that gateway.status names, or leave `server` out."),
            Self::UnknownRef(_) => (false, "Call gateway.invoke again, and use the `_ref` in its reply."),
            Self::UnknownJob(_) => (false, "Use the `jobId` of a recent call to gateway.invoke_async."),
            Self::QueueFull => (true, "Wait for some jobs to finish, then try again."),
            Self::Unreachable { .. } => (true, "Nothing ran. Try again later, and check gateway.status."),
            Self::Timeout { .. } => {
                (true, "It may have run. If it is safe to repeat, try again with more `timeoutMs`.")
            }
            Self::Closed(_) => (true, "It may have run. If it is safe to repeat, try again: the server is restarted."),
            Self::Unreadable(_) => (false, "It may have run. Report this to the upstream's owner."),
            Self::Refused(error) if error["code"] == INTERNAL_ERROR => {
                (true, "Try again later, if it is safe to repeat.")
            }
            Self::Refused(_) | Self::Failed(_) => {
                (false, "Check `args` against gateway.describe, and change the call.")
            }
        }
    }

    /// What the caller gets. An upstream's own failure is in it whole.
    pub(super) fn report(self) -> Map<String, Value> {
        let (error, (retryable, remedy)) = (self.to_string(), self.advice());
        let mut report = match self {
            Self::Failed(result) => result,
            Self::Refused(error) => Map::from_iter([("upstreamError".into(), error)]),
            _ => Map::new(),
        };
        let own = [("error", json!(error)), ("retryable", json!(retryable)), ("remedy", json!(remedy))];
        report.extend(own.map(|(key, value)| (key.into(), value)));
        report
    }
}

fn quote(text: &str) -> String {
    abridge(text, QUOTED_CHARACTERS)
}

/// The text, or its start and three dots.
pub(super) fn abridge(text: &str, most_characters: usize) -> String {
    match text.char_indices().nth(most_characters) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

fn first_text(result: &Map<String, Value>) -> &str {
    let mut blocks = result.get("content").and_then(Value::as_array).into_iter().flatten();
    blocks.find_map(|block| block["text"].as_str()).unwrap_or("it gave no reason")
}
