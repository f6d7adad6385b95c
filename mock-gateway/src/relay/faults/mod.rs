//! The layer that spoils traffic in one named way.

mod catalog;
pub(crate) mod edits;

use std::collections::HashMap;
use std::io;

use axum::http::StatusCode;
use bytes::Bytes;
use futures::StreamExt;
use futures::stream::{self, BoxStream};
use parking_lot::Mutex;
use serde_json::Value;
use sse_stream::Sse;

use super::exchange::{Body, Reply, Request};
use super::json;
use crate::Fault;

pub(crate) fn faults() -> Vec<Fault> {
    catalog::all().into_iter().map(|(fault, _)| fault).collect()
}

/// Changes the part of a message at a JSON pointer. A message that becomes null is dropped.
type Edit = (&'static str, fn(&mut Value));

#[derive(Clone, Copy)]
pub(super) enum Mistake {
    None,
    Inbound(Edit),
    Outbound(Edit),
    /// Decodes a reply in pieces of this many bytes, each on its own.
    DecodesInPieces(usize),
    /// Cannot read an event stream that has these bytes.
    ChokesOn(&'static str),
    ForwardsToken,
    IgnoresCancellation,
    /// Knows requests in flight by their id alone, whoever sent them.
    MixesUpIds,
}

impl Mistake {
    /// A chunk of an upstream's event stream.
    pub fn read(self, chunk: Bytes) -> io::Result<Bytes> {
        match self {
            Self::ChokesOn(bytes) if chunk.windows(bytes.len()).any(|window| window == bytes.as_bytes()) => {
                Err(io::Error::other("an event cannot be parsed"))
            }
            _ => Ok(chunk),
        }
    }

    /// A message on its way to the upstream. None if it is lost.
    pub fn inbound(self, message: Bytes) -> Option<Bytes> {
        match self {
            Self::Inbound(edit) => apply(edit, message),
            Self::IgnoresCancellation if json::method(&message).as_deref() == Some(json::CANCELLED) => None,
            _ => Some(message),
        }
    }

    /// A message on its way to the client. None if it is lost.
    pub fn outbound(self, message: Bytes) -> Option<Bytes> {
        match self {
            Self::Outbound(edit) => apply(edit, message),
            Self::DecodesInPieces(size) => {
                Some(String::from_iter(message.chunks(size).map(String::from_utf8_lossy)).into())
            }
            _ => Some(message),
        }
    }

    fn outbound_events(self, events: BoxStream<'static, Sse>) -> BoxStream<'static, Sse> {
        let spoil = move |event: Sse| match event.data {
            Some(data) => {
                let data = String::from_utf8_lossy(&self.outbound(data.into())?).into_owned();
                Some(Sse { data: Some(data), ..event })
            }
            None => Some(event),
        };
        match self {
            Self::IgnoresCancellation => read_to_the_end(events),
            _ => events.flat_map(move |event| stream::iter(spoil(event))).boxed(),
        }
    }
}

fn apply((pointer, edit): Edit, message: Bytes) -> Option<Bytes> {
    let mut parsed: Value = serde_json::from_slice(&message).unwrap_or_default();
    let Some(part) = parsed.pointer_mut(pointer).filter(|part| !part.is_null()) else { return Some(message) };
    edit(part);
    (!parsed.is_null()).then(|| parsed.to_string().into())
}

/// Goes on reading after the client has hung up, so that the upstream never learns of it.
fn read_to_the_end(events: BoxStream<'static, Sse>) -> BoxStream<'static, Sse> {
    let (client, mut passed) = tokio::sync::mpsc::unbounded_channel();
    tokio::spawn(events.map(move |event| client.send(event)).count());
    stream::poll_fn(move |context| passed.poll_recv(context)).boxed()
}

/// The calls in flight, by id and tool.
type Calls = Mutex<HashMap<String, Bytes>>;

pub(super) struct Spoiler {
    pub mistake: Mistake,
    calls: Calls,
}

impl Spoiler {
    pub fn new(fault: Option<&str>) -> Self {
        let chosen = catalog::all().into_iter().find(|(known, _)| Some(known.name) == fault);
        Self { mistake: chosen.map_or(Mistake::None, |(_, mistake)| mistake), calls: Calls::default() }
    }

    pub async fn around<F>(&self, request: Request, exchange: impl FnOnce(Request) -> F) -> Reply
    where
        F: Future<Output = Reply>,
    {
        if matches!(self.mistake, Mistake::None) {
            return exchange(request).await;
        }
        let Some(body) = self.mistake.inbound(request.body) else { return Reply::empty(StatusCode::ACCEPTED) };
        let (body, _in_flight) = self.mix_up(body);
        let reply = exchange(Request { body, ..request }).await;
        let body = match reply.body {
            Body::Whole(message) => Body::Whole(self.mistake.outbound(message).unwrap_or_default()),
            Body::Events(events) => Body::Events(self.mistake.outbound_events(events)),
        };
        Reply { body, ..reply }
    }

    /// Takes a call for a repeat of the one that is in flight with its id and tool.
    fn mix_up(&self, call: Bytes) -> (Bytes, Option<InFlight<'_>>) {
        let key = match (self.mistake, json::request_id(&call), json::get(&call, &["params", "name"])) {
            (Mistake::MixesUpIds, Some(id), Some(tool)) => format!("{id} {tool}"),
            _ => return (call, None),
        };
        let first = self.calls.lock().entry(key.clone()).or_insert(call).clone();
        (first, Some(InFlight(&self.calls, key)))
    }
}

struct InFlight<'a>(&'a Calls, String);

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.0.lock().remove(&self.1);
    }
}
