//! A request being served, and the way back to its sender.

use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode};
use bytes::Bytes;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::faults::Mistake;
use super::revision::Revision;
use super::rpc::{self, LOG_LEVEL_KEY, RpcError};
use super::session::Session;

pub(super) const LOG_LEVELS: [&str; 8] =
    ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

/// Turns one message into the chunks of an event stream.
pub(crate) type Framer = Arc<dyn Fn(&str) -> Vec<Bytes> + Send + Sync>;

/// One line of stdin, or one POST.
pub(crate) struct Delivery {
    pub bytes: Bytes,
    /// None over stdio.
    pub headers: Option<HeaderMap>,
    pub(super) session: Arc<Session>,
    pub(super) outbox: mpsc::Sender<Outgoing>,
    pub(super) mistake: Option<&'static Mistake>,
}

/// One message for the client.
pub(super) struct Outgoing {
    pub bytes: Bytes,
    /// The status of a POST that this message alone answers. None for a notification.
    pub status: Option<StatusCode>,
    pub framer: Option<Framer>,
}

/// A short queue, so that a client that does not read holds up its own requests.
pub(super) fn outbox() -> (mpsc::Sender<Outgoing>, mpsc::Receiver<Outgoing>) {
    mpsc::channel(64)
}

impl Outgoing {
    pub(super) fn of(message: &Value, status: Option<StatusCode>) -> Self {
        Self { bytes: message.to_string().into(), status, framer: None }
    }
}

impl Delivery {
    pub(super) async fn send(&self, message: Outgoing) {
        let messages = match self.mistake {
            Some(mistake) => mistake.rewrite(&self.bytes, message),
            None => vec![message],
        };
        for message in messages {
            // A client that has gone needs no answer.
            let _ = self.outbox.send(message).await;
        }
    }
}

pub(crate) struct Request {
    pub id: Value,
    pub method: String,
    pub params: Value,
    pub revision: Revision,
    pub delivery: Arc<Delivery>,
    framer: Mutex<Option<Framer>>,
}

impl Request {
    pub(super) fn new(id: Value, method: String, params: Value, revision: Revision, delivery: Arc<Delivery>) -> Self {
        Self { id, method, params, revision, delivery, framer: Mutex::default() }
    }

    /// A parameter that must be a string.
    pub(super) fn text(&self, name: &str) -> Result<&str, RpcError> {
        self.params[name].as_str().ok_or_else(|| RpcError::params(format!("`{name}` is a required string.")))
    }

    /// Reports progress, if the client asked for it.
    pub(crate) async fn progress(&self, progress: u64, total: u64) {
        if let Some(token) = self.params["_meta"].get("progressToken") {
            self.notify(
                "notifications/progress",
                json!({"progressToken": token, "progress": progress, "total": total}),
            )
            .await;
        }
    }

    /// Sends a log message, if the client asked for its level.
    pub(crate) async fn log(&self, level: &str, data: Value) {
        let least = match self.revision.is_modern() {
            true => LOG_LEVELS.iter().position(|known| self.params["_meta"][LOG_LEVEL_KEY] == *known),
            false => self.delivery.session.state.lock().log_level,
        };
        if least.is_some_and(|least| LOG_LEVELS[least..].contains(&level)) {
            self.notify("notifications/message", json!({"level": level, "data": data})).await;
        }
    }

    /// Over Streamable HTTP, answers with an event stream whose framing is `framer`'s.
    pub(crate) fn frame_with(&self, framer: impl Fn(&str) -> Vec<Bytes> + Send + Sync + 'static) {
        *self.framer.lock() = Some(Arc::new(framer));
    }

    pub(super) async fn notify(&self, method: &str, params: Value) {
        self.delivery.send(self.write(&rpc::notification(method, params), None)).await;
    }

    pub(super) fn write(&self, message: &Value, status: Option<StatusCode>) -> Outgoing {
        Outgoing { framer: self.framer.lock().clone(), ..Outgoing::of(message, status) }
    }
}
