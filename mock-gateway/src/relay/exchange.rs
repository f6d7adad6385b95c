//! What passes between the relay's front and its back: a Streamable HTTP exchange, whatever either transport is.

use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use bytes::Bytes;
use futures::StreamExt;
use futures::stream::{self, BoxStream};
use sse_stream::Sse;

use super::json;

pub(super) const MAX_MESSAGE_BYTES: usize = 16 << 20;

pub(crate) const SESSION: &str = "mcp-session-id";
pub(super) const VERSION: &str = "mcp-protocol-version";

pub(super) const PARSE_ERROR: i64 = -32700;
pub(super) const INVALID_REQUEST: i64 = -32600;
pub(super) const INTERNAL_ERROR: i64 = -32603;

pub(crate) struct Request {
    pub method: Method,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap_or_default())
    }

    /// The relay's own answer to this request.
    pub fn refuse(&self, status: StatusCode, code: i64, message: &str) -> Reply {
        let id = json::request_id(&self.body).filter(|id| is_id(id));
        Reply::json(status, json::error(id, code, message))
    }

    pub fn upstream_failed(&self, cause: impl std::fmt::Display) -> Reply {
        self.refuse(StatusCode::BAD_GATEWAY, INTERNAL_ERROR, &format!("The upstream failed: {cause}"))
    }
}

/// Whether this JSON text is a string or an integer.
pub(super) fn is_id(json: &str) -> bool {
    json.starts_with('"') || json.parse::<i128>().is_ok()
}

pub(crate) struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Body,
}

pub(crate) enum Body {
    Whole(Bytes),
    Events(BoxStream<'static, Sse>),
}

impl Body {
    /// Its JSON-RPC messages. An error page or an event with no data holds none.
    pub fn messages(self) -> BoxStream<'static, Bytes> {
        match self {
            Self::Whole(body) if json::is_response(&body) || body.starts_with(b"[") => stream::iter([body]).boxed(),
            Self::Whole(_) => stream::empty().boxed(),
            Self::Events(events) => {
                let data = |event: Sse| event.data.filter(|data| !data.trim().is_empty()).map(Bytes::from);
                events.flat_map(move |event| stream::iter(data(event))).boxed()
            }
        }
    }
}

impl Reply {
    pub fn empty(status: StatusCode) -> Self {
        Self { status, headers: HeaderMap::new(), body: Body::Whole(Bytes::new()) }
    }

    pub fn json(status: StatusCode, message: Bytes) -> Self {
        Self::typed(status, "application/json", Body::Whole(message))
    }

    pub fn events(events: BoxStream<'static, Sse>) -> Self {
        let mut reply = Self::typed(StatusCode::OK, "text/event-stream", Body::Events(events));
        reply.headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
        reply
    }

    fn typed(status: StatusCode, content_type: &'static str, body: Body) -> Self {
        let headers = HeaderMap::from_iter([(header::CONTENT_TYPE, HeaderValue::from_static(content_type))]);
        Self { status, headers, body }
    }
}

pub(super) fn event(message: &[u8]) -> Sse {
    Sse::default().data(String::from_utf8_lossy(message))
}
