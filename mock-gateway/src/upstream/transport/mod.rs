//! The three transports, and what the two over HTTP share.

mod access;
mod headers;
mod sse;
pub(super) mod stdio;
mod streamable;
mod tamper;

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::DefaultBodyLimit;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use bytes::Bytes;
use futures::{Stream, StreamExt, stream};
use indexmap::IndexMap;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc;

pub(crate) use self::access::has_local_origin;
pub(super) use self::headers::VERSION_HEADER;
pub(crate) use self::headers::decode_header;
pub(super) use self::streamable::SESSION_HEADER;
use super::faults::Mistake;
use super::request::Outgoing;
use super::rpc::INVALID_REQUEST;
use super::server::Server;
use super::session::Session;

pub(super) const OPEN_PATH: &str = "/mcp";
/// The same server, always behind a bearer token.
pub(super) const PROTECTED_PATH: &str = "/protected/mcp";
pub(super) const SSE_PATH: &str = "/sse";
const MESSAGES_PATH: &str = "/messages";

const MOST_MESSAGE_BYTES: usize = 16 << 20;
const MOST_SESSIONS: usize = 4096;

/// The server as it stands on the network.
struct Site {
    server: Arc<Server>,
    origin: String,
    token: String,
    sessions: Mutex<IndexMap<String, Opened>>,
}

#[derive(Clone)]
struct Opened {
    session: Arc<Session>,
    /// Over HTTP+SSE, the stream that takes every reply.
    stream: Option<mpsc::Sender<Outgoing>>,
}

pub(super) fn router(server: Arc<Server>, origin: &str, token: &str) -> Router {
    let mistake = server.mistake;
    let site = Arc::new(Site { server, origin: origin.into(), token: token.into(), sessions: Mutex::default() });
    let endpoint = post(streamable::post).get(streamable::get).delete(streamable::delete);
    let router = Router::new()
        .route(OPEN_PATH, endpoint.clone())
        .route(PROTECTED_PATH, endpoint)
        .route(SSE_PATH, get(sse::open))
        .route(MESSAGES_PATH, post(sse::post))
        .route_layer(middleware::from_fn_with_state(site.clone(), access::admit))
        .route(&format!("{}/{{*path}}", access::METADATA_PATH), get(access::metadata))
        .layer(DefaultBodyLimit::max(MOST_MESSAGE_BYTES))
        .with_state(site);
    mistake
        .into_iter()
        .fold(router, |router, mistake| router.layer(middleware::from_fn_with_state(mistake, tamper::layer)))
}

impl Site {
    /// Gives the session an id. If there are too many, the oldest ends.
    fn open(&self, opened: Opened) -> String {
        let mut sessions = self.sessions.lock();
        let id = match self.server.mistake {
            Some(Mistake::NamesSessions(name)) => name(sessions.len()),
            _ => secret(),
        };
        if sessions.len() >= MOST_SESSIONS {
            sessions.shift_remove_index(0).inspect(|(_, oldest)| oldest.session.closed.cancel());
        }
        sessions.insert(id.clone(), opened);
        id
    }

    fn find(&self, id: &str) -> Result<Opened, Rejection> {
        let opened = self.sessions.lock().get(id).filter(|opened| !opened.session.closed.is_cancelled()).cloned();
        opened.ok_or(Rejection(StatusCode::NOT_FOUND, "There is no such session. Start a new one."))
    }
}

pub(super) fn secret() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}

/// A refusal that comes before any message is read.
struct Rejection(StatusCode, &'static str);

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        let error: Value = json!({"jsonrpc": "2.0", "error": {"code": INVALID_REQUEST, "message": self.1}});
        (self.0, Json(error)).into_response()
    }
}

/// Sends `opening`, then each message as an event. `held` lives as long as the stream.
fn event_stream(opening: Vec<Bytes>, mut messages: mpsc::Receiver<Outgoing>, held: impl Send + 'static) -> Response {
    let later = stream::poll_fn(move |context| {
        let _ = &held;
        messages.poll_recv(context)
    });
    let chunks = stream::iter(opening).chain(later.flat_map(|message| stream::iter(event(message))));
    let headers = [
        (header::CONTENT_TYPE.as_str(), "text/event-stream"),
        ("cache-control", "no-cache"),
        ("x-accel-buffering", "no"),
    ];
    (headers, Body::from_stream(one_by_one(chunks))).into_response()
}

/// The HTTP server writes what it has whenever the stream makes it wait.
fn one_by_one(chunks: impl Stream<Item = Bytes>) -> impl Stream<Item = Result<Bytes, Infallible>> {
    chunks.then(|chunk| async {
        tokio::task::yield_now().await;
        Ok(chunk)
    })
}

fn event(message: Outgoing) -> Vec<Bytes> {
    match message.framer {
        Some(frame) => frame(&String::from_utf8_lossy(&message.bytes)),
        None => vec![[b"event: message\ndata: ", &message.bytes[..], b"\n\n"].concat().into()],
    }
}
