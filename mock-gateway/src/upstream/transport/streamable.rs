//! Streamable HTTP: each POST gets its own reply, as JSON or as an event stream.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use serde_json::Value;
use tokio::sync::mpsc::error::TryRecvError;

use super::headers::{self, VERSION_HEADER};
use super::{Opened, Rejection, Site, event, event_stream};
use crate::upstream::request::{Delivery, Outgoing, outbox};
use crate::upstream::revision::Revision;
use crate::upstream::rpc::VERSION_KEY;
use crate::upstream::server::refusal;
use crate::upstream::session::Session;

pub(in crate::upstream) const SESSION_HEADER: &str = "mcp-session-id";

pub(super) async fn post(
    State(site): State<Arc<Site>>,
    headers: HeaderMap,
    bytes: Bytes,
) -> Result<Response, Rejection> {
    let parsed = serde_json::from_slice::<Value>(&bytes);
    let message = parsed.as_ref().unwrap_or(&Value::Null);
    let modern = site.is_modern(&headers, message);
    let opens = !modern && message["method"] == "initialize";
    if modern && let Err(error) = headers::check(&site.server, &headers, message) {
        return Ok(plain(refusal(&message["id"], error)));
    }
    let session = if modern || opens { Arc::default() } else { site.session(&headers)? };
    // Only in the modern revision does hanging up cancel the request.
    let cancels = modern.then(|| session.closed.clone().drop_guard());

    let (outbox, mut messages) = outbox();
    site.server.receive(
        parsed,
        Delivery { bytes, headers: Some(headers), session: session.clone(), outbox, mistake: site.server.mistake },
    );
    let first = match messages.try_recv() {
        Ok(first) => Some(first),
        Err(TryRecvError::Empty) => messages.recv().await,
        Err(TryRecvError::Disconnected) => return Ok(StatusCode::ACCEPTED.into_response()),
    };
    let streams = |first: &Outgoing| match first.status {
        Some(status) => status.is_success() && (site.server.config.stream_replies || first.framer.is_some()),
        None => true,
    };
    let mut response = match first {
        Some(first) if !streams(&first) => plain(first),
        first => event_stream(first.map(event).unwrap_or_default(), messages, cancels),
    };
    if opens && site.server.config.sessions && session.revision().is_some() {
        let id = HeaderValue::from_str(&site.open(Opened { session, stream: None }));
        response.headers_mut().extend(id.map(|id| (header::HeaderName::from_static(SESSION_HEADER), id)));
    }
    Ok(response)
}

pub(super) async fn get(State(site): State<Arc<Site>>, headers: HeaderMap) -> Result<Response, Rejection> {
    if !site.has_sessions(&headers) {
        return Ok(only_post());
    }
    let (outbox, messages) = outbox();
    site.server.push_updates(site.session(&headers)?, outbox);
    Ok(event_stream(vec![Bytes::from_static(b": open\n\n")], messages, ()))
}

pub(super) async fn delete(State(site): State<Arc<Site>>, headers: HeaderMap) -> Result<Response, Rejection> {
    if !site.has_sessions(&headers) {
        return Ok(only_post());
    }
    site.session(&headers)?.closed.cancel();
    Ok(StatusCode::NO_CONTENT.into_response())
}

impl Site {
    /// A version header that is no legacy one counts as modern, so that it gets the modern error.
    fn is_modern(&self, headers: &HeaderMap, message: &Value) -> bool {
        let config = &self.server.config;
        let is_legacy = |date| config.offered(date).is_some_and(|revision| !revision.is_modern());
        config.has_modern()
            && (config.newest_legacy().is_none()
                || message["params"]["_meta"].get(VERSION_KEY).is_some()
                || headers::text(headers, VERSION_HEADER).is_some_and(|date| !is_legacy(date)))
    }

    fn has_sessions(&self, headers: &HeaderMap) -> bool {
        let config = &self.server.config;
        let named = headers::text(headers, VERSION_HEADER).and_then(Revision::parse);
        config.sessions && config.newest_legacy().is_some() && !named.is_some_and(Revision::is_modern)
    }

    /// The session of a legacy request that comes after the handshake.
    fn session(&self, headers: &HeaderMap) -> Result<Arc<Session>, Rejection> {
        let config = &self.server.config;
        let unsupported = Rejection(StatusCode::BAD_REQUEST, "That protocol version is not supported.");
        let named = headers::text(headers, VERSION_HEADER).map(|date| config.offered(date).ok_or(unsupported));
        let named = named.transpose()?;
        if !config.sessions {
            return Ok(Session::at(named.or(config.offered("2025-03-26")).or(config.newest_legacy())).into());
        }
        let missing = Rejection(StatusCode::BAD_REQUEST, "Send the Mcp-Session-Id that `initialize` gave.");
        Ok(self.find(headers::text(headers, SESSION_HEADER).ok_or(missing)?)?.session)
    }
}

fn plain(message: Outgoing) -> Response {
    (message.status.unwrap_or_default(), [(header::CONTENT_TYPE, "application/json")], message.bytes).into_response()
}

fn only_post() -> Response {
    (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "POST")]).into_response()
}
