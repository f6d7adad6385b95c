//! HTTP+SSE: a GET opens a stream, which takes the replies to every POST.

use std::sync::Arc;

use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use bytes::Bytes;
use serde::Deserialize;

use super::{MESSAGES_PATH, Opened, Rejection, Site, event_stream};
use crate::upstream::request::{Delivery, outbox};
use crate::upstream::session::Session;

#[derive(Deserialize)]
pub(super) struct Address {
    session: String,
}

pub(super) async fn open(State(site): State<Arc<Site>>) -> Response {
    let (session, (outbox, messages)) = (Arc::<Session>::default(), outbox());
    site.server.push_updates(session.clone(), outbox.clone());
    let ends_with_stream = session.closed.clone().drop_guard();
    let id = site.open(Opened { session, stream: Some(outbox) });
    let endpoint = format!("event: endpoint\ndata: {MESSAGES_PATH}?session={id}\n\n");
    event_stream(vec![endpoint.into()], messages, ends_with_stream)
}

pub(super) async fn post(
    State(site): State<Arc<Site>>,
    Query(address): Query<Address>,
    headers: HeaderMap,
    bytes: Bytes,
) -> Result<StatusCode, Rejection> {
    let Opened { session, stream } = site.find(&address.session)?;
    let outbox = stream.ok_or(Rejection(StatusCode::NOT_FOUND, "That session has no stream."))?;
    // Take no more than the client reads the replies to.
    drop(outbox.reserve().await);
    site.server.receive(
        serde_json::from_slice(&bytes),
        Delivery { bytes, headers: Some(headers), session, outbox, mistake: site.server.mistake },
    );
    Ok(StatusCode::ACCEPTED)
}
