//! Carries messages to one upstream and back, over either transport.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::{Method, StatusCode};
use bytes::Bytes;
use futures::StreamExt;
use futures::stream::BoxStream;
use serde_json::json;

use crate::aggregator::config::Entry;
use crate::relay::{ClientHeaders, Process, Remote, Reply, Request, SESSION, Serves};

type Messages = BoxStream<'static, Bytes>;

pub(super) enum Link {
    Child(Arc<Process>),
    Http(Arc<Http>),
}

pub(super) struct Http {
    remote: Remote,
    headers: ClientHeaders,
    lost: AtomicBool,
}

/// Why a request was not taken.
pub(super) enum Undelivered {
    /// The process or the HTTP session had ended.
    Gone,
    Status(StatusCode),
}

impl Link {
    pub(super) fn open(entry: &Entry) -> Result<Self, String> {
        if let Some(url) = &entry.url {
            let remote = Remote::new(url.clone()).map_err(|error| error.to_string())?;
            return Ok(Self::Http(Arc::new(Http { remote, headers: ClientHeaders::default(), lost: false.into() })));
        }
        let program = entry.command.first().map_or("", String::as_str);
        let started = Process::start(&entry.command, &entry.environment()?, Serves::Anyone);
        started.map(Self::Child).map_err(|error| format!("cannot start `{program}`: {error}"))
    }

    pub(super) fn is_open(&self) -> bool {
        match self {
            Self::Child(process) => !process.has_ended(),
            Self::Http(http) => !http.lost.load(Ordering::Relaxed),
        }
    }

    /// Sends a request. The last message that comes back is its response.
    pub(super) async fn ask(&self, request: Bytes) -> Result<Messages, Undelivered> {
        match self {
            Self::Child(process) => process.ask(request).await.map(StreamExt::boxed).ok_or(Undelivered::Gone),
            Self::Http(http) => http.clone().ask(request).await,
        }
    }

    /// Sends a notification or a response. Nothing is owed for one.
    pub(super) async fn tell(&self, message: Bytes) {
        match self {
            Self::Child(process) => process.tell(message).await,
            Self::Http(http) => drop(http.send(Method::POST, message).await),
        }
    }

    /// Says that the answer is no longer wanted. A child is told already, when its answer is dropped.
    pub(super) fn cancel(&self, id: u64) {
        let notice = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}});
        self.send_later(Method::POST, notice.to_string().into());
    }

    /// What the upstream says outside any request.
    pub(super) async fn listen(&self) -> Messages {
        match self {
            Self::Child(process) => process.listen().boxed(),
            Self::Http(http) => http.send(Method::GET, Bytes::new()).await.body.messages(),
        }
    }

    fn send_later(&self, method: Method, body: Bytes) {
        if let (Self::Http(http), Ok(runtime)) = (self, tokio::runtime::Handle::try_current()) {
            let http = http.clone();
            runtime.spawn(tokio::time::timeout(super::CONNECT_TIMEOUT, async move { http.send(method, body).await }));
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if matches!(self, Self::Http(http) if http.has_session()) {
            self.send_later(Method::DELETE, Bytes::new());
        }
    }
}

impl Http {
    fn has_session(&self) -> bool {
        self.headers.headers(b"").contains_key(SESSION)
    }

    async fn send(&self, method: Method, body: Bytes) -> Reply {
        self.remote.exchange(Request { method, headers: self.headers.headers(&body), body }).await
    }

    async fn ask(self: Arc<Self>, request: Bytes) -> Result<Messages, Undelivered> {
        let Reply { status, headers, body } = self.send(Method::POST, request.clone()).await;
        let session_ended = status == StatusCode::NOT_FOUND && self.has_session();
        self.lost.fetch_or(session_ended || status == StatusCode::BAD_GATEWAY, Ordering::Relaxed);
        let is_json = headers.get("content-type").is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
        if session_ended {
            return Err(Undelivered::Gone);
        }
        if !status.is_success() && (!is_json || [401, 403, 429].contains(&status.as_u16())) {
            return Err(Undelivered::Status(status));
        }
        Ok(body.messages().inspect(move |message| self.headers.learn(&request, message, &headers)).boxed())
    }
}
