//! Streamable HTTP.

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use bytes::Bytes;
use futures::StreamExt;
use sse_stream::Sse;

use crate::relay::Relay;
use crate::relay::exchange::{Body, INVALID_REQUEST, MAX_MESSAGE_BYTES, Reply, Request};
use crate::upstream::has_local_origin;

pub(in crate::relay) const PATH: &str = "/mcp";

pub(in crate::relay) fn router(relay: Relay) -> Router {
    Router::new().route(PATH, any(answer)).layer(DefaultBodyLimit::max(MAX_MESSAGE_BYTES)).with_state(Arc::new(relay))
}

async fn answer(State(relay): State<Arc<Relay>>, method: Method, headers: HeaderMap, body: Bytes) -> Response {
    let request = Request { method, headers, body };
    let Reply { status, headers, body } = match has_local_origin(&request.headers) {
        true => relay.exchange(request).await,
        false => request.refuse(StatusCode::FORBIDDEN, INVALID_REQUEST, "Only local pages may call the relay."),
    };
    let body = match body {
        Body::Whole(bytes) => bytes.into(),
        Body::Events(events) => axum::body::Body::from_stream(events.map(Sse::encode)),
    };
    (status, headers, body).into_response()
}
