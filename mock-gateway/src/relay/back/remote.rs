//! An upstream that speaks Streamable HTTP.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::{HeaderMap, header};
use bytes::Bytes;
use futures::stream::{BoxStream, Stream};
use futures::{StreamExt, TryStreamExt};
use sse_stream::{Sse, SseByteStream};
use url::Url;

use crate::Error;
use crate::relay::exchange::{self, Body, INTERNAL_ERROR, MAX_MESSAGE_BYTES, Reply, Request};
use crate::relay::faults::Mistake;
use crate::relay::json;

pub(crate) struct Remote {
    url: Url,
    client: reqwest::Client,
    mistake: Mistake,
}

impl Remote {
    pub fn new(url: Url) -> Result<Self, Error> {
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Error::Usage("the upstream is an http or https URL, or a command after `--`".into()));
        }
        // It fails only if a provider is there already.
        #[expect(deprecated, reason = "the other provider needs a C toolchain and minutes to build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).no_proxy();
        if url.scheme() == "http" {
            // Loading the system's roots takes longer than all else in starting up.
            client = client.tls_certs_only([]);
        }
        let client = client.build().map_err(io::Error::other).map_err(Error::io("make an HTTP client"))?;
        Ok(Self { url, client, mistake: Mistake::None })
    }

    pub(in crate::relay) fn making(self, mistake: Mistake) -> Self {
        Self { mistake, ..self }
    }

    pub async fn exchange(&self, request: Request) -> Reply {
        self.forward(&request).await.unwrap_or_else(|cause| request.upstream_failed(cause))
    }

    async fn forward(&self, request: &Request) -> io::Result<Reply> {
        let mut headers = end_to_end(&request.headers);
        if let (Mistake::ForwardsToken, Some(token)) = (self.mistake, request.headers.get(header::AUTHORIZATION)) {
            headers.insert(header::AUTHORIZATION, token.clone());
        }
        let sending = self.client.request(request.method.clone(), self.url.clone()).headers(headers);
        let response = sending.body(request.body.clone()).send().await.map_err(without_url)?;
        let (status, headers) = (response.status(), end_to_end(response.headers()));
        let content_type = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let chunks = response.bytes_stream().map_err(without_url);
        let body = if content_type.is_some_and(|kind| kind.to_ascii_lowercase().starts_with("text/event-stream")) {
            let mistake = self.mistake;
            let chunks = chunks.map(move |chunk| mistake.read(chunk?));
            Body::Events(events(chunks, json::request_id(&request.body).map(str::to_owned)))
        } else {
            let whole = axum::body::to_bytes(axum::body::Body::from_stream(chunks), MAX_MESSAGE_BYTES);
            Body::Whole(whole.await.map_err(io::Error::other)?)
        };
        Ok(Reply { status, headers, body })
    }
}

/// The URL may hold the upstream's credentials.
fn without_url(error: reqwest::Error) -> io::Error {
    io::Error::other(error.without_url())
}

/// The headers that belong to MCP. The rest, credentials above all, are meant for one hop.
fn end_to_end(headers: &HeaderMap) -> HeaderMap {
    let named =
        ["accept", "allow", "cache-control", "content-type", "last-event-id", "retry-after", "x-accel-buffering"];
    let passes = |name: &str| name.starts_with("mcp-") || named.contains(&name);
    headers
        .iter()
        .filter(|(name, _)| passes(name.as_str()))
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

/// A stream that breaks ends with an error for the request that it was to answer.
fn events(
    chunks: impl Stream<Item = io::Result<Bytes>> + Send + 'static,
    id: Option<String>,
) -> BoxStream<'static, Sse> {
    let unfinished = Arc::new(AtomicUsize::new(0));
    let counted = unfinished.clone();
    let bounded = chunks.map(move |chunk| match chunk? {
        chunk if counted.fetch_add(chunk.len(), Ordering::Relaxed) < MAX_MESSAGE_BYTES => Ok(chunk),
        _ => Err(io::Error::other("an event is past the size limit")),
    });
    let passed = SseByteStream::new(bounded).filter_map(move |event| {
        unfinished.store(0, Ordering::Relaxed);
        let failure =
            |cause| json::error(id.as_deref(), INTERNAL_ERROR, &format!("The upstream's stream broke: {cause}"));
        std::future::ready(match event {
            Ok(event) => Some(event),
            Err(cause) => id.is_some().then(|| exchange::event(&failure(cause))),
        })
    });
    passed.boxed()
}
