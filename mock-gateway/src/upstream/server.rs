//! Takes messages in and sends replies out, whatever the transport.

use std::sync::Arc;

use axum::http::StatusCode;
use futures::FutureExt;
use futures::future::join_all;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};

use super::config::Config;
use super::faults::Mistake;
use super::library::NOTE_URI;
use super::request::{Delivery, LOG_LEVELS, Outgoing, Request};
use super::revision::Revision;
use super::rpc::{self, Message, RpcError};
use super::session::Session;
use super::toolset::Catalog;

const MOST_IN_FLIGHT: usize = 4096;
const MOST_IN_BATCH: usize = 1024;

pub(super) struct Server {
    pub config: Config,
    pub catalog: Catalog,
    /// The one thing that changes: a tool writes it, and it is a resource.
    pub note: watch::Sender<String>,
    pub mistake: Option<&'static Mistake>,
}

impl Server {
    /// Serves what arrived. Whatever need not wait is done before this returns, so that replies keep their order.
    pub(super) fn receive(self: &Arc<Self>, mut parsed: serde_json::Result<Value>, delivery: Delivery) {
        if let (Some(Mistake::Reads(edit)), Ok(message)) = (self.mistake, &mut parsed) {
            edit(message);
        }
        let delivery = Arc::new(delivery);
        let batches = delivery.session.revision() == Some(Revision::Mar2025);
        let server = self.clone();
        let mut work = Box::pin(async move {
            if let Some(Mistake::Answers(answer)) = server.mistake
                && let Some(replies) = answer(parsed.as_ref().unwrap_or(&Value::Null))
            {
                for reply in &replies {
                    delivery.send(Outgoing::of(reply, Some(StatusCode::OK))).await;
                }
                return;
            }
            let reply = match parsed {
                Ok(Value::Array(batch)) if batches && (1..=MOST_IN_BATCH).contains(&batch.len()) => {
                    server.answer_batch(batch, &delivery).await
                }
                Ok(message) => server.answer(message.into(), &delivery).await,
                Err(error) => {
                    Some(refusal(&Value::Null, RpcError::new(rpc::PARSE_ERROR, format!("Not JSON: {error}"))))
                }
            };
            if let Some(reply) = reply {
                delivery.send(reply).await;
            }
        });
        if tokio::task::coop::unconstrained(&mut work).now_or_never().is_none() {
            tokio::spawn(work);
        }
    }

    async fn answer_batch(&self, batch: Vec<Value>, delivery: &Arc<Delivery>) -> Option<Outgoing> {
        let replies = join_all(batch.into_iter().map(|message| self.answer(message.into(), delivery))).await;
        let replies: Vec<_> = replies.into_iter().flatten().map(|reply| reply.bytes).collect();
        let bytes = [b"[", &replies.join(&b',')[..], b"]"].concat().into();
        (!replies.is_empty()).then_some(Outgoing { bytes, status: Some(StatusCode::OK), framer: None })
    }

    async fn answer(&self, message: Message, delivery: &Arc<Delivery>) -> Option<Outgoing> {
        match message {
            Message::Request { id, method, params } => match self.revision_for(&method, &params, &delivery.session) {
                Ok(revision) => self.run(Request::new(id, method, params, revision, delivery.clone())).await,
                Err(error) => Some(refusal(&id, error)),
            },
            Message::Notification { method, params } if method == "notifications/cancelled" => {
                delivery.session.state.lock().in_flight.get(&params["requestId"].to_string())?.cancel();
                None
            }
            Message::Notification { .. } | Message::Response => None,
            Message::Invalid { id, why } => Some(refusal(&id, RpcError::new(rpc::INVALID_REQUEST, why))),
        }
    }

    /// None if the request was cancelled.
    async fn run(&self, request: Request) -> Option<Outgoing> {
        let session = &request.delivery.session;
        let (key, cancel) = (request.id.to_string(), session.closed.child_token());
        {
            let in_flight = &mut session.state.lock().in_flight;
            if in_flight.len() >= MOST_IN_FLIGHT {
                return Some(refusal(&request.id, RpcError::new(rpc::INVALID_REQUEST, "Too many requests at once.")));
            }
            in_flight.insert(key.clone(), cancel.clone());
        }
        let reply = cancel.run_until_cancelled(self.dispatch(&request)).await;
        session.state.lock().in_flight.remove(&key);
        let reply = reply?;
        let not_found = request.revision.is_modern() && reply.as_ref().is_err_and(|e| e.code == rpc::METHOD_NOT_FOUND);
        let status = if not_found { StatusCode::NOT_FOUND } else { StatusCode::OK };
        Some(request.write(&rpc::response(&request.id, reply), Some(status)))
    }

    /// A request that names a version stands alone; any other belongs to the handshake.
    fn revision_for(&self, method: &str, params: &Value, session: &Session) -> Result<Revision, RpcError> {
        let meta = &params["_meta"];
        if self.config.has_modern() && meta.get(rpc::VERSION_KEY).is_some() {
            return self.modern_revision(meta);
        }
        match (session.revision(), self.config.newest_legacy()) {
            (_, newest) if method == "initialize" => {
                let asked = params["protocolVersion"].as_str().unwrap_or_default();
                let echoed = self.config.offered(asked).filter(|revision| !revision.is_modern());
                echoed.or(newest).ok_or_else(|| self.unsupported(asked))
            }
            (Some(agreed), _) => Ok(agreed),
            (None, Some(newest)) if method == "ping" => Ok(newest),
            (None, _) if self.config.has_modern() => self.modern_revision(meta),
            (None, _) => Err(RpcError::new(rpc::INVALID_REQUEST, "Send `initialize` first.")),
        }
    }

    pub(super) fn modern_revision(&self, meta: &Value) -> Result<Revision, RpcError> {
        let lacks = |key| RpcError::params(format!("`params._meta` needs a valid `{key}`."));
        let asked = meta[rpc::VERSION_KEY].as_str().ok_or_else(|| lacks(rpc::VERSION_KEY))?;
        let revision = self.config.offered(asked).filter(|revision| revision.is_modern());
        let revision = revision.ok_or_else(|| self.unsupported(asked))?;
        if !meta[rpc::CAPABILITIES_KEY].is_object() {
            return Err(lacks(rpc::CAPABILITIES_KEY));
        }
        match meta.get(rpc::LOG_LEVEL_KEY) {
            Some(level) if !LOG_LEVELS.iter().any(|known| level == known) => Err(lacks(rpc::LOG_LEVEL_KEY)),
            _ => Ok(revision),
        }
    }

    pub(super) fn unsupported(&self, asked: &str) -> RpcError {
        RpcError::new(rpc::UNSUPPORTED_VERSION, "That protocol version is not supported.")
            .with(json!({"supported": self.config.revisions, "requested": asked}))
    }

    /// Tells a session of changes to what it subscribed to, until it or the stream ends.
    pub(super) fn push_updates(&self, session: Arc<Session>, outbox: mpsc::Sender<Outgoing>) {
        let (mut note, closed) = (self.note.subscribe(), session.closed.clone());
        tokio::spawn(closed.run_until_cancelled_owned(async move {
            while tokio::select! { changed = note.changed() => changed.is_ok(), () = outbox.closed() => false } {
                if session.state.lock().watches_note {
                    let update = rpc::notification("notifications/resources/updated", json!({"uri": NOTE_URI}));
                    let _ = outbox.send(Outgoing::of(&update, None)).await;
                }
            }
        }));
    }
}

/// The answer to a message that never reached a method.
pub(super) fn refusal(id: &Value, error: RpcError) -> Outgoing {
    Outgoing::of(&rpc::response(id, Err(error)), Some(StatusCode::BAD_REQUEST))
}
