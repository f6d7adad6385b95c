//! Server-sent events from a response body.

use futures::{Stream, StreamExt, TryStreamExt};
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use sse_stream::{Sse, SseByteStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::limits::{MESSAGE_BYTES, too_large};
use super::{End, Message, describe};

/// The media type, in lower case and without parameters.
pub fn media_type(response: &Response) -> String {
    let header = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    header.and_then(|value| value.split(';').next()).unwrap_or_default().trim().to_ascii_lowercase()
}

pub fn events(response: Response) -> impl Stream<Item = Result<Sse, End>> + Unpin + Send {
    // The bytes since the last whole event.
    let partial = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&partial);
    let chunks = response.bytes_stream().map_err(std::io::Error::other).map(move |chunk| match chunk {
        Ok(chunk) if counter.fetch_add(chunk.len(), Relaxed) > MESSAGE_BYTES => Err(std::io::Error::other("too large")),
        other => other,
    });
    Box::pin(SseByteStream::new(chunks).map(move |event| {
        let size = partial.swap(0, Relaxed);
        event.map_err(|error| match error {
            _ if size > MESSAGE_BYTES => End::OverLimit(too_large("an event")),
            sse_stream::Error::Body(_) => End::Lost(format!("the event stream broke: {}", describe(&error))),
            _ => End::Unreadable(format!("the event stream is malformed: {error}")),
        })
    }))
}

/// The message that an event carries. One with no data only primes the stream.
pub fn message(event: &Sse) -> Option<Message> {
    let data = event.data.as_deref().filter(|data| !data.trim().is_empty())?;
    matches!(event.event.as_deref(), None | Some("" | "message")).then(|| Message::read(data.as_bytes()))
}
